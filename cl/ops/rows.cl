/* Sums of a row, by one work-item.
 *
 * A float sum depends on its order, so the order is the same on every device: 16 running sums along
 * the row, joined by a fixed tree. */
#include "graph/spread.cl"

/* The 16 numbers from `x` on, with `filler` in place of those beyond the row's end. */
INLINE float16 load_16(global const float *row, const int x, const int length, const float filler) {
  const float16 numbers = *(global const float16 *)(row + x);
  if (x + 16 <= length)
    return numbers;
  return LANE_INDEX_16 < length - x ? numbers : (float16)filler;
}

#define PLUS(a, b) ((a) + (b))
#define DEFINE_TREE(name, join)                                                                    \
  INLINE float name(const float16 sixteen) {                                                       \
    const float8 eight = join(sixteen.lo, sixteen.hi);                                             \
    const float4 four = join(eight.lo, eight.hi);                                                  \
    const float2 two = join(four.lo, four.hi);                                                     \
    return join(two.x, two.y);                                                                     \
  }

DEFINE_TREE(sum_of_16, PLUS)
DEFINE_TREE(least_of_16, LESSER)
DEFINE_TREE(greatest_of_16, GREATER)

INLINE float sum_about(global const float *row, const int length, const float origin) {
  float16 sum = 0.0f;
  for (int x = 0; x < length; x += 16)
    sum += load_16(row, x, length, origin) - origin;
  return sum_of_16(sum);
}
