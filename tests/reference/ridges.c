/* Operators on patterns of ridges. */
#include <complex.h>
#include <float.h>
#include <math.h>

#include "reference/reference.h"

#define FAINT 1e-4
#define DOUBT 1e-3       /* relative: a level this near to a limit may fall on either side */
#define LARGE_AREA 10000 /* of such an image, the slowest reference checks every 23rd pixel */

static EspPlane *blur(const EspPlane *plane, float sigma) {
  return esp_plane_smooth(plane, (int)ceilf(3 * sigma), sigma);
}

static EspPlane *blur_square(const EspPlane *plane, float sigma) {
  g_autoptr(EspPlane) square = esp_plane_combine(plane, esp_reference_multiply, plane);
  return blur(square, sigma);
}

static double find_mean(const EspPlane *plane) {
  double sum = 0;
  for (int i = 0; i < esp_plane_area(plane); i++)
    sum += plane->values[i];
  return sum / esp_plane_area(plane);
}

static double find_typical(const EspPlane *levels) {
  g_autoptr(EspPlane) square = esp_plane_combine(levels, esp_reference_multiply, levels);
  return find_mean(square) / (find_mean(levels) + FAINT);
}

static void take_amplitudes(const EspPlane *energy) {
  for (int i = 0; i < esp_plane_area(energy); i++)
    energy->values[i] = sqrt(2 * energy->values[i]);
}

static void even_ridges(const EspReferenceCall *call) {
  g_autoptr(EspPlane) blurred = blur(call->a, call->values[0].number);
  EspPlane *band = esp_plane_combine(blurred, esp_reference_subtract, call->a);
  g_autoptr(EspPlane) amplitude = blur_square(band, call->values[0].number);
  take_amplitudes(amplitude);
  const double floor = call->values[1].number * find_typical(amplitude) + FAINT;
  for (int i = 0; i < esp_plane_area(band); i++) {
    const double divisor = amplitude->values[i] + floor;
    band->values[i] /= divisor;
    band->slack[i] = 4e-6 * (1 + fabs(call->a->values[i])) * (1 + fabs(band->values[i])) / divisor;
  }
  esp_reference_give(call, 0, band);
}

