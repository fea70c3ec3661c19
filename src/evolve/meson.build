engine_sources += files('dataset.c', 'lawn.c', 'pairing.c', 'score.c')
engine_sources += files(
  'bayes.c', 'breed.c', 'candidate.c', 'classic.c', 'evolve.c', 'genome.c', 'model.c', 'primitives.c', 'program.c',
  'residual.c', 'search.c', 'set.c', 'staged.c', 'steering.c', 'tally.c',
)
