#include <math.h>

#include "evolve/dataset.h"
#include "evolve/lawn.h"
#include "image/files.h"
#include "support.h"

static void test_seed_decides(void) {
  EspImage *images[3];
  EspImage *masks[3];
  for (guint i = 0; i < 3; i++)
    esp_lawn_draw(i / 2, 61, 47, &images[i], &masks[i]);
  esp_assert_same_pixels(images[0], images[1]);
  esp_assert_same_pixels(masks[0], masks[1]);
  guint differing = 0;
  for (guint i = 0; i < 61 * 47; i++)
    differing += images[0]->pixels[i] != images[2]->pixels[i];
  g_assert_cmpuint(differing, >, 61 * 47 / 2);
  for (guint i = 0; i < 3; i++) {
    esp_image_unref(images[i]);
    esp_image_unref(masks[i]);
  }
}

/* The best Dice of any threshold on one channel, in either direction. */
static double try_thresholds(const EspDataset *dataset, guint channel) {
  double counts[2][256] = {0};
  double totals[2] = {0};
  for (guint i = 0; i < dataset->examples->len; i++) {
    const EspExample *example = dataset->examples->pdata[i];
    for (gsize k = 0; k < esp_image_area(example->mask); k++) {
      const int label = (int)example->mask->pixels[k];
      counts[label][lroundf(esp_image_plane(example->image, channel)[k] * 255)]++;
      totals[label]++;
    }
  }
  g_assert_cmpfloat_with_epsilon(totals[1] / (totals[0] + totals[1]), 0.15, 0.1);
  double best = 0.0;
  double grass = 0.0;
  double weed = 0.0;
  for (guint level = 0; level < 256; level++) {
    grass += counts[0][level];
    weed += counts[1][level];
    best = MAX(best, 2 * weed / (totals[1] + weed + grass));
    best = MAX(best, 2 * (totals[1] - weed) / (2 * totals[1] - weed + totals[0] - grass));
  }
  return best;
}

static void test_demo(void) {
  g_autoptr(GError) error = NULL;
  esp_lawn_write(esp_test_path("demo"), &error);
  g_assert_no_error(error);
  g_auto(GStrv) files = esp_files_list(esp_test_path("demo/images"), NULL);
  g_assert_cmpuint(g_strv_length(files), ==, 12);
  esp_assert_contains(files[0], "synthetic");
  g_autoptr(EspDataset) dataset =
      esp_dataset_load((const char *const *)files, esp_test_path("demo/masks"), NULL, &error);
  g_assert_no_error(error);
  g_assert_cmpuint(dataset->examples->len, ==, 6);
  g_assert_cmpuint(dataset->classes, ==, 2);
  for (guint channel = 0; channel < 3; channel++)
    g_assert_cmpfloat(try_thresholds(dataset, channel), <, 0.65);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/lawn/seed-decides", test_seed_decides);
  g_test_add_func("/lawn/demo", test_demo);
  return g_test_run();
}
