/* Resolution, orientation and the white point, against bytes that are spelled out here, libtiff and
 * GdkPixbuf. */
#include <gdk-pixbuf/gdk-pixbuf.h>
#include <tiffio.h>
#include <zlib.h>

#include "graph/chain.h"
#include "graph/evaluate.h"
#include "ops/catalog.h"
#include "support.h"

#define BYTES(text) text, sizeof(text) - 1

/* Orientation 6, and 100 by 50 pixels to the centimetre. */
#define EXIF                                                                                       \
  "II*\0\x08\0\0\0\4\0"                                                                            \
  "\x12\1\3\0\1\0\0\0\6\0\0\0"                                                                     \
  "\x1a\1\5\0\1\0\0\0\x3e\0\0\0"                                                                   \
  "\x1b\1\5\0\1\0\0\0\x46\0\0\0"                                                                   \
  "\x28\1\3\0\1\0\0\0\3\0\0\0"                                                                     \
  "\0\0\0\0\xc8\0\0\0\2\0\0\0\x32\0\0\0\1\0\0\0"

static void assert_resolution(const EspImage *image, double x, double y) {
  g_assert_cmpfloat_with_epsilon(image->resolution.x, x, 1e-6 * x + 1e-9);
  g_assert_cmpfloat_with_epsilon(image->resolution.y, y, 1e-6 * y + 1e-9);
}

static GString *encode(const char *name, double x, double y) {
  g_autoptr(EspImage) image = esp_test_noise(4, 2, 1, 8, 1);
  image->resolution = (EspResolution){x, y};
  gsize size = 0;
  g_autofree char *bytes = esp_test_read(esp_test_save(name, image), &size);
  return g_string_new_len(bytes, (gssize)size);
}

static EspImage *decode(const GString *file) {
  return esp_test_load(esp_test_write("changed", file->str, (gssize)file->len));
}

static void test_round_trips(void) {
  static const char *const names[] = {"a.png", "a.tif", "a.jpg", "a.bmp"};
  /* Unknown; a scanner's; whole to the centimetre; a microscope's, too fine for JFIF. */
  static const EspResolution cases[] = {{0, 0}, {500, 72}, {299.72, 2.54}, {254000, 78153.8434}};
  for (gsize n = 0; n < G_N_ELEMENTS(names); n++) {
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
      g_autoptr(GString) file = encode(names[n], cases[i].x, cases[i].y);
      g_autoptr(EspImage) again = decode(file);
      assert_resolution(again, cases[i].x, cases[i].y);
    }
  }
}

static void test_others_read_ours(void) {
  static const char *const names[] = {"a.png", "a.tif", "a.jpg"};
  for (gsize n = 0; n < G_N_ELEMENTS(names); n++) {
    g_autoptr(GString) file = encode(names[n], 500, 72);
    g_autoptr(GdkPixbuf) pixbuf = gdk_pixbuf_new_from_file(esp_test_path(names[n]), NULL);
    g_assert_cmpstr(gdk_pixbuf_get_option(pixbuf, "x-dpi"), ==, "500");
    g_assert_cmpstr(gdk_pixbuf_get_option(pixbuf, "y-dpi"), ==, "72");
  }
  /* 19685 and 2835 to the metre. */
  g_autoptr(GString) bmp = encode("a.bmp", 500, 72);
  g_assert_cmpmem(bmp->str + 38, 8, "\xe5\x4c\0\0\x13\x0b\0\0", 8);
}

static void test_jpeg_exif(void) {
  static const char segment[] = "\xff\xe1\0\x56"
                                "Exif\0\0" EXIF;
  for (guint jfif = 0; jfif <= 300; jfif += 300) {
    g_autoptr(GString) file = encode("a.jpg", jfif, jfif / 2.0);
    g_string_insert_len(file, 2, BYTES(segment));
    g_autoptr(EspImage) image = decode(file);
    g_assert_cmpuint(image->width, ==, 2);
    assert_resolution(image, jfif > 0 ? 150 : 127, jfif > 0 ? 300 : 254);
  }
}

