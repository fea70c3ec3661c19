#include <unistd.h>

#include "image/files.h"
#include "support.h"

static void test_expand(void) {
  static const char *const ignored[] = {"d/.hidden.png", "d/Thumbs.db", "d/notes.txt",
                                        "d/sub.png/c.png"};
  for (gsize i = 0; i < G_N_ELEMENTS(ignored); i++)
    esp_test_write(ignored[i], "text", -1);
  const char *expected[] = {
      esp_test_write("z.txt", "named, so it counts", -1), esp_test_write("d/B.PNG", "damaged", -1),
      esp_test_write("d/a", "P2 1 1 1 0", -1), esp_test_write("d/草 1.tif", "damaged", -1), NULL};
  g_autoptr(GError) error = NULL;
  g_auto(GStrv) files =
      esp_files_expand((const char *[]){expected[0], esp_test_path("d"), NULL}, &error);
  g_assert_no_error(error);
  g_assert_cmpstrv(files, expected);
}

static void test_nothing_to_expand(void) {
  esp_test_write("empty/notes.txt", "text", -1);
  const char *paths[] = {esp_test_path("absent"), esp_test_path("empty")};
  for (gsize i = 0; i < G_N_ELEMENTS(paths); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(esp_files_expand((const char *[]){paths[i], NULL}, &error));
    esp_assert_contains(error->message, paths[i]);
  }
}

static void test_stem(void) {
  static const char *const cases[][2] = {{"a/b.png", "b"},
                                         {"a.b/c", "c"},
                                         {"x.ome.tif", "x.ome"},
                                         {".png", ".png"},
                                         {"...png", "...png"}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *stem = esp_files_stem(cases[i][0]);
    g_assert_cmpstr(stem, ==, cases[i][1]);
  }
}

static void test_identity(void) {
  const char *path = esp_test_write("a", "same", -1);
  g_assert_no_errno(symlink(path, esp_test_path("link")));
  g_autofree char *file = esp_files_identity(path);
  g_autofree char *linked = esp_files_identity(esp_test_path("link"));
  g_autofree char *other = esp_files_identity(esp_test_write("b", "same", -1));
  g_assert_cmpstr(file, ==, linked);
  g_assert_cmpstr(file, !=, other);
}

static void test_writable(void) {
  const char *file = esp_test_write("file", "", 0);
  g_autofree char *in_file = g_build_filename(file, "a", NULL);
  g_autofree char *deep = g_build_filename(esp_test_path("absent"), "a", NULL);
  g_assert_true(esp_files_check_writable(file, NULL));
  g_assert_true(esp_files_check_writable(esp_test_path("new"), NULL));
  g_assert_false(esp_files_check_writable(esp_test_path("."), NULL));
  g_assert_false(esp_files_check_writable(in_file, NULL));
  g_assert_false(esp_files_check_writable(deep, NULL));
  g_assert_false(esp_files_check_writable("", NULL));
  g_assert_true(esp_files_check_folder(deep, NULL));
  g_assert_false(esp_files_check_folder(file, NULL));
  g_assert_false(esp_files_check_folder(in_file, NULL));
  g_assert_false(g_file_test(esp_test_path("absent"), G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/files/expand", test_expand);
  g_test_add_func("/files/nothing-to-expand", test_nothing_to_expand);
  g_test_add_func("/files/stem", test_stem);
  g_test_add_func("/files/identity", test_identity);
  g_test_add_func("/files/writable", test_writable);
  return g_test_run();
}
