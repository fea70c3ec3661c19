/* Painting and looking, in the real window. Saved strokes and exports are read with GdkPixbuf. */
#include <glib/gstdio.h>
#include <math.h>

#include "app.h"
#include "desktop.h"
#include "driver.h"
#include "evolve/lawn.h"
#include "graph/chain.h"
#include "image/io.h"
#include "labels/paint-tools.h"
#include "ops/catalog.h"

#define WIDTH 192
#define HEIGHT 144
#define CLEARANCE 5 /* from a stroke's middle to the other class; the brush is 9 wide */
#define BANDS 4
#define GOOD_DICE 0.5

typedef struct {
  EspWindow *window;
  EspDocument *document;
  EspLibrary *library;
  EspImageView *view;
  EspImage *image;
  EspImage *truth;
  char *path;
  char *strokes;
  char *masks;
} Fixture;

static void open_lawn(Fixture *fixture, gconstpointer name) {
  g_autofree char *folder = esp_desktop_path(name);
  fixture->path = g_build_filename(folder, "lawn.png", NULL);
  fixture->strokes = g_build_filename(folder, "espalier-labels", "lawn.png", NULL);
  fixture->masks = g_build_filename(folder, "brought", NULL);
  g_assert_cmpint(g_mkdir_with_parents(fixture->masks, 0700), ==, 0);
  esp_lawn_draw(1, WIDTH, HEIGHT, &fixture->image, &fixture->truth);
  g_assert_true(esp_image_save(fixture->image, fixture->path, NULL));

  fixture->window = esp_test_window_open();
  fixture->document = esp_window_get_document(fixture->window);
  fixture->library = esp_document_get_library(fixture->document);
  g_autoptr(GFile) file = g_file_new_for_path(fixture->path);
  esp_window_open(fixture->window, &file, 1);
  ESP_WAIT_UNTIL(esp_driver_find_text("192 × 144 · 3 channels") != NULL);
  fixture->view = esp_driver_find(ESP_TYPE_IMAGE_VIEW, NULL);
}

static void close_window(Fixture *fixture, gconstpointer name) {
  esp_test_window_close(fixture->window);
  esp_image_unref(fixture->image);
  esp_image_unref(fixture->truth);
  g_free(fixture->path);
  g_free(fixture->strokes);
  g_free(fixture->masks);
}

static graphene_point_t share_of_view(const Fixture *fixture, int x, int y) {
  GtkWidget *view = GTK_WIDGET(fixture->view);
  const graphene_point_t at =
      esp_image_view_locate(fixture->view, (EspPoint){(float)x + 0.5f, (float)y + 0.5f});
  return (graphene_point_t){(at.x + 0.5f) / (float)gtk_widget_get_width(view),
                            (at.y + 0.5f) / (float)gtk_widget_get_height(view)};
}

static void click_pixel(const Fixture *fixture, int x, int y) {
  const graphene_point_t at = share_of_view(fixture, x, y);
  esp_driver_click_at(fixture->view, at.x, at.y);
}

static void stroke(const Fixture *fixture, int x, int y, int to_x, int to_y) {
  esp_driver_stroke(fixture->view, share_of_view(fixture, x, y),
                    share_of_view(fixture, to_x, to_y));
}

static void start_painting(const Fixture *fixture) {
  esp_driver_press("Paint");
  ESP_WAIT_UNTIL(esp_driver_find(ESP_TYPE_PAINT_TOOLS, NULL) != NULL);
  ESP_WAIT_UNTIL(esp_paint_tools_is_ready(esp_driver_find(ESP_TYPE_PAINT_TOOLS, NULL)));
  /* This waits for the layout, and nothing is under the view's corner. */
  esp_driver_click_at(fixture->view, 0.005f, 0.005f);
}

static const guint8 *pixel_at(const GdkPixbuf *picture, int x, int y) {
  return gdk_pixbuf_read_pixels(picture) + (gsize)y * gdk_pixbuf_get_rowstride(picture) +
         (gsize)x * gdk_pixbuf_get_n_channels(picture);
}

/* -1 for transparent. */
static int class_at(const GdkPixbuf *strokes, int x, int y) {
  const guint8 *pixel = pixel_at(strokes, x, y);
  int class_number = 0;
  while (pixel[3] != 0 && memcmp(pixel, esp_class_rgb(class_number), 3) != 0)
    g_assert_cmpint(++class_number, <, ESP_MAX_CLASSES);
  return pixel[3] != 0 ? class_number : -1;
}

static int saved_class(const Fixture *fixture, int x, int y) {
  g_autoptr(GdkPixbuf) strokes = gdk_pixbuf_new_from_file(fixture->strokes, NULL);
  return strokes != NULL ? class_at(strokes, x, y) : -1;
}

