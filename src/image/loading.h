/* Whoever waits for many files to be read. */
#pragma once

#include <gio/gio.h>

/* Any member may be NULL. `func` is called on the reading thread, and `task` is text to show. */
typedef struct {
  GCancellable *cancellable;
  void (*func)(const char *task, guint done, guint total, gpointer user_data);
  gpointer user_data;
} EspLoading;

/* To be called before each file. Fails once the loading is cancelled. */
static inline gboolean esp_loading_step(const EspLoading *loading, const char *task, guint done,
                                        guint total, GError **error) {
  if (loading->func != NULL)
    loading->func(task, done, total, loading->user_data);
  return !g_cancellable_set_error_if_cancelled(loading->cancellable, error);
}
