/* Steps that several operators, and evolution, are built from. */
#pragma once

#include "graph/lower.h"

extern const EspKernel esp_kernel_add;
extern const EspKernel esp_kernel_subtract;
extern const EspKernel esp_kernel_multiply;
extern const EspKernel esp_kernel_divide;
extern const EspKernel esp_kernel_exponential;
extern const EspKernel esp_kernel_greater;
extern const EspKernel esp_kernel_gaussian;
extern const EspKernel esp_kernel_average;
extern const EspKernel esp_kernel_convolve;

/* The first two are the choices of Sobel's `norm`. */
typedef enum {
  ESP_SOBEL_EUCLIDEAN,
  ESP_SOBEL_MANHATTAN,
  ESP_SOBEL_X,
  ESP_SOBEL_Y,
} EspSobelPart;

typedef enum {
  ESP_EXTREME_MINIMUM,
  ESP_EXTREME_MAXIMUM,
  ESP_EXTREME_RANGE,
} EspExtreme;

typedef enum {
  ESP_MOMENT_DEVIATION = 1,
  ESP_MOMENT_VARIANCE,
  ESP_MOMENT_THIRD,
  ESP_MOMENT_FOURTH,
} EspMoment;

/* The `reach` of a kernel that reads no other rows than it writes, whatever its operator's halo. */
EspRect esp_reach_same_rows(const EspStep *step, EspRect part);

/* Likewise, of one that also reads the row above and the row below. */
EspRect esp_reach_one_row(const EspStep *step, EspRect part);

/* A pixel for each block of `shape`, those that its right and bottom edges cut included. */
const EspShape *esp_shape_of_blocks(EspPlan *plan, const EspShape *shape, guint width,
                                    guint height);

const EspStep *esp_step_sobel(EspPlan *plan, const EspStep *image, EspSobelPart part);

/* A Gaussian that reaches out to 3σ. */
const EspStep *esp_step_blur(EspPlan *plan, const EspStep *image, EspArgument sigma);

/* 1 where the image is above `level`, else 0. */
const EspStep *esp_step_threshold(EspPlan *plan, const EspStep *image, EspArgument level);

/* These give a number for each image. `raw` leaves a third or fourth moment unstandardised. */
const EspStep *esp_step_mean(EspPlan *plan, const EspStep *image);
const EspStep *esp_step_moment(EspPlan *plan, const EspStep *image, EspMoment moment, gboolean raw);
const EspStep *esp_step_extreme(EspPlan *plan, const EspStep *image, EspExtreme extreme);

/* A step of one of the kernels in cl/ops/histogram.cl, which all take the extremes of `image`. */
#define ESP_HISTOGRAM_BINS 1024
const EspStep *esp_step_with_bins(EspPlan *plan, const EspKernel *kernel, const EspStep *image,
                                  const EspStep *first, const EspStep *second);
const EspStep *esp_step_histogram(EspPlan *plan, const EspStep *image);

/* The highest of the `scores` and `threshold`, and its class: 0 for the threshold. */
typedef struct {
  const EspStep *score;
  const EspStep *labels;
} EspWinner;

EspWinner esp_step_winner(EspPlan *plan, const EspSignal *scores, EspArgument threshold);

/* Follows one channel of `curve`, and adds `onto` unless that is NULL. */
const EspStep *esp_step_curve(EspPlan *plan, const EspStep *image, const EspCurve *curve,
                              guint channel, const EspStep *onto);
