/* The brightest and the darkest of the straight lines through a pixel. */
#include "ops/gather.cl"

/* As in src/ops/lines.c. */
#define LINE_DIRECTIONS 12
#define MOST_POINTS 5
enum {
  ALONG_MINIMUM,
  ALONG_MEAN,
  ALONG_MAXIMUM
};

#define AT_ONCE 3

INLINE Vector fold_along(const int along, const Vector so_far, const Vector a, const Vector b) {
  if (along == ALONG_MINIMUM)
    return lesser(so_far, lesser(a, b));
  return along == ALONG_MAXIMUM ? greater(so_far, greater(a, b)) : so_far + (a + b);
}

/* Where no line leaves the image, a CPU reads the points by their distances in memory. Three
 * directions go at once, so that their folds do not wait for each other. */
INLINE Vector scan_inside(global const float *centre, const long *steps, const int points,
                          const int along, const bool brightest) {
  Vector best = brightest ? -INFINITY : INFINITY;
  for (int direction = 0; direction < LINE_DIRECTIONS; direction += AT_ONCE) {
    Vector lines[AT_ONCE];
#pragma unroll
    for (int k = 0; k < AT_ONCE; k++)
      lines[k] = load(centre);
    for (int i = 0; i < points; i++) {
#pragma unroll
      for (int k = 0; k < AT_ONCE; k++) {
        const long step = steps[(direction + k) * MOST_POINTS + i];
        lines[k] = fold_along(along, lines[k], *(global const UnalignedVector *)(centre + step),
                              *(global const UnalignedVector *)(centre - step));
      }
    }
#pragma unroll
    for (int k = 0; k < AT_ONCE; k++)
      best = brightest ? greater(best, lines[k]) : lesser(best, lines[k]);
  }
  return best;
}

INLINE Vector scan_anywhere(const Work *work, const int x, const int y, const int points,
                            const int along, const bool brightest) {
  global const float *source = input_plane(work, 0);
  global const int *point = (global const int *)table(work);
  const Vector own = load_inside(source + y * work->pitch, x, work->width);
  Vector best = brightest ? -INFINITY : INFINITY;
  for (int direction = 0; direction < LINE_DIRECTIONS; direction++) {
    Vector line = own;
    for (int i = 0; i < points; i++, point += 2)
      line = fold_along(along, line, load_near(work, source, x + point[0], y + point[1]),
                        load_near(work, source, x - point[0], y - point[1]));
    best = brightest ? greater(best, line) : lesser(best, line);
  }
  return best;
}

/* The table has, for each direction, the x and y of the points on one side of the centre. */
INLINE void filter_lines(const Work work, const int along) {
  global const int *offsets = (global const int *)table(&work);
  const int points = work.job->table_length / LINE_DIRECTIONS / 2;
  const int reach = (int)argument(&work, 0);
  const bool brightest = argument(&work, 2) == 0.0f;
  const float divisor = along == ALONG_MEAN ? (float)(2 * points + 1) : 1.0f;
  long steps[LINE_DIRECTIONS * MOST_POINTS];
  for (int i = 0; GROUP_SIZE == 1 && i < LINE_DIRECTIONS * points; i++)
    steps[i / points * MOST_POINTS + i % points] = offsets[2 * i + 1] * work.pitch + offsets[2 * i];
  FOR_EACH_VECTOR (work, x, y) {
    const int at = y * work.pitch + x;
    const bool inside = GROUP_SIZE == 1 && x >= reach && x + LANES + reach <= work.width &&
                        y >= reach && y + reach < work.height;
    const Vector best =
        inside ? scan_inside(input_plane(&work, 0) + at, steps, points, along, brightest)
               : scan_anywhere(&work, x, y, points, along, brightest);
    store(output_plane(&work) + at, best / divisor);
  }
}

TILE_KERNEL(lines) {
  const Work work = FIND_TILE();
  const int along = (int)argument(&work, 1);
  if (along == ALONG_MEAN)
    filter_lines(work, ALONG_MEAN);
  else if (along == ALONG_MINIMUM)
    filter_lines(work, ALONG_MINIMUM);
  else
    filter_lines(work, ALONG_MAXIMUM);
}
