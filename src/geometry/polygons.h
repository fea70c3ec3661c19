/* Synthetic pictures of polygons whose sides are known. */
#pragma once

#include "geometry/lines.h"
#include "image/loading.h"

#define ESP_POLYGON_NOISE 0.05f /* the deviation; a polygon's contrast is from 0.2 to 0.4 */

/* A grey picture with a polygon in each square of 160 pixels, and their sides. They have 3 to 8
 * corners, convex or not, that turn by 25° to 150°, and sides of 20 pixels or more. */
EspLines *esp_polygons_new(guint width, guint height, float noise, guint64 seed);

/* How many of the `sides` have a row of `found` with both ends within `reach` of their own. */
guint esp_polygons_count_found(const EspTable *sides, const EspTable *found, double reach);

/* Writes polygons-N.png, and the sides of each as polygons-N.csv. `loading` may be NULL. */
gboolean esp_polygons_write(const char *folder, guint64 seed, const EspLoading *loading,
                            GError **error);
