ui_support = declare_dependency(
  link_with: static_library('ui-support', 'app.c', 'desktop.c', 'driver.c', 'editing.c',
    dependencies: user_interface,
  ),
  dependencies: user_interface,
)

foreach name : ['access', 'labels', 'canvas', 'export', 'faces', 'faults', 'files', 'layout', 'lines',
  'pose', 'prints', 'profile', 'report', 'safety', 'separating', 'steering', 'stereo', 'subjects', 'window']
  injects = name == 'faults'
  test(name,
    executable('test-ui-' + name, 'test-@0@.c'.format(name),
      dependencies: injects ? [injector, ui_support] : [ui_support, test_support],
    ),
    depends: cli,
    suite: 'ui',
    protocol: 'tap',
    env: injects ? fault_environment : cli_environment,
    timeout: test_timeout,
  )
endforeach
