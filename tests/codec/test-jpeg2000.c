/* Our files, as OpenJPEG and Grok decode them. */
#include <math.h>

#include "codec/jpeg2000.h"
#include "image/format.h"
#include "random.h"
#include "support.h"

static EspRunner *runner;

typedef enum {
  CONTENT_NOISE,
  CONTENT_EXTREMES, /* black and white at random, which gives the largest coefficients */
  CONTENT_SPARSE,
  CONTENT_SMOOTH,
  CONTENT_FLAT,
  CONTENT_COUNT,
} Content;

static EspRaster *draw(guint width, guint height, guint channels, guint bits, Content content) {
  EspRaster *raster = esp_raster_new(width, height, channels, bits > 8 ? 16 : 8, NULL);
  const guint white = raster->maximum = (1U << bits) - 1;
  EspRandom random = {width * 1000003ULL + height};
  for (gsize i = 0; i < esp_raster_area(raster) * channels; i++) {
    const gsize row = i / channels / width;
    const guint noise = esp_random_below(&random, white + 1);
    const double wave = content != CONTENT_SMOOTH
                            ? 0
                            : sin((double)(i / channels % width) / 9.0 + (double)(i % channels)) *
                                  cos((double)row / 14);
    const guint values[] = {noise, noise & 1 ? white : 0,
                            esp_random_below(&random, 60) == 0 ? noise : white / 2,
                            (guint)(white * (0.45 + 0.45 * wave)) + noise / 32, white};
    esp_raster_set(raster, i, values[content]);
  }
  return raster;
}

static GBytes *encode(const EspRaster *raster, EspJpeg2000Options options) {
  g_autoptr(GError) error = NULL;
  GBytes *file = esp_jpeg2000_encode(runner, raster, &options, NULL, &error);
  g_assert_no_error(error);
  return file;
}

static EspRaster *decode(GBytes *file) {
  gsize size = 0;
  const guint8 *data = g_bytes_get_data(file, &size);
  g_autoptr(GError) error = NULL;
  EspRaster *raster = esp_format_for_content(data, size)->decode(data, size, &error);
  g_assert_no_error(error);
  return raster;
}

static void assert_same(const EspRaster *actual, const EspRaster *expected) {
  g_assert_cmpuint(actual->width, ==, expected->width);
  g_assert_cmpuint(actual->channels, ==, expected->channels);
  g_assert_cmpuint(actual->maximum, ==, expected->maximum);
  g_assert_cmpmem(actual->samples, esp_raster_row_bytes(actual) * actual->height, expected->samples,
                  esp_raster_row_bytes(expected) * expected->height);
}

static void check_lossless(guint width, guint height, guint channels, guint bits, Content content) {
  g_autoptr(EspRaster) raster = draw(width, height, channels, bits, content);
  g_autoptr(GBytes) file = encode(raster, (EspJpeg2000Options){.bare = (width + content) % 2 != 0});
  g_autoptr(EspRaster) decoded = decode(file);
  assert_same(decoded, raster);
}

static void test_lossless(void) {
  static const guint sides[] = {1, 2, 3, 5, 31, 32, 33, 64, 65, 127, 130, 257};
  EspRandom random = {1};
  for (gsize i = 0; i < G_N_ELEMENTS(sides) * G_N_ELEMENTS(sides); i++) {
    const guint channels = 1 + esp_random_below(&random, 4);
    const guint bits =
        i % 7 == 6 ? 1 + esp_random_below(&random, 16) : 8 + 8 * esp_random_below(&random, 2);
    check_lossless(sides[i / G_N_ELEMENTS(sides)], sides[i % G_N_ELEMENTS(sides)], channels, bits,
                   i % CONTENT_COUNT);
  }
  for (guint bits = 1; bits <= 16; bits += bits == 1 ? 7 : 8)
    check_lossless(131, 140, 3, bits, CONTENT_EXTREMES);
}

/* The last tile is one pixel wide, so most of its bands are empty. */
static void test_tiles(void) {
  check_lossless(16 * 2048 + 1, 33, 1, 8, CONTENT_SMOOTH);
  check_lossless(3, 40000, 3, 16, CONTENT_SMOOTH);
}

static double measure_psnr(const EspRaster *actual, const EspRaster *expected) {
  const gsize count = esp_raster_area(expected) * expected->channels;
  double sum = 0;
  for (gsize i = 0; i < count; i++)
    sum += pow((double)esp_raster_get(actual, i) - esp_raster_get(expected, i), 2);
  return 10 * log10(pow(expected->maximum, 2) * (double)count / sum);
}

static double check_lossy(const EspRaster *raster, double ratio) {
  g_autoptr(GBytes) file = encode(raster, (EspJpeg2000Options){ratio});
  const double budget = (double)(esp_raster_row_bytes(raster) * raster->height) / ratio;
  g_assert_cmpfloat(g_bytes_get_size(file), <=, budget);
  if (ratio >= 8)
    g_assert_cmpfloat(g_bytes_get_size(file), >, 0.97 * budget);
  g_autoptr(EspRaster) decoded = decode(file);
  return measure_psnr(decoded, raster);
}

