#include "ops/steps.h"

#include <math.h>

/* With a reach of its own, any operator may blur, at any resolution and whatever its halo. */
static EspRect reach_of_gaussian(const EspStep *step, EspRect part) {
  const EspArgument sigma = step->arguments[0];
  const EspArgument size = step->arguments[1];
  if (sigma.driver != NULL || size.driver != NULL)
    return esp_rows_around(part, step->halo);
  return esp_rows_around(part, (guint)(size.value > 0 ? size.value / 2 : ceilf(3 * sigma.value)));
}

const EspKernel esp_kernel_add = {"ops/point.cl", "add"};
const EspKernel esp_kernel_subtract = {"ops/point.cl", "subtract"};
const EspKernel esp_kernel_multiply = {"ops/point.cl", "multiply"};
const EspKernel esp_kernel_divide = {"ops/point.cl", "divide"};
const EspKernel esp_kernel_exponential = {"ops/point.cl", "exponential"};
const EspKernel esp_kernel_greater = {"ops/point.cl", "greater_of"};
const EspKernel esp_kernel_gaussian = {"ops/window.cl", "gaussian", .reach = reach_of_gaussian};
const EspKernel esp_kernel_average = {"ops/window.cl", "average"};
const EspKernel esp_kernel_convolve = {"ops/convolve.cl", "convolve"};
static const EspKernel overtake_kernel = {"ops/point.cl", "overtake"};

#define ROW_STATISTIC(name, words)                                                                 \
  { "ops/statistics.cl", name, ESP_SPREAD_TEAMS, ESP_EXTENT_ROW, words }
#define IMAGE_STATISTIC(name)                                                                      \
  { "ops/statistics.cl", name, ESP_SPREAD_GROUPS, ESP_EXTENT_IMAGE }

EspRect esp_reach_same_rows(const EspStep *step, EspRect part) {
  return esp_rows_around(part, 0);
}

EspRect esp_reach_one_row(const EspStep *step, EspRect part) {
  return esp_rows_around(part, 1);
}

const EspShape *esp_shape_of_blocks(EspPlan *plan, const EspShape *shape, guint width,
                                    guint height) {
  EspShape blocks = {0};
  for (guint i = 0; i < shape->images; i++)
    esp_shape_append(&blocks, (shape->frames[i].width + width - 1) / width,
                     (shape->frames[i].height + height - 1) / height);
  return esp_plan_keep_shape(plan, &blocks);
}

const EspStep *esp_step_sobel(EspPlan *plan, const EspStep *image, EspSobelPart part) {
  static const EspKernel kernel = {"ops/stencil.cl", "sobel"};
  return ESP_STEP(plan, &kernel, .inputs = {image}, .arguments = {{(float)part}});
}

const EspStep *esp_step_blur(EspPlan *plan, const EspStep *image, EspArgument sigma) {
  return ESP_STEP(plan, &esp_kernel_gaussian, .inputs = {image}, .arguments = {sigma});
}

const EspStep *esp_step_threshold(EspPlan *plan, const EspStep *image, EspArgument level) {
  return ESP_STEP(plan, &overtake_kernel, .inputs = {image}, .arguments = {level, {1}});
}

const EspStep *esp_step_mean(EspPlan *plan, const EspStep *image) {
  static const EspKernel rows = ROW_STATISTIC("row_sums", 2);
  static const EspKernel finish = IMAGE_STATISTIC("finish_mean");
  return ESP_STEP(plan, &finish,
                  .inputs = {ESP_STEP(plan, &rows, .inputs = {image}, .transient = TRUE)});
}

const EspStep *esp_step_moment(EspPlan *plan, const EspStep *image, EspMoment moment,
                               gboolean raw) {
  static const EspKernel rows = ROW_STATISTIC("row_moments", 3);
  static const EspKernel finish = IMAGE_STATISTIC("finish_moment");
  const EspStep *sums = ESP_STEP(plan, &rows, .inputs = {image},
                                 .arguments = {{.driver = esp_step_mean(plan, image)}});
  return ESP_STEP(plan, &finish, .inputs = {sums}, .arguments = {{(float)moment}, {(float)raw}});
}

const EspStep *esp_step_extreme(EspPlan *plan, const EspStep *image, EspExtreme extreme) {
  static const EspKernel rows = ROW_STATISTIC("row_extremes", 2);
  static const EspKernel finish = IMAGE_STATISTIC("finish_extreme");
  return ESP_STEP(plan, &finish, .inputs = {ESP_STEP(plan, &rows, .inputs = {image})},
                  .arguments = {{(float)extreme}});
}

const EspStep *esp_step_with_bins(EspPlan *plan, const EspKernel *kernel, const EspStep *image,
                                  const EspStep *first, const EspStep *second) {
  return ESP_STEP(plan, kernel, .inputs = {first, second},
                  .arguments = {{.driver = esp_step_extreme(plan, image, ESP_EXTREME_MINIMUM)},
                                {.driver = esp_step_extreme(plan, image, ESP_EXTREME_MAXIMUM)}});
}

const EspStep *esp_step_histogram(EspPlan *plan, const EspStep *image) {
  static const EspKernel count = {"ops/histogram.cl", "count_levels",     ESP_SPREAD_TILES,
                                  ESP_EXTENT_IMAGE,   ESP_HISTOGRAM_BINS, .accumulates = TRUE};
  return esp_step_with_bins(plan, &count, image, image, NULL);
}

EspWinner esp_step_winner(EspPlan *plan, const EspSignal *scores, EspArgument threshold) {
  EspWinner winner = {0}; /* the threshold stands in for the absent score */
  for (guint c = 0; c < scores->channels; c++) {
    winner.labels =
        ESP_STEP(plan, &overtake_kernel, .inputs = {scores->steps[c], winner.score, winner.labels},
                 .arguments = {threshold, {(float)c + 1}});
    winner.score = ESP_STEP(plan, &esp_kernel_greater, .inputs = {scores->steps[c], winner.score},
                            .arguments = {threshold}, .transient = TRUE);
  }
  return winner;
}

const EspStep *esp_step_curve(EspPlan *plan, const EspStep *image, const EspCurve *curve,
                              guint channel, const EspStep *onto) {
  static const EspKernel kernel = {"ops/point.cl", "curve"};
  float table[ESP_MAX_CURVE_POINTS][3];
  for (guint p = 0; p < curve->points; p++) {
    const float *point = curve->values + esp_curve_index(curve, p);
    const float *next = curve->values + esp_curve_index(curve, MIN(p + 1, curve->points - 1));
    const double rise = (double)next[channel + 1] - point[channel + 1];
    const double slope = next != point ? rise / ((double)next[0] - point[0]) : 0;
    table[p][0] = point[0];
    table[p][1] = point[channel + 1];
    table[p][2] = (float)CLAMP(slope, -G_MAXFLOAT, G_MAXFLOAT);
  }
  return ESP_STEP(plan, &kernel, .inputs = {image, onto}, .table = table[0],
                  .table_length = curve->points * 3);
}
