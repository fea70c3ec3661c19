engine_sources += files(
  'album-files.c',
  'album.c',
  'framing-file.c',
  'framing.c',
  'photo-names.c',
  'photos.c',
  'synthetic-head.c',
  'synthetic.c',
)
