/* What the fuzz targets share. */
#pragma once

#include "graph/graph.h"
#include "image/raster.h"

/* Each target defines this. It checks what must hold for any input, and returns whether the input
 * was accepted. A seed must be, unless its name starts with "bad". */
gboolean esp_fuzz(const guint8 *data, gsize size);

/* A parser gives a result or else an error that can be shown. Returns whether it gave a result. */
gboolean esp_fuzz_check_outcome(gconstpointer result, const GError *error);

/* The raster must make a picture of finite samples. */
void esp_fuzz_check_raster(const EspRaster *raster);

/* The graph must come back the same from a file. */
void esp_fuzz_check_graph(EspGraph *graph);

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size); // NOLINT: libFuzzer chose the name
