/* How a kernel finds its work.
 *
 * A launch has a work-group for each part of each image of each job. On a CPU a group is one
 * work-item that loops over its part; on a GPU the same loops stride across many. The host sets the
 * sizes (EspGeometry), and no result depends on them. A group with nothing to do gets an empty part
 * rather than returning, so that all its items meet at every barrier. */
#include "graph/job.h"
#include "graph/vector.cl"

#define GROUP_SIZE (GROUP_WIDTH * GROUP_HEIGHT)
#define ITEM (GROUP_SIZE == 1 ? 0 : (int)get_local_id(0))
#define ITEM_X (ITEM % GROUP_WIDTH)
#define ITEM_Y (ITEM / GROUP_WIDTH)

/* A team of items shares a row. */
#define TEAM_SIZE (GROUP_SIZE == 1 ? 1 : ESP_TEAM_SIZE)
#define TEAMS (GROUP_SIZE / TEAM_SIZE)
#define ROWS_OF_TEAMS (GROUP_SIZE == 1 ? ROWS_PER_GROUP : TEAMS)

#if GROUP_SIZE == 1
#define SYNCHRONISE()
#define ADD_SHARED(address, value) (*(address) += (value))
#else
#define SYNCHRONISE() barrier(CLK_LOCAL_MEM_FENCE)
#define ADD_SHARED(address, value) atomic_add(address, value)
#endif

#define KERNEL_OF_SIZE(name, items)                                                                \
  kernel __attribute__((reqd_work_group_size(items, 1, 1))) void name(                             \
      global float *pool, global const uint *tables, const uint first_job)

/* One for each EspSpread. The kernel starts with the matching FIND_ macro. */
#define TILE_KERNEL(name) KERNEL_OF_SIZE(name, GROUP_SIZE)
#define ROW_KERNEL(name) KERNEL_OF_SIZE(name, GROUP_WIDTH)
#define TEAM_KERNEL(name) KERNEL_OF_SIZE(name, GROUP_SIZE)
#define STRIP_KERNEL(name) KERNEL_OF_SIZE(name, GROUP_WIDTH)
#define IMAGE_KERNEL(name) KERNEL_OF_SIZE(name, 1)
#define GROUP_KERNEL(name) KERNEL_OF_SIZE(name, GROUP_SIZE)

#define FIND_IMAGE() find_image(pool, tables, first_job)
#define FIND_TILE() find_tile(FIND_IMAGE())
#define FIND_ROWS() find_rows(FIND_IMAGE(), ROWS_PER_GROUP)
#define FIND_TEAMS() find_rows(FIND_IMAGE(), ROWS_OF_TEAMS)
#define FIND_STRIP() find_strip(FIND_IMAGE())

typedef struct {
  global float *pool;
  global const uint *tables;
  global const EspJob *job;
  bool exists; /* a launch is as large as its largest job, so this image may not */
  uint image;
  uint offset;
  uint first_row;
  int width, height, pitch;
  int left, top, right, bottom; /* the group's part, without `right` and `bottom` */
} Work;

INLINE Work find_image(global float *pool, global const uint *tables, const uint first_job) {
  Work work;
  work.pool = pool;
  work.tables = tables;
  work.job = (global const EspJob *)(tables + first_job) + get_group_id(2);
  work.exists = get_group_id(1) < work.job->images;
  work.image = work.exists ? get_group_id(1) : 0;
  global const EspFrame *frame = (global const EspFrame *)(tables + work.job->frames) + work.image;
  work.offset = frame->offset;
  work.first_row = frame->first_row;
  work.width = frame->width;
  work.height = frame->height;
  work.pitch = frame->pitch;
  work.left = work.job->part.left;
  work.top = work.job->part.top;
  work.right = LESSER(work.job->part.right, work.width);
  work.bottom = work.exists ? LESSER(work.job->part.bottom, work.height) : 0;
  return work;
}

INLINE Work find_tile(Work work) {
  const uint across = (work.right - work.left + TILE_WIDTH - 1) / TILE_WIDTH;
  work.left += (uint)get_group_id(0) % across * TILE_WIDTH;
  work.top += (uint)get_group_id(0) / across * TILE_HEIGHT;
  work.right = LESSER(work.left + TILE_WIDTH, work.right);
  work.bottom = LESSER(work.top + TILE_HEIGHT, work.bottom);
  return work;
}

INLINE Work find_rows(Work work, const int rows) {
  work.top += get_group_id(0) * rows;
  work.bottom = LESSER(work.top + rows, work.bottom);
  return work;
}

/* Whole columns, which FOR_EACH_COLUMN gives to the same item in every row. */
INLINE Work find_strip(Work work) {
  work.left = get_group_id(0) * TILE_WIDTH;
  work.right = LESSER(work.left + TILE_WIDTH, work.right);
  return work;
}

/* The item's share of the vectors that cover `from` up to `to` in a row. */
#define FOR_EACH_COLUMN(x, from, to)                                                               \
  for (int x = (from) + ITEM_X * LANES; x < (to); x += GROUP_WIDTH * LANES)

