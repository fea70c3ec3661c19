/* Draws a point cloud on the host, through a depth buffer, in parallel projection. */
#pragma once

#include "geometry/cloud.h"
#include "geometry/linear.h"

/* The point X is at the pixel A (X − centre) + (left, top), whose third part is its depth. */
typedef struct {
  EspMat axes; /* A */
  EspVec centre;
  float left;
  float top;
  guint width;
  guint height;
  guint stride; /* 1 draws every point, and 2 every other */
} EspSplatting;

/* Rows of red, green, blue and alpha bytes, all zero where there is no point. A point covers 2×2
 * pixels. */
GBytes *esp_splats_draw(const GArray *points, const EspSplatting *splatting);
