/* Operators that look at a window around each pixel. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "reference/reference.h"

/* What a sum of up to 511 floats, in each direction, may be off by. */
#define SUM_ROUNDING 4e-6

static int get_radius(const EspParamValue *size) {
  return (int)size->number / 2;
}

/* The weighted mean along rows (1, 0) or columns (0, 1). */
static EspPlane *smooth_along(const EspPlane *plane, int dx, int dy, int radius, double sigma) {
  EspPlane *result = esp_plane_new_like(plane);
  double total = 0;
  for (int k = -radius; k <= radius; k++)
    total += exp(-k * k / (2 * sigma * sigma));
  for (int k = -radius; k <= radius; k++) {
    const double weight = exp(-k * k / (2 * sigma * sigma)) / total;
    for (int y = 0; y < plane->height; y++)
      for (int x = 0; x < plane->width; x++)
        result->values[y * plane->width + x] +=
            weight * esp_plane_get(plane, x + k * dx, y + k * dy);
  }
  return result;
}

EspPlane *esp_plane_smooth(const EspPlane *plane, int radius, double sigma) {
  g_autoptr(EspPlane) rows = smooth_along(plane, 1, 0, radius, sigma);
  return smooth_along(rows, 0, 1, radius, sigma);
}

static EspPlane *blur(const EspPlane *plane, float sigma) {
  return esp_plane_smooth(plane, (int)ceilf(3 * sigma), sigma);
}

static EspPlane *blur_product(const EspPlane *a, const EspPlane *b, float sigma) {
  g_autoptr(EspPlane) product = esp_plane_combine(a, esp_reference_multiply, b);
  return blur(product, sigma);
}

static void gaussian(const EspReferenceCall *call) {
  const float sigma = call->values[0].number;
  esp_reference_give(call, 0,
                     call->values[1].number == 0
                         ? blur(call->a, sigma)
                         : esp_plane_smooth(call->a, get_radius(&call->values[1]), sigma));
}

/* The blurred softmax of one channel, beside a background whose score is 0. */
static EspPlane *find_support(const GPtrArray *scores, guint channel, float sigma) {
  const EspPlane *own = scores->pdata[channel];
  g_autoptr(EspPlane) probability = esp_plane_new_like(own);
  for (int i = 0; i < esp_plane_area(own); i++) {
    double odds = exp(-own->values[i]);
    for (guint c = 0; c < scores->len; c++)
      odds += exp(((const EspPlane *)scores->pdata[c])->values[i] - own->values[i]);
    probability->values[i] = 1 / odds;
  }
  return blur(probability, sigma);
}

static void consensus(const EspReferenceCall *call) {
  const GPtrArray *scores = call->channels;
  for (guint c = 0; c < scores->len; c++)
    esp_reference_give(call, 0, find_support(scores, c, call->values[0].number));
  EspPlane *const *results = (EspPlane *const *)call->outputs[0]->pdata;
  for (int i = 0; i < esp_plane_area(call->a); i++) {
    double score = -INFINITY;
    double support = 0;
    for (guint c = 0; c < scores->len; c++) {
      score = fmax(score, ((const EspPlane *)scores->pdata[c])->values[i]);
      support = fmax(support, results[c]->values[i]);
    }
    for (guint c = 0; c < scores->len; c++)
      results[c]->values[i] =
          score - log((support + ESP_NEGLIGIBLE) / (results[c]->values[i] + ESP_NEGLIGIBLE));
  }
}

/* An infinitely wide Gaussian weighs all pixels of its window alike. */
static void average(const EspReferenceCall *call) {
  esp_reference_give(call, 0, esp_plane_smooth(call->a, get_radius(call->values), INFINITY));
}

static void median(const EspReferenceCall *call) {
  const int size = (int)call->values[0].number;
  g_autofree double *window = g_new(double, (gsize)size *size);
  EspPlane *result = esp_plane_new_like(call->a);
  for (int y = 0; y < result->height; y++) {
    for (int x = 0; x < result->width; x++) {
      for (int i = 0; i < size * size; i++)
        window[i] = esp_plane_get(call->a, x + i % size - size / 2, y + i / size - size / 2);
      qsort(window, (gsize)size * size, sizeof(double), esp_reference_compare);
      result->values[y * result->width + x] = window[size * size / 2];
    }
  }
  esp_reference_give(call, 0, result);
}

static EspPlane *correlate(const EspPlane *plane, const double mask[9]) {
  EspPlane *result = esp_plane_new_like(plane);
  for (int y = 0; y < plane->height; y++)
    for (int x = 0; x < plane->width; x++)
      for (int i = 0; i < 9; i++)
        result->values[y * plane->width + x] +=
            mask[i] * esp_plane_get(plane, x + i % 3 - 1, y + i / 3 - 1);
  return result;
}

static const double sobel_x[9] = {-1, 0, 1, -2, 0, 2, -1, 0, 1};
static const double sobel_y[9] = {-1, -2, -1, 0, 0, 0, 1, 2, 1};

