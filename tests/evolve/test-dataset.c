#include "errors.h"
#include "evolve/dataset.h"
#include "evolve/pairing.h"
#include "support.h"

#define PICTURE "P2 2 1 255 10 200"
#define MASK "P2 2 1 255 0 255"

static EspDataset *load(const char *images, const char *masks, GError **error) {
  return esp_dataset_load((const char *[]){esp_test_path(images), NULL}, esp_test_path(masks), NULL,
                          error);
}

static void test_names(void) {
  static const char *const pairs[][2] = {
      {"i/a.jpg", "m/a.png"},
      {"i/a_1.png", "m/a_1_mask.png"},
      {"i/a_10.png", "m/gt-a_10.tif"},
      {"i/Äpfel.PNG", "m/äpfel.png"},
      {"i/001_image.png", "m/001_mask.png"},
      {"i/img02.png", "m/label02.png"},
      {"i/b.png", "m/b.png"},
      {"i/b_raw.png", NULL},
      {"i/c.jpg", "m/c.mask.png"},
      {"i/d 1.png", "m/d 1_Ground_Truth.bmp"},
      {"i/e11.png", NULL},
      {"i/f.ome.tif", "m/f_mask.tif"},
      {"i/g.tif", "m/g_cp_masks.png"},
      {"i/h.tif", "m/h_Simple Segmentation.tif"},
      {"i/seg_j.png", "m/j.png"},
      {"i/train-volume.tif#2", "m/train-labels.tif#2"},
      {"i/s.tif#1", "m/s_mask.tif#1"},
      {"i/s.tif#2", "m/s-p002.png"},
      {"i/s.tif#3", "m/s.tif#3.png"},
      {"i/s.tif#4", NULL},
  };
  const char *images[G_N_ELEMENTS(pairs) + 1] = {0};
  const char *masks[G_N_ELEMENTS(pairs) + 2] = {"m/e1_1.png"};
  for (gsize i = 0, count = 1; i < G_N_ELEMENTS(pairs); i++) {
    images[i] = pairs[i][0];
    if (pairs[i][1] != NULL)
      masks[count++] = pairs[i][1];
  }
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) partners = esp_pairing_match(images, masks, &error);
  g_assert_no_error(error);
  for (gsize i = 0; i < G_N_ELEMENTS(pairs); i++)
    g_assert_cmpstr(partners->pdata[i], ==, pairs[i][1]);
}

static void test_two_masks(void) {
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_pairing_match((const char *[]){"a.png", NULL},
                                  (const char *[]){"a_gt.png", "a_mask.png", NULL}, &error));
  esp_assert_contains(error->message, "a_gt.png");
  esp_assert_contains(error->message, "a_mask.png");
}

static void test_target_beside_its_mask(void) {
  const char *path = esp_test_write("p/target1.pgm", PICTURE, -1);
  esp_test_write("p/target1_mask.pgm", MASK, -1);
  g_autoptr(EspDataset) dataset = load("p", "p", NULL);
  g_assert_cmpuint(dataset->examples->len, ==, 1);
  g_assert_cmpstr(((const EspExample *)dataset->examples->pdata[0])->path, ==, path);
}

static void test_folders(void) {
  esp_test_write("i/a.pgm", PICTURE, -1);
  esp_test_write("i/alone.pgm", PICTURE, -1);
  const char *path = esp_test_write("i/b.pgm", "P3 1 1 255 1 2 3", -1);
  esp_test_write("m/a_mask.pgm", "P2 2 1 255 0 1", -1);
  esp_test_write("m/b_mask.pgm", "P2 1 1 255 2", -1);
  esp_test_write("m/orphan.pgm", "not read", -1);
  g_autoptr(GError) error = NULL;
  g_autoptr(EspDataset) dataset = load("i", "m", &error);
  g_assert_no_error(error);
  g_assert_cmpuint(dataset->examples->len, ==, 2);
  g_assert_cmpuint(dataset->classes, ==, 3);
  const EspExample *second = dataset->examples->pdata[1];
  g_assert_cmpstr(second->path, ==, path);
  g_assert_cmpuint(second->image->channels, ==, 3);
  g_assert_cmpfloat(second->mask->pixels[0], ==, 2.0f);
  g_assert_cmpuint(dataset->notes->len, ==, 3);
  esp_assert_contains(dataset->notes->pdata[1], "alone.pgm");
  esp_assert_contains(dataset->notes->pdata[2], "orphan.pgm");
  g_assert_true(esp_dataset_check_classes(dataset, NULL));
}

static void test_one_folder(void) {
  const char *image = esp_test_write("d/a.pgm", PICTURE, -1);
  const char *mask = esp_test_write("d/a_mask.pgm", MASK, -1);
  g_autoptr(EspDataset) dataset = load("d", "d", NULL);
  g_assert_cmpuint(dataset->examples->len, ==, 1);
  g_assert_cmpuint(dataset->notes->len, ==, 1);
  g_autoptr(GPtrArray) partners =
      esp_dataset_pair((const char *[]){image, mask, NULL}, esp_test_path("d"), NULL);
  g_assert_cmpstr(partners->pdata[0], ==, mask);
  g_assert_null(partners->pdata[1]);
}

static void test_mask_word_in_every_name(void) {
  const char *image = esp_test_write("d/target1.pgm", PICTURE, -1);
  const char *mask = esp_test_write("d/target1_mask.pgm", MASK, -1);
  g_autoptr(GPtrArray) partners =
      esp_dataset_pair((const char *[]){image, mask, NULL}, esp_test_path("d"), NULL);
  g_assert_cmpstr(partners->pdata[0], ==, mask);
  g_assert_null(partners->pdata[1]);
}

static void test_one_pair(void) {
  esp_test_write("picture.pgm", PICTURE, -1);
  esp_test_write("unlike.pgm", "P2 2 1 255 0 0", -1);
  g_autoptr(EspDataset) dataset = load("picture.pgm", "unlike.pgm", NULL);
  g_assert_cmpuint(dataset->examples->len, ==, 1);
  g_autoptr(GError) error = NULL;
  g_assert_false(esp_dataset_check_classes(dataset, &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_DATA);
}

static void test_wrong_size(void) {
  const char *image = esp_test_write("i/a.pgm", PICTURE, -1);
  const char *mask = esp_test_write("m/a.pgm", "P2 1 3 255 0 0 255", -1);
  g_autoptr(GError) error = NULL;
  g_assert_null(load("i", "m", &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_DATA);
  const char *parts[] = {image, mask, "2×1", "1×3"};
  for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
    esp_assert_contains(error->message, parts[i]);
}

static void test_no_pair(void) {
  esp_test_write("i/a.pgm", PICTURE, -1);
  esp_test_write("m/b.pgm", MASK, -1);
  g_autoptr(GError) error = NULL;
  g_assert_null(load("i", "m", &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_DATA);
  esp_assert_contains(error->message, "a.pgm");
  esp_assert_contains(error->message, "b.pgm");
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/dataset/names", test_names);
  g_test_add_func("/dataset/two-masks", test_two_masks);
  g_test_add_func("/dataset/folders", test_folders);
  g_test_add_func("/dataset/one-folder", test_one_folder);
  g_test_add_func("/dataset/mask-word-in-every-name", test_mask_word_in_every_name);
  g_test_add_func("/dataset/one-pair", test_one_pair);
  g_test_add_func("/dataset/wrong-size", test_wrong_size);
  g_test_add_func("/dataset/no-pair", test_no_pair);
  g_test_add_func("/dataset/target-beside-its-mask", test_target_beside_its_mask);
  return g_test_run();
}
