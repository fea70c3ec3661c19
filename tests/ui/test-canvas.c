/* The canvas and the inspector in the real window, driven with the pointer and the keys. */
#include "canvas/glimpse.h"
#include "desktop.h"
#include "driver.h"
#include "editing.h"
#include "inspector/inspector.h"
#include "inspector/matrix-grid.h"
#include "model/merge.h"
#include "ops/catalog.h"

static GtkWidget *tile(const Fixture *fixture, const char *id) {
  return GTK_WIDGET(esp_canvas_find_node(fixture->canvas, id));
}

static guint count_selected(const Fixture *fixture) {
  g_autoptr(GPtrArray) nodes = esp_document_list_selected(fixture->document);
  return nodes->len;
}

static void press(const Fixture *fixture, const char *keys) {
  esp_driver_key(fixture->window, keys);
}

/* Puts a node into the wire that ends in the output. */
static void append_by_keys(const Fixture *fixture, const char *id) {
  select_node(fixture, "output");
  press(fixture, "shift+w a");
  pick_operator(fixture, id);
  ESP_WAIT_UNTIL(is_wired(fixture, id, "output", 0));
}

/* Saves with the keys, and returns the text of the file. */
static char *save(const Fixture *fixture) {
  press(fixture, "ctrl+s");
  if (esp_document_get_path(fixture->document) == NULL) {
    static guint files;
    g_autofree char *name = g_strdup_printf("saved-%u.espalier", ++files);
    g_autofree char *path = esp_desktop_path(name);
    esp_driver_choose(path);
  }
  ESP_WAIT_UNTIL(esp_document_get_path(fixture->document) != NULL &&
                 !esp_document_is_modified(fixture->document));
  char *text = NULL;
  g_assert_true(g_file_get_contents(esp_document_get_path(fixture->document), &text, NULL, NULL));
  return text;
}

static EspProject *save_and_read(const Fixture *fixture) {
  g_autofree char *text = save(fixture);
  g_autoptr(GError) error = NULL;
  EspProject *project = esp_project_from_text(text, -1, NULL, esp_operators(), &error);
  g_assert_no_error(error);
  return project;
}

/* `expected` lists the ids on the way from the input to the output. */
static void assert_saved_chain(const Fixture *fixture, const char *expected) {
  g_autoptr(EspProject) saved = save_and_read(fixture);
  g_autoptr(GString) chain = g_string_new("output");
  for (const EspNode *at = esp_graph_find(saved->graph, "output")->sources[0].node; at != NULL;
       at = at->sources[0].node)
    g_string_prepend(g_string_prepend_c(chain, ' '), at->id);
  g_assert_cmpstr(chain->str, ==, expected);
}

static const char *glimpse_text(const Fixture *fixture, const char *id) {
  GtkWidget *glimpse = esp_driver_find_within(tile(fixture, id), ESP_TYPE_GLIMPSE);
  GtkInscription *text =
      glimpse != NULL ? esp_driver_find_within(glimpse, GTK_TYPE_INSCRIPTION) : NULL;
  return text != NULL && gtk_inscription_get_text(text) != NULL ? gtk_inscription_get_text(text)
                                                                : "";
}

static gpointer find_control(GType type) {
  GtkWidget *rows = esp_driver_find(GTK_TYPE_LIST_BOX, "rows");
  return esp_driver_find_within(GTK_WIDGET(gtk_list_box_get_row_at_index(GTK_LIST_BOX(rows), 0)),
                                type);
}

/* Each of the five nodes arrives in another way. */
static void test_chain(Fixture *fixture, gconstpointer data) {
  esp_driver_click(esp_driver_find(GTK_TYPE_TOGGLE_BUTTON, "enlarge_button"));
  add_node(fixture, "gaussian");
  esp_driver_drag(tile(fixture, "gaussian"), dot(fixture, "input", TRUE, 0), 12, 0.5f);
  ESP_WAIT_UNTIL(is_wired(fixture, "input", "gaussian", 0) &&
                 is_wired(fixture, "gaussian", "output", 0));

  esp_driver_drag(dot(fixture, "gaussian", TRUE, 0), fixture->canvas, 0.3f, 0.7f);
  await_palette();
  g_assert_nonnull(esp_driver_find_text("Operators that fit"));
  pick_operator(fixture, "sobel");

  press(fixture, "w Return");
  pick_operator(fixture, "negative");

  add_node(fixture, "threshold");
  press(fixture, "r");
  wire(fixture, "negative", "threshold", 0);

  select_node(fixture, "threshold");
  press(fixture, "w Right");
  ESP_WAIT_UNTIL(esp_driver_find_text("To “Result” of “Output”") != NULL);
  press(fixture, "Return");
  ESP_WAIT_UNTIL(is_wired(fixture, "threshold", "output", 0));

  select_node(fixture, "threshold");
  press(fixture, "shift+w a");
  pick_operator(fixture, "median");
  assert_saved_chain(fixture, "input gaussian sobel negative median threshold output");
  ESP_WAIT_UNTIL(g_str_has_suffix(glimpse_text(fixture, "median"), "s"));
  g_assert_true(g_str_has_prefix(glimpse_text(fixture, "median"), "320×240\n"));
}

