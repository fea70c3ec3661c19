#include <math.h>

#include "errors.h"
#include "evolve/lawn.h"
#include "image/files.h"
#include "image/io.h"
#include "image/mask.h"
#include "png-writer.h"
#include "support.h"

static GPtrArray *load(const char *const *paths, const char *in_reading) {
  g_autoptr(GError) error = NULL;
  g_autofree char *reading = NULL;
  GPtrArray *masks = esp_masks_load(paths, &reading, &error);
  g_assert_no_error(error);
  esp_assert_contains(reading, in_reading);
  return masks;
}

static void assert_labels(const EspImage *mask, const char *rows, guint classes) {
  g_autoptr(EspImage) expected = esp_test_labels(rows, classes);
  g_assert_cmpuint(mask->classes, ==, classes);
  esp_assert_same_pixels(mask, expected);
}

/* Two files that are read together. */
typedef struct {
  const char *name;
  const char *files[2];
  const char *labels[2];
  guint classes;
  const char *reading;
} Case;

static const Case cases[] = {
    {"/masks/0-255", {"P2 2 1 255 0 255", "P2 2 1 255 0 0"}, {"01", "00"}, 2, "255 is class 1"},
    {"/masks/0-1", {"P2 2 1 255 0 1", "P2 2 1 255 1 1"}, {"01", "11"}, 2, "numbers"},
    {"/masks/0-1-and-0-255", {"P2 2 1 255 0 1", "P2 2 1 255 255 0"}, {"01", "10"}, 2, "255 is"},
    {"/masks/mixed-depths", {"P1 2 1 1 0", "P2 2 1 65535 65535 0"}, {"01", "10"}, 2, "255 is"},
    {"/masks/all-white", {"P2 1 1 255 255", "P2 1 1 255 255"}, {"1", "1"}, 2, "255 is class 1"},
    {"/masks/all-black", {"P2 1 1 255 0", "P2 1 1 255 0"}, {"0", "0"}, 2, "numbers"},
    {"/masks/numbers", {"P2 2 1 255 0 2", "P2 2 1 255 1 0"}, {"02", "10"}, 3, "0 to 2"},
    {"/masks/absent-class", {"P2 2 1 255 0 2", "P2 2 1 255 0 0"}, {"02", "00"}, 3, "0 to 2"},
    {"/masks/numbers-16", {"P2 3 1 65535 0 1 2", "P2 1 1 65535 3"}, {"012", "3"}, 4, "0 to 3"},
    {"/masks/void", {"P2 3 1 255 0 1 255", "P2 1 1 255 0"}, {"01.", "0"}, 2, "left out"},
    {"/masks/greys", {"P2 2 1 255 0 255", "P2 3 1 255 128 128 0"}, {"02", "110"}, 3, "128 is"},
    {"/masks/dark-greys", {"P2 2 1 255 0 20", "P2 2 1 255 10 0"}, {"02", "10"}, 3, "10 is class 1"},
    {"/masks/colours",
     {"P3 2 1 255 0 0 0 0 255 0", "P3 2 1 255 255 0 0 0 0 0"},
     {"02", "10"},
     3,
     "#ff0000 is class 1"},
    {"/masks/red-on-white",
     {"P3 2 1 255 255 255 255 255 0 0", "P2 1 1 255 255"},
     {"01", "0"},
     2,
     "255 is the background"},
    {"/masks/few-soft-levels",
     {"P2 6 1 255 0 0 64 255 255 255", "P2 6 1 255 0 0 0 191 255 255"},
     {"000111", "000111"},
     2,
     "soft"},
};

static void test_case(gconstpointer data) {
  const Case *one = data;
  const char *paths[] = {esp_test_write("a", one->files[0], -1),
                         esp_test_write("b", one->files[1], -1), NULL};
  g_autoptr(GPtrArray) masks = load(paths, one->reading);
  for (guint i = 0; i < 2; i++)
    assert_labels(masks->pdata[i], one->labels[i], one->classes);
}

static const char *write_indexed(const char *name, const png_color palette[3]) {
  static const guint indices[] = {0, 1, 2};
  return esp_test_write_png(name,
                            &(EspTestPng){3, 1, PNG_COLOR_TYPE_PALETTE, 2, indices, palette, 3});
}

static void test_palettes(void) {
  const char *chosen = write_indexed("a", (png_color[]){{0, 0, 0}, {0, 255, 0}, {255, 0, 0}});
  const char *shuffled = write_indexed("b", (png_color[]){{0, 255, 0}, {255, 0, 0}, {0, 0, 0}});
  g_autoptr(GPtrArray) by_index = load((const char *[]){chosen, NULL}, "indices");
  assert_labels(by_index->pdata[0], "012", 3);
  g_autoptr(GPtrArray) by_colour = load((const char *[]){chosen, shuffled, NULL}, "#00ff00");
  assert_labels(by_colour->pdata[0], "021", 3);
  assert_labels(by_colour->pdata[1], "210", 3);
}

