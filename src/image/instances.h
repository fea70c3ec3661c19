/* Instance labels: images in which each object has a number or a colour of its own. */
#pragma once

#include "image/image.h"

/* Numbers from 1 each 8-connected patch of one value above 0. Other values stay as they are. */
EspImage *esp_instances_number(const EspImage *values);

/* The objects of `strokes`, a label image, over `objects` of that size, which may be NULL. A stroke
 * of the background erases, and any other adds an object where there was none. */
EspImage *esp_instances_paint(const EspImage *objects, const EspImage *strokes);

/* Class 1 where `labels` are above 0. Unlabelled pixels stay so. */
EspImage *esp_instances_to_mask(const EspImage *labels);

/* Reads the NULL-terminated `paths` as esp_masks_load() does. If they tell objects apart, each
 * result is an image of `objects`; plain masks give classes. */
GPtrArray *esp_instances_load(const char *const *paths, char **reading, GError **error);
