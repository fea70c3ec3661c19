/* Statistics of a whole image, in two steps: a number for each row, and then one for the image, for
 * which the rows' numbers are taken as one more row.
 *
 * A row has the 16 running sums of ops/rows.cl. On a CPU they are one vector; on a GPU each is an
 * item of a team, so that neighbouring items read neighbouring pixels. */
#include "ops/rows.cl"

#if GROUP_SIZE == 1
typedef float16 Share;
#define SHARE_INDEX LANE_INDEX_16
#define AHEAD 1
#else
typedef float Share;
#define SHARE_INDEX (ITEM % TEAM_SIZE)
#define AHEAD 32 /* reads that an item has under way at once */
#endif

typedef enum {
  FOLD_SUM,     /* of the differences from an origin */
  FOLD_MOMENTS, /* their second, third and fourth powers */
  FOLD_EXTREMES /* the least and the greatest */
} Fold;

INLINE void take_in(Share *folds, const Fold fold, const Share numbers, const float origin) {
  const Share difference = numbers - origin;
  const Share square = difference * difference;
  if (fold == FOLD_SUM) {
    folds[0] += difference;
  } else if (fold == FOLD_MOMENTS) {
    folds[0] += square;
    folds[1] += square * difference;
    folds[2] += square * square;
  } else {
    folds[0] = LESSER(folds[0], numbers);
    folds[1] = GREATER(folds[1], numbers);
  }
}

/* The 16 shares of the item's team. */
INLINE float16 collect(const Share share, local float *shared) {
#if GROUP_SIZE == 1
  return share;
#else
  SYNCHRONISE();
  shared[ITEM] = share;
  SYNCHRONISE();
  return ((local const float16 *)shared)[ITEM / TEAM_SIZE];
#endif
}

#define DECLARE_SHARED(name)                                                                       \
  local float16 name##_vectors[TEAMS];                                                             \
  local float *name = (local float *)name##_vectors

/* All items of the group call this together. Extremes start from `origin`. */
INLINE float3 fold_row(const Fold fold, global const float *row, const int length,
                       const float origin, local float *shared) {
  global const Share *own = (global const Share *)row + ITEM % TEAM_SIZE;
  const Share start = fold == FOLD_EXTREMES ? origin : 0.0f;
  Share folds[3] = {start, start, start};
  int x = 0;
  for (; x + 16 * AHEAD <= length; x += 16 * AHEAD, own += TEAM_SIZE * AHEAD) {
    Share numbers[AHEAD];
#pragma unroll
    for (int k = 0; k < AHEAD; k++)
      numbers[k] = own[k * TEAM_SIZE];
#pragma unroll
    for (int k = 0; k < AHEAD; k++)
      take_in(folds, fold, numbers[k], origin);
  }
#pragma unroll 4
  for (; x < length; x += 16, own += TEAM_SIZE)
    take_in(folds, fold, SHARE_INDEX < length - x ? *own : (Share)origin, origin);
  if (fold == FOLD_EXTREMES)
    return (float3)(least_of_16(collect(folds[0], shared)),
                    greatest_of_16(collect(folds[1], shared)), 0.0f);
  const float first = sum_of_16(collect(folds[0], shared));
  if (fold == FOLD_SUM)
    return (float3)(first, 0.0f, 0.0f);
  const float second = sum_of_16(collect(folds[1], shared));
  return (float3)(first, second, sum_of_16(collect(folds[2], shared)));
}

/* In a result with several words for each row, each kind of word has a run of its own. */
INLINE uint row_run(const Work *work, const int kind) {
  return kind * work->job->rows + work->first_row;
}