static void test_transparent_layers(void) {
  static const guint layers[][8] = {{9, 9, 9, 0, 255, 0, 0, 255}, {255, 255, 255, 0, 0, 0, 0, 255}};
  for (gsize i = 0; i < G_N_ELEMENTS(layers); i++) {
    const EspTestPng png = {2, 1, PNG_COLOR_TYPE_RGB_ALPHA, 8, layers[i]};
    g_autoptr(GPtrArray) masks =
        load((const char *[]){esp_test_write_png("a", &png), NULL}, "class 1");
    assert_labels(masks->pdata[0], "01", 2);
  }
}

static void test_soft_edge(void) {
  g_autoptr(EspImage) soft = esp_image_new(64, 64, 1);
  g_autoptr(EspImage) disc = esp_image_new(64, 64, 1);
  for (guint y = 0; y < 64; y++) {
    for (guint x = 0; x < 64; x++) {
      const float radius = hypotf(x - 30.3f, y - 31.6f);
      soft->pixels[y * 64 + x] = 0.5f + (18.0f - radius) / 4.0f;
      disc->pixels[y * 64 + x] = radius <= 18.0f;
    }
  }
  static const char *const names[] = {"8.png", "16.png", "float.tif"};
  for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
    soft->depth = 8U << i;
    for (guint k = 0; k < 64 * 64; k++)
      soft->pixels[k] = CLAMP(soft->pixels[k], 0.0f, 1.0f);
    g_autoptr(GPtrArray) masks =
        load((const char *[]){esp_test_save(names[i], soft), NULL}, "soft");
    esp_assert_same_pixels(masks->pdata[0], disc);
  }
}

static void test_wide_blur(void) {
  g_autoptr(EspImage) soft = esp_image_new(60, 3, 1);
  g_autoptr(EspImage) stripe = esp_image_new(60, 3, 1);
  for (guint i = 0; i < 60 * 3; i++) {
    const float distance = fabsf(i % 60 - 29.5f);
    soft->pixels[i] = 0.5f + (15.0f - distance) / 20.0f;
    stripe->pixels[i] = distance < 15.0f;
  }
  g_autoptr(GPtrArray) masks = load((const char *[]){esp_test_save("a.jpg", soft), NULL}, "soft");
  esp_assert_same_pixels(masks->pdata[0], stripe);
}

static void test_jpeg_noise(void) {
  g_autoptr(EspImage) image = NULL;
  g_autoptr(EspImage) mask = NULL;
  esp_lawn_draw(1, 120, 90, &image, &mask);
  g_autoptr(GPtrArray) masks = load((const char *[]){esp_test_save("a.jpg", mask), NULL}, "noisy");
  esp_assert_same_pixels(masks->pdata[0], mask);
}

/* Discs of the other paints on the first, in the order of their classes. */
typedef struct {
  const char *name;
  const char *file;
  float softness; /* the width of an edge, in pixels */
  guint count;
  float paints[4][3];
} Painting;

static const Painting paintings[] = {
    {"/masks/soft-colours", "a.png", 2, 4, {{0, 0, 0}, {0, 0, 1}, {1, 0, 0}, {0, 1, 0}}},
    {"/masks/soft-greys", "a.png", 2, 3, {{0, 0, 0}, {0.5f, 0.5f, 0.5f}, {1, 1, 1}}},
    {"/masks/soft-on-white", "a.png", 1.5f, 2, {{1, 1, 1}, {1, 0, 0}}},
    {"/masks/jpeg-colours", "a.jpg", 0.01f, 3, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}},
    {"/masks/jpeg-greys", "a.jpg", 0.01f, 3, {{0, 0, 0}, {0.5f, 0.5f, 0.5f}, {1, 1, 1}}},
    {"/masks/jpeg-on-white", "a.jpg", 0.01f, 3, {{1, 1, 1}, {0, 0, 1}, {1, 0, 0}}},
};

static void test_painting(gconstpointer data) {
  const Painting *painting = data;
  g_autoptr(EspImage) image = esp_image_new(48 * (painting->count - 1), 48, 3);
  g_autoptr(EspImage) truth = esp_image_new(image->width, 48, 1);
  for (guint i = 0; i < esp_image_area(image); i++) {
    const guint label = 1 + i % image->width / 48;
    const guint row = i / image->width;
    const float inside = 14.0f - hypotf(i % 48 - 23.3f, row - 22.6f);
    const float cover = CLAMP(0.5f + inside / painting->softness, 0.0f, 1.0f);
    for (guint c = 0; c < 3; c++)
      esp_image_plane(image, c)[i] =
          cover * painting->paints[label][c] + (1 - cover) * painting->paints[0][c];
    /* Half-covered pixels may go either way, but to no third class. */
    truth->pixels[i] = fabsf(cover - 0.5f) < 0.02f ? -(float)label : inside > 0 ? (float)label : 0;
  }
  g_autoptr(GPtrArray) masks =
      load((const char *[]){esp_test_save(painting->file, image), NULL}, "nearest");
  const EspImage *mask = masks->pdata[0];
  g_assert_cmpuint(mask->classes, ==, painting->count);
  for (guint i = 0; i < esp_image_area(mask); i++)
    if (truth->pixels[i] >= 0 || mask->pixels[i] != 0)
      g_assert_cmpfloat(mask->pixels[i], ==, fabsf(truth->pixels[i]));
}

