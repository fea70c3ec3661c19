/* Tan–Triggs and local binary patterns. */
#include <float.h>
#include <math.h>

#include "reference/reference.h"

#define ALPHA 0.1
#define LEAST_CONTRAST 1e-5
#define BLUR_ROUNDING 1e-6

static EspPlane *blur(const EspPlane *plane, float sigma) {
  return esp_plane_smooth(plane, (int)ceilf(3 * sigma), sigma);
}

static double signed_power(double value, double power) {
  return copysign(pow(fabs(value), power), value);
}

static EspPlane *compress_and_band_pass(const EspReferenceCall *call) {
  const double gamma = call->values[0].number;
  g_autoptr(EspPlane) levels = esp_plane_new_like(call->a);
  g_autoptr(EspPlane) errors = esp_plane_new_like(call->a);
  for (int i = 0; i < esp_plane_area(levels); i++) {
    const double value = call->a->values[i];
    const double slack = value != 0 ? call->a->slack[i] : 0;
    levels->values[i] = signed_power(value, gamma);
    errors->values[i] = signed_power(value + slack, gamma) - signed_power(value - slack, gamma) +
                        BLUR_ROUNDING * fabs(levels->values[i]);
  }
  EspPlane *detail = esp_plane_new_like(levels);
  for (int outer = 0; outer < 2; outer++) {
    g_autoptr(EspPlane) blurred = blur(levels, call->values[1 + outer].number);
    g_autoptr(EspPlane) error = blur(errors, call->values[1 + outer].number);
    for (int i = 0; i < esp_plane_area(detail); i++) {
      detail->values[i] += outer ? -blurred->values[i] : blurred->values[i];
      detail->slack[i] += error->values[i] / 2;
    }
  }
  return detail;
}

/* Both divisors multiplied, with each size moved by `lean` times its slack. */
static double find_divisor(const EspPlane *detail, double limit, double lean) {
  double divisor = 1;
  for (int pass = 0; pass < 2; pass++) {
    double sum = 0;
    for (int i = 0; i < esp_plane_area(detail); i++) {
      const double size =
          fmax(fabs(detail->values[i]) + lean * detail->slack[i], LEAST_CONTRAST) / divisor;
      sum += pow(pass == 0 ? size : fmin(limit, size), ALPHA);
    }
    divisor *= pow(sum / esp_plane_area(detail), 1 / ALPHA);
  }
  return divisor;
}

static void tan_triggs(const EspReferenceCall *call) {
  const double limit = call->values[3].number;
  EspPlane *plane = compress_and_band_pass(call);
  const double divisor = find_divisor(plane, limit, 0);
  const double least = find_divisor(plane, limit, -1);
  const double most = find_divisor(plane, limit, 1);
  for (int i = 0; i < esp_plane_area(plane); i++) {
    const double size = fabs(plane->values[i]);
    const double slack = plane->slack[i];
    plane->values[i] = (1 + tanh(plane->values[i] / divisor / limit)) / 2;
    plane->slack[i] =
        (tanh((size + slack) / least / limit) - tanh((size - slack) / most / limit)) / 2;
  }
  esp_reference_give(call, 0, plane);
}

/* How much brighter than the pixel the point at (dx, dy) from it is. */
static double find_rise(const EspPlane *plane, int x, int y, double dx, double dy, double *size) {
  double rise = 0;
  for (int row = (int)floor(dy); row <= (int)ceil(dy); row++)
    for (int column = (int)floor(dx); column <= (int)ceil(dx); column++) {
      const double gap = esp_plane_get(plane, x + column, y + row) - esp_plane_get(plane, x, y);
      rise += (1 - fabs(dx - column)) * (1 - fabs(dy - row)) * gap;
      *size += fabs(gap);
    }
  return rise;
}

static double encode(int pattern, int code) {
  int length = 0;
  int runs = 0;
  int start = 0;
  for (int k = 0; k < 8; k++) {
    length += pattern >> k & 1;
    if ((pattern >> k & 1) && !(pattern >> (k + 7) % 8 & 1)) {
      runs++;
      start = k;
    }
  }
  if (code == 0)
    return pattern / 255.0;
  if (runs > 1)
    return 1;
  if (code == 2)
    return length / 9.0;
  if (runs == 0)
    return length == 0 ? 0 : 57 / 58.0;
  return (8 * length - 7 + start) / 58.0;
}

static void lbp(const EspReferenceCall *call) {
  static const double cosines[] = {1, M_SQRT1_2, 0, -M_SQRT1_2, -1, -M_SQRT1_2, 0, M_SQRT1_2};
  const double radius = call->values[0].number;
  EspPlane *codes = esp_plane_new_like(call->a);
  ESP_FOR_EACH_PIXEL (codes, x, y) {
    const int i = y * codes->width + x;
    int pattern = 0;
    for (int k = 0; k < 8; k++) {
      double size = 0;
      const double rise =
          find_rise(call->a, x, y, radius * cosines[k], -radius * cosines[(k + 6) % 8], &size);
      pattern |= (rise >= 0) << k;
      if (fabs(rise) < 2 * (radius * FLT_EPSILON * size + call->a->slack[i]))
        codes->slack[i] = 1;
    }
    codes->values[i] = encode(pattern, (int)call->values[1].number);
  }
  esp_reference_give(call, 0, codes);
}

const EspReference esp_face_references[] = {
    {"lbp", 1e-7, lbp},
    {"tan-triggs", 1e-5, tan_triggs},
    {NULL},
};
