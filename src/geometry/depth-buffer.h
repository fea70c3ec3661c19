/* Draws a mesh on the host: which triangle each pixel's centre sees, and how near it is. */
#pragma once

#include "geometry/mesh.h"
#include "geometry/rigid.h"

typedef struct {
  int width;
  int height;
  float *nearness;    /* above 0 where there is a triangle, and else 0 */
  guint32 *triangles; /* where there is one */
} EspDepthBuffer;

/* `placed` has each vertex as a pixel and a nearness, which must be linear across the picture. A
 * triangle with a corner whose nearness is not above 0 is left out. */
EspDepthBuffer *esp_depth_buffer_draw(const EspMesh *mesh, const EspVec *placed, int width,
                                      int height);

/* In perspective, with 1 / depth as the nearness. */
EspDepthBuffer *esp_depth_buffer_view(const EspMesh *mesh, const EspRigid *pose,
                                      const EspPinhole *camera, int width, int height);
void esp_depth_buffer_free(EspDepthBuffer *buffer);

/* Whether the pixel sees the mesh, and one of the four beside it does not. */
gboolean esp_depth_buffer_is_outline(const EspDepthBuffer *buffer, int x, int y);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspDepthBuffer, esp_depth_buffer_free)
