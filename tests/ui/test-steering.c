/* Running and steering searches in the real window. Each case ends by reading the saved file. */
#include <math.h>

#include "app.h"
#include "desktop.h"
#include "driver.h"
#include "evolve/candidate-card.h"
#include "evolve/favour-row.h"
#include "evolve/pareto-plot.h"
#include "labels/paint-tools.h"
#include "ops/catalog.h"
#include "preview/image-view.h"
#include "window/window-private.h"

#define STAGED_BROOD 32   /* programs in a generation */
#define CLASSIC_BROOD 200 /* on the first level */

typedef struct {
  EspWindow *window;
  EspDocument *document;
  char *path; /* of the saved file */
} Fixture;

static void open_demo(Fixture *fixture, gconstpointer data) {
  fixture->window = esp_test_window_open_demo();
  fixture->document = esp_window_get_document(fixture->window);
  g_autofree char *case_name = g_path_get_basename(g_test_get_path());
  g_autofree char *name = g_strconcat(case_name, ".espalier", NULL);
  fixture->path = esp_desktop_path(name);
  /* No search may end before it is stopped. */
  esp_driver_pick("Standard", "10 minutes");
}

static void close_window(Fixture *fixture, gconstpointer data) {
  g_free(fixture->path);
  esp_test_window_close(fixture->window);
}

/* Saves the document, and reads its graph back from the file. */
static EspGraph *save(const Fixture *fixture) {
  ESP_WAIT_UNTIL(esp_document_is_modified(fixture->document));
  const gboolean named = esp_document_get_path(fixture->document) != NULL;
  esp_driver_key(fixture->window, "ctrl+s");
  if (!named)
    esp_driver_choose(fixture->path);
  ESP_WAIT_UNTIL(!esp_document_is_modified(fixture->document));
  g_autoptr(GError) error = NULL;
  g_autoptr(EspProject) saved = esp_project_load(fixture->path, esp_operators(), &error);
  g_assert_no_error(error);
  return esp_graph_copy(saved->graph);
}

static void describe_node(GString *text, const EspNode *node, gboolean values) {
  g_string_append_printf(text, "%s %s", node->id, node->op->id);
  for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++) {
    if (node->sources[socket].node != NULL)
      g_string_append_printf(text, " %u<%s", socket, node->sources[socket].node->id);
  }
  for (guint i = 0; values && i < esp_operator_count_params(node->op); i++) {
    g_autofree char *value = esp_param_to_text(&node->op->params[i], &node->values[i]);
    g_string_append_printf(text, " %s", value);
  }
  g_string_append_c(text, '\n');
}

/* What the graph computes, without its looks. */
static char *describe(const EspGraph *graph, gboolean values) {
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(graph);
  g_autoptr(GPtrArray) nodes = esp_graph_sort((EspNode *const *)outputs->pdata, outputs->len);
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < nodes->len; i++)
    describe_node(text, nodes->pdata[i], values);
  return g_string_free(text, FALSE);
}

static gboolean are_alike(const EspGraph *a, const EspGraph *b, gboolean values) {
  g_autofree char *first = describe(a, values);
  g_autofree char *second = describe(b, values);
  return g_str_equal(first, second);
}

static void assert_saves_as(const Fixture *fixture, const EspGraph *expected) {
  g_autoptr(EspGraph) saved = save(fixture);
  g_autofree char *actual_text = describe(saved, TRUE);
  g_autofree char *expected_text = describe(expected, TRUE);
  g_assert_cmpstr(actual_text, ==, expected_text);
}

static const EspEvolveState *state(const Fixture *fixture) {
  return esp_evolution_get_state(fixture->window->evolution);
}

static void await_evaluations(const Fixture *fixture, guint more) {
  ESP_WAIT_UNTIL(state(fixture) != NULL);
  const guint64 enough = state(fixture)->evaluations + more;
  ESP_WAIT_UNTIL(state(fixture)->evaluations >= enough);
}

/* Of the gallery or the grid, whichever is on screen. */
static EspCandidateCard *card(int index) {
  GtkWidget *grid = gtk_widget_get_parent(esp_driver_find(ESP_TYPE_CANDIDATE_CARD, NULL));
  return ESP_CANDIDATE_CARD(gtk_grid_get_child_at(GTK_GRID(grid), index % 3, index / 3));
}

static EspCandidate *hold_candidate(int index) {
  return esp_candidate_ref(esp_candidate_card_get_candidate(card(index)));
}

