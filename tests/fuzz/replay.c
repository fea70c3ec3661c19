/* Runs a fuzz target on the files in $ESPALIER_SEEDS, and on each cut short in many places. */
#include "fuzz.h"

#define CUTS 40

static void test_seed(gconstpointer path) {
  g_autofree char *data = NULL;
  gsize size = 0;
  g_assert_true(g_file_get_contents(path, &data, &size, NULL));
  g_autofree char *name = g_path_get_basename(path);
  g_assert_cmpint(esp_fuzz((const guint8 *)data, size), ==, !g_str_has_prefix(name, "bad"));
  for (gsize length = 1; length < size; length += size / CUTS + 1) {
    g_autofree guint8 *start = g_memdup2(data, length);
    esp_fuzz(start, length);
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  const char *folder = g_getenv("ESPALIER_SEEDS");
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  g_assert_nonnull(dir);
  for (const char *name = g_dir_read_name(dir); name != NULL; name = g_dir_read_name(dir)) {
    g_autofree char *test = g_strconcat("/seeds/", name, NULL);
    g_test_add_data_func_full(test, g_build_filename(folder, name, NULL), test_seed, g_free);
  }
  return g_test_run();
}