static gboolean is_well_inside(const EspImage *truth, int x, int y, int class_number) {
  for (int v = y - CLEARANCE; v <= y + CLEARANCE; v++)
    for (int u = x - CLEARANCE; u <= x + CLEARANCE; u++)
      if (u >= 0 && v >= 0 && u < WIDTH && v < HEIGHT && hypot(u - x, v - y) <= CLEARANCE + 0.5 &&
          (int)truth->pixels[v * WIDTH + u] != class_number)
        return FALSE;
  return TRUE;
}

/* In each band of rows, paints the longest level stroke that stays within the class. */
static void paint_class(const Fixture *fixture, int class_number) {
  for (int band = 0; band < BANDS; band++) {
    GdkRectangle best = {0};
    for (int y = band * HEIGHT / BANDS; y < (band + 1) * HEIGHT / BANDS; y++) {
      for (int x = 0, length = 0; x < WIDTH; x++) {
        length = is_well_inside(fixture->truth, x, y, class_number) ? length + 1 : 0;
        if (length > best.width)
          best = (GdkRectangle){x + 1 - length, y, length};
      }
    }
    if (best.width == 0)
      continue;
    stroke(fixture, best.x, best.y, best.x + best.width - 1, best.y);
    ESP_WAIT_UNTIL(saved_class(fixture, best.x + best.width - 1, best.y) == class_number);
  }
}

static void check_strokes(const Fixture *fixture) {
  g_autoptr(GdkPixbuf) strokes = gdk_pixbuf_new_from_file(fixture->strokes, NULL);
  guint counts[3] = {0};
  for (int i = 0; i < WIDTH * HEIGHT; i++) {
    const int painted = class_at(strokes, i % WIDTH, i / WIDTH);
    g_assert_true(painted == -1 || painted == (int)fixture->truth->pixels[i]);
    counts[painted + 1]++;
  }
  g_assert_cmpuint(counts[0], >, WIDTH * HEIGHT * 2 / 3);
  g_assert_cmpuint(MIN(counts[1], counts[2]), >, 100);
}

static void test_paint_and_evolve(Fixture *fixture, gconstpointer name) {
  start_painting(fixture);
  paint_class(fixture, 1);
  esp_driver_press("Background");
  paint_class(fixture, 0);
  check_strokes(fixture);
  esp_driver_key(fixture->window, "ctrl+r");
  ESP_WAIT_UNTIL(esp_driver_find_text("The evolved pipeline is on the canvas") != NULL);

  g_autofree char *path = esp_desktop_path("weeds.png");
  esp_driver_key(fixture->window, "ctrl+e");
  esp_driver_choose(path);
  ESP_WAIT_UNTIL(esp_driver_find_text("Exported “weeds.png”") != NULL);
  g_autoptr(GdkPixbuf) exported = gdk_pixbuf_new_from_file(path, NULL);
  guint both = 0;
  guint either = 0;
  for (int i = 0; i < WIDTH * HEIGHT; i++) {
    const gboolean found = *pixel_at(exported, i % WIDTH, i / WIDTH) > 0;
    both += found && fixture->truth->pixels[i] > 0;
    either += found + (fixture->truth->pixels[i] > 0);
  }
  g_test_message("Dice over the whole image: %.3f", 2.0 * both / either);
  g_assert_cmpfloat(2.0 * both / either, >, GOOD_DICE);
}

static void test_tools(Fixture *fixture, gconstpointer name) {
  start_painting(fixture);
  esp_driver_press("Add Class");
  esp_driver_type(fixture->window, "Clover & <b>");
  esp_driver_key(fixture->window, "Return");
  ESP_WAIT_UNTIL(esp_driver_find_text("Clover & <b>") != NULL);
  stroke(fixture, 20, 20, 80, 20);
  stroke(fixture, 80, 20, 20, 80);
  stroke(fixture, 20, 80, 20, 20);
  esp_driver_key(fixture->window, "f");
  click_pixel(fixture, 38, 38);
  ESP_WAIT_UNTIL(saved_class(fixture, 38, 38) == 2);
  g_assert_cmpint(saved_class(fixture, 80, 80), ==, -1);

  esp_driver_key(fixture->window, "e");
  click_pixel(fixture, 38, 38);
  ESP_WAIT_UNTIL(saved_class(fixture, 38, 38) == -1);
  g_assert_cmpint(saved_class(fixture, 30, 30), ==, 2);
  esp_driver_key(fixture->window, "ctrl+z");
  ESP_WAIT_UNTIL(saved_class(fixture, 38, 38) == 2);
  esp_driver_key(fixture->window, "ctrl+z");
  ESP_WAIT_UNTIL(saved_class(fixture, 30, 30) == -1);
  g_assert_cmpint(saved_class(fixture, 50, 20), ==, 2);
  esp_driver_key(fixture->window, "ctrl+shift+z");
  ESP_WAIT_UNTIL(saved_class(fixture, 30, 30) == 2);

  esp_driver_key(fixture->window, "b x space");
  ESP_WAIT_UNTIL(saved_class(fixture, 38, 38) == 0);
  g_autofree char *settings = g_canonicalize_filename("../labels.ini", fixture->strokes);
  g_autofree char *text = NULL;
  g_assert_true(g_file_get_contents(settings, &text, NULL, NULL));
  g_assert_nonnull(strstr(text, "2=Clover & <b>"));
}