static void test_lossy(void) {
  for (guint channels = 1; channels <= 4; channels++) {
    g_autoptr(EspRaster) raster = draw(301, 203, channels, channels % 2 ? 8 : 16, CONTENT_SMOOTH);
    const double coarse = check_lossy(raster, 60);
    const double fine = check_lossy(raster, 8);
    g_assert_cmpfloat(coarse, >, 32);
    g_assert_cmpfloat(fine, >, coarse + 1);
    g_assert_cmpfloat(check_lossy(raster, 1.1), >, 55);
  }
  g_autoptr(EspRaster) tiled = draw(16 * 2048 + 1, 33, 1, 8, CONTENT_SMOOTH);
  g_assert_cmpfloat(check_lossy(tiled, 20), >, 35);
  g_autoptr(EspRaster) harsh = draw(150, 140, 3, 16, CONTENT_EXTREMES);
  g_assert_cmpfloat(check_lossy(harsh, 1.1), >, 60);
  g_autoptr(EspRaster) tiny = draw(9, 9, 3, 8, CONTENT_NOISE);
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_jpeg2000_encode(runner, tiny, &(EspJpeg2000Options){24}, NULL, &error));
  esp_assert_contains(error->message, "could have 10 bytes");
}

/* These greys lie near the middle of a coarse step, where refining seems to gain nothing. */
static void test_flat_lossy(void) {
  static const guint8 greys[] = {81, 175, 222};
  g_autoptr(EspRaster) raster = draw(64, 64, 1, 8, CONTENT_FLAT);
  for (gsize i = 0; i < G_N_ELEMENTS(greys); i++) {
    memset(raster->samples, greys[i], esp_raster_area(raster));
    g_autoptr(GBytes) file = encode(raster, (EspJpeg2000Options){4});
    g_autoptr(EspRaster) decoded = decode(file);
    assert_same(decoded, raster);
  }
}

static void test_resolution(void) {
  g_autoptr(EspRaster) raster = draw(4, 4, 1, 8, CONTENT_NOISE);
  raster->resolution = (EspResolution){500, 25400.0 / 0.3};
  g_autoptr(GBytes) file = encode(raster, (EspJpeg2000Options){0});
  g_autoptr(EspRaster) decoded = decode(file);
  g_assert_cmpfloat_with_epsilon(decoded->resolution.x, 500, 1e-6);
  g_assert_cmpfloat_with_epsilon(decoded->resolution.y / raster->resolution.y, 1, 1e-4);
}

static void test_grok(void) {
  g_autofree char *grok = g_find_program_in_path("grk_decompress");
  if (grok == NULL) {
    g_test_skip("grk_decompress is not installed");
    return;
  }
  static const guint cases[][4] = {{1, 1, 1, 8},     {1, 1, 3, 16},   {1, 77, 3, 8},
                                   {67, 3, 2, 8},    {33, 65, 4, 16}, {257, 131, 3, 8},
                                   {32769, 5, 1, 16}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    const guint *size = cases[i];
    g_autoptr(EspRaster) raster = draw(size[0], size[1], size[2], size[3], i % CONTENT_FLAT);
    g_autoptr(GBytes) file = encode(raster, (EspJpeg2000Options){0});
    const char *path =
        esp_test_write("in.jp2", g_bytes_get_data(file, NULL), (gssize)g_bytes_get_size(file));
    const char *out = esp_test_path("out.png");
    g_autoptr(GSubprocess) process = g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE, NULL, grok,
                                                      "-i", path, "-o", out, NULL);
    g_assert_true(g_subprocess_wait_check(process, NULL, NULL));
    g_autoptr(EspRaster) decoded = esp_format_read(out, NULL);
    assert_same(decoded, raster);
  }
}

/* OpenJPEG's own sizes, and its PSNR at a ratio of 24. */
static void test_photos(void) {
  static const struct {
    const char *name;
    double bytes;
    double psnr;
  } photos[] = {{"photos/kodim03.png", 397680, 41.49},
                {"photos/kodim08.png", 547458, 30.20},
                {"photos/kodim23.png", 417980, 42.09}};
  for (gsize i = 0; i < G_N_ELEMENTS(photos); i++) {
    const char *path = esp_test_shared_data(photos[i].name);
    if (path == NULL)
      return;
    g_autoptr(EspRaster) raster = esp_format_read(path, NULL);
    g_autoptr(GBytes) file = encode(raster, (EspJpeg2000Options){0});
    g_autoptr(EspRaster) decoded = decode(file);
    assert_same(decoded, raster);
    g_assert_cmpfloat(g_bytes_get_size(file), <, 1.005 * photos[i].bytes);
    g_assert_cmpfloat(check_lossy(raster, 24), >, photos[i].psnr - 0.2);
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  runner = esp_test_runner();
  g_test_add_func("/jpeg2000/lossless", test_lossless);
  g_test_add_func("/jpeg2000/tiles", test_tiles);
  g_test_add_func("/jpeg2000/lossy", test_lossy);
  g_test_add_func("/jpeg2000/flat-lossy", test_flat_lossy);
  g_test_add_func("/jpeg2000/resolution", test_resolution);
  g_test_add_func("/jpeg2000/grok", test_grok);
  g_test_add_func("/jpeg2000/photos", test_photos);
  const int status = g_test_run();
  esp_runner_free(runner);
  return status;
}
