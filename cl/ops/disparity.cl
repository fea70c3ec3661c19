/* Matching the two pictures of a rectified pair. */
#include "ops/gather.cl"

#define TAPS 25       /* 5×5, every other pixel */
#define SIMILAR 0.06f /* the difference in brightness at which a tap counts half */

INLINE Vector load_at(const Work *work, global const float *plane, const int x, const int y) {
  if (GROUP_SIZE == 1 && x >= 0 && x + LANES <= work->width)
    return *(global const UnalignedVector *)(plane + CLAMPED(y, 0, work->height - 1) * work->pitch +
                                             x);
  return load_near(work, plane, x, y);
}

/* A bit for each of the 24 pixels around, set if it is darker. A float holds them all. */
TILE_KERNEL(census) {
  const Work work = FIND_TILE();
  global const float *source = input_plane(&work, 0);
  FOR_EACH_VECTOR (work, x, y) {
    const Vector centre = load(source + y * work.pitch + x);
    Integers code = 0;
    for (int k = 0; k < 25; k++)
      if (k != 12)
        code = 2 * code - (load_at(&work, source, x + k % 5 - 2, y + k / 5 - 2) < centre);
    store(output_plane(&work) + y * work.pitch + x, convert_vector(code));
  }
}

INLINE Integers count_differences(const Integers a, const Integers b) {
  Integers bits = a ^ b;
  bits -= bits >> 1 & 0x555555;
  bits = (bits & 0x333333) + (bits >> 2 & 0x333333);
  bits = (bits + (bits >> 4)) & 0x0f0f0f;
  return (bits + (bits >> 8) + (bits >> 16)) & 0xff;
}

/* The inputs are a picture, its census and the other's. The arguments are the least and the largest
 * disparity, and the sign of the way to the other picture. Costs are whole numbers. */
TILE_KERNEL(match_census) {
  const Work work = FIND_TILE();
  const int least = (int)argument(&work, 0);
  const int largest = (int)argument(&work, 1);
  const int sign = (int)argument(&work, 2);
  FOR_EACH_VECTOR (work, x, y) {
    const Vector centre = load(input_plane(&work, 0) + y * work.pitch + x);
    Integers codes[TAPS], weights[TAPS];
    for (int k = 0; k < TAPS; k++) {
      const int2 tap = (int2)(x + 2 * (k % 5 - 2), y + 2 * (k / 5 - 2));
      const Vector gap =
          saturate((load_at(&work, input_plane(&work, 0), tap.x, tap.y) - centre) / SIMILAR);
      weights[k] = convert_integers(256.0f / (1.0f + gap * gap));
      codes[k] = convert_integers(load_at(&work, input_plane(&work, 1), tap.x, tap.y));
    }
    Integers best = INT_MAX, at = least - 2, before = 0, after = 0, previous = 0;
    for (int d = least; d <= largest; d++) {
      Integers cost = 0;
      for (int k = 0; k < TAPS; k++) {
        const Vector other = load_at(&work, input_plane(&work, 2), x + 2 * (k % 5 - 2) + sign * d,
                                     y + 2 * (k / 5 - 2));
        cost += weights[k] * count_differences(codes[k], convert_integers(other));
      }
      const Integers better = cost < best;
      after = at == d - 1 ? cost : after;
      before = better ? previous : before;
      at = better ? d : at;
      best = better ? cost : best;
      previous = cost;
    }
    /* The tip of the V through the three costs. */
    const Vector slope = convert_vector(2 * (GREATER(before, after) - best));
    const Vector shift =
        (at > least) & (at < largest) ? convert_vector(before - after) / slope : (Vector)0.0f;
    store(output_plane(&work) + y * work.pitch + x, convert_vector(at) + shift);
  }
}

/* 1 where the right picture's disparity leads back to within a pixel. */
TILE_KERNEL(check_disparity) {
  const Work work = FIND_TILE();
  FOR_EACH_VECTOR (work, x, y) {
    const Lanes left = {load_inside(input_plane(&work, 0) + y * work.pitch, x, work.width)};
    Lanes agrees;
    for (int lane = 0; lane < LANES; lane++) {
      const float own = left.number[lane];
      const int there = x + lane - ((int)(own + 4096.5f) - 4096);
      const float gap =
          input_plane(&work, 1)[y * work.pitch + CLAMPED(there, 0, work.width - 1)] - own;
      agrees.number[lane] = there >= 0 && there < work.width && gap >= -1.0f && gap <= 1.0f;
    }
    store(output_plane(&work) + y * work.pitch + x, agrees.vector);
  }
}

/* What only the left camera sees is background, so a gap takes the lesser of its two sides. */
ROW_KERNEL(fill_disparity) {
  const Work work = FIND_ROWS();
  FOR_EACH_ROW (work, y) {
    global const float *given = input_plane(&work, 0) + y * work.pitch;
    global const float *agrees = input_plane(&work, 1) + y * work.pitch;
    global float *result = output_plane(&work) + y * work.pitch;
    float side = FLT_MAX;
    for (int x = 0; x < work.width; x++)
      result[x] = side = agrees[x] != 0.0f ? given[x] : side;
    side = FLT_MAX;
    for (int x = work.width - 1; x >= 0; x--) {
      side = agrees[x] != 0.0f ? given[x] : side;
      const float filled = LESSER(result[x], side);
      result[x] = filled < FLT_MAX ? filled : given[x];
    }
  }
}
