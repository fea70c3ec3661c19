cli_sources = files(
  'apply.c',
  'bench-search.c',
  'bench-steps.c',
  'bench.c',
  'command.c',
  'convert.c',
  'demo.c',
  'devices.c',
  'evolve.c',
  'explain.c',
  'json.c',
  'main.c',
  'operator-page.c',
  'operators.c',
  'progress.c',
  'report.c',
  'resume.c',
  'review.c',
  'run.c',
  'score.c',
)

cli = executable('espalier-cli', cli_sources, dependencies: engine, install: true)
