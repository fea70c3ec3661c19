/* Statistics of a whole image, in two steps: a number for each row, and then one for the image, for
 * which the rows' numbers are taken as one more row. */
#include "ops/rows.cl"

/* In a result with several words for each row, each kind of word has a run of its own. */
INLINE uint row_run(const Work *work, const int kind) {
  return kind * work->job->rows + work->first_row;
}

/* The mean over the pixels of what the rows have summed. */
INLINE float mean_of_rows(const Work *work, const int kind) {
  return sum_about(input(work, 0) + row_run(work, kind), work->height, 0.0f) /
         (float)(work->width * work->height);
}

/* Sums differences from the first pixel, so that the mean of a flat image is exact. That pixel
 * starts a second run, where the later bands of a tiled image find it. */
ROW_KERNEL(row_sums) {
  const Work work = FIND_ROWS();
  global const float *source = input_plane(&work, 0);
  global float *origin = output(&work) + row_run(&work, 1);
  FOR_EACH_ROW (work, y) {
    const float first = work.job->part.top == 0 ? source[0] : *origin;
    output(&work)[row_run(&work, 0) + y] = sum_about(source + y * work.pitch, work.width, first);
    if (y == 0)
      *origin = first;
  }
}

IMAGE_KERNEL(finish_mean) {
  const Work work = FIND_IMAGE();
  store_number(&work, input(&work, 0)[row_run(&work, 1)] + mean_of_rows(&work, 0));
}

/* Sums the second, third and fourth powers of the differences from the mean. */
ROW_KERNEL(row_moments) {
  const Work work = FIND_ROWS();
  global const float *source = input_plane(&work, 0);
  const float mean = argument(&work, 0);
  FOR_EACH_ROW (work, y) {
    float16 second = 0.0f;
    float16 third = 0.0f;
    float16 fourth = 0.0f;
    for (int x = 0; x < work.width; x += 16) {
      const float16 difference = load_16(source + y * work.pitch, x, work.width, mean) - mean;
      const float16 square = difference * difference;
      second += square;
      third += square * difference;
      fourth += square * square;
    }
    output(&work)[row_run(&work, 0) + y] = sum_of_16(second);
    output(&work)[row_run(&work, 1) + y] = sum_of_16(third);
    output(&work)[row_run(&work, 2) + y] = sum_of_16(fourth);
  }
}

/* The arguments are the moment's order, 1 standing for the deviation, and whether it is raw. */
IMAGE_KERNEL(finish_moment) {
  const Work work = FIND_IMAGE();
  const int order = (int)argument(&work, 0);
  const float variance = saturate_number(mean_of_rows(&work, 0));
  const float deviation = sqrt(variance);
  if (order <= 2) {
    store_number(&work, order == 1 ? deviation : variance);
    return;
  }
  const float moment = mean_of_rows(&work, order - 2);
  if (argument(&work, 1) != 0.0f)
    store_number(&work, moment);
  else
    store_number(
        &work, deviation < 1e-6f ? 0.0f : moment / variance / (order == 3 ? deviation : variance));
}

ROW_KERNEL(row_extremes) {
  const Work work = FIND_ROWS();
  FOR_EACH_ROW (work, y) {
    const float2 extremes = find_extremes(input_plane(&work, 0) + y * work.pitch, work.width);
    output(&work)[row_run(&work, 0) + y] = extremes.x;
    output(&work)[row_run(&work, 1) + y] = extremes.y;
  }
}

/* As EspExtreme in src/ops/steps.h. */
enum {
  EXTREME_MINIMUM,
  EXTREME_MAXIMUM,
  EXTREME_RANGE
};

IMAGE_KERNEL(finish_extreme) {
  const Work work = FIND_IMAGE();
  const int which = (int)argument(&work, 0);
  const float least = find_extremes(input(&work, 0) + row_run(&work, 0), work.height).x;
  const float greatest = find_extremes(input(&work, 0) + row_run(&work, 1), work.height).y;
  if (which == EXTREME_RANGE)
    store_number(&work, greatest - least);
  else
    store_number(&work, which == EXTREME_MINIMUM ? least : greatest);
}
