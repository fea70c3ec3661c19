/* Operators that move pixels. Their results have sizes of their own. */
#include "ops/gather.cl"

/* As in src/ops/geometry.c. */
enum {
  MIRROR_X = 1,
  MIRROR_Y = 2,
  TRANSPOSE = 4,
  FLUSH_RIGHT = 8,
};

enum {
  METHOD_LINEAR,
  METHOD_NEAREST,
  METHOD_CUBIC
};

/* Copies pixels as they are. The arguments are the moves, and the corner in the source. */
TILE_KERNEL(rearrange) {
  const Work work = FIND_TILE();
  const EspFrame from = source_frame(&work);
  const int moves = (int)argument(&work, 0);
  const int left = moves & FLUSH_RIGHT ? (int)from.width - work.width : (int)argument(&work, 1);
  global const float *source =
      input(&work, 0) + from.offset + (int)argument(&work, 2) * from.pitch + left;
  global float *result = output_plane(&work);
  const int column_step = moves & TRANSPOSE ? from.pitch : 1;
  const int row_step = moves & TRANSPOSE ? 1 : from.pitch;
  FOR_EACH_VECTOR (work, x, y) {
    global const float *row = source + (moves & MIRROR_Y ? work.height - 1 - y : y) * row_step;
    const Integers columns = held_below(LANE_INDEX + x, work.width);
    store(result + y * work.pitch + x,
          moves & (MIRROR_X | TRANSPOSE)
              ? gather(row, (moves & MIRROR_X ? work.width - 1 - columns : columns) * column_step)
              : load_anywhere(row, x, work.width));
  }
}

/* Resizing along one axis. Positions are whole multiples of 1 / (2 · to) source pixels, so they are
 * exact at any size. The filter widens when the image shrinks, so that every pixel counts. */
typedef struct {
  int method;
  int from, to;
  int reach;  /* in source pixels, either side of the nearest */
  float unit; /* a source pixel, in the filter's units */
} Axis;

INLINE Axis make_axis(const Work *work, const int from, const int to) {
  Axis axis;
  axis.method = (int)argument(work, 0);
  axis.from = from;
  axis.to = to;
  const int span = GREATER(from, to) * (axis.method == METHOD_CUBIC ? 2 : 1);
  axis.reach = axis.method == METHOD_NEAREST ? 0 : (span + to / 2) / to;
  axis.unit = (float)to / (float)GREATER(from, to);
  return axis;
}

/* The source pixel under the centre of pixel `at`, and how far its own centre lies beyond that. */
INLINE int find_nearest(const Axis *axis, const int at, float *offset) {
  const long centre = (2L * at + 1) * axis->from;
  const int nearest = (int)(centre / (2L * axis->to));
  *offset = (float)((2L * nearest + 1) * axis->to - centre) / (float)(2 * axis->to);
  return nearest;
}

/* A triangle, or the cubic of Catmull and Rom in factors, which round less than its powers. */
INLINE Vector weigh(const Axis *axis, const Vector pixels_away) {
  const Vector t = magnitude(pixels_away * axis->unit);
  if (axis->method == METHOD_NEAREST)
    return 1.0f;
  if (axis->method == METHOD_LINEAR)
    return greater(1.0f - t, 0.0f);
  const Vector outer = t < 2.0f ? 0.5f * (1.0f - t) * (2.0f - t) * (2.0f - t) : (Vector)0.0f;
  return t < 1.0f ? (1.0f - t) * (1.0f + t * (1.0f - 1.5f * t)) : outer;
}

