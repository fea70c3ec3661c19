#include "geometry/triangulate.h"

#include <string.h>

/* Above 0 if the way from `a` over `b` to `c` turns about `normal`. */
static double measure_turn(EspVec normal, EspVec a, EspVec b, EspVec c) {
  return esp_vec_dot(normal, esp_vec_cross(esp_vec_sub(b, a), esp_vec_sub(c, a)));
}

static gboolean is_ear(const EspVec *vertices, EspVec normal, const gint64 *ring, guint count,
                       guint tip) {
  const EspVec a = vertices[ring[(tip + count - 1) % count]];
  const EspVec b = vertices[ring[tip]];
  const EspVec c = vertices[ring[(tip + 1) % count]];
  if (measure_turn(normal, a, b, c) < 0)
    return FALSE;
  for (guint k = 2; k + 1 < count; k++) {
    const EspVec other = vertices[ring[(tip + k) % count]];
    if (measure_turn(normal, a, b, other) > 0 && measure_turn(normal, b, c, other) > 0 &&
        measure_turn(normal, c, a, other) >= 0)
      return FALSE;
  }
  return TRUE;
}

void esp_triangulate(const EspVec *vertices, gint64 *ring, guint count, GArray *triangles) {
  EspVec normal = {0};
  for (guint k = 2; k < count; k++)
    normal = esp_vec_add(normal, esp_vec_cross(esp_vec_sub(vertices[ring[k - 1]], vertices[*ring]),
                                               esp_vec_sub(vertices[ring[k]], vertices[*ring])));
  gboolean tangled = FALSE;
  for (guint tip = 1, tries = 0; count >= 3; tip %= count) {
    if (count > 3 && !tangled && !is_ear(vertices, normal, ring, count, tip)) {
      tangled = ++tries == count;
      tip++;
      continue;
    }
    const EspTriangle ear = {{(guint32)ring[(tip + count - 1) % count], (guint32)ring[tip],
                              (guint32)ring[(tip + 1) % count]}};
    g_array_append_val(triangles, ear);
    memmove(ring + tip, ring + tip + 1, (--count - tip) * sizeof *ring);
    tries = 0;
  }
}
