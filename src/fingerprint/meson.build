engine_sources += files(
  'template.c',
)