static void await_card(int index) {
  ESP_WAIT_UNTIL(esp_driver_find(ESP_TYPE_CANDIDATE_CARD, NULL) != NULL &&
                 esp_candidate_card_get_candidate(card(index)) != NULL);
  GtkPicture *picture = esp_driver_find_within(GTK_WIDGET(card(index)), GTK_TYPE_PICTURE);
  g_assert_nonnull(gtk_picture_get_paintable(picture));
}

static void await_canvas(const Fixture *fixture) {
  ESP_WAIT_UNTIL(gtk_widget_get_mapped(GTK_WIDGET(fixture->window->editor)));
}

static void open_card(const Fixture *fixture, int index) {
  /* The search goes from the last child, which is the button that opens. */
  esp_driver_click(esp_driver_find_within(GTK_WIDGET(card(index)), GTK_TYPE_BUTTON));
  await_canvas(fixture);
}

static void star_card(int index) {
  esp_driver_click(card(index));
  ESP_WAIT_UNTIL(esp_candidate_card_is_starred(card(index)));
}

static void pause_search(void) {
  esp_driver_press("Pause");
  ESP_WAIT_UNTIL(esp_driver_find_text("Paused") != NULL);
}

static void stop_search(void) {
  esp_driver_press("Stop");
  ESP_WAIT_UNTIL(esp_driver_find_text("Stopped") != NULL);
}

static EspParetoPlot *show_plot(const Fixture *fixture) {
  esp_driver_key(fixture->window, "F6");
  ESP_WAIT_UNTIL(esp_driver_find(ESP_TYPE_PARETO_PLOT, NULL) != NULL);
  return esp_driver_find(ESP_TYPE_PARETO_PLOT, NULL);
}

/* The two ends of the Pareto front. */
static const EspCandidate *find_extreme(const GPtrArray *history, gboolean smallest) {
  const EspCandidate *found = history->pdata[0];
  for (guint i = 1; i < history->len; i++) {
    const EspCandidate *other = history->pdata[i];
    const double by_size = (double)found->operators - other->operators;
    const double by_dice = other->validation - found->validation;
    const double first = smallest ? by_size : by_dice;
    if (first != 0 ? first > 0 : (smallest ? by_dice : by_size) > 0)
      found = other;
  }
  return found;
}

static void test_export_meanwhile(Fixture *fixture, gconstpointer data) {
  g_autofree char *path = esp_desktop_path("shown.png");
  esp_driver_press("Evolve");
  ESP_WAIT_UNTIL(esp_driver_find_text("Best So Far") != NULL);
  pause_search();
  esp_driver_key(fixture->window, "ctrl+e");
  ESP_WAIT_UNTIL(esp_driver_find_text("Best So Far") == NULL);
  esp_driver_choose(path);
  ESP_WAIT_UNTIL(esp_driver_find_text("Exported") != NULL);
  stop_search();
}

static void test_pause_and_resume(Fixture *fixture, gconstpointer data) {
  esp_driver_press("Evolve");
  await_card(0);
  pause_search();
  open_card(fixture, 0);
  g_autoptr(EspGraph) early = save(fixture);
  g_assert_cmpuint(esp_graph_count_operators(early), >, 0);

  /* The generation that was under way may yet be reported. */
  const guint64 paused_at = state(fixture)->evaluations;
  show_plot(fixture);
  esp_driver_press("Canvas");
  esp_driver_press("Candidates");
  g_assert_cmpuint(state(fixture)->evaluations, <=, paused_at + STAGED_BROOD);

  esp_driver_press("Resume");
  await_evaluations(fixture, 3 * STAGED_BROOD);
  g_assert_cmpfloat(esp_evolution_get_rate(fixture->window->evolution), >, 0);
  ESP_WAIT_UNTIL(esp_library_has_scores(esp_document_get_library(fixture->document)));
  pause_search();
  stop_search();
  assert_saves_as(fixture, state(fixture)->best);
}

static void note_opened(const EspCandidate **opened, const EspCandidate *candidate) {
  *opened = candidate;
}