TILE_KERNEL(resize_width) {
  const Work work = FIND_TILE();
  const EspFrame from = source_frame(&work);
  global const float *source = input(&work, 0) + from.offset;
  global float *result = output_plane(&work);
  const Axis axis = make_axis(&work, from.width, work.width);
  FOR_EACH_COLUMN (x, work.left, work.right) {
    Lanes nearest;
    Lanes offset;
    for (int i = 0; i < LANES; i++)
      nearest.integer[i] = find_nearest(&axis, LESSER(x + i, work.width - 1), &offset.number[i]);
    for (int y = work.top + ITEM_Y; y < work.bottom; y += GROUP_HEIGHT) {
      Vector sum = 0.0f;
      Vector total = 0.0f;
      for (int d = -axis.reach; d <= axis.reach; d++) {
        const Vector weight = weigh(&axis, offset.vector + (float)d);
        sum +=
            weight * gather(source + y * from.pitch, held_below(nearest.integers + d, axis.from));
        total += weight;
      }
      store(result + y * work.pitch + x, sum / total);
    }
  }
}

TILE_KERNEL(resize_height) {
  const Work work = FIND_TILE();
  const EspFrame from = source_frame(&work);
  global const float *source = input(&work, 0) + from.offset;
  global float *result = output_plane(&work);
  const Axis axis = make_axis(&work, from.height, work.height);
  for (int y = work.top + ITEM_Y; y < work.bottom; y += GROUP_HEIGHT) {
    float offset;
    const int nearest = find_nearest(&axis, y, &offset);
    FOR_EACH_COLUMN (x, work.left, work.right) {
      Vector sum = 0.0f;
      Vector total = 0.0f;
      for (int d = -axis.reach; d <= axis.reach; d++) {
        const Vector weight = weigh(&axis, offset + (float)d);
        sum += weight * load(source + CLAMPED(nearest + d, 0, axis.from - 1) * from.pitch + x);
        total += weight;
      }
      store(result + y * work.pitch + x, sum / total);
    }
  }
}

INLINE Vector pick(global const float *source, const EspFrame from, const Integers x,
                   const Integers y, const bool black_outside) {
  const Integers column = held_below(x, from.width);
  const Integers row = held_below(y, from.height);
  const Vector pixels = gather(source, row * (int)from.pitch + column);
  if (!black_outside)
    return pixels;
  /* Not `column == x`: NVIDIA's compiler gets the comparison of a clamped value with itself wrong.
   */
  const Integers outside = (x | y | ((int)from.width - 1 - x) | ((int)from.height - 1 - y)) >> 31;
  return as_vector(as_integers(pixels) & ~outside);
}

/* The arguments are the cosine, the sine, the method, and whether the edges repeat. */
TILE_KERNEL(turn) {
  const Work work = FIND_TILE();
  const EspFrame from = source_frame(&work);
  global const float *source = input(&work, 0) + from.offset;
  global float *result = output_plane(&work);
  const float cosine = argument(&work, 0);
  const float sine = argument(&work, 1);
  const bool nearest = argument(&work, 2) == METHOD_NEAREST;
  const bool black = argument(&work, 3) == 0.0f;
  FOR_EACH_VECTOR (work, x, y) {
    const Vector across = convert_vector(LANE_INDEX + x) - 0.5f * (float)(work.width - 1);
    const float down = (float)y - 0.5f * (float)(work.height - 1);
    const Vector u = (cosine * across - sine * down) + 0.5f * (float)(from.width - 1);
    const Vector v = (sine * across + cosine * down) + 0.5f * (float)(from.height - 1);
    const Integers left = round_down(nearest ? u + 0.5f : u);
    const Integers top = round_down(nearest ? v + 0.5f : v);
    Vector pixels = pick(source, from, left, top, black);
    if (!nearest) {
      const Vector s = u - convert_vector(left);
      const Vector t = v - convert_vector(top);
      const Vector upper = (1.0f - s) * pixels + s * pick(source, from, left + 1, top, black);
      const Vector lower = (1.0f - s) * pick(source, from, left, top + 1, black) +
                           s * pick(source, from, left + 1, top + 1, black);
      pixels = (1.0f - t) * upper + t * lower;
    }
    store(result + y * work.pitch + x, pixels);
  }
}
