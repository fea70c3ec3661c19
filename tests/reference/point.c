/* Operators that look at one pixel at a time. */
#include <float.h>
#include <math.h>

#include "reference/reference.h"

static double same(double a, double unused) {
  return a;
}

static double negative(double a, double unused) {
  return 1 - a;
}

static double add(double a, double b) {
  return a + b;
}

double esp_reference_subtract(double a, double b) {
  return a - b;
}

double esp_reference_multiply(double a, double b) {
  return a * b;
}

static double divide(double a, double b) {
  return fabs(b) < ESP_NEGLIGIBLE ? 0 : a / b;
}

static double normalised_difference(double a, double b) {
  return divide(a - b, fabs(a) + fabs(b));
}

static double absolute(double a, double unused) {
  return fabs(a);
}

static double square_root(double a, double unused) {
  return sqrt(fabs(a));
}

static double logarithm(double a, double offset) {
  return log(fmax(fabs(a) + offset, ESP_NEGLIGIBLE));
}

static double exponential(double a, double unused) {
  return exp(CLAMP(a, -87, 88));
}

static void channel(const EspReferenceCall *call) {
  const guint chosen = call->channels->len > 1 ? (guint)call->values[0].number : 0;
  const EspPlane *plane = call->channels->pdata[chosen];
  esp_reference_give(call, 0, esp_plane_combine(plane, same, plane));
}

static double follow_curve(const EspCurve *curve, guint column, double x) {
  const float *before = curve->values;
  if (x <= before[0])
    return before[1 + column];
  for (guint point = 1; point < curve->points; point++) {
    const float *after = curve->values + esp_curve_index(curve, point);
    const double share = (x - before[0]) / ((double)after[0] - before[0]);
    if (x <= after[0])
      return (1 - share) * before[1 + column] + share * after[1 + column];
    before = after;
  }
  return before[1 + column];
}

static void map_curve(const EspReferenceCall *call) {
  const EspCurve *curve = call->values[0].curve;
  for (guint c = 0; c < MAX(curve->channels, call->channels->len); c++) {
    const EspPlane *source = call->channels->pdata[c % call->channels->len];
    EspPlane *result = esp_plane_new_like(source);
    for (int i = 0; i < esp_plane_area(source); i++)
      result->values[i] = follow_curve(curve, c % curve->channels, source->values[i]);
    esp_reference_give(call, 0, result);
  }
}

static void vote(const EspReferenceCall *call) {
  const EspCurve *curve = call->values[0].curve;
  for (guint c = 0; c < MAX(curve->channels, call->channels->len); c++) {
    const EspPlane *scores = call->channels->pdata[c % call->channels->len];
    EspPlane *result = esp_plane_new_like(scores);
    for (int i = 0; i < esp_plane_area(scores); i++) {
      const double feature = call->b->values[i];
      const double level = follow_curve(curve, c % curve->channels, feature);
      result->values[i] = scores->values[i] + level;
      result->slack[i] = 8 * FLT_EPSILON * fabs(level);
      /* A steep curve magnifies the rounding of a luma. */
      for (int side = -1; side <= 1; side += 2)
        result->slack[i] += fabs(
            follow_curve(curve, c % curve->channels, feature + side * call->b->slack[i]) - level);
    }
    esp_reference_give(call, 0, result);
  }
}

static void classify(const EspReferenceCall *call) {
  EspPlane *labels = esp_plane_new_like(call->a);
  for (int i = 0; i < esp_plane_area(labels); i++) {
    double best = call->values[0].number;
    for (guint c = 0; c < call->channels->len; c++) {
      const double score = ((const EspPlane *)call->channels->pdata[c])->values[i];
      if (score > best) {
        best = score;
        labels->values[i] = c + 1;
      }
    }
  }
  esp_reference_give(call, 0, labels);
}

static double get_score(const EspReferenceCall *call, guint label, int at) {
  return label > 0 ? ((const EspPlane *)call->channels->pdata[label - 1])->values[at] : 0;
}

static void probability(const EspReferenceCall *call) {
  const guint own = (guint)call->values[0].number;
  if (own > call->channels->len)
    return;
  EspPlane *result = esp_plane_new_like(call->a);
  for (int i = 0; i < esp_plane_area(result); i++) {
    double highest = 0;
    for (guint label = 1; label <= call->channels->len; label++)
      highest = fmax(highest, get_score(call, label, i));
    double sum = 0;
    for (guint label = 0; label <= call->channels->len; label++)
      sum += exp(get_score(call, label, i) - highest);
    result->values[i] = exp(get_score(call, own, i) - highest) / sum;
  }
  esp_reference_give(call, 0, result);
}

const EspReference esp_point_references[] = {
    {"abs", 0, .point = absolute},
    {"add", FLT_EPSILON, .point = add},
    {"channel", 0, channel},
    {"classify", 0, classify},
    {"curve", 8 * FLT_EPSILON, map_curve},
    {"divide", 3 * FLT_EPSILON, .point = divide},
    {"exp", 3 * FLT_EPSILON, .point = exponential},
    {"log", 3 * FLT_EPSILON, .point = logarithm},
    {"luma", 0, .point = same},
    {"max", 0, .point = fmax},
    {"min", 0, .point = fmin},
    {"multiply", FLT_EPSILON, .point = esp_reference_multiply},
    {"negative", FLT_EPSILON, .point = negative},
    {"normalised-difference", 3 * FLT_EPSILON, .point = normalised_difference},
    {"probability", 4 * FLT_EPSILON, probability},
    {"sqrt", 3 * FLT_EPSILON, .point = square_root},
    {"subtract", FLT_EPSILON, .point = esp_reference_subtract},
    {"vote", 8 * FLT_EPSILON, vote},
    {NULL},
};
