/* The real window, driven with the pointer and the keys. Exported files are read with GdkPixbuf and
 * compared with what plain C makes of the demo's files. */
#include <glib/gstdio.h>
#include <string.h>

#include "desktop.h"
#include "driver.h"
#include "editing.h"
#include "graph/tiler.h"
#include "image/files.h"
#include "ops/catalog.h"
#include "preview/image-view.h"

#define GOOD_DICE 0.6

static GdkPixbuf *read_picture(const char *path) {
  g_autoptr(GError) error = NULL;
  GdkPixbuf *picture = gdk_pixbuf_new_from_file(path, &error);
  g_assert_no_error(error);
  return picture;
}

static int sample(const GdkPixbuf *picture, int x, int y, int channel) {
  const guint8 *row =
      gdk_pixbuf_read_pixels(picture) + (gsize)y * gdk_pixbuf_get_rowstride(picture);
  return row[x * gdk_pixbuf_get_n_channels(picture) + channel];
}

static void assert_same_size(const GdkPixbuf *a, const GdkPixbuf *b) {
  g_assert_cmpint(gdk_pixbuf_get_width(a), ==, gdk_pixbuf_get_width(b));
  g_assert_cmpint(gdk_pixbuf_get_height(a), ==, gdk_pixbuf_get_height(b));
}

static void assert_negative(const char *exported_path, const char *original_path) {
  g_autoptr(GdkPixbuf) exported = read_picture(exported_path);
  g_autoptr(GdkPixbuf) original = read_picture(original_path);
  assert_same_size(exported, original);
  for (int y = 0; y < gdk_pixbuf_get_height(original); y++) {
    for (int x = 0; x < gdk_pixbuf_get_width(original); x++) {
      for (int channel = 0; channel < 3; channel++)
        g_assert_cmpint(sample(exported, x, y, channel), ==, 255 - sample(original, x, y, channel));
    }
  }
}

typedef struct {
  guint both;
  guint either; /* with the pixels of both counted twice */
} Overlap;

static void add_overlap(Overlap *overlap, const char *exported_path, const char *mask_path) {
  g_autoptr(GdkPixbuf) exported = read_picture(exported_path);
  g_autoptr(GdkPixbuf) mask = read_picture(mask_path);
  assert_same_size(exported, mask);
  for (int y = 0; y < gdk_pixbuf_get_height(mask); y++) {
    for (int x = 0; x < gdk_pixbuf_get_width(mask); x++) {
      const int found = sample(exported, x, y, 0);
      const gboolean weed = sample(mask, x, y, 0) > 0;
      g_assert_true(found == 0 || found == 255);
      overlap->both += found > 0 && weed;
      overlap->either += (found > 0) + weed;
    }
  }
}

/* Each image has the negative from the hand-made nodes, and the weeds from the evolved ones. */
static void check_folder(const Fixture *fixture, const char *folder, const char *evolved_name) {
  EspLibrary *library = esp_document_get_library(fixture->document);
  g_auto(GStrv) images = esp_library_dup_paths(library);
  Overlap overlap = {0};
  for (GStrv image = images; *image != NULL; image++) {
    g_autofree char *stem = esp_files_stem(*image);
    g_autofree char *negative = g_strdup_printf("%s/%s/result.png", folder, stem);
    g_autofree char *weeds = g_strdup_printf("%s/%s/%s.png", folder, stem, evolved_name);
    g_autofree char *mask = g_strdup_printf("%s/%s.png", esp_library_get_masks(library), stem);
    assert_negative(negative, *image);
    if (g_file_test(mask, G_FILE_TEST_EXISTS))
      add_overlap(&overlap, weeds, mask);
  }
  g_assert_cmpuint(overlap.either, >, 0);
  g_assert_cmpfloat(2.0 * overlap.both / overlap.either, >, GOOD_DICE - 0.1);
}

static double read_score(const char *prefix) {
  GtkLabel *label = esp_driver_find_text(prefix);
  return label != NULL ? g_ascii_strtod(gtk_label_get_text(label) + strlen(prefix), NULL) : 0;
}

static void evolve_and_stop(const Fixture *fixture) {
  esp_driver_press("Evolution");
  /* The standard search could finish before Stop is pressed. */
  esp_driver_pick("Standard", "10 minutes");
  esp_driver_press("Evolve");
  ESP_WAIT_UNTIL(esp_driver_find_text("Best So Far") != NULL);
  ESP_WAIT_UNTIL(read_score("Training ") > GOOD_DICE && read_score("Validation ") > GOOD_DICE);
  esp_driver_press("Stop");
  ESP_WAIT_UNTIL(esp_driver_find_text("Stopped") != NULL);
}

