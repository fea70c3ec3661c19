/* Writing .esb, the lossless bit-plane scan format. src/image reads it without a device. */
#pragma once

#include "graph/runner.h"
#include "image/raster.h"

/* Keeps all that a raster of whole numbers has: alpha, its palette, its maximum and its resolution.
 * Errors give the cause alone. */
GBytes *esp_esb_encode(EspRunner *runner, const EspRaster *raster, GCancellable *cancellable,
                       GError **error);
