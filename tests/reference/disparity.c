/* Matching a rectified pair. Which of two matches wins can turn on the last bit of a pixel, so this
 * one computes in floats. */
#include <math.h>

#include "reference/reference.h"

static float get(const EspPlane *plane, int x, int y) {
  return (float)esp_plane_get(plane, x, y);
}

static EspPlane *take_census(const EspPlane *picture) {
  EspPlane *codes = esp_plane_new_like(picture);
  ESP_FOR_EACH_PIXEL (picture, x, y)
    for (int k = 0; k < 25; k++)
      if (get(picture, x + k % 5 - 2, y + k / 5 - 2) < get(picture, x, y))
        codes->values[y * codes->width + x] += 1 << k;
  return codes;
}

static float match_pixel(const EspPlane *picture, const EspPlane *own, const EspPlane *other, int x,
                         int y, const int range[2], int sign) {
  const int count = range[1] - range[0] + 1;
  g_autofree int *costs = g_new0(int, count);
  for (int k = 0; k < 25; k++) {
    const int u = x + 2 * (k % 5 - 2);
    const int v = y + 2 * (k / 5 - 2);
    const float gap = (get(picture, u, v) - get(picture, x, y)) / 0.06f;
    const int weight = (int)(256 / (1 + gap * gap));
    const guint code = (guint)esp_plane_get(own, u, v);
    for (int i = 0; weight > 0 && i < count; i++)
      costs[i] += weight * __builtin_popcount(
                               code ^ (guint)esp_plane_get(other, u + sign * (range[0] + i), v));
  }
  int best = 0;
  for (int i = 1; i < count; i++)
    best = costs[i] < costs[best] ? i : best;
  if (best == 0 || best == count - 1)
    return (float)(range[0] + best);
  const int rise = MAX(costs[best - 1], costs[best + 1]) - costs[best];
  return (float)(range[0] + best) + (float)(costs[best - 1] - costs[best + 1]) / (float)(2 * rise);
}

static EspPlane *match(const EspPlane *picture, const EspPlane *partner, const int range[2],
                       int sign) {
  g_autoptr(EspPlane) own = take_census(picture);
  g_autoptr(EspPlane) other = take_census(partner);
  EspPlane *map = esp_plane_new_like(picture);
  ESP_FOR_EACH_PIXEL (map, x, y)
    map->values[y * map->width + x] = match_pixel(picture, own, other, x, y, range, sign);
  return map;
}

static double find_confirmed(const EspPlane *map, const EspPlane *confirmed, int x, int y,
                             int step) {
  for (; x >= 0 && x < map->width; x += step)
    if (esp_plane_get(confirmed, x, y) != 0)
      return esp_plane_get(map, x, y);
  return INFINITY;
}

static void disparity(const EspReferenceCall *call) {
  const int given[] = {(int)call->values[0].number, (int)call->values[1].number};
  const int range[] = {MIN(given[0], given[1]), MAX(given[0], given[1])};
  g_autoptr(EspPlane) left = match(call->a, call->b, range, -1);
  g_autoptr(EspPlane) right = match(call->b, call->a, range, 1);
  EspPlane *confirmed = esp_plane_new_like(left);
  ESP_FOR_EACH_PIXEL (left, x, y) {
    const int there = x - ((int)(get(left, x, y) + 4096.5f) - 4096);
    confirmed->values[y * left->width + x] =
        there >= 0 && there < left->width && fabsf(get(right, there, y) - get(left, x, y)) <= 1;
  }
  g_autoptr(EspPlane) filled = esp_plane_new_like(left);
  ESP_FOR_EACH_PIXEL (left, x, y) {
    const double side =
        fmin(find_confirmed(left, confirmed, x, y, -1), find_confirmed(left, confirmed, x, y, 1));
    filled->values[y * left->width + x] = isinf(side) ? get(left, x, y) : side;
  }
  EspPlane *result = esp_plane_new_like(left);
  ESP_FOR_EACH_PIXEL (left, x, y) {
    double window[25];
    for (int k = 0; k < 25; k++)
      window[k] = esp_plane_get(filled, x + k % 5 - 2, y + k / 5 - 2);
    qsort(window, 25, sizeof *window, esp_reference_compare);
    result->values[y * left->width + x] = window[12];
  }
  esp_reference_give(call, 0, result);
  esp_reference_give(call, 1, confirmed);
}

/* The middle column of an odd width belongs to both. */
static void halves(const EspReferenceCall *call) {
  const int width = (call->a->width + 1) / 2;
  for (int side = 0; side < 2; side++) {
    EspPlane *half = esp_plane_new(width, call->a->height);
    ESP_FOR_EACH_PIXEL (half, x, y)
      half->values[y * width + x] = esp_plane_get(call->a, x + side * (call->a->width - width), y);
    esp_reference_give(call, side, half);
  }
}

const EspReference esp_disparity_references[] = {
    {"disparity", 0, disparity},
    {"halves", 0, halves},
    {NULL},
};