static void test_two_windows(Fixture *fixture, gconstpointer name) {
  start_painting(fixture);
  stroke(fixture, 20, 20, 80, 20);
  ESP_WAIT_UNTIL(saved_class(fixture, 50, 20) == 1);

  /* Another window adds a dab, and paints over a part of that stroke. */
  g_autoptr(EspLabels) other = esp_labels_new();
  g_autoptr(EspClassMap) strokes = esp_class_map_load(fixture->strokes, NULL);
  strokes->pixels[100 * WIDTH + 100] = 1;
  strokes->pixels[20 * WIDTH + 50] = 0;
  esp_labels_set_strokes(other, fixture->path, strokes);
  ESP_WAIT_UNTIL(saved_class(fixture, 100, 100) == 1);

  esp_driver_key(fixture->window, "ctrl+z");
  ESP_WAIT_UNTIL(saved_class(fixture, 30, 20) == -1);
  stroke(fixture, 20, 60, 80, 60);
  ESP_WAIT_UNTIL(saved_class(fixture, 50, 60) == 1);
  g_assert_cmpint(saved_class(fixture, 100, 100), ==, 1);
  g_assert_cmpint(saved_class(fixture, 50, 20), ==, 0);
}

static void bring_masks(const Fixture *fixture) {
  const char *names[] = {"lawn.png", "stray.png"};
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *path = g_build_filename(fixture->masks, names[i], NULL);
    g_assert_true(esp_image_save(fixture->truth, path, NULL));
  }
  esp_driver_press("Choose Masks…");
  esp_driver_choose(fixture->masks);
  ESP_WAIT_UNTIL(esp_driver_find_text("1 mask from “brought”\n1 mask has no image") != NULL);
  ESP_WAIT_UNTIL(esp_driver_find_text("▨ Mask file") != NULL);
}

static EspImage *load_labels(const Fixture *fixture) {
  g_autoptr(EspMaskSource) source = esp_library_snapshot_masks(fixture->library);
  g_autoptr(EspDataset) dataset = esp_mask_source_load(source, NULL, NULL);
  return esp_image_ref(((const EspExample *)dataset->examples->pdata[0])->mask);
}

static GdkPixbuf *export_labels(void) {
  g_autofree char *folder = esp_desktop_path("merged");
  g_autofree char *path = g_build_filename(folder, "lawn.png", NULL);
  g_assert_cmpint(g_mkdir(folder, 0700), ==, 0);
  esp_driver_press("Export");
  esp_driver_press("Export Labels…");
  esp_driver_choose(folder);
  ESP_WAIT_UNTIL(esp_driver_find_text("The labels have been exported") != NULL);
  return gdk_pixbuf_new_from_file(path, NULL);
}

static void test_over_a_mask(Fixture *fixture, gconstpointer name) {
  bring_masks(fixture);
  esp_driver_click(esp_driver_find(GTK_TYPE_MENU_BUTTON, "pairs_button"));
  ESP_WAIT_UNTIL(esp_driver_find_text("Masks Without an Image (1)\nstray.png") != NULL);
  esp_driver_click(esp_driver_find(GTK_TYPE_SWITCH, "invert"));
  ESP_WAIT_UNTIL(esp_library_get_inverted(fixture->library));
  esp_driver_key(fixture->window, "Escape");
  start_painting(fixture);
  stroke(fixture, 0, 70, WIDTH - 1, 70);
  ESP_WAIT_UNTIL(saved_class(fixture, WIDTH - 1, 70) == 1);

  g_autoptr(EspImage) labels = load_labels(fixture);
  g_autoptr(EspImage) again = load_labels(fixture);
  g_assert_true(again == labels);
  g_autoptr(GdkPixbuf) merged = export_labels();
  g_autoptr(EspMaskSource) source = esp_library_snapshot_masks(fixture->library);
  g_assert_false(esp_mask_source_export(source, fixture->masks, NULL));
  g_autofree char *path = g_build_filename(fixture->masks, "lawn.png", NULL);
  g_autoptr(GdkPixbuf) brought = gdk_pixbuf_new_from_file(path, NULL);
  g_autoptr(GdkPixbuf) strokes = gdk_pixbuf_new_from_file(fixture->strokes, NULL);
  for (int i = 0; i < WIDTH * HEIGHT; i++) {
    const float truth = fixture->truth->pixels[i];
    g_assert_cmpint(class_at(merged, i % WIDTH, i / WIDTH), ==, (int)labels->pixels[i]);
    g_assert_cmpint(*pixel_at(brought, i % WIDTH, i / WIDTH), ==, 255 * (int)truth);
    g_assert_cmpfloat(labels->pixels[i], ==,
                      class_at(strokes, i % WIDTH, i / WIDTH) == 1 ? 1 : 1 - truth);
  }
}

