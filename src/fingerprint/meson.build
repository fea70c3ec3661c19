engine_sources += files(
  'henry.c',
  'synthetic-finger.c',
  'synthetic.c',
  'template-files.c',
  'template.c',
)
