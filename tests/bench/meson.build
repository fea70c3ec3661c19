# These take folders of labelled images, so they are run by hand; see docs/performance.md.
foreach name : ['accuracy', 'hierarchy']
  executable('bench-' + name, 'bench-@0@.c'.format(name), 'study.c', dependencies: engine)
endforeach

if not get_option('gui')
  subdir_done()
endif

benchmark('window',
  executable('bench-window', 'bench-window.c', '../ui/desktop.c', '../ui/driver.c',
    include_directories: include_directories('../ui'),
    dependencies: user_interface,
  ),
  env: unfilled_environment,
  timeout: test_timeout,
  verbose: true,
)

benchmark('launch',
  executable('bench-launch', 'bench-launch.c', '../ui/desktop.c',
    include_directories: include_directories('../ui'),
    dependencies: user_interface,
  ),
  env: unfilled_environment,
  timeout: test_timeout,
  verbose: true,
)
