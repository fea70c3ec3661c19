#include "window/window-private.h"

#include <glib/gi18n.h>

#include "model/task.h"
#include "ops/catalog.h"
#include "widgets.h"
#include "window/dialogs.h"

#define NODE_GAP 160.0f /* below the Classify, where a Probability goes */

static const EspNode *find_on_canvas(EspWindow *self, const EspGraph *graph) {
  return esp_anatomy_find_twin(graph, esp_document_get_graph(self->document));
}

static void check_outdated(EspWindow *self) {
  const EspReport *report = esp_reporter_get_report(self->reporter);
  if (!self->closed && report != NULL && gtk_widget_get_mapped(GTK_WIDGET(self->report_page)))
    esp_report_page_set_outdated(self->report_page, find_on_canvas(self, report->graph) == NULL);
}

static void on_report_changed(EspWindow *self) {
  if (self->closed)
    return;
  const EspReport *report = esp_reporter_get_report(self->reporter);
  const gboolean searched = report != NULL && report->provenance != NULL;
  const gboolean whole = report != NULL &&
                         !esp_reporter_is_pending(self->reporter, ESP_REPORT_WORK_RATING) &&
                         !esp_reporter_is_pending(self->reporter, ESP_REPORT_WORK_STAGES);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.copy-account", whole);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.save-account", whole);
  esp_evolve_panel_show_rating(self->evolve_panel, searched ? report->rating : NULL);
  esp_window_update_bench(self);
  check_outdated(self);
}

/* A search's report says more, so it is kept for as long as its pipeline is on the canvas. */
static void show_report(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspWindow *self = ESP_WINDOW(widget);
  const EspReport *report = esp_reporter_get_report(self->reporter);
  const EspEvolveState *state = esp_evolution_get_state(self->evolution);
  const EspGraph *graph = esp_document_get_graph(self->document);
  g_autoptr(GError) error = NULL;
  if (state != NULL && state->provenance != NULL && find_on_canvas(self, state->best) != NULL) {
    if (report == NULL || report->provenance != state->provenance)
      esp_reporter_begin(self->reporter, state->best, state->provenance);
  } else if (esp_graph_check(graph, &error)) {
    esp_reporter_begin(self->reporter, graph, NULL);
  } else {
    esp_show_error(GTK_WINDOW(self), _("Cannot Report on This Pipeline"), error->message);
    return;
  }
  gtk_stack_set_visible_child(self->bench, GTK_WIDGET(self->report_page));
}

static void on_image_chosen(EspWindow *self, const char *path) {
  const EspNode *output = find_on_canvas(self, esp_reporter_get_report(self->reporter)->graph);
  if (output != NULL) {
    esp_previewer_set_pinned(self->previewer, FALSE);
    esp_document_select(self->document, output->id, 0);
  }
  esp_library_select(esp_document_get_library(self->document), path);
  esp_preview_show_errors(self->preview, TRUE);
}

static const EspNode *find_probability(const EspGraph *graph, EspOutlet scores) {
  for (guint n = 0; n < graph->nodes->len; n++) {
    const EspNode *node = graph->nodes->pdata[n];
    if (node->op == esp_operator("probability") && node->sources[0].node == scores.node)
      return node;
  }
  return NULL;
}

static void show_probability(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspWindow *self = ESP_WINDOW(widget);
  const EspGraph *graph = esp_document_get_graph(self->document);
  g_autoptr(GError) error = NULL;
  const EspOutlet scores = esp_anatomy_find_scores(graph, &error);
  const EspNode *known = find_probability(graph, scores);
  if (scores.node == NULL || (known == NULL && !esp_document_has_room(self->document, 1, &error))) {
    esp_show_error(GTK_WINDOW(self), _("No Probability Map"), error->message);
    return;
  }
  esp_previewer_set_pinned(self->previewer, FALSE);
  esp_preview_show_errors(self->preview, FALSE);
  if (known != NULL) {
    esp_document_select(self->document, known->id, 0);
  } else {
    const EspNode *classify = esp_anatomy_find_classify(graph);
    esp_document_add_wired(self->document, esp_operator("probability"), classify->x,
                           classify->y + NODE_GAP, scores.node->id, TRUE, scores.port);
    esp_window_notify(self, _("Added a Probability node"), TRUE);
  }
  gtk_stack_set_visible_child_name(self->side, "node");
}

static void copy_account(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspWindow *self = ESP_WINDOW(widget);
  g_autofree char *text = esp_report_to_text(esp_reporter_get_report(self->reporter));
  gdk_clipboard_set_text(gtk_widget_get_clipboard(widget), text);
  esp_window_notify(self, _("Account copied"), FALSE);
}

static void on_account_written(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspWindow *self = ESP_WINDOW(source);
  g_autoptr(GError) error = NULL;
  const gboolean written = esp_task_finish(result, &error);
  if (!self->closed && written)
    esp_window_notify(self, _("Account saved"), FALSE);
  else if (!self->closed)
    esp_show_error(GTK_WINDOW(self), _("Could Not Save the Account"), error->message);
}

static void on_account_named(GtkWindow *window, const char *const *paths) {
  const EspReport *report = esp_reporter_get_report(ESP_WINDOW(window)->reporter);
  if (report != NULL)
    esp_task_write_text(window, paths[0], esp_report_to_text(report), on_account_written);
}

static void save_account(GtkWidget *widget, const char *action, GVariant *parameter) {
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SAVE, _("Save the Account"), _("_Save"),
                              .name = _("methods.txt"), .suffix = ".txt"};
  esp_choose_files(GTK_WINDOW(widget), &chooser, on_account_named);
}

static void on_search_finished(EspWindow *self) {
  const EspEvolveState *state = esp_evolution_get_state(self->evolution);
  if (!self->closed && state != NULL && state->provenance != NULL)
    esp_reporter_begin(self->reporter, state->best, state->provenance);
}

/* A search that is forgotten, for a new one or for another document, takes its report along. */
static void on_search_changed(EspWindow *self) {
  const EspReport *report = esp_reporter_get_report(self->reporter);
  if (report != NULL && report->provenance != NULL &&
      esp_evolution_get_state(self->evolution) == NULL)
    esp_reporter_clear(self->reporter);
}

void esp_window_watch_reports(EspWindow *self) {
  esp_report_page_set_reporter(self->report_page, self->reporter);
  esp_window_watch(self, self->reporter, "changed", G_CALLBACK(on_report_changed));
  esp_window_watch(self, self->evolution, "finished", G_CALLBACK(on_search_finished));
  esp_window_watch(self, self->evolution, "changed", G_CALLBACK(on_search_changed));
  esp_window_watch(self, self->document, "changed", G_CALLBACK(check_outdated));
  esp_window_watch(self, self->report_page, "map", G_CALLBACK(check_outdated));
  esp_window_watch(self, self->report_page, "image-chosen", G_CALLBACK(on_image_chosen));
  on_report_changed(self);
}

static void show_profile(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspWindow *self = ESP_WINDOW(widget);
  if (self->profile_dialog == NULL)
    self->profile_dialog = esp_profile_dialog_new(GTK_WINDOW(self), self->engine, self->document);
  esp_profile_dialog_present(self->profile_dialog);
}

void esp_window_install_report_actions(GtkWidgetClass *widget_class) {
  static const EspWidgetAction actions[] = {
      {"win.report", show_report},        {"win.show-probability", show_probability},
      {"win.profile", show_profile},      {"win.copy-account", copy_account},
      {"win.save-account", save_account},
  };
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
}
