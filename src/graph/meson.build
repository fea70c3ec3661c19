engine_sources += files('display.c')
engine_sources += files(
  'export/check.c', 'export/export.c', 'export/flow.c', 'export/item.c', 'export/ledger.c',
  'export/outputs.c', 'export/pace.c', 'export/sheets.c',
)
engine_sources += files(
  'batch.c', 'cache.c', 'chain.c', 'evaluate.c', 'graph.c', 'lower.c', 'operator.c', 'param.c',
  'plan.c', 'project-read.c', 'project-write.c', 'runner.c', 'stack.c', 'table.c',
)
engine_sources += files('json-text.c', 'layout.c', 'room.c', 'survey.c')
engine_sources += files('order.c', 'piece.c', 'shelf.c', 'store.c', 'tiler.c')
engine_sources += files(
  'profile/expression.c', 'profile/measures.c', 'profile/occupancy.c', 'profile/probe.c',
  'profile/profiler.c', 'profile/syntax.c', 'profile/tokens.c', 'profile/twin.c',
)
