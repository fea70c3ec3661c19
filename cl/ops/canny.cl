/* Canny's edges: the gradient's peaks, and of those the ones that are connected to a strong one. */
#include "ops/forest.cl"
#include "ops/neighbours.cl"

#define WEAK 0.5f /* as in src/ops/edges.c */
#define STRONG 1.0f
#define TANGENT 0.41421356f /* of 22.5° */
#define NEGLIGIBLE 8e-6f    /* in Sobel's units, which are 8 to a slope of 1 */

/* Reads the smoothed image and the length of its Sobel gradient. The arguments are the two
 * thresholds, their unit and its limit. Of two equal peaks side by side, the earlier stays. */
TILE_KERNEL(grade_peaks) {
  const Work work = FIND_TILE();
  global const float *image = input_plane(&work, 0);
  global const float *slopes = input_plane(&work, 1);
  const float unit = LESSER(argument(&work, 2), argument(&work, 3));
  const float high = GREATER(argument(&work, 1) * unit, NEGLIGIBLE);
  const float low = CLAMPED(argument(&work, 0) * unit, NEGLIGIBLE, high);
  FOR_EACH_VECTOR (work, x, y) {
    const Neighbourhood n = load_neighbourhood(&work, image, x, y);
    const Neighbourhood s = load_neighbourhood(&work, slopes, x, y);
    const Vector dx = (n.above.right - n.above.left) + (n.below.right - n.below.left) +
                      2.0f * (n.level.right - n.level.left);
    const Vector dy = (n.below.left - n.above.left) + (n.below.right - n.above.right) +
                      2.0f * (n.below.centre - n.above.centre);
    const Integers across = magnitude(dy) <= TANGENT * magnitude(dx);
    const Integers down = magnitude(dx) <= TANGENT * magnitude(dy);
    const Integers falling = (dx > 0.0f) == (dy > 0.0f);
    const Vector above = down ? s.above.centre : falling ? s.above.left : s.above.right;
    const Vector below = down ? s.below.centre : falling ? s.below.right : s.below.left;
    const Vector own = s.level.centre;
    const Integers peak = (own > (across ? s.level.left : above)) &
                          (own >= (across ? s.level.right : below)) & (own > low);
    store(output_plane(&work) + y * work.pitch + x,
          peak ? (own > high ? (Vector)STRONG : (Vector)WEAK) : (Vector)0.0f);
  }
}

/* Hysteresis is a union-find over the weak pixels, so it needs no rounds.
 * All strong pixels are one root, the anchor. */

/* Each weak pixel starts under the anchor if it touches a strong one. */
TILE_KERNEL(plant_weak) {
  const Work work = FIND_TILE();
  global const float *grades = input_plane(&work, 0);
  FOR_EACH_VECTOR (work, x, y) {
    const int at = y * work.pitch + x;
    if (!has_any(load(grades + at) == WEAK))
      continue;
    const Neighbourhood n = load_neighbourhood(&work, grades, x, y);
    const Vector above = greater(greater(n.above.left, n.above.centre), n.above.right);
    const Vector below = greater(greater(n.below.left, n.below.centre), n.below.right);
    const Vector most = greater(greater(above, below), greater(n.level.left, n.level.right));
    *(global Integers *)(second_plane(&work) + at) =
        most == STRONG ? (Integers)ANCHOR : LANE_INDEX + at;
  }
}

TILE_KERNEL(join_weak) {
  const Work work = FIND_TILE();
  global const float *grades = input_plane(&work, 0);
  volatile global int *forest = (volatile global int *)second_plane(&work);
  FOR_EACH_VECTOR (work, left, y) {
    if (!has_any(load(grades + y * work.pitch + left) == WEAK))
      continue;
    for (int x = left; x < LESSER(left + LANES, work.width); x++) {
      const int at = y * work.pitch + x;
      if (grades[at] != WEAK)
        continue;
      if (x > 0 && grades[at - 1] == WEAK)
        unite(forest, at, at - 1);
      for (int u = GREATER(x - 1, 0); y > 0 && u < LESSER(x + 2, work.width); u++)
        if (grades[(y - 1) * work.pitch + u] == WEAK)
          unite(forest, at, (y - 1) * work.pitch + u);
    }
  }
}

TILE_KERNEL(keep_anchored) {
  const Work work = FIND_TILE();
  global const float *grades = input_plane(&work, 0);
  global float *edges = output_plane(&work);
  volatile global int *forest = (volatile global int *)second_plane(&work);
  FOR_EACH_VECTOR (work, x, y) {
    const int first = y * work.pitch + x;
    const Vector own = load(grades + first);
    store(edges + first, own);
    if (!has_any(own == WEAK))
      continue;
    for (int at = first; at < first + LESSER(LANES, work.width - x); at++)
      if (grades[at] == WEAK)
        edges[at] = find_root(forest, at) == ANCHOR ? 1.0f : 0.0f;
  }
}
