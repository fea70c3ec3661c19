/* Statistics of a whole image, thresholds, and the operators that work from a histogram. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "reference/reference.h"

/* What a mean of floats, of a size up to 2, may be off by. */
#define MEAN_ROUNDING 1e-6

static double find_extreme(const EspPlane *plane, double (*pick)(double, double)) {
  double extreme = plane->values[0];
  for (int i = 0; i < esp_plane_area(plane); i++)
    extreme = pick(extreme, plane->values[i]);
  return extreme;
}

static double find_range(const EspPlane *plane) {
  return find_extreme(plane, fmax) - find_extreme(plane, fmin);
}

static double find_mean(const EspPlane *plane) {
  double sum = 0;
  for (int i = 0; i < esp_plane_area(plane); i++)
    sum += plane->values[i];
  return sum / esp_plane_area(plane);
}

static double find_moment(const EspPlane *plane, int order) {
  const double mean = find_mean(plane);
  double sum = 0;
  for (int i = 0; i < esp_plane_area(plane); i++)
    sum += pow(plane->values[i] - mean, order);
  return sum / esp_plane_area(plane);
}

static void give_number(const EspReferenceCall *call, double value) {
  esp_reference_give(call, 0, esp_plane_new_number(value, call->a->slack[0]));
}

static void minimum(const EspReferenceCall *call) {
  give_number(call, find_extreme(call->a, fmin));
}

static void maximum(const EspReferenceCall *call) {
  give_number(call, find_extreme(call->a, fmax));
}

static void range(const EspReferenceCall *call) {
  give_number(call, find_range(call->a));
}

static void mean(const EspReferenceCall *call) {
  give_number(call, find_mean(call->a));
}

static void variance(const EspReferenceCall *call) {
  give_number(call, find_moment(call->a, 2));
}

static void deviation(const EspReferenceCall *call) {
  give_number(call, sqrt(find_moment(call->a, 2)));
}

static void give_moment(const EspReferenceCall *call, int order) {
  const double spread = sqrt(find_moment(call->a, 2));
  const double raw = find_moment(call->a, order);
  if (call->values[0].number == 1)
    give_number(call, raw);
  else if (spread < ESP_NEGLIGIBLE)
    give_number(call, 0);
  else
    esp_reference_give(
        call, 0, esp_plane_new_number(raw / pow(spread, order), order * MEAN_ROUNDING / spread));
}

static void skewness(const EspReferenceCall *call) {
  give_moment(call, 3);
}

static void kurtosis(const EspReferenceCall *call) {
  give_moment(call, 4);
}

static void standardise(const EspReferenceCall *call) {
  const double centre = find_mean(call->a);
  const double spread = sqrt(find_moment(call->a, 2));
  EspPlane *result = esp_plane_new_like(call->a);
  for (int i = 0; spread >= ESP_NEGLIGIBLE && i < esp_plane_area(result); i++) {
    result->values[i] = (call->a->values[i] - centre) / spread;
    result->slack[i] = MEAN_ROUNDING / spread;
  }
  esp_reference_give(call, 0, result);
}

/* A pixel that is nearer to the level than either is known may fall on both sides. */
static EspPlane *cut(const EspPlane *plane, double level, double slack) {
  EspPlane *mask = esp_plane_new_like(plane);
  for (int i = 0; i < esp_plane_area(plane); i++) {
    mask->values[i] = plane->values[i] > level;
    mask->slack[i] = fabs(plane->values[i] - level) < slack + plane->slack[i];
  }
  return mask;
}

static void threshold(const EspReferenceCall *call) {
  esp_reference_give(call, 0, cut(call->a, call->values[0].number, 0));
}

/* No pixel of a flat image is above the level, whatever the rounding. */
static void give_cut(const EspReferenceCall *call, double level, double slack) {
  const gboolean flat = find_range(call->a) == 0;
  esp_reference_give(call, 0, flat ? esp_plane_new_like(call->a) : cut(call->a, level, slack));
  esp_reference_give(call, 1, esp_plane_new_number(level, slack + call->a->slack[0]));
}

static void threshold_mean(const EspReferenceCall *call) {
  give_cut(call, find_mean(call->a), MEAN_ROUNDING);
}

/* How far the histogram may blur values: not at all for 8 bits, and else by one of 512 bins. */
static double find_bin_width(const EspPlane *plane) {
  for (int i = 0; i < esp_plane_area(plane); i++) {
    const double level = round(plane->values[i] * 255);
    if (level < 0 || level > 255 || plane->values[i] != (float)level / 255.0f)
      return find_range(plane) / 511;
  }
  return 0;
}

static double *sort_pixels(const EspPlane *plane) {
  double *sorted = g_memdup2(plane->values, esp_plane_area(plane) * sizeof(double));
  qsort(sorted, esp_plane_area(plane), sizeof(double), esp_reference_compare);
  return sorted;
}

