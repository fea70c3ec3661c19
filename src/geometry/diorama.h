/* A rendered scene whose surface is known exactly, for the demo and for tests. */
#pragma once

#include "geometry/views.h"

/* Views of `width` by ¾ of that, on a ring around the scene, with its box. Fewer than 32 cover
 * an arc of it. */
EspViews *esp_diorama_render(guint views, guint width, const EspLoading *loading, GError **error);

/* A rectified pair of such views side by side, before a wall, whose disparities are below `width`
 * / 6. */
EspImage *esp_diorama_render_pair(guint width);

/* Saves the demo's views, for esp_views_load(). */
gboolean esp_diorama_write_demo(const char *folder, const EspLoading *loading, GError **error);

/* How far `point` is from the surface. */
double esp_diorama_get_distance(EspVec point);

/* The depth of the surface at a camera's pixel, or 0 where the ray meets nothing. */
double esp_diorama_get_depth(const EspCamera *camera, double x, double y);
