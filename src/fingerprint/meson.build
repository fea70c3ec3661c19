engine_sources += files(
  'classify.c',
  'henry.c',
  'synthetic-finger.c',
  'synthetic.c',
  'template-files.c',
  'template.c',
)
