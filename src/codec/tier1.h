/* The device's share of a tile: the colour and wavelet transforms, and the coding of its blocks. */
#pragma once

#include "codec/coding.h"
#include "graph/runner.h"

/* Holds the coded blocks on the device, and owns what their `reports` and `bytes` point to. */
typedef struct EspTier1 EspTier1;

/* Fills in each block's reports. The arguments must outlive the result. */
EspTier1 *esp_tier1_run(EspRunner *runner, const EspCoding *coding, const EspJpegTile *tile,
                        GCancellable *cancellable, GError **error);

/* Fetches `length` bytes of each block. */
gboolean esp_tier1_fetch(EspTier1 *tier1, GError **error);
void esp_tier1_free(EspTier1 *tier1);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspTier1, esp_tier1_free)
