/* Decoders against files that are spelled out here or written by libpng; encoders by round trips.
 */
#include <gdk-pixbuf/gdk-pixbuf.h>
#include <math.h>

#include "errors.h"
#include "image/files.h"
#include "image/io.h"
#include "png-writer.h"
#include "support.h"

static void assert_refused(const char *path, GQuark domain, int code) {
  g_autoptr(GError) error = NULL;
  g_autoptr(EspImage) image = esp_image_load(path, &error);
  g_assert_null(image);
  g_assert_error(error, domain, code);
  esp_assert_contains(error->message, path);
}

static void check_png(int colour_type, guint channels, int bits, gboolean interlaced) {
  enum {
    WIDTH = 11,
    HEIGHT = 9,
    AREA = WIDTH * HEIGHT
  };
  const guint maximum = (1U << bits) - 1;
  guint samples[AREA * 4];
  for (guint i = 0; i < G_N_ELEMENTS(samples); i++)
    samples[i] = (i * 7919 + i / 5) & maximum;
  const EspTestPng png = {WIDTH, HEIGHT, colour_type, bits, samples, .interlaced = interlaced};
  g_autoptr(EspImage) image = esp_test_load(esp_test_write_png("named-wrongly.jpg", &png));
  g_assert_cmpuint(image->channels, ==, channels >= 3 ? 3 : 1);
  g_assert_cmpuint(image->depth, ==, MAX(bits, 8));
  for (guint channel = 0; channel < image->channels; channel++)
    for (guint i = 0; i < AREA; i++)
      g_assert_cmpfloat(esp_image_plane(image, channel)[i], ==,
                        (float)samples[i * channels + channel] / (float)maximum);
}

static void test_png_types(void) {
  for (gboolean interlaced = FALSE; interlaced <= TRUE; interlaced++) {
    for (int bits = 1; bits <= 16; bits *= 2)
      check_png(PNG_COLOR_TYPE_GRAY, 1, bits, interlaced);
    for (int bits = 8; bits <= 16; bits *= 2) {
      check_png(PNG_COLOR_TYPE_GRAY_ALPHA, 2, bits, interlaced);
      check_png(PNG_COLOR_TYPE_RGB, 3, bits, interlaced);
      check_png(PNG_COLOR_TYPE_RGB_ALPHA, 4, bits, interlaced);
    }
  }
}

static void test_png_palette(void) {
  png_color palette[256];
  guint indices[256];
  for (guint i = 0; i < 256; i++) {
    palette[i] = (png_color){255 - i, 255 - i, 255 - i};
    indices[i] = i;
  }
  const EspTestPng png = {16, 16, PNG_COLOR_TYPE_PALETTE, 8, indices, palette, 256};
  g_autoptr(EspImage) grey = esp_test_load(esp_test_write_png("grey.png", &png));
  g_assert_cmpuint(grey->channels, ==, 1);
  for (guint i = 0; i < 256; i++)
    g_assert_cmpfloat(grey->pixels[i], ==, (float)(255 - i) / 255.0f);

  palette[3].blue = 9;
  g_autoptr(EspImage) colour = esp_test_load(esp_test_write_png("colour.png", &png));
  g_assert_cmpuint(colour->channels, ==, 3);
  g_assert_cmpfloat(esp_image_plane(colour, 2)[3], ==, 9.0f / 255.0f);
}

#define BYTES(text) text, sizeof(text) - 1

static void test_pnm(void) {
  static const struct {
    const char *data;
    gsize size;
    guint channels;
    float planes[6];
  } cases[] = {
      {BYTES("P1\n# remark\n3 2\n100 0 1 1"), 1, {0, 1, 1, 1, 0, 0}},
      {BYTES("P2 3 2 4\n0 1 2\n3 4 0\n"), 1, {0, 0.25f, 0.5f, 0.75f, 1, 0}},
      {BYTES("P3 2 1 2 0 1 2 2 2 0"), 3, {0, 1, 0.5f, 1, 1, 0}},
      {BYTES("P4 3 2\n\x80\x60"), 1, {0, 1, 1, 1, 0, 0}},
      {BYTES("P5 3 2 64\n\x20\x10\0\x40\x08\x20"), 1, {0.5f, 0.25f, 0, 1, 0.125f, 0.5f}},
      {BYTES("P6 2 1 1024\n\1\0\2\0\4\0\0\0\0\x80\3\0"), 3, {0.25f, 0, 0.5f, 0.125f, 1, 0.75f}},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(EspImage) image = esp_test_load(esp_test_write("a", cases[i].data, cases[i].size));
    g_assert_cmpuint(image->channels, ==, cases[i].channels);
    g_assert_cmpmem(image->pixels, esp_image_area(image) * image->channels * sizeof(float),
                    cases[i].planes, sizeof cases[i].planes);
  }
  static const char *const bad[] = {"P2 1 1 4 5",  "P5 1 1 4\n\5", "P2 1 1 0 0",      "P2 0 1 4 ",
                                    "P2 -1 1 4 0", "P2 2 1 4 1",   "P5 1 1 70000\nab"};
  for (gsize i = 0; i < G_N_ELEMENTS(bad); i++)
    assert_refused(esp_test_write("bad", bad[i], -1), ESP_ERROR, ESP_ERROR_FORMAT);
}

