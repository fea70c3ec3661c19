translations = i18n.gettext('espalier', preset: 'glib',
  args: ['--add-comments=Translators:', '--no-location'],
)
installed_targets += translations[0]

if get_option('tests')
  test('potfiles', find_program('../build-aux/potfiles'), suite: 'po', protocol: 'tap')
endif
