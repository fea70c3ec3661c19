/* Improves a pose by ICP, and judges it. Both draw the mesh in the range image's own perspective,
 * on a grid of its pixels that has about `side` across the mesh. */
#pragma once

#include "geometry/pose-surfaces.h"

/* The shares are of the model's pixels, and add up to 1. */
typedef struct {
  double error;        /* of depth and outline: 0 is perfect, and 1 no match at all */
  double rms;          /* of the distances from the surface, over the readings that match */
  double matched;      /* the reading lies on the surface */
  double hidden;       /* it is nearer */
  double missing;      /* there is none */
  double contradicted; /* it is farther */
} EspPoseFit;

/* Draws once, and takes a few steps. Readings farther than `gate` from the surface are ignored. */
void esp_pose_refine(const EspMesh *mesh, const EspSurfaces *surfaces, guint side, double gate,
                     EspRigid *pose);

EspPoseFit esp_pose_judge(const EspMesh *mesh, const EspSurfaces *surfaces, guint side,
                          const EspRigid *pose);

/* How far from the surface a reading may lie and still match. */
double esp_pose_get_tolerance(const EspMesh *mesh, const EspSurfaces *surfaces);
