/* One level of a wavelet transform along one axis, in Mallat's layout: the low band comes first and
 * the high band after it. A level works on the corner that the last one left, and copies the rest.
 * The arguments are the level, from 0, and the wavelet. */
#include "codec/lifting.cl"
#include "ops/gather.cl"

#define WAVELET_9_7 0.0f /* the first choice */
#define TAPS (2 * LIFT_REACH + 1)

#if LANES == 16
#define DOUBLED(v) (v).s0011223344556677
#else
#define DOUBLED(v) (v).s0011
#endif

typedef struct {
  int width, height; /* of the corner */
  bool whole;        /* it is the image */
  bool smooth;       /* the 9/7 wavelet */
} Level;

INLINE int halve(const int length, const int times) {
  return ((length - 1) >> times) + 1;
}

INLINE Level find_level(const Work *work) {
  const int index = (int)argument(work, 0);
  Level level;
  level.width = halve(work->width, index);
  level.height = halve(work->height, index);
  level.whole = index == 0;
  level.smooth = argument(work, 1) == WAVELET_9_7;
  return level;
}

/* `s` points at an even sample. The 5/3 does not round, since pixels are no whole numbers here. */
INLINE Bands analyse(const Level *level, const Vector *s) {
  if (level->smooth)
    return lift_smoothly(s);
  const Vector before = s[-1] - 0.5f * (s[-2] + s[0]);
  const Vector after = s[1] - 0.5f * (s[0] + s[2]);
  return (Bands){s[0] + 0.25f * (before + after), after};
}

/* `s` has the bands interleaved, from 3 before an even sample to 5 after it. The result is that
 * sample as `low`, and the next as `high`. */
INLINE Bands synthesise(const Level *level, const Vector *s) {
  if (!level->smooth) {
    const Vector here = s[3] - 0.25f * (s[2] + s[4]);
    const Vector next = s[5] - 0.25f * (s[4] + s[6]);
    return (Bands){here, s[4] + 0.5f * (here + next)};
  }
  Vector odd[5], even[4];
#pragma unroll
  for (int k = 0; k < 5; k++)
    odd[k] = s[2 * k] * (1.0f / LIFT_SCALE);
#pragma unroll
  for (int k = 0; k < 4; k++)
    even[k] = s[2 * k + 1] * LIFT_SCALE - LIFT_DELTA * (odd[k] + odd[k + 1]);
#pragma unroll
  for (int k = 1; k < 4; k++)
    odd[k] -= LIFT_GAMMA * (even[k - 1] + even[k]);
  const Vector here = even[1] - LIFT_BETA * (odd[1] + odd[2]);
  const Vector next = even[2] - LIFT_BETA * (odd[2] + odd[3]);
  return (Bands){here, odd[2] - LIFT_ALPHA * (here + next)};
}

/* Where the coefficient of a sample lies. */
INLINE int place_of(const int sample, const int length) {
  return sample / 2 + (sample % 2 == 0 ? 0 : halve(length, 1));
}

INLINE Vector load_unaligned(global const float *address) {
  return *(global const UnalignedVector *)address;
}

/* A CPU gathers slowly, so away from the ends of a band it loads whole vectors and shuffles. */
INLINE Vector analyse_row(const Level *level, global const float *row, const int x) {
  const int lows = halve(level->width, 1);
  const int first = 2 * (x < lows ? x : x - lows) - LIFT_REACH;
  const bool inside = GROUP_SIZE == 1 && first >= 0 && first + TAPS + 2 * LANES <= level->width;
  Vector s[TAPS];
  if (inside) {
#pragma unroll
    for (int k = 0; k < TAPS; k++)
      s[k] = (Vector)(load_unaligned(row + first + k).even,
                      load_unaligned(row + first + k + LANES).even);
  } else {
    for (int k = 0; k < TAPS; k++) {
      Lanes taps;
      for (int i = 0; i < LANES; i++) {
        const int centre = 2 * (x + i < lows ? x + i : x + i - lows);
        taps.number[i] = row[mirror(centre + k - LIFT_REACH, level->width)];
      }
      s[k] = taps.vector;
    }
  }
  const Bands bands = analyse(level, s + LIFT_REACH);
  return LANE_INDEX + x < lows ? bands.low : bands.high;
}