static void show_chain(const Fixture *fixture, const char *chain) {
  g_autoptr(GError) error = NULL;
  g_autoptr(EspGraph) graph = esp_chain_parse(chain, esp_operators(), &error);
  g_assert_no_error(error);
  esp_document_land(fixture->document, graph);
}

static gboolean says(const char *id, const char *text) {
  return strstr(gtk_label_get_text(esp_driver_find(GTK_TYPE_LABEL, id)), text) != NULL;
}

static void test_viewer(Fixture *fixture, gconstpointer name) {
  g_autoptr(GdkPixbuf) file = gdk_pixbuf_new_from_file(fixture->path, NULL);
  const guint8 *rgb = pixel_at(file, 100, 50);
  g_autofree char *counts = g_strdup_printf("%d  %d  %d of 255", rgb[0], rgb[1], rgb[2]);
  ESP_WAIT_UNTIL(esp_image_view_get_zoom(fixture->view) > 1);
  click_pixel(fixture, 100, 50);
  ESP_WAIT_UNTIL(esp_driver_find_text("x 100, y 50: ") != NULL && says("facts", counts));

  bring_masks(fixture);
  show_chain(fixture, "threshold 0.4");
  esp_driver_press("Errors");
  ESP_WAIT_UNTIL(esp_driver_find_text("● Correct   ● Missed   ● False") != NULL);
  show_chain(fixture, "rotate");
  ESP_WAIT_UNTIL(esp_driver_find_text("144 × 192") != NULL);
  g_assert_nonnull(esp_driver_find_text("No overlay: the result’s size differs"));
  show_chain(fixture, "threshold 0.4 | components");
  ESP_WAIT_UNTIL(esp_driver_find_text("192 × 144 · objects") != NULL);
  show_chain(fixture, "threshold 0.4 | components | measure");
  ESP_WAIT_UNTIL(esp_driver_find(GTK_TYPE_INSCRIPTION, NULL) != NULL &&
                 esp_driver_find_text("Area") != NULL);
}

static void test_worst_first(Fixture *fixture, gconstpointer name) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (guint i = 0; i < 5000; i++) {
    g_autofree char *path = g_strdup_printf("%s/%u.png", fixture->masks, i);
    g_assert_cmpint(symlink(fixture->path, path), ==, 0);
    g_strv_builder_add(builder, path);
  }
  g_auto(GStrv) paths = g_strv_builder_end(builder);
  esp_library_add(fixture->library, (const char *const *)paths);
  g_autoptr(GHashTable) scores = g_hash_table_new(g_str_hash, g_str_equal);
  double dice[] = {0.9, 0.25};
  g_hash_table_insert(scores, paths[7], &dice[0]);
  g_hash_table_insert(scores, paths[4321], &dice[1]);
  esp_library_set_scores(fixture->library, scores);
  g_autoptr(EspImageItem) first =
      g_list_model_get_item(G_LIST_MODEL(esp_library_get_model(fixture->library)), 0);
  g_assert_cmpstr(esp_image_item_get_path(first), ==, paths[4321]);
  g_assert_cmpstr(esp_image_item_get_path(esp_library_get_current(fixture->library)), ==, paths[0]);
  ESP_WAIT_UNTIL(esp_image_item_get_thumbnail(first) != NULL);
  esp_driver_press("Dice 0.250");
  ESP_WAIT_UNTIL(esp_library_get_current(fixture->library) == first);
}

int main(int argc, char **argv) {
  esp_desktop_start();
  esp_test_app_init(&argc, &argv);

  g_test_add("/labels/tools", Fixture, "tools", open_lawn, test_tools, close_window);
  g_test_add("/labels/two-windows", Fixture, "two", open_lawn, test_two_windows, close_window);
  g_test_add("/labels/over-a-mask", Fixture, "over", open_lawn, test_over_a_mask, close_window);
  g_test_add("/labels/viewer", Fixture, "viewer", open_lawn, test_viewer, close_window);
  g_test_add("/labels/worst-first", Fixture, "many", open_lawn, test_worst_first, close_window);
  g_test_add("/labels/paint-and-evolve", Fixture, "evolve", open_lawn, test_paint_and_evolve,
             close_window);
  return esp_test_app_run();
}