static void test_open_from_plot(Fixture *fixture, gconstpointer data) {
  esp_driver_press("Evolve");
  await_evaluations(fixture, 6 * STAGED_BROOD);
  stop_search();

  EspParetoPlot *plot = show_plot(fixture);
  while (!gtk_widget_is_focus(GTK_WIDGET(plot)))
    esp_driver_key(plot, "Tab");
  /* A resting pointer does not interfere, even when the layout changes under it. */
  esp_driver_point(plot, 0.99f, 0.99f);
  esp_driver_key(plot, "End Home");
  gtk_widget_queue_resize(GTK_WIDGET(plot));
  esp_driver_key(plot, "shift");
  const EspCandidate *smallest = find_extreme(state(fixture)->history, TRUE);
  const EspCandidate *pointed = esp_pareto_plot_get_pointed(plot);
  g_assert_cmpuint(pointed->operators, ==, smallest->operators);
  g_assert_cmpfloat(pointed->validation, ==, smallest->validation);
  esp_driver_key(plot, "Return");
  await_canvas(fixture);
  assert_saves_as(fixture, pointed->graph);

  show_plot(fixture);
  const EspCandidate *best = find_extreme(state(fixture)->history, FALSE);
  const graphene_point_t at = esp_pareto_plot_locate(plot, best);
  const EspCandidate *opened = NULL;
  const gulong handler = g_signal_connect_swapped(fixture->window->search_page, "opened",
                                                  G_CALLBACK(note_opened), &opened);
  esp_driver_click_at(plot, at.x / (float)gtk_widget_get_width(GTK_WIDGET(plot)),
                      at.y / (float)gtk_widget_get_height(GTK_WIDGET(plot)));
  await_canvas(fixture);
  g_signal_handler_disconnect(fixture->window->search_page, handler);
  /* Dots may lie closer together than the pointer can tell. */
  g_assert_cmpuint(opened->operators, ==, best->operators);
  g_assert_cmpfloat_with_epsilon(opened->validation, best->validation, 0.02);
  assert_saves_as(fixture, opened->graph);
}

static const EspOperator *find_primitive(const EspGraph *graph, const EspOperator *wanted) {
  for (guint i = 0; i < graph->nodes->len; i++) {
    const EspOperator *op = ((const EspNode *)graph->nodes->pdata[i])->op;
    if (wanted != NULL ? op == wanted : esp_preset_uses(ESP_PRESET_CLASSIC, op))
      return op;
  }
  return NULL;
}

static void ban(const EspOperator *op) {
  esp_driver_click(esp_driver_find(GTK_TYPE_MENU_BUTTON, "favours_button"));
  ESP_WAIT_UNTIL(esp_driver_find(ESP_TYPE_FAVOUR_ROW, NULL) != NULL);
  GtkEditable *search = esp_driver_find(GTK_TYPE_SEARCH_ENTRY, NULL);
  esp_driver_type(search, op->id);
  ESP_WAIT_UNTIL(g_str_equal(gtk_editable_get_text(search), op->id));
  GtkWidget *row = esp_driver_find(ESP_TYPE_FAVOUR_ROW, NULL);
  while (!ESP_IS_FAVOUR_ROW(row) || esp_favour_row_get_operator(ESP_FAVOUR_ROW(row)) != op)
    row = gtk_widget_get_prev_sibling(row);
  esp_driver_click(gtk_widget_get_prev_sibling(esp_driver_find_within(row, GTK_TYPE_BUTTON)));
  ESP_WAIT_UNTIL(esp_driver_find_text("1 banned, 0 favoured") != NULL);
  esp_driver_click_at(search, 0.5f, 0.5f);
  esp_driver_key(search, "Escape");
  ESP_WAIT_UNTIL(esp_driver_find(ESP_TYPE_FAVOUR_ROW, NULL) == NULL);
}

static void test_ban(Fixture *fixture, gconstpointer data) {
  esp_driver_press("Staged");
  esp_driver_press("Classic");
  ESP_WAIT_UNTIL(esp_driver_find_text("Staged") == NULL);
  esp_driver_press("Evolve");
  ESP_WAIT_UNTIL(state(fixture) != NULL && find_primitive(state(fixture)->best, NULL) != NULL);
  g_assert_cmpuint(state(fixture)->nodes->len, ==, 7);
  const EspOperator *op = find_primitive(state(fixture)->best, NULL);
  pause_search();
  ban(op);
  esp_driver_press("Resume");
  await_evaluations(fixture, 3 * CLASSIC_BROOD);
  stop_search();
  g_autoptr(EspGraph) saved = save(fixture);
  g_assert_cmpuint(esp_graph_count_operators(saved), >, 0);
  g_assert_null(find_primitive(saved, op));
}

