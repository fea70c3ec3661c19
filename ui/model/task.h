/* Running blocking work away from the main thread. */
#pragma once

#include <gio/gio.h>

/* Runs `func` on a worker thread with `data` as its task data, then on the main thread `callback`
 * and `free_data`. Only `callback` is given `source`. That and the application stay alive until the
 * end, so that the process never exits under a thread that is inside a driver or a file. */
void esp_task_run(gpointer source, GTaskThreadFunc func, gpointer data, GDestroyNotify free_data,
                  GCancellable *cancellable, GAsyncReadyCallback callback, gpointer user_data);

/* Ends a task that has no value: with `error`, which it takes, or successfully if that is NULL. */
void esp_task_return(GTask *task, GError *error);

/* The outcome of such a task, in its callback. */
gboolean esp_task_finish(GAsyncResult *result, GError **error);

/* Runs such a task, which replaces the file at `path`. Takes `text`. */
void esp_task_write_text(gpointer source, const char *path, char *text,
                         GAsyncReadyCallback callback);

static inline gboolean esp_error_is_cancelled(const GError *error) {
  return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}
