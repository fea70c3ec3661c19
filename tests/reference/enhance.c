/* Operators that adjust, sharpen and filter a picture. */
#include <float.h>
#include <math.h>

#include "reference/reference.h"

static double signed_power(double a, double power) {
  return copysign(pow(fabs(a), power), a);
}

static void levels(const EspReferenceCall *call) {
  const double black = call->values[0].number;
  const double white = call->values[1].number;
  const double low = call->values[2].number;
  const double high = call->values[3].number;
  EspPlane *result = esp_plane_new_like(call->a);
  for (int i = 0; i < esp_plane_area(result); i++) {
    const double value = call->a->values[i];
    const double share = black == white ? value > black : (value - black) / (white - black);
    result->values[i] = share >= 1 ? high : low + (high - low) * fmax(share, 0);
    result->slack[i] = 2 * FLT_EPSILON * (fabs(low) + fabs(high));
  }
  esp_reference_give(call, 0, result);
}

static void blend(const EspReferenceCall *call) {
  EspPlane *result = esp_plane_new_like(call->a);
  for (int i = 0; i < esp_plane_area(result); i++) {
    const double a = call->a->values[i];
    const double b = call->b->values[i];
    const double modes[] = {b, a * b, a + b - a * b, a < 0.5 ? 2 * a * b : 2 * (a + b - a * b) - 1,
                            fabs(a - b)};
    const double opacity = call->c != NULL ? CLAMP(call->c->values[i], 0, 1) : 1;
    result->values[i] =
        a + (modes[(int)call->values[1].number] - a) * opacity * call->values[0].number;
  }
  esp_reference_give(call, 0, result);
}

static void unsharp(const EspReferenceCall *call) {
  g_autoptr(GPtrArray) blurred = g_ptr_array_new_with_free_func((GDestroyNotify)esp_plane_free);
  const EspReference *gaussian = esp_reference_find("gaussian");
  gaussian->compute(&(EspReferenceCall){
      .a = call->a, .values = (EspParamValue[]){call->values[0], {0}}, .outputs = &blurred});
  const EspPlane *blur = blurred->pdata[0];
  const double amount = call->values[1].number;
  EspPlane *result = esp_plane_new_like(call->a);
  for (int i = 0; i < esp_plane_area(result); i++) {
    const double detail = call->a->values[i] - blur->values[i];
    result->values[i] = call->a->values[i] +
                        amount * copysign(fmax(fabs(detail) - call->values[2].number, 0), detail);
    result->slack[i] =
        amount * (blur->slack[i] + gaussian->tolerance * (1 + fabs(blur->values[i])));
  }
  esp_reference_give(call, 0, result);
}

static void convolve(const EspReferenceCall *call) {
  EspMatrix matrix;
  g_assert_true(esp_matrix_parse(call->values[0].text, &matrix, NULL));
  const int width = (int)matrix.width;
  const int height = (int)matrix.height;
  double divisor = 0;
  for (int k = 0; k < width * height; k++)
    divisor += matrix.values[k];
  if (fabs(divisor) < ESP_NEGLIGIBLE || call->values[1].number == 1)
    divisor = 1;
  EspPlane *result = esp_plane_new_like(call->a);
  ESP_FOR_EACH_PIXEL (result, x, y) {
    for (int k = 0; k < width * height; k++) {
      const double term =
          matrix.values[k] / divisor *
          esp_plane_get(call->a, x + k % width - width / 2, y + k / width - height / 2);
      result->values[y * result->width + x] += term;
      result->slack[y * result->width + x] += FLT_EPSILON * sqrt(width * height) * fabs(term);
    }
  }
  esp_reference_give(call, 0, result);
}

static void bilateral(const EspReferenceCall *call) {
  const double sigma = call->values[0].number;
  const double tolerance = call->values[1].number;
  const int radius = (int)ceil(2 * sigma);
  EspPlane *result = esp_plane_new_like(call->a);
  ESP_FOR_EACH_PIXEL (result, x, y) {
    double sum = 0;
    double total = 0;
    for (int dy = -radius; dy <= radius; dy++) {
      for (int dx = -radius; dx <= radius; dx++) {
        if (dx * dx + dy * dy > radius * radius)
          continue;
        const double value = esp_plane_get(call->a, x + dx, y + dy);
        const double gap = (value - esp_plane_get(call->a, x, y)) / tolerance;
        const double weight = exp(-((dx * dx + dy * dy) / (sigma * sigma) + gap * gap) / 2);
        sum += weight * value;
        total += weight;
      }
    }
    result->values[y * result->width + x] = sum / total;
  }
  esp_reference_give(call, 0, result);
}

/* The two kernels in full, the even one with as much of the envelope taken off as makes its sum 0.
 */
