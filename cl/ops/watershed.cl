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
#include "ops/neighbours.cl"

#define BLOCK (TILE_HEIGHT / 2)
#define BLOCK_PAIRS (TILE_WIDTH / BLOCK / 2) /* across a tile, which is one pair high */
#define PHASES 4

#if LANES == 16
#define LAST_LANE(v) (v).sf
#else
#define LAST_LANE(v) (v).s3
#endif

#define DRY INFINITY       /* the ground outside the mask, and the level where no water comes */
#define SPRING (-INFINITY) /* the level of a marker */
#define NO_WAY 0x7f000000  /* on a plateau without an outflow: the bottom of a basin */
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

enum {
  WEST = 1,
  EAST = 2
};

#define FOR_EACH_NEIGHBOUR(n) _Pragma("unroll") for (int n = 0; n < 8; n++)

/* Beyond the border, a neighbour is another neighbour or the pixel itself, which does no harm. */
INLINE Vector get_neighbour(const Neighbourhood *around, const int n) {
  const Triple row = step_y(n) < 0 ? around->above : step_y(n) > 0 ? around->below : around->level;
  return step_x(n) < 0 ? row.left : step_x(n) > 0 ? row.right : row.centre;
}

INLINE bool any_lane(const Integers flags) {
#if LANES == 16
  const int8 eight = flags.lo | flags.hi;
  const int4 four = eight.lo | eight.hi;
#else
  const int4 four = flags;
#endif
  return (as_long2(four).x | as_long2(four).y) != 0;
}

/* The lanes that no neighbour can improve. */
INLINE Integers is_final(const Rule rule, const Vector own, const Vector given) {
  if (rule == RULE_LEVEL)
    return own <= given;
  return rule == RULE_WAY ? as_integers(own) <= SIDE_STEP : own >= 0.0f;
}

/* What becomes of `own` beside neighbour `n`, whose state is `other`. Ways are integers. A pixel
 * that waits for its label holds -1 less the number of the neighbour that will give it. */
INLINE Vector improve(const Rule rule, const Vector own, const Vector other,
                      const Neighbourhood *given, const int n) {
  if (rule == RULE_LEVEL)
    return lesser(own, greater(other, given->level.centre));
  if (rule == RULE_LABEL)
    return (own == (float)(-1 - n)) & (other >= 0.0f) ? other : own;
  const Integers way = as_integers(other) + (n < 4 ? SIDE_STEP : CORNER_STEP);
  const Integers same_plateau = get_neighbour(given, n) == given->level.centre;
  return as_vector(same_plateau & (way < as_integers(own)) ? way : as_integers(own));
}

/* Takes in the rows above and below, and then passes changes along the vector until they end. */
INLINE bool settle_vector(const Work *work, const Block *block, const Rule rule, const int x,
                          const int y) {
  const int row = y * work->pitch;
  const Integers inside = LANE_INDEX < work->width - x;
  const Vector own = load_inside(block->plane + row, x, work->width);
  if (!any_lane(~is_final(rule, own, load_inside(block->given + row, x, work->width))))
    return false;
  const Neighbourhood states = load_neighbourhood(work, block->plane, x, y);
  const Neighbourhood given = load_neighbourhood(work, block->given, x, y);
  Vector state = own;
  FOR_EACH_NEIGHBOUR (n)
    state = improve(rule, state, get_neighbour(&states, n), &given, n);
  if (!any_lane(inside & (as_integers(state) != as_integers(own))))
    return false;
  Vector before;
  do {
    before = state;
    state = improve(rule, state, SHIFT_IN_LEFT(states.level.left.s0, state), &given, WEST);
    state =
        improve(rule, state, SHIFT_IN_RIGHT(state, LAST_LANE(states.level.right)), &given, EAST);
  } while (any_lane(inside & (as_integers(state) != as_integers(before))));
  *(global Vector *)(block->plane + row + x) = state;
  return true;
}

/* The sweeps start from each corner in turn, so that a change travels far in any direction. */
INLINE bool sweep(const Work *work, const Block *block, const Rule rule, const int number) {
  const bool upwards = number % 2 == 1;
  const bool leftwards = (number + 1) % 4 >= 2;
  const int last = (block->right - block->left) / LANES;
  bool changed = false;
  for (int row = 0; row <= block->bottom - block->top; row++) {
    const int y = upwards ? block->bottom - row : block->top + row;
    for (int i = 0; i <= last; i++)
      changed |=
          settle_vector(work, block, rule, block->left + (leftwards ? last - i : i) * LANES, y);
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
    if (x >= 0 && x < work->width && y >= work->job->part.top && y < work->job->part.bottom &&
        y < work->height)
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

/* Reads the levels. */
TILE_KERNEL(begin_ways) {
  const Work work = FIND_TILE();
  global const float *levels = input_plane(&work, 0);
  FOR_EACH_VECTOR (work, x, y) {
    const Neighbourhood around = load_neighbourhood(&work, levels, x, y);
    const Vector own = around.level.centre;
    Integers drains = (own == DRY) | (own == SPRING);
    FOR_EACH_NEIGHBOUR (n)
      drains |= get_neighbour(&around, n) < own;
    begin_with(&work, x, y, as_vector(~drains & NO_WAY));
  }
}

/* Reads the ways. */
POINT_KERNEL(find_bottoms, as_integers(a) == NO_WAY ? (Vector)1.0f : (Vector)0.0f)

/* Reads the levels, the ways and the markers. A pixel that no neighbour lies below is a marker, or
 * else dry. */
TILE_KERNEL(begin_labels) {
  const Work work = FIND_TILE();
  FOR_EACH_VECTOR (work, x, y) {
    const Neighbourhood levels = load_neighbourhood(&work, input_plane(&work, 0), x, y);
    const Neighbourhood ways = load_neighbourhood(&work, input_plane(&work, 1), x, y);
    const Vector own = levels.level.centre;
    Vector lowest = own;
    Integers shortest = as_integers(ways.level.centre);
    Vector state = load(input_plane(&work, 2) + y * work.pitch + x);
    FOR_EACH_NEIGHBOUR (n) {
      const Vector level = get_neighbour(&levels, n);
      const Integers way = as_integers(get_neighbour(&ways, n));
      const Integers better = (level < lowest) | ((level == lowest) & (way < shortest));
      lowest = better ? level : lowest;
      shortest = better ? way : shortest;
      state = better ? (Vector)(float)(-1 - n) : state;
    }
    begin_with(&work, x, y, own == DRY ? (Vector)0.0f : state);
  }
}
