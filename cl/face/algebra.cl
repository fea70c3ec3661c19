/* Matrices, each held as one image. */
#include "face/sizes.h"
#include "graph/spread.cl"

#define ROWS 4 /* of the result, that an item keeps in registers */

INLINE Vector term(const float a, const Vector b, const bool differences) {
  return differences ? (a - b) * (a - b) : a * b;
}

/* Adds the terms from argument 0 up to argument 1 onto the third input, or onto zero. Terms are
 * summed a block at a time, which keeps the block of the second matrix in the cache, and the
 * rounding error small. */
INLINE void combine(const Work *work, const bool differences) {
  const int pitch = source_frame(work).pitch;
  const int first = (int)argument(work, 0);
  const int end = (int)argument(work, 1);
  global float *result = output_plane(work);
  for (int start = first; start < end; start += ESP_TERM_BLOCK) {
    const int stop = LESSER(start + ESP_TERM_BLOCK, end);
    const bool fresh = start == first && !has_input(work, 2);
    global const float *onto = start == first ? input_plane(work, 2) : result;
    FOR_EACH_COLUMN (x, work->left, work->right) {
      for (int y = work->top + ITEM_Y * ROWS; y < work->bottom; y += GROUP_HEIGHT * ROWS) {
        global const float *rows[ROWS];
        Vector sums[ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
          rows[r] = input(work, 0) + LESSER(y + r, work->bottom - 1) * pitch;
          sums[r] = 0.0f;
        }
        global const float *column = input(work, 1) + start * work->pitch + x;
        for (int k = start; k < stop; k++, column += work->pitch) {
          const Vector b = load(column);
#pragma unroll
          for (int r = 0; r < ROWS; r++)
            sums[r] += term(rows[r][k], b, differences);
        }
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
          const int at = (y + r) * work->pitch + x;
          if (y + r < work->bottom)
            store(result + at, fresh ? sums[r] : load(onto + at) + sums[r]);
        }
      }
    }
  }
}

TILE_KERNEL(matrix_product) {
  const Work work = FIND_TILE();
  combine(&work, false);
}

/* The squared distance of each row of the first input from each column of the second. */
TILE_KERNEL(matrix_distances) {
  const Work work = FIND_TILE();
  combine(&work, true);
}

/* An item reads along LANES rows of the source, which therefore stay in the cache. */
TILE_KERNEL(matrix_transpose) {
  const Work work = FIND_TILE();
  const int pitch = source_frame(&work).pitch;
  global const float *source = input(&work, 0);
  FOR_EACH_COLUMN (x, work.left, work.right) {
    for (int y = work.top + ITEM_Y; y < work.bottom; y += GROUP_HEIGHT) {
      Lanes column;
#pragma unroll
      for (int lane = 0; lane < LANES; lane++)
        column.number[lane] = source[LESSER(x + lane, work.width - 1) * pitch + y];
      store(output_plane(&work) + y * work.pitch + x, column.vector);
    }
  }
}

TILE_KERNEL(matrix_mean) {
  const Work work = FIND_TILE();
  const int rows = source_frame(&work).height;
  FOR_EACH_VECTOR (work, x, y) {
    Vector total = 0.0f;
    for (int start = 0; start < rows; start += ESP_TERM_BLOCK) {
      Vector sum = 0.0f;
      for (int row = start; row < LESSER(start + ESP_TERM_BLOCK, rows); row++)
        sum += load(input(&work, 0) + row * work.pitch + x);
      total += sum;
    }
    store(output_plane(&work) + x, total / (float)rows);
  }
}

TILE_KERNEL(matrix_centre) {
  const Work work = FIND_TILE();
  FOR_EACH_VECTOR (work, x, y) {
    const int at = y * work.pitch + x;
    store(output_plane(&work) + at, load(input(&work, 0) + at) - load(input(&work, 1) + x));
  }
}

/* Each row's sum of squares, in 16 partial sums on every device. */
ROW_KERNEL(matrix_energies) {
  const Work work = FIND_ROWS();
  const EspFrame source = source_frame(&work);
  FOR_EACH_ROW (work, y) {
    global const float16 *row = (global const float16 *)(input(&work, 0) + y * source.pitch);
    float16 sums = 0.0f;
    for (int x = 0; x < (int)source.width; x += 16) {
      const float16 v = LANE_INDEX_16 < (int)source.width - x ? row[x / 16] : (float16)0.0f;
      sums += v * v;
    }
    const float4 quarters = (sums.lo.lo + sums.lo.hi) + (sums.hi.lo + sums.hi.hi);
    output_plane(&work)[y * work.pitch] =
        saturate_number((quarters.x + quarters.y) + (quarters.z + quarters.w));
  }
}