static gboolean leads(const Fixture *fixture, const EspCandidate *candidate) {
  const GPtrArray *leaders = state(fixture)->leaders;
  for (guint i = 0; i < leaders->len; i++) {
    if (((const EspCandidate *)leaders->pdata[i])->id == candidate->id)
      return TRUE;
  }
  return FALSE;
}

static void test_star(Fixture *fixture, gconstpointer data) {
  const int last = ESP_LEADERS - 1;
  esp_driver_press("Evolve");
  await_card(last);
  star_card(last);
  g_autoptr(EspCandidate) starred = hold_candidate(last);
  /* Away from the gallery, which holds still under the pointer. */
  esp_driver_press("Evolution");
  ESP_WAIT_UNTIL(!leads(fixture, starred));
  ESP_WAIT_UNTIL(leads(fixture, esp_candidate_card_get_candidate(card(0))));
  open_card(fixture, last);
  assert_saves_as(fixture, starred->graph);
  stop_search();
}

static void test_paint_meanwhile(Fixture *fixture, gconstpointer data) {
  EspLibrary *library = esp_document_get_library(fixture->document);
  esp_driver_press("synthetic-lawn-08.png");
  ESP_WAIT_UNTIL(!esp_image_item_has_mask(esp_library_get_current(library)));
  EspImageItem *item = esp_library_get_current(library);
  esp_driver_press("Evolve");
  ESP_WAIT_UNTIL(esp_library_has_scores(library));
  g_assert_true(isnan(esp_image_item_get_score(item)));

  esp_driver_press("Paint");
  ESP_WAIT_UNTIL(esp_driver_find(ESP_TYPE_PAINT_TOOLS, NULL) != NULL &&
                 esp_paint_tools_is_ready(esp_driver_find(ESP_TYPE_PAINT_TOOLS, NULL)));
  esp_driver_stroke(esp_driver_find(ESP_TYPE_IMAGE_VIEW, NULL), (graphene_point_t){0.45f, 0.45f},
                    (graphene_point_t){0.55f, 0.55f});
  ESP_WAIT_UNTIL(!isnan(esp_image_item_get_score(item)));
  g_assert_cmpuint(state(fixture)->datasets, >, 0);
  stop_search();
  assert_saves_as(fixture, state(fixture)->best);
}

static void await_generation(const char *title) {
  ESP_WAIT_UNTIL(esp_driver_find_text(title) != NULL);
  await_card(4);
}

static void test_choose(Fixture *fixture, gconstpointer data) {
  esp_library_set_masks(esp_document_get_library(fixture->document), NULL);
  ESP_WAIT_UNTIL(esp_driver_find_text("No Examples Yet") != NULL);
  esp_driver_press("Evolve");
  esp_driver_press("Choose by Eye");
  await_generation("Generation 1");
  star_card(4);
  g_autoptr(EspCandidate) parent = hold_candidate(4);
  esp_driver_press("Breed");
  await_generation("Generation 2");
  g_assert_true(esp_candidate_card_get_candidate(card(0)) == parent);

  esp_driver_key(fixture->window, "BackSpace");
  await_generation("Generation 1");
  g_assert_true(esp_candidate_card_is_starred(card(4)));
  esp_driver_key(fixture->window, "b");
  await_generation("Generation 2");
  esp_driver_key(fixture->window, "Right space");
  ESP_WAIT_UNTIL(esp_candidate_card_is_starred(card(1)));
  g_autoptr(EspCandidate) child = hold_candidate(1);
  g_assert_false(are_alike(child->graph, parent->graph, TRUE));
  esp_driver_press("Keep");
  await_canvas(fixture);
  assert_saves_as(fixture, child->graph);
}

static void select_node(const Fixture *fixture, const char *id) {
  EspCanvas *canvas = esp_editor_get_canvas(fixture->window->editor);
  ESP_WAIT_UNTIL(esp_canvas_find_node(canvas, id) != NULL);
  esp_driver_click(esp_driver_find(GTK_TYPE_BUTTON, "fit_button"));
  esp_driver_click_at(esp_canvas_find_node(canvas, id), 0.5f, 0.15f);
  ESP_WAIT_UNTIL(esp_document_get_selection(fixture->document).node ==
                 esp_document_find(fixture->document, id));
}

