/* What files say about their pixels: how large they are, and which way is up. */
#pragma once

#include "image/raster.h"

#define ESP_INCHES_IN_A_CENTIMETRE (1 / 2.54)
#define ESP_METRES_IN_AN_INCH 0.0254

/* From pixels to a unit that is `inches` long. Numbers that cannot be meant give "unknown". */
EspResolution esp_resolution_new(double x, double y, double inches);

/* PNG and BMP have whole pixels to the metre. A whole number to the inch comes back as it was. A
 * resolution that is unknown, or that does not fit, gives 0 and FALSE. */
EspResolution esp_resolution_from_metric(guint32 x, guint32 y);
gboolean esp_resolution_to_metric(EspResolution resolution, guint32 *x, guint32 *y);

/* From the tags of TIFF and EXIF. */
EspResolution esp_resolution_from_tags(double x, double y, guint unit);

typedef struct {
  guint orientation; /* 1 to 8 */
  EspResolution resolution;
} EspExif;

/* Reads an EXIF block, from its "II" or "MM" on. What is missing or damaged counts as not said. */
EspExif esp_exif_parse(const guint8 *data, gsize size);

/* Takes `raster`, and returns it upright, with the block's resolution if it has none. */
EspRaster *esp_exif_apply(EspExif exif, EspRaster *raster, GError **error);

/* The orientation that reading a JPEG applies; 1 for any other file. */
guint esp_jpeg_get_orientation(GBytes *file);
