/* Bit planes and their transitions, a pixel and a direction at a time. */
#include <math.h>

#include "reference/reference.h"

#define COLUMNS 18

/* `values` starts at the depth. The rounding is in floats, since a half decides every plane. */
static int take_bit(double pixel, const EspParamValue *values, int plane) {
  const float top = values[0].number != 0 ? 65535 : 255;
  const int level = (int)floorf(fmaxf(fminf((float)pixel * top, top), 0) + 0.5f);
  return (values[1].number != 0 ? level ^ level >> 1 : level) >> plane & 1;
}

static void bit_plane(const EspReferenceCall *call) {
  EspPlane *result = esp_plane_new_like(call->a);
  for (int i = 0; i < esp_plane_area(result); i++)
    result->values[i] = take_bit(call->a->values[i], call->values + 1, (int)call->values[0].number);
  esp_reference_give(call, 0, result);
}

static void count_plane(const EspPlane *image, const EspParamValue *values, int plane,
                        double *counts) {
  static const int steps[8][2] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                                  {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
  ESP_FOR_EACH_PIXEL (image, x, y) {
    if (take_bit(esp_plane_get(image, x, y), values, plane) == 0)
      continue;
    for (int d = 0; d < 8; d++) {
      const int u = x + steps[d][0];
      const int v = y + steps[d][1];
      if (u >= 0 && u < image->width && v >= 0 && v < image->height)
        counts[8 * take_bit(esp_plane_get(image, u, v), values, plane) + d]++;
    }
  }
}

static void transitions(const EspReferenceCall *call) {
  if (call->channels->len > 4)
    return;
  const int depth = call->values[0].number != 0 ? 16 : 8;
  EspPlane *table = esp_plane_new(COLUMNS, (int)call->channels->len * depth);
  double *row = table->values;
  for (guint channel = 0; channel < call->channels->len; channel++) {
    for (int plane = 0; plane < depth; plane++, row += COLUMNS) {
      row[0] = channel;
      row[1] = plane;
      count_plane(call->channels->pdata[channel], call->values, plane, row + 2);
    }
  }
  esp_reference_give(call, 0, table);
}

const EspReference esp_plane_references[] = {
    {"bit-plane", 0, bit_plane},
    {"transitions", 0, transitions},
    {NULL},
};
