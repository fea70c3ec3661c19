icon_resources = gnome.compile_resources('icon-resources', 'icons.gresource.xml', c_name: 'esp_icons')

desktop_file = i18n.merge_file(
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
metainfo_file = i18n.merge_file(
  input: 'org.espalier.Espalier.metainfo.xml.in',
  output: 'org.espalier.Espalier.metainfo.xml',
  po_dir: meson.project_source_root() / 'po',
  install: true,
  install_dir: get_option('datadir') / 'metainfo',
)
mime_file = i18n.merge_file(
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
install_data('org.espalier.Espalier.gschema.xml',
  install_dir: get_option('datadir') / 'glib-2.0/schemas',
)
gnome.post_install(glib_compile_schemas: true)
