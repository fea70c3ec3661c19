injector_library = shared_library('injector', 'injector.c',
  include_directories: include_directories('..'),
  dependencies: [dependency('dl'), dependency('glib-2.0', include_type: 'system'),
    dependency('OpenCL', include_type: 'system')],
)
# Listed before the engine, so that its functions are found before OpenCL's.
injector = declare_dependency(
  link_with: injector_library,
  include_directories: include_directories('..'),
)
# PoCL takes long to build kernels for a GPU's geometry.
fault_environment = cli_environment + {
  'POCL_DEVICES': 'pthread pthread',
  'ESPALIER_DEVICE': '',
  'ESPALIER_GEOMETRY': 'cpu',
  'ESPALIER_INJECTOR': injector_library.full_path(),
}

foreach name, dependencies : {'hand-over': [injector, test_support], 'commands': test_support}
  test(name,
    executable('test-faults-' + name, 'test-@0@.c'.format(name), dependencies: dependencies),
    depends: [cli, injector_library],
    suite: 'faults',
    protocol: 'tap',
    env: fault_environment,
    timeout: test_timeout,
  )
endforeach

bad_disk = shared_library('bad-disk', 'bad-disk.c', dependencies: dependency('dl'))
test('disk', executable('test-faults-disk', 'test-disk.c', dependencies: test_support),
  depends: [cli, bad_disk],
  suite: 'faults',
  protocol: 'tap',
  env: cli_environment + {'ESPALIER_BAD_DISK': bad_disk.full_path()},
  timeout: test_timeout,
)
