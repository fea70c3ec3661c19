/* Saving, and the question about unsaved work that comes before closing or opening. */
#include "window/window-private.h"

#include <glib/gi18n.h>

#include "image/files.h"
#include "model/settings.h"
#include "model/task.h"
#include "widgets.h"
#include "window/dialogs.h"

typedef struct {
  EspProject *project;
  char *path;
  guint revision;
} Saving;

static void saving_free(gpointer data) {
  Saving *saving = data;
  g_clear_pointer(&saving->project, esp_project_free);
  g_free(saving->path);
  g_free(saving);
}

static void resume(EspWindow *self) {
  const EspWindowFunc postponed = self->postponed;
  self->postponed = NULL;
  if (postponed != NULL)
    postponed(self);
}

static void write_project(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Saving *saving = data;
  GError *error = NULL;
  esp_project_save(saving->project, saving->path, &error);
  esp_task_return(task, error);
}

/* A pipeline that waits to be opened was read before the save, which may have replaced its file. */
static void update_arrival(EspOpening *arrival, Saving *saving) {
  if (arrival == NULL || arrival->project_path == NULL)
    return;
  g_autofree char *written = esp_files_identity(saving->path);
  g_autofree char *awaited = esp_files_identity(arrival->project_path);
  if (written != NULL && g_strcmp0(written, awaited) == 0) {
    esp_project_free(arrival->project);
    arrival->project = g_steal_pointer(&saving->project);
  }
}

static void on_saved(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspWindow *self = ESP_WINDOW(source);
  Saving *saving = g_task_get_task_data(G_TASK(result));
  const gboolean question_due = self->question_due;
  g_autoptr(GError) error = NULL;
  self->saving = self->question_due = FALSE;
  if (self->closed)
    return;
  if (!esp_task_finish(result, &error)) {
    esp_show_error(GTK_WINDOW(self), _("Could Not Save"), error->message);
    esp_window_update(self);
    return;
  }
  esp_document_mark_saved(self->document, saving->path, saving->revision);
  esp_settings_add_recent(saving->path);
  update_arrival(self->arrival, saving);
  if (question_due && self->postponed != NULL)
    esp_window_guard_work(self, self->postponed);
  else if (!esp_document_is_modified(self->document))
    resume(self);
}

static void save_to(GtkWindow *window, const char *const *paths) {
  EspWindow *self = ESP_WINDOW(window);
  Saving *saving = g_new(Saving, 1);
  saving->project = esp_document_snapshot(self->document, &saving->revision);
  saving->path = g_strdup(paths[0]);
  self->saving = TRUE;
  esp_task_run(self, write_project, saving, saving_free, NULL, on_saved, NULL);
  esp_window_update(self);
}

static void ask_where_to_save(EspWindow *self) {
  const char *path = esp_document_get_path(self->document);
  g_autofree char *folder = path != NULL ? g_path_get_dirname(path) : NULL;
  g_autofree char *name = path != NULL ? g_filename_display_basename(path)
                                       : g_strconcat(_("pipeline"), ESP_PIPELINE_SUFFIX, NULL);
  const EspChooser chooser = {
      GTK_FILE_CHOOSER_ACTION_SAVE,  _("Save Pipeline"),  .folder = folder, .name = name,
      .suffix = ESP_PIPELINE_SUFFIX, .needs_suffix = TRUE};
  esp_choose_files(GTK_WINDOW(self), &chooser, save_to);
}

static void save_document(EspWindow *self) {
  const char *path = esp_document_get_path(self->document);
  if (path == NULL)
    ask_where_to_save(self);
  else
    save_to(GTK_WINDOW(self), (const char *const[]){path, NULL});
}

static void resume_and_release(gpointer window) {
  resume(window);
  g_object_unref(window);
}

/* Discarding waits for the dialog to be gone, because that must not outlive its parent. */
static void on_unsaved_response(EspWindow *self, const char *response) {
  if (g_str_equal(response, "save"))
    save_document(self);
  else if (g_str_equal(response, "discard"))
    g_idle_add_once(resume_and_release, g_object_ref(self));
}

void esp_window_guard_work(EspWindow *self, EspWindowFunc proceed) {
  const gboolean modified = esp_document_is_modified(self->document);
  const gboolean busy = esp_evolution_get_phase(self->evolution) != ESP_EVOLUTION_IDLE ||
                        esp_exporter_is_running(self->exporter);
  self->postponed = proceed;
  /* What would be lost is known only once the save has ended. */
  self->question_due = self->saving;
  if (self->question_due)
    return;
  if (!modified && !busy) {
    resume(self);
    return;
  }
  const char *unsaved = _("Changes to the pipeline that are not saved will be lost.");
  const char *running = _("A search or an export is still running, and will be abandoned.");
  esp_confirm_dropping(GTK_WINDOW(self), _("Save Changes?"), modified ? unsaved : NULL,
                       busy ? running : NULL, G_CALLBACK(on_unsaved_response), self);
}

void esp_window_abandon_work(EspWindow *self) {
  esp_evolution_abandon(self->evolution);
  esp_lineage_end(self->lineage);
  esp_exporter_cancel(self->exporter);
}

static void close_now(EspWindow *self) {
  esp_window_abandon_work(self);
  self->closed = TRUE;
  gtk_window_destroy(GTK_WINDOW(self));
}

gboolean esp_window_close_request(GtkWindow *window) {
  esp_window_guard_work(ESP_WINDOW(window), close_now);
  return GDK_EVENT_STOP;
}

static void save(GtkWidget *widget, const char *action, GVariant *parameter) {
  ESP_WINDOW(widget)->postponed = NULL;
  save_document(ESP_WINDOW(widget));
}

static void save_as(GtkWidget *widget, const char *action, GVariant *parameter) {
  ESP_WINDOW(widget)->postponed = NULL;
  ask_where_to_save(ESP_WINDOW(widget));
}

void esp_window_install_save_actions(GtkWidgetClass *widget_class) {
  static const EspWidgetAction actions[] = {{"win.save", save}, {"win.save-as", save_as}};
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
}
