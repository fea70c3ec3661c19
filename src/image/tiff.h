/* What TIFF has beyond the other formats: pages. */
#pragma once

#include "image/raster.h"

/* The guint64 offsets of the pages' directories, as esp_pages_count() counts them: at least one. */
GArray *esp_tiff_find_pages(const guint8 *data, gsize size);

EspRaster *esp_tiff_decode_page(const guint8 *data, gsize size, guint64 offset, GError **error);

typedef EspRaster *(*EspRasterFunc)(guint index, gpointer user_data, GError **error);

/* A file of `count` pages, which are made and freed one at a time. */
GBytes *esp_tiff_encode_pages(guint count, EspRasterFunc make_page, gpointer user_data,
                              GError **error);
