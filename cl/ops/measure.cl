/* Sums over each object's pixels. */
#include "graph/spread.cl"
#include "ops/measure.h"

/* Whoever makes the low word wrap carries, so the total is right in any order. */
INLINE void add_wide(volatile global uint *words, const ulong amount) {
  const uint low = (uint)amount;
  const uint carry = atomic_add(words, low) > ~low;
  const uint high = (uint)(amount >> 32) + carry;
  if (high != 0)
    atomic_add(words + 1, high);
}

/* The power of two that brings every pixel below 2^33, so that 2^29 of them fit 63 bits. */
INLINE float find_scale(const float minimum, const float maximum) {
  const int exponent = (as_int(GREATER(maximum, -minimum)) >> 23 & 0xff) - 127;
  return as_float((32 - GREATER(exponent, -90) + 127) << 23);
}

INLINE void add_run(volatile global EspObjectSums *sums, const int start, const int end,
                    const int y) {
  const ulong length = end - start;
  atomic_add(&sums->area, (uint)length);
  add_wide(sums->sum_x, length * (start + end - 1) / 2);
  add_wide(sums->sum_y, length * y);
  atomic_max(&sums->not_left, ~(uint)start);
  atomic_max(&sums->not_top, ~(uint)y);
  atomic_max(&sums->right, (uint)end - 1);
  atomic_max(&sums->bottom, (uint)y);
}

/* Reads the objects and perhaps an image. The arguments are the image's minimum and maximum. */
ROW_KERNEL(sum_objects) {
  const Work work = FIND_ROWS();
  const int room = work.job->output_words / work.job->images / (sizeof(EspObjectSums) / 4);
  volatile global EspObjectSums *list =
      (volatile global EspObjectSums *)output(&work) + work.image * room;
  const float scale = find_scale(argument(&work, 0), argument(&work, 1));
  FOR_EACH_ROW (work, y) {
    global const float *row = input_plane(&work, 0) + y * work.pitch;
    global const float *pixels = input_plane(&work, 1) + y * work.pitch;
    for (int start = 0, end = 0; start < work.width; start = end) {
      const float label = row[start];
      for (end = start + 1; end < work.width && row[end] == label;)
        end++;
      if (label == 0.0f || (int)label > room)
        continue;
      volatile global EspObjectSums *sums = list + ((int)label - 1);
      add_run(sums, start, end, y);
      if (!has_input(&work, 1))
        continue;
      long sum = 0;
      for (int x = start; x < end; x++)
        sum += (long)(pixels[x] * scale);
      add_wide(sums->sum, (ulong)sum);
      atomic_max(&sums->scale, as_uint(scale));
    }
  }
}
