/* Cutting a polygon in space into triangles, by clipping its ears. */
#pragma once

#include "geometry/mesh.h"

/* Appends an EspTriangle for all but two of the `count` corners, whose indices into `vertices` are
 * in `ring`, which is used up. A polygon may be concave; a tangled one ends as a fan. */
void esp_triangulate(const EspVec *vertices, gint64 *ring, guint count, GArray *triangles);
