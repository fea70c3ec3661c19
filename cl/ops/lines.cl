/* The brightest and the darkest of the straight lines through a pixel. */
#include "ops/gather.cl"

/* As in src/ops/lines.c. */
#define LINE_DIRECTIONS 12
enum {
  ALONG_MINIMUM,
  ALONG_MEAN,
  ALONG_MAXIMUM
};

INLINE Vector fold_along(const int along, const Vector so_far, const Vector a, const Vector b) {
  if (along == ALONG_MINIMUM)
    return lesser(so_far, lesser(a, b));
  return along == ALONG_MAXIMUM ? greater(so_far, greater(a, b)) : so_far + (a + b);
}

/* The table has, for each direction, the x and y of the points on one side of the centre. */
INLINE void filter_lines(const Work work, const int along) {
  global const float *source = input_plane(&work, 0);
  global float *result = output_plane(&work);
  global const int *offsets = (global const int *)table(&work);
  const int words = work.job->table_length / LINE_DIRECTIONS;
  const int reach = (int)argument(&work, 0);
  const bool brightest = argument(&work, 2) == 0.0f;
  const float divisor = along == ALONG_MEAN ? (float)(words + 1) : 1.0f;
  FOR_EACH_VECTOR (work, x, y) {
    global const float *centre = source + y * work.pitch + x;
    const Vector own = load_inside(centre - x, x, work.width);
    const bool inside = GROUP_SIZE == 1 && x >= reach && x + LANES + reach <= work.width &&
                        y >= reach && y + reach < work.height;
    Vector best = brightest ? -INFINITY : INFINITY;
    for (int direction = 0; direction < LINE_DIRECTIONS; direction++) {
      global const int *point = offsets + words * direction;
      Vector line = own;
      for (int i = 0; inside && i < words; i += 2) {
        const long step = point[i + 1] * work.pitch + point[i];
        line = fold_along(along, line, *(global const UnalignedVector *)(centre + step),
                          *(global const UnalignedVector *)(centre - step));
      }
      for (int i = 0; !inside && i < words; i += 2)
        line = fold_along(along, line, load_near(&work, source, x + point[i], y + point[i + 1]),
                          load_near(&work, source, x - point[i], y - point[i + 1]));
      best = brightest ? greater(best, line) : lesser(best, line);
    }
    store(result + y * work.pitch + x, best / divisor);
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
