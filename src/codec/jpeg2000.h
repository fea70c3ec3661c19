/* An encoder for Part 1 of JPEG 2000 (ITU-T T.800). The transforms and the block coder run on the
 * device. Every device writes the same bytes, unless it is so small that it must cut tiles. */
#pragma once

#include "graph/runner.h"
#include "image/raster.h"

/* All zeros are the defaults. */
typedef struct {
  /* 0 for lossless. Otherwise above 1: the file has at most the samples' bytes divided by this. */
  double ratio;
  gboolean bare; /* a .j2k codestream, without the boxes of a .jp2 */
} EspJpeg2000Options;

/* The raster has whole numbers, no palette, and a `maximum` that is one less than a power of 2.
 * Errors give the cause alone. */
GBytes *esp_jpeg2000_encode(EspRunner *runner, const EspRaster *raster,
                            const EspJpeg2000Options *options, GCancellable *cancellable,
                            GError **error);
