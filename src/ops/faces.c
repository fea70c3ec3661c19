/* Operators that withstand changes of light, as the recognition of faces needs. */
#include <math.h>

#include "ops/families.h"

static const EspStep *compress_and_band_pass(const EspCall *call) {
  static const EspKernel gamma = {"ops/adjust.cl", "gamma_curve"};
  EspPlan *plan = call->plan;
  const EspStep *image = ESP_STEP(plan, &gamma, .inputs = {call->inputs[0]},
                                  .arguments = {call->arguments[0]}, .transient = TRUE);
  const EspStep *inner = ESP_STEP(plan, &esp_kernel_gaussian, .inputs = {image},
                                  .arguments = {call->arguments[1]}, .transient = TRUE);
  const EspStep *outer = ESP_STEP(plan, &esp_kernel_gaussian, .inputs = {image},
                                  .arguments = {call->arguments[2]}, .transient = TRUE);
  return ESP_STEP(plan, &esp_kernel_subtract, .inputs = {inner, outer});
}

static void lower_tan_triggs(EspCall *call) {
  static const EspKernel weigh = {"ops/lighting.cl", "weigh_contrast"};
  static const EspKernel cap = {"ops/lighting.cl", "cap_contrast"};
  static const EspKernel squash = {"ops/lighting.cl", "squash_contrast"};
  EspPlan *plan = call->plan;
  const EspArgument limit = call->arguments[3];
  const EspStep *detail = compress_and_band_pass(call);
  const EspStep *weights = ESP_STEP(plan, &weigh, .inputs = {detail}, .transient = TRUE);
  const EspStep *capped =
      ESP_STEP(plan, &cap, .inputs = {weights},
               .arguments = {{.driver = esp_step_mean(plan, weights)}, limit}, .transient = TRUE);
  call->results[0] = ESP_STEP(plan, &squash, .inputs = {detail},
                              .arguments = {{.driver = esp_step_mean(plan, capped)}, limit});
}

static const EspChoice codes[] = {{"plain", N_("Plain")},
                                  {"uniform", N_("Uniform")},
                                  {"invariant", N_("Rotation-Invariant")},
                                  {NULL}};

static guint halo_of_radius(const EspParamValue *values) {
  return (guint)ceilf(values[0].number);
}

#define BLUR_SCALE(initial, ...)                                                                   \
  ESP_PARAM_FLOAT, initial, .legal = {0.1f, ESP_MAX_SIGMA}, .slider = {0.3f, 10},                  \
                            .evolved = ESP_VALUES(__VA_ARGS__), .fixed = TRUE

const EspOperator esp_face_operators[] = {
    {
        .id = "tan-triggs",
        .label = N_("Even Lighting (Tan–Triggs)"),
        .help = N_("Takes out shadows and differences of exposure. It applies a gamma, and takes a "
                   "Gaussian blur less a wider one. It divides that by mean(|x|^0.1)^10, and then "
                   "by mean(min(limit, |x|)^0.1)^10, counting no difference of the blurs as less "
                   "than 0.00001. The result is (1 + tanh(x / limit)) / 2, so flat areas are "
                   "mid-grey."),
        .category = ESP_CATEGORY_TONE,
        .channels = ESP_CHANNELS_LUMA,
        ESP_IMAGE_TO_IMAGE,
        .params = {{"gamma", N_("Gamma"), N_("The power. Lower it to lift the shadows more."),
                    ESP_PARAM_FLOAT, 0.2f, .legal = {0.01f, 1}, .slider = {0.05f, 1},
                    .evolved = ESP_VALUES(0.1f, 0.2f, 0.4f, 0.7f, 1)},
                   {"inner", N_("Inner Scale"),
                    N_("The narrower Gaussian's standard deviation, in pixels. It removes noise."),
                    BLUR_SCALE(1, 0.5f, 0.7f, 1, 1.5f)},
                   {"outer", N_("Outer Scale"),
                    N_("The wider Gaussian's standard deviation, in pixels. It removes shading."),
                    BLUR_SCALE(2, 2, 3, 4, 6, 10)},
                   {"limit", N_("Limit"),
                    N_("How many times the usual contrast counts as extreme. Lower it for a "
                       "harder picture."),
                    ESP_PARAM_FLOAT, 10, .legal = {1, 100}, .slider = {1, 20},
                    .evolved = ESP_VALUES(2, 5, 10)}},
        .searched_if_favoured = TRUE,
        .halo = esp_halo_global,
        .lower = lower_tan_triggs,
    },
    {
        .id = "lbp",
        .label = N_("Local Binary Pattern"),
        .help = N_("Describes texture whatever its brightness. It compares each pixel with 8 "
                   "points on a circle, which are interpolated bilinearly. Bit k is set if the "
                   "point at k·45°, counter-clockwise from the right, is at least as bright."),
        .category = ESP_CATEGORY_DETAIL,
        .channels = ESP_CHANNELS_LUMA,
        ESP_IMAGE_TO_IMAGE,
        .params = {{"radius", N_("Radius"), N_("Of the circle, in pixels."), ESP_PARAM_FLOAT, 1,
                    .legal = {1, 64}, .slider = {1, 8}, .evolved = ESP_VALUES(1, 2, 3, 4)},
                   {"code", N_("Code"),
                    N_("Plain is the pattern over 255. Uniform is a number over 58: 0 for no bit, "
                       "8n − 7 + k for one run of n bits from bit k, 57 for all bits, and 58 for "
                       "several runs. Rotation-invariant is the count of bits over 9, or 1 for "
                       "several runs."),
                    ESP_PARAM_CHOICE, .choices = codes}},
        .searched_if_favoured = TRUE,
        .halo = halo_of_radius,
        .kernel = &(const EspKernel){"ops/lbp.cl", "binary_pattern"},
    },
    {NULL},
};
