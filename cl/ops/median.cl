/* The median of a square window. */
#include "ops/neighbours.cl"

INLINE Vector middle(const Vector a, const Vector b, const Vector c) {
  return greater(lesser(a, b), lesser(greater(a, b), c));
}

INLINE void sort_pair(Vector *low, Vector *high) {
  const Vector least = lesser(*low, *high);
  *high = greater(*high, *low);
  *low = least;
}

INLINE Triple sort_triple(Triple t) {
  sort_pair(&t.left, &t.centre);
  sort_pair(&t.centre, &t.right);
  sort_pair(&t.left, &t.centre);
  return t;
}

/* With the rows sorted, the median is the middle of the largest minimum, the middle of the middles
 * and the smallest maximum. */
INLINE Vector median_of_9(const Neighbourhood n) {
  const Triple a = sort_triple(n.above);
  const Triple b = sort_triple(n.level);
  const Triple c = sort_triple(n.below);
  return middle(greater(greater(a.left, b.left), c.left), middle(a.centre, b.centre, c.centre),
                lesser(lesser(a.right, b.right), c.right));
}

/* The vector that starts at any x of any row. */
INLINE Vector load_anywhere(const Work *work, global const float *plane, const int x, const int y) {
  global const float *row = clamped_row(work, plane, y);
  if (x >= 0 && x + LANES <= work->width)
    return *(global const UnalignedVector *)(row + x);
  Lanes lanes;
  for (int i = 0; i < LANES; i++)
    lanes.number[i] = row[CLAMPED(x + i, 0, work->width - 1)];
  return lanes.vector;
}

/* Forgetful selection: of any 14 of the 25 values, neither extreme can be the median. Drop both,
 * take in the next value, and so on until one is left. */
INLINE Vector median_of_25(const Work *work, global const float *plane, const int x, const int y) {
  Vector window[25];
  for (int i = 0; i < 25; i++)
    window[i] = load_anywhere(work, plane, x + i % 5 - 2, y + i / 5 - 2);
#pragma unroll
  for (int first = 0; first < 12; first++) {
    window[13] = window[13 + first];
#pragma unroll
    for (int i = first + 1; i < 14; i++)
      sort_pair(&window[first], &window[i]);
#pragma unroll
    for (int i = first + 1; i < 13; i++)
      sort_pair(&window[i], &window[13]);
  }
  return window[12];
}

/* Maps a float's bits to an integer of the same order, and back. */
INLINE Integers flip_negatives(const Integers bits) {
  return bits ^ ((bits >> 31) & 0x7fffffff);
}

/* Finds the median bit by bit: it is the largest value with at most half of the others below. */
INLINE Vector median_of_any(const Work *work, global const float *plane, const int x, const int y,
                            const int radius) {
  const int half_count = 2 * radius * (radius + 1);
  Integers found = INT_MIN;
  for (int bit = 31; bit >= 0; bit--) {
    const Integers trial = found ^ (int)(1U << bit);
    Integers below = 0;
    for (int dy = -radius; dy <= radius; dy++)
      for (int dx = -radius; dx <= radius; dx++)
        below -= flip_negatives(as_integers(load_anywhere(work, plane, x + dx, y + dy))) < trial;
    found = below <= half_count ? trial : found;
  }
  return as_vector(flip_negatives(found));
}

TILE_KERNEL(median) {
  const Work work = FIND_TILE();
  global const float *source = input_plane(&work, 0);
  global float *result = output_plane(&work);
  const int radius = (int)argument(&work, 0) / 2;
  FOR_EACH_VECTOR (work, x, y) {
    global float *address = result + y * work.pitch + x;
    if (radius == 1)
      store(address, median_of_9(load_neighbourhood(&work, source, x, y)));
    else if (radius == 2)
      store(address, median_of_25(&work, source, x, y));
    else
      store(address, median_of_any(&work, source, x, y, radius));
  }
}
