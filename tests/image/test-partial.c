/* Painting on class maps, and reading what was painted as partial masks. */
#include "errors.h"
#include "evolve/score.h"
#include "image/class-map.h"
#include "image/mask.h"
#include "support.h"

static EspClassMap *make_map(const char *rows) {
  g_autoptr(EspImage) labels = esp_test_labels(rows, 2);
  return esp_class_map_from_labels(labels);
}

static const char *save_map(const char *name, const char *rows) {
  g_autoptr(EspClassMap) map = make_map(rows);
  g_assert_true(esp_class_map_save(map, esp_test_path(name), NULL));
  return esp_test_path(name);
}

static void assert_labels(const EspImage *labels, const char *rows) {
  g_autoptr(EspImage) expected = esp_test_labels(rows, 2);
  esp_assert_same_pixels(labels, expected);
}

static void assert_map(const EspClassMap *map, const char *rows) {
  g_autoptr(EspImage) labels = esp_class_map_merge(NULL, FALSE, map);
  assert_labels(labels, rows);
}

static void test_line(void) {
  g_autoptr(EspClassMap) map = esp_class_map_new(5, 3);
  g_assert_true(esp_class_map_is_blank(map));
  esp_class_map_draw_line(map, (EspPoint){-40, 0.5f}, (EspPoint){1.5f, 0.5f}, 0.5f, 1);
  esp_class_map_draw_line(map, (EspPoint){4.5f, 1.5f}, (EspPoint){4.5f, 1.5f}, 1, 0);
  esp_class_map_draw_line(map, (EspPoint){90, 90}, (EspPoint){99, 99}, 5, 2);
  assert_map(map, "11..0/...00/....0");
  g_assert_false(esp_class_map_is_blank(map));
}

static void test_fill(void) {
  g_autoptr(EspClassMap) map = make_map(".111./1...1/1.1.1/.1.1.");
  esp_class_map_fill(map, (EspPoint){1.5f, 2.5f}, 2);
  esp_class_map_fill(map, (EspPoint){-1, 0}, 0);
  assert_map(map, ".111./12221/12121/.1.1.");
}

static void test_merge(void) {
  g_autoptr(EspClassMap) mask = make_map("01201.");
  g_autoptr(EspClassMap) strokes = make_map("...03.");
  g_autoptr(EspImage) labels = esp_class_map_merge(mask, TRUE, strokes);
  assert_labels(labels, "10203.");
  g_assert_cmpuint(labels->classes, ==, 4);
  g_assert_cmpuint(esp_class_map_count_classes(mask), ==, 3);
}

static void test_among_whole_masks(void) {
  const char *paths[] = {save_map("a.png", "1.."),
                         esp_test_write("b.pgm", "P2 3 1 255 0 255 0", -1),
                         save_map("c.png", ".20"), NULL};
  g_autofree char *reading = NULL;
  g_autoptr(GPtrArray) masks = esp_masks_load(paths, &reading, NULL);
  assert_labels(masks->pdata[0], "1..");
  assert_labels(masks->pdata[1], "010");
  assert_labels(masks->pdata[2], ".20");
  g_assert_cmpuint(((const EspImage *)masks->pdata[1])->classes, ==, 3);
  esp_assert_contains(reading, "255 is class 1. 2 masks are partial");
}

static void test_scored(void) {
  g_autoptr(EspImage) image = esp_test_noise(5, 1, 1, 8, 1);
  const char *images[] = {esp_test_save("images/a.bmp", image),
                          esp_test_save("images/a.tif", image), NULL};
  save_map("strokes/a.tif.png", "11..0");
  g_autoptr(EspDataset) dataset = esp_dataset_load(images, esp_test_path("strokes"), NULL, NULL);
  g_assert_cmpuint(dataset->examples->len, ==, 1);
  const EspExample *example = dataset->examples->pdata[0];
  g_assert_cmpstr(example->path, ==, images[1]);
  g_autoptr(EspImage) result = esp_test_labels("11110", 2);
  EspConfusion confusion = {0};
  esp_confusion_count(&confusion, result, example->mask);
  g_assert_cmpfloat(esp_confusion_measure(&confusion).dice, ==, 1);
}

static void test_spares_other_files(void) {
  g_autoptr(EspImage) brought = esp_test_labels("01", 2);
  const char *path = esp_test_save("brought.png", brought);
  g_autoptr(EspClassMap) blank = make_map("..");
  g_autoptr(EspClassMap) painted = make_map("1.");
  g_autoptr(GError) error = NULL;
  g_assert_false(esp_class_map_save(blank, path, NULL));
  g_assert_false(esp_class_map_save(painted, path, &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_DATA);
  g_autoptr(EspImage) kept = esp_test_load(path);
  assert_labels(kept, "01");

  const char *own = save_map("own.png", "1.");
  g_assert_true(esp_class_map_save(blank, own, NULL));
  g_assert_false(g_file_test(own, G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/partial/line", test_line);
  g_test_add_func("/partial/fill", test_fill);
  g_test_add_func("/partial/merge", test_merge);
  g_test_add_func("/partial/among-whole-masks", test_among_whole_masks);
  g_test_add_func("/partial/scored", test_scored);
  g_test_add_func("/partial/spares-other-files", test_spares_other_files);
  return g_test_run();
}
