/* The exact Euclidean distance transform of Meijster, Roerdink and Hesselink, in integers: first
 * down each column, and then along each row as the lower envelope of parabolas. */
#include "graph/spread.cl"

/* Further than any two pixels are apart. */
INLINE int beyond_reach(const Work *work) {
  return work->width + work->height;
}

STRIP_KERNEL(column_distances) {
  const Work work = FIND_STRIP();
  global const float *mask = input_plane(&work, 0);
  global int *result = (global int *)output_plane(&work);
  const Integers far = beyond_reach(&work);
  for (int y = 0; y < work.bottom; y++) {
    FOR_EACH_COLUMN (x, work.left, work.right) {
      const int at = y * work.pitch + x;
      const Integers above = y > 0 ? *(global Integers *)(result + at - work.pitch) + 1 : far;
      *(global Integers *)(result + at) =
          load(mask + at) >= 0.5f ? LESSER(above, far) : (Integers)0;
    }
  }
  for (int y = work.bottom - 2; y >= 0; y--) {
    FOR_EACH_COLUMN (x, work.left, work.right) {
      global Integers *own = (global Integers *)(result + y * work.pitch + x);
      const Integers below = *(global Integers *)(result + (y + 1) * work.pitch + x) + 1;
      *own = LESSER(*own, below);
    }
  }
}

/* The squared distance from `x` to the nearest background in `column`. */
INLINE long parabola(global const int *heights, const int column, const int x) {
  return (long)(x - column) * (x - column) + (long)heights[column] * heights[column];
}

/* Solves the pixels from `first` to `last`. Entry i of the envelope says that `columns[i]` is the
 * nearest from `row[i]` on. An entry never lies to the right of the pixels that it serves, so the
 * distances can replace the entries from the right. */
INLINE void solve_span(global const int *heights, global int *columns, global int *row,
                       const int first, const int last, const float far) {
  int top = first - 1;
  for (int x = first; x <= last; x++) {
    while (top >= first &&
           parabola(heights, columns[top], row[top]) > parabola(heights, x, row[top]))
      top--;
    long start = first;
    if (top >= first)
      start = 1 + (parabola(heights, x, 0) - parabola(heights, columns[top], 0)) /
                      (2 * (x - columns[top]));
    if (start <= last) {
      top++;
      columns[top] = x;
      row[top] = (int)start;
    }
  }
  for (int x = last; x >= first; x--) {
    const float distance = sqrt((float)parabola(heights, columns[top], x));
    if (x == row[top])
      top--;
    row[x] = as_int(LESSER(distance, far));
  }
}

/* Nothing beyond a background pixel can be nearer than it, so each run of the mask is solved alone,
 * with the pixel at either end. The second plane is scratch. */
ROW_KERNEL(row_distances) {
  const Work work = FIND_ROWS();
  FOR_EACH_ROW (work, y) {
    global const int *heights = (global const int *)input_plane(&work, 0) + y * work.pitch;
    global int *columns = (global int *)second_plane(&work) + y * work.pitch;
    global int *row = (global int *)output_plane(&work) + y * work.pitch;
    for (int x = 0; x < work.width; x++) {
      if (heights[x] == 0) {
        row[x] = 0;
        continue;
      }
      const int first = GREATER(x - 1, 0);
      while (x < work.width - 1 && heights[x] != 0)
        x++;
      solve_span(heights, columns, row, first, x, (float)beyond_reach(&work));
    }
  }
}
