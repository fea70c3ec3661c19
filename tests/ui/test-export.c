/* Exporting from the window, against the real command line, $ESPALIER_CLI. */
#include <glib/gstdio.h>
#include <math.h>
#include <sys/file.h>

#include "app.h"
#include "desktop.h"
#include "driver.h"
#include "evolve/lawn.h"
#include "graph/chain.h"
#include "image/files.h"
#include "ops/catalog.h"
#include "support.h"

#define BAD_NAME "images/2 <b>&.png"

static EspWindow *open_pipeline(guint count, const char *chain) {
  for (guint i = 0; i < count; i++) {
    g_autoptr(EspImage) image = esp_test_noise(40 + i % 7, 30, i % 2 == 0 ? 3 : 1, 8, i);
    g_autofree char *name = g_strdup_printf("images/%u.png", i);
    esp_test_save(name, image);
  }
  esp_test_write(BAD_NAME, "damaged", -1);
  g_autoptr(EspGraph) graph = esp_chain_parse(chain, esp_operators(), NULL);
  g_auto(GStrv) images = esp_files_list(esp_test_path("images"), NULL);
  const char *path = esp_test_path("p.espalier");
  g_assert_true(esp_project_save(&(EspProject){graph, images}, path, NULL));

  GApplication *application = g_application_get_default();
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_application_open(application, &file, 1, "");
  EspWindow *window = gtk_application_get_windows(GTK_APPLICATION(application))->data;
  EspLibrary *library = esp_document_get_library(esp_window_get_document(window));
  ESP_WAIT_UNTIL(esp_driver_find_text("Computing on") != NULL && esp_library_count(library) > 0);
  return g_object_ref(window);
}

static EspWindow *open_project(guint count) {
  return open_pipeline(count, "gaussian 1 | threshold 0.5");
}

/* Opens the dialog, and unless `folder` is NULL makes and chooses that. */
static void open_dialog(EspWindow *window, const char *folder) {
  esp_driver_key(window, "ctrl+shift+e");
  ESP_WAIT_UNTIL(esp_driver_find_text("Skip Finished Images") != NULL);
  if (folder == NULL)
    return;
  g_assert_no_errno(g_mkdir(esp_test_path(folder), 0700));
  esp_driver_press("Choose…");
  esp_driver_choose(esp_test_path(folder));
}

static void turn_on(const char *id) {
  GtkSwitch *toggle = esp_driver_find(GTK_TYPE_SWITCH, id);
  esp_driver_click(toggle);
  ESP_WAIT_UNTIL(gtk_switch_get_active(toggle));
}

static void export_and_expect(const char *outcome) {
  esp_driver_press("Export");
  ESP_WAIT_UNTIL(esp_driver_find_text("1 File Was Skipped") != NULL);
  g_assert_nonnull(esp_driver_find_text(outcome));
  g_autofree char *reason = g_strdup_printf("Cannot read “%s”", esp_test_path(BAD_NAME));
  ESP_WAIT_UNTIL(esp_driver_find_text(reason) != NULL);
  esp_driver_press("Close");
  ESP_WAIT_UNTIL(esp_driver_find(ADW_TYPE_MESSAGE_DIALOG, NULL) == NULL);
}

static void run_cli(const char *folder, const char *options) {
  g_autofree char *program = g_shell_quote(g_getenv("ESPALIER_CLI"));
  g_autofree char *line =
      g_strdup_printf("%s run p.espalier images -o '%s' %s", program, folder, options);
  g_auto(GStrv) words = NULL;
  g_assert_true(g_shell_parse_argv(line, NULL, &words, NULL));
  g_assert_true(g_spawn_sync(esp_test_path("."), words, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL,
                             NULL, NULL, NULL));
}

/* A ledger lists its inputs in the order in which they were finished, which a cancellation changes.
 */
static void assert_same_as_cli(const char *folder, const char *options, gboolean with_ledger) {
  g_autofree char *twin = g_strconcat(folder, "-cli", NULL);
  run_cli(twin, options);
  for (guint i = 0; !with_ledger && i < 2; i++) {
    g_autofree char *ledger = g_build_filename(i == 0 ? folder : twin, ".espalier-ledger", NULL);
    g_assert_no_errno(g_unlink(esp_test_path(ledger)));
  }
  esp_assert_same_folder(esp_test_path(folder), esp_test_path(twin));
}

