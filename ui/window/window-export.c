#include "window/window-private.h"

#include <glib/gi18n.h>

#include "errors.h"
#include "image/files.h"
#include "model/task.h"
#include "text.h"
#include "widgets.h"
#include "window/dialogs.h"
#include "window/skipped-dialog.h"

static void write_shown(GtkWindow *window, const char *const *paths) {
  EspWindow *self = ESP_WINDOW(window);
  esp_exporter_write_shown(self->exporter, esp_engine_get_device(self->engine), paths[0]);
}

static void write_all(EspWindow *self, gboolean replace) {
  const EspExportOptions options = esp_export_dialog_get_options(self->export_dialog);
  esp_exporter_write_all(self->exporter, self->engine,
                         esp_export_dialog_get_folder(self->export_dialog), &options, replace);
}

static void on_accepted(EspWindow *self) {
  write_all(self, FALSE);
}

static void replace_all(GtkWindow *window, const char *const *paths) {
  write_all(ESP_WINDOW(window), TRUE);
}

static void export_shown(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspWindow *self = ESP_WINDOW(widget);
  esp_previewer_select_pinned(self->previewer);
  /* Above a running search's page the preview shows its best, and what is exported must be seen. */
  if (esp_evolution_get_phase(self->evolution) != ESP_EVOLUTION_IDLE)
    gtk_stack_set_visible_child_name(self->bench, "canvas");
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
  if (self->export_dialog == NULL) {
    self->export_dialog = esp_export_dialog_new(GTK_WINDOW(self), self->document);
    esp_window_watch(self, self->export_dialog, "accepted", G_CALLBACK(on_accepted));
  }
  esp_export_dialog_present(self->export_dialog, esp_engine_get_device(self->engine));
}

static void cancel_export(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_exporter_cancel(ESP_WINDOW(widget)->exporter);
}

static char *describe_progress(const EspExportStatus *status) {
  if (status->done == 0)
    return g_strdup(_("Exporting…"));
  if (status->seconds_left < 0)
    return g_strdup_printf(_("Exported %u of %u"), status->done, status->total);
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
  const guint done = status->done - g_strv_length(status->skipped);
  if (cancelled)
    return g_strdup_printf(
        ngettext("Export cancelled after %u image", "Export cancelled after %u images", done),
        done);
  if (status->blurred)
    return g_strdup_printf(_("Exported “%s”, but JPEG blurs a mask's edges"), name);
  if (status->done == 0)
    return g_strdup_printf(_("Exported “%s”"), name);
  const guint fresh = done - status->resumed;
  if (status->resumed > 0)
    return g_strdup_printf(ngettext("Exported %u image to “%s”; finished already: %u",
                                    "Exported %u images to “%s”; finished already: %u", fresh),
                           fresh, name, status->resumed);
  return g_strdup_printf(ngettext("Exported %u image to “%s”", "Exported %u images to “%s”", done),
                         done, name);
}

static void on_finished(EspWindow *self, const GError *error) {
  const EspExportStatus *status = esp_exporter_get_status(self->exporter);
  if (self->closed)
    return;
  g_autofree char *name = g_filename_display_basename(status->target);
  const gboolean cancelled = esp_error_is_cancelled(error);
  const gboolean skipped = status->skipped[0] != NULL;
  const gboolean failed = error != NULL && !cancelled &&
                          !(skipped && g_error_matches(error, ESP_ERROR, ESP_ERROR_FORMAT));
  g_autofree char *outcome = describe_outcome(status, name, cancelled);
  if (status->conflicts > 0)
    ask_to_replace(self, status, name);
  else if (failed)
    esp_show_error(GTK_WINDOW(self), _("Could Not Export"), error->message);
  else if (skipped)
    esp_skipped_dialog_show(GTK_WINDOW(self), outcome, (const char *const *)status->skipped);
  else
    esp_window_notify(self, outcome, FALSE);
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
