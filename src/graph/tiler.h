/* Runs steps on one image that is too large for the device, and gives the bits that a runner would.
 *
 * Results are made in bands of rows. A sweep pulls bands through all the steps that it needs,
 * computes each band once, and forgets it after its last reader. Whatever depends on a whole image,
 * such as a mean or the numbers of objects, waits for a later sweep. */
#pragma once

#include <gio/gio.h>

#include "device/device.h"

typedef struct EspTiler EspTiler;
typedef struct EspStep EspStep;

/* For tests: the whole process tiles every image, within `bytes` of the device. 0 ends that. */
void esp_tiler_force(guint64 bytes);

/* Whether the steps need more of the device at once than a runner should take, or than the
 * mebibytes of $ESPALIER_TILE_MEMORY. */
gboolean esp_tiler_is_needed(const EspDevice *device, const EspStep *const *steps, guint count);

EspTiler *esp_tiler_new(EspDevice *device, GError **error);
void esp_tiler_free(EspTiler *tiler);

/* As esp_runner_fetch(), for a stack of one image. A step whose destination is NULL is computed
 * for a later call to read. Steps and destinations must last until the tiler's last call; after a
 * failure, it can only be freed. */
gboolean esp_tiler_fetch(EspTiler *tiler, const EspStep *const *steps, guint count,
                         void *const *destinations, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspTiler, esp_tiler_free)
