#include "window/window-private.h"

#include <glib/gi18n.h>

#include "evolve/score.h"
#include "model/task.h"
#include "widgets.h"
#include "window/dialogs.h"

static gboolean is_showing(EspWindow *self, gpointer page) {
  return gtk_stack_get_visible_child(self->bench) == page;
}

static gboolean is_searching(EspWindow *self) {
  return esp_evolution_get_phase(self->evolution) != ESP_EVOLUTION_IDLE;
}

/* While a search runs, the preview goes with what lies below it: the best pipeline so far with the
 * candidates, and the selected node with the canvas. */
static void show_best(EspWindow *self) {
  if (self->closed)
    return;
  const gboolean watching = is_searching(self) && is_showing(self, self->search_page);
  esp_previewer_set_candidate(self->previewer,
                              watching ? esp_evolution_get_best(self->evolution) : NULL);
}

static void offer_page(EspWindow *self, gpointer page, gboolean offered) {
  if (!offered && is_showing(self, page))
    gtk_stack_set_visible_child_name(self->bench, "canvas");
  gtk_stack_page_set_visible(gtk_stack_get_page(self->bench, page), offered);
}

void esp_window_update_bench(EspWindow *self) {
  if (self->closed)
    return;
  const gboolean searched = is_searching(self) || esp_evolution_get_state(self->evolution) != NULL;
  const gboolean choosing = esp_lineage_is_active(self->lineage);
  const gboolean reported = esp_reporter_get_report(self->reporter) != NULL;
  offer_page(self, self->search_page, searched);
  offer_page(self, self->choose_page, choosing);
  offer_page(self, self->report_page, reported);
  gtk_widget_set_visible(self->bench_switcher, searched || choosing || reported);
  /* To be judged by eye, pictures need all the room there is. */
  const gboolean covered =
      is_showing(self, self->choose_page) || (self->enlarged && is_showing(self, self->editor));
  gtk_widget_set_visible(GTK_WIDGET(self->preview), !covered);
}

void esp_window_update_evolution(EspWindow *self, gboolean can_compute) {
  GtkWidget *widget = GTK_WIDGET(self);
  const EspEvolutionPhase phase = esp_evolution_get_phase(self->evolution);
  const gboolean idle = phase == ESP_EVOLUTION_IDLE;
  const gboolean paused = phase == ESP_EVOLUTION_PAUSED;
  gtk_widget_action_set_enabled(widget, "win.evolve", can_compute && idle);
  gtk_widget_action_set_enabled(widget, "win.evolve-from-here", can_compute && idle);
  gtk_widget_action_set_enabled(widget, "win.tune", can_compute && idle);
  gtk_widget_action_set_enabled(widget, "win.choose", can_compute && idle);
  gtk_widget_action_set_enabled(widget, "win.report", self->has_content && idle);
  gtk_widget_action_set_enabled(widget, "win.show-probability", can_compute && idle);
  gtk_widget_action_set_enabled(widget, "win.pause", paused || phase == ESP_EVOLUTION_RUNNING);
  gtk_widget_action_set_enabled(widget, "win.stop", !idle && phase != ESP_EVOLUTION_STOPPING);
  gtk_widget_set_visible(self->evolve_button, self->has_content && idle);
  gtk_widget_set_visible(self->stop_button, !idle);
  gtk_widget_set_visible(self->pause_button, !idle);
  const char *label = paused ? _("_Resume") : _("_Pause");
  if (g_strcmp0(label, gtk_button_get_label(GTK_BUTTON(self->pause_button))) != 0)
    gtk_button_set_label(GTK_BUTTON(self->pause_button), label);
}

static void on_page_changed(EspWindow *self) {
  esp_window_update_bench(self);
  show_best(self);
}

static void on_evolution_changed(EspWindow *self) {
  if (self->closed)
    return;
  if (!is_searching(self))
    show_best(self);
  esp_window_update_bench(self);
  esp_window_update(self);
}

static void on_document_changed(EspWindow *self, guint changes) {
  if (changes & ESP_CHANGE_GRAPH)
    self->edited_since_search = self->edited_since_lineage = TRUE;
}

/* `edited` says whether the graph is no longer the one that `graph` was evolved from. */
static void land_over(EspWindow *self, const EspGraph *graph, gboolean *edited) {
  const gboolean displaces = *edited;
  esp_document_land_over(self->document, graph);
  *edited = FALSE;
  esp_window_notify(self,
                    displaces ? _("The evolved pipeline replaced your edits; Undo brings them back")
                              : _("The evolved pipeline is on the canvas"),
                    TRUE);
  /* The user may be away when a search ends. */
  if (displaces)
    adw_toast_set_timeout(self->toast, 0);
}

