#include "geometry/mesh.h"

#include <string.h>

#include "text.h"

#define UNUSED G_MAXUINT32
#define BALL_ROUNDS 40

static EspVec span(const EspVec *vertices, EspTriangle triangle) {
  const EspVec first = vertices[triangle.corners[0]];
  return esp_vec_cross(esp_vec_sub(vertices[triangle.corners[1]], first),
                       esp_vec_sub(vertices[triangle.corners[2]], first));
}

EspVec esp_mesh_get_normal(const EspMesh *mesh, guint triangle) {
  return esp_vec_unit(span(mesh->vertices, mesh->triangles[triangle]));
}

static EspVec find_way_to_farthest(const EspMesh *mesh, EspVec from) {
  EspVec longest = {0};
  for (guint i = 0; i < mesh->vertex_count; i++) {
    const EspVec way = esp_vec_sub(mesh->vertices[i], from);
    if (esp_vec_dot(way, way) > esp_vec_dot(longest, longest))
      longest = way;
  }
  return longest;
}

/* Ever shorter steps towards the farthest vertex approach the smallest ball's centre. */
static void find_ball(EspMesh *mesh) {
  EspVec centre = mesh->vertices[0];
  mesh->radius = INFINITY;
  for (guint round = 0; round < BALL_ROUNDS; round++) {
    const EspVec way = find_way_to_farthest(mesh, centre);
    if (esp_vec_length(way) < mesh->radius) {
      mesh->radius = esp_vec_length(way);
      mesh->centre = centre;
    }
    centre = esp_vec_add(centre, esp_vec_scale(way, 1.0 / (round + 2)));
  }
}

EspMesh *esp_mesh_new(const EspVec *vertices, guint vertex_count, const EspTriangle *triangles,
                      guint triangle_count) {
  if (vertex_count == 0 || triangle_count == 0)
    return NULL;
  g_autoptr(EspMesh) mesh = g_new0(EspMesh, 1);
  mesh->vertices = g_new0(EspVec, vertex_count);
  mesh->triangles = g_new(EspTriangle, triangle_count);
  g_autofree guint32 *places = g_new(guint32, vertex_count);
  memset(places, 0xff, vertex_count * sizeof *places);
  for (guint i = 0; i < triangle_count; i++) {
    if (esp_vec_length(span(vertices, triangles[i])) == 0)
      continue;
    for (guint k = 0; k < 3; k++) {
      const guint32 corner = triangles[i].corners[k];
      if (places[corner] == UNUSED) {
        places[corner] = mesh->vertex_count;
        mesh->vertices[mesh->vertex_count++] = vertices[corner];
      }
      mesh->triangles[mesh->triangle_count].corners[k] = places[corner];
    }
    mesh->triangle_count++;
  }
  if (mesh->triangle_count == 0)
    return NULL;
  find_ball(mesh);
  return g_steal_pointer(&mesh);
}

void esp_mesh_free(EspMesh *mesh) {
  g_free(mesh->vertices);
  g_free(mesh->triangles);
  g_free(mesh);
}

char *esp_mesh_to_text(const EspMesh *mesh) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < mesh->vertex_count; i++) {
    g_autofree char *x = esp_text_from_float((float)mesh->vertices[i].x);
    g_autofree char *y = esp_text_from_float((float)mesh->vertices[i].y);
    g_autofree char *z = esp_text_from_float((float)mesh->vertices[i].z);
    g_string_append_printf(text, "v %s %s %s\n", x, y, z);
  }
  for (guint i = 0; i < mesh->triangle_count; i++) {
    const guint32 *corners = mesh->triangles[i].corners;
    g_string_append_printf(text, "f %u %u %u\n", corners[0] + 1, corners[1] + 1, corners[2] + 1);
  }
  return g_string_free(text, FALSE);
}

static guint find_cell(const EspMesh *mesh, EspVec vertex, guint cells) {
  const EspVec at = esp_vec_scale(esp_vec_sub(vertex, mesh->centre), 0.5 / mesh->radius);
  const double parts[] = {at.x, at.y, at.z};
  guint cell = 0;
  for (guint k = 0; k < 3; k++)
    cell = cell * cells + (guint)CLAMP((parts[k] + 0.5) * cells, 0, cells - 1);
  return cell;
}

EspMesh *esp_mesh_simplify(const EspMesh *mesh, guint cells) {
  g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL); /* a cell to its vertex, from 1 */
  g_autofree guint32 *places = g_new(guint32, mesh->vertex_count);
  g_autofree guint *members = g_new0(guint, mesh->vertex_count);
  g_autofree EspVec *means = g_new0(EspVec, mesh->vertex_count);
  guint count = 0;
  for (guint i = 0; i < mesh->vertex_count; i++) {
    gpointer cell = GUINT_TO_POINTER(find_cell(mesh, mesh->vertices[i], cells));
    if (!g_hash_table_contains(known, cell))
      g_hash_table_insert(known, cell, GUINT_TO_POINTER(++count));
    const guint place = places[i] = GPOINTER_TO_UINT(g_hash_table_lookup(known, cell)) - 1;
    means[place] = esp_vec_mix(means[place], mesh->vertices[i], 1.0 / ++members[place]);
  }
  g_autofree EspTriangle *triangles = g_new(EspTriangle, mesh->triangle_count);
  for (guint i = 0; i < mesh->triangle_count; i++)
    for (guint k = 0; k < 3; k++)
      triangles[i].corners[k] = places[mesh->triangles[i].corners[k]];
  EspMesh *simple = esp_mesh_new(means, count, triangles, mesh->triangle_count);
  if (simple != NULL) {
    simple->centre = mesh->centre;
    simple->radius = mesh->radius;
  }
  return simple;
}
