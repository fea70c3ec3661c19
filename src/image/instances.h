/* Instance labels: images in which each object has a number or a colour of its own. */
#pragma once

#include "image/image.h"
#include "image/loading.h"

/* Numbers from 1 each 8-connected patch of one value above 0. Other values stay as they are. */
EspImage *esp_instances_number(const EspImage *values);

/* The objects of `strokes`, a label image, over `objects` of that size, which may be NULL. A stroke
 * of the background erases, and any other adds an object where there was none. */
EspImage *esp_instances_paint(const EspImage *objects, const EspImage *strokes);

/* Class 1 where `labels` are above 0. Unlabelled pixels stay so. */
EspImage *esp_instances_to_mask(const EspImage *labels);

/* Looks at the NULL-terminated `paths`, one at a time. If they tell objects apart, `reading` gets a
 * sentence that says so; for plain masks it gets NULL. */
gboolean esp_instances_survey(const char *const *paths, const EspLoading *loading, char **reading,
                              GError **error);

/* The numbered objects of one such file. */
EspImage *esp_instances_read(const char *path, GError **error);

/* Reads the NULL-terminated `paths` as esp_masks_load() does. If they tell objects apart, each
 * result is an image of `objects`; plain masks give classes. */
GPtrArray *esp_instances_load(const char *const *paths, char **reading, GError **error);
