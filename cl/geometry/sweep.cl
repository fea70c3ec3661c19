/* Depth maps. A map is two planes without padding: positions, and then their scores.
 *
 * For each depth, a work-group warps a block of each neighbour into the view, so that the windows
 * of all its pixels share their samples, and a window's sums are two short passes. */
#include "geometry/sweep.h"
#include "graph/spread.cl"

#define SIDE ESP_SWEEP_SIDE
#define RADIUS ESP_SWEEP_RADIUS
#define WINDOW ((2 * RADIUS + 1) * (2 * RADIUS + 1))
#define ACROSS (SIDE / LANES)
#define VECTORS (ACROSS * SIDE)
#define OWN (VECTORS / GROUP_SIZE) /* vectors of an item */
#define ROOM (VECTORS + 2)         /* a sum along a row reads a little beyond the block */

#define FOR_EACH_OWN(k, i) for (int k = 0, i = ITEM; k < OWN; k++, i += GROUP_SIZE)
#define IS_INNER_ROW(i) ((i) >= RADIUS * ACROSS && (i) < VECTORS - RADIUS * ACROSS)

/* A window whose centre is this much flatter than the whole shows a neighbouring edge. */
#define LEAST_CENTRE_SHARE 0.02f

typedef struct {
  global const float *pixels;
  int width, height, pitch;
} Picture;

INLINE Picture find_picture(const Work *work, const uint image) {
  const EspFrame frame =
      ((global const EspFrame *)(work->tables + work->job->source_frames))[image];
  return (Picture){input(work, 0) + frame.offset, frame.width, frame.height, frame.pitch};
}

INLINE Vector gather(global const float *plane, const Integers at) {
  Lanes index = {.integers = at};
  Lanes value;
#pragma unroll
  for (int lane = 0; lane < LANES; lane++)
    value.number[lane] = plane[index.integer[lane]];
  return value.vector;
}

/* Bilinear. Beyond the picture the border repeats, which correlates with nothing. */
INLINE Vector sample(const Picture *picture, const Vector x, const Vector y) {
  const Vector u = greater(lesser(x, picture->width - 1.01f), 0.0f);
  const Vector v = greater(lesser(y, picture->height - 1.01f), 0.0f);
  const Integers column = convert_integers(u);
  const Integers row = convert_integers(v);
  const Integers at = row * picture->pitch + column;
  const Vector right = u - convert_vector(column);
  const Vector a = gather(picture->pixels, at);
  const Vector c = gather(picture->pixels + picture->pitch, at);
  const Vector above = a + right * (gather(picture->pixels + 1, at) - a);
  const Vector below = c + right * (gather(picture->pixels + picture->pitch + 1, at) - c);
  return above + (v - convert_vector(row)) * (below - above);
}

/* Of the pixels from `radius` to the left to as far to the right. */
INLINE Vector sum_along(local const Vector *at, const int radius) {
  Vector sum = *at;
#if LANES == 4
  const float8 before = (float8)(at[-1], at[0]);
  const float8 after = (float8)(at[0], at[1]);
  sum += before.s3456 + after.s1234;
  if (radius > 1)
    sum += before.s2345 + after.s2345;
  if (radius > 2)
    sum += before.s1234 + after.s3456;
#else
  local const float *pixels = (local const float *)at;
#pragma unroll
  for (int k = 1; k <= radius; k++)
    sum +=
        *(local const UnalignedVector *)(pixels - k) + *(local const UnalignedVector *)(pixels + k);
#endif
  return sum;
}

typedef struct {
  local Vector *own; /* the view's pixels */
  local Vector *warped;
  local Vector *sums, *squares, *products; /* down the columns of the windows */
} Block;

INLINE void sum_columns(const Block *block, local const Vector *pixels, const int radius) {
  SYNCHRONISE();
  FOR_EACH_OWN(k, i) {
    if (!IS_INNER_ROW(i))
      continue;
    Vector sum = 0.0f, square = 0.0f, product = 0.0f;
#pragma unroll
    for (int row = -radius; row <= radius; row++) {
      const Vector pixel = pixels[i + row * ACROSS];
      sum += pixel;
      square += pixel * pixel;
      product += pixel * block->own[i + row * ACROSS];
    }
    block->sums[i] = sum;
    block->squares[i] = square;
    block->products[i] = product;
  }
  SYNCHRONISE();
}

/* The sum of the squared differences from the window's mean. */
INLINE Vector find_scatter(const Block *block, const int i, const int radius, const Vector sum) {
  const float share = 1.0f / ((2 * radius + 1) * (2 * radius + 1));
  return sum_along(block->squares + i, radius) - sum * sum * share;
}

/* What an item knows of one of its vectors. */
typedef struct {
  Vector x;
  float y;
  Vector base;        /* the position that the sweep counts from */
  Vector first, last; /* the positions within the box; none where there is no texture */
  Vector mean, scatter;
  Vector highest, second; /* of the neighbours' correlations at this depth */
  Vector previous;        /* the score at the depth before */
  Vector turn, score;     /* the best so far */
  Vector before, after;   /* the scores beside that */
} Pixels;

