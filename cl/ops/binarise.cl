/* Thresholds that follow a pixel's surroundings. */
#include "ops/binarise.h"
#include "ops/gather.cl"

typedef JOIN(uint, LANES) Sums;
#define as_sums JOIN(as_uint, LANES)

INLINE Vector deviation_of(const Vector mean, const Vector mean_square) {
  return sqrt(greater(mean_square - mean * mean, 0.0f));
}

/* From the image, its local mean, and the local mean of its square. */
POINT_KERNEL(niblack, a > b + p * deviation_of(b, c) ? (Vector)1.0f : (Vector)0.0f)
POINT_KERNEL(sauvola,
             a > b * (1.0f + p * (deviation_of(b, c) / q - 1.0f)) ? (Vector)1.0f : (Vector)0.0f)

/* The integral image wraps round at 2^32. A difference is right all the same if the window's own
 * sum fits, which decides how many levels there are. Both counts keep those of 8 bits exact. */
INLINE float count_levels_for(const float size) {
  return size < 256.0f ? 65535.0f : 64.0f * 255.0f;
}

#define TO_LEVEL(pixels, levels) (CLAMPED(pixels, 0.0f, 1.0f) * (levels) + 0.5f)

/* The argument is the window's size. */
ROW_KERNEL(integrate_rows) {
  const Work work = FIND_ROWS();
  const float levels = count_levels_for(argument(&work, 0));
  FOR_EACH_ROW (work, y) {
    global const float16 *row = (global const float16 *)(input_plane(&work, 0) + y * work.pitch);
    global uint16 *result = (global uint16 *)(output_plane(&work) + y * work.pitch);
    uint before = 0;
    for (int i = 0; i * 16 < work.width; i++) {
      const float16 pixels = row[i];
      uint16 sums = as_uint16(convert_int16(TO_LEVEL(pixels, levels)));
      sums += (uint16)(0U, sums.s01234567, sums.s89ab, sums.scd, sums.se);
      sums += (uint16)((uint2)0, sums.s01234567, sums.s89ab, sums.scd);
      sums += (uint16)((uint4)0, sums.s01234567, sums.s89ab);
      sums += (uint16)((uint8)0, sums.s01234567);
      result[i] = sums + before;
      before += sums.sf;
    }
  }
}

TILE_KERNEL(integrate_columns) {
  const Work work = FIND_TILE();
  global const float *source = input_plane(&work, 0);
  global float *result = output_plane(&work);
  const int first = work.top + ITEM_Y * (TILE_HEIGHT / GROUP_HEIGHT);
  const int end = LESSER(first + TILE_HEIGHT / GROUP_HEIGHT, work.bottom);
  FOR_EACH_COLUMN (x, work.left, first < end ? work.right : 0) {
    Sums sums = 0;
    for (int y = first - first % ESP_SLAB_ROWS; y < end; y++) {
      const int at = y * work.pitch + x;
      sums = as_sums(load(source + at)) + (y % ESP_SLAB_ROWS > 0 ? sums : (Sums)0);
      if (y >= first)
        *(global Sums *)(result + at) = sums;
    }
  }
}

/* Of the columns within `radius`, from the top of the slab down to row `y`. */
INLINE Sums sum_down_to(const Work *work, const int x, const int y, const int radius) {
  global const float *row = input_plane(work, 1) + y * work->pitch;
  const Sums before = as_sums(load_anywhere(row, x - radius - 1, work->width));
  return as_sums(load_anywhere(row, x + radius, work->width)) -
         (before & as_sums(LANE_INDEX + x > radius));
}

/* Reads the image and its integral. The arguments are the size and the share. */
TILE_KERNEL(bradley) {
  const Work work = FIND_TILE();
  const int radius = (int)argument(&work, 0) / 2;
  const float levels = count_levels_for(argument(&work, 0));
  const float factor = 1.0f - argument(&work, 1);
  FOR_EACH_VECTOR (work, x, y) {
    const int top = GREATER(y - radius, 0);
    const int bottom = LESSER(y + radius, work.height - 1);
    Sums sums = sum_down_to(&work, x, bottom, radius);
    for (int last = top | (ESP_SLAB_ROWS - 1); last < bottom; last += ESP_SLAB_ROWS)
      sums += sum_down_to(&work, x, last, radius);
    if (top % ESP_SLAB_ROWS > 0)
      sums -= sum_down_to(&work, x, top - 1, radius);
    const Integers columns = held_below(LANE_INDEX + x + radius, work.width) -
                             held_below(LANE_INDEX + x - radius, work.width) + 1;
    const Vector pixels = load(input_plane(&work, 0) + y * work.pitch + x);
    const Sums own =
        as_sums(convert_integers(TO_LEVEL(pixels, levels))) * as_sums(columns * (bottom - top + 1));
    store(output_plane(&work) + y * work.pitch + x,
          convert_vector(own) > factor * convert_vector(sums) ? (Vector)1.0f : (Vector)0.0f);
  }
}
