/* Whoever waits for many files to be read. */
#pragma once

#include <gio/gio.h>

/* Called on the reading thread. `task` is text to show. */
typedef void (*EspLoadingFunc)(const char *task, guint done, guint total, gpointer user_data);

/* Any member may be NULL. */
typedef struct {
  GCancellable *cancellable;
  EspLoadingFunc func;
  gpointer user_data;
} EspLoading;

static inline const EspLoading *esp_loading_or_none(const EspLoading *loading) {
  static const EspLoading none = {0};
  return loading != NULL ? loading : &none;
}

/* To be called before each file. Fails once the loading is cancelled. */
static inline gboolean esp_loading_step(const EspLoading *loading, const char *task, guint done,
                                        guint total, GError **error) {
  if (loading->func != NULL)
    loading->func(task, done, total, loading->user_data);
  return !g_cancellable_set_error_if_cancelled(loading->cancellable, error);
}
