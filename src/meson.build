engine_sources = files('errors.c', 'rates.c', 'text.c', 'threads.c')
subdir('device')
subdir('image')
subdir('graph')
subdir('ops')
subdir('evolve')
subdir('fingerprint')
subdir('face')
subdir('geometry')
subdir('codec')

engine_includes = include_directories('.', '..')
engine_dependencies = [
  cc.find_library('m', required: false),
  dependency('gio-2.0', version: '>= 2.74', include_type: 'system'),
  dependency('gdk-pixbuf-2.0', include_type: 'system'),
  dependency('json-glib-1.0', include_type: 'system'),
  dependency('lapacke', include_type: 'system'),
  dependency('libopenjp2', version: '>= 2.5', include_type: 'system'),
  dependency('libpng', include_type: 'system'),
  dependency('libtiff-4', include_type: 'system'),
  dependency('zlib', include_type: 'system'),
  dependency('OpenCL', include_type: 'system'),
]

engine = declare_dependency(
  link_with: static_library('espalier', engine_sources, kernel_resources,
    include_directories: engine_includes,
    dependencies: engine_dependencies,
  ),
  include_directories: engine_includes,
  dependencies: engine_dependencies,
)

subdir('cli')
