#include "window/window-private.h"

#include <glib/gi18n.h>

#include "image/files.h"
#include "model/task.h"
#include "text.h"
#include "widgets.h"
#include "window/dialogs.h"

static void write_shown(GtkWindow *window, const char *const *paths) {
  EspWindow *self = ESP_WINDOW(window);
  esp_exporter_write_shown(self->exporter, esp_engine_get_device(self->engine), paths[0]);
}

static void write_all(GtkWindow *window, const char *const *paths) {
  EspWindow *self = ESP_WINDOW(window);
  esp_exporter_write_all(self->exporter, esp_engine_get_device(self->engine), paths[0], FALSE);
}

static void replace_all(GtkWindow *window, const char *const *paths) {
  EspWindow *self = ESP_WINDOW(window);
  esp_exporter_write_all(self->exporter, esp_engine_get_device(self->engine), paths[0], TRUE);
}

static void export_shown(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_previewer_select_pinned(ESP_WINDOW(widget)->previewer);
  EspWindow *self = ESP_WINDOW(widget);
  /* A running search shows its candidate, and what is exported must be what is seen. */
  if (esp_evolution_get_phase(self->evolution) != ESP_EVOLUTION_IDLE)
    gtk_stack_set_visible_child_name(self->side, "node");
  EspImageItem *item = esp_library_get_current(esp_document_get_library(self->document));
  const EspOutlet shown = esp_document_get_shown(self->document);
  const EspNode *node = shown.node;
  const EspOutlet source = node->op == &esp_operator_output ? node->sources[0] : shown;
  const char *suffix =
      source.node != NULL && esp_outlet_type(source) == ESP_PORT_TABLE ? ".csv" : ".png";
  g_autofree char *stem = esp_files_stem(esp_image_item_get_name(item));
  g_autofree char *name = g_strdup_printf(
      "%s-%s%s", stem, node->op == &esp_operator_output ? esp_output_name(node) : node->id, suffix);
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SAVE, _("Export Shown Image"), _("_Export"),
                              .name = name, .suffix = suffix};
  esp_choose_files(GTK_WINDOW(self), &chooser, write_shown);
}

static void export_all(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspWindow *self = ESP_WINDOW(widget);
  g_autoptr(GError) error = NULL;
  if (!esp_graph_check(esp_document_get_graph(self->document), &error)) {
    esp_show_error(GTK_WINDOW(self), _("The Pipeline Is Not Complete"), error->message);
    return;
  }
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                              _("Export All Images to a Folder"), _("_Export")};
  esp_choose_files(GTK_WINDOW(self), &chooser, write_all);
}

static void cancel_export(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_exporter_cancel(ESP_WINDOW(widget)->exporter);
}

static char *describe_progress(const EspExportStatus *status) {
  if (status->done == 0 || status->seconds_left < 0)
    return g_strdup(_("Exporting…"));
  g_autofree char *time = esp_text_from_seconds(status->seconds_left);
  return g_strdup_printf(_("Exported %u of %u, about %s left"), status->done, status->total, time);
}

static void on_changed(EspWindow *self) {
  const EspExportStatus *status = esp_exporter_get_status(self->exporter);
  g_autofree char *text = describe_progress(status);
  gtk_label_set_text(self->export_label, text);
  gtk_progress_bar_set_fraction(self->export_progress, (double)status->done / status->total);
  gtk_revealer_set_reveal_child(self->export_bar, esp_exporter_is_running(self->exporter));
  esp_window_update(self);
}

static void ask_to_replace(EspWindow *self, const EspExportStatus *status, const char *name) {
  g_autofree char *body =
      g_strdup_printf(ngettext("%u file in “%s” has the name of a result, and would be replaced.",
                               "%u files in “%s” have the names of results, and would be replaced.",
                               status->conflicts),
                      status->conflicts, name);
  esp_confirm_replacing(GTK_WINDOW(self), _("Replace Existing Files?"), body, status->target,
                        replace_all);
}

static char *describe_outcome(const EspExportStatus *status, const char *name, gboolean cancelled) {
  const guint done = status->done;
  if (cancelled)
    return g_strdup_printf(
        ngettext("Export cancelled after %u image", "Export cancelled after %u images", done),
        done);
  if (done == 0)
    return g_strdup_printf(_("Exported “%s”"), name);
  return g_strdup_printf(ngettext("Exported %u image to “%s”", "Exported %u images to “%s”", done),
                         done, name);
}

static void on_finished(EspWindow *self, const GError *error) {
  const EspExportStatus *status = esp_exporter_get_status(self->exporter);
  g_autofree char *name = g_filename_display_basename(status->target);
  if (self->closed)
    return;
  if (status->conflicts > 0) {
    ask_to_replace(self, status, name);
  } else if (error != NULL && !esp_error_is_cancelled(error)) {
    esp_show_error(GTK_WINDOW(self), _("Could Not Export"), error->message);
  } else {
    g_autofree char *text = describe_outcome(status, name, error != NULL);
    esp_window_notify(self, text, FALSE);
  }
}

void esp_window_watch_exporter(EspWindow *self) {
  esp_window_watch(self, self->exporter, "changed", G_CALLBACK(on_changed));
  esp_window_watch(self, self->exporter, "finished", G_CALLBACK(on_finished));
}

void esp_window_install_export_actions(GtkWidgetClass *widget_class) {
  static const EspWidgetAction actions[] = {
      {"win.export-shown", export_shown},
      {"win.export-all", export_all},
      {"win.cancel-export", cancel_export},
  };
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
}
