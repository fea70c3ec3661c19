#include "model/inventory.h"

#include "image/files.h"
#include "model/label-files.h"

EspInventory *esp_inventory_new(GStrv images, const char *masks) {
  EspInventory *inventory = g_new(EspInventory, 1);
  *inventory = (EspInventory){images, g_strdup(masks), .settings = g_key_file_new(),
                              .painted = g_hash_table_new(g_str_hash, g_str_equal)};
  return inventory;
}

void esp_inventory_free(EspInventory *inventory) {
  g_strfreev(inventory->images);
  g_free(inventory->masks);
  g_clear_pointer(&inventory->pairs, g_ptr_array_unref);
  g_clear_error(&inventory->error);
  g_strfreev(inventory->leftovers);
  g_hash_table_unref(inventory->painted);
  g_free(inventory->settings_path);
  g_key_file_unref(inventory->settings);
  g_free(inventory);
}

/* `used` is a set of paths that are no leftovers. */
static GStrv find_leftovers(const char *masks, GHashTable *used) {
  g_auto(GStrv) files = masks != NULL ? esp_files_list(masks, NULL) : NULL;
  g_autoptr(GStrvBuilder) leftovers = g_strv_builder_new();
  for (guint i = 0; files != NULL && files[i] != NULL; i++)
    if (!g_hash_table_contains(used, files[i]))
      g_strv_builder_add(leftovers, files[i]);
  return g_strv_builder_end(leftovers);
}

void esp_inventory_run(EspInventory *inventory) {
  inventory->pairs = esp_label_files_pair((const char *const *)inventory->images, inventory->masks,
                                          &inventory->error);
  g_autoptr(GHashTable) used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; inventory->images[i] != NULL; i++) {
    char *strokes = esp_label_files_strokes(inventory->images[i]);
    if (g_file_test(strokes, G_FILE_TEST_EXISTS))
      g_hash_table_add(inventory->painted, inventory->images[i]);
    g_hash_table_add(used, strokes);
    g_hash_table_add(used, g_strdup(inventory->images[i]));
    if (inventory->pairs != NULL && inventory->pairs->pdata[i] != NULL)
      g_hash_table_add(used, g_strdup(inventory->pairs->pdata[i]));
  }
  inventory->leftovers = find_leftovers(inventory->pairs != NULL ? inventory->masks : NULL, used);
  inventory->settings_path = esp_label_files_settings(inventory->images[0]);
  g_key_file_load_from_file(inventory->settings, inventory->settings_path, G_KEY_FILE_NONE, NULL);
}
