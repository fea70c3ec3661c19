/* Labels drawn over the picture that they were found in, as the viewer shows them. */
#pragma once

#include "image/image.h"

#define ESP_OBJECT_COLOURS 61 /* they repeat after these */

/* Red, green and blue for the label `index` + 1, of objects or else of classes. */
void esp_overlay_get_colour(gboolean objects, guint index, guint8 rgb[3]);

/* A colour picture of depth 8, in which each label but 0 is tinted and outlined. If `labels` is a
 * picture too, it is class 1 from 0.5 up. Fails if the sizes differ. */
EspImage *esp_overlay_draw(const EspImage *picture, const EspImage *labels, GError **error);
