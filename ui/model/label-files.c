#include "model/label-files.h"

#include "evolve/dataset.h"
#include "image/files.h"

#define FOLDER_NAME "espalier-labels"
#define DIGEST_LENGTH 12

static char *find_folder(const char *image) {
  g_autofree char *parent = g_path_get_dirname(image);
  g_autofree char *name = g_path_get_basename(parent);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, parent, -1);
  g_autofree char *unique = g_strdup_printf("%s-%.*s", name, DIGEST_LENGTH, digest);
  g_autofree char *away =
      g_build_filename(g_get_user_data_dir(), "espalier", "labels", unique, NULL);
  g_autofree char *beside = g_build_filename(parent, FOLDER_NAME, NULL);
  if (g_file_test(away, G_FILE_TEST_IS_DIR))
    return g_steal_pointer(&away);
  const gboolean usable =
      g_file_test(beside, G_FILE_TEST_IS_DIR) || esp_files_check_folder(beside, NULL);
  return usable ? g_steal_pointer(&beside) : g_steal_pointer(&away);
}

/* The whole name is kept, so that "a.jpg" and "a.tif" do not share their strokes. */
char *esp_label_files_name(const char *image) {
  g_autofree char *name = g_path_get_basename(image);
  return g_strconcat(name, g_str_has_suffix(name, ".png") ? "" : ".png", NULL);
}

char *esp_label_files_strokes(const char *image) {
  g_autofree char *folder = find_folder(image);
  g_autofree char *name = esp_label_files_name(image);
  return g_build_filename(folder, name, NULL);
}

char *esp_label_files_settings(const char *image) {
  g_autofree char *folder = find_folder(image);
  return g_build_filename(folder, "labels.ini", NULL);
}

static gboolean is_strokes_of(const char *mask, const char *image) {
  g_autofree char *strokes = esp_label_files_strokes(image);
  g_autofree char *identity = esp_files_identity(strokes);
  g_autofree char *other = identity != NULL ? esp_files_identity(mask) : NULL;
  return identity != NULL && g_strcmp0(identity, other) == 0;
}

GPtrArray *esp_label_files_pair(const char *const *images, const char *masks, GError **error) {
  if (masks == NULL) {
    GPtrArray *none = g_ptr_array_new();
    g_ptr_array_set_size(none, (int)g_strv_length((GStrv)images));
    return none;
  }
  GPtrArray *pairs = esp_dataset_pair(images, masks, error);
  for (guint i = 0; pairs != NULL && i < pairs->len; i++)
    if (pairs->pdata[i] != NULL && is_strokes_of(pairs->pdata[i], images[i]))
      g_clear_pointer(&pairs->pdata[i], g_free);
  return pairs;
}
