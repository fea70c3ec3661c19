/* A microscope's files in the real window: a stack of 12 bits in 16, with markup and a byte that is
 * no UTF-8 in its path, and masks that are dark on white. */
#include <glib/gstdio.h>

#include "app.h"
#include "desktop.h"
#include "driver.h"
#include "evolve/lawn.h"
#include "graph/chain.h"
#include "image/io.h"
#include "model/relink.h"
#include "ops/catalog.h"
#include "support.h"
#include "window/window-private.h"

#define PAGES 3
#define NAME "<b>草 & co.tif"

static EspImage *draw_page(guint index, gpointer want_mask, GError **error) {
  g_autoptr(EspImage) image = NULL;
  g_autoptr(EspImage) mask = NULL;
  esp_lawn_draw(index, 96, 72, &image, &mask);
  image->depth = 16;
  for (gsize i = 0; i < esp_image_area(image) * image->channels; i++)
    image->pixels[i] *= 4095 / 65535.0f;
  for (gsize i = 0; i < esp_image_area(mask); i++)
    mask->pixels[i] = 1 - mask->pixels[i];
  return esp_image_ref(*(const gboolean *)want_mask ? mask : image);
}

static char *write_stack(const char *relative, gboolean masks) {
  char *path = esp_desktop_path(relative);
  g_autofree char *folder = g_path_get_dirname(path);
  g_assert_no_errno(g_mkdir_with_parents(folder, 0700));
  esp_test_save_stack(PAGES, draw_page, &masks, path);
  return path;
}

/* The middle byte of a pixel is green or red, as the byte order has it; a lawn has both. */
static void assert_visible(GdkTexture *texture) {
  const gsize width = gdk_texture_get_width(texture);
  const gsize area = width * gdk_texture_get_height(texture);
  g_autofree guint8 *pixels = g_malloc(4 * area);
  gdk_texture_download(texture, pixels, 4 * width);
  gsize sum = 0;
  for (gsize i = 0; i < area; i++)
    sum += pixels[4 * i + 1];
  /* Shown over all 16 bits, no pixel would be above 16. */
  g_assert_cmpuint(sum / area, >, 50);
}

static void check_viewer(EspWindow *window, const char *chain, gboolean labels) {
  g_autoptr(EspGraph) graph = esp_chain_parse(chain, esp_operators(), NULL);
  esp_document_land(window->document, graph);
  const EspFrame *frame = NULL;
  ESP_WAIT_UNTIL((frame = esp_previewer_get_frame(window->previewer)) != NULL &&
                 !frame->is_original && frame->facts.labels == labels);
  assert_visible(frame->texture);
}

static void test_values_in_pixels(void) {
  g_autoptr(EspImage) image = esp_image_new(64, 64, 1);
  for (gsize i = 0; i < esp_image_area(image); i++)
    image->pixels[i] = i % 64 >= 24 ? 1 : 0;
  EspWindow *window = esp_test_window_open();
  g_autoptr(GFile) file = g_file_new_for_path(esp_test_save("half.png", image));
  esp_window_open(window, &file, 1);
  ESP_WAIT_UNTIL(esp_previewer_get_frame(window->previewer) != NULL);
  check_viewer(window, "otsu | distance", FALSE);
  g_assert_cmpfloat(esp_previewer_get_frame(window->previewer)->range.maximum, ==, 40);
  esp_test_window_close(window);
}

static char *join_notes(EspLibrary *library) {
  g_autoptr(EspMaskSource) source = esp_library_snapshot_masks(library);
  g_autoptr(EspDataset) dataset = esp_mask_source_load(source, NULL, NULL);
  g_assert_cmpuint(dataset->examples->len, ==, PAGES);
  g_ptr_array_add(dataset->notes, NULL);
  return g_strjoinv(" ", (GStrv)dataset->notes->pdata);
}

