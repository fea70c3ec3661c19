/* Reading and writing image files. Errors name the file. */
#pragma once

#include "image/image.h"

/* Reads a picture as grey or as red, green and blue. The format is known by the content. Alpha is
 * left out, and never changes a colour. */
EspImage *esp_image_load(const char *path, GError **error);

/* Writes the format that the extension names, and replaces an existing file atomically.
 *
 * A picture is clamped to 0..1 and rounded, to 8 bits if its depth is 8 and else to 16 where the
 * format can; only TIFF keeps a depth of 32 as it is. Two channels are written as red and green; of
 * more than three, the first three. A label image is written as 0 and 255 if it has two classes,
 * and else as class numbers. */
gboolean esp_image_save(const EspImage *image, const char *path, GError **error);

/* Whether `path` names a format that can be written, in a place that can be written to. */
gboolean esp_image_check_destination(const char *path, GError **error);