static void test_png_exif(void) {
  static const char chunk[] = "\0\0\0\x4e"
                              "eXIf" EXIF;
  const guint32 check = GUINT32_TO_BE(crc32(0, (const guint8 *)chunk + 4, sizeof chunk - 5));
  g_autoptr(GString) file = encode("a.png", 0, 0);
  g_autoptr(EspImage) stored = decode(file);
  g_string_insert_len(file, 33, (const char *)&check, sizeof check);
  g_string_insert_len(file, 33, BYTES(chunk));
  g_autoptr(EspImage) image = decode(file);
  g_assert_cmpuint(image->width, ==, 2);
  assert_resolution(image, 127, 254);
  /* The stored left side is the top. */
  for (guint i = 0; i < 8; i++)
    g_assert_cmpfloat(image->pixels[i], ==, stored->pixels[(1 - i % 2) * 4 + i / 2]);
}

static void test_tiff_units(void) {
  static const struct {
    guint unit;
    const char *description;
    double dpi;
  } cases[] = {{RESUNIT_INCH, "", 4},
               {RESUNIT_CENTIMETER, "", 10.16},
               {RESUNIT_NONE, "", 0},
               {RESUNIT_NONE, "ImageJ=1.54f\nunit=micron\n", 101600},
               {RESUNIT_NONE, "ImageJ=1.54f\nunit=pixel\n", 0}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GString) file = encode("a.tif", 4, 8);
    TIFF *tiff = TIFFOpen(esp_test_path("a.tif"), "r+");
    TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, cases[i].unit);
    TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, cases[i].description);
    g_assert_true(TIFFRewriteDirectory(tiff));
    TIFFClose(tiff);
    g_autoptr(EspImage) image = esp_test_load(esp_test_path("a.tif"));
    assert_resolution(image, cases[i].dpi, 2 * cases[i].dpi);
  }
}

static void test_through_a_pipeline(void) {
  static const struct {
    const char *chain;
    EspResolution expected;
  } cases[] = {
      {"negative", {300, 100}},
      {"crop 1 1 4 4 | threshold", {300, 100}},
      {"resize 0.5", {150, 50}},
      {"resize width=32 height=2", {600, 25}},
      {"rotate 90", {100, 300}},
      {"rotate 180", {300, 100}},
      {"flip diagonal | resize 2", {200, 600}},
      {"rotate 30", {0, 0}},
      {"resize width=16 height=24 | rotate 30", {300, 300}},
  };
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspImage) image = esp_test_noise(16, 8, 3, 8, 1);
  image->resolution = (EspResolution){300, 100};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(EspGraph) graph = esp_chain_parse(cases[i].chain, esp_operators(), NULL);
    g_autoptr(GPtrArray) results = esp_evaluate_graph(runner, graph, image, NULL, NULL);
    assert_resolution(((EspResult *)results->pdata[0])->image, cases[i].expected.x,
                      cases[i].expected.y);
  }
}

static void test_white(void) {
  static const struct {
    guint depth;
    float peak;
    float white;
  } cases[] = {{8, 10 / 255.0f, 1},
               {16, 0, 1},
               {16, 900 / 65535.0f, 1023 / 65535.0f},
               {16, 4095 / 65535.0f, 4095 / 65535.0f},
               {16, 4096 / 65535.0f, 16383 / 65535.0f},
               {16, 0.3f, 1},
               {32, 1.2f, 1},
               {32, 3000, 4095},
               {32, 1e6f, 1e6f}};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(EspImage) image = esp_image_new(2, 1, 3);
    image->depth = cases[i].depth;
    image->pixels[5] = cases[i].peak;
    g_autoptr(EspImage) again = esp_test_load(esp_test_save("a.tif", image));
    g_assert_cmpfloat(again->white, ==, cases[i].white);
    g_assert_cmpfloat(esp_image_white_for(again, cases[i].peak), ==, cases[i].white);
    /* As after equalising. */
    g_assert_cmpfloat(esp_image_white_for(again, 1), ==, 1);
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/metadata/round-trips", test_round_trips);
  g_test_add_func("/metadata/others-read-ours", test_others_read_ours);
  g_test_add_func("/metadata/jpeg-exif", test_jpeg_exif);
  g_test_add_func("/metadata/png-exif", test_png_exif);
  g_test_add_func("/metadata/tiff-units", test_tiff_units);
  g_test_add_func("/metadata/through-a-pipeline", test_through_a_pipeline);
  g_test_add_func("/metadata/white", test_white);
  return g_test_run();
}
