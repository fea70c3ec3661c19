/* Operators that work from an image's histogram. Each kernel's first two arguments are the image's
 * minimum and maximum. */
#include "graph/spread.cl"

#define BINS 1024 /* as ESP_HISTOGRAM_BINS in src/ops/steps.h */

/* Bin i is centred on origin + i / scale. The scale is 255 times a power of two, the largest that
 * keeps the maximum in the last bin or before it, so each level of an 8-bit image is the centre of
 * a bin of its own, while a dim or an unclamped image still has 512 bins or more. */
typedef struct {
  float origin;
  float scale;
} Bins;

INLINE Bins find_bins(const Work *work) {
  const float range = CLAMPED(argument(work, 1) - argument(work, 0), 1e-30f, FLT_MAX);
  const float ideal = (BINS - 1) / 255.0f / range;
  Bins bins;
  bins.origin = argument(work, 0);
  bins.scale = 255.0f * as_float(as_int(GREATER(ideal, FLT_MIN)) & 0x7f800000);
  return bins;
}

INLINE Lanes bins_of(const Bins bins, const Vector pixels) {
  Lanes lanes;
  lanes.integers =
      convert_integers(greater(lesser((pixels - bins.origin) * bins.scale + 0.5f, BINS - 1), 0.0f));
  return lanes;
}

TILE_KERNEL(count_levels) {
  local int counts[BINS];
  const Work work = FIND_TILE();
  global const float *source = input_plane(&work, 0);
  const Bins bins = find_bins(&work);
  clear_counts(counts, BINS);
  FOR_EACH_VECTOR (work, x, y) {
    const Lanes lanes = bins_of(bins, load(source + y * work.pitch + x));
    for (int i = 0; i < LESSER(LANES, work.width - x); i++)
      ADD_SHARED(counts + lanes.integer[i], 1);
  }
  add_counts(output(&work) + work.image * BINS, counts, BINS);
}

/* From the counts: for each bin, the share of the pixels above the first bin that it has reached.
 */
GROUP_KERNEL(accumulate_levels) {
  local int runs[GROUP_SIZE];
  const Work work = FIND_IMAGE();
  global const int *counts = (global const int *)input(&work, 0) + work.image * BINS;
  global float *levels = output(&work) + work.image * BINS;
  const int first = ITEM * (BINS / GROUP_SIZE);
  const int end = first + BINS / GROUP_SIZE;
  int run = 0;
  for (int i = first; i < end; i++)
    run += counts[i];
  runs[ITEM] = run;
  SYNCHRONISE();
  const float total = (float)(work.width * work.height - counts[0]);
  int reached = -counts[0];
  for (int item = 0; item < ITEM; item++)
    reached += runs[item];
  for (int i = first; work.exists && i < end; i++) {
    reached += counts[i];
    levels[i] = total > 0.0f ? (float)reached / total : argument(&work, 0);
  }
}

/* Reads the image and a level for each bin. */
TILE_KERNEL(map_levels) {
  const Work work = FIND_TILE();
  global const float *source = input_plane(&work, 0);
  global const float *levels = input(&work, 1) + work.image * BINS;
  global float *result = output_plane(&work);
  const Bins bins = find_bins(&work);
  FOR_EACH_VECTOR (work, x, y) {
    const Lanes lanes = bins_of(bins, load(source + y * work.pitch + x));
    Lanes mapped;
#pragma unroll
    for (int i = 0; i < LANES; i++)
      mapped.number[i] = levels[lanes.integer[i]];
    store(result + y * work.pitch + x, mapped.vector);
  }
}

/* From the counts: the level with the largest variance between the classes. It lies midway between
 * the two occupied bins that it parts. A flat image gets its one value, so nothing is above it. */
IMAGE_KERNEL(otsu_level) {
  const Work work = FIND_IMAGE();
  global const int *counts = (global const int *)input(&work, 0) + work.image * BINS;
  const Bins bins = find_bins(&work);
  const int total = work.width * work.height;
  long total_sum = 0;
  for (int i = 0; i < BINS; i++)
    total_sum += (long)i * counts[i];

  int below = counts[0];
  long below_sum = 0;
  int previous = 0;
  float best = -1.0f;
  float level = argument(&work, 1);
  for (int i = 1; i < BINS; i++) {
    if (counts[i] == 0)
      continue;
    const float gap =
        (float)(total_sum - below_sum) / (float)(total - below) - (float)below_sum / (float)below;
    const float variance = (float)below * (float)(total - below) * gap * gap;
    if (variance > best) {
      best = variance;
      level = bins.origin + 0.5f * (float)(previous + i) / bins.scale;
    }
    below += counts[i];
    below_sum += (long)i * counts[i];
    previous = i;
  }
  store_number(&work, level);
}

INLINE float brightness_of_bin(const Bins bins, const int bin, const int count) {
  return GREATER(bins.origin + (float)bin / bins.scale, 0.0f) * (float)count;
}

/* Likewise, the level that comes nearest to having half of the summed brightness below it. */
IMAGE_KERNEL(halving_level) {
  const Work work = FIND_IMAGE();
  global const int *counts = (global const int *)input(&work, 0) + work.image * BINS;
  const Bins bins = find_bins(&work);
  float total = 0.0f;
  for (int i = 0; i < BINS; i++)
    total += brightness_of_bin(bins, i, counts[i]);

  float below = brightness_of_bin(bins, 0, counts[0]);
  int previous = 0;
  float best = FLT_MAX;
  float level = argument(&work, 1);
  for (int i = 1; i < BINS; i++) {
    if (counts[i] == 0)
      continue;
    const float gap = GREATER(below - 0.5f * total, 0.5f * total - below);
    if (gap < best) {
      best = gap;
      level = bins.origin + 0.5f * (float)(previous + i) / bins.scale;
    }
    below += brightness_of_bin(bins, i, counts[i]);
    previous = i;
  }
  store_number(&work, level);
}
