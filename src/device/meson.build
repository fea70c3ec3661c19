engine_sources += files('copy.c', 'device.c', 'list.c', 'pool.c', 'program.c', 'queue.c', 'status.c')
