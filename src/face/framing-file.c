/* A folder's framings: a key file with a group for each photo, whose name is escaped as in a URI,
 * and in it the key "box" or "eyes". */
#include <glib/gi18n-lib.h>
#include <string.h>

#include "errors.h"
#include "face/framing.h"
#include "image/files.h"
#include "text.h"

static gboolean read_group(GKeyFile *keys, const char *group, GHashTable *framings,
                           GError **error) {
  g_autofree char *eyes = g_key_file_get_value(keys, group, "eyes", NULL);
  g_autofree char *box = g_key_file_get_value(keys, group, "box", NULL);
  if (eyes == NULL && box == NULL)
    return TRUE;
  EspFraming framing;
  if (!esp_framing_parse(eyes != NULL ? ESP_FRAMING_EYES : ESP_FRAMING_BOX,
                         eyes != NULL ? eyes : box, &framing, error)) {
    g_autofree char *shown = g_utf8_make_valid(group, -1);
    g_prefix_error(error, "[%s]: ", shown);
    return FALSE;
  }
  char *name = g_uri_unescape_string(group, NULL);
  g_hash_table_insert(framings, name != NULL ? name : g_strdup(group),
                      g_memdup2(&framing, sizeof framing));
  return TRUE;
}

GHashTable *esp_framings_parse(const char *text, gsize size, GError **error) {
  g_autoptr(GKeyFile) keys = g_key_file_new();
  if (size > 0 && (!g_utf8_validate_len(text, size, NULL) ||
                   !g_key_file_load_from_data(keys, text, size, G_KEY_FILE_NONE, NULL))) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT,
                        _("It is not a list of framings; mend or delete it"));
    return NULL;
  }
  g_autoptr(GHashTable) framings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  g_auto(GStrv) groups = g_key_file_get_groups(keys, NULL);
  for (char **group = groups; *group != NULL; group++)
    if (!read_group(keys, *group, framings, error))
      return NULL;
  return g_steal_pointer(&framings);
}

GHashTable *esp_framings_load(const char *folder, GError **error) {
  g_autofree char *path = g_build_filename(folder, ESP_FRAMINGS_FILE, NULL);
  g_autofree char *text = NULL;
  gsize size = 0;
  if (g_file_test(path, G_FILE_TEST_IS_REGULAR) && !g_file_get_contents(path, &text, &size, error))
    return NULL;
  GHashTable *framings = esp_framings_parse(text, size, error);
  if (framings == NULL)
    esp_files_prefix_read_error(error, path);
  return framings;
}

gboolean esp_framing_load(const char *photo, EspFraming *framing, GError **error) {
  g_autofree char *folder = g_path_get_dirname(photo);
  g_autofree char *name = g_path_get_basename(photo);
  g_autoptr(GHashTable) framings = esp_framings_load(folder, error);
  if (framings == NULL)
    return FALSE;
  const EspFraming *found = g_hash_table_lookup(framings, name);
  *framing = found != NULL ? *found : (EspFraming){0};
  return TRUE;
}

static void write_group(GString *text, const char *name, const EspFraming *framing) {
  g_autofree char *group = g_uri_escape_string(name, " ()+,#", FALSE);
  g_string_append_printf(text, "\n[%s]\n%s", group,
                         framing->kind == ESP_FRAMING_EYES ? "eyes" : "box");
  const float values[] = {framing->x1, framing->y1, framing->x2, framing->y2};
  for (gsize i = 0; i < G_N_ELEMENTS(values); i++) {
    g_autofree char *number = esp_text_from_float(values[i]);
    g_string_append_printf(text, "%c%s", i == 0 ? '=' : ',', number);
  }
  g_string_append_c(text, '\n');
}

gboolean esp_framing_save(const char *photo, const EspFraming *framing, GError **error) {
  static GMutex lock;
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&lock);
  g_autofree char *folder = g_path_get_dirname(photo);
  g_autofree char *name = g_path_get_basename(photo);
  g_autoptr(GHashTable) framings = esp_framings_load(folder, error);
  if (framings == NULL)
    return FALSE;
  if (framing->kind != ESP_FRAMING_WHOLE)
    g_hash_table_insert(framings, g_steal_pointer(&name), g_memdup2(framing, sizeof *framing));
  else if (!g_hash_table_remove(framings, name))
    return TRUE;
  g_autoptr(GString) text = g_string_new("# Where Espalier finds the faces in these photos.\n");
  g_autoptr(GList) names = g_list_sort(g_hash_table_get_keys(framings), (GCompareFunc)strcmp);
  for (const GList *link = names; link != NULL; link = link->next)
    write_group(text, link->data, g_hash_table_lookup(framings, link->data));
  g_autofree char *path = g_build_filename(folder, ESP_FRAMINGS_FILE, NULL);
  return esp_files_write(path, text->str, text->len, error);
}
