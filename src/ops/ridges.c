/* From a fingerprint and its flow field to clean ridges. */
#include <math.h>

#include "ops/families.h"

/* These two are as in cl/ops/ridges.cl. */
#define FILTER_REACH 2.5f
#define LONGEST_PERIOD 30

#define SLOPE_SIGMA 2.5f
#define FOREGROUND_SHARE 0.7f
#define REPETITION_WIDENING 1.5f /* so that a core, where it is low, makes no hole */

#define KERNEL(name) (&(const EspKernel){"ops/ridges.cl", name})
static const EspKernel *const band_kernel = KERNEL("ridge_band");
static const EspKernel *const amplitude_kernel = KERNEL("ridge_amplitude");
static const EspKernel *const even_kernel = KERNEL("even_ridges");
static const EspKernel *const above_kernel = KERNEL("above_typical");
static const EspKernel *const plain_kernel = KERNEL("plainly_ridged");
static const EspKernel *const ridged_kernel = KERNEL("keep_ridged");
static const EspKernel *const period_kernel = KERNEL("ridge_period");
static const EspKernel *const across_kernel = KERNEL("multiply_across");
static const EspKernel *const repetition_kernel = KERNEL("ridge_repetition");
static const EspKernel *const plane_kernel = KERNEL("take_ridge_plane");
static const EspKernel *const quality_kernel = KERNEL("print_quality");

static const EspKernel slope_kernel = {"ops/ridges.cl", "slope_energy", .reach = esp_reach_one_row};

static const EspStep *square(EspPlan *plan, const EspStep *image) {
  return ESP_STEP(plan, &esp_kernel_multiply, .inputs = {image, image}, .transient = TRUE);
}

/* A step of a kernel that compares with a `share` of what is typical of `levels`. */
static const EspStep *with_typical(EspPlan *plan, const EspKernel *kernel, const EspStep *image,
                                   const EspStep *levels, EspArgument share) {
  return ESP_STEP(plan, kernel, .inputs = {image, levels},
                  .arguments = {share,
                                {.driver = esp_step_mean(plan, square(plan, levels))},
                                {.driver = esp_step_mean(plan, levels)}});
}

static void lower_even_ridges(EspCall *call) {
  EspPlan *plan = call->plan;
  const EspArgument sigma = call->arguments[0];
  const EspStep *band = ESP_STEP(
      plan, band_kernel, .inputs = {call->inputs[0], esp_step_blur(plan, call->inputs[0], sigma)});
  const EspStep *amplitude =
      ESP_STEP(plan, amplitude_kernel, .inputs = {esp_step_blur(plan, square(plan, band), sigma)});
  call->results[0] = with_typical(plan, even_kernel, band, amplitude, call->arguments[1]);
}

static const EspStep *keep_ridged(const EspCall *call, const EspStep *textured) {
  EspPlan *plan = call->plan;
  const EspStep *repetition = call->inputs[1];
  const EspArgument least = call->arguments[2];
  const EspStep *plain =
      ESP_STEP(plan, plain_kernel, .inputs = {textured, repetition}, .arguments = {least});
  const EspStep *around =
      esp_step_blur(plan, repetition, (EspArgument){REPETITION_WIDENING * call->values[0].number});
  return ESP_STEP(plan, ridged_kernel, .inputs = {textured, around},
                  .arguments = {least,
                                call->arguments[3],
                                {.driver = esp_step_mean(plan, textured)},
                                {.driver = esp_step_mean(plan, plain)}});
}

static void lower_foreground(EspCall *call) {
  EspPlan *plan = call->plan;
  const EspStep *slopes = esp_step_blur(
      plan,
      ESP_STEP(plan, amplitude_kernel,
               .inputs = {ESP_STEP(plan, &slope_kernel, .inputs = {call->inputs[0]})}),
      (EspArgument){SLOPE_SIGMA});
  const EspStep *busy = with_typical(plan, above_kernel, slopes, slopes, call->arguments[1]);
  const EspStep *textured = esp_step_threshold(plan, esp_step_blur(plan, busy, call->arguments[0]),
                                               (EspArgument){FOREGROUND_SHARE});
  call->results[0] = call->inputs[1] != NULL ? keep_ridged(call, textured) : textured;
}

static void lower_ridge_period(EspCall *call) {
  EspPlan *plan = call->plan;
  const EspStep *slopes = ESP_STEP(plan, &slope_kernel, .inputs = {call->inputs[0]});
  call->results[0] =
      ESP_STEP(plan, period_kernel,
               .inputs = {esp_step_blur(plan, slopes, call->arguments[0]),
                          esp_step_blur(plan, square(plan, call->inputs[0]), call->arguments[0])});
}

