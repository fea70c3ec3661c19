engine_sources += files(
  'coding.c',
  'contexts.c',
  'encoder.c',
  'esb-weights.c',
  'esb.c',
  'jpeg2000.c',
  'markers.c',
  'packets.c',
  'rate.c',
  'tier1.c',
)
