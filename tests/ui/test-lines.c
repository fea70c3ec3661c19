/* The Line Segments template and the Lines view. */
#include "app.h"
#include "desktop.h"
#include "driver.h"
#include "geometry/polygons.h"
#include "subjects/figure.h"
#include "support.h"

static void await_text(const char *text) {
  ESP_WAIT_UNTIL(esp_driver_find_text(text) != NULL);
}

/* Waits for the count that `pipeline` gives, and compares the exported file with the engine's. */
static void check_export(const EspGraph *pipeline, EspImage *image, const char *button,
                         const char *name) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspLines) lines = esp_lines_find(runner, pipeline, image, NULL, NULL);
  g_autofree char *count = g_strdup_printf("%u segments", lines->segments->row_count);
  g_autofree char *notice = g_strdup_printf("Saved “%s”", name);
  await_text(count);
  esp_driver_press(button);
  esp_driver_choose(esp_test_path(name));
  await_text(notice);
  g_autofree char *saved = esp_test_read(esp_test_path(name), NULL);
  g_autofree char *expected =
      g_str_has_suffix(name, ".svg") ? esp_lines_to_svg(lines) : esp_table_to_csv(lines->segments);
  g_assert_cmpstr(saved, ==, expected);
}

static void test_view(void) {
  g_autoptr(EspLines) scene = esp_polygons_new(480, 320, ESP_POLYGON_NOISE, 3);
  g_autoptr(GFile) file = g_file_new_for_path(esp_test_save("shapes.png", scene->picture));
  EspWindow *window = esp_test_window_open();
  EspDocument *document = esp_window_get_document(window);
  esp_window_open(window, &file, 1);
  await_text("shapes.png");
  gtk_widget_activate_action(GTK_WIDGET(window), "win.view", "s", "lines");
  await_text("Using the default pipeline");
  g_autoptr(EspGraph) usual = esp_lines_pipeline_new();
  check_export(usual, scene->picture, "Export CSV…", "sides.csv");

  esp_driver_press("Put It on the Canvas");
  ESP_WAIT_UNTIL(esp_document_find(document, "segments") != NULL);
  esp_driver_press("Lines");
  await_text("Using the pipeline on the canvas");
  GtkWidget *label = GTK_WIDGET(esp_driver_find_text("Least Length"));
  GtkWidget *slider =
      esp_driver_find_within(gtk_widget_get_ancestor(label, GTK_TYPE_LIST_BOX_ROW), GTK_TYPE_SCALE);
  esp_driver_click_at(slider, 0.3f, 0.5f);
  ESP_WAIT_UNTIL(esp_document_find(document, "segments")->values[1].number > 40);
  check_export(esp_document_get_graph(document), scene->picture, "Export SVG…", "sides.svg");

  esp_document_remove(document, "canny");
  ESP_WAIT_UNTIL(esp_driver_find_text("High Threshold") == NULL);
  esp_document_undo(document);
  await_text("High Threshold");
  esp_test_window_close(window);
}

static void test_template(void) {
  EspWindow *window = esp_test_window_open();
  await_text("Computing on");
  esp_driver_press("Line Segments");
  await_text("Demo: these polygons are synthetic");
  esp_driver_press("Lines");
  ESP_WAIT_UNTIL(esp_driver_find(ESP_TYPE_FIGURE, NULL) != NULL);
  GtkLabel *count = esp_driver_find(GTK_TYPE_LABEL, "count");
  g_assert_cmpuint(g_ascii_strtoull(gtk_label_get_text(count), NULL, 10), >, 80);
  esp_test_window_close(window);
}

int main(int argc, char **argv) {
  esp_desktop_start();
  esp_test_app_init(&argc, &argv);
  g_test_add_func("/lines/view", test_view);
  g_test_add_func("/lines/template", test_template);
  return esp_test_app_run();
}
