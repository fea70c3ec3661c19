/* Separating touching objects in the real window. */
#include "app.h"
#include "desktop.h"
#include "driver.h"
#include "evolve/scenes.h"
#include "ops/catalog.h"
#include "window/window-private.h"

static void evolve_on_the_command_line(const char *images, const char *labels, const char *output) {
  g_autoptr(GSubprocess) process =
      g_subprocess_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE, NULL, g_getenv("ESPALIER_CLI"), "evolve",
                       images, labels, "--objects", "-o", output, NULL);
  g_assert_true(g_subprocess_wait_check(process, NULL, NULL));
}

static void test_same_as_command_line(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new_touching(4, 1);
  g_autofree char *images = esp_desktop_path("images");
  g_autofree char *labels = esp_desktop_path("labels");
  g_autofree char *output = esp_desktop_path("cli.espalier");
  esp_scenes_save_objects(dataset, images, labels);

  EspWindow *window = esp_test_window_open();
  EspDocument *document = esp_window_get_document(window);
  g_autoptr(GFile) folder = g_file_new_for_path(images);
  esp_window_open(window, &folder, 1);
  esp_driver_press("Evolution");
  ESP_WAIT_UNTIL(esp_driver_find_text("No Examples Yet") != NULL);
  g_assert_null(esp_driver_find_text("Separate Touching Objects"));
  esp_library_set_masks(esp_document_get_library(document), labels);
  esp_driver_press("Separate Touching Objects");
  ESP_WAIT_UNTIL(gtk_switch_get_active(esp_driver_find(GTK_TYPE_SWITCH, "objects")));
  esp_driver_press("Evolve");
  ESP_WAIT_UNTIL(esp_driver_find_text("Finished") != NULL);
  g_assert_nonnull(esp_graph_find(esp_document_get_graph(document), "count"));
  g_assert_cmpfloat(esp_evolution_get_state(window->evolution)->training_object_f1, >, 0.9);

  evolve_on_the_command_line(images, labels, output);
  g_autoptr(EspProject) project = esp_project_load(output, esp_operators(), NULL);
  g_autofree char *expected = esp_scenes_text(project->graph);
  g_autofree char *actual = esp_scenes_text(esp_evolution_get_best(window->evolution));
  g_assert_cmpstr(actual, ==, expected);
  esp_test_window_close(window);
}

int main(int argc, char **argv) {
  esp_desktop_start();
  esp_test_app_init(&argc, &argv);
  g_test_add_func("/objects/same-as-command-line", test_same_as_command_line);
  return esp_test_app_run();
}
