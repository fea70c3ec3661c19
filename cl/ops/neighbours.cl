/* Reading the pixels around a vector, with the borders replicated. */
#include "graph/spread.cl"

typedef struct {
  Vector left, centre, right;
} Triple;

typedef struct {
  Triple above, level, below;
} Neighbourhood;

/* The bits that any lane has. */
INLINE int unite_lanes(const Integers lanes) {
#if LANES == 16
  const int8 halves = lanes.lo | lanes.hi;
  const int4 four = halves.lo | halves.hi;
#else
  const int4 four = lanes;
#endif
  const int2 two = four.lo | four.hi;
  return two.x | two.y;
}

/* PoCL does not inline any(). */
INLINE bool has_any(const Integers lanes) {
  return unite_lanes(lanes) != 0;
}

INLINE global const float *clamped_row(const Work *work, global const float *plane, const int y) {
  return plane + CLAMPED(y, 0, work->height - 1) * work->pitch;
}

/* A CPU loads from any address at little cost, but shuffles slowly; a GPU is the other way round.
 */
INLINE Triple load_triple(global const float *row, const int x, const int width) {
  Triple triple;
  if (GROUP_SIZE == 1 && x > 0 && x + LANES < width) {
    triple.left = *(global const UnalignedVector *)(row + x - 1);
    triple.centre = load(row + x);
    triple.right = *(global const UnalignedVector *)(row + x + 1);
    return triple;
  }
  const Vector centre = load_inside(row, x, width);
  triple.left = SHIFT_IN_LEFT(row[GREATER(x - 1, 0)], centre);
  triple.centre = centre;
  triple.right = SHIFT_IN_RIGHT(centre, row[LESSER(x + LANES, width - 1)]);
  return triple;
}

INLINE Neighbourhood load_neighbourhood(const Work *work, global const float *plane, const int x,
                                        const int y) {
  Neighbourhood n;
  n.above = load_triple(clamped_row(work, plane, y - 1), x, work->width);
  n.level = load_triple(plane + y * work->pitch, x, work->width);
  n.below = load_triple(clamped_row(work, plane, y + 1), x, work->width);
  return n;
}