static double count_up_to(const double *sorted, int count, double value) {
  int low = 0;
  for (int high = count; low < high;) {
    const int middle = (low + high) / 2;
    if (sorted[middle] <= value)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void equalise(const EspReferenceCall *call) {
  const int count = esp_plane_area(call->a);
  const double width = find_bin_width(call->a);
  g_autofree double *sorted = sort_pixels(call->a);
  const double fewest_dark = count_up_to(sorted, count, sorted[0]);
  const double most_dark = count_up_to(sorted, count, sorted[0] + width);
  EspPlane *result = esp_plane_new_like(call->a);
  for (int i = 0; i < count; i++) {
    const double value = call->a->values[i];
    if (fewest_dark == count) {
      result->values[i] = value;
      continue;
    }
    const double low = (count_up_to(sorted, count, value) - most_dark) / (count - most_dark);
    const double high =
        (count_up_to(sorted, count, value + width) - fewest_dark) / (count - fewest_dark);
    result->values[i] = (low + high) / 2;
    result->slack[i] = (high - low) / 2;
  }
  esp_reference_give(call, 0, result);
}

/* Tries every split of the sorted pixels. Those that are as good as the best, as far as floats or
 * the bins can tell, span the levels that are right. */
static void otsu(const EspReferenceCall *call) {
  const int count = esp_plane_area(call->a);
  const double width = find_bin_width(call->a);
  const double total = find_mean(call->a) * count;
  g_autofree double *sorted = sort_pixels(call->a);
  g_autofree double *between = g_new0(double, count);
  double best = 0;
  double sum = 0;
  for (int dark = 1; dark < count; dark++) {
    sum += sorted[dark - 1];
    const double bright = count - dark;
    if (sorted[dark] > sorted[dark - 1])
      between[dark] = dark * bright * pow((total - sum) / bright - sum / dark, 2);
    best = fmax(best, between[dark]);
  }
  double lowest = sorted[count - 1];
  double highest = sorted[0];
  for (int dark = 1; dark < count; dark++) {
    if (between[dark] > best * (width > 0 ? 0.998 : 1 - 1e-6)) {
      lowest = fmin(lowest, (sorted[dark - 1] + sorted[dark]) / 2);
      highest = fmax(highest, (sorted[dark - 1] + sorted[dark]) / 2);
    }
  }
  give_cut(call, (lowest + highest) / 2, (highest - lowest) / 2 + width + 2 * FLT_EPSILON);
}

/* The most brightness that one bin may hold. */
static double find_heaviest_bin(const double *sorted, int count, double width) {
  double heaviest = 0;
  double sum = 0;
  for (int first = 0, last = 0; width > 0 && last < count; last++) {
    sum += fmax(sorted[last], 0);
    while (sorted[first] < sorted[last] - width)
      sum -= fmax(sorted[first++], 0);
    heaviest = fmax(heaviest, sum);
  }
  return heaviest;
}

static void threshold_half(const EspReferenceCall *call) {
  const int count = esp_plane_area(call->a);
  const double width = find_bin_width(call->a);
  g_autofree double *sorted = sort_pixels(call->a);
  g_autofree double *below = g_new0(double, count + 1);
  for (int i = 0; i < count; i++)
    below[i + 1] = below[i] + fmax(sorted[i], 0);
  const double half = below[count] / 2;
  double best = INFINITY;
  for (int dark = 1; dark < count; dark++)
    if (sorted[dark] > sorted[dark - 1])
      best = fmin(best, fabs(below[dark] - half));
  best += 1e-5 * half + count * width + find_heaviest_bin(sorted, count, width);
  double lowest = sorted[count - 1];
  double highest = sorted[0];
  for (int dark = 1; dark < count; dark++) {
    if (sorted[dark] > sorted[dark - 1] && fabs(below[dark] - half) <= best) {
      lowest = fmin(lowest, (sorted[dark - 1] + sorted[dark]) / 2);
      highest = fmax(highest, (sorted[dark - 1] + sorted[dark]) / 2);
    }
  }
  give_cut(call, (lowest + highest) / 2, (highest - lowest) / 2 + width + 2 * FLT_EPSILON);
}

const EspReference esp_global_references[] = {
    {"deviation", MEAN_ROUNDING, deviation},
    {"equalise", 2 * FLT_EPSILON, equalise},
    {"kurtosis", 4 * MEAN_ROUNDING, kurtosis},
    {"maximum", 0, maximum},
    {"mean", MEAN_ROUNDING, mean},
    {"minimum", 0, minimum},
    {"otsu", 0, otsu},
    {"range", 2 * FLT_EPSILON, range},
    {"skewness", 4 * MEAN_ROUNDING, skewness},
    {"standardise", MEAN_ROUNDING, standardise},
    {"threshold", 0, threshold},
    {"threshold-half", 0, threshold_half},
    {"threshold-mean", 0, threshold_mean},
    {"variance", MEAN_ROUNDING, variance},
    {NULL},
};
