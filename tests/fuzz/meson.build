# A target is fuzz-NAME.c, with a few small inputs in seeds/NAME. build-aux/fuzz runs them under
# libFuzzer; the ordinary tests only replay the seeds.
fuzz_targets = [
  'cameras',
  'checkpoint',
  'esb',
  'face-model',
  'framings',
  'image',
  'ledger',
  'mask',
  'mesh',
  'pipeline',
  'sidecar',
  'template',
  'tiff',
  'words',
  'wsq',
]

foreach name : fuzz_targets
  sources = files('fuzz-@0@.c'.format(name), 'fuzz.c')
  if get_option('fuzz')
    executable('fuzz-' + name, sources, dependencies: engine, link_args: '-fsanitize=fuzzer')
  else
    test('seeds-' + name, executable('replay-' + name, sources, 'replay.c', dependencies: engine),
      suite: 'fuzz',
      protocol: 'tap',
      env: test_environment + {'ESPALIER_SEEDS': meson.current_source_dir() / 'seeds' / name},
      timeout: test_timeout,
    )
  endif
endforeach
