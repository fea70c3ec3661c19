ui_tests = {
  'labels': files('test-labels.c', 'desktop.c', 'driver.c'),
  'canvas': files('test-canvas.c', 'desktop.c', 'driver.c'),
  'files': files('test-files.c', 'desktop.c', 'driver.c'),
  'layout': files('test-layout.c'),
  'safety': files('test-safety.c', 'desktop.c', 'driver.c'),
  'steering': files('test-steering.c', 'desktop.c', 'driver.c'),
  'window': files('test-window.c', 'desktop.c', 'driver.c'),
}

foreach name, sources : ui_tests
  test(name,
    executable('test-ui-' + name, sources, dependencies: user_interface),
    suite: 'ui',
    protocol: 'tap',
    env: test_environment,
    timeout: test_timeout,
  )
endforeach
