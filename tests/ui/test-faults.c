/* The real window on a GPU that fails, with the injector linked in, and at the limit of nodes. */
#include "canvas/editor-private.h"
#include "desktop.h"
#include "driver.h"
#include "editing.h"
#include "faults/injector.h"
#include "model/settings.h"
#include "ops/catalog.h"
#include "window/window-private.h"

#define ON_GPU "Computing on " ESP_INJECTOR_GPU_NAME
#define NOTICE ESP_INJECTOR_GPU_NAME " (GPU) failed, so the work goes on with"

/* Each case begins by choosing the GPU, as a person would after a hand-over. */
static void open_on_gpu(Fixture *fixture, gconstpointer data) {
  esp_injector_arm("");
  open_demo(fixture, data);
  g_settings_set_string(esp_settings(), "device", "");
  g_settings_set_string(esp_settings(), "device", ESP_INJECTOR_GPU_NAME);
  ESP_WAIT_UNTIL(esp_driver_find_text(ON_GPU) != NULL && esp_driver_find_text(NOTICE) == NULL);
}

static void await_hand_over(void) {
  ESP_WAIT_UNTIL(esp_driver_find_text(NOTICE) != NULL);
  g_assert_null(esp_driver_find_text(ON_GPU));
  g_assert_true(
      g_str_has_suffix(gtk_label_get_text(esp_driver_find_text("Computing on")), "(CPU)"));
  g_assert_null(esp_driver_find(ADW_TYPE_MESSAGE_DIALOG, NULL));
}

static void test_preview(Fixture *fixture, gconstpointer data) {
  add_node(fixture, "mean");
  esp_injector_arm("gpu:clBuildProgram:1+");
  wire(fixture, "input", "mean", 0);
  await_hand_over();
  ESP_WAIT_UNTIL(esp_driver_find(GTK_TYPE_LABEL, "number") != NULL);
}

static GBytes *export_shown(const Fixture *fixture, const char *name, const char *rules) {
  g_autofree char *path = esp_desktop_path(name);
  g_autofree char *report = g_strdup_printf("Exported “%s”", name);
  esp_driver_key(fixture->window, "ctrl+e");
  esp_injector_arm(rules);
  esp_driver_choose(path);
  ESP_WAIT_UNTIL(esp_driver_find_text(report) != NULL);
  g_autoptr(GFile) file = g_file_new_for_path(path);
  return g_file_load_bytes(file, NULL, NULL, NULL);
}

static void test_export(Fixture *fixture, gconstpointer data) {
  wire_negative(fixture);
  g_autoptr(GBytes) calm = export_shown(fixture, "calm.png", "");
  g_assert_nonnull(esp_driver_find_text(ON_GPU));
  g_autoptr(GBytes) troubled = export_shown(fixture, "troubled.png", "gpu:clFinish:1+");
  await_hand_over();
  g_assert_true(g_bytes_equal(calm, troubled));
}

static guint64 count_evaluations(const Fixture *fixture) {
  return esp_evolution_get_state(fixture->window->evolution)->evaluations;
}

/* The search outlives the GPU, and its best pipeline outlives the CPU. */
static void test_evolution(Fixture *fixture, gconstpointer data) {
  esp_driver_pick("Standard", "10 minutes");
  esp_driver_press("Evolve");
  ESP_WAIT_UNTIL(esp_evolution_get_best(fixture->window->evolution) != NULL);
  esp_injector_arm("gpu:*:1+");
  await_hand_over();
  const guint64 before = count_evaluations(fixture);
  ESP_WAIT_UNTIL(count_evaluations(fixture) > before + 100);

  esp_injector_arm("cpu:*:1+");
  ESP_WAIT_UNTIL(esp_driver_find_text("Could Not Evolve") != NULL);
  g_assert_nonnull(node(fixture, "classify"));
  gtk_window_destroy(esp_driver_find(ADW_TYPE_MESSAGE_DIALOG, NULL));
}

static guint count_nodes(const Fixture *fixture) {
  return esp_document_get_graph(fixture->document)->nodes->len;
}

static void assert_refused(const Fixture *fixture, const char *keys, const char *op) {
  esp_editor_show_notice(fixture->window->editor, NULL);
  ESP_WAIT_UNTIL(esp_driver_find_text("A pipeline may have") == NULL);
  esp_driver_key(fixture->window, keys);
  if (op != NULL) {
    GtkEditable *search = await_palette();
    esp_driver_type(search, op);
    ESP_WAIT_UNTIL(g_str_equal(gtk_editable_get_text(search), op));
    esp_driver_key(search, "Return");
  }
  ESP_WAIT_UNTIL(esp_driver_find_text("A pipeline may have at most 10000 nodes") != NULL);
  g_assert_cmpuint(count_nodes(fixture), ==, ESP_MAX_NODES);
}

static void test_node_limit(Fixture *fixture, gconstpointer data) {
  g_autoptr(EspGraph) graph = esp_graph_new();
  esp_graph_add(graph, esp_operator("negative"));
  while (graph->nodes->len < ESP_MAX_NODES - 1) {
    EspNode *filler = esp_graph_add(graph, esp_operator("add"));
    filler->group = g_strdup("Filler");
  }
  esp_document_load(fixture->document, &(EspProject){.graph = graph}, NULL);
  ESP_WAIT_UNTIL(esp_canvas_find_node(fixture->canvas, "negative") != NULL);
  select_node(fixture, "negative");
  esp_driver_key(fixture->window, "ctrl+d");
  ESP_WAIT_UNTIL(count_nodes(fixture) == ESP_MAX_NODES);

  assert_refused(fixture, "ctrl+d", NULL);
  assert_refused(fixture, "ctrl+c ctrl+v", NULL);
  assert_refused(fixture, "a", "mean");
}

int main(int argc, char **argv) {
  esp_desktop_start();
  esp_test_app_init(&argc, &argv);
  g_test_add("/faults/preview", Fixture, NULL, open_on_gpu, test_preview, close_window);
  g_test_add("/faults/export", Fixture, NULL, open_on_gpu, test_export, close_window);
  g_test_add("/faults/evolution", Fixture, NULL, open_on_gpu, test_evolution, close_window);
  g_test_add("/faults/node-limit", Fixture, NULL, open_on_gpu, test_node_limit, close_window);
  return esp_test_app_run();
}
