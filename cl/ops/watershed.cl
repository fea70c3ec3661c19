/* The watershed, as three planes that each settle to the one state that their rule allows, so that
 * the order of the work cannot matter:
 *
 * 1. The level at which the water reaches each pixel.
 * 2. On a plateau of one level, the way to its nearest outflow.
 * 3. The labels, which each pixel takes from its lowest neighbour by level and then by way.
 *
 * An item settles a block of pixels at a time. Blocks have four colours, one for each phase, so
 * that no two that touch are worked on at once. The second plane holds, at each block's corner, the
 * last turn in which the block changed. */
#include "ops/gather.cl"

#define BLOCK (TILE_HEIGHT / 2)
#define BLOCK_PAIRS (TILE_WIDTH / BLOCK / 2) /* across a tile, which is one pair high */
#define PHASES 4

#define DRY INFINITY       /* the ground outside the mask, and the level where no water comes */
#define SPRING (-INFINITY) /* the level of a marker */
#define NO_WAY 0x7ffffff0  /* on a plateau without an outflow: the bottom of a basin */
#define SIDE_STEP 3        /* 3 to 4 is near enough to 1 to √2 */
#define CORNER_STEP 4

/* Always a constant, so each kernel keeps only its own case. */
typedef enum {
  RULE_LEVEL,
  RULE_WAY,
  RULE_LABEL
} Rule;

typedef struct {
  global const float *given; /* the ground for the levels, and the levels for the ways */
  global float *plane;
  int left, top, right, bottom; /* the first and the last of each */
} Block;

/* The neighbours by number: the sides before the corners, so that ties go to the nearer. */
INLINE int step_x(const int neighbour) {
  return (0x20201201 >> 4 * neighbour & 3) - 1;
}

INLINE int step_y(const int neighbour) {
  return (0x22002110 >> 4 * neighbour & 3) - 1;
}

/* The offset of a neighbour. Beyond the border it is another neighbour or the pixel itself. */
INLINE int neighbour_at(const Work *work, const int x, const int y, const int neighbour) {
  return CLAMPED(y + step_y(neighbour), 0, work->height - 1) * work->pitch +
         CLAMPED(x + step_x(neighbour), 0, work->width - 1);
}

#define FOR_EACH_NEIGHBOUR(n) _Pragma("unroll") for (int n = 0; n < 8; n++)

INLINE bool lower_level(const Work *work, const Block *block, const int x, const int y) {
  const int at = y * work->pitch + x;
  const float ground = block->given[at];
  const float own = block->plane[at];
  if (own <= ground)
    return false;
  float lowest = own;
  FOR_EACH_NEIGHBOUR (n) {
    const float level = block->plane[neighbour_at(work, x, y, n)];
    lowest = LESSER(level, lowest);
  }
  block->plane[at] = GREATER(lowest, ground);
  return lowest < own;
}

INLINE bool shorten_way(const Work *work, const Block *block, const int x, const int y) {
  global int *ways = (global int *)block->plane;
  const int at = y * work->pitch + x;
  const int own = ways[at];
  if (own <= SIDE_STEP)
    return false;
  int shortest = own;
  FOR_EACH_NEIGHBOUR (n) {
    const int other = neighbour_at(work, x, y, n);
    const int way = ways[other] + (n < 4 ? SIDE_STEP : CORNER_STEP);
    shortest = block->given[other] == block->given[at] ? LESSER(way, shortest) : shortest;
  }
  ways[at] = shortest;
  return shortest < own;
}

/* A pixel that waits for its label holds -1 less the number of the neighbour that will give it. */
INLINE bool take_label(const Work *work, const Block *block, const int x, const int y) {
  const int at = y * work->pitch + x;
  const float own = block->plane[at];
  if (own >= 0.0f)
    return false;
  const float label = block->plane[neighbour_at(work, x, y, (int)-own - 1)];
  if (label >= 0.0f)
    block->plane[at] = label;
  return label >= 0.0f;
}

/* The sweeps start from each corner in turn, so that a change travels far in any direction. */
INLINE bool sweep(const Work *work, const Block *block, const Rule rule, const int number) {
  const bool upwards = number % 2 == 1;
  const bool leftwards = (number + 1) % 4 >= 2;
  bool changed = false;
  for (int row = 0; row <= block->bottom - block->top; row++) {
    const int y = upwards ? block->bottom - row : block->top + row;
    for (int column = 0; column <= block->right - block->left; column++) {
      const int x = leftwards ? block->right - column : block->left + column;
      changed |= rule == RULE_LEVEL ? lower_level(work, block, x, y)
                 : rule == RULE_WAY ? shorten_way(work, block, x, y)
                                    : take_label(work, block, x, y);
    }
  }
  return changed;
}

/* Whether a block beside this one has changed since its last turn. So it seems in the first round.
 */
INLINE bool is_stale(const Work *work, const Block *block, global const int *turns) {
  int latest = 0;
  for (int n = 0; n < 8; n++) {
    const int x = block->left + step_x(n) * BLOCK;
    const int y = block->top + step_y(n) * BLOCK;
    if (x >= 0 && x < work->width && y >= 0 && y < work->height)
      latest = GREATER(latest, turns[y * work->pitch + x]);
  }
  return latest + PHASES > (int)work->job->turn;
}