static guint halo_of_ridge_filter(const EspParamValue *values) {
  return (guint)ceilf(FILTER_REACH * MAX(values[0].number, values[1].number));
}

static void lower_ridge_filter(EspCall *call) {
  static const EspKernel kernel = {"ops/ridges.cl", "filter_ridges", .words = 2};
  const EspStep *planes =
      ESP_STEP(call->plan, &kernel, .inputs = {call->inputs[0], call->inputs[1], call->inputs[2]},
               .arguments = {call->arguments[0], call->arguments[1], call->arguments[2]});
  for (guint port = 0; port < 2; port++)
    call->results[port] =
        ESP_STEP(call->plan, plane_kernel, .inputs = {planes}, .arguments = {{(float)port}});
}

static guint halo_of_repetition(const EspParamValue *values) {
  return MAX(esp_halo_of_sigma(values), LONGEST_PERIOD / 2 + 1);
}

static void lower_repetition(EspCall *call) {
  EspPlan *plan = call->plan;
  const EspStep *products =
      ESP_STEP(plan, across_kernel, .inputs = {call->inputs[0], call->inputs[1], call->inputs[2]});
  call->results[0] =
      ESP_STEP(plan, repetition_kernel,
               .inputs = {esp_step_blur(plan, products, call->arguments[0]),
                          esp_step_blur(plan, square(plan, call->inputs[0]), call->arguments[0])});
}

static void lower_print_quality(EspCall *call) {
  const EspStep *strength = esp_step_blur(call->plan, call->inputs[0], call->arguments[0]);
  call->results[0] =
      ESP_STEP(call->plan, quality_kernel, .inputs = {strength, call->inputs[1], call->inputs[2]});
}

#define ON_PRINT .category = ESP_CATEGORY_FINGERPRINT, .channels = ESP_CHANNELS_LUMA
/* With a global halo, tiles could not tell how far a blur reaches that a wire drives. */
#define FIXED_SIGMA(initial, ...)                                                                  \
  {                                                                                                \
    "sigma", N_("Scale"), N_("The Gaussian's standard deviation, in pixels."), ESP_PARAM_FLOAT,    \
        initial, .legal = {1, 32}, .slider = {1, 16}, .evolved = ESP_VALUES(__VA_ARGS__),          \
                 .fixed = TRUE                                                                     \
  }
#define FILTER_SCALE(initial)                                                                      \
  ESP_PARAM_FLOAT, initial, .legal = {2, 8}, .slider = {2, 8}, .evolved = ESP_VALUES(2, 3, 4, 5, 6)

