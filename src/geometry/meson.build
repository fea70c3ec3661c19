engine_sources += files(
  'calibration.c',
  'colmap.c',
  'fields.c',
  'lens.c',
  'shots.c',
  'views-load.c',
  'views.c',
)
