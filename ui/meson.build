toolkit = declare_dependency(
  dependencies: [
    dependency('gtk4', version: '>= 4.8', include_type: 'system'),
    dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
  ],
  compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DGDK_VERSION_MAX_ALLOWED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
    '-DADW_VERSION_MAX_ALLOWED=ADW_VERSION_1_2',
  ],
)

ui_sources = files(
  'application.c',
  'viewport.c',
  'widgets.c',
  'canvas/canvas-drawing.c',
  'canvas/canvas-input.c',
  'canvas/canvas.c',
  'canvas/editor.c',
  'canvas/node-widget.c',
  'canvas/palette.c',
  'evolve/evolve-panel.c',
  'evolve/fitness-chart.c',
  'images/image-list.c',
  'images/image-row.c',
  'inspector/curve-plot.c',
  'inspector/inspector.c',
  'inspector/param-row.c',
  'model/document-edit.c',
  'model/document-history.c',
  'model/document-landing.c',
  'model/document.c',
  'model/engine.c',
  'model/evolution.c',
  'model/exporter.c',
  'model/image-item.c',
  'model/label-files.c',
  'model/labels.c',
  'model/library.c',
  'model/mask-source.c',
  'model/merge.c',
  'model/names.c',
  'model/opening.c',
  'model/previewer.c',
  'model/render.c',
  'model/survey.c',
  'model/task.c',
  'preview/image-view.c',
  'preview/preview.c',
  'window/dialogs.c',
  'window/window-evolve.c',
  'window/window-export.c',
  'window/window-files.c',
  'window/window.c',
)
ui_resources = gnome.compile_resources('ui-resources', 'ui.gresource.xml', c_name: 'esp_ui')

# All of the application but main(), so that tests can run it. It is linked whole because nothing
# refers to the resources, which register themselves.
user_interface = declare_dependency(
  link_whole: static_library('espalier-ui', ui_sources, ui_resources, icon_resources,
    dependencies: [engine, toolkit],
  ),
  include_directories: include_directories('.'),
  dependencies: [engine, toolkit],
)

executable('espalier', 'main.c', dependencies: user_interface, install: true)