static void test_same_bytes(void) {
  EspWindow *window = open_project(4);
  open_dialog(window, "plain <b>&");
  export_and_expect("Exported 4 images to “plain <b>&”");
  assert_same_as_cli("plain <b>&", "", TRUE);

  open_dialog(window, "deep");
  esp_driver_pick("PNG", "TIFF");
  esp_driver_pick("As the Input", "Float");
  turn_on("objects");
  turn_on("all_nodes");
  export_and_expect("Exported 4 images to “deep”");
  assert_same_as_cli("deep", "--format tiff --depth float --objects --all-nodes", TRUE);

  open_dialog(window, "drawn");
  esp_driver_pick("TIFF", "JPEG");
  ESP_WAIT_UNTIL(esp_driver_find_text("JPEG would change") != NULL);
  g_assert_false(gtk_widget_get_sensitive(esp_driver_find(GTK_TYPE_BUTTON, "accept_button")));
  ESP_WAIT_UNTIL(esp_driver_find_text("Not possible as JPEG") != NULL);
  turn_on("overlay");
  gtk_spin_button_set_value(esp_driver_find(GTK_TYPE_SPIN_BUTTON, "quality"), 60);
  export_and_expect("Exported 4 images to “drawn”");
  assert_same_as_cli("drawn", "--format jpeg --quality 60 --overlay --objects --all-nodes", TRUE);

  open_dialog(window, NULL);
  turn_on("resume");
  export_and_expect("Exported 0 images to “drawn”; finished already: 4");
  esp_assert_same_folder(esp_test_path("drawn"), esp_test_path("drawn-cli"));
  esp_test_window_close(window);
}

static void await_size(const char *file, const char *format) {
  gsize bytes = 0;
  g_free(esp_test_read(esp_test_path(file), &bytes));
  g_autofree char *size = g_format_size(bytes);
  g_autofree char *text = g_strdup_printf("%s as %s", size, format);
  ESP_WAIT_UNTIL(esp_driver_find_text(text) != NULL);
}

static void await_psnr(const char *file) {
  g_autoptr(EspImage) original = esp_test_load(esp_test_path("images/0.png"));
  g_autoptr(EspImage) copy = esp_test_load(esp_test_path(file));
  const gsize count = esp_image_area(copy) * copy->channels;
  double sum = 0;
  for (gsize i = 0; i < count; i++)
    sum += pow(copy->pixels[i] - original->pixels[i], 2);
  g_autofree char *text = g_strdup_printf("PSNR %.1f dB", 10 * log10((double)count / sum));
  ESP_WAIT_UNTIL(esp_driver_find_text(text) != NULL);
}

static void assert_previewed(const char *file) {
  g_autoptr(EspImage) image = esp_test_load(esp_test_path(file));
  GtkPicture *picture = esp_driver_find_within(
      esp_driver_find(GTK_TYPE_SCROLLED_WINDOW, "scroller"), GTK_TYPE_PICTURE);
  ESP_WAIT_UNTIL(gtk_widget_get_width(GTK_WIDGET(picture)) == (int)image->width);
  GtkSnapshot *snapshot = gtk_snapshot_new();
  gdk_paintable_snapshot(gtk_picture_get_paintable(picture), snapshot, image->width, image->height);
  GskRenderNode *node = gtk_snapshot_free_to_node(snapshot);
  cairo_surface_t *surface =
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)image->width, (int)image->height);
  cairo_t *cr = cairo_create(surface);
  gsk_render_node_draw(node, cr);
  cairo_surface_flush(surface);
  const guint32 *pixels = (const guint32 *)cairo_image_surface_get_data(surface);
  for (gsize i = 0; i < esp_image_area(image); i++)
    g_assert_cmpint(pixels[i] >> 16 & 0xff, ==, lroundf(image->pixels[i] * 255));
  cairo_destroy(cr);
  cairo_surface_destroy(surface);
  gsk_render_node_unref(node);
}