INLINE void cross_box(global const EspSweep *sweep, Pixels *p) {
  Vector enter = FLT_MIN, leave = FLT_MAX;
  for (int axis = 0; axis < 3; axis++) {
    global const float *ray = sweep->rays[axis];
    Vector way = ray[0] * p->x + (ray[1] * p->y + ray[2]);
    way = magnitude(way) < 1e-12f ? (Vector)1e-12f : way;
    const Vector low = sweep->low[axis] / way;
    const Vector high = sweep->high[axis] / way;
    enter = greater(enter, lesser(low, high));
    leave = lesser(leave, greater(low, high));
  }
  p->first = enter < leave ? (1.0f / leave - sweep->farthest) / sweep->spacing - 1.0f : FLT_MAX;
  p->last = lesser((1.0f / enter - sweep->farthest) / sweep->spacing + 1.0f, 1e6f);
}

/* Reads the block, and notes in `range` the first and last position that any pixel may have. */
INLINE void prepare(const Work *work, const Picture *view, const Block *block, Pixels *pixels,
                    local int *range) {
  global const EspSweep *sweep = (global const EspSweep *)table(work);
  const int blocks = (view->width + ESP_SWEEP_INNER - 1) / ESP_SWEEP_INNER;
  FOR_EACH_OWN(k, i) {
    const Integers x =
        (int)work->image % blocks * ESP_SWEEP_INNER - RADIUS + i % ACROSS * LANES + LANE_INDEX;
    const int y = (int)work->image / blocks * ESP_SWEEP_INNER - RADIUS + i / ACROSS;
    const Integers column = CLAMPED(x, (Integers)0, (Integers)(view->width - 1));
    const int row = CLAMPED(y, 0, view->height - 1);
    pixels[k] = (Pixels){convert_vector(column), row, .turn = -2.0f, .score = -1.0f};
    block->own[i] = gather(view->pixels + row * view->pitch, column);
    block->sums[i] = block->squares[i] = block->products[i] = 0.0f;
    if (has_input(work, 1))
      pixels[k].base = gather(input(work, 1) + row * view->width, column);
    cross_box(sweep, &pixels[k]);
  }
  sum_columns(block, block->own, 1);
  FOR_EACH_OWN(k, i)
  pixels[k].second = find_scatter(block, i, 1, sum_along(block->sums + i, 1)) * (1.0f / 9);
  sum_columns(block, block->own, RADIUS);
  FOR_EACH_OWN(k, i) {
    Pixels *p = &pixels[k];
    const Vector sum = sum_along(block->sums + i, RADIUS);
    p->mean = sum * (1.0f / WINDOW);
    p->scatter = find_scatter(block, i, RADIUS, sum);
    const Vector variance = p->scatter * (1.0f / WINDOW);
    const Integers column = i % ACROSS * LANES + LANE_INDEX;
    const Integers wanted = (column >= RADIUS) & (column < SIDE - RADIUS) &
                            (variance > sweep->least_variance) & (p->base > ESP_NO_POSITION) &
                            (p->second > LEAST_CENTRE_SHARE * variance) & (p->first < p->last);
    p->first = (work->exists && IS_INNER_ROW(i) ? wanted : (Integers)0) ? p->first : FLT_MAX;
    const Lanes first = {p->first};
    const Lanes last = {p->last};
    int2 own = (int2)(INT_MAX, INT_MIN);
    for (int lane = 0; lane < LANES; lane++)
      if (first.number[lane] < FLT_MAX)
        own =
            (int2)(LESSER(own.x, (int)first.number[lane]), GREATER(own.y, (int)last.number[lane]));
    atomic_min(range, own.x);
    atomic_max(range + 1, own.y);
  }
  SYNCHRONISE();
}

INLINE void correlate(const Work *work, const Block *block, Pixels *pixels, const uint index,
                      const float offset) {
  global const EspSweep *sweep = (global const EspSweep *)table(work);
  global const EspSweepNeighbour *neighbour = &sweep->neighbours[index];
  const Picture other = find_picture(work, neighbour->image);
  FOR_EACH_OWN(k, i) {
    const Vector q = sweep->farthest + (pixels[k].base + offset) * sweep->spacing;
    Vector seen[3];
#pragma unroll
    for (int r = 0; r < 3; r++) {
      global const float *warp = neighbour->warp[r];
      seen[r] = warp[0] * pixels[k].x + (warp[1] * pixels[k].y + warp[2]) + warp[3] * q;
    }
    const Vector scale = seen[2] > 1e-6f ? 1.0f / seen[2] : (Vector)0.0f;
    block->warped[i] = sample(&other, seen[0] * scale, seen[1] * scale);
  }
  sum_columns(block, block->warped, RADIUS);
  FOR_EACH_OWN(k, i) {
    Pixels *p = &pixels[k];
    const Vector sum = sum_along(block->sums + i, RADIUS);
    const Vector scatter =
        greater(find_scatter(block, i, RADIUS, sum), WINDOW * sweep->least_variance);
    const Vector product = sum_along(block->products + i, RADIUS) - sum * p->mean;
    const Vector correlation = product / sqrt(greater(scatter * p->scatter, FLT_MIN));
    p->second = index == 0 ? -1.0f : greater(p->second, lesser(p->highest, correlation));
    p->highest = index == 0 ? correlation : greater(p->highest, correlation);
  }
}