static double manhattan(double x, double y) {
  return fabs(x) + fabs(y);
}

static void sobel(const EspReferenceCall *call) {
  EspPlane *x = correlate(call->a, sobel_x);
  EspPlane *y = correlate(call->a, sobel_y);
  esp_reference_give(call, 0,
                     esp_plane_combine(x, call->values[0].number == 0 ? hypot : manhattan, y));
  esp_reference_give(call, 1, x);
  esp_reference_give(call, 2, y);
}

static void gradient(const EspReferenceCall *call) {
  esp_reference_give(call, 0, correlate(call->a, sobel_x));
  esp_reference_give(call, 1, correlate(call->a, sobel_y));
}

static void binomial(const EspReferenceCall *call) {
  static const double weights[9] = {0.0625, 0.125,  0.0625, 0.125, 0.25,
                                    0.125,  0.0625, 0.125,  0.0625};
  esp_reference_give(call, 0, correlate(call->a, weights));
}

static void high_pass(const EspReferenceCall *call) {
  esp_reference_give(call, 0, correlate(call->a, (double[]){-1, -1, -1, -1, 8, -1, -1, -1, -1}));
}

static void local_contrast(const EspReferenceCall *call) {
  g_autoptr(EspPlane) blurred = blur(call->a, call->values[0].number);
  esp_reference_give(call, 0, esp_plane_combine(call->a, esp_reference_subtract, blurred));
}

static void band_pass(const EspReferenceCall *call) {
  g_autoptr(EspPlane) narrow = blur(call->a, call->values[0].number);
  g_autoptr(EspPlane) wide = blur(call->a, call->values[0].number * call->values[1].number);
  esp_reference_give(call, 0, esp_plane_combine(narrow, esp_reference_subtract, wide));
}

/* Halfway between two pixels, the one further from the centre counts as nearest. */
static int to_pixels(double offset) {
  return (int)round(offset * (1 + 1e-9));
}

static double level_of_line(const EspReferenceCall *call, int x, int y, double angle) {
  const double reach = call->values[0].number;
  const int points = (int)MIN(reach, 5);
  double levels[] = {INFINITY, 0, -INFINITY};
  for (int point = -points; point <= points; point++) {
    const double distance = reach * point / points;
    const double value = esp_plane_get(call->a, x + to_pixels(distance * cos(angle)),
                                       y + to_pixels(distance * sin(angle)));
    levels[0] = fmin(levels[0], value);
    levels[1] += value / (2 * points + 1);
    levels[2] = fmax(levels[2], value);
  }
  return levels[(int)call->values[1].number];
}

static void lines(const EspReferenceCall *call) {
  EspPlane *brightest = esp_plane_new_like(call->a);
  EspPlane *darkest = esp_plane_new_like(call->a);
  ESP_FOR_EACH_PIXEL (call->a, x, y) {
    const int at = y * call->a->width + x;
    for (int degrees = 0; degrees < 180; degrees += 15) {
      const double level = level_of_line(call, x, y, degrees * G_PI / 180);
      brightest->values[at] = degrees > 0 ? fmax(brightest->values[at], level) : level;
      darkest->values[at] = degrees > 0 ? fmin(darkest->values[at], level) : level;
    }
  }
  esp_reference_give(call, 0, brightest);
  esp_reference_give(call, 1, darkest);
}

/* Of the symmetric matrix [xx xy; xy yy] at a pixel: the larger for a `sign` of 1, and else -1. */
static double eigenvalue(const EspPlane *xx, const EspPlane *yy, const EspPlane *xy, int pixel,
                         int sign) {
  const double a = xx->values[pixel];
  const double b = yy->values[pixel];
  return (a + b) / 2 + sign * hypot((a - b) / 2, xy->values[pixel]);
}

static void hessian(const EspReferenceCall *call) {
  const float sigma = call->values[0].number;
  g_autoptr(EspPlane) blurred = blur(call->a, sigma);
  g_autoptr(EspPlane) xx = correlate(blurred, (double[]){0, 0, 0, 1, -2, 1, 0, 0, 0});
  g_autoptr(EspPlane) yy = correlate(blurred, (double[]){0, 1, 0, 0, -2, 0, 0, 1, 0});
  g_autoptr(EspPlane) xy = correlate(blurred, (double[]){0.25, 0, -0.25, 0, 0, 0, -0.25, 0, 0.25});
  for (guint port = 0; port < 2; port++) {
    EspPlane *result = esp_plane_new_like(call->a);
    for (int i = 0; i < esp_plane_area(result); i++) {
      result->values[i] = sigma * sigma * eigenvalue(xx, yy, xy, i, port == 0 ? 1 : -1);
      result->slack[i] = sigma * sigma * SUM_ROUNDING; /* the blur's rounding is scaled up too */
    }
    esp_reference_give(call, port, result);
  }
}

