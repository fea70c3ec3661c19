/* Cores and deltas. The field is a complex number whose argument is twice the ridges' angle; it is
 * 0 at a singular point, and turns once round it. Its parts are whole numbers, so that those turns
 * are counted exactly. */
#include "ops/gather.cl"
#include "ops/singular.h"

#define STEPS 256.0f /* of the angle, and the field's length */

INLINE Vector nearest_whole(const Vector v) {
  return (v + 0x1.8p23f) - 0x1.8p23f;
}

/* The field's real part at the grid's nodes, or for an argument of 1 its imaginary part. Reads the
 * angle and perhaps a mask, outside which it is 0. */
TILE_KERNEL(sample_field) {
  const Work work = FIND_TILE();
  const EspFrame source = source_frame(&work);
  FOR_EACH_VECTOR (work, x, y) {
    const Integers at =
        ESP_SINGULAR_GRID * (held_below(LANE_INDEX + x, work.width) + y * (int)source.pitch);
    const Vector angle = gather(input(&work, 0) + source.offset, at);
    const Vector mask =
        has_input(&work, 1) ? gather(input(&work, 1) + source.offset, at) : (Vector)1.0f;
    const Vector turns = nearest_whole(STEPS * greater(lesser(angle, 1e4f), -1e4f)) / STEPS;
    const Vector part = argument(&work, 0) == 0.0f ? exact_cosine(turns) : exact_sine(turns);
    store(output_plane(&work) + y * work.pitch + x,
          mask >= 0.5f ? nearest_whole(STEPS * part) : (Vector)0.0f);
  }
}

/* The smoothed field at a node. Its parts are made odd, so that it lies on neither axis. */
INLINE int2 smooth_field(const Work *work, const int x, const int y) {
  const int at = y * work->pitch + x;
  return 2 * (int2)((int)input_plane(work, 2)[at], (int)input_plane(work, 3)[at]) + 1;
}

/* 1 if the way from `a` to `b` crosses the positive real axis upwards, and -1 if downwards. */
INLINE int count_crossing(const int2 a, const int2 b) {
  if ((a.y < 0) == (b.y < 0))
    return 0;
  const long cross = (long)a.x * b.y - (long)a.y * b.x;
  return a.y < 0 ? cross > 0 : -(cross < 0);
}

/* Twice Poincaré's index of the square to the lower right of a node. */
INLINE int count_turns(const Work *work, const int x, const int y) {
  const int2 a = smooth_field(work, x, y);
  const int2 b = smooth_field(work, x, y + 1);
  const int2 c = smooth_field(work, x + 1, y + 1);
  const int2 d = smooth_field(work, x + 1, y);
  return count_crossing(a, b) + count_crossing(b, c) + count_crossing(c, d) + count_crossing(d, a);
}

INLINE float2 times(const float2 a, const float2 b) {
  return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/* The strength and the direction, from how well the field in a disc matches e^(i·turns·φ). The two
 * cores of a tight whorl match e^(2iφ) together. A disc too far off the print has no strength. */
INLINE float2 weigh_point(const Work *work, const int x, const int y, const int turns) {
  const int radius = (int)argument(work, 0);
  float2 once = 0.0f;
  float2 twice = 0.0f;
  int nodes = 0;
  int inside = 0;
  for (int row = y + 1 - radius; row <= y + radius; row++) {
    for (int column = x + 1 - radius; column <= x + radius; column++) {
      const float2 step = (float2)((float)(column - x) - 0.5f, (float)(row - y) - 0.5f);
      const float distance = sqrt(step.x * step.x + step.y * step.y);
      nodes += distance < (float)radius;
      if (distance >= (float)radius || column < 0 || column >= work->width || row < 0 ||
          row >= work->height)
        continue;
      const int at = row * work->pitch + column;
      const float2 field = (float2)(input_plane(work, 0)[at], input_plane(work, 1)[at]);
      const float2 back = (float2)(step.x, (float)turns * step.y) / distance;
      inside += field.x != 0.0f || field.y != 0.0f;
      once += times(field, back);
      twice += times(times(field, back), back);
    }
  }
  if (4 * inside < 3 * nodes)
    return 0.0f;
  const float power = once.x * once.x + once.y * once.y +
                      (turns > 0 ? twice.x * twice.x + twice.y * twice.y : 0.0f);
  const float phase = exact_arctangent(once.y, once.x).s0;
  const float positive = phase < 0.0f ? phase + 1.0f : phase;
  return (float2)(LESSER(sqrt(power) / (STEPS * (float)nodes), 1.0f),
                  (turns > 0 ? 360.0f : 120.0f) * (positive < 1.0f ? positive : 0.0f));
}

/* Reads the field's two parts, and then the same smoothed. The arguments are the disc's radius in
 * nodes, and the least strength. The marks are strengths, negative for a delta, with directions. */
TILE_KERNEL(mark_singular_points) {
  const Work work = FIND_TILE();
  FOR_EACH_VECTOR (work, left, y) {
    for (int x = left; x < left + LANES; x++) {
      const int turns = x + 1 < work.width && y + 1 < work.height ? count_turns(&work, x, y) : 0;
      const float2 point = turns != 0 ? weigh_point(&work, x, y, turns) : (float2)0.0f;
      output_plane(&work)[y * work.pitch + x] =
          point.x > argument(&work, 1) ? (float)turns * point.x : 0.0f;
      second_plane(&work)[y * work.pitch + x] = point.y;
    }
  }
}
