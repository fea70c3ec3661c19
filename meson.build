project('espalier', 'c',
  version: '0.1.0',
  meson_version: '>= 1.0.0',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
gnome = import('gnome')
i18n = import('i18n')

completion_dir = get_option('datadir') / 'bash-completion/completions'
schema_dir = get_option('datadir') / 'glib-2.0/schemas'
# What must be built before the test of installing runs.
installed_targets = []

config = configuration_data()
config.set_quoted('ESP_APPLICATION_ID', 'org.espalier.Espalier')
config.set_quoted('ESP_VERSION', meson.project_version())
config.set_quoted('ESP_LOCALE_DIR', get_option('prefix') / get_option('localedir'))
config.set_quoted('ESP_SCHEMA_DIR', get_option('prefix') / schema_dir)
config.set_quoted('ESP_BUILD_DIR', meson.project_build_root())
configure_file(output: 'config.h', configuration: config)

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGETTEXT_PACKAGE="espalier"',
  '-DG_LOG_DOMAIN="espalier"',
  '-DCL_TARGET_OPENCL_VERSION=120',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  # One seed gives one result only if no compiler fuses a multiplication with an addition.
  '-ffp-contract=off',
  cc.get_supported_arguments(
    '-Wformat=2', '-Wmissing-prototypes', '-Wshadow', '-Wstrict-prototypes', '-Wundef', '-Wvla',
    '-Wwrite-strings',
    # Callbacks take arguments that they do not need, and descriptors leave fields at zero.
    '-Wno-unused-parameter', '-Wno-missing-field-initializers',
  ),
  language: 'c',
)

subdir('cl')
subdir('src')
if get_option('gui')
  subdir('data')
  subdir('ui')
endif
subdir('po')
if get_option('tests')
  subdir('tests')
endif
