/* JPEG 2000 and ESB through the commands that save pictures, and what convert keeps of a file. */
#include <math.h>

#include "cli/shell.h"
#include "image/format.h"
#include "image/mask.h"
#include "png-writer.h"

#define WIDTH 37
#define HEIGHT 21

static const char *const lossless[] = {"jp2", "j2k", "esb", "tif"};

static EspOutput run(int status, const char *format, ...) G_GNUC_PRINTF(2, 3);

static EspOutput run(int status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *line = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return esp_shell_run(line, status);
}

static void assert_samples(const char *name, guint channels, guint maximum, const guint *samples) {
  g_autoptr(GError) error = NULL;
  g_autoptr(EspRaster) raster = esp_format_read(esp_test_path(name), &error);
  g_assert_no_error(error);
  g_assert_true(raster->width == WIDTH && raster->height == HEIGHT);
  g_assert_cmpuint(raster->channels, ==, channels);
  g_assert_cmpuint(raster->maximum, ==, maximum);
  for (gsize i = 0; i < esp_raster_area(raster) * channels; i++)
    g_assert_cmpuint(esp_raster_get(raster, i), ==, samples[i]);
}

static void assert_same_picture(const char *name, const char *other) {
  g_autoptr(EspImage) first = esp_test_load(esp_test_path(name));
  g_autoptr(EspImage) second = esp_test_load(esp_test_path(other));
  esp_assert_same_pixels(first, second);
}

static gsize measure_file(const char *name) {
  gsize size = 0;
  g_free(esp_test_read(esp_test_path(name), &size));
  return size;
}

static void test_alpha(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(9);
  guint samples[WIDTH * HEIGHT * 4];
  for (guint kind = 0; kind < 4; kind++) {
    const guint channels = kind % 2 == 0 ? 2 : 4;
    const int bits = kind < 2 ? 8 : 16;
    for (gsize i = 0; i < G_N_ELEMENTS(samples); i++)
      samples[i] = g_rand_int_range(random, 0, 1 << bits);
    const int type = channels == 2 ? PNG_COLOR_TYPE_GRAY_ALPHA : PNG_COLOR_TYPE_RGB_ALPHA;
    esp_test_write_png("in.png", &(EspTestPng){WIDTH, HEIGHT, type, bits, samples});
    for (gsize f = 0; f < G_N_ELEMENTS(lossless); f++) {
      g_assert_null(strstr(run(0, "convert in.png a.%s", lossless[f]).err, "Warning"));
      g_assert_cmpstr(run(0, "convert a.%s back.png", lossless[f]).err, ==, "");
      assert_samples("back.png", channels, (1U << bits) - 1, samples);
    }
  }
  esp_assert_contains(run(0, "convert in.png flat.ppm").err, "transparency is lost");
  assert_same_picture("flat.ppm", "in.png");
}

static void test_few_bits(void) {
  guint samples[WIDTH * HEIGHT];
  for (guint i = 0; i < WIDTH * HEIGHT; i++)
    samples[i] = i % 7 < 3;
  esp_test_write_png("in.png", &(EspTestPng){WIDTH, HEIGHT, PNG_COLOR_TYPE_GRAY, 1, samples});
  run(0, "convert in.png a.jp2");
  assert_samples("a.jp2", 1, 1, samples);
  run(0, "convert in.png full.jp2 --depth 8");
  run(0, "convert a.jp2 back.png");
  for (guint i = 0; i < WIDTH * HEIGHT; i++)
    samples[i] *= 255;
  assert_samples("full.jp2", 1, 255, samples);
  assert_samples("back.png", 1, 255, samples);
}

static void test_palette(void) {
  /* By brightness, the classes would be in another order. */
  static const png_color palette[] = {{0, 0, 0}, {255, 255, 0}, {0, 0, 200}};
  guint samples[WIDTH * HEIGHT];
  for (guint i = 0; i < WIDTH * HEIGHT; i++)
    samples[i] = i / 100 % 3;
  esp_test_write_png("in.png",
                     &(EspTestPng){WIDTH, HEIGHT, PNG_COLOR_TYPE_PALETTE, 8, samples, palette, 3});
  run(0, "convert in.png a.esb");
  run(0, "convert a.esb back.png");
  const char *const paths[] = {esp_test_path("a.esb"), esp_test_path("back.png"), NULL};
  g_autoptr(GPtrArray) masks = esp_masks_load(paths, NULL, NULL);
  for (guint m = 0; paths[m] != NULL; m++)
    for (guint i = 0; i < WIDTH * HEIGHT; i++)
      g_assert_cmpfloat(((EspImage *)masks->pdata[m])->pixels[i], ==, samples[i]);
  esp_assert_contains(run(0, "convert in.png a.jp2").err, "classes may change");
  assert_same_picture("a.jp2", "in.png");
}

