/* Counting labelled pixels, for the classic search's classifier and for Dice. */
#include "evolve/sizes.h"
#include "graph/spread.cl"

/* Adds 1 to the counts at `index`, for the lanes that are inside the image and `wanted`. The others
 * go to a spare count at `spare`, which is cheaper than a branch for each. */
INLINE void count_lanes(const Work *work, local int *counts, const int spare, const int x,
                        const Integers index, const Integers wanted) {
  Lanes lanes;
  lanes.integers = wanted & (LANE_INDEX < work->width - x) ? index : (Integers)spare;
#pragma unroll
  for (int i = 0; i < LANES; i++)
    if (GROUP_SIZE == 1 || lanes.integer[i] != spare)
      ADD_SHARED(counts + lanes.integer[i], 1);
}

/* From the minima and maxima of as many images as the argument says: the least and the greatest. */
IMAGE_KERNEL(pool_extremes) {
  const Work work = FIND_IMAGE();
  float least = input(&work, 0)[0];
  float greatest = input(&work, 1)[0];
  for (int i = 1; i < (int)argument(&work, 0); i++) {
    least = LESSER(least, input(&work, 0)[i]);
    greatest = GREATER(greatest, input(&work, 1)[i]);
  }
  output(&work)[0] = least;
  output(&work)[1] = greatest;
}

/* From a feature, labels and the feature's extremes: a histogram for each label. */
TILE_KERNEL(count_by_label) {
  local int counts[2 * ESP_MOST_CLASSES * ESP_CLASSIC_BINS + 1];
  const Work work = FIND_TILE();
  global const float *feature = input_plane(&work, 0);
  global const float *labels = input_plane(&work, 1);
  const float least = input(&work, 2)[0];
  const float range = input(&work, 2)[1] - least;
  const float scale = ESP_CLASSIC_BINS / CLAMPED(range, 1e-30f, 1e30f);
  const int length = work.job->output_words;
  clear_counts(counts, length + 1);
  FOR_EACH_VECTOR (work, x, y) {
    const int at = y * work.pitch + x;
    const Vector label = load_inside(labels + y * work.pitch, x, work.width);
    const Vector bin =
        greater(lesser((load(feature + at) - least) * scale, ESP_CLASSIC_BINS - 1), 0);
    count_lanes(&work, counts, length, x,
                convert_integers(label) * ESP_CLASSIC_BINS + convert_integers(bin), label >= 0.0f);
  }
  add_counts(output(&work), counts, length);
}

/* From the best score other than the background's, its class and the true class: for each class
 * from 1, the pixels of another class, the right ones and those of the background, by the last
 * threshold that their score is above. */
TILE_KERNEL(count_by_threshold) {
  local int counts[(ESP_MOST_CLASSES - 1) * ESP_THRESHOLDS * 3 + 1];
  const Work work = FIND_TILE();
  const int length = work.job->output_words;
  const float reach = ESP_THRESHOLD_REACH;
  clear_counts(counts, length + 1);
  FOR_EACH_VECTOR (work, x, y) {
    const int row = y * work.pitch;
    const Vector score = load(input_plane(&work, 0) + row + x);
    const Vector found = load_inside(input_plane(&work, 1) + row, x, work.width);
    const Vector truth = load(input_plane(&work, 2) + row + x);
    const Vector steps = greater(lesser(score, reach), -reach) * ESP_THRESHOLD_DIVISIONS;
    const Integers whole = convert_integers(steps);
    const Integers last_below = whole + (convert_vector(whole) >= steps) + ESP_THRESHOLDS / 2;
    const Integers cell = (convert_integers(found) - 1) * ESP_THRESHOLDS + last_below;
    count_lanes(&work, counts, length, x, 3 * cell - (found == truth) - 2 * (truth == 0.0f),
                (truth >= 0.0f) & (score > -reach));
  }
  add_counts(output(&work), counts, length);
}

/* From a result and the true labels: for each image, the pixels of each true class by the class
 * found. The arguments are the number of classes, and the level from which a picture is class 1;
 * for labels that is 0. */
TILE_KERNEL(count_confusion) {
  local int counts[ESP_MOST_CLASSES * ESP_MOST_CLASSES + 1];
  const Work work = FIND_TILE();
  const int classes = (int)argument(&work, 0);
  const float level = argument(&work, 1);
  const int length = classes * classes;
  clear_counts(counts, length + 1);
  FOR_EACH_VECTOR (work, x, y) {
    const int row = y * work.pitch;
    const Vector result = load(input_plane(&work, 0) + row + x);
    const Vector truth = load_inside(input_plane(&work, 1) + row, x, work.width);
    const Integers found = level > 0.0f ? -(result >= level)
                                        : convert_integers(greater(lesser(result, classes - 1), 0));
    count_lanes(&work, counts, length, x, convert_integers(truth) * classes + found, truth >= 0.0f);
  }
  add_counts(output(&work) + work.image * length, counts, length);
}
