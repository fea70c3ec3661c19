engine_sources += files('dataset.c', 'lawn.c', 'pairing.c', 'score.c')