static void test_preview(void) {
  g_autoptr(EspImage) lawn = NULL;
  g_autoptr(EspImage) mask = NULL;
  esp_lawn_draw(1, 800, 600, &lawn, &mask);
  esp_test_save("images/0.png", lawn);
  EspWindow *window = open_pipeline(0, "crop");
  run_cli("jp2", "--format jp2");
  run_cli("esb", "--format esb");
  run_cli("jpeg", "--format jpeg --quality 30");
  run_cli("ratio", "--format jp2 --ratio 60.5");

  open_dialog(window, "out");
  await_size("images/0.png", "PNG");
  await_size("jp2/0.jp2", "JPEG 2000");
  await_size("esb/0.esb", "ESB");
  g_assert_nonnull(esp_driver_find_text("The file loses nothing"));
  esp_driver_pick("PNG", "JPEG");
  gtk_spin_button_set_value(esp_driver_find(GTK_TYPE_SPIN_BUTTON, "quality"), 30);
  await_size("jpeg/0.jpg", "JPEG");
  await_psnr("jpeg/0.jpg");
  assert_previewed("jpeg/0.jpg");

  adw_combo_row_set_selected(esp_driver_find(ADW_TYPE_COMBO_ROW, "format"), 3);
  esp_driver_press("Lossless");
  ESP_WAIT_UNTIL(esp_driver_find(GTK_TYPE_SPIN_BUTTON, "ratio") != NULL);
  gtk_spin_button_set_value(esp_driver_find(GTK_TYPE_SPIN_BUTTON, "ratio"), 1000);
  gtk_spin_button_set_value(esp_driver_find(GTK_TYPE_SPIN_BUTTON, "ratio"), 60.5);
  await_size("ratio/0.jp2", "JPEG 2000");
  await_psnr("ratio/0.jp2");
  assert_previewed("ratio/0.jp2");
  GtkScrolledWindow *scroller = esp_driver_find(GTK_TYPE_SCROLLED_WINDOW, "scroller");
  GtkAdjustment *across = gtk_scrolled_window_get_hadjustment(scroller);
  g_assert_cmpfloat(gtk_adjustment_get_value(across), >, 100);
  esp_driver_stroke(scroller, (graphene_point_t){0.1f, 0.5f}, (graphene_point_t){0.9f, 0.5f});
  ESP_WAIT_UNTIL(gtk_adjustment_get_value(across) == 0);
  esp_driver_press("Show Original");
  ESP_WAIT_UNTIL(gtk_toggle_button_get_active(esp_driver_find(GTK_TYPE_TOGGLE_BUTTON, "original")));
  assert_previewed("images/0.png");
  export_and_expect("Exported 1 image to “out”");
  esp_assert_same_folder(esp_test_path("out"), esp_test_path("ratio"));

  /* Closing the dialog and the window ends the work that is under way. */
  open_dialog(window, NULL);
  await_psnr("ratio/0.jp2");
  adw_combo_row_set_selected(esp_driver_find(ADW_TYPE_COMBO_ROW, "format"), 0);
  await_size("jp2/0.jp2", "JPEG 2000");
  esp_driver_press("Cancel");
  esp_test_window_close(window);
}

static void test_clamping(void) {
  EspWindow *window = open_pipeline(1, "multiply 3");
  open_dialog(window, NULL);
  ESP_WAIT_UNTIL(esp_driver_find_text("Values below 0 or above 1 are lost") != NULL);
  esp_driver_pick("PNG", "TIFF");
  esp_driver_pick("As the Input", "Float");
  ESP_WAIT_UNTIL(esp_driver_find_text("The file loses nothing") != NULL);
  esp_driver_press("Cancel");
  esp_test_window_close(window);
}

static void test_table(void) {
  EspWindow *window = open_pipeline(1, "transitions");
  open_dialog(window, NULL);
  ESP_WAIT_UNTIL(esp_driver_find_text("The pipeline gives no image. Its results") != NULL);
  g_assert_null(esp_driver_find_text("Not possible"));
  esp_driver_press("Cancel");

  esp_driver_key(window, "ctrl+e");
  esp_driver_choose(esp_test_path("table.jp2"));
  ESP_WAIT_UNTIL(esp_driver_find_text("The selected node gives a table") != NULL);
  g_assert_false(g_file_test(esp_test_path("table.jp2"), G_FILE_TEST_EXISTS));
  esp_test_window_close(window);
}

/* The export cannot end before Cancel is pressed, since the test holds the draft of a result. */
static void test_cancel_and_go_on(void) {
  EspWindow *window = open_project(300);
  open_dialog(window, "out");
  turn_on("objects");
  turn_on("resume");
  FILE *draft = g_fopen(esp_test_path("out/.100.png.part"), "we");
  g_assert_no_errno(flock(fileno(draft), LOCK_EX));
  esp_driver_press("Export");
  ESP_WAIT_UNTIL(esp_driver_find_text("Exported 3 of 301, about") != NULL);
  esp_driver_press("Cancel");
  fclose(draft);
  ESP_WAIT_UNTIL(esp_driver_find_text("Export cancelled after") != NULL);
  g_assert_false(g_file_test(esp_test_path("out/99.png"), G_FILE_TEST_EXISTS));
  if (esp_driver_find(ADW_TYPE_MESSAGE_DIALOG, NULL) != NULL)
    esp_driver_press("Close");

  open_dialog(window, NULL);
  export_and_expect("Exported ");
  assert_same_as_cli("out", "--objects", FALSE);
  esp_test_window_close(window);
}

int main(int argc, char **argv) {
  esp_desktop_start();
  esp_test_app_init(&argc, &argv);
  g_test_add_func("/export/same-bytes", test_same_bytes);
  g_test_add_func("/export/preview", test_preview);
  g_test_add_func("/export/clamping", test_clamping);
  g_test_add_func("/export/table", test_table);
  g_test_add_func("/export/cancel-and-go-on", test_cancel_and_go_on);
  return esp_test_app_run();
}