/* Whichever corner a stroke is in, a sample of a twentieth of the pixels has it. */
static void check_sample(EspLibrary *library) {
  g_autoptr(EspMaskSource) all = esp_library_snapshot_masks(library);
  g_autoptr(EspDataset) whole = esp_mask_source_load(all, NULL, NULL);
  const EspExample *last = whole->examples->pdata[PAGES - 1];
  const gsize area = esp_image_area(last->image);
  EspMaskCache *cache = esp_mask_cache_new();
  for (guint corner = 0; corner < 2; corner++) {
    g_autoptr(EspClassMap) map = esp_class_map_new(last->image->width, last->image->height);
    map->pixels[corner * (area - 1)] = 2;
    g_autoptr(GHashTable) strokes = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(strokes, last->path, map);
    g_autoptr(EspMaskSource) source = esp_mask_source_new(
        cache, (const char *[]){last->path, NULL}, esp_library_get_masks(library), FALSE, strokes);
    esp_mask_source_set_budget(source, area / 20);
    g_autoptr(EspDataset) sample = esp_mask_source_load(source, NULL, NULL);
    g_assert_cmpuint(sample->sample.pixels, <=, area / 20);
    g_assert_cmpuint(sample->sample.crops, ==, sample->examples->len);
    guint pixels[3] = {0};
    for (guint i = 0; i < sample->examples->len; i++) {
      const EspImage *mask = ((const EspExample *)sample->examples->pdata[i])->mask;
      for (gsize at = 0; at < esp_image_area(mask); at++)
        pixels[(guint)mask->pixels[at]]++;
    }
    g_assert_true(pixels[0] > 0 && pixels[1] > 0);
    g_assert_cmpuint(pixels[2], ==, 1);
  }
  esp_mask_cache_unref(cache);
}

static void check_reopening(EspWindow *window) {
  g_autofree char *path = esp_desktop_path("saved.espalier");
  esp_driver_key(window, "ctrl+s");
  esp_driver_choose(path);
  ESP_WAIT_UNTIL(!esp_document_is_modified(window->document));
  g_autoptr(EspProject) project = esp_project_load(path, esp_operators(), NULL);
  g_autoptr(GPtrArray) missing = esp_relink_list_missing(project);
  g_assert_cmpuint(missing->len, ==, 0);

  g_autofree char *old = esp_desktop_path("caf\xe9");
  g_autofree char *moved = esp_desktop_path("moved");
  g_assert_no_errno(g_rename(old, moved));
  g_assert_cmpuint(esp_relink(project, moved, NULL), ==, PAGES + 1);
  g_assert_true(g_str_has_suffix(project->images[1], "/moved/images/" NAME "#2"));
}

static void test_stack(void) {
  g_autofree char *path = write_stack("caf\xe9/images/" NAME, FALSE);
  g_autofree char *masks = write_stack("caf\xe9/masks/" NAME, TRUE);
  EspWindow *window = esp_test_window_open();
  EspLibrary *library = esp_document_get_library(window->document);
  g_autoptr(GFile) file = g_file_new_for_path(path);
  esp_window_open(window, &file, 1);
  ESP_WAIT_UNTIL(esp_library_count_masks(library) == PAGES);
  esp_driver_press(NAME "#2");
  ESP_WAIT_UNTIL(g_str_has_suffix(esp_image_item_get_path(esp_library_get_current(library)), "#2"));
  ESP_WAIT_UNTIL(esp_image_item_get_thumbnail(esp_library_get_current(library)) != NULL);
  assert_visible(esp_image_item_get_thumbnail(esp_library_get_current(library)));
  check_viewer(window, "gaussian 1", FALSE);
  check_viewer(window, "threshold 0.9 | components", TRUE); /* none, so the image shows */

  g_autofree char *warned = join_notes(library);
  g_assert_nonnull(strstr(warned, "flip Invert Masks"));
  esp_labels_set_inverted(esp_library_get_labels(library), esp_library_get_masks(library), TRUE);
  g_autofree char *content = join_notes(library);
  g_assert_null(strstr(content, "Warning"));

  check_sample(library);
  check_reopening(window);
  esp_test_window_close(window);
}

int main(int argc, char **argv) {
  esp_desktop_start();
  esp_test_app_init(&argc, &argv);
  g_test_add_func("/files/stack", test_stack);
  g_test_add_func("/files/values-in-pixels", test_values_in_pixels);
  return esp_test_app_run();
}
