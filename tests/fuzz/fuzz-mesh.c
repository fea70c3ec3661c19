/* OBJ and PLY. What is read lies within its ball, and can be drawn. */
#include "fuzz.h"
#include "geometry/depth-buffer.h"

gboolean esp_fuzz(const guint8 *data, gsize size) {
  g_autoptr(GError) error = NULL;
  g_autoptr(EspMesh) mesh = esp_mesh_decode(data, size, &error);
  if (!esp_fuzz_check_outcome(mesh, error))
    return FALSE;
  g_assert_true(mesh->radius > 0 && isfinite(mesh->radius));
  for (guint i = 0; i < mesh->triangle_count; i++)
    for (guint k = 0; k < 3; k++)
      g_assert_cmpuint(mesh->triangles[i].corners[k], <, mesh->vertex_count);
  for (guint i = 0; i < mesh->vertex_count; i++)
    g_assert_cmpfloat(esp_vec_length(esp_vec_sub(mesh->vertices[i], mesh->centre)), <=,
                      mesh->radius * 1.001);
  const EspRigid pose = esp_rigid_between(ESP_IDENTITY, mesh->centre, (EspVec){0, 0, mesh->radius});
  esp_depth_buffer_free(esp_depth_buffer_view(mesh, &pose, &(EspPinhole){8, 8, 4, 4}, 8, 8));
  g_autoptr(EspMesh) simple = esp_mesh_simplify(mesh, 4);
  g_assert_true(simple == NULL || simple->vertex_count <= 64);
  return TRUE;
}
