#include "window/wait.h"

#include <glib/gi18n.h>

#include "widgets.h"

#define TICK_MILLISECONDS 300
#define FULL 1000

struct EspWait {
  EspLoading loading;
  const char *heading;
  GtkWindow *parent;
  GtkWindow *dialog; /* weak; NULL unless it shows */
  guint ticker;
  int progress; /* atomic, of FULL */
};

static void note_progress(const char *task, guint done, guint total, gpointer self) {
  g_atomic_int_set(&((EspWait *)self)->progress, (int)((guint64)FULL * done / MAX(total, 1)));
}

static void present(EspWait *self) {
  AdwMessageDialog *dialog =
      ADW_MESSAGE_DIALOG(adw_message_dialog_new(self->parent, self->heading, NULL));
  GtkWidget *bar = gtk_progress_bar_new();
  esp_widget_set_accessible_name(bar, _("Progress"));
  adw_message_dialog_set_extra_child(dialog, bar);
  adw_message_dialog_add_response(dialog, "cancel", _("_Cancel"));
  g_signal_connect_object(dialog, "response", G_CALLBACK(g_cancellable_cancel),
                          self->loading.cancellable, G_CONNECT_SWAPPED);
  g_set_weak_pointer(&self->dialog, GTK_WINDOW(dialog));
  gtk_window_present(self->dialog);
}

static gboolean tick(gpointer user_data) {
  EspWait *self = user_data;
  if (!gtk_widget_get_visible(GTK_WIDGET(self->parent)))
    g_cancellable_cancel(self->loading.cancellable);
  if (g_cancellable_is_cancelled(self->loading.cancellable))
    return G_SOURCE_CONTINUE;
  if (self->dialog == NULL)
    present(self);
  gtk_progress_bar_set_fraction(
      GTK_PROGRESS_BAR(adw_message_dialog_get_extra_child(ADW_MESSAGE_DIALOG(self->dialog))),
      (double)g_atomic_int_get(&self->progress) / FULL);
  return G_SOURCE_CONTINUE;
}

EspWait *esp_wait_begin(GtkWindow *parent, const char *heading) {
  EspWait *self = g_new(EspWait, 1);
  *self = (EspWait){{g_cancellable_new(), note_progress, self}, heading, g_object_ref(parent)};
  self->ticker = g_timeout_add(TICK_MILLISECONDS, tick, self);
  return self;
}

const EspLoading *esp_wait_get_loading(const EspWait *self) {
  return &self->loading;
}

void esp_wait_end(EspWait *self) {
  GtkWindow *dialog = self->dialog;
  g_source_remove(self->ticker);
  g_clear_weak_pointer(&self->dialog);
  if (dialog != NULL)
    gtk_window_destroy(dialog);
  g_object_unref(self->loading.cancellable);
  g_object_unref(self->parent);
  g_free(self);
}
