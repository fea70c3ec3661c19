#include "stereo/splats.h"

typedef float Floats __attribute__((vector_size(16)));

/* Depth in the high half and colour in the low one, so that the greater cell is the nearer point.
 * Zero is empty. */
static inline guint64 make_cell(float depth, const guint8 *colour) {
  guint32 bits = 0;
  memcpy(&bits, &depth, sizeof bits);
  const guint32 nearness = bits >> 31 ? bits : ~bits & G_MAXINT32;
  return (guint64)nearness << 32 | 0xff000000U |
         (guint32)(colour[2] << 16 | colour[1] << 8 | colour[0]);
}

static Floats narrow(EspVec v) {
  return (Floats){(float)v.x, (float)v.y, (float)v.z};
}

/* `cells` has a row and a column more than the picture. */
static void scatter(const GArray *points, const EspSplatting *splatting, guint64 *cells) {
  const EspMat columns = esp_mat_transpose(splatting->axes);
  const Floats x = narrow(columns.rows[0]);
  const Floats y = narrow(columns.rows[1]);
  const Floats z = narrow(columns.rows[2]);
  const Floats centre = narrow(splatting->centre);
  const Floats origin = {splatting->left + 0.5f, splatting->top + 0.5f};
  const gsize pitch = splatting->width + 1;
  const float right = (float)pitch;
  const float bottom = (float)splatting->height + 1;
  for (gsize i = 0; i < points->len; i += splatting->stride) {
    const EspCloudPoint *point = &g_array_index(points, EspCloudPoint, i);
    const Floats at = origin + x * (point->x - centre[0]) + y * (point->y - centre[1]) +
                      z * (point->z - centre[2]);
    if (!(at[0] >= 0 && at[0] < right && at[1] >= 0 && at[1] < bottom))
      continue;
    guint64 *cell = cells + (gsize)(int)at[1] * pitch + (int)at[0];
    const guint64 own = make_cell(at[2], point->colour);
    *cell = MAX(*cell, own);
  }
}

GBytes *esp_splats_draw(const GArray *points, const EspSplatting *splatting) {
  const gsize width = splatting->width;
  const gsize height = splatting->height;
  g_autofree guint64 *cells = g_new0(guint64, (width + 1) * (height + 1));
  scatter(points, splatting, cells);
  /* Widening the points here costs by the pixel, and not by the point. */
  guint32 *pixels = g_new(guint32, width * height);
  for (gsize y = 0; y < height; y++) {
    const guint64 *upper = cells + y * (width + 1);
    const guint64 *lower = upper + width + 1;
    for (gsize x = 0; x < width; x++) {
      const guint64 left = MAX(upper[x], lower[x]);
      const guint64 right = MAX(upper[x + 1], lower[x + 1]);
      pixels[y * width + x] = GUINT32_TO_LE((guint32)MAX(left, right));
    }
  }
  return g_bytes_new_take(pixels, width * height * sizeof *pixels);
}
