#include "window/window-private.h"

#include <glib/gi18n.h>

#include "model/task.h"
#include "window/dialogs.h"

typedef struct {
  EspMaskSource *source;
  char *folder;
} Export;

static void export_free(gpointer data) {
  Export *export = data;
  esp_mask_source_free(export->source);
  g_free(export->folder);
  g_free(export);
}

static void write_labels(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Export *export = data;
  GError *error = NULL;
  esp_mask_source_export(export->source, export->folder, &error);
  esp_task_return(task, error);
}

static void on_exported(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspWindow *self = ESP_WINDOW(source);
  g_autoptr(GError) error = NULL;
  if (self->closed)
    return;
  if (esp_task_finish(result, &error))
    esp_window_notify(self, _("The labels have been exported"), FALSE);
  else
    esp_show_error(GTK_WINDOW(self), _("Could Not Export the Labels"), error->message);
}

static void export_to(GtkWindow *window, const char *const *paths) {
  EspLibrary *library = esp_document_get_library(ESP_WINDOW(window)->document);
  Export *export = g_new(Export, 1);
  *export = (Export){esp_library_snapshot_masks(library), g_strdup(paths[0])};
  esp_task_run(window, write_labels, export, export_free, NULL, on_exported, NULL);
}

static void export_labels(GtkWidget *widget, const char *action, GVariant *parameter) {
  const EspChooser chooser = {GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
                              _("Export the Labels to an Empty Folder"), _("_Export")};
  esp_choose_files(GTK_WINDOW(widget), &chooser, export_to);
}

static void update_export(EspWindow *self) {
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.export-labels",
                                esp_library_count_masks(esp_document_get_library(self->document)) >
                                    0);
}

static void paint(GtkWidget *widget, const char *action, GVariant *parameter) {
  if (ESP_WINDOW(widget)->has_content)
    esp_preview_start_painting(ESP_WINDOW(widget)->preview);
}

static void on_write_failed(EspWindow *self, const GError *error) {
  if (!self->closed)
    esp_show_error(GTK_WINDOW(self), _("Could Not Save the Labels"), error->message);
}

void esp_window_watch_labels(EspWindow *self) {
  EspLibrary *library = esp_document_get_library(self->document);
  esp_window_watch(self, esp_library_get_labels(library), "failed", G_CALLBACK(on_write_failed));
  esp_window_watch(self, library, "changed", G_CALLBACK(update_export));
  update_export(self);
}

void esp_window_install_label_actions(GtkWidgetClass *widget_class) {
  gtk_widget_class_install_action(widget_class, "win.export-labels", NULL, export_labels);
  gtk_widget_class_install_action(widget_class, "win.paint", NULL, paint);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_b, GDK_CONTROL_MASK, "win.paint", NULL);
}
