/* Operators that move pixels. */
#include <float.h>
#include <math.h>

#include "reference/reference.h"

static void crop(const EspReferenceCall *call) {
  const int left = (int)call->values[0].number;
  const int top = (int)call->values[1].number;
  int width = call->a->width - left;
  int height = call->a->height - top;
  if (width <= 0 || height <= 0)
    return;
  if (call->values[2].number > 0)
    width = MIN(width, (int)call->values[2].number);
  if (call->values[3].number > 0)
    height = MIN(height, (int)call->values[3].number);
  EspPlane *result = esp_plane_new(width, height);
  ESP_FOR_EACH_PIXEL (result, x, y)
    result->values[y * width + x] = esp_plane_get(call->a, left + x, top + y);
  esp_reference_give(call, 0, result);
}

static EspPlane *transpose(const EspPlane *plane) {
  EspPlane *result = esp_plane_new(plane->height, plane->width);
  ESP_FOR_EACH_PIXEL (result, x, y)
    result->values[y * result->width + x] = plane->values[x * plane->width + y];
  return result;
}

static void flip(const EspReferenceCall *call) {
  const EspPlane *a = call->a;
  if (call->values[0].number == 2) {
    esp_reference_give(call, 0, transpose(a));
    return;
  }
  EspPlane *result = esp_plane_new_like(a);
  ESP_FOR_EACH_PIXEL (a, x, y)
    result->values[y * a->width + x] = call->values[0].number == 0
                                           ? esp_plane_get(a, a->width - 1 - x, y)
                                           : esp_plane_get(a, x, a->height - 1 - y);
  esp_reference_give(call, 0, result);
}

enum {
  LINEAR,
  NEAREST,
  CUBIC
};

static double weigh(int method, double t) {
  if (method == LINEAR)
    return fmax(1 - t, 0);
  if (t < 1)
    return 1.5 * t * t * t - 2.5 * t * t + 1;
  return t < 2 ? -0.5 * t * t * t + 2.5 * t * t - 4 * t + 2 : 0;
}

static EspPlane *resize_rows(const EspPlane *plane, int width, int method) {
  EspPlane *result = esp_plane_new(width, plane->height);
  const double spread = fmax((double)plane->width / width, 1);
  ESP_FOR_EACH_PIXEL (result, x, y) {
    const double centre = (x + 0.5) * plane->width / width;
    double sum = 0;
    double total = 0;
    for (int i = (int)(centre - 2 * spread) - 1; i < centre + 2 * spread; i++) {
      const double weight =
          method == NEAREST ? i == (int)centre : weigh(method, fabs(i + 0.5 - centre) / spread);
      sum += weight * esp_plane_get(plane, i, y);
      total += weight;
    }
    result->values[y * width + x] = sum / total;
  }
  return result;
}

static void resize(const EspReferenceCall *call) {
  const EspPlane *a = call->a;
  const int method = (int)call->values[3].number;
  double width = call->values[1].number;
  double height = call->values[2].number;
  if (width == 0 && height == 0) {
    width = (double)a->width * call->values[0].number;
    height = (double)a->height * call->values[0].number;
  } else if (width == 0) {
    width = height * a->width / a->height;
  } else if (height == 0) {
    height = width * a->height / a->width;
  }
  g_autoptr(EspPlane) rows = resize_rows(a, (int)fmax(round(width), 1), method);
  g_autoptr(EspPlane) turned = transpose(rows);
  g_autoptr(EspPlane) columns = resize_rows(turned, (int)fmax(round(height), 1), method);
  EspPlane *result = transpose(columns);
  /* Rounding grows with the root of the number of terms in a sum. */
  const double terms = 8 + 4.0 * a->width / result->width + 4.0 * a->height / result->height;
  for (int i = 0; method != NEAREST && i < esp_plane_area(result); i++)
    result->slack[i] = 4 * FLT_EPSILON * sqrt(terms);
  esp_reference_give(call, 0, result);
}

static double pick(const EspReferenceCall *call, double x, double y) {
  const gboolean outside = x < 0 || y < 0 || x >= call->a->width || y >= call->a->height;
  return outside && call->values[3].number == 0 ? 0 : esp_plane_get(call->a, (int)x, (int)y);
}

static double sample(const EspReferenceCall *call, double u, double v) {
  if (call->values[2].number == NEAREST)
    return pick(call, floor(u + 0.5), floor(v + 0.5));
  double sum = 0;
  for (int corner = 0; corner < 4; corner++) {
    const double x = floor(u) + (corner & 1);
    const double y = floor(v) + (corner >> 1);
    sum += (1 - fabs(u - x)) * (1 - fabs(v - y)) * pick(call, x, y);
  }
  return sum;
}

/* Floats place a pixel only to within `blur`, unless the turn is a whole number of quarters. */
static void rotate(const EspReferenceCall *call) {
  const EspPlane *a = call->a;
  const double angle = call->values[0].number * G_PI / 180;
  const gboolean quarters = fmodf(call->values[0].number, 90) == 0;
  const double c = quarters ? round(cos(angle)) : cos(angle);
  const double s = quarters ? round(sin(angle)) : sin(angle);
  const double blur = quarters ? 0 : 2 * FLT_EPSILON * (a->width + a->height);
  EspPlane *result =
      call->values[1].number == 1
          ? esp_plane_new_like(a)
          : esp_plane_new((int)ceil(fabs(a->width * c) + fabs(a->height * s) - 1e-3),
                          (int)ceil(fabs(a->width * s) + fabs(a->height * c) - 1e-3));
  ESP_FOR_EACH_PIXEL (result, x, y) {
    const int i = y * result->width + x;
    const double right = x + 0.5 - result->width / 2.0;
    const double up = result->height / 2.0 - y - 0.5;
    const double u = a->width / 2.0 - 0.5 + (c * right + s * up);
    const double v = a->height / 2.0 - 0.5 - (c * up - s * right);
    result->values[i] = sample(call, u, v);
    for (int corner = 0; !quarters && corner < 4; corner++) {
      const double near =
          sample(call, corner & 1 ? u + blur : u - blur, corner & 2 ? v + blur : v - blur);
      result->slack[i] = fmax(result->slack[i], fabs(near - result->values[i]));
    }
    if (call->values[2].number == LINEAR && !(quarters && call->values[1].number == 0))
      result->slack[i] += 4 * FLT_EPSILON;
  }
  esp_reference_give(call, 0, result);
}

const EspReference esp_geometry_references[] = {
    {"crop", 0, crop}, {"flip", 0, flip}, {"resize", 0, resize}, {"rotate", 0, rotate}, {NULL},
};