/* Stores the first `count` of the row's folds. A team without a row of its own reads nothing. */
INLINE void store_folds(const Work *work, const int y, const Fold fold, const float origin,
                        const int count, local float *shared) {
  const bool own = GROUP_SIZE == 1 || work->top + ITEM / TEAM_SIZE < work->bottom;
  global const float *row = input_plane(work, 0) + y * work->pitch;
  const float3 folds = fold_row(fold, row, own ? work->width : 0,
                                fold == FOLD_EXTREMES && own ? row[0] : origin, shared);
  for (int kind = 0; own && ITEM % TEAM_SIZE == 0 && kind < count; kind++)
    output(work)[row_run(work, kind) + y] = kind == 0 ? folds.x : kind == 1 ? folds.y : folds.z;
}

/* The mean over the pixels of what the rows have summed. */
INLINE float mean_of_rows(const Work *work, const int kind, local float *shared) {
  return fold_row(FOLD_SUM, input(work, 0) + row_run(work, kind), work->height, 0.0f, shared).x /
         (float)(work->width * work->height);
}

/* Sums differences from the first pixel, so that the mean of a flat image is exact. That pixel
 * starts a second run, where the later bands of a tiled image find it. */
TEAM_KERNEL(row_sums) {
  DECLARE_SHARED(shared);
  const Work work = FIND_TEAMS();
  global float *origin = output(&work) + row_run(&work, 1);
  const float first = work.job->part.top == 0 ? *input_plane(&work, 0) : *origin;
  FOR_EACH_TEAM_ROW (work, y)
    store_folds(&work, y, FOLD_SUM, first, 1, shared);
  if (work.exists && work.top == 0 && ITEM == 0)
    *origin = first;
}

GROUP_KERNEL(finish_mean) {
  DECLARE_SHARED(shared);
  const Work work = FIND_IMAGE();
  const float mean = input(&work, 0)[row_run(&work, 1)] + mean_of_rows(&work, 0, shared);
  store_number(&work, mean);
}

/* The argument is the mean. */
TEAM_KERNEL(row_moments) {
  DECLARE_SHARED(shared);
  const Work work = FIND_TEAMS();
  const float mean = argument(&work, 0);
  FOR_EACH_TEAM_ROW (work, y)
    store_folds(&work, y, FOLD_MOMENTS, mean, 3, shared);
}

/* The arguments are the moment's order, 1 standing for the deviation, and whether it is raw. */
GROUP_KERNEL(finish_moment) {
  DECLARE_SHARED(shared);
  const Work work = FIND_IMAGE();
  const int order = (int)argument(&work, 0);
  const float variance = saturate_number(mean_of_rows(&work, 0, shared));
  const float moment = mean_of_rows(&work, GREATER(order - 2, 0), shared);
  const float deviation = sqrt(variance);
  if (order <= 2)
    store_number(&work, order == 1 ? deviation : variance);
  else if (argument(&work, 1) != 0.0f)
    store_number(&work, moment);
  else
    store_number(
        &work, deviation < 1e-6f ? 0.0f : moment / variance / (order == 3 ? deviation : variance));
}

TEAM_KERNEL(row_extremes) {
  DECLARE_SHARED(shared);
  const Work work = FIND_TEAMS();
  FOR_EACH_TEAM_ROW (work, y)
    store_folds(&work, y, FOLD_EXTREMES, 0.0f, 2, shared);
}

/* As EspExtreme in src/ops/steps.h. */
enum {
  EXTREME_MINIMUM,
  EXTREME_MAXIMUM,
  EXTREME_RANGE
};

GROUP_KERNEL(finish_extreme) {
  DECLARE_SHARED(shared);
  const Work work = FIND_IMAGE();
  const int which = (int)argument(&work, 0);
  global const float *lows = input(&work, 0) + row_run(&work, 0);
  global const float *highs = input(&work, 0) + row_run(&work, 1);
  const float least = fold_row(FOLD_EXTREMES, lows, work.height, *lows, shared).x;
  const float greatest = fold_row(FOLD_EXTREMES, highs, work.height, *highs, shared).y;
  if (which == EXTREME_RANGE)
    store_number(&work, greatest - least);
  else
    store_number(&work, which == EXTREME_MINIMUM ? least : greatest);
}
