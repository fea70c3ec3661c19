/* The staged search: sampling pixels by their error, and summing gradients over a feature's bins.
 * The samples are a small stack of their own, with an image for each fold. */
#include "evolve/sizes.h"
#include "ops/rows.cl"

/* Takes `a` where the label `b` is the class `q`, and keeps `c` elsewhere. */
POINT_KERNEL(take_for_class, b == q ? a : c)

/* Odds are against the background, whose own are 1. With p the probability of a pixel's true class,
 * 1 - p² is |g| + h for two classes, and for more it bounds each class's |g| and h. That is
 * scaled by p to the power of `doubt`, so that a label counts less the less it can be believed. */
INLINE Vector weigh(const Vector true_odds, const Vector label, const Vector all_odds,
                    const Vector doubt) {
  const Vector p = (label == 0.0f ? (Vector)1.0f : true_odds) / all_odds;
  const Vector belief = exact_power(greater(p, 1e-20f), doubt);
  return label < 0.0f ? (Vector)0.0f : greater(1.0f - p * p, 1e-4f) * belief;
}

POINT_KERNEL(weigh_errors, weigh(a, b, c, q))

ROW_KERNEL(sum_weights) {
  const Work work = FIND_ROWS();
  FOR_EACH_ROW (work, y)
    output(&work)[work.first_row + y] =
        sum_about(input_plane(&work, 0) + y * work.pitch, work.width, 0.0f);
}

/* The first pixel at which the row's running weight passes `target`. */
INLINE int walk_row(global const float *row, const int width, float target) {
  int x = 0;
  for (; x + 16 < width; x += 16) {
    const float sum = sum_of_16(*(global const float16 *)(row + x));
    if (target < sum)
      break;
    target -= sum;
  }
  for (; x + 1 < width && target >= row[x]; x++)
    target -= row[x];
  return x;
}

/* From the weights and a table of EspDraw: each sample's offset in the stack. */
TILE_KERNEL(locate_samples) {
  const Work work = FIND_TILE();
  global const EspDraw *draws = (global const EspDraw *)table(&work) + work.offset;
  global uint *positions = (global uint *)output_plane(&work);
  FOR_EACH_VECTOR (work, x, y) {
    for (int at = y * work.pitch + x; at < y * work.pitch + x + LANES; at++)
      positions[at] = draws[at].row +
                      walk_row(input(&work, 0) + draws[at].row, draws[at].width, draws[at].target);
  }
}

/* From the positions and a plane: the plane's value at each. */
TILE_KERNEL(gather_samples) {
  const Work work = FIND_TILE();
  global const uint *positions = (global const uint *)input_plane(&work, 0);
  global const float *plane = input(&work, 1);
  global float *result = output_plane(&work);
  FOR_EACH_VECTOR (work, x, y) {
    const int at = y * work.pitch + x;
    Lanes values;
#pragma unroll
    for (int i = 0; i < LANES; i++)
      values.number[i] = plane[positions[at + i]];
    store(result + at, values.vector);
  }
}

INLINE Integers to_fixed_point(const Vector v) {
  const Vector scaled = greater(lesser(v, 1.0f), -1.0f) * ESP_GRADIENT_UNIT;
  return convert_integers(scaled + (ESP_GRADIENT_UNIT + 0.5f)) - ESP_GRADIENT_UNIT;
}

/* From a class's probability, the label and the weight without doubt of each sample: the loss's
 * gradient in the high half of a word and its curvature in the low, both over the weight, which
 * undoes the bias of the sampling. As integers they can be summed in any order. */
TILE_KERNEL(pack_gradients) {
  const Work work = FIND_TILE();
  const float this_class = argument(&work, 0);
  FOR_EACH_VECTOR (work, x, y) {
    const int at = y * work.pitch + x;
    const Vector p = load(input_plane(&work, 0) + at);
    const Vector truth = load(input_plane(&work, 1) + at) == this_class ? (Vector)1.0f : 0.0f;
    const Vector weight = load(input_plane(&work, 2) + at);
    const Vector share = weight > 0.0f ? 1.0f / weight : 0.0f;
    *(global Integers *)(output_plane(&work) + at) =
        to_fixed_point((p - truth) * share) * 65536 +
        to_fixed_point(greater(p * (1.0f - p), 0.0f) * share);
  }
}

#define SORTED 512

/* ESP_QUANTILES evenly spaced quantiles, from the least to the greatest, of SORTED of the samples.
 * Each value finds its rank by counting, which needs no order of steps. */
GROUP_KERNEL(find_quantiles) {
  local Vector vectors[SORTED / LANES];
  local float sorted[SORTED];
  local float *values = (local float *)vectors;
  const Work work = FIND_IMAGE();
  FOR_EACH_SHARED (i, SORTED)
    values[i] = input(&work, 0)[i * (ESP_FOLDS * ESP_FOLD_SAMPLES / SORTED)] + 0.0f;
  SYNCHRONISE();
  FOR_EACH_SHARED (i, SORTED) {
    const float value = values[i];
    Lanes before;
    before.integers = 0;
    for (int j = 0; j < SORTED / LANES; j++)
      before.integers -=
          (vectors[j] < value) | ((vectors[j] == value) & (LANE_INDEX + j * LANES < i));
    int rank = 0;
    for (int lane = 0; lane < LANES; lane++)
      rank += before.integer[lane];
    sorted[rank] = value;
  }
  SYNCHRONISE();
  FOR_EACH_SHARED (q, ESP_QUANTILES)
    output(&work)[q] = sorted[q * (SORTED - 1) / (ESP_QUANTILES - 1)];
}

/* From the samples of a feature, its quantiles and the packed gradients: an EspBinSums for each
 * fold. Every second quantile is an edge between bins, and belongs to the bin below. */
TILE_KERNEL(sum_gradients) {
  local int sums[2 * ESP_STAGE_BINS];
  const Work work = FIND_TILE();
  global const float *quantiles = input(&work, 1);
  clear_counts(sums, 2 * ESP_STAGE_BINS);
  FOR_EACH_VECTOR (work, x, y) {
    const int at = y * work.pitch + x;
    const Vector value = load(input_plane(&work, 0) + at);
    Lanes bin;
    bin.integers = 0;
#pragma unroll
    for (int edge = 1; edge < ESP_STAGE_BINS; edge++)
      bin.integers -= value > quantiles[2 * edge];
    Lanes packed;
    packed.integers = *(global const Integers *)(input_plane(&work, 2) + at);
#pragma unroll
    for (int i = 0; i < LANES; i++) {
      ADD_SHARED(sums + bin.integer[i], packed.integer[i] >> 16);
      ADD_SHARED(sums + ESP_STAGE_BINS + bin.integer[i], packed.integer[i] & 0xffff);
    }
  }
  add_counts(output(&work) + work.image * 2 * ESP_STAGE_BINS, sums, 2 * ESP_STAGE_BINS);
}
