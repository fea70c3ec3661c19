icon_resources = gnome.compile_resources('icon-resources', 'icons.gresource.xml', c_name: 'esp_icons')

installed_targets += i18n.merge_file(
  input: 'org.espalier.Espalier.desktop.in',
  output: 'org.espalier.Espalier.desktop',
  type: 'desktop',
  po_dir: meson.project_source_root() / 'po',
  install: true,
  install_dir: get_option('datadir') / 'applications',
)
install_data('icons/org.espalier.Espalier.svg',
  install_dir: get_option('datadir') / 'icons/hicolor/scalable/apps',
)
install_data('icons/org.espalier.Espalier-symbolic.svg',
  install_dir: get_option('datadir') / 'icons/hicolor/symbolic/apps',
)
installed_targets += i18n.merge_file(
  input: 'org.espalier.Espalier.metainfo.xml.in',
  output: 'org.espalier.Espalier.metainfo.xml',
  po_dir: meson.project_source_root() / 'po',
  install: true,
  install_dir: get_option('datadir') / 'metainfo',
)
installed_targets += i18n.merge_file(
  input: 'org.espalier.Espalier.mime.xml.in',
  output: 'org.espalier.Espalier.xml',
  po_dir: meson.project_source_root() / 'po',
  install: true,
  install_dir: get_option('datadir') / 'mime/packages',
)

compiled_schemas = gnome.compile_schemas(
  build_by_default: true,
  depend_files: 'org.espalier.Espalier.gschema.xml',
)
install_data('org.espalier.Espalier.gschema.xml', install_dir: schema_dir)

install_man(configure_file(
  input: 'espalier.1.in',
  output: 'espalier.1',
  configuration: {'VERSION': meson.project_version()},
))
install_data('completion.bash', rename: 'espalier', install_dir: completion_dir)

# Only the schema is needed to start. A desktop that reads the other caches has their tools.
gnome.post_install(
  glib_compile_schemas: true,
  gtk_update_icon_cache: find_program('gtk4-update-icon-cache', 'gtk-update-icon-cache',
    required: false,
  ).found(),
  update_desktop_database: find_program('update-desktop-database', required: false).found(),
  update_mime_database: find_program('update-mime-database', required: false).found(),
)
