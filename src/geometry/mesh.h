/* Triangle meshes, and their files: Wavefront OBJ, and PLY as text or binary. Only the shape is
 * kept. Faces have two sides, so their winding does not matter. */
#pragma once

#include "geometry/linear.h"

typedef struct {
  guint32 corners[3];
} EspTriangle;

/* Every vertex is used, and every triangle has an area. */
typedef struct {
  EspVec *vertices;
  guint vertex_count;
  EspTriangle *triangles;
  guint triangle_count;
  EspVec centre; /* of a ball that holds it all */
  double radius;
} EspMesh;

/* Copies the triangles that have an area, with their vertices. NULL if there is none. */
EspMesh *esp_mesh_new(const EspVec *vertices, guint vertex_count, const EspTriangle *triangles,
                      guint triangle_count);
void esp_mesh_free(EspMesh *mesh);

/* The format is known by the content. Errors give the line and the cause; loading adds the file. */
EspMesh *esp_mesh_decode(const guint8 *data, gsize size, GError **error);
EspMesh *esp_mesh_load(const char *path, GError **error);

/* As OBJ. */
char *esp_mesh_to_text(const EspMesh *mesh);

/* Of length 1, to either side. */
EspVec esp_mesh_get_normal(const EspMesh *mesh, guint triangle);

/* Merges the vertices in each cube of a grid with `cells` across the ball, at most 1,000. The ball
 * stays as it is. NULL if no triangle is left. */
EspMesh *esp_mesh_simplify(const EspMesh *mesh, guint cells);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspMesh, esp_mesh_free)