const EspOperator esp_ridge_operators[] = {
    {
        .id = "even-ridges",
        .label = N_("Even Ridges"),
        .help =
            N_("Brings faint and heavy ridges to one contrast: dark ridges come out near 1, and "
               "valleys near −1. It takes the image's blur less the image, and "
               "divides that by its own local amplitude. Smooth a grainy scan first."),
        ON_PRINT,
        ESP_IMAGE_TO_IMAGE,
        .params = {FIXED_SIGMA(4, 2, 3, 4, 6, 8),
                   {"floor", N_("Floor"),
                    N_("This share of the typical amplitude is added to the divisor, so that the "
                       "background stays calm."),
                    ESP_PARAM_FLOAT, 0.1f, .legal = {0.01f, 10}, .slider = {0.01f, 1},
                    .evolved = ESP_VALUES(0.03f, 0.1f, 0.3f)}},
        .searched_if_favoured = TRUE,
        .halo = esp_halo_global,
        .lower = lower_even_ridges,
    },
    {
        .id = "foreground",
        .label = N_("Foreground"),
        /* xgettext:no-c-format */
        .help = N_("Gives 1 where the image has texture: where 70% of the surroundings have slopes "
                   "above a share of the typical slope. Specks and lone edges are left out. With "
                   "Ridge Repetition wired, so are noise and whatever else is no print."),
        ON_PRINT,
        .inputs = {ESP_IMAGE_PORT,
                   {"repetition", N_("Repetition"), ESP_PORT_IMAGE, .optional = TRUE}},
        .outputs = {ESP_MASK_PORT},
        .params = {FIXED_SIGMA(8, 4, 6, 8, 12),
                   {"share", N_("Share"), N_("Lower it to take in fainter parts."), ESP_PARAM_FLOAT,
                    0.2f, .legal = {0.01f, 10}, .slider = {0.01f, 1},
                    .evolved = ESP_VALUES(0.1f, 0.15f, 0.2f, 0.3f, 0.4f)},
                   {"least", N_("Least Repetition"),
                    N_("What that must exceed, once blurred by 1.5 times the scale."),
                    ESP_PARAM_FLOAT, 0.2f, .legal = {0, 1}, .slider = {0, 1}},
                   {"cover", N_("Cover"),
                    N_("The mask is empty unless this share of the texture has twice the least "
                       "repetition. Lower it for a print among other things."),
                    ESP_PARAM_FLOAT, 0.15f, .legal = {0, 1}, .slider = {0, 1}}},
        .searched_if_favoured = TRUE,
        .halo = esp_halo_global,
        .lower = lower_foreground,
    },
    {
        .id = "ridge-period",
        .label = N_("Ridge Period"),
        .help = N_("The distance between ridges, from 3 to 30 pixels: 1 over their frequency. It "
                   "compares the local energy of the slopes with that of the levels, so the input "
                   "must swing around 0, as the result of Ridge Filter does."),
        ON_PRINT,
        .inputs = {ESP_IMAGE_PORT},
        .outputs = {{"period", N_("Period"), ESP_PORT_IMAGE}},
        .params = {ESP_SIGMA_PARAM(16, 6, 8, 12, 16, 24)},
        .searched_if_favoured = TRUE,
        .halo = esp_halo_of_sigma_and_stencil,
        .lower = lower_ridge_period,
    },
    {
        .id = "ridge-filter",
        .label = N_("Ridge Filter"),
        .help = N_("Filters each pixel with a Gabor wavelet for its own angle and period, which "
                   "closes gaps along the ridges and removes what lies across them. Strength is "
                   "the amplitude of the ridges that fit. The input must swing around 0, as the "
                   "result of Even Ridges does. The window is a disc out to 2.5 times "
                   "the larger scale."),
        ON_PRINT,
        .inputs = {ESP_IMAGE_PORT,
                   ESP_ANGLE_PORT,
                   {"periods", N_("Periods"), ESP_PORT_IMAGE, .optional = TRUE}},
        .outputs = {{"ridges", N_("Ridges"), ESP_PORT_IMAGE},
                    {"strength", N_("Strength"), ESP_PORT_IMAGE}},
        .params = {{"along", N_("Along"), N_("The scale along the ridges, in pixels."),
                    FILTER_SCALE(4)},
                   {"across", N_("Across"), N_("The scale across the ridges, in pixels."),
                    FILTER_SCALE(4)},
                   {"period", N_("Period"), N_("In pixels, while Periods is not wired."),
                    ESP_PARAM_FLOAT, 9, .legal = {3, 30}, .slider = {3, 30}}},
        .halo = halo_of_ridge_filter,
        .lower = lower_ridge_filter,
    },
    {
        .id = "ridge-repetition",
        .label = N_("Ridge Repetition"),
        .help = N_("How well the image agrees with itself one period further across the ridges, "
                   "from 0 to 1. That tells ridges from lone edges and lines. The input must swing "
                   "around 0, by about 1."),
        ON_PRINT,
        .inputs = {ESP_IMAGE_PORT, ESP_ANGLE_PORT, {"periods", N_("Periods"), ESP_PORT_IMAGE}},
        .outputs = {{"repetition", N_("Repetition"), ESP_PORT_IMAGE}},
        .params = {ESP_SIGMA_PARAM(10, 6, 8, 10, 12, 16)},
        .halo = halo_of_repetition,
        .lower = lower_repetition,
    },
    {
        .id = "print-quality",
        .label = N_("Print Quality"),
        .help =
            N_("How far the ridges can be trusted, from 0.01 to 1 inside the mask and 0 outside: "
               "the blurred strength of Ridge Filter, times the root of the coherence."),
        ON_PRINT,
        .inputs = {{"strength", N_("Strength"), ESP_PORT_IMAGE},
                   {"coherence", N_("Coherence"), ESP_PORT_IMAGE},
                   ESP_MASK_PORT},
        .outputs = {{"quality", N_("Quality"), ESP_PORT_IMAGE}},
        .params = {ESP_SIGMA_PARAM(10, 4, 6, 8, 10, 12)},
        .halo = esp_halo_of_sigma,
        .lower = lower_print_quality,
    },
    {NULL},
};