INLINE Vector synthesise_row(const Level *level, global const float *row, const int x) {
  const bool inside = GROUP_SIZE == 1 && x >= 3 && x + TAPS + 2 * LANES <= level->width;
  Vector s[TAPS];
  if (inside) {
#pragma unroll
    for (int k = 0; k < TAPS; k++)
      s[k] = DOUBLED(load_unaligned(row + place_of(x + k - 3, level->width)));
  } else {
    for (int k = 0; k < TAPS; k++) {
      Lanes taps;
      for (int i = 0; i < LANES; i++)
        taps.number[i] = row[place_of(mirror(x + i / 2 * 2 + k - 3, level->width), level->width)];
      s[k] = taps.vector;
    }
  }
  const Bands samples = synthesise(level, s);
  return (LANE_INDEX & 1) == 0 ? samples.low : samples.high;
}

INLINE Vector analyse_column(const Level *level, global const float *top, const int pitch,
                             const int y) {
  const int lows = halve(level->height, 1);
  Vector s[TAPS];
#pragma unroll
  for (int k = 0; k < TAPS; k++)
    s[k] =
        load(top + mirror(2 * (y < lows ? y : y - lows) + k - LIFT_REACH, level->height) * pitch);
  const Bands bands = analyse(level, s + LIFT_REACH);
  return y < lows ? bands.low : bands.high;
}

INLINE Vector synthesise_column(const Level *level, global const float *top, const int pitch,
                                const int y) {
  Vector s[TAPS];
#pragma unroll
  for (int k = 0; k < TAPS; k++)
    s[k] = load(top + place_of(mirror(y / 2 * 2 + k - 3, level->height), level->height) * pitch);
  const Bands samples = synthesise(level, s);
  return y % 2 == 0 ? samples.low : samples.high;
}

/* A single sample along the axis is its own low band. */
#define LEVEL_KERNEL(name, length, expression)                                                     \
  TILE_KERNEL(name) {                                                                              \
    const Work work = FIND_TILE();                                                                 \
    const EspFrame from = source_frame(&work);                                                     \
    const int pitch = from.pitch;                                                                  \
    global const float *source = input(&work, 0) + from.offset;                                    \
    global float *result = output_plane(&work);                                                    \
    const Level level = find_level(&work);                                                         \
    FOR_EACH_VECTOR (work, x, y) {                                                                 \
      const bool changes = level.length > 1 && x < level.width && y < level.height;                \
      Vector pixels = changes ? expression : load(source + y * pitch + x);                         \
      if (!level.whole && x + LANES > level.width)                                                 \
        pixels = LANE_INDEX + x < level.width ? pixels : load(source + y * pitch + x);             \
      store(result + y * work.pitch + x, pixels);                                                  \
    }                                                                                              \
  }

LEVEL_KERNEL(analyse_rows, width, analyse_row(&level, source + y * pitch, x))
LEVEL_KERNEL(synthesise_rows, width, synthesise_row(&level, source + y * pitch, x))
LEVEL_KERNEL(analyse_columns, height, analyse_column(&level, source + x, pitch, y))
LEVEL_KERNEL(synthesise_columns, height, synthesise_column(&level, source + x, pitch, y))

/* The arguments are the levels and the gain. */
TILE_KERNEL(show_sub_bands) {
  const Work work = FIND_TILE();
  global const float *source = input_plane(&work, 0);
  global float *result = output_plane(&work);
  const int levels = (int)argument(&work, 0);
  const float gain = argument(&work, 1);
  FOR_EACH_VECTOR (work, x, y) {
    const Vector coefficient = load(source + y * work.pitch + x);
    const Integers columns = LANE_INDEX + x;
    const Vector strength = saturate(gain * coefficient);
    const Vector plain = 0.5f + 0.5f * (strength / (1.0f + magnitude(strength)));
    const Vector diagonal = 0.5f + 0.5f * (strength / (2.0f + magnitude(strength)));
    Vector shown = coefficient;
    /* From the coarsest level out, each covers all beyond its low band. */
    for (int level = levels; level > 0; level--) {
      const int width = halve(work.width, level);
      const int height = halve(work.height, level);
      shown = columns >= width ? (y >= height ? diagonal : plain) : (y >= height ? plain : shown);
      shown = y == height ? (Vector)1.0f : (columns == width ? (Vector)1.0f : shown);
    }
    store(result + y * work.pitch + x, shown);
  }
}
