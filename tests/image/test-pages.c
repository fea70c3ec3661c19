/* The pages of TIFF files, against stacks that libtiff writes. */
#include <tiffio.h>

#include "errors.h"
#include "image/files.h"
#include "image/io.h"
#include "image/pages.h"
#include "support.h"

/* A stack from one letter for each directory: "p" is a page, "t" a thumbnail and "m" a transparency
 * mask. Directory i is i + 1 pixels wide, and its first pixel is i. */
static const char *write_stack_as(const char *name, const char *kinds, const char *mode) {
  const char *path = esp_test_path(name);
  TIFF *tiff = TIFFOpen(path, mode);
  for (guint i = 0; kinds[i] != '\0'; i++) {
    g_autofree guint16 *row = g_new0(guint16, i + 1);
    row[0] = (guint16)i;
    TIFFSetField(tiff, TIFFTAG_SUBFILETYPE,
                 kinds[i] == 't'   ? FILETYPE_REDUCEDIMAGE
                 : kinds[i] == 'm' ? FILETYPE_MASK
                                   : FILETYPE_PAGE);
    TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, i + 1);
    TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 1);
    TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 16);
    TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
    g_assert_cmpint(TIFFWriteScanline(tiff, row, 0, 0), ==, 1);
    g_assert_true(TIFFWriteDirectory(tiff));
  }
  TIFFClose(tiff);
  return path;
}

static const char *write_stack(const char *name, const char *kinds) {
  return write_stack_as(name, kinds, "w");
}

static void assert_directory(const char *path, guint index) {
  g_autoptr(EspImage) image = esp_test_load(path);
  g_assert_cmpuint(image->width, ==, index + 1);
  g_assert_cmpfloat(image->pixels[0], ==, (float)index / 65535.0f);
}

static GStrv expand(const char *path) {
  g_autoptr(GError) error = NULL;
  GStrv images = esp_files_expand((const char *const[]){path, NULL}, &error);
  g_assert_no_error(error);
  return images;
}

static void test_each_page(gconstpointer mode) {
  g_autofree char *kinds = g_strnfill(120, 'p');
  const char *path = write_stack_as("in/stack.tif", kinds, mode);
  write_stack("in/z.tif", "p");
  g_auto(GStrv) images = expand(esp_test_path("in"));
  g_assert_cmpuint(g_strv_length(images), ==, 121);
  for (guint i = 0; i < 120; i++)
    assert_directory(images[i], i);
  g_assert_cmpstr(images[9], ==, esp_test_path("in/stack.tif#10"));
  g_assert_cmpstr(images[120], ==, esp_test_path("in/z.tif"));
  g_autofree char *stem = esp_files_stem(images[9]);
  g_assert_cmpstr(stem, ==, "stack-p010");
  g_autofree char *identity = esp_files_identity(path);
  g_autofree char *page_identity = esp_files_identity(images[9]);
  g_assert_cmpstr(identity, ==, page_identity);
  g_auto(GStrv) one = expand(images[9]);
  g_assert_cmpstrv(one, ((const char *const[]){images[9], NULL}));
}

static void test_thumbnails(void) {
  const char *path = write_stack("a.tif", "tptmp");
  g_assert_cmpuint(esp_pages_count(path), ==, 2);
  assert_directory(path, 1);
  assert_directory(esp_test_path("a.tif#1"), 1);
  assert_directory(esp_test_path("a.tif#2"), 4);
  /* What was remembered of the file no longer holds. */
  write_stack("a.tif", "ptt");
  g_assert_cmpuint(esp_pages_count(path), ==, 1);
  assert_directory(write_stack("only.tif", "t"), 0);
}

static void assert_unreadable(const char *name, const char *reason) {
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_image_load(esp_test_path(name), &error));
  esp_assert_contains(error->message, name);
  esp_assert_contains(error->message, reason);
}

static void test_missing_pages(void) {
  gsize size = 0;
  g_autofree char *whole = esp_test_read(write_stack("a.tif", "ppp"), &size);
  assert_unreadable("a.tif#4", "only 3 pages");
  assert_unreadable("a.tif#0", "No such file");
  g_assert_cmpuint(esp_pages_count(esp_test_write("cut.tif", whole, (gssize)size - 40)), ==, 3);
  assert_directory(esp_test_path("cut.tif#2"), 1);
  assert_unreadable("cut.tif#3", "cut short");
  esp_test_write("b.pgm", "P2 1 1 9 4", -1);
  assert_unreadable("b.pgm#2", "Only a TIFF");
}

static void test_real_name_wins(void) {
  write_stack("a.tif", "pp");
  assert_directory(write_stack("a.tif#2", "ttp"), 2);
  write_stack("well #7.tif", "pp");
  assert_directory(esp_test_path("well #7.tif#2"), 1);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_data_func("/pages/little-endian", "wl", test_each_page);
  g_test_add_data_func("/pages/big-endian", "wb", test_each_page);
  g_test_add_data_func("/pages/bigtiff", "wl8", test_each_page);
  g_test_add_data_func("/pages/bigtiff-big-endian", "wb8", test_each_page);
  g_test_add_func("/pages/thumbnails", test_thumbnails);
  g_test_add_func("/pages/missing", test_missing_pages);
  g_test_add_func("/pages/real-name-wins", test_real_name_wins);
  return g_test_run();
}