INLINE void settle(const Work work, const Rule rule) {
  const int turn = work.job->turn;
  global int *turns = (global int *)second_plane(&work);
  Block block;
  block.given = input_plane(&work, 0);
  block.plane = output_plane(&work);
  block.top = work.top + turn / 2 % 2 * BLOCK;
  block.bottom = LESSER(block.top + BLOCK, work.bottom) - 1;
  FOR_EACH_SHARED (pair, BLOCK_PAIRS) {
    block.left = work.left + (2 * pair + turn % 2) * BLOCK;
    block.right = LESSER(block.left + BLOCK, work.right) - 1;
    if (block.top > block.bottom || block.left > block.right || !is_stale(&work, &block, turns))
      continue;
    int sweeps = 0;
    while (sweep(&work, &block, rule, sweeps))
      sweeps++;
    if (sweeps > 0) {
      turns[block.top * work.pitch + block.left] = turn;
      note_change(&work);
    }
  }
}

TILE_KERNEL(settle_levels) {
  settle(FIND_TILE(), RULE_LEVEL);
}

TILE_KERNEL(settle_ways) {
  settle(FIND_TILE(), RULE_WAY);
}

TILE_KERNEL(settle_labels) {
  settle(FIND_TILE(), RULE_LABEL);
}

/* Stores a plane's first state, in which infinities have a meaning. */
INLINE void begin_with(const Work *work, const int x, const int y, const Vector state) {
  *(global Vector *)(output_plane(work) + y * work->pitch + x) = state;
  if (x % BLOCK == 0 && y % BLOCK == 0)
    ((global int *)second_plane(work))[y * work->pitch + x] = 0;
}

/* Reads the heights and perhaps a mask. The argument is 1, or -1 to turn the heights over. */
TILE_KERNEL(lay_ground) {
  const Work work = FIND_TILE();
  FOR_EACH_VECTOR (work, x, y) {
    const int at = y * work.pitch + x;
    const Vector mask = has_input(&work, 1) ? load(input_plane(&work, 1) + at) : (Vector)1.0f;
    const Vector height = saturate(argument(&work, 0) * load(input_plane(&work, 0) + at));
    *(global Vector *)(output_plane(&work) + at) = mask >= 0.5f ? height : (Vector)DRY;
  }
}

/* Reads the ground and perhaps markers. Without them the water starts everywhere, as far above the
 * ground as the argument says, and runs off from each basin that is no deeper. */
TILE_KERNEL(begin_levels) {
  const Work work = FIND_TILE();
  FOR_EACH_VECTOR (work, x, y) {
    const int at = y * work.pitch + x;
    const Vector ground = load(input_plane(&work, 0) + at);
    if (has_input(&work, 1))
      begin_with(&work, x, y,
                 load(input_plane(&work, 1) + at) > 0.0f ? (Vector)SPRING : (Vector)DRY);
    else
      begin_with(&work, x, y, ground == DRY ? ground : saturate(ground + argument(&work, 0)));
  }
}

INLINE Vector load_neighbours(const Work *work, global const float *plane, const int x, const int y,
                              const int n) {
  return load_anywhere(plane + CLAMPED(y + step_y(n), 0, work->height - 1) * work->pitch,
                       x + step_x(n), work->width);
}

/* Reads the levels. */
TILE_KERNEL(begin_ways) {
  const Work work = FIND_TILE();
  global const float *levels = input_plane(&work, 0);
  FOR_EACH_VECTOR (work, x, y) {
    const Vector own = load(levels + y * work.pitch + x);
    Integers drains = (own == DRY) | (own == SPRING);
    for (int n = 0; n < 8; n++)
      drains |= load_neighbours(&work, levels, x, y, n) < own;
    begin_with(&work, x, y, as_vector(~drains & NO_WAY));
  }
}

/* Reads the ways. */
POINT_KERNEL(find_bottoms, as_integers(a) == NO_WAY ? (Vector)1.0f : (Vector)0.0f)

/* Reads the levels, the ways and the markers. A pixel that no neighbour lies below is a marker, or
 * else dry. */
TILE_KERNEL(begin_labels) {
  const Work work = FIND_TILE();
  global const float *levels = input_plane(&work, 0);
  global const float *ways = input_plane(&work, 1);
  FOR_EACH_VECTOR (work, x, y) {
    const int at = y * work.pitch + x;
    const Vector own = load(levels + at);
    const Vector marker = load(input_plane(&work, 2) + at);
    Vector lowest = own;
    Integers shortest = as_integers(load(ways + at));
    Vector state = marker;
    for (int n = 0; n < 8; n++) {
      const Vector level = load_neighbours(&work, levels, x, y, n);
      const Integers way = as_integers(load_neighbours(&work, ways, x, y, n));
      const Integers better = (level < lowest) | ((level == lowest) & (way < shortest));
      lowest = better ? level : lowest;
      shortest = better ? way : shortest;
      state = better ? (Vector)(float)(-1 - n) : state;
    }
    begin_with(&work, x, y, own == DRY ? (Vector)0.0f : state);
  }
}