static void test_gif(void) {
  /* One red pixel. */
  static const char gif[] = "GIF89a\1\0\1\0\x80\0\0\xff\0\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\2\x44\1\0;";
  g_autoptr(EspImage) image = esp_test_load(esp_test_write("a.gif", BYTES(gif)));
  const float red[] = {1, 0, 0};
  g_assert_cmpmem(image->pixels, image->channels * sizeof(float), red, sizeof red);
  for (gssize size = 6; size < (gssize)sizeof gif - 2; size++)
    assert_refused(esp_test_write("cut.gif", gif, size), ESP_ERROR, ESP_ERROR_FORMAT);
}

static void test_bmp_with_gap(void) {
  /* One red pixel of 5, 6 and 5 bits, after a palette that holds blue. */
  static const char bmp[] = "BM\x4a\0\0\0\0\0\0\0\x46\0\0\0"
                            "\x28\0\0\0\1\0\0\0\1\0\0\0\1\0\x10\0\3\0\0\0\4\0\0\0"
                            "\0\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0"
                            "\0\xf8\0\0\xe0\7\0\0\x1f\0\0\0"
                            "\xff\0\0\0"
                            "\0\xf8\0\0";
  g_autoptr(EspImage) image = esp_test_load(esp_test_write("a.bmp", BYTES(bmp)));
  const float red[] = {1, 0, 0};
  g_assert_cmpmem(image->pixels, image->channels * sizeof(float), red, sizeof red);
}

static void test_jpeg_rotation(void) {
  g_autoptr(EspImage) image = esp_image_new(32, 16, 1);
  for (guint i = 0; i < 32 * 16; i++)
    image->pixels[i] = i % 32 < 16 ? 1.0f : 0.0f;
  gsize size = 0;
  g_autofree char *plain = esp_test_read(esp_test_save("plain.jpg", image), &size);
  /* Orientation 6: the stored left side is the top. */
  static const char exif[] = "\xff\xe1\0\x22"
                             "Exif\0\0MM\0*\0\0\0\x08\0\1\1\x12\0\3\0\0\0\1\0\6\0\0\0\0\0\0";
  g_autoptr(GString) tagged = g_string_new_len(plain, (gssize)size);
  g_string_insert_len(tagged, 2, BYTES(exif));
  g_autoptr(EspImage) upright = esp_test_load(esp_test_write("a.jpg", tagged->str, tagged->len));
  g_assert_cmpuint(upright->width, ==, 16);
  g_assert_cmpuint(upright->height, ==, 32);
  g_assert_cmpuint(upright->channels, ==, 1);
  for (guint i = 0; i < 32 * 16; i++)
    g_assert_cmpfloat_with_epsilon(upright->pixels[i], i < 16 * 16 ? 1.0f : 0.0f, 0.02f);
}

static void test_round_trips(void) {
  static const char *const names[] = {"a.png", "a.TIF", "a.pnm", "a.bmp"};
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    for (guint depth = 8; depth <= (g_str_has_suffix(names[i], "bmp") ? 8U : 16U); depth += 8) {
      for (guint channels = 1; channels <= 3; channels += 2) {
        g_autoptr(EspImage) image = esp_test_noise(37, 70, channels, depth, i);
        g_autoptr(EspImage) again = esp_test_load(esp_test_save(names[i], image));
        esp_assert_same_pixels(again, image);
        g_assert_cmpuint(again->depth, ==, depth);
      }
    }
  }
}

static void assert_saved_as(const EspImage *image, const char *expected, gsize expected_size) {
  gsize size = 0;
  g_autofree char *file = esp_test_read(esp_test_save("a.pnm", image), &size);
  g_assert_cmpmem(file, size, expected, expected_size);
}

static void test_rounding(void) {
  const float values[] = {-3.0f, 0.49f / 255, 0.51f / 255, 0.5f, 1.0f, 1e30f};
  g_autoptr(EspImage) image = esp_image_new(6, 1, 1);
  memcpy(image->pixels, values, sizeof values);
  assert_saved_as(image, BYTES("P5\n6 1\n255\n\0\0\1\x80\xff\xff"));
  image->depth = 32;
  g_autoptr(EspImage) floats = esp_test_load(esp_test_save("a.tif", image));
  esp_assert_same_pixels(floats, image);

  g_autoptr(EspImage) pair = esp_image_new(1, 1, 2);
  pair->pixels[0] = pair->pixels[1] = 1.0f;
  assert_saved_as(pair, BYTES("P6\n1 1\n255\n\xff\xff\0"));
}

