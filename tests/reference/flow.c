/* The flow field of a fingerprint. */
#include <math.h>

#include "reference/reference.h"

#define SUM_ROUNDING 4e-6
#define LEAST_ENERGY 1e-12

static EspPlane *average_blocks(const EspPlane *plane, int size) {
  EspPlane *result = esp_plane_new_like(plane);
  for (int top = 0; top < plane->height; top += size) {
    for (int left = 0; left < plane->width; left += size) {
      const int width = MIN(size, plane->width - left);
      const int area = width * MIN(size, plane->height - top);
      double sum = 0;
      for (int i = 0; i < area; i++)
        sum += esp_plane_get(plane, left + i % width, top + i / width);
      for (int i = 0; i < area; i++)
        result->values[(top + i / width) * plane->width + left + i % width] = sum / area;
    }
  }
  return result;
}

static EspPlane *average(const EspReferenceCall *call, double (*function)(double, double)) {
  g_autoptr(EspPlane) plane = esp_plane_combine(call->a, function, call->b);
  const int size = (int)call->values[0].number;
  if (call->values[1].number == 0)
    return average_blocks(plane, size);
  return call->values[1].number == 1 ? esp_plane_smooth(plane, size / 2, INFINITY)
                                     : esp_plane_smooth(plane, size, size / 3.0);
}

static double energy_of(double x, double y) {
  return x * x + y * y;
}

/* Angles are as seen, with y up. */
static double cosine_of(double x, double y) {
  return energy_of(x, y) * cos(2 * atan2(-y, x));
}

static double sine_of(double x, double y) {
  return energy_of(x, y) * sin(2 * atan2(-y, x));
}

static void flow_field(const EspReferenceCall *call) {
  g_autoptr(EspPlane) cosines = average(call, cosine_of);
  g_autoptr(EspPlane) sines = average(call, sine_of);
  g_autoptr(EspPlane) energies = average(call, energy_of);
  EspPlane *angle = esp_plane_new_like(call->a);
  EspPlane *coherence = esp_plane_new_like(call->a);
  for (int i = 0; i < esp_plane_area(angle); i++) {
    const double energy = energies->values[i];
    const double length = hypot(cosines->values[i], sines->values[i]);
    const double error =
        SUM_ROUNDING * energy + 4 * (call->a->slack[i] + call->b->slack[i]) * sqrt(energy) + 1e-36;
    const double across = atan2(sines->values[i], cosines->values[i]) / 2;
    const double along = (across + G_PI / 2) / G_PI;
    const double slack = error / length;
    angle->values[i] = along;
    angle->slack[i] = along < slack || along > 1 - slack ? 1 : slack; /* 1 is also 0 */
    coherence->values[i] = energy < LEAST_ENERGY ? 0 : length / energy;
    coherence->slack[i] =
        fabs(energy - LEAST_ENERGY) < error ? 1 : 2 * error / fmax(energy, LEAST_ENERGY);
  }
  esp_reference_give(call, 0, angle);
  esp_reference_give(call, 1, coherence);
}

static double cover_at(const EspReferenceCall *call, int x, int y) {
  const int size = (int)call->values[0].number;
  const int column = x - x % size + size / 2;
  const int row = y - y % size + size / 2;
  const double edge = call->values[1].number / 2.0 + 0.5;
  const double reach = fmax(size / 2.0 - edge, 0);
  const double angle = G_PI * esp_plane_get(call->b, column, row);
  const double weight = call->c != NULL ? esp_plane_get(call->c, column, row) : 1;
  const double along = (x - column) * cos(angle) - (y - row) * sin(angle);
  const double nearest = CLAMP(along, -reach, reach);
  const double cover =
      edge - hypot(column + nearest * cos(angle) - x, row - nearest * sin(angle) - y);
  return CLAMP(cover, 0, 1) * CLAMP(weight, 0, 1);
}

static void draw_field(const EspReferenceCall *call) {
  static const double red[] = {0.8, 0, 0.1};
  for (gsize c = 0; c < G_N_ELEMENTS(red); c++)
    esp_reference_give(call, 0, esp_plane_new_like(call->a));
  ESP_FOR_EACH_PIXEL (call->a, x, y) {
    const int at = y * call->a->width + x;
    const double cover = cover_at(call, x, y);
    for (gsize c = 0; c < G_N_ELEMENTS(red); c++) {
      EspPlane *channel = call->outputs[0]->pdata[c];
      channel->values[at] = (1 + call->a->values[at]) / 2 * (1 - cover) + red[c] * cover;
      channel->slack[at] = SUM_ROUNDING * call->values[0].number;
    }
  }
}

const EspReference esp_flow_references[] = {
    {"draw-field", SUM_ROUNDING, draw_field},
    {"flow-field", 0, flow_field},
    {NULL},
};
