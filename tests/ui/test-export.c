/* Exporting from the window, against the real command line, $ESPALIER_CLI. */
#include <glib/gstdio.h>
#include <sys/file.h>

#include "app.h"
#include "desktop.h"
#include "driver.h"
#include "graph/chain.h"
#include "image/files.h"
#include "ops/catalog.h"
#include "support.h"

#define BAD_NAME "images/2 <b>&.png"

static EspWindow *open_project(guint count) {
  for (guint i = 0; i < count; i++) {
    g_autoptr(EspImage) image = esp_test_noise(40 + i % 7, 30, i % 2 == 0 ? 3 : 1, 8, i);
    g_autofree char *name = g_strdup_printf("images/%u.png", i);
    esp_test_save(name, image);
  }
  esp_test_write(BAD_NAME, "damaged", -1);
  g_autoptr(EspGraph) graph = esp_chain_parse("gaussian 1 | threshold 0.5", esp_operators(), NULL);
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

/* A ledger lists its inputs in the order in which they were finished, which a cancellation changes.
 */
static void assert_same_as_cli(const char *folder, const char *options, gboolean with_ledger) {
  g_autofree char *program = g_shell_quote(g_getenv("ESPALIER_CLI"));
  g_autofree char *twin = g_strconcat(folder, "-cli", NULL);
  g_autofree char *line =
      g_strdup_printf("%s run p.espalier images -o '%s' %s", program, twin, options);
  g_auto(GStrv) words = NULL;
  g_assert_true(g_shell_parse_argv(line, NULL, &words, NULL));
  g_assert_true(g_spawn_sync(esp_test_path("."), words, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL,
                             NULL, NULL, NULL));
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
  g_test_add_func("/export/cancel-and-go-on", test_cancel_and_go_on);
  return esp_test_app_run();
}
