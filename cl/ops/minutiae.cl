/* Ends and forks of a skeleton. Few pixels are either, so those are taken one by one. */
#include "ops/minutiae.h"
#include "ops/neighbours.cl"

#define OPPOSED_DEGREES 120 /* and more */

/* The eight neighbours, clockwise from the right; the even ones share a side. */
constant int2 around[8] = {{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};

/* 0 beyond the image. */
INLINE float read_pixel(const Work *work, const int index, const int2 at) {
  const bool inside = at.x >= 0 && at.y >= 0 && at.x < work->width && at.y < work->height;
  return inside ? input_plane(work, index)[at.y * work->pitch + at.x] : 0.0f;
}

/* A bit for each neighbour that is on the skeleton. */
INLINE uint read_ring(const Work *work, const int2 at) {
  uint ring = 0;
  for (int i = 0; i < 8; i++)
    ring |= (uint)(read_pixel(work, 0, at + around[i]) >= 0.5f) << i;
  return ring;
}

/* The first bit of each run. A run is one line that leaves the pixel. */
INLINE uint find_runs(const uint ring) {
  return ring & ~(ring << 1 | ring >> 7);
}

INLINE bool run_holds(const uint ring, int start, const int neighbour) {
  while (start != neighbour && (ring >> start & 1))
    start = (start + 1) % 8;
  return ring >> start & 1;
}

/* The run's first neighbour at a side, if it has one. */
INLINE int enter_run(const uint ring, const int start) {
  const int next = (start + 1) % 8;
  return start % 2 == 1 && (ring >> next & 1) ? next : start;
}

/* Follows a line from `at` for `length` steps. Returns false if it ends or forks before that. */
INLINE bool follow_line(const Work *work, int2 *at, int heading, const int length) {
  for (int step = 1; step < length; step++) {
    *at += around[heading];
    const uint ring = read_ring(work, *at);
    const uint runs = find_runs(ring);
    if (popcount(runs) != 2)
      return false;
    const int last = 31 - clz(runs);
    const int first = 31 - clz(runs ^ 1U << last);
    heading = enter_run(ring, run_holds(ring, first, (heading + 4) % 8) ? last : first);
  }
  *at += around[heading];
  return true;
}

INLINE bool is_well_inside(const Work *work, const int2 at, const int margin) {
  bool inside = true;
  for (int i = 0; i < 8; i++)
    inside &= read_pixel(work, 2, at + around[i] * (i % 2 == 0 ? margin : margin * 7 / 10)) > 0.0f;
  return inside;
}

/* The arguments are the shortest branch, the margin and the least quality. */
INLINE int examine(const Work *work, const int2 at) {
  const uint ring = read_ring(work, at);
  const uint runs = find_runs(ring);
  const int branches = popcount(runs);
  const float quality = LESSER(read_pixel(work, 2, at), 1.0f);
  if ((branches != 1 && branches != 3) || quality <= 0.0f || quality < argument(work, 2) ||
      !is_well_inside(work, at, (int)argument(work, 1)))
    return 0;
  const int degrees = (int)(CLAMPED(read_pixel(work, 1, at), 0.0f, 1.0f) * 180.0f + 0.5f);
  const float along_x = exact_cosine((Vector)((float)degrees / 360.0f)).s0;
  const float along_y = -exact_sine((Vector)((float)degrees / 360.0f)).s0;
  int votes = 0;
  for (int i = 0; i < 8; i++) {
    int2 end = at;
    if (!(runs >> i & 1))
      continue;
    if (!follow_line(work, &end, enter_run(ring, i), (int)argument(work, 0)))
      return 0;
    /* A branch at right angles gets a vote that rounding cannot sway. */
    votes += (float)(end.x - at.x) * along_x + (float)(end.y - at.y) * along_y > -1e-4f ? 1 : -1;
  }
  return ESP_PACK_MINUTIA(branches == 1 ? 1 : 2, GREATER((int)(quality * 100.0f), 1),
                          (votes > 0 ? degrees : degrees + 180) % 360);
}

INLINE Integers rises(const Vector from, const Vector to) {
  return (from < 0.5f) & (to >= 0.5f);
}

/* Set where a pixel may be a minutia: on the skeleton, and not plainly in the middle of a line. */
INLINE Integers find_suspects(const Work *work, const int x, const int y) {
  const Neighbourhood n = load_neighbourhood(work, input_plane(work, 0), x, y);
  const Integers lines = rises(n.level.right, n.below.right) +
                         rises(n.below.right, n.below.centre) +
                         rises(n.below.centre, n.below.left) + rises(n.below.left, n.level.left) +
                         rises(n.level.left, n.above.left) + rises(n.above.left, n.above.centre) +
                         rises(n.above.centre, n.above.right) + rises(n.above.right, n.level.right);
  const Integers columns = LANE_INDEX + x;
  const Integers at_border =
      (columns == 0) | (columns == work->width - 1) | (y == 0 || y == work->height - 1 ? -1 : 0);
  return (n.level.centre >= 0.5f) & ((lines != -2) | at_border) & (columns < work->width);
}

TILE_KERNEL(mark_minutiae) {
  const Work work = FIND_TILE();
  FOR_EACH_VECTOR (work, x, y) {
    Lanes marks;
    marks.integers = find_suspects(&work, x, y);
    for (int i = 0; i < LANES; i++)
      if (marks.integer[i] != 0)
        marks.integer[i] = examine(&work, (int2)(x + i, y));
    store(output_plane(&work) + y * work.pitch + x, convert_vector(marks.integers));
  }
}

/* A break in a ridge, or a bridge between two, makes two minutiae that point opposite ways. */
INLINE bool has_opponent(const Work *work, const int2 at, const int mark, const int gap) {
  bool found = false;
  for (int dy = -gap; dy <= gap; dy++) {
    for (int dx = -gap; dx <= gap; dx++) {
      const int other = (int)read_pixel(work, 0, at + (int2)(dx, dy));
      const int turn = abs(ESP_MINUTIA_DEGREES(other) - ESP_MINUTIA_DEGREES(mark));
      found |= other != 0 && dx * dx + dy * dy <= gap * gap && turn >= OPPOSED_DEGREES &&
               turn <= 360 - OPPOSED_DEGREES;
    }
  }
  return found;
}

TILE_KERNEL(sift_minutiae) {
  const Work work = FIND_TILE();
  FOR_EACH_VECTOR (work, x, y) {
    Lanes marks;
    marks.integers = convert_integers(load(input_plane(&work, 0) + y * work.pitch + x)) &
                     (LANE_INDEX < work.width - x);
    for (int i = 0; i < LANES; i++)
      if (marks.integer[i] != 0 &&
          has_opponent(&work, (int2)(x + i, y), marks.integer[i], (int)argument(&work, 0)))
        marks.integer[i] = 0;
    store(output_plane(&work) + y * work.pitch + x, convert_vector(marks.integers));
  }
}
