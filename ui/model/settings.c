#include "model/settings.h"

#define G_SETTINGS_ENABLE_BACKEND
#include <gio/gsettingsbackend.h>

#include "config.h"
#include "text.h"

#define MOST_RECENT 8

/* A program that still lies in its build folder takes the schema from there. An installed one looks
 * under its own prefix first, which need not be among the system's data folders. */
static GSettingsSchema *find_schema(void) {
  const char *folder = esp_is_in_build_folder() ? ESP_BUILD_DIR "/data" : ESP_SCHEMA_DIR;
  GSettingsSchemaSource *of_system = g_settings_schema_source_get_default();
  g_autoptr(GSettingsSchemaSource) own =
      g_settings_schema_source_new_from_directory(folder, of_system, FALSE, NULL);
  GSettingsSchemaSource *source = own != NULL ? own : of_system;
  GSettingsSchema *schema =
      source != NULL ? g_settings_schema_source_lookup(source, ESP_APPLICATION_ID, TRUE) : NULL;
  if (schema == NULL)
    g_error("The settings' schema is not installed. Run: glib-compile-schemas %s", folder);
  return schema;
}

/* A key file, since a machine without dconf or a session bus would silently forget everything. */
GSettings *esp_settings(void) {
  static GSettings *settings;
  if (settings == NULL) {
    g_autofree char *path =
        g_build_filename(g_get_user_config_dir(), "espalier", "settings.ini", NULL);
    g_autoptr(GSettingsBackend) backend =
        g_keyfile_settings_backend_new(path, "/org/espalier/Espalier/", "Espalier");
    g_autoptr(GSettingsSchema) schema = find_schema();
    settings = g_settings_new_full(schema, backend, NULL);
  }
  return settings;
}

void esp_settings_add_recent(const char *path) {
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autofree char *uri = g_file_get_uri(file);
  g_auto(GStrv) before = g_settings_get_strv(esp_settings(), "recent");
  if (g_strcmp0(before[0], uri) == 0)
    return;
  const char *after[MOST_RECENT + 1] = {uri};
  for (guint i = 0, count = 1; before[i] != NULL && count < MOST_RECENT; i++)
    if (!g_str_equal(before[i], uri))
      after[count++] = before[i];
  g_settings_set_strv(esp_settings(), "recent", after);
}

GStrv esp_settings_dup_recent(void) {
  g_auto(GStrv) uris = g_settings_get_strv(esp_settings(), "recent");
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
  for (char **uri = uris; *uri != NULL; uri++) {
    g_autofree char *path = g_filename_from_uri(*uri, NULL, NULL);
    if (path != NULL)
      g_strv_builder_add(paths, path);
  }
  return g_strv_builder_end(paths);
}
