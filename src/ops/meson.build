engine_sources += files(
  'arithmetic.c', 'catalog.c', 'colour.c', 'decide.c', 'detail.c', 'morphology.c', 'smooth.c',
  'statistic.c', 'steps.c', 'tone.c',
  'geometry.c', 'lines.c', 'masks.c', 'measure.c', 'objects.c', 'regions.c', 'spaces.c', 'stand-ins.c',
  'binarise.c', 'flow.c', 'singular.c',
)
