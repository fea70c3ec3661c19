/* Starting autosave, and offering the work that an ended process has left behind. */
#include <glib/gi18n.h>

#include "model/task.h"
#include "window/window-private.h"

typedef struct {
  EspSlot *slot;
  EspSession *session;
} Find;

static void find_free(gpointer data) {
  Find *find = data;
  g_clear_pointer(&find->slot, esp_slot_free);
  g_clear_pointer(&find->session, esp_session_free);
  g_free(find);
}

static void on_autosave_failed(EspWindow *self, const char *message) {
  g_autofree char *text = g_strdup_printf(_("Autosave is not working. %s"), message);
  esp_window_notify(self, text, FALSE);
}

void esp_window_start_autosave(EspWindow *self) {
  self->recovery = esp_recovery_new(self->document, self->evolution);
  esp_window_watch(self, self->recovery, "failed", G_CALLBACK(on_autosave_failed));
}

/* Into this window if it is empty, and else into a new one, which is returned. */
static EspWindow *recover(EspWindow *self, Find *find) {
  EspWindow *window = self;
  if (self->has_content || self->openings > 0) {
    window = esp_window_new(gtk_window_get_application(GTK_WINDOW(self)), self->engine);
    gtk_window_present(GTK_WINDOW(window));
  }
  window->has_content = TRUE;
  esp_document_restore(window->document, find->session->project, find->session->path);
  if (find->session->resume != NULL)
    esp_window_resume_evolution(window, find->session->resume);
  esp_recovery_supersede(window->recovery, g_steal_pointer(&find->slot));
  esp_window_check_links(window);
  esp_window_update(window);
  return window;
}

/* Removes the file that was given up, if there is one, and looks for the next. */
static void look(GTask *task, gpointer source, gpointer discarded, GCancellable *cancellable) {
  if (discarded != NULL)
    esp_slot_write(discarded, NULL, NULL);
  Find *find = g_new0(Find, 1);
  find->slot = esp_slot_claim(&find->session);
  g_task_return_pointer(task, find, find_free);
}

static void on_looked(GObject *source, GAsyncResult *result, gpointer user_data);

static void on_response(EspWindow *self, const char *response, GObject *dialog) {
  Find *find = g_object_get_data(dialog, "find");
  if (g_str_equal(response, "recover"))
    esp_window_offer_recovery(recover(self, find));
  else if (g_str_equal(response, "discard"))
    esp_task_run(self, look, g_steal_pointer(&find->slot), (GDestroyNotify)esp_slot_free, NULL,
                 on_looked, NULL);
}

static char *describe(const EspSession *session) {
  g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(session->time);
  /* Translators: a date and a time, as for strftime(). */
  g_autofree char *when = time != NULL ? g_date_time_format(time, _("%x, %R")) : g_strdup("?");
  g_autofree char *name = session->path != NULL ? g_filename_display_basename(session->path)
                                                : g_strdup(_("Untitled Pipeline"));
  return g_strdup_printf(session->resume != NULL
                             ? _("Espalier ended unexpectedly while “%s” was evolving (%s). The "
                                 "search can go on from its last stage.")
                             : _("Espalier ended unexpectedly before “%s” was saved (%s)."),
                         name, when);
}

static void on_looked(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspWindow *self = ESP_WINDOW(source);
  Find *find = g_task_propagate_pointer(G_TASK(result), NULL);
  if (self->closed || find->slot == NULL) {
    find_free(find);
    return;
  }
  g_autofree char *body = describe(find->session);
  AdwMessageDialog *dialog =
      ADW_MESSAGE_DIALOG(adw_message_dialog_new(GTK_WINDOW(self), _("Recover Your Work?"), body));
  adw_message_dialog_add_responses(dialog, "close", _("_Later"), "discard", _("_Discard"),
                                   "recover", _("_Recover"), NULL);
  adw_message_dialog_set_response_appearance(dialog, "discard", ADW_RESPONSE_DESTRUCTIVE);
  adw_message_dialog_set_response_appearance(dialog, "recover", ADW_RESPONSE_SUGGESTED);
  adw_message_dialog_set_default_response(dialog, "recover");
  g_object_set_data_full(G_OBJECT(dialog), "find", find, find_free);
  esp_window_watch(self, dialog, "response", G_CALLBACK(on_response));
  gtk_window_present(GTK_WINDOW(dialog));
}

void esp_window_offer_recovery(EspWindow *self) {
  esp_task_run(self, look, NULL, NULL, NULL, on_looked, NULL);
}