static EspPlane *find_slope_energy(const EspPlane *a) {
  static const int sides[][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
  EspPlane *energy = esp_plane_new_like(a);
  ESP_FOR_EACH_PIXEL (a, x, y)
    for (int k = 0; k < 4; k++)
      energy->values[y * a->width + x] +=
          pow(esp_plane_get(a, x + sides[k][0], y + sides[k][1]) - esp_plane_get(a, x, y), 2) / 2;
  return energy;
}

static EspPlane *find_above(const EspPlane *plane, double level) {
  EspPlane *mask = esp_plane_new_like(plane);
  for (int i = 0; i < esp_plane_area(plane); i++)
    mask->values[i] = plane->values[i] > level;
  return mask;
}

/* With every limit raised by the share `strictness`. */
static EspPlane *find_foreground(const EspReferenceCall *call, double strictness) {
  const float sigma = call->values[0].number;
  g_autoptr(EspPlane) steepness = find_slope_energy(call->a);
  take_amplitudes(steepness);
  g_autoptr(EspPlane) slopes = blur(steepness, 2.5f);
  g_autoptr(EspPlane) busy = find_above(
      slopes, (call->values[1].number * find_typical(slopes) + FAINT) * (1 + strictness));
  g_autoptr(EspPlane) share = blur(busy, sigma);
  g_autoptr(EspPlane) textured = find_above(share, 0.7 + strictness);
  if (call->b == NULL)
    return g_steal_pointer(&textured);
  const double least = call->values[2].number + strictness;
  g_autoptr(EspPlane) repeating = find_above(call->b, 2 * least);
  g_autoptr(EspPlane) plain = esp_plane_combine(textured, fmin, repeating);
  g_autoptr(EspPlane) around = blur(call->b, 1.5f * sigma);
  const gboolean covered =
      find_mean(plain) >= (call->values[3].number + 10 * strictness) * find_mean(textured);
  g_autoptr(EspPlane) ridged = find_above(around, covered ? least : INFINITY);
  return esp_plane_combine(textured, fmin, ridged);
}

static void foreground(const EspReferenceCall *call) {
  EspPlane *strict = find_foreground(call, DOUBT);
  g_autoptr(EspPlane) lenient = find_foreground(call, -DOUBT);
  for (int i = 0; i < esp_plane_area(strict); i++)
    strict->slack[i] = fabs(lenient->values[i] - strict->values[i]);
  esp_reference_give(call, 0, strict);
}

static void ridge_period(const EspReferenceCall *call) {
  g_autoptr(EspPlane) energy = find_slope_energy(call->a);
  g_autoptr(EspPlane) levels = blur_square(call->a, call->values[0].number);
  EspPlane *period = blur(energy, call->values[0].number);
  for (int i = 0; i < esp_plane_area(period); i++) {
    const double s = sqrt((period->values[i] + FAINT / 2) / (levels->values[i] + FAINT));
    period->values[i] = CLAMP(2 * G_PI / (s + s * s * s / 32), 3, 30);
  }
  esp_reference_give(call, 0, period);
}

static double get_radians(const EspReferenceCall *call, int at) {
  return G_PI * CLAMP(call->b->values[at], 0, 1);
}

static double get_period(const EspReferenceCall *call, int at) {
  return CLAMP(call->c != NULL ? call->c->values[at] : call->values[2].number, 3, 30);
}

static double complex filter_at(const EspReferenceCall *call, int x, int y) {
  const double along = call->values[0].number;
  const double across = call->values[1].number;
  const int reach = (int)ceilf(2.5f * (float)fmax(along, across));
  const double c = cos(get_radians(call, y * call->a->width + x));
  const double s = sin(get_radians(call, y * call->a->width + x));
  const double period = get_period(call, y * call->a->width + x);
  double complex sum = 0;
  for (int dy = -reach; dy <= reach; dy++) {
    for (int dx = -reach; dx <= reach; dx++) {
      const double u = (dx * c - dy * s) / along;
      const double v = dx * s + dy * c;
      if (dx * dx + dy * dy <= reach * reach)
        sum += esp_plane_get(call->a, x + dx, y + dy) *
               cexp(-(u * u + v * v / (across * across)) / 2 + 2 * G_PI * I * v / period);
    }
  }
  return sum / (G_PI * along * across);
}

static void ridge_filter(const EspReferenceCall *call) {
  EspPlane *ridges = esp_plane_new_like(call->a);
  EspPlane *strength = esp_plane_new_like(call->a);
  ESP_FOR_EACH_PIXEL (call->a, x, y) {
    const int at = y * call->a->width + x;
    const gboolean checked = esp_plane_area(ridges) < LARGE_AREA || at % 23 == 0;
    const double complex sum = checked ? filter_at(call, x, y) : 0;
    ridges->values[at] = creal(sum);
    strength->values[at] = cabs(sum);
    ridges->slack[at] = strength->slack[at] = checked ? 0 : FLT_MAX;
  }
  esp_reference_give(call, 0, ridges);
  esp_reference_give(call, 1, strength);
}

static double interpolate(const EspPlane *plane, double u, double v) {
  double sum = 0;
  for (int y = (int)floor(v); y <= (int)floor(v) + 1; y++)
    for (int x = (int)floor(u); x <= (int)floor(u) + 1; x++)
      sum += (1 - fabs(u - x)) * (1 - fabs(v - y)) * esp_plane_get(plane, x, y);
  return sum;
}

static void ridge_repetition(const EspReferenceCall *call) {
  g_autoptr(EspPlane) products = esp_plane_new_like(call->a);
  ESP_FOR_EACH_PIXEL (call->a, x, y) {
    const int at = y * call->a->width + x;
    const double dx = get_period(call, at) / 2 * sin(get_radians(call, at));
    const double dy = get_period(call, at) / 2 * cos(get_radians(call, at));
    products->values[at] =
        interpolate(call->a, x + dx, y + dy) * interpolate(call->a, x - dx, y - dy);
  }
  g_autoptr(EspPlane) energy = blur_square(call->a, call->values[0].number);
  EspPlane *result = blur(products, call->values[0].number);
  for (int i = 0; i < esp_plane_area(result); i++)
    result->values[i] = CLAMP(result->values[i] / (energy->values[i] + 0.01), 0, 1);
  esp_reference_give(call, 0, result);
}

static void print_quality(const EspReferenceCall *call) {
  EspPlane *quality = blur(call->a, call->values[0].number);
  for (int i = 0; i < esp_plane_area(quality); i++) {
    const double level = quality->values[i] * sqrt(fabs(call->b->values[i]));
    quality->values[i] = call->c->values[i] >= 0.5 ? CLAMP(level, 0.01, 1) : 0;
    quality->slack[i] = fabs(call->c->values[i] - 0.5) < call->c->slack[i];
  }
  esp_reference_give(call, 0, quality);
}

const EspReference esp_ridge_references[] = {
    {"even-ridges", 1e-5, even_ridges},
    {"foreground", 0, foreground},
    {"print-quality", 1e-5, print_quality},
    {"ridge-filter", 2e-4, ridge_filter},
    {"ridge-period", 2e-5, ridge_period},
    {"ridge-repetition", 1e-4, ridge_repetition},
    {NULL},
};
