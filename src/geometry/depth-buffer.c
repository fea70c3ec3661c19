#include "geometry/depth-buffer.h"

/* The first pixel at or after a vertex and the last at or before it, held to the picture. Most
 * triangles hold no pixel's centre, and these tell so at little cost. */
typedef struct {
  int left, right, top, bottom;
} Reach;

static Reach find_reach(EspVec at, int width, int height) {
  const double x = at.x > -1 ? MIN(at.x, width) : -1;
  const double y = at.y > -1 ? MIN(at.y, height) : -1;
  const int right = (int)(x + 1) - 1;
  const int bottom = (int)(y + 1) - 1;
  return (Reach){MAX(right + (x > right), 0), MIN(right, width - 1), MAX(bottom + (y > bottom), 0),
                 MIN(bottom, height - 1)};
}

static Reach join(Reach a, Reach b) {
  return (Reach){MIN(a.left, b.left), MAX(a.right, b.right), MIN(a.top, b.top),
                 MAX(a.bottom, b.bottom)};
}

/* Two triangles get exactly opposite weights for the edge that they share, so there is no gap. */
static void fill(EspDepthBuffer *buffer, guint triangle, EspVec a, EspVec b, EspVec c, Reach box) {
  const double area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
  if (area == 0 || !(a.z > 0 && b.z > 0 && c.z > 0))
    return;
  const double scale = 1 / area;
  for (int y = box.top; y <= box.bottom; y++) {
    for (int x = box.left; x <= box.right; x++) {
      const double of_a = ((b.x - x) * (c.y - y) - (b.y - y) * (c.x - x)) * scale;
      const double of_b = ((c.x - x) * (a.y - y) - (c.y - y) * (a.x - x)) * scale;
      const double of_c = ((a.x - x) * (b.y - y) - (a.y - y) * (b.x - x)) * scale;
      const float nearness = (float)(of_a * a.z + of_b * b.z + of_c * c.z);
      const gsize at = (gsize)y * buffer->width + x;
      if ((of_a >= 0) & (of_b >= 0) & (of_c >= 0) & (nearness > buffer->nearness[at])) {
        buffer->nearness[at] = nearness;
        buffer->triangles[at] = triangle;
      }
    }
  }
}

EspDepthBuffer *esp_depth_buffer_draw(const EspMesh *mesh, const EspVec *placed, int width,
                                      int height) {
  const gsize area = (gsize)width * height;
  EspDepthBuffer *buffer = g_new(EspDepthBuffer, 1);
  *buffer = (EspDepthBuffer){width, height, g_new0(float, area), g_new(guint32, area)};
  g_autofree Reach *reaches = g_new(Reach, mesh->vertex_count);
  for (guint i = 0; i < mesh->vertex_count; i++)
    reaches[i] = find_reach(placed[i], width, height);
  for (guint i = 0; i < mesh->triangle_count; i++) {
    const guint32 *corners = mesh->triangles[i].corners;
    const Reach box = join(join(reaches[corners[0]], reaches[corners[1]]), reaches[corners[2]]);
    if ((box.left <= box.right) & (box.top <= box.bottom))
      fill(buffer, i, placed[corners[0]], placed[corners[1]], placed[corners[2]], box);
  }
  return buffer;
}

EspDepthBuffer *esp_depth_buffer_view(const EspMesh *mesh, const EspRigid *pose,
                                      const EspPinhole *camera, int width, int height) {
  g_autofree EspVec *placed = g_new(EspVec, mesh->vertex_count);
  for (guint i = 0; i < mesh->vertex_count; i++) {
    const EspVec point = esp_rigid_apply(pose, mesh->vertices[i]);
    placed[i] = point.z > mesh->radius * 1e-3 ? esp_pinhole_project(camera, point) : (EspVec){0};
  }
  return esp_depth_buffer_draw(mesh, placed, width, height);
}

void esp_depth_buffer_free(EspDepthBuffer *buffer) {
  g_free(buffer->nearness);
  g_free(buffer->triangles);
  g_free(buffer);
}

gboolean esp_depth_buffer_is_outline(const EspDepthBuffer *buffer, int x, int y) {
  const float *at = buffer->nearness + (gsize)y * buffer->width + x;
  return *at > 0 &&
         ((x > 0 && at[-1] == 0) || (x + 1 < buffer->width && at[1] == 0) ||
          (y > 0 && at[-buffer->width] == 0) || (y + 1 < buffer->height && at[buffer->width] == 0));
}
