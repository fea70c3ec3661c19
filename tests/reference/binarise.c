/* Thresholds that follow a pixel's surroundings. */
#include <math.h>

#include "reference/reference.h"

#define SUM_ROUNDING 4e-6

typedef double (*Rule)(double mean, double deviation, const EspParamValue *values);

/* The variance is a difference of two rounded sums, so both ends of its range are tried. */
static void cut_locally(const EspReferenceCall *call, Rule rule) {
  const int radius = (int)call->values[0].number / 2;
  g_autoptr(EspPlane) square = esp_plane_combine(call->a, esp_reference_multiply, call->a);
  g_autoptr(EspPlane) means = esp_plane_smooth(call->a, radius, INFINITY);
  g_autoptr(EspPlane) squares = esp_plane_smooth(square, radius, INFINITY);
  EspPlane *mask = esp_plane_new_like(call->a);
  for (int i = 0; i < esp_plane_area(mask); i++) {
    const double mean = means->values[i];
    const double variance = squares->values[i] - mean * mean;
    const double error = 3 * SUM_ROUNDING * squares->values[i];
    const double low = rule(mean, sqrt(fmax(variance - error, 0)), call->values);
    const double high = rule(mean, sqrt(fmax(variance + error, 0)), call->values);
    const double gap = call->a->values[i] - (low + high) / 2;
    const double gain = 1 + fabs(rule(1, sqrt(fmax(variance, 0)), call->values));
    mask->values[i] = gap > 0;
    mask->slack[i] =
        fabs(gap) < fabs(high - low) / 2 + gain * SUM_ROUNDING * sqrt(squares->values[i]);
  }
  esp_reference_give(call, 0, mask);
}

static double niblack_level(double mean, double deviation, const EspParamValue *values) {
  return mean + values[1].number * deviation;
}

static double sauvola_level(double mean, double deviation, const EspParamValue *values) {
  return mean * (1 + values[1].number * (deviation / values[2].number - 1));
}

static void niblack(const EspReferenceCall *call) {
  cut_locally(call, niblack_level);
}

static void sauvola(const EspReferenceCall *call) {
  cut_locally(call, sauvola_level);
}

/* Along rows (1, 0) or columns (0, 1), as far as the image goes. */
static EspPlane *average_inside(const EspPlane *plane, int dx, int dy, int radius) {
  EspPlane *result = esp_plane_new_like(plane);
  ESP_FOR_EACH_PIXEL (plane, x, y) {
    const int first = -MIN(radius, dx * x + dy * y);
    const int last = MIN(radius, dx * (plane->width - 1 - x) + dy * (plane->height - 1 - y));
    for (int k = first; k <= last; k++)
      result->values[y * plane->width + x] +=
          esp_plane_get(plane, x + k * dx, y + k * dy) / (last - first + 1);
  }
  return result;
}

static void bradley(const EspReferenceCall *call) {
  const int radius = (int)call->values[0].number / 2;
  const double step = radius < 128 ? 1.0 / 65535 : 1.0 / 16320;
  EspPlane *mask = esp_plane_new_like(call->a);
  for (int i = 0; i < esp_plane_area(mask); i++)
    mask->values[i] = CLAMP(call->a->values[i], 0, 1);
  g_autoptr(EspPlane) rows = average_inside(mask, 1, 0, radius);
  g_autoptr(EspPlane) means = average_inside(rows, 0, 1, radius);
  for (int i = 0; i < esp_plane_area(mask); i++) {
    const double gap = mask->values[i] - means->values[i] * (1 - call->values[1].number);
    mask->values[i] = gap > 0;
    mask->slack[i] = means->values[i] > 0 && fabs(gap) < 2 * step;
  }
  esp_reference_give(call, 0, mask);
}

const EspReference esp_binarise_references[] = {
    {"bradley", 0, bradley},
    {"niblack", 0, niblack},
    {"sauvola", 0, sauvola},
    {NULL},
};