static void local_deviation(const EspReferenceCall *call) {
  g_autoptr(EspPlane) mean = blur(call->a, call->values[0].number);
  g_autoptr(EspPlane) square = blur_product(call->a, call->a, call->values[0].number);
  EspPlane *result = esp_plane_new_like(call->a);
  for (int i = 0; i < esp_plane_area(result); i++) {
    const double variance = fmax(square->values[i] - pow(mean->values[i], 2), 0);
    /* The variance is a difference of rounded sums, and near 0 the root magnifies that. */
    const double doubt = SUM_ROUNDING * square->values[i];
    result->values[i] = sqrt(variance);
    result->slack[i] = sqrt(variance + doubt) - sqrt(fmax(variance - doubt, 0));
  }
  esp_reference_give(call, 0, result);
}

static void coherence(const EspReferenceCall *call) {
  g_autoptr(EspPlane) dx = correlate(call->a, sobel_x);
  g_autoptr(EspPlane) dy = correlate(call->a, sobel_y);
  g_autoptr(EspPlane) xx = blur_product(dx, dx, call->values[0].number);
  g_autoptr(EspPlane) yy = blur_product(dy, dy, call->values[0].number);
  g_autoptr(EspPlane) xy = blur_product(dx, dy, call->values[0].number);
  EspPlane *result = esp_plane_new_like(call->a);
  for (int i = 0; i < esp_plane_area(result); i++) {
    const double larger = eigenvalue(xx, yy, xy, i, 1);
    const double smaller = eigenvalue(xx, yy, xy, i, -1);
    result->values[i] =
        larger + smaller < ESP_NEGLIGIBLE ? 0 : (larger - smaller) / (larger + smaller);
  }
  esp_reference_give(call, 0, result);
}

/* The maximum (`sign` 1) or minimum (-1) in the window. What lies beyond a border only repeats
 * pixels that the window has anyway. */
static EspPlane *spread(const EspPlane *plane, const EspParamValue *values, int sign) {
  const int radius = get_radius(values);
  const gboolean disc = values[1].number == 1;
  EspPlane *result = esp_plane_new_like(plane);
  for (int y = 0; y < plane->height; y++) {
    for (int x = 0; x < plane->width; x++) {
      double best = -INFINITY;
      for (int v = MAX(y - radius, 0); v <= MIN(y + radius, plane->height - 1); v++)
        for (int u = MAX(x - radius, 0); u <= MIN(x + radius, plane->width - 1); u++)
          if (!disc || (u - x) * (u - x) + (v - y) * (v - y) <= radius * radius)
            best = MAX(best, sign * plane->values[v * plane->width + u]);
      result->values[y * plane->width + x] = sign * best;
    }
  }
  return result;
}

static EspPlane *spread_and_back(const EspReferenceCall *call, int sign) {
  g_autoptr(EspPlane) first = spread(call->a, call->values, sign);
  return spread(first, call->values, -sign);
}

static void dilate(const EspReferenceCall *call) {
  esp_reference_give(call, 0, spread(call->a, call->values, 1));
}

static void erode(const EspReferenceCall *call) {
  esp_reference_give(call, 0, spread(call->a, call->values, -1));
}

static void opening(const EspReferenceCall *call) {
  esp_reference_give(call, 0, spread_and_back(call, -1));
}

static void closing(const EspReferenceCall *call) {
  esp_reference_give(call, 0, spread_and_back(call, 1));
}

static void top_hat(const EspReferenceCall *call) {
  g_autoptr(EspPlane) opened = spread_and_back(call, -1);
  esp_reference_give(call, 0, esp_plane_combine(call->a, esp_reference_subtract, opened));
}

static void black_hat(const EspReferenceCall *call) {
  g_autoptr(EspPlane) closed = spread_and_back(call, 1);
  esp_reference_give(call, 0, esp_plane_combine(closed, esp_reference_subtract, call->a));
}

const EspReference esp_filter_references[] = {
    {"average", SUM_ROUNDING, average},
    {"band-pass", 2 * SUM_ROUNDING, band_pass},
    {"binomial", SUM_ROUNDING, binomial},
    {"black-hat", FLT_EPSILON, black_hat},
    {"close", 0, closing},
    {"coherence", SUM_ROUNDING, coherence},
    {"consensus", 2 * SUM_ROUNDING, consensus},
    {"dilate", 0, dilate},
    {"erode", 0, erode},
    {"gaussian", SUM_ROUNDING, gaussian},
    {"gradient", SUM_ROUNDING, gradient},
    {"hessian", 4 * FLT_EPSILON, hessian},
    {"high-pass", 16 * FLT_EPSILON, high_pass},
    {"lines", 8 * FLT_EPSILON, lines},
    {"local-contrast", SUM_ROUNDING, local_contrast},
    {"local-deviation", FLT_EPSILON, local_deviation},
    {"median", 0, median},
    {"open", 0, opening},
    {"sobel", 8 * FLT_EPSILON, sobel},
    {"top-hat", FLT_EPSILON, top_hat},
    {NULL},
};
