/* A smooth surface through a map of positions, for the next sweep's windows to follow. */
#include "geometry/sweep.h"
#include "graph/spread.cl"

#define LEAST_SCORE 0.3f
#define REACH 3 /* of the plane's fit */

typedef struct {
  global const float *positions;
  int width, height;
} Map;

/* The position, and its weight. */
INLINE float2 look_up(const Map *map, const int x, const int y) {
  if (x < 0 || y < 0 || x >= map->width || y >= map->height)
    return 0.0f;
  global const float *at = map->positions + y * map->width + x;
  const float lead = at[map->width * map->height] - LEAST_SCORE;
  return (float2)(*at, lead > 0.0f ? lead * lead : 0.0f);
}

/* Of nine positions around the pixel, the weighted median. */
INLINE float find_centre(const Map *map, const int x, const int y) {
  float2 taps[9];
  float total = 0.0f;
#pragma unroll
  for (int k = 0; k < 9; k++) {
    taps[k] = look_up(map, x + 2 * (k % 3 - 1), y + 2 * (k / 3 - 1));
    taps[k].y *= k == 4 ? 2.0f : 1.0f;
    total += taps[k].y;
  }
  float centre = ESP_NO_POSITION;
  float least = FLT_MAX;
  if (total == 0.0f)
    return centre;
#pragma unroll
  for (int k = 0; k < 9; k++) {
    float cost = 0.0f;
#pragma unroll
    for (int j = 0; j < 9; j++)
      cost += taps[j].y * GREATER(taps[j].x - taps[k].x, taps[k].x - taps[j].x);
    if (taps[k].y > 0.0f && cost < least) {
      least = cost;
      centre = taps[k].x;
    }
  }
  return centre;
}

/* The height at the pixel of the plane through the positions that are near `centre`. */
INLINE float fit_plane(const Map *map, const int x, const int y, const float centre) {
  float total = 1e-6f;
  float3 sums = 0.0f;    /* of dx, dy and the rise */
  float3 moments = 0.0f; /* of dx², dy² and dx·dy */
  float2 slopes = 0.0f;  /* of dx and dy times the rise */
  for (int dy = -REACH; dy <= REACH; dy++) {
    for (int dx = -REACH + ((dy + REACH) & 1); dx <= REACH; dx += 2) {
      const float2 tap = look_up(map, x + dx, y + dy);
      const float rise = tap.x - centre;
      const float weight = rise * rise < 1.0f + 0.25f * (dx * dx + dy * dy) ? tap.y : 0.0f;
      total += weight;
      sums += weight * (float3)(dx, dy, rise);
      moments += weight * (float3)(dx * dx, dy * dy, dx * dy);
      slopes += weight * rise * (float2)(dx, dy);
    }
  }
  const float3 mean = sums * (1.0f / total);
  /* The added variance keeps a plane through a thin strip level across it. */
  const float3 spread = moments * (1.0f / total) - mean.xyx * mean.xyy + (float3)(0.2f, 0.2f, 0.0f);
  const float2 lean = slopes * (1.0f / total) - mean.xy * mean.z;
  const float2 slope = (lean * spread.yx - lean.yx * spread.z) *
                       (1.0f / (spread.x * spread.y - spread.z * spread.z));
  return centre + (mean.z - (slope.x * mean.x + slope.y * mean.y));
}

/* Arguments 0 and 1 are the map's size. Each "image" of the job is a block. */
GROUP_KERNEL(smooth_surface) {
  const Work work = FIND_IMAGE();
  const Map map = {input(&work, 0), (int)argument(&work, 0), (int)argument(&work, 1)};
  const int blocks = (map.width + ESP_SWEEP_INNER - 1) / ESP_SWEEP_INNER;
  FOR_EACH_SHARED (i, work.exists ? ESP_SWEEP_INNER * ESP_SWEEP_INNER : 0) {
    const int x = (int)work.image % blocks * ESP_SWEEP_INNER + i % ESP_SWEEP_INNER;
    const int y = (int)work.image / blocks * ESP_SWEEP_INNER + i / ESP_SWEEP_INNER;
    if (x >= map.width || y >= map.height)
      continue;
    const float centre = find_centre(&map, x, y);
    output(&work)[y * map.width + x] =
        centre > ESP_NO_POSITION ? fit_plane(&map, x, y, centre) : centre;
  }
}
