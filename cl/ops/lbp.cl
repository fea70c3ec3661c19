/* Local binary patterns of 8 neighbours on a circle. */
#include "ops/gather.cl"

/* As in src/ops/faces.c. */
enum {
  CODE_PLAIN,
  CODE_UNIFORM,
  CODE_INVARIANT
};

/* A distance along an axis, as the two pixels that it lies between. */
typedef struct {
  int near, far;
  float share; /* of the far one */
} Span;

INLINE Span make_span(const float distance) {
  Span span;
  span.near = (int)distance;
  span.share = distance - (float)span.near;
  span.far = span.share > 0.0f ? span.near + 1 : span.near;
  return span;
}

typedef struct {
  const Work *work;
  global const float *plane;
  int x, y;
  bool inside; /* the whole circle, for every lane */
  Vector level;
} Centre;

/* Differences are interpolated, rather than levels, so that a flat area ties exactly. */
INLINE Vector rise_to(const Centre *centre, const int dx, const int dy) {
  const int x = centre->x + dx;
  const int y = centre->y + dy;
  if (centre->inside)
    return *(global const UnalignedVector *)(centre->plane + y * centre->work->pitch + x) -
           centre->level;
  return load_near(centre->work, centre->plane, x, y) - centre->level;
}

/* These two give -1 for a bit that is set, as comparisons of vectors do. */
INLINE Integers straight_bit(const Centre *centre, const Span span, const int dx, const int dy) {
  const Vector near = rise_to(centre, dx * span.near, dy * span.near);
  if (span.far == span.near)
    return near >= 0.0f;
  return (1.0f - span.share) * near + span.share * rise_to(centre, dx * span.far, dy * span.far) >=
         0.0f;
}

INLINE Integers diagonal_bit(const Centre *centre, const Span span, const int dx, const int dy) {
  const float rest = 1.0f - span.share;
  const Vector near = rise_to(centre, dx * span.near, dy * span.near);
  const Vector sides = rise_to(centre, dx * span.near, dy * span.far) +
                       rise_to(centre, dx * span.far, dy * span.near);
  const Vector far = rise_to(centre, dx * span.far, dy * span.far);
  return rest * rest * near + rest * span.share * sides + span.share * span.share * far >= 0.0f;
}

INLINE Integers find_pattern(const Centre *centre, const Span straight, const Span diagonal) {
  return (straight_bit(centre, straight, 1, 0) & 1) | (diagonal_bit(centre, diagonal, 1, -1) & 2) |
         (straight_bit(centre, straight, 0, -1) & 4) |
         (diagonal_bit(centre, diagonal, -1, -1) & 8) |
         (straight_bit(centre, straight, -1, 0) & 16) |
         (diagonal_bit(centre, diagonal, -1, 1) & 32) |
         (straight_bit(centre, straight, 0, 1) & 64) | (diagonal_bit(centre, diagonal, 1, 1) & 128);
}

INLINE Integers count_bits(const Integers byte) {
  const Integers pairs = byte - (byte >> 1 & 0x55);
  const Integers fours = (pairs & 0x33) + (pairs >> 2 & 0x33);
  return (fours + (fours >> 4)) & 0x0f;
}

INLINE Vector encode_pattern(const Integers pattern, const int code) {
  if (code == CODE_PLAIN)
    return convert_vector(pattern) / 255.0f;
  const Integers starts = pattern & ~(pattern << 1 | pattern >> 7); /* of the runs of set bits */
  const Integers uniform = (starts & (starts - 1)) == 0;
  const Integers length = count_bits(pattern);
  if (code == CODE_INVARIANT)
    return convert_vector(uniform ? length : (Integers)9) / 9.0f;
  const Integers run = 8 * length - 7 + count_bits((starts - 1) & 0xff);
  const Integers number = starts != 0 ? run : pattern & 57;
  return convert_vector(uniform ? number : (Integers)58) / 58.0f;
}

/* The arguments are the radius and the code. */
TILE_KERNEL(binary_pattern) {
  const Work work = FIND_TILE();
  global float *result = output_plane(&work);
  const Span straight = make_span(argument(&work, 0));
  const Span diagonal = make_span(argument(&work, 0) * 0.70710678f);
  const int code = (int)argument(&work, 1);
  const int reach = straight.far;
  Centre centre;
  centre.work = &work;
  centre.plane = input_plane(&work, 0);
  FOR_EACH_VECTOR (work, x, y) {
    centre.x = x;
    centre.y = y;
    centre.inside = GROUP_SIZE == 1 && x >= reach && x + LANES + reach <= work.width &&
                    y >= reach && y + reach < work.height;
    centre.level = load(centre.plane + y * work.pitch + x);
    store(result + y * work.pitch + x,
          encode_pattern(find_pattern(&centre, straight, diagonal), code));
  }
}
