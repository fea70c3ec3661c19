#include "subjects/answer.h"

#include <glib/gi18n.h>

#include "image/files.h"
#include "model/task.h"
#include "window/dialogs.h"

typedef struct {
  EspAnswerWriter writer;
  gpointer job;
  GDestroyNotify clear;
  char *path;
} Saving;

static void saving_free(gpointer data) {
  Saving *saving = data;
  g_atomic_rc_box_release_full(saving->job, saving->clear);
  g_free(saving->path);
  g_free(saving);
}

static void write_answer(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Saving *saving = data;
  GError *error = NULL;
  char *written = saving->writer(saving->job, saving->path, &error);
  if (written != NULL)
    g_task_return_pointer(task, written, g_free);
  else
    g_task_return_error(task, error);
}

void esp_answer_tell_saved(gpointer widget, const char *path) {
  g_autofree char *name = g_filename_display_basename(path);
  g_autofree char *text = g_strdup_printf(_("Saved “%s”"), name);
  gtk_widget_activate_action(widget, "win.notify", "s", text);
}

static void on_saved(GObject *source, GAsyncResult *result, gpointer user_data) {
  g_autoptr(GError) error = NULL;
  g_autofree char *path = g_task_propagate_pointer(G_TASK(result), &error);
  GtkRoot *window = gtk_widget_get_root(GTK_WIDGET(source));
  if (window == NULL)
    return;
  if (path == NULL) {
    esp_show_error(GTK_WINDOW(window), _("Could Not Save"), error->message);
    return;
  }
  esp_answer_tell_saved(source, path);
}

void esp_answer_save(gpointer widget, gpointer job, GDestroyNotify clear, EspAnswerWriter writer,
                     const char *path) {
  Saving *saving = g_new(Saving, 1);
  *saving = (Saving){writer, g_atomic_rc_box_acquire(job), clear, g_strdup(path)};
  esp_task_run(widget, write_answer, saving, saving_free, NULL, on_saved, NULL);
}

char *esp_answer_suggest_name(const char *source, const char *ending) {
  g_autofree char *stem = esp_files_stem(source);
  g_autofree char *shown = g_filename_display_name(stem);
  return g_strconcat(shown, ending, NULL);
}

char *esp_answer_name_folder(const char *parent, const char *name) {
  g_autofree char *first = g_build_filename(parent, name, NULL);
  char *folder = g_strdup(first);
  for (guint number = 2; g_file_test(folder, G_FILE_TEST_EXISTS); number++) {
    g_free(folder);
    folder = g_strdup_printf("%s (%u)", first, number);
  }
  return folder;
}