static void export_all(const char *folder) {
  esp_driver_press("Export");
  esp_driver_press("Export All Images…");
  esp_driver_press("Choose…");
  esp_driver_choose(folder);
  esp_driver_press("Export");
}

static void test_main_job(Fixture *fixture, gconstpointer data) {
  wire_negative(fixture);
  evolve_and_stop(fixture);
  g_assert_true(is_wired(fixture, "input", "negative", 0));
  g_assert_true(is_wired(fixture, "negative", "output", 0));
  const EspNode *evolved = esp_document_get_selection(fixture->document).node;
  g_assert_true(evolved->op == &esp_operator_output && evolved != node(fixture, "output"));
  g_assert_nonnull(esp_canvas_find_node(fixture->canvas, evolved->id));

  g_autofree char *folder = esp_desktop_path("all");
  g_assert_cmpint(g_mkdir(folder, 0700), ==, 0);
  export_all(folder);
  ESP_WAIT_UNTIL(esp_driver_find_text("Exported") != NULL &&
                 esp_driver_find(GTK_TYPE_PROGRESS_BAR, "export_progress") == NULL);
  check_folder(fixture, folder, esp_output_name(evolved));
}

static void test_export_asks_first(Fixture *fixture, gconstpointer data) {
  wire_negative(fixture);
  EspImageItem *item = esp_library_get_current(esp_document_get_library(fixture->document));
  g_autofree char *single = esp_desktop_path("shown <b>&.png");
  esp_driver_key(fixture->window, "ctrl+e");
  esp_driver_choose(single);
  ESP_WAIT_UNTIL(esp_driver_find_text("Exported “shown <b>&.png”") != NULL);
  assert_negative(single, esp_image_item_get_path(item));

  g_autofree char *folder = esp_desktop_path("taken");
  g_autofree char *taken = g_build_filename(folder, esp_image_item_get_name(item), NULL);
  g_assert_cmpint(g_mkdir(folder, 0700), ==, 0);
  g_assert_true(g_file_set_contents(taken, "precious", -1, NULL));
  export_all(folder);
  ESP_WAIT_UNTIL(esp_driver_find_text("1 file in “taken”") != NULL);
  g_autofree char *contents = NULL;
  g_assert_true(g_file_get_contents(taken, &contents, NULL, NULL));
  g_assert_cmpstr(contents, ==, "precious");

  esp_driver_press("Replace");
  const guint count = esp_library_count(esp_document_get_library(fixture->document));
  g_autofree char *report = g_strdup_printf("Exported %u images to “taken”", count);
  ESP_WAIT_UNTIL(esp_driver_find_text(report) != NULL);
  assert_negative(taken, esp_image_item_get_path(item));
}

static void test_editing(Fixture *fixture, gconstpointer data) {
  const guint level = ESP_PARAM_SOCKET(0);
  add_node(fixture, "mean");
  wire(fixture, "input", "mean", 0);
  ESP_WAIT_UNTIL(esp_driver_find(GTK_TYPE_LABEL, "number") != NULL);
  add_node(fixture, "threshold");

  drag_wire(fixture, "input", "threshold", level);
  ESP_WAIT_UNTIL(esp_driver_find(GTK_TYPE_LABEL, "refusal") != NULL);
  g_assert_null(node(fixture, "threshold")->sources[level].node);

  wire(fixture, "mean", "threshold", level);
  ESP_WAIT_UNTIL(esp_driver_find_text("Driven by Mean") != NULL);
  esp_driver_drag(dot(fixture, "threshold", FALSE, level), fixture->canvas, 0.05f, 0.95f);
  ESP_WAIT_UNTIL(node(fixture, "threshold")->sources[level].node == NULL);

  const float y = node(fixture, "mean")->y;
  esp_driver_drag(esp_canvas_find_node(fixture->canvas, "mean"), fixture->canvas, 0.5f, 0.85f);
  ESP_WAIT_UNTIL(node(fixture, "mean")->y > y);
  esp_driver_key(fixture->window, "Delete");
  ESP_WAIT_UNTIL(node(fixture, "mean") == NULL);
  esp_driver_press("Undo");
  ESP_WAIT_UNTIL(node(fixture, "mean") != NULL);
  g_assert_true(is_wired(fixture, "input", "mean", 0));

  select_node(fixture, "input");
  EspImageView *view = esp_driver_find(ESP_TYPE_IMAGE_VIEW, NULL);
  const float zoom = esp_image_view_get_zoom(view);
  esp_driver_scroll(view);
  ESP_WAIT_UNTIL(esp_image_view_get_zoom(view) > zoom);
}