/* Types the threshold of the evolved pipeline's last node. */
static void set_threshold(const Fixture *fixture, const char *keys, float value) {
  select_node(fixture, "classify");
  ESP_WAIT_UNTIL(esp_driver_find(GTK_TYPE_LIST_BOX, "rows") != NULL);
  GtkListBox *rows = esp_driver_find(GTK_TYPE_LIST_BOX, "rows");
  GtkWidget *row = GTK_WIDGET(gtk_list_box_get_row_at_index(rows, 0));
  esp_driver_click_at(esp_driver_find_within(row, GTK_TYPE_SPIN_BUTTON), 0.2f, 0.5f);
  esp_driver_key(fixture->window, "ctrl+a");
  esp_driver_key(fixture->window, keys);
  ESP_WAIT_UNTIL(esp_document_find(fixture->document, "classify")->values[0].number == value);
}

static void evolve_briefly(const Fixture *fixture) {
  esp_driver_press("Evolve");
  await_evaluations(fixture, 3 * STAGED_BROOD);
  stop_search();
  await_canvas(fixture);
}

static void await_improvement(const Fixture *fixture, const EspGraph *start) {
  ESP_WAIT_UNTIL(esp_driver_find(GTK_TYPE_BUTTON, "stop_button") != NULL);
  ESP_WAIT_UNTIL(state(fixture) != NULL && !are_alike(state(fixture)->best, start, TRUE));
}

static void test_evolve_on(Fixture *fixture, gconstpointer data) {
  evolve_briefly(fixture);
  /* So poor a threshold would be the first thing to change, were it not locked. */
  set_threshold(fixture, "1 period 5 Return", 1.5f);
  select_node(fixture, "classify");
  esp_driver_key(fixture->window, "l");
  ESP_WAIT_UNTIL(esp_document_find(fixture->document, "classify")->locked);
  g_autoptr(EspGraph) edited = save(fixture);

  esp_driver_click_at(fixture->window->evolve_button, 0.9f, 0.5f);
  esp_driver_press("Evolve From Here");
  await_improvement(fixture, edited);
  stop_search();
  g_assert_nonnull(esp_driver_find_text("The evolved pipeline is on the canvas"));
  g_autoptr(EspGraph) evolved = save(fixture);
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(evolved);
  const EspNode *locked = esp_graph_find(evolved, "classify");
  g_assert_cmpuint(outputs->len, ==, 1);
  g_assert_true(((const EspNode *)outputs->pdata[0])->sources[0].node == locked);
  g_assert_true(locked->locked);
  g_assert_cmpfloat(locked->values[0].number, ==, 1.5f);
  g_assert_false(are_alike(evolved, edited, TRUE));
  g_assert_true(are_alike(evolved, state(fixture)->best, TRUE));
}

static void test_tune_while_editing(Fixture *fixture, gconstpointer data) {
  evolve_briefly(fixture);
  set_threshold(fixture, "1 period 5 Return", 1.5f);
  g_autoptr(EspGraph) start = save(fixture);
  esp_driver_key(fixture->window, "ctrl+t");
  await_improvement(fixture, start);
  esp_driver_press("Canvas");
  set_threshold(fixture, "2 period 5 Return", 2.5f);
  esp_driver_press("Stop");
  ESP_WAIT_UNTIL(esp_driver_find_text("The evolved pipeline replaced your edits") != NULL);
  g_autoptr(EspGraph) tuned = save(fixture);
  g_assert_true(are_alike(tuned, start, FALSE));
  g_assert_true(are_alike(tuned, state(fixture)->best, TRUE));

  esp_driver_press("Undo");
  esp_graph_find(start, "classify")->values[0].number = 2.5f;
  assert_saves_as(fixture, start);
}

int main(int argc, char **argv) {
  static const struct {
    const char *path;
    void (*run)(Fixture *fixture, gconstpointer data);
  } cases[] = {
      {"/steering/pause-and-resume", test_pause_and_resume},
      {"/steering/open-from-plot", test_open_from_plot},
      {"/steering/export-meanwhile", test_export_meanwhile},
      {"/steering/ban", test_ban},
      {"/steering/star", test_star},
      {"/steering/choose", test_choose},
      {"/steering/evolve-on", test_evolve_on},
      {"/steering/tune-while-editing", test_tune_while_editing},
      /* Last, since its strokes stay beside the demo's images. */
      {"/steering/paint-meanwhile", test_paint_meanwhile},
  };
  esp_desktop_start();
  esp_test_app_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
    g_test_add(cases[i].path, Fixture, NULL, open_demo, cases[i].run, close_window);
  return esp_test_app_run();
}
