#include "image/sketch.h"

#include <math.h>

EspImage *esp_sketch_new(const EspImage *picture, float paleness) {
  EspImage *sketch = esp_image_new(picture->width, picture->height, 3);
  sketch->resolution = picture->resolution;
  for (guint c = 0; c < 3; c++) {
    const float *source = esp_image_plane(picture, MIN(c, picture->channels - 1));
    float *plane = esp_image_plane(sketch, c);
    for (gsize i = 0; i < esp_image_area(picture); i++)
      plane[i] = paleness + (1 - paleness) * CLAMP(source[i] / picture->white, 0, 1);
  }
  return sketch;
}

/* Paints all that lies at the distance `radius` from a segment. */
static void stroke(EspImage *sketch, const EspPen *pen, const float ends[4], float radius) {
  const float reach = radius + pen->width / 2 + 1;
  const float dx = ends[2] - ends[0];
  const float dy = ends[3] - ends[1];
  const float length = MAX(dx * dx + dy * dy, 1e-9f);
  const int left = (int)CLAMP(MIN(ends[0], ends[2]) - reach, 0, (float)sketch->width);
  const int right = (int)CLAMP(MAX(ends[0], ends[2]) + reach + 1, 0, (float)sketch->width);
  const int top = (int)CLAMP(MIN(ends[1], ends[3]) - reach, 0, (float)sketch->height);
  const int bottom = (int)CLAMP(MAX(ends[1], ends[3]) + reach + 1, 0, (float)sketch->height);
  for (int y = top; y < bottom; y++) {
    for (int x = left; x < right; x++) {
      const float u = (float)x - ends[0];
      const float v = (float)y - ends[1];
      const float along = CLAMP((u * dx + v * dy) / length, 0, 1);
      const float gap = fabsf(hypotf(u - along * dx, v - along * dy) - radius);
      const float cover = MIN(pen->width / 2 + 0.5f - gap, 1);
      for (guint c = 0; cover > 0 && c < 3; c++) {
        float *pixel = esp_image_plane(sketch, c) + (gsize)y * sketch->width + x;
        *pixel += cover * (pen->colour[c] - *pixel);
      }
    }
  }
}

void esp_sketch_line(EspImage *sketch, const EspPen *pen, float x1, float y1, float x2, float y2) {
  stroke(sketch, pen, (const float[]){x1, y1, x2, y2}, 0);
}

void esp_sketch_ring(EspImage *sketch, const EspPen *pen, float x, float y, float radius) {
  stroke(sketch, pen, (const float[]){x, y, x, y}, radius);
}
