/* Seeded random images through every format and depth, and the options of saving. */
#include <math.h>

#include "errors.h"
#include "image/io.h"
#include "random.h"
#include "support.h"

static EspImage *save_and_load(const EspImage *image, const char *name, EspSaveOptions options) {
  g_autoptr(GError) error = NULL;
  esp_image_save_with(image, esp_test_path(name), &options, &error);
  g_assert_no_error(error);
  return esp_test_load(esp_test_path(name));
}

/* Its samples reach beyond 0 and 1, and its first pixel is not grey. */
static EspImage *draw_image(EspRandom *random) {
  const guint width = 1 + esp_random_below(random, 70);
  const guint height = 1 + esp_random_below(random, 70);
  EspImage *image = esp_image_new(width, height, esp_random_chance(random, 0.5) ? 3 : 1);
  image->depth = 8U << esp_random_below(random, 3);
  for (gsize i = 0; i < esp_image_area(image) * image->channels; i++)
    image->pixels[i] = (float)(1.2 * esp_random_unit(random) - 0.1);
  esp_image_plane(image, image->channels - 1)[0] = 0;
  image->pixels[0] = 1;
  return image;
}

static void test_lossless(void) {
  static const struct {
    const char *name;
    guint depth;
  } forms[] = {{"a.png", 8},  {"a.png", 16}, {"a.tif", 8}, {"a.tif", 16},
               {"a.tif", 32}, {"a.bmp", 8},  {"a.pnm", 8}, {"a.pnm", 16}};
  for (guint64 seed = 0; seed < 20 * G_N_ELEMENTS(forms); seed++) {
    const guint depth = forms[seed % G_N_ELEMENTS(forms)].depth;
    const char *name = forms[seed % G_N_ELEMENTS(forms)].name;
    g_autoptr(EspImage) image = draw_image(&(EspRandom){seed});
    g_autoptr(EspImage) again = save_and_load(image, name, (EspSaveOptions){depth});
    const double white = exp2(depth) - 1;
    for (gsize i = 0; depth < 32 && i < esp_image_area(image) * image->channels; i++)
      image->pixels[i] = (float)round(CLAMP(image->pixels[i], 0, 1) * white) / (float)white;
    esp_assert_same_pixels(again, image);
    g_assert_cmpuint(again->depth, ==, depth);
  }
}

static double find_error(const EspImage *image, guint quality) {
  g_autoptr(EspImage) again = save_and_load(image, "a.jpg", (EspSaveOptions){.quality = quality});
  g_assert_cmpuint(again->width, ==, image->width);
  g_assert_cmpuint(again->height, ==, image->height);
  double worst = 0;
  for (gsize i = 0; i < esp_image_area(image); i++)
    worst = MAX(worst, fabsf(again->pixels[i] - image->pixels[i]));
  return worst;
}

static void test_jpeg(void) {
  for (guint seed = 0; seed < 20; seed++) {
    g_autoptr(EspImage) image = esp_test_noise(5 + 3 * seed, 40 - seed, 1, 8, seed);
    g_assert_cmpfloat(find_error(image, 100), <, 2.5 / 255);
    g_assert_cmpfloat(find_error(image, 20), >, find_error(image, 0));
  }
}

static void test_labels(void) {
  g_autoptr(EspImage) objects = esp_test_labels("012", 3);
  objects->objects = TRUE;
  objects->pixels[2] = 300;
  objects->classes = 301;
  g_autoptr(EspImage) whole = save_and_load(objects, "a.png", (EspSaveOptions){8});
  g_assert_cmpfloat(whole->pixels[2], ==, 300 / 65535.0f);
  objects->pixels[2] = 70000;
  objects->classes = 70001;
  g_autoptr(EspImage) floats = save_and_load(objects, "a.tif", (EspSaveOptions){32});
  esp_assert_same_pixels(floats, objects);
}

static void test_refusals(void) {
  static const char *const cases[][4] = {
      {"a.png", "float", NULL, "use TIFF"}, {"a.jpg", "16", NULL, "16 bits"},
      {"a.png", NULL, "90", "for JPEG"},    {"a.jpg", NULL, "101", "1 to 100"},
      {"a.tif", "12", NULL, "8, 16"},       {"a.gif", NULL, NULL, "End the name"}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;
    EspSaveOptions options;
    g_assert_false(esp_save_options_parse(&options, cases[i][1], cases[i][2], &error) &&
                   esp_save_options_check(&options, cases[i][0], &error));
    g_assert_error(error, ESP_ERROR, ESP_ERROR_VALUE);
    esp_assert_contains(error->message, cases[i][3]);
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/saving/lossless", test_lossless);
  g_test_add_func("/saving/jpeg", test_jpeg);
  g_test_add_func("/saving/labels", test_labels);
  g_test_add_func("/saving/refusals", test_refusals);
  return g_test_run();
}