static void make_gabor(const EspParamValue *values, EspPlane *even, EspPlane *odd) {
  const int radius = even->width / 2;
  const double angle = values[2].number * G_PI / 180;
  g_autoptr(EspPlane) envelope = esp_plane_new_like(even);
  double total = 0;
  double even_total = 0;
  ESP_FOR_EACH_PIXEL (even, x, y) {
    const int i = y * even->width + x;
    const double along = (x - radius) * cos(angle) + (radius - y) * sin(angle);
    envelope->values[i] = exp(-pow(hypot(x - radius, y - radius) / values[0].number, 2) / 2);
    even->values[i] = envelope->values[i] * cos(2 * G_PI * along / values[1].number);
    odd->values[i] = envelope->values[i] * sin(2 * G_PI * along / values[1].number);
    total += envelope->values[i];
    even_total += even->values[i];
  }
  for (int i = 0; i < esp_plane_area(even); i++) {
    even->values[i] = 2 * (even->values[i] - envelope->values[i] * even_total / total) / total;
    odd->values[i] *= 2 / total;
  }
}

static void gabor(const EspReferenceCall *call) {
  const int radius = (int)ceilf(3 * call->values[0].number);
  g_autoptr(EspPlane) cosines = esp_plane_new(2 * radius + 1, 2 * radius + 1);
  g_autoptr(EspPlane) sines = esp_plane_new_like(cosines);
  make_gabor(call->values, cosines, sines);
  EspPlane *even = esp_plane_new_like(call->a);
  EspPlane *odd = esp_plane_new_like(call->a);
  ESP_FOR_EACH_PIXEL (even, x, y) {
    double real = 0;
    double imaginary = 0;
    ESP_FOR_EACH_PIXEL (cosines, u, v) {
      const double value = esp_plane_get(call->a, x + u - radius, y + v - radius);
      real += value * cosines->values[v * cosines->width + u];
      imaginary += value * sines->values[v * cosines->width + u];
    }
    even->values[y * even->width + x] = real;
    odd->values[y * even->width + x] = imaginary;
  }
  esp_reference_give(call, 0, esp_plane_combine(even, hypot, odd));
  esp_reference_give(call, 1, even);
  esp_reference_give(call, 2, odd);
}

#define BINS 256

/* In floats, since which side of a bin's edge a pixel falls on is a matter of their rounding. */
static EspPlane *find_bins(const EspPlane *plane, float low, float high) {
  EspPlane *bins = esp_plane_new_like(plane);
  for (int i = 0; i < esp_plane_area(plane); i++)
    bins->values[i] = floorf(((float)plane->values[i] - low) / (high - low) * (BINS - 1) + 0.5f);
  return bins;
}

static void equalise_cell(const EspPlane *bins, int left, int top, int right, int bottom,
                          double limit, double *mapping) {
  double shares[BINS] = {0};
  for (int y = top; y < bottom; y++)
    for (int x = left; x < right; x++)
      shares[(int)esp_plane_get(bins, x, y)] += 1.0 / (right - left) / (bottom - top);
  double excess = 0;
  for (int i = 0; i < BINS; i++)
    excess += fmax(shares[i] - limit / BINS, 0);
  for (int i = 0; i < BINS; i++)
    mapping[i] = (i > 0 ? mapping[i - 1] : 0) + fmin(shares[i], limit / BINS) + excess / BINS;
}

/* How much a cell counts for a pixel, along one axis. */
static double nearness(int at, int length, int cell, int cells) {
  const double place = (at + 0.5) * cells / length - 0.5;
  return fmax(1 - fabs(CLAMP(place, 0, cells - 1) - cell), 0);
}

static void clahe(const EspReferenceCall *call) {
  const EspPlane *a = call->a;
  double low = INFINITY;
  double high = -INFINITY;
  for (int i = 0; i < esp_plane_area(a); i++) {
    low = fmin(low, a->values[i]);
    high = fmax(high, a->values[i]);
  }
  if (low == high) {
    esp_reference_give(call, 0, esp_plane_combine(a, fmax, a));
    return;
  }
  g_autoptr(EspPlane) bins = find_bins(a, (float)low, (float)high);
  const int across = MIN((int)call->values[1].number, a->width);
  const int down = MIN((int)call->values[1].number, a->height);
  EspPlane *result = esp_plane_new_like(a);
  for (int cell = 0; cell < across * down; cell++) {
    const int u = cell % across;
    const int v = cell / across;
    double mapping[BINS];
    equalise_cell(bins, u * a->width / across, v * a->height / down, (u + 1) * a->width / across,
                  (v + 1) * a->height / down, call->values[0].number, mapping);
    for (int y = 0; y < a->height; y++) {
      const double weight = nearness(y, a->height, v, down);
      for (int x = 0; weight > 0 && x < a->width; x++)
        result->values[y * a->width + x] +=
            weight * nearness(x, a->width, u, across) * mapping[(int)esp_plane_get(bins, x, y)];
    }
  }
  esp_reference_give(call, 0, result);
}

const EspReference esp_enhance_references[] = {
    {"bilateral", 32 * FLT_EPSILON, bilateral},
    {"blend", 8 * FLT_EPSILON, blend},
    {"clahe", 64 * FLT_EPSILON, clahe},
    {"convolve", FLT_EPSILON, convolve},
    {"gabor", 32 * FLT_EPSILON, gabor},
    {"gamma", 12 * FLT_EPSILON, .point = signed_power},
    {"levels", FLT_EPSILON, levels},
    {"unsharp", 4 * FLT_EPSILON, unsharp},
    {NULL},
};
