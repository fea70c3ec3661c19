/* What TIFF has beyond the other formats: pages. */
#pragma once

#include "image/raster.h"

/* The guint64 offsets of the pages' directories, as esp_pages_count() counts them: at least one. */
GArray *esp_tiff_find_pages(const guint8 *data, gsize size);

EspRaster *esp_tiff_decode_page(const guint8 *data, gsize size, guint64 offset, GError **error);