static void land_from_search(EspWindow *self, const EspGraph *graph) {
  if (is_showing(self, self->search_page))
    gtk_stack_set_visible_child_name(self->bench, "canvas");
  if (esp_evolution_get_origin(self->evolution)->from_canvas) {
    land_over(self, graph, &self->edited_since_search);
    return;
  }
  if (!esp_document_has_room(self->document, graph->nodes->len, NULL)) {
    self->edited_since_search = TRUE;
    land_over(self, graph, &self->edited_since_search);
    return;
  }
  const gboolean kept = esp_document_land(self->document, graph);
  esp_window_notify(self,
                    kept ? _("The evolved pipeline is on the canvas, below yours")
                         : _("The evolved pipeline is on the canvas"),
                    TRUE);
}

static void on_finished(EspWindow *self, const GError *error) {
  const EspGraph *best = esp_evolution_get_best(self->evolution);
  if (error == NULL || (esp_error_is_fault(error) && best != NULL))
    land_from_search(self, best);
  if (esp_error_is_cancelled(error))
    esp_window_notify(self, _("Stopped before there was a pipeline"), FALSE);
  else if (error != NULL)
    esp_show_error(GTK_WINDOW(self), _("Could Not Evolve"), error->message);
}

static void on_candidate_opened(EspWindow *self, EspCandidate *candidate) {
  /* The plot lets go of it as soon as its page is hidden. */
  g_autoptr(EspCandidate) held = esp_candidate_ref(candidate);
  land_from_search(self, held->graph);
}

static void on_choice_opened(EspWindow *self, const EspCandidate *candidate) {
  gtk_stack_set_visible_child_name(self->bench, "canvas");
  land_over(self, candidate->graph, &self->edited_since_lineage);
}

static void show_search(EspWindow *self) {
  self->edited_since_search = FALSE;
  gtk_stack_set_visible_child(self->side, GTK_WIDGET(self->evolve_panel));
  gtk_stack_set_visible_child(self->bench, GTK_WIDGET(self->search_page));
}

void esp_window_resume_evolution(EspWindow *self, const EspResume *resume) {
  /* The classic search begins again, and may be stopped before it has caught up. */
  if (resume->preset == ESP_PRESET_CLASSIC && resume->graph != NULL &&
      esp_document_has_room(self->document, resume->graph->nodes->len, NULL))
    esp_document_land(self->document, resume->graph);
  esp_evolution_resume(self->evolution, resume);
  show_search(self);
  /* Whether the recovered graph was edited during the search is not known. */
  self->edited_since_search = TRUE;
}

/* Says why not, if the graph on the canvas cannot be evolved from. */
static gboolean check_start(EspWindow *self) {
  g_autoptr(GError) error = NULL;
  if (esp_score_find_output(esp_document_get_graph(self->document), &error) == NULL)
    esp_show_error(GTK_WINDOW(self), _("Cannot Start From This Pipeline"), error->message);
  return error == NULL;
}

static void choose(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspWindow *self = ESP_WINDOW(widget);
  if (!check_start(self))
    return;
  /* Generations that still descend from the canvas are worth coming back to. */
  if (!esp_lineage_is_active(self->lineage) || self->edited_since_lineage)
    esp_lineage_begin(self->lineage, esp_document_get_graph(self->document),
                      esp_evolve_panel_get_options(self->evolve_panel).seed);
  self->edited_since_lineage = FALSE;
  gtk_stack_set_visible_child(self->bench, GTK_WIDGET(self->choose_page));
}

static void on_offer_answered(EspWindow *self, const char *response) {
  if (g_str_equal(response, "choose")) {
    gtk_widget_activate_action(GTK_WIDGET(self), "win.choose", NULL);
  } else if (g_str_equal(response, "paint")) {
    gtk_stack_set_visible_child_name(self->bench, "canvas");
    gtk_widget_activate_action(GTK_WIDGET(self), "win.paint", NULL);
  }
}

