# Each test program is FOLDER/test-NAME.c, in the suite FOLDER, which mirrors a folder of src/.
test_environment = {
  'G_TEST_SRCDIR': meson.current_source_dir(),
  'G_TEST_BUILDDIR': meson.current_build_dir(),
  'G_DEBUG': 'gc-friendly',
  'LC_ALL': 'C.UTF-8',
  'LANGUAGE': '',
  # Kernels are built once for each build folder, and the user's own cache is left alone.
  'XDG_CACHE_HOME': meson.project_build_root() / 'cache',
  'POCL_CACHE_DIR': meson.project_build_root() / 'cache' / 'pocl',
  # PoCL would otherwise hide every integer division by zero in the process.
  'POCL_SIGFPE_HANDLER': '0',
}
# Meson has malloc() fill new memory with rubbish, which exposes a kernel that reads what was never
# written. It also fills the CPU device's whole pool, which triples the time of tests that open many.
unfilled_environment = test_environment + {'MALLOC_PERTURB_': '0'}
cli_environment = unfilled_environment + {'ESPALIER_CLI': cli.full_path()}
# In seconds. With an empty cache, most of a test's time goes into building kernels.
test_timeout = 900

test_support = declare_dependency(
  link_with: static_library('test-support', 'evolve/scenes.c', 'png-writer.c', 'support.c',
    'random-graph.c',
    dependencies: engine,
  ),
  include_directories: include_directories('.'),
  dependencies: [engine, dependency('dl')],
)

engine_tests = [
  'codec/esb',
  'codec/jpeg2000',
  'device/device',
  'device/pool',
  'evolve/checkpoint',
  'evolve/dataset',
  'evolve/fit',
  'evolve/lawn',
  'evolve/matching',
  'evolve/programs',
  'evolve/refine',
  'evolve/sample',
  'evolve/score',
  'evolve/search',
  'evolve/splitting',
  'evolve/steering',
  'evolve/trust',
  'face/album',
  'face/synthetic',
  'face/algebra',
  'face/model',
  'face/recognition',
  'fingerprint/synthetic',
  'fingerprint/template-files',
  'fingerprint/classify',
  'fingerprint/extract',
  'fingerprint/match',
  'geometry/stereo',
  'geometry/views',
  'geometry/lines',
  'geometry/mesh',
  'graph/display',
  'graph/export',
  'graph/flow',
  'graph/graph',
  'graph/limits',
  'graph/profile',
  'graph/project',
  'graph/runner',
  'graph/survey',
  'graph/twin',
  'image/colours',
  'image/files',
  'image/formats',
  'image/jp2',
  'image/masks',
  'image/metadata',
  'image/pages',
  'image/partial',
  'image/saving',
  'image/tiff',
  'image/wsq',
  'ops/objects',
  'ops/wavelet',
]

unfilled_tests = ['evolve/checkpoint', 'evolve/refine', 'evolve/search', 'evolve/steering',
  'evolve/trust', 'graph/export']

foreach path : engine_tests
  folder = path.split('/')[0]
  name = path.split('/')[1]
  test(name,
    executable('test-@0@-@1@'.format(folder, name), folder / 'test-@0@.c'.format(name),
      dependencies: test_support,
    ),
    suite: folder,
    protocol: 'tap',
    env: path in unfilled_tests ? unfilled_environment : test_environment,
    timeout: test_timeout,
  )
endforeach

references = static_library('references',
  'reference/binarise.c',
  'reference/colour.c',
  'reference/compare.c',
  'reference/disparity.c',
  'reference/edges.c',
  'reference/enhance.c',
  'reference/faces.c',
  'reference/filters.c',
  'reference/flow.c',
  'reference/geometry.c',
  'reference/global.c',
  'reference/minutiae.c',
  'reference/objects.c',
  'reference/planes.c',
  'reference/point.c',
  'reference/reference.c',
  'reference/ridges.c',
  'reference/singular.c',
  'reference/wavelet.c',
  dependencies: test_support,
)
operator_test = executable('test-operators', 'ops/test-operators.c', 'ops/trial.c',
  link_with: references,
  dependencies: test_support,
)
tiler_test = executable('test-tiler', 'graph/test-tiler.c', dependencies: test_support)
pose_test = executable('test-geometry-pose', 'geometry/test-pose.c', dependencies: test_support)
# Both ways of spreading the work are tested, whatever the device.
foreach geometry : ['cpu', 'gpu']
  test('operators-' + geometry, operator_test,
    args: '--keep-going',
    suite: 'ops',
    protocol: 'tap',
    env: test_environment + {'ESPALIER_GEOMETRY': geometry},
    timeout: test_timeout,
    priority: 1,
  )
  test('pose-' + geometry, pose_test,
    args: geometry == 'gpu' ? ['-p', '/pose/kernel'] : [],
    suite: 'geometry',
    protocol: 'tap',
    env: test_environment + {'ESPALIER_GEOMETRY': geometry},
    timeout: test_timeout,
  )
  test('tiler-' + geometry, tiler_test,
    suite: 'graph',
    protocol: 'tap',
    env: test_environment + {'ESPALIER_GEOMETRY': geometry},
    timeout: test_timeout,
  )
endforeach

test('random',
  executable('test-graph-random', 'graph/test-random.c',
    link_with: references,
    dependencies: test_support,
  ),
  suite: 'graph',
  protocol: 'tap',
  env: test_environment,
  timeout: test_timeout,
)

foreach name : ['bench', 'cli', 'codecs', 'disparity', 'docs', 'evolve', 'face', 'fingerprint', 'pose', 'lines',
  'profile', 'stereo']
  test(name,
    executable('test-cli-' + name, 'cli/test-@0@.c'.format(name), 'cli/shell.c',
      dependencies: test_support,
    ),
    depends: cli,
    suite: 'cli',
    protocol: 'tap',
    env: cli_environment,
    timeout: test_timeout,
  )
endforeach

test('includes', find_program('../build-aux/includes'), suite: 'tree', protocol: 'tap')

test('install', find_program('install/test-install'),
  args: [
    meson.project_build_root(),
    get_option('prefix') / get_option('bindir'),
    get_option('prefix') / get_option('datadir'),
    get_option('prefix') / get_option('mandir'),
    get_option('prefix') / get_option('localedir'),
    get_option('gui').to_string(),
  ],
  depends: installed_targets,
  suite: 'install',
  protocol: 'tap',
  env: test_environment,
  timeout: test_timeout,
)

subdir('faults')
subdir('fuzz')

if get_option('gui')
  subdir('ui')
endif
subdir('bench')
