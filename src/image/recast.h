/* Taking a raster from one file to another with as little change as the format allows. Unlike the
 * way through an EspImage, this keeps alpha, palettes and odd numbers of bits. */
#pragma once

#include "image/format.h"

/* What a format had no room for. */
typedef enum {
  ESP_LOSS_BITS = 1 << 0,    /* and no depth was asked for */
  ESP_LOSS_RANGE = 1 << 1,   /* floats beyond 0 to 1 went into whole numbers */
  ESP_LOSS_ALPHA = 1 << 2,   /* of which some was not opaque */
  ESP_LOSS_PALETTE = 1 << 3, /* its colours took the place of the indices */
} EspLosses;

/* Takes `raster`, and returns one that `format` can hold, with 1 or 3 `colours` and the `depth`, or
 * for 0 its own as far as the format goes. Adds to `losses`. */
EspRaster *esp_raster_recast(EspRaster *raster, const EspFormat *format, guint colours, guint depth,
                             guint *losses, GError **error);

/* The peak signal-to-noise ratio in dB over all channels of `original`; infinite if nothing
 * differs. Both have one size, whole numbers and no palette. Either may be grey where the other is
 * not. */
double esp_raster_psnr(const EspRaster *original, const EspRaster *copy);
