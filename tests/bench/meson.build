benchmark('window',
  executable('bench-window', 'bench-window.c', '../ui/desktop.c', '../ui/driver.c',
    include_directories: include_directories('../ui'),
    dependencies: user_interface,
  ),
  env: test_environment,
  timeout: test_timeout,
  verbose: true,
)
