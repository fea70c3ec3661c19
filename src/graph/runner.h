/* Runs steps on a device, in batches, and caches their results there.
 *
 * A runner has its own queue and pool, and is used by one thread at a time. Results are cached by
 * content, so a runner that is kept recomputes only what has changed.
 *
 * If a GPU fails, its runners move to the CPU device and compute again, and their callers see no
 * error. If that fails too, the call does, and the next one starts afresh. */
#pragma once

#include <gio/gio.h>

#include "device/device.h"

typedef struct EspRunner EspRunner;
typedef struct EspStep EspStep;

typedef struct {
  guint64 steps;    /* computed, not counting uploads and cache hits */
  guint64 launches; /* of kernels */
  guint64 uploads;
} EspRunnerCounts;

EspRunner *esp_runner_new(EspDevice *device, GError **error);
void esp_runner_free(EspRunner *runner);

/* Keeps `*runner` if it is on `device`, and else replaces it, or NULL, by one that is. */
gboolean esp_runner_ensure(EspRunner **runner, EspDevice *device, GError **error);

/* After a hand-over, the successor. */
EspDevice *esp_runner_get_device(const EspRunner *runner);
gboolean esp_runner_is_on_cpu(const EspRunner *runner);
EspRunnerCounts esp_runner_get_counts(const EspRunner *runner);

/* The bytes of results to keep cached. A step that needs more still runs, up to the device's
 * largest buffer. */
void esp_runner_set_budget(EspRunner *runner, guint64 bytes);

/* Drops the cached results, with or without the uploaded images. */
void esp_runner_forget(EspRunner *runner, gboolean uploads);

/* Computes the `count` steps and waits for them. Cancelling gives G_IO_ERROR_CANCELLED. */
gboolean esp_runner_compute(EspRunner *runner, const EspStep *const *steps, guint count,
                            GCancellable *cancellable, GError **error);

/* Computes the steps and copies the result of steps[i] to destinations[i]: esp_step_words() words,
 * or for a step of pixels the images one after another, without padding. */
gboolean esp_runner_fetch(EspRunner *runner, const EspStep *const *steps, guint count,
                          void *const *destinations, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspRunner, esp_runner_free)
