/* Sorts a range image's readings before the search: planes that are too large to be the object,
 * such as a wall or a table; surfaces, which end at jumps in depth; and the places to search at. */
#pragma once

#include "geometry/pose-model.h"
#include "geometry/range.h"

#define ESP_POSE_MOST_PLACES 8

typedef struct {
  const EspRangeImage *range;
  guint32 *labels; /* each pixel's surface, from 1; 0 if it cannot be the object */
  guint count;     /* of surfaces, plus 1 */
  double noise;    /* the deviation of the depths */
  guint planes;    /* that were set aside */
  guint place_count;
  EspVec places[ESP_POSE_MOST_PLACES]; /* where the middle of the object's visible side may be */
} EspSurfaces;

/* `range` must outlive the result. Fails if nothing in it could be the object. */
EspSurfaces *esp_surfaces_new(const EspRangeImage *range, const EspPoseModel *model,
                              gboolean keep_planes, GError **error);
void esp_surfaces_free(EspSurfaces *surfaces);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspSurfaces, esp_surfaces_free)
