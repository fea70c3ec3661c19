#include "support.h"

#include <ftw.h>
#include <locale.h>
#include <stdio.h>

#include "graph/chain.h"
#include "image/files.h"
#include "image/io.h"
#include "image/tiff.h"
#include "ops/catalog.h"
#include "random.h"

static char *scratch_folder;

void esp_test_init(int *argc, char ***argv) {
  setlocale(LC_CTYPE, "C.UTF-8");
  g_test_init(argc, argv, NULL);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  return remove(path);
}

static void remove_scratch_folder(gpointer unused) {
  g_assert_no_errno(nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS));
  g_clear_pointer(&scratch_folder, g_free);
}

const char *esp_test_path(const char *relative) {
  if (scratch_folder == NULL) {
    g_autoptr(GError) error = NULL;
    scratch_folder = g_dir_make_tmp("espalier-test-XXXXXX", &error);
    g_assert_no_error(error);
    g_test_queue_destroy(remove_scratch_folder, NULL);
  }
  char *path = g_build_filename(scratch_folder, relative, NULL);
  g_autofree char *parent = g_path_get_dirname(path);
  g_assert_no_errno(g_mkdir_with_parents(parent, 0700));
  g_test_queue_free(path);
  return path;
}

const char *esp_test_write(const char *relative, const void *data, gssize size) {
  const char *path = esp_test_path(relative);
  g_autoptr(GError) error = NULL;
  g_file_set_contents_full(path, data, size,
                           G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, 0600,
                           &error);
  g_assert_no_error(error);
  return path;
}

const char *esp_test_save(const char *relative, const EspImage *image) {
  const char *path = esp_test_path(relative);
  g_autoptr(GError) error = NULL;
  esp_image_save(image, path, &error);
  g_assert_no_error(error);
  return path;
}

typedef struct {
  EspTestPageFunc make_page;
  gpointer user_data;
} Pages;

static EspRaster *make_page_raster(guint index, gpointer user_data, GError **error) {
  const Pages *pages = user_data;
  g_autoptr(EspImage) image = pages->make_page(index, pages->user_data, error);
  return image != NULL ? esp_image_rasterise(image, ".tif", &(EspSaveOptions){0}, error) : NULL;
}

void esp_test_save_stack(guint count, EspTestPageFunc make_page, gpointer user_data,
                         const char *path) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GBytes) file =
      esp_tiff_encode_pages(count, make_page_raster, &(Pages){make_page, user_data}, &error);
  g_assert_no_error(error);
  g_assert_true(esp_files_write(path, g_bytes_get_data(file, NULL), g_bytes_get_size(file), NULL));
}

char *esp_test_read(const char *path, gsize *size) {
  char *contents = NULL;
  g_autoptr(GError) error = NULL;
  g_file_get_contents(path, &contents, size, &error);
  g_assert_no_error(error);
  return contents;
}

EspImage *esp_test_load(const char *path) {
  g_autoptr(GError) error = NULL;
  EspImage *image = esp_image_load(path, &error);
  g_assert_no_error(error);
  return image;
}

EspImage *esp_test_noise(guint width, guint height, guint channels, guint depth, guint64 seed) {
  EspRandom random = {seed};
  EspImage *image = esp_image_new(width, height, channels);
  const guint levels = 1U << depth;
  image->depth = depth;
  for (gsize i = 0; i < esp_image_area(image) * channels; i++)
    image->pixels[i] = (float)esp_random_below(&random, levels) / (float)(levels - 1);
  return image;
}

EspImage *esp_test_labels(const char *rows, guint classes) {
  g_auto(GStrv) lines = g_strsplit(rows, "/", -1);
  EspImage *labels = esp_image_new(strlen(lines[0]), g_strv_length(lines), 1);
  labels->classes = classes;
  float *pixel = labels->pixels;
  for (guint y = 0; y < labels->height; y++) {
    g_assert_cmpuint(strlen(lines[y]), ==, labels->width);
    for (const char *digit = lines[y]; *digit != '\0'; digit++)
      *pixel++ = *digit == '.' ? ESP_UNLABELLED : (float)(*digit - '0');
  }
  return labels;
}

void esp_assert_same_pixels(const EspImage *actual, const EspImage *expected) {
  g_assert_cmpuint(actual->width, ==, expected->width);
  g_assert_cmpuint(actual->height, ==, expected->height);
  g_assert_cmpuint(actual->channels, ==, expected->channels);
  for (gsize i = 0; i < esp_image_area(actual) * actual->channels; i++)
    if (actual->pixels[i] != expected->pixels[i])
      g_error("Sample %zu is %.9g, not %.9g", i, actual->pixels[i], expected->pixels[i]);
}

EspDevice *esp_test_device(void) {
  static EspDevice *device;
  g_autoptr(GError) error = NULL;
  if (device == NULL)
    device = esp_device_open(NULL, &error);
  g_assert_no_error(error);
  return device;
}

EspRunner *esp_test_runner(void) {
  g_autoptr(GError) error = NULL;
  EspRunner *runner = esp_runner_new(esp_test_device(), &error);
  g_assert_no_error(error);
  return runner;
}

const char *esp_test_shared_data(const char *relative) {
  const char *path = g_test_get_filename(G_TEST_DIST, "..", "..", "shared", "data", relative, NULL);
  if (g_file_test(path, G_FILE_TEST_EXISTS))
    return path;
  g_test_skip_printf("../shared/data/%s is absent", relative);
  return NULL;
}

static void assert_folder_within(const char *part, const char *whole) {
  g_autoptr(GDir) folder = g_dir_open(part, 0, NULL);
  g_assert_nonnull(folder);
  for (const char *name = NULL; (name = g_dir_read_name(folder)) != NULL;) {
    g_autofree char *one = g_build_filename(part, name, NULL);
    g_autofree char *other = g_build_filename(whole, name, NULL);
    if (g_file_test(one, G_FILE_TEST_IS_DIR)) {
      assert_folder_within(one, other);
      continue;
    }
    gsize sizes[2] = {0};
    g_autofree char *first = esp_test_read(one, &sizes[0]);
    g_autofree char *second = esp_test_read(other, &sizes[1]);
    if (sizes[0] != sizes[1] || memcmp(first, second, sizes[0]) != 0)
      g_error("“%s” differs from “%s”", one, other);
  }
}

void esp_assert_bad_chain(const char *chain, const char *part) {
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_chain_parse(chain, esp_operators(), &error));
  esp_assert_contains(error->message, part);
}

void esp_assert_same_folder(const char *actual, const char *expected) {
  assert_folder_within(actual, expected);
  assert_folder_within(expected, actual);
}
