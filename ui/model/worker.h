/* Runs one job at a time on the engine's device, away from the main thread. A new job cancels the
 * one before it.
 *
 * Emits "progressed" a few times a second while it is busy, and "ended" with the
 * job and a GError (NULL on success) when the latest job is over. */
#pragma once

#include "graph/runner.h"
#include "image/loading.h"
#include "model/engine.h"

/* A job is a g_atomic_rc_box that holds what is asked, and gets the answer. */
typedef struct {
  gboolean (*run)(gpointer job, EspRunner *runner, const EspLoading *loading, GError **error);
  GDestroyNotify clear; /* frees the job's members */
} EspJobKind;

#define ESP_TYPE_WORKER (esp_worker_get_type())
G_DECLARE_FINAL_TYPE(EspWorker, esp_worker, ESP, WORKER, GObject)

EspWorker *esp_worker_new(void);

/* Takes `job`. `kind` is a constant, and the engine keeps `device`. */
void esp_worker_start(EspWorker *self, EspDevice *device, const EspJobKind *kind, gpointer job);

/* Drops the job, which then never emits "ended". */
void esp_worker_cancel(EspWorker *self);
gboolean esp_worker_is_busy(EspWorker *self);

/* What the job last said that it does, or NULL; `total` is then 0. */
char *esp_worker_dup_progress(EspWorker *self, guint *done, guint *total);