static void test_undo(Fixture *fixture, gconstpointer data) {
  g_autoptr(GPtrArray) states = g_ptr_array_new_with_free_func(g_free);
  g_ptr_array_add(states, save(fixture));
  append_by_keys(fixture, "gaussian");
  g_ptr_array_add(states, save(fixture));
  GtkWidget *slider = find_control(GTK_TYPE_SCALE);
  esp_driver_drag(slider, slider, 0.8f, 0.5f);
  g_ptr_array_add(states, save(fixture));
  esp_driver_drag(tile(fixture, "gaussian"), fixture->canvas, 0.5f, 0.8f);
  g_ptr_array_add(states, save(fixture));
  static const char *const edits[] = {"b", "l", "ctrl+d", "ctrl+g", "Return", "r", "Delete"};
  for (gsize i = 0; i < G_N_ELEMENTS(edits); i++) {
    press(fixture, edits[i]);
    g_ptr_array_add(states, save(fixture));
  }

  for (guint i = states->len - 1; i > 0; i--) {
    g_assert_cmpstr(states->pdata[i], !=, states->pdata[i - 1]);
    press(fixture, "ctrl+z");
    g_autofree char *text = save(fixture);
    g_assert_cmpstr(text, ==, states->pdata[i - 1]);
  }
  g_assert_null(esp_document_get_undo_label(fixture->document));
  for (guint i = 1; i < states->len; i++) {
    press(fixture, "ctrl+shift+z");
    g_autofree char *text = save(fixture);
    g_assert_cmpstr(text, ==, states->pdata[i]);
  }
}

static void test_refusals(Fixture *fixture, gconstpointer data) {
  append_by_keys(fixture, "gaussian");
  append_by_keys(fixture, "negative");
  esp_driver_drag(dot(fixture, "negative", TRUE, 0), dot(fixture, "gaussian", FALSE, 0), 0.5f,
                  0.5f);
  ESP_WAIT_UNTIL(esp_driver_find_text("“Negative” depends on “Gaussian") != NULL);
  esp_driver_drag(dot(fixture, "input", TRUE, 0),
                  dot(fixture, "gaussian", FALSE, ESP_PARAM_SOCKET(0)), 0.5f, 0.5f);
  ESP_WAIT_UNTIL(esp_driver_find_text("“Input” gives an image, but “Scale” of") != NULL);
  assert_saved_chain(fixture, "input gaussian negative output");
}

static void test_clipboard(Fixture *fixture, gconstpointer data) {
  append_by_keys(fixture, "gaussian");
  append_by_keys(fixture, "negative");
  esp_driver_sweep(fixture->canvas, "shift", (graphene_point_t){0.35f, 0.02f},
                   (graphene_point_t){0.65f, 0.5f});
  ESP_WAIT_UNTIL(count_selected(fixture) == 2);
  press(fixture, "ctrl+c");

  Fixture other = {0};
  open_demo(&other, NULL);
  select_node(&other, "input");
  press(&other, "ctrl+v");
  ESP_WAIT_UNTIL(node(&other, "negative") != NULL);
  g_autoptr(EspProject) saved = save_and_read(&other);
  g_assert_cmpuint(saved->graph->nodes->len, ==, 4);
  g_assert_cmpstr(esp_graph_find(saved->graph, "negative")->sources[0].node->id, ==, "gaussian");
  ESP_WAIT_UNTIL(g_str_has_prefix(glimpse_text(&other, "gaussian"), "Needs a wire"));
  close_window(&other, NULL);
}

static void test_groups(Fixture *fixture, gconstpointer data) {
  append_by_keys(fixture, "gaussian");
  append_by_keys(fixture, "negative");
  press(fixture, "shift+Left ctrl+g F2");
  esp_driver_type(fixture->window, "Soft <b>");
  press(fixture, "Escape l Return");
  ESP_WAIT_UNTIL(tile(fixture, "gaussian") == tile(fixture, "negative"));
  ESP_WAIT_UNTIL(g_str_has_suffix(glimpse_text(fixture, "gaussian"), "s"));
  g_autoptr(EspProject) saved = save_and_read(fixture);
  for (guint i = 0; i < saved->graph->nodes->len; i++) {
    const EspNode *member = saved->graph->nodes->pdata[i];
    const gboolean grouped = member->op->category != ESP_CATEGORY_TERMINAL;
    g_assert_cmpstr(member->group, ==, grouped ? "Soft <b>" : NULL);
    g_assert_true(member->collapsed == grouped && member->locked == grouped);
  }
  press(fixture, "Delete");
  ESP_WAIT_UNTIL(node(fixture, "gaussian") == NULL && node(fixture, "negative") == NULL);
  press(fixture, "ctrl+z");
  ESP_WAIT_UNTIL(count_selected(fixture) == 2);
  esp_driver_click_at(tile(fixture, "gaussian"), 0.9f, 0.1f);
  ESP_WAIT_UNTIL(tile(fixture, "gaussian") != tile(fixture, "negative"));
}