/* JPEG halves the resolution of colour, which leaves little of a narrow shape flat. */
static void test_narrow_jpeg_colours(void) {
  g_autoptr(EspImage) image = esp_image_new(120, 90, 3);
  g_autoptr(EspImage) truth = esp_image_new(120, 90, 1);
  for (guint i = 0; i < 120 * 90; i++) {
    const guint along = i % 120 + i / 360;
    const guint label = along % 40 < 2 + i / 1000 ? 1 + along / 40 % 2 : 0;
    truth->pixels[i] = (float)label;
    if (label > 0)
      esp_image_plane(image, label - 1)[i] = 1;
  }
  const char *path = esp_test_path("a.jpg");
  g_assert_true(esp_image_save_with(image, path, &(EspSaveOptions){.quality = 75}, NULL));
  g_autoptr(GPtrArray) masks = load((const char *[]){path, NULL}, "is class 2");
  guint wrong = 0;
  for (guint i = 0; i < 120 * 90; i++)
    wrong += ((const EspImage *)masks->pdata[0])->pixels[i] != truth->pixels[i];
  g_assert_cmpuint(wrong, <, 120 * 90 / 200);
}

static void test_objects(void) {
  g_autoptr(EspImage) objects = esp_image_new(80, 80, 1);
  g_autoptr(EspImage) expected = esp_image_new(80, 80, 1);
  objects->depth = 16;
  for (guint i = 0; i < 80 * 80; i++) {
    const guint number = i / 800 * 8 + i % 80 / 10;
    objects->pixels[i] = (float)number / 65535.0f;
    expected->pixels[i] = number > 0;
  }
  g_autoptr(GPtrArray) masks =
      load((const char *[]){esp_test_save("a.png", objects), NULL}, "objects");
  esp_assert_same_pixels(masks->pdata[0], expected);
}

static void assert_photograph(const char *const *paths, const char *culprit) {
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_masks_load(paths, NULL, &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_DATA);
  esp_assert_contains(error->message, culprit);
  esp_assert_contains(error->message, "photograph");
}

static void test_photograph(void) {
  g_autoptr(EspImage) image = NULL;
  g_autoptr(EspImage) mask = NULL;
  esp_lawn_draw(1, 120, 90, &image, &mask);
  assert_photograph(
      (const char *[]){esp_test_save("mask.png", mask), esp_test_save("lawn.png", image), NULL},
      "lawn.png");
}

static void test_real_sets(void) {
  static const struct {
    const char *name;
    guint classes;
  } sets[] = {{"weeds", 3}, {"weeds-160", 2}, {"nuclei", 2}, {"cracks", 2}, {"membranes", 2}};
  const char *root = esp_test_shared_data("segment");
  for (gsize i = 0; root != NULL && i < G_N_ELEMENTS(sets); i++) {
    g_autofree char *mask_folder = g_build_filename(root, sets[i].name, "train", "masks", NULL);
    g_autofree char *image_folder = g_build_filename(root, sets[i].name, "train", "images", NULL);
    g_auto(GStrv) mask_files = esp_files_list(mask_folder, NULL);
    g_auto(GStrv) image_files = esp_files_list(image_folder, NULL);
    g_autoptr(GPtrArray) masks = load((const char *const *)mask_files, "class");
    g_assert_cmpuint(((const EspImage *)masks->pdata[0])->classes, ==, sets[i].classes);
    assert_photograph((const char *const *)image_files, image_folder);
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
    g_test_add_data_func(cases[i].name, &cases[i], test_case);
  for (gsize i = 0; i < G_N_ELEMENTS(paintings); i++)
    g_test_add_data_func(paintings[i].name, &paintings[i], test_painting);
  g_test_add_func("/masks/palettes", test_palettes);
  g_test_add_func("/masks/transparent-layers", test_transparent_layers);
  g_test_add_func("/masks/soft-edge", test_soft_edge);
  g_test_add_func("/masks/wide-blur", test_wide_blur);
  g_test_add_func("/masks/jpeg-noise", test_jpeg_noise);
  g_test_add_func("/masks/narrow-jpeg-colours", test_narrow_jpeg_colours);
  g_test_add_func("/masks/objects", test_objects);
  g_test_add_func("/masks/photograph", test_photograph);
  g_test_add_func("/masks/real-sets", test_real_sets);
  return g_test_run();
}
