/* Histograms of local binary patterns, as features of a face. */
#include "face/sizes.h"
#include "graph/spread.cl"

#define HALF_ACROSS (ESP_CELLS_ACROSS / 2)

INLINE float root_of_share(local const int *counts, const int bin) {
  int total = 0;
  for (int i = 0; i < ESP_PATTERN_BINS; i++)
    total += counts[i];
  return sqrt((float)counts[bin] / (float)GREATER(total, 1));
}

/* The input holds codes over 255. The table has the bin of each code, and then that of its mirror
 * image. The right half is counted as the mirrored face's left half, and a feature is the mean of
 * the halves' square roots, so a face and its mirror image have the same features. */
GROUP_KERNEL(fold_patterns) {
  const Work work = FIND_IMAGE();
  local int counts[2 * ESP_PATTERN_FEATURES];
  clear_counts(counts, 2 * ESP_PATTERN_FEATURES);
  global const int *bins = (global const int *)table(&work);
  for (int y = ITEM_Y; y < work.bottom; y += GROUP_HEIGHT) {
    global const float *row = input_plane(&work, 0) + y * work.pitch;
    const int first_cell = y * ESP_CELLS_DOWN / work.height * HALF_ACROSS;
    for (int x = ITEM_X; x < work.width / 2; x += GROUP_WIDTH) {
      const int cell = first_cell + x * HALF_ACROSS / (work.width / 2);
      local int *left = counts + cell * ESP_PATTERN_BINS;
      local int *right = left + ESP_PATTERN_FEATURES;
      ADD_SHARED(left + bins[(int)(row[x] * 255.0f + 0.5f)], 1);
      ADD_SHARED(right + bins[256 + (int)(row[work.width - 1 - x] * 255.0f + 0.5f)], 1);
    }
  }
  SYNCHRONISE();
  FOR_EACH_SHARED (i, work.exists ? ESP_PATTERN_FEATURES : 0) {
    const int bin = i % ESP_PATTERN_BINS;
    local const int *left = counts + i - bin;
    output(&work)[work.image * ESP_PATTERN_FEATURES + i] =
        0.5f * (root_of_share(left, bin) + root_of_share(left + ESP_PATTERN_FEATURES, bin));
  }
}