static void test_labels(void) {
  g_autoptr(EspImage) two = esp_test_labels("010", 2);
  g_autoptr(EspImage) three = esp_test_labels("012.", 3);
  two->depth = 16;
  assert_saved_as(two, BYTES("P5\n3 1\n255\n\0\xff\0"));
  assert_saved_as(three, BYTES("P5\n4 1\n255\n\0\1\2\xff"));
  g_autoptr(GError) error = NULL;
  g_assert_false(esp_image_save(three, esp_test_path("a.jpg"), &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_VALUE);
}

static void test_truncated(void) {
  static const char *const names[] = {"a.png", "a.tif", "a.ppm", "a.bmp", "a.jpg"};
  g_autoptr(EspImage) image = esp_test_noise(16, 12, 3, 8, 1);
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    gsize size = 0;
    g_autofree char *whole = esp_test_read(esp_test_save(names[i], image), &size);
    for (gssize cut = (gssize)size - 1; cut >= 0; cut -= 13)
      assert_refused(esp_test_write("cut", whole, cut), ESP_ERROR, ESP_ERROR_FORMAT);
  }
}

static void test_too_large(void) {
  assert_refused(esp_test_write("a.pgm", "P5 100000 100000 255\n", -1), ESP_ERROR,
                 ESP_ERROR_TOO_LARGE);
  g_autoptr(EspImage) image = esp_test_noise(8, 8, 3, 8, 1);
  gsize size = 0;
  g_autofree char *bmp = esp_test_read(esp_test_save("a.bmp", image), &size);
  bmp[20] = bmp[24] = 1; /* adds 65536 to the width and the height */
  assert_refused(esp_test_write("a.bmp", bmp, (gssize)size), ESP_ERROR, ESP_ERROR_TOO_LARGE);

  g_autofree char *jpeg = esp_test_read(esp_test_save("a.jpg", image), &size);
  guint8 *frame = memmem(jpeg, size, "\xff\xc0", 2);
  frame[5] = frame[7] = 0xf0; /* the high bytes of the height and the width */
  assert_refused(esp_test_write("a.jpg", jpeg, (gssize)size), ESP_ERROR, ESP_ERROR_TOO_LARGE);
}

static void test_bad_paths(void) {
  assert_refused(esp_test_path("absent.png"), G_FILE_ERROR, G_FILE_ERROR_NOENT);
  assert_refused(esp_test_path("."), G_FILE_ERROR, G_FILE_ERROR_ISDIR);
  assert_refused(esp_test_write("a.png", "BMW sales by year and region", -1), ESP_ERROR,
                 ESP_ERROR_FORMAT);

  g_autoptr(EspImage) image = esp_test_noise(2, 2, 3, 8, 1);
  static const char *const names[] = {"old.xyz", "old.gif", "old.pgm"};
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    const char *path = esp_test_write(names[i], "old", -1);
    g_autoptr(GError) error = NULL;
    g_assert_false(esp_image_save(image, path, &error));
    esp_assert_contains(error->message, path);
    g_autofree char *contents = esp_test_read(path, NULL);
    g_assert_cmpstr(contents, ==, "old");
  }
}

/* GdkPixbuf keeps only 8 bits, so it may be one level off. */
static void test_png_suite(void) {
  const char *folder = esp_test_shared_data("formats/png");
  if (folder == NULL)
    return;
  g_auto(GStrv) files = esp_files_list(folder, NULL);
  g_assert_nonnull(files[0]);
  for (GStrv path = files; *path != NULL; path++) {
    g_autoptr(EspImage) image = esp_test_load(*path);
    g_autoptr(GdkPixbuf) pixbuf = gdk_pixbuf_new_from_file(*path, NULL);
    g_assert_cmpint(gdk_pixbuf_get_width(pixbuf), ==, image->width);
    for (gsize i = 0; i < esp_image_area(image); i++) {
      const guint8 *pixel = gdk_pixbuf_read_pixels(pixbuf) +
                            i / image->width * gdk_pixbuf_get_rowstride(pixbuf) +
                            i % image->width * gdk_pixbuf_get_n_channels(pixbuf);
      for (guint channel = 0; channel < 3; channel++)
        g_assert_cmpfloat_with_epsilon(esp_image_plane(image, channel % image->channels)[i] * 255,
                                       pixel[channel], image->depth == 8 ? 0.001 : 1.0);
    }
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/formats/png-types", test_png_types);
  g_test_add_func("/formats/png-palette", test_png_palette);
  g_test_add_func("/formats/png-suite", test_png_suite);
  g_test_add_func("/formats/pnm", test_pnm);
  g_test_add_func("/formats/gif", test_gif);
  g_test_add_func("/formats/bmp-with-gap", test_bmp_with_gap);
  g_test_add_func("/formats/jpeg-rotation", test_jpeg_rotation);
  g_test_add_func("/formats/round-trips", test_round_trips);
  g_test_add_func("/formats/rounding", test_rounding);
  g_test_add_func("/formats/labels", test_labels);
  g_test_add_func("/formats/truncated", test_truncated);
  g_test_add_func("/formats/too-large", test_too_large);
  g_test_add_func("/formats/bad-paths", test_bad_paths);
  return g_test_run();
}