static void test_tune_and_save(Fixture *fixture, gconstpointer data) {
  add_node(fixture, "gaussian");
  select_node(fixture, "input");
  select_node(fixture, "gaussian");
  const EspParam *sigma = &esp_operator("gaussian")->params[0];
  GtkListBox *rows = esp_driver_find(GTK_TYPE_LIST_BOX, "rows");
  GtkWidget *row = GTK_WIDGET(gtk_list_box_get_row_at_index(rows, 0));
  esp_driver_click_at(esp_driver_find_within(row, GTK_TYPE_SPIN_BUTTON), 0.2f, 0.5f);
  esp_driver_key(fixture->window, "ctrl+a 3 period 2 5 Return");
  ESP_WAIT_UNTIL(node(fixture, "gaussian")->values[0].number != sigma->initial);

  g_autofree char *path = esp_desktop_path("tuned.espalier");
  esp_driver_key(fixture->window, "ctrl+w");
  esp_driver_press("Save");
  esp_driver_choose(path);
  ESP_WAIT_UNTIL(!gtk_widget_get_visible(GTK_WIDGET(fixture->window)));

  g_autoptr(GError) error = NULL;
  g_autoptr(EspProject) saved = esp_project_load(path, esp_operators(), &error);
  g_assert_no_error(error);
  g_assert_cmpfloat(esp_graph_find(saved->graph, "gaussian")->values[0].number, ==, 3.25f);
  g_assert_cmpuint(g_strv_length(saved->images), ==,
                   esp_library_count(esp_document_get_library(fixture->document)));
}

static void test_close_while_evolving(Fixture *fixture, gconstpointer data) {
  add_node(fixture, "negative");
  esp_driver_press("Evolve");
  ESP_WAIT_UNTIL(esp_driver_find(GTK_TYPE_BUTTON, "stop_button") != NULL);
  esp_driver_key(fixture->window, "ctrl+w");
  esp_driver_press("Cancel");
  ESP_WAIT_UNTIL(esp_driver_find(ADW_TYPE_MESSAGE_DIALOG, NULL) == NULL);
  g_assert_true(gtk_widget_get_visible(GTK_WIDGET(fixture->window)));

  esp_driver_key(fixture->window, "ctrl+w");
  ESP_WAIT_UNTIL(esp_driver_find(ADW_TYPE_MESSAGE_DIALOG, NULL) != NULL);
  /* The window must be free to go as soon as it is closed. */
  g_object_add_weak_pointer(G_OBJECT(fixture->window), (gpointer *)&fixture->window);
  g_object_unref(fixture->window);
  esp_driver_press("Discard");
  ESP_WAIT_UNTIL(fixture->window == NULL);
}

/* The number appears only if the preview, having said that it will take long, asks again. */
static void test_tiled_preview(Fixture *fixture, gconstpointer data) {
  esp_tiler_force(1 << 20);
  add_node(fixture, "otsu");
  wire(fixture, "input", "otsu", 0);
  esp_document_select(fixture->document, "otsu", 1);
  ESP_WAIT_UNTIL(esp_driver_find(GTK_TYPE_LABEL, "number") != NULL);
  GtkLabel *number = esp_driver_find(GTK_TYPE_LABEL, "number");
  esp_tiler_force(0);
  g_assert_cmpfloat_with_epsilon(g_strtod(gtk_label_get_text(number), NULL), 0.5, 0.45);
  g_assert_null(esp_driver_find_text("Computing in tiles"));
}

int main(int argc, char **argv) {
  esp_desktop_start();
  esp_test_app_init(&argc, &argv);

  g_test_add("/window/editing", Fixture, NULL, open_demo, test_editing, close_window);
  g_test_add("/window/tune-and-save", Fixture, NULL, open_demo, test_tune_and_save, close_window);
  g_test_add("/window/export-asks-first", Fixture, NULL, open_demo, test_export_asks_first,
             close_window);
  g_test_add("/window/tiled-preview", Fixture, NULL, open_demo, test_tiled_preview, close_window);
  g_test_add("/window/main-job", Fixture, NULL, open_demo, test_main_job, close_window);
  g_test_add("/window/close-while-evolving", Fixture, NULL, open_demo, test_close_while_evolving,
             NULL);
  return esp_test_app_run();
}