static void offer_ways_without_masks(EspWindow *self) {
  AdwMessageDialog *dialog = ADW_MESSAGE_DIALOG(adw_message_dialog_new(
      GTK_WINDOW(self), _("Show What to Find"),
      _("No image has a mask yet. Paint a few strokes on the objects and on the background, and "
        "evolve again; or steer by eye, choosing the best-looking results from a grid.")));
  adw_message_dialog_add_responses(dialog, "cancel", _("_Cancel"), "choose", _("Choose by _Eye"),
                                   "paint", _("_Paint Labels"), NULL);
  adw_message_dialog_set_response_appearance(dialog, "paint", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response(dialog, "paint");
  adw_message_dialog_set_close_response(dialog, "cancel");
  esp_window_watch(self, dialog, "response", G_CALLBACK(on_offer_answered));
  gtk_window_present(GTK_WINDOW(dialog));
}

static void begin_search(EspWindow *self, const EspEvolveOptions *options) {
  EspLibrary *library = esp_document_get_library(self->document);
  if (esp_library_count_masks(library) == 0 && !esp_library_is_pairing(library)) {
    offer_ways_without_masks(self);
  } else if (options->start == NULL || check_start(self)) {
    esp_evolution_start(self->evolution, options);
    show_search(self);
  }
}

static void evolve(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspWindow *self = ESP_WINDOW(widget);
  const EspEvolveOptions options = esp_evolve_panel_get_options(self->evolve_panel);
  begin_search(self, &options);
}

static void begin_from_canvas(EspWindow *self, EspPreset preset) {
  EspEvolveOptions options = esp_evolve_panel_get_options(self->evolve_panel);
  options.preset = preset;
  options.objects = FALSE;
  if (preset == ESP_PRESET_TUNE)
    options.max_operators = 0;
  options.start = esp_document_get_graph(self->document);
  begin_search(self, &options);
}

static void evolve_from_here(GtkWidget *widget, const char *action, GVariant *parameter) {
  begin_from_canvas(ESP_WINDOW(widget), ESP_PRESET_STAGED);
}

static void tune(GtkWidget *widget, const char *action, GVariant *parameter) {
  begin_from_canvas(ESP_WINDOW(widget), ESP_PRESET_TUNE);
}

static void toggle_pause(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspEvolution *evolution = ESP_WINDOW(widget)->evolution;
  esp_evolution_set_paused(evolution, esp_evolution_get_phase(evolution) != ESP_EVOLUTION_PAUSED);
}

static void stop(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_evolution_stop(ESP_WINDOW(widget)->evolution);
}

static void show_next_page(GtkWidget *widget, const char *action, GVariant *parameter) {
  GtkStack *bench = ESP_WINDOW(widget)->bench;
  GtkWidget *page = gtk_stack_get_visible_child(bench);
  do {
    page = gtk_widget_get_next_sibling(page);
    page = page != NULL ? page : gtk_widget_get_first_child(GTK_WIDGET(bench));
  } while (!gtk_stack_page_get_visible(gtk_stack_get_page(bench, page)));
  gtk_stack_set_visible_child(bench, page);
  if (gtk_widget_get_focus_child(page) == NULL)
    gtk_widget_child_focus(page, GTK_DIR_TAB_FORWARD);
}

void esp_window_watch_evolution(EspWindow *self) {
  EspLibrary *library = esp_document_get_library(self->document);
  esp_search_page_set_models(self->search_page, self->evolution, self->engine, library);
  esp_choose_page_set_models(self->choose_page, self->lineage, self->engine, library);
  esp_window_watch(self, self->evolution, "changed", G_CALLBACK(on_evolution_changed));
  esp_window_watch(self, self->evolution, "improved", G_CALLBACK(show_best));
  esp_window_watch(self, self->evolution, "finished", G_CALLBACK(on_finished));
  esp_window_watch(self, self->lineage, "changed", G_CALLBACK(esp_window_update_bench));
  esp_window_watch(self, self->document, "changed", G_CALLBACK(on_document_changed));
  esp_window_watch(self, self->search_page, "opened", G_CALLBACK(on_candidate_opened));
  esp_window_watch(self, self->choose_page, "opened", G_CALLBACK(on_choice_opened));
  esp_window_watch(self, self->bench, "notify::visible-child", G_CALLBACK(on_page_changed));
  esp_window_update_bench(self);
}

void esp_window_install_evolve_actions(GtkWidgetClass *widget_class) {
  static const EspWidgetAction actions[] = {
      {"win.evolve", evolve},
      {"win.evolve-from-here", evolve_from_here},
      {"win.tune", tune},
      {"win.choose", choose},
      {"win.pause", toggle_pause},
      {"win.stop", stop},
      {"win.next-bench-page", show_next_page},
  };
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
}
