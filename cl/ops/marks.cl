/* Listing the pixels that are not 0, in reading order. */
#include "graph/spread.cl"
#include "ops/marks.h"

ROW_KERNEL(count_marks) {
  const Work work = FIND_ROWS();
  FOR_EACH_ROW (work, y) {
    global const float *row = input_plane(&work, 0) + y * work.pitch;
    Lanes counts;
    counts.integers = 0;
    for (int x = 0; x < work.width; x += LANES)
      counts.integers -= (load(row + x) != 0.0f) & (LANE_INDEX < work.width - x);
    int count = 0;
    for (int i = 0; i < LANES; i++)
      count += counts.integer[i];
    ((global int *)output(&work))[work.first_row + y] = count;
  }
}

INLINE int count_above(const Work *work, global const int *counts, const int y) {
  int count = 0;
  for (int row = 0; row < y; row++)
    count += counts[work->first_row + row];
  return count;
}

IMAGE_KERNEL(total_marks) {
  const Work work = FIND_IMAGE();
  store_number(&work, (float)count_above(&work, (global const int *)input(&work, 0), work.height));
}

/* The second input has the rows' counts. The arguments are the room in each image's list, and the
 * number of planes. */
ROW_KERNEL(list_marks) {
  const Work work = FIND_ROWS();
  global const int *counts = (global const int *)input(&work, 1);
  global EspMark *list = (global EspMark *)output(&work) + work.image * (int)argument(&work, 0);
  const bool has_second = argument(&work, 1) > 1.0f;
  FOR_EACH_ROW (work, y) {
    if (counts[work.first_row + y] == 0)
      continue;
    global const float *row = input_plane(&work, 0) + y * work.pitch;
    for (int x = 0, next = count_above(&work, counts, y); x < work.width; x++)
      if (row[x] != 0.0f)
        list[next++] = (EspMark){x, y, row[x], has_second ? row[work.job->plane_words + x] : 0.0f};
  }
}
