/* What the formats that GdkPixbuf handles have in common. Its loaders fill in what a truncated file
 * lacks, so each format first checks that its file is whole. */
#pragma once

#include "image/raster.h"

/* Decodes with the loader `type`, and applies no orientation. GdkPixbuf makes every image RGB, so
 * one in which all pixels are grey is given as grey. */
EspRaster *esp_pixbuf_decode(const char *type, const guint8 *data, gsize size, GError **error);

/* Encodes a raster of depth 8, with one of the saver's options unless `option` is NULL. */
GBytes *esp_pixbuf_encode(const EspRaster *raster, const char *type, const char *option,
                          const char *value, GError **error);