static void test_report(void) {
  g_autoptr(EspImage) image = esp_test_noise(96, 64, 3, 8, 1);
  image->resolution = (EspResolution){500, 300};
  esp_test_save("in.png", image);
  static const char *const lossy[][2] = {{"a.jp2", "--ratio 4.5"}, {"a.jpg", "--quality 50"}};
  for (gsize f = 0; f < G_N_ELEMENTS(lossy); f++) {
    JsonObject *answer = json_node_get_object(
        esp_shell_parse(run(0, "convert in.png %s %s --json", lossy[f][0], lossy[f][1])));
    g_assert_cmpint(json_object_has_member(answer, "device"), ==, f == 0);
    g_assert_cmpint(json_object_get_int_member(answer, "bytes"), ==, measure_file(lossy[f][0]));
    g_autoptr(EspImage) copy = esp_test_load(esp_test_path(lossy[f][0]));
    g_assert_true(copy->resolution.x == 500 && copy->resolution.y == 300);
    double sum = 0;
    for (guint i = 0; i < 96 * 64 * 3; i++)
      sum += pow(copy->pixels[i] - image->pixels[i], 2);
    JsonObject *page =
        json_array_get_object_element(json_object_get_array_member(answer, "images"), 0);
    g_assert_cmpfloat_with_epsilon(json_object_get_double_member(page, "psnr"),
                                   -10 * log10(sum / (96 * 64 * 3)), 1e-3);
  }
  g_assert_cmpuint(measure_file("a.jp2"), <=, 4096);
  g_assert_cmpuint(measure_file("a.jp2"), >, 3600);
  const EspOutput exact = run(0, "convert in.png b.jp2 --json");
  g_assert_null(strstr(exact.out, "psnr"));
  esp_assert_contains(exact.err, "Device:");
  run(0, "OCL_ICD_VENDORS=. convert b.jp2 b.png");
  run(1, "OCL_ICD_VENDORS=. convert b.png c.jp2");
  g_assert_false(g_file_test(esp_test_path("c.jp2"), G_FILE_TEST_EXISTS));

  image->depth = 32;
  image->pixels[0] = 7;
  esp_test_save("float.tif", image);
  const char *said = run(0, "convert float.tif c.j2k").err;
  esp_assert_contains(said, "holds 16 bits");
  esp_assert_contains(said, "above 1 white");
}

static void test_batches(void) {
  for (guint i = 0; i < 5; i++) {
    g_autoptr(EspImage) image = esp_test_noise(60 + i, 50, i % 2 == 0 ? 3 : 1, i < 3 ? 8 : 16, i);
    g_autofree char *name = g_strdup_printf("images/%u.png", i);
    esp_test_save(name, image);
  }
  esp_test_write("blur.espalier", PIPELINE("gaussian", "in"), -1);
  run(0, "run blur.espalier images -o png");
  for (gsize f = 0; f < G_N_ELEMENTS(lossless); f++) {
    run(0, "run blur.espalier images -o out --format %s", lossless[f]);
    for (guint i = 0; i < 5; i++) {
      g_autofree char *name = g_strdup_printf("out/%u.%s", i, lossless[f]);
      g_autofree char *other = g_strdup_printf("png/%u.png", i);
      assert_same_picture(name, other);
    }
  }
  static const struct {
    const char *ratio;
    gint64 resumed;
  } turns[] = {{"", 0}, {"--ratio 8", 0}, {"--ratio 8", 5}, {"--ratio 8.5", 0}};
  for (gsize i = 0; i < G_N_ELEMENTS(turns); i++) {
    const EspOutput output =
        run(0, "run blur.espalier images -o again --format jp2 --resume --json %s", turns[i].ratio);
    g_assert_cmpint(
        json_object_get_int_member(json_node_get_object(esp_shell_parse(output)), "resumed"), ==,
        turns[i].resumed);
  }
  g_assert_cmpfloat(measure_file("again/0.jp2"), <=, 60 * 50 * 3 / 8.5);

  run(0, "apply 'threshold | components' images/1.png -o objects.png");
  for (gsize f = 0; f < G_N_ELEMENTS(lossless); f++) {
    g_autofree char *name = g_strconcat("objects.", lossless[f], NULL);
    run(0, "apply 'threshold | components' images/1.png -o %s", name);
    assert_same_picture(name, "objects.png");
  }
  esp_assert_contains(run(0, "apply threshold images/1.png -o m.jp2 --ratio 4").err, "blurs");
}

static void test_refusals(void) {
  esp_test_write("in.pgm", PICTURE, -1);
  esp_test_write("mask.espalier", PIPELINE("threshold", "in"), -1);
  static const struct {
    const char *line;
    int status;
    const char *cause;
  } calls[] = {
      {"convert in.pgm out.jp2 --ratio 1", 2, "above 1"},
      {"convert in.pgm out.jp2 --ratio nan", 2, "above 1"},
      {"convert in.pgm out.jp2 --ratio 4x", 2, "above 1"},
      {"convert in.pgm out.jp2 --quality 80", 2, "give it a ratio"},
      {"convert in.pgm out.jp2 --depth float", 2, "float"},
      {"convert in.pgm out.esb --ratio 4", 2, "no ratio"},
      {"convert in.pgm out.png --ratio 4", 2, "no ratio"},
      {"convert in.pgm out.jp2 --ratio 4", 1, "headers"},
      {"run mask.espalier in.pgm -o out.jp2 --format jp2 --ratio 4", 2, "values of the mask"},
      {"apply components in.pgm -o out.jp2 --ratio 4", 1, "labels' numbers"},
      {"lines in.pgm -o out.jp2", 1, "convert that"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(calls); i++)
    esp_assert_contains(esp_shell_run(calls[i].line, calls[i].status).err, calls[i].cause);
  g_assert_false(g_file_test(esp_test_path("out.jp2"), G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/codecs/alpha", test_alpha);
  g_test_add_func("/codecs/few-bits", test_few_bits);
  g_test_add_func("/codecs/palette", test_palette);
  g_test_add_func("/codecs/report", test_report);
  g_test_add_func("/codecs/batches", test_batches);
  g_test_add_func("/codecs/refusals", test_refusals);
  return g_test_run();
}
