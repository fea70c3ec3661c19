#include "model/task.h"

#include "image/files.h"

/* Held apart from the GTask, whose last reference may be dropped by the worker. */
typedef struct {
  GObject *source;
  GAsyncReadyCallback callback;
  gpointer user_data;
  GApplication *application; /* NULL if there is none */
} Errand;

static void on_done(GObject *nobody, GAsyncResult *result, gpointer user_data) {
  g_autofree Errand *errand = user_data;
  errand->callback(errand->source, result, errand->user_data);
  g_task_set_task_data(G_TASK(result), NULL, NULL);
  g_object_unref(errand->source);
  if (errand->application != NULL) {
    g_application_release(errand->application);
    g_object_unref(errand->application);
  }
}

void esp_task_run(gpointer source, GTaskThreadFunc func, gpointer data, GDestroyNotify free_data,
                  GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data) {
  Errand *errand = g_new(Errand, 1);
  *errand = (Errand){g_object_ref(source), callback, user_data, g_application_get_default()};
  if (errand->application != NULL)
    g_application_hold(g_object_ref(errand->application));

  g_autoptr(GTask) task = g_task_new(NULL, cancellable, on_done, errand);
  g_task_set_task_data(task, data, free_data);
  /* Only the work knows what cancelling means: a stopped search still has a result. */
  g_task_set_check_cancellable(task, FALSE);
  g_task_run_in_thread(task, func);
}

void esp_task_return(GTask *task, GError *error) {
  if (error != NULL)
    g_task_return_error(task, error);
  else
    g_task_return_boolean(task, TRUE);
}

gboolean esp_task_finish(GAsyncResult *result, GError **error) {
  return g_task_propagate_boolean(G_TASK(result), error);
}

/* The task's data are the path and the text. */
static void write_text(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const char *const *strings = data;
  GError *error = NULL;
  esp_files_write(strings[0], strings[1], strlen(strings[1]), &error);
  esp_task_return(task, error);
}

void esp_task_write_text(gpointer source, const char *path, char *text,
                         GAsyncReadyCallback callback) {
  GStrv strings = g_new0(char *, 3);
  strings[0] = g_strdup(path);
  strings[1] = text;
  esp_task_run(source, write_text, strings, (GDestroyNotify)g_strfreev, NULL, callback, NULL);
}
