/* Reading pixels from anywhere in an image. */
#include "graph/spread.cl"

#define FOR_EACH_LANE(i) _Pragma("unroll") for (int i = 0; i < LANES; i++)

INLINE Integers held_below(const Integers index, const int count) {
  return CLAMPED(index, (Integers)0, (Integers)(count - 1));
}

INLINE Vector gather(global const float *start, const Integers offsets) {
  Lanes lanes;
  lanes.integers = offsets;
  Lanes pixels;
  FOR_EACH_LANE (i)
    pixels.number[i] = start[lanes.integer[i]];
  return pixels.vector;
}

/* The vector at any `x`, with the row's ends replicated. Only a CPU has fast unaligned loads. */
INLINE Vector load_anywhere(global const float *row, const int x, const int width) {
  if (GROUP_SIZE == 1 && x >= 0 && x + LANES <= width)
    return *(global const UnalignedVector *)(row + x);
  return gather(row, held_below(LANE_INDEX + x, width));
}

/* A CPU gathers slowly, so it reads on into the next or the last row, and then mends those lanes.
 */
INLINE Vector load_near(const Work *work, global const float *plane, const int x, const int y) {
  const int start = CLAMPED(y, 0, work->height - 1) * work->pitch;
  global const float *row = plane + start;
  if (GROUP_SIZE > 1 || start + x < 0 || start + x + LANES > work->height * work->pitch)
    return load_anywhere(row, x, work->width);
  const Integers columns = LANE_INDEX + x;
  const Vector read = *(global const UnalignedVector *)(row + x);
  return columns < 0              ? (Vector)row[0]
         : columns >= work->width ? (Vector)row[work->width - 1]
                                  : read;
}

/* The largest whole number that is not above `v`, which must fit an int. */
INLINE Integers round_down(const Vector v) {
  const Integers truncated = convert_integers(v);
  return convert_vector(truncated) > v ? truncated - 1 : truncated;
}
