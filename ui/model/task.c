#include "model/task.h"

static void on_completed(GTask *task, GParamSpec *pspec, gpointer application) {
  /* The worker may hold the task's last reference, but the data must be freed on this thread. */
  g_task_set_task_data(task, NULL, NULL);
  g_application_release(application);
  g_object_unref(application);
}

void esp_task_run(gpointer source, GTaskThreadFunc func, gpointer data, GDestroyNotify free_data,
                  GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data) {
  g_autoptr(GTask) task = g_task_new(source, cancellable, callback, user_data);
  g_task_set_task_data(task, data, free_data);
  /* Only the work knows what cancelling means: a stopped search still has a result. */
  g_task_set_check_cancellable(task, FALSE);

  GApplication *application = g_application_get_default();
  if (application != NULL) {
    g_application_hold(application);
    g_signal_connect(task, "notify::completed", G_CALLBACK(on_completed),
                     g_object_ref(application));
  }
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