/* A point may be hidden from half of the neighbours, so only the best two count; of two, the best.
 */
INLINE void keep_best(Pixels *p, const bool many, const float turn, const float offset) {
  const Vector score = many ? 0.5f * (p->highest + p->second) : p->highest;
  const Vector position = p->base + offset;
  const Integers better = (score > p->score) & (position >= p->first) & (position <= p->last);
  p->after = better ? FLT_MAX : p->turn == turn - 1.0f ? score : p->after;
  p->before = better ? p->previous : p->before;
  p->turn = better ? turn : p->turn;
  p->score = better ? score : p->score;
  p->previous = score;
}

/* The peak of the parabola through the best score and those beside it, in turns. */
INLINE Vector find_peak(const Pixels *p) {
  const Vector bend = (p->score - p->before) + (p->score - p->after);
  const Integers peaked = (p->before <= p->score) & (p->after <= p->score) & (bend > 0.0f);
  return p->turn + (peaked ? 0.5f * (p->after - p->before) / bend : (Vector)0.0f);
}

INLINE void write_map(const Work *work, const Picture *view, const Pixels *p, const int i) {
  const int blocks = (view->width + ESP_SWEEP_INNER - 1) / ESP_SWEEP_INNER;
  const int y = (int)work->image / blocks * ESP_SWEEP_INNER - RADIUS + i / ACROSS;
  const int area = view->width * view->height;
  const Lanes score = {p->score};
  const Lanes position = {p->turn < 0.0f
                              ? ESP_NO_POSITION
                              : p->base + (argument(work, 0) + find_peak(p) * argument(work, 1))};
  for (int lane = 0; lane < LANES; lane++) {
    const int column = i % ACROSS * LANES + lane - RADIUS;
    const int x = (int)work->image % blocks * ESP_SWEEP_INNER + column;
    if (!work->exists || !IS_INNER_ROW(i) || column < 0 || column >= ESP_SWEEP_INNER ||
        x >= view->width || y >= view->height)
      continue;
    const int at = y * view->width + x;
    global const float *earlier = input(work, 2) + at;
    const bool beaten = has_input(work, 2) && earlier[area] >= score.number[lane];
    output(work)[at] = beaten ? earlier[0] : position.number[lane];
    output(work)[at + area] = beaten ? earlier[area] : score.number[lane];
  }
}

/* Tries argument 2 positions, from argument 0 on and argument 1 apart. They are planes, or offsets
 * from the surface in the second input, whose slant the windows then follow. The third input is the
 * map from earlier planes. Each "image" of the job is a block. */
GROUP_KERNEL(sweep_depths) {
  const Work work = FIND_IMAGE();
  global const EspSweep *sweep = (global const EspSweep *)table(&work);
  local Vector own[VECTORS], warped[VECTORS], sums[3 * ROOM];
  local int range[2];
  const Block block = {own, warped, sums + 1, sums + ROOM + 1, sums + 2 * ROOM + 1};
  const Picture view = find_picture(&work, sweep->image);
  FOR_EACH_SHARED (i, 2)
    range[i] = i == 0 ? INT_MAX : INT_MIN;
  FOR_EACH_SHARED (i, 6)
    sums[i / 2 * ROOM + i % 2 * (ROOM - 1)] = 0.0f;
  Pixels pixels[OWN];
  prepare(&work, &view, &block, pixels, range);

  int turn = 0;
  int turns = range[0] <= range[1] ? (int)argument(&work, 2) : 0;
  if (turns > 0 && !has_input(&work, 1)) {
    turn = GREATER(range[0] - (int)argument(&work, 0), 0);
    turns = LESSER(range[1] - (int)argument(&work, 0) + 1, turns);
  }
  FOR_EACH_OWN(k, i)
  pixels[k].previous = FLT_MAX;
  for (; turn < turns; turn++) {
    const float offset = argument(&work, 0) + turn * argument(&work, 1);
    for (uint n = 0; n < sweep->neighbour_count; n++)
      correlate(&work, &block, pixels, n, offset);
    FOR_EACH_OWN(k, i)
    keep_best(&pixels[k], sweep->neighbour_count > 2, turn, offset);
  }
  FOR_EACH_OWN(k, i)
  write_map(&work, &view, &pixels[k], i);
}