static void test_inspector(Fixture *fixture, gconstpointer data) {
  append_by_keys(fixture, "convolve");
  /* The last field of the grid is the bottom right cell. */
  esp_driver_click(esp_driver_find_within(find_control(ESP_TYPE_MATRIX_GRID), GTK_TYPE_ENTRY));
  press(fixture, "ctrl+a 7");
  append_by_keys(fixture, "crop");
  esp_driver_click_at(find_control(GTK_TYPE_SPIN_BUTTON), 0.2f, 0.5f);
  press(fixture, "ctrl+a 1 2 period 4 Return");
  esp_driver_press("Lock");
  ESP_WAIT_UNTIL(node(fixture, "crop")->locked);
  g_autoptr(EspProject) saved = save_and_read(fixture);
  g_assert_cmpstr(esp_graph_find(saved->graph, "convolve")->values[0].text, ==,
                  "0,-1,0;-1,5,-1;0,-1,7");
  g_assert_cmpfloat(esp_graph_find(saved->graph, "crop")->values[0].number, ==, 12);
  g_assert_true(esp_graph_find(saved->graph, "crop")->locked);

  append_by_keys(fixture, "subtract");
  esp_driver_drag(dot(fixture, "input", TRUE, 0), dot(fixture, "subtract", FALSE, 1), 0.5f, 0.5f);
  ESP_WAIT_UNTIL(g_str_has_prefix(glimpse_text(fixture, "subtract"), "Its inputs differ in size"));
  g_assert_false(gtk_widget_has_css_class(tile(fixture, "output"), "faulty"));
}

static void test_untouched_field(Fixture *fixture, gconstpointer data) {
  const EspParamValue sigma = {.number = 1.2345678f};
  add_node(fixture, "gaussian");
  g_assert_true(esp_document_set_value(fixture->document, "gaussian", 0, &sigma, NULL));
  GtkWidget *field = find_control(GTK_TYPE_SPIN_BUTTON);
  esp_driver_click_at(field, 0.2f, 0.5f);
  ESP_WAIT_UNTIL(gtk_widget_get_focus_child(field) != NULL);
  press(fixture, "Tab");
  ESP_WAIT_UNTIL(gtk_widget_get_focus_child(field) == NULL);
  g_assert_cmpfloat(node(fixture, "gaussian")->values[0].number, ==, sigma.number);
}

static void add_grouped_output(EspGraph *graph, const char *name) {
  EspNode *output = esp_graph_add(graph, &esp_operator_output);
  g_assert_true(esp_node_set(output, 0, &(EspParamValue){.text = (char *)name}, NULL));
  output->group = g_strdup(name);
}

static void test_pasted_names(void) {
  g_autoptr(EspGraph) target = esp_graph_new();
  g_autoptr(EspGraph) source = esp_graph_new();
  add_grouped_output(target, "a");
  add_grouped_output(source, "a");
  add_grouped_output(source, "a-2");
  g_autoptr(GPtrArray) copies = esp_graph_merge(target, source, 0);
  for (guint i = 0; i < 2; i++) {
    const EspNode *copy = copies->pdata[i];
    g_assert_cmpstr(copy->group, ==, i == 0 ? "a-3" : "a-2");
    g_assert_cmpstr(esp_output_name(copy), ==, copy->group);
  }
}

int main(int argc, char **argv) {
  esp_desktop_start();
  esp_test_app_init(&argc, &argv);

  g_test_add("/canvas/chain", Fixture, NULL, open_demo, test_chain, close_window);
  g_test_add("/canvas/undo", Fixture, NULL, open_demo, test_undo, close_window);
  g_test_add("/canvas/refusals", Fixture, NULL, open_demo, test_refusals, close_window);
  g_test_add("/canvas/clipboard", Fixture, NULL, open_demo, test_clipboard, close_window);
  g_test_add("/canvas/groups", Fixture, NULL, open_demo, test_groups, close_window);
  g_test_add("/canvas/inspector", Fixture, NULL, open_demo, test_inspector, close_window);
  g_test_add("/canvas/untouched-field", Fixture, NULL, open_demo, test_untouched_field,
             close_window);
  g_test_add_func("/canvas/pasted-names", test_pasted_names);
  return esp_test_app_run();
}
