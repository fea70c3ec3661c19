/* The samples of one TIFF page, from strips or tiles, at their full precision. */
#pragma once

#include <tiffio.h>

#include "image/raster.h"

/* Reads the current directory. Gives NULL without an error where libtiff fails, since that has told
 * the file's own handler why. */
EspRaster *esp_tiff_read_page(TIFF *tiff, GError **error);