/* The item's share of a tile. */
#define FOR_EACH_VECTOR(work, x, y)                                                                \
  for (int y = work.top + ITEM_Y; y < work.bottom; y += GROUP_HEIGHT)                              \
    FOR_EACH_COLUMN (x, work.left, work.right)

/* The item's share of the rows of a ROW_KERNEL. */
#define FOR_EACH_ROW(work, y) for (int y = work.top + ITEM; y < work.bottom; y += GROUP_WIDTH)

/* The rows of a TEAM_KERNEL. On a GPU, all items pass once; those without a row get the last. */
#if GROUP_SIZE == 1
#define FOR_EACH_TEAM_ROW(work, y) FOR_EACH_ROW (work, y)
#else
#define FOR_EACH_TEAM_ROW(work, y)                                                                 \
  for (int y = LESSER(work.top + ITEM / TEAM_SIZE, work.bottom - 1), once = 0; once < 1; once++)
#endif

/* The item's share of `count` things, in a TILE_KERNEL or a GROUP_KERNEL. */
#define FOR_EACH_SHARED(i, count) for (int i = ITEM; i < (int)(count); i += GROUP_SIZE)

INLINE bool has_input(const Work *work, const int index) {
  return work->job->inputs[index] != ESP_NOWHERE;
}

/* The start of an input or of the output, for all images. */
INLINE global const float *input(const Work *work, const int index) {
  return work->pool + (has_input(work, index) ? work->job->inputs[index] : 0) -
         work->job->input_skips[index];
}

INLINE global float *output(const Work *work) {
  return work->pool + work->job->output - work->job->output_skip;
}

/* The pixels of this image. */
INLINE global const float *input_plane(const Work *work, const int index) {
  return input(work, index) + work->offset;
}

INLINE global float *output_plane(const Work *work) {
  return output(work) + work->offset;
}

/* This image's part of the second plane of a result that has two words for each pixel. */
INLINE global float *second_plane(const Work *work) {
  return output_plane(work) + work->job->plane_words;
}

/* A kernel that repeats calls this if it has changed its result. */
INLINE void note_change(const Work *work) {
  atomic_max((volatile global uint *)work->pool + work->job->changed, work->job->turn + 1);
}

/* Where this image lies in the first input, for a kernel whose result has other sizes. */
INLINE EspFrame source_frame(const Work *work) {
  return ((global const EspFrame *)(work->tables + work->job->source_frames))[work->image];
}

INLINE float argument(const Work *work, const int index) {
  const uint driver = work->job->drivers[index];
  return driver == ESP_NOWHERE ? work->job->arguments[index] : work->pool[driver + work->image];
}

INLINE global const float *table(const Work *work) {
  return (global const float *)work->tables + work->job->table;
}

/* Ends an IMAGE_KERNEL or a GROUP_KERNEL whose result is a number for each image. */
INLINE void store_number(const Work *work, const float number) {
  if (work->exists && ITEM == 0)
    output(work)[work->image] = saturate_number(number);
}

/* A kernel that maps each pixel by itself. The expression sees the inputs as `a`, `b` and `c`, and
 * the arguments as `p`, `q`, `r` and `s`. An absent `b` is `p`, and an absent `c` is 0. */
#define POINT_KERNEL(name, expression)                                                             \
  TILE_KERNEL(name) {                                                                              \
    const Work work = FIND_TILE();                                                                 \
    global const float *first = input_plane(&work, 0);                                             \
    global const float *second = input_plane(&work, 1);                                            \
    global const float *third = input_plane(&work, 2);                                             \
    global float *result = output_plane(&work);                                                    \
    const bool has_second = has_input(&work, 1);                                                   \
    const bool has_third = has_input(&work, 2);                                                    \
    const Vector p = argument(&work, 0);                                                           \
    const Vector q = argument(&work, 1);                                                           \
    const Vector r = argument(&work, 2);                                                           \
    const Vector s = argument(&work, 3);                                                           \
    FOR_EACH_VECTOR (work, x, y) {                                                                 \
      const int at = y * work.pitch + x;                                                           \
      const Vector a = load(first + at);                                                           \
      const Vector b = has_second ? load(second + at) : p;                                         \
      const Vector c = has_third ? load(third + at) : (Vector)0.0f;                                \
      store(result + at, expression);                                                              \
    }                                                                                              \
  }

/* A TILE_KERNEL counts into local memory, and adds that to the result at the end. The counts are
 * integers, so the order of the additions does not matter. */
INLINE void clear_counts(local int *counts, const int length) {
  FOR_EACH_SHARED (i, length)
    counts[i] = 0;
  SYNCHRONISE();
}

INLINE void add_counts(global float *result, local const int *counts, const int length) {
  SYNCHRONISE();
  FOR_EACH_SHARED (i, length)
    if (counts[i] != 0)
      atomic_add((volatile global int *)result + i, counts[i]);
}
