/* Reading JPEG 2000. The files are the fuzzer's seeds, which opj_compress made from the 10×12
 * pictures whose formulas stand here. */
#include <math.h>

#include "errors.h"
#include "image/format.h"
#include "image/io.h"
#include "support.h"

static const char *seed(const char *name) {
  return g_test_get_filename(G_TEST_DIST, "fuzz", "seeds", "image", name, NULL);
}

static EspRaster *read_seed(const char *name, guint channels, guint maximum) {
  g_autoptr(GError) error = NULL;
  EspRaster *raster = esp_format_read(seed(name), &error);
  g_assert_no_error(error);
  g_assert_true(raster->width == 10 && raster->height == 12);
  g_assert_cmpuint(raster->channels, ==, channels);
  g_assert_cmpuint(raster->maximum, ==, maximum);
  g_assert_cmpuint(esp_image_count_pixels(seed(name)), ==, 120);
  return raster;
}

static void test_samples(void) {
  g_autoptr(EspRaster) alpha = read_seed("alpha.jp2", 4, 255);
  g_autoptr(EspRaster) tiles = read_seed("tiles.j2k", 1, 65535);
  g_autoptr(EspRaster) shifted = read_seed("signed.j2k", 1, 4095);
  g_autoptr(EspRaster) chroma = read_seed("chroma.j2k", 3, 255);
  g_assert_true(tiles->lossy && !alpha->lossy);
  for (gsize i = 0; i < 120; i++) {
    const guint x = i % 10;
    const guint y = i / 10;
    const guint rgba[] = {x * y, y * 20, x * 20, 255 - x};
    for (gsize c = 0; c < 4; c++)
      g_assert_cmpuint(esp_raster_get(alpha, 4 * i + c), ==, rgba[c]);
    g_assert_cmpfloat_with_epsilon((double)esp_raster_get(tiles, i), x * 5000.0 + y * 9, 3);
    g_assert_cmpuint(esp_raster_get(shifted, i), ==, 34 * i);
    /* Y = i, Cb = 90 and Cr = 200. */
    const double rgb[] = {(double)i + 100.9, (double)i - 38.3, (double)i - 67.3};
    for (gsize c = 0; c < 3; c++)
      g_assert_cmpint(esp_raster_get(chroma, 3 * i + c), ==, lround(MAX(rgb[c], 0)));
  }
}

static void test_cut_files(void) {
  static const char *const names[] = {"alpha.jp2", "tiles.j2k"};
  for (gsize n = 0; n < G_N_ELEMENTS(names); n++) {
    gsize size = 0;
    g_autofree char *file = esp_test_read(seed(names[n]), &size);
    const EspFormat *format = esp_format_for_name(names[n]);
    for (gsize cut = 12; cut < size; cut++) {
      g_autofree guint8 *part = g_memdup2(file, cut);
      g_autoptr(GError) error = NULL;
      g_assert_null(format->decode(part, cut, &error));
      esp_assert_contains(error->message, "ends too soon");
    }
  }
}

static void test_bad_headers(void) {
  static const struct {
    gsize at;
    guint8 value;
    const char *cause;
  } changes[] = {{8, 0x7f, "over the limit"},
                 {10, 0x7f, "tiles are missing"},
                 {41, 9, "9 components"},
                 {42, 19, "20 bits"},
                 {43, 0, "damaged"}};
  for (gsize i = 0; i < G_N_ELEMENTS(changes); i++) {
    gsize size = 0;
    g_autofree guint8 *file = (guint8 *)esp_test_read(seed("tiles.j2k"), &size);
    file[changes[i].at] = changes[i].value;
    g_autoptr(GError) error = NULL;
    g_assert_null(esp_format_j2k.decode(file, size, &error));
    esp_assert_contains(error->message, changes[i].cause);
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/jp2/samples", test_samples);
  g_test_add_func("/jp2/cut-files", test_cut_files);
  g_test_add_func("/jp2/bad-headers", test_bad_headers);
  return g_test_run();
}
