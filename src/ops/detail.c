/* Filters that bring out edges, ridges and texture. */
#include <math.h>

#include "ops/families.h"

static const EspChoice norms[] = {
    {"euclidean", N_("Euclidean")}, {"manhattan", N_("Manhattan")}, {NULL}};

static void lower_sobel(EspCall *call) {
  call->results[0] =
      esp_step_sobel(call->plan, call->inputs[0], (EspSobelPart)call->values[0].number);
  call->results[1] = esp_step_sobel(call->plan, call->inputs[0], ESP_SOBEL_X);
  call->results[2] = esp_step_sobel(call->plan, call->inputs[0], ESP_SOBEL_Y);
}

static const EspStep *blur_input(const EspCall *call) {
  return esp_step_blur(call->plan, call->inputs[0], call->arguments[0]);
}

static void lower_local_contrast(EspCall *call) {
  call->results[0] =
      ESP_STEP(call->plan, &esp_kernel_subtract, .inputs = {call->inputs[0], blur_input(call)});
}

#define BAND_MAX_SIGMA 20
#define BAND_MAX_RATIO 4
G_STATIC_ASSERT(BAND_MAX_SIGMA *BAND_MAX_RATIO <= ESP_MAX_SIGMA);

static float get_wider_sigma(const EspParamValue *values) {
  return values[0].number * values[1].number;
}

static void lower_band_pass(EspCall *call) {
  const EspStep *wider =
      esp_step_blur(call->plan, call->inputs[0], (EspArgument){get_wider_sigma(call->values)});
  call->results[0] =
      ESP_STEP(call->plan, &esp_kernel_subtract, .inputs = {blur_input(call), wider});
}

static guint halo_of_band_pass(const EspParamValue *values) {
  return esp_halo_of_sigma(&(EspParamValue){get_wider_sigma(values)});
}

static void lower_hessian(EspCall *call) {
  static const EspKernel kernel = {"ops/stencil.cl", "hessian_eigenvalue"};
  const EspStep *smooth = blur_input(call);
  for (guint i = 0; i < 2; i++)
    call->results[i] = ESP_STEP(call->plan, &kernel, .inputs = {smooth},
                                .arguments = {call->arguments[0], {i == 0 ? 1 : -1}});
}

static const EspStep *blur_product(const EspCall *call, const EspStep *a, const EspStep *b) {
  const EspStep *product =
      ESP_STEP(call->plan, &esp_kernel_multiply, .inputs = {a, b}, .transient = TRUE);
  return ESP_STEP(call->plan, &esp_kernel_gaussian, .inputs = {product},
                  .arguments = {call->arguments[0]}, .transient = TRUE);
}

static void lower_local_deviation(EspCall *call) {
  static const EspKernel kernel = {"ops/point.cl", "deviation_from_means"};
  const EspStep *image = call->inputs[0];
  call->results[0] =
      ESP_STEP(call->plan, &kernel, .inputs = {blur_input(call), blur_product(call, image, image)});
}

static void lower_coherence(EspCall *call) {
  static const EspKernel kernel = {"ops/point.cl", "tensor_coherence"};
  const EspStep *dx = esp_step_sobel(call->plan, call->inputs[0], ESP_SOBEL_X);
  const EspStep *dy = esp_step_sobel(call->plan, call->inputs[0], ESP_SOBEL_Y);
  call->results[0] = ESP_STEP(call->plan, &kernel,
                              .inputs = {blur_product(call, dx, dx), blur_product(call, dy, dy),
                                         blur_product(call, dx, dy)});
}

static void lower_unsharp(EspCall *call) {
  static const EspKernel kernel = {"ops/adjust.cl", "unsharp_mask"};
  const EspStep *blurred = esp_step_blur(call->plan, call->inputs[0], call->arguments[0]);
  call->results[0] = ESP_STEP(call->plan, &kernel, .inputs = {call->inputs[0], blurred},
                              .arguments = {call->arguments[1], call->arguments[2]});
}

/* Decimals that add up to 0 may not quite do so as floats. */
static float sum_or_one(const EspMatrix *matrix) {
  double sum = 0;
  double size = 0;
  for (guint i = 0; i < matrix->width * matrix->height; i++) {
    sum += matrix->values[i];
    size += fabsf(matrix->values[i]);
  }
  return fabs(sum) > 1e-6 * size ? (float)CLAMP(sum, -G_MAXFLOAT, G_MAXFLOAT) : 1;
}

static void lower_convolve(EspCall *call) {
  EspMatrix matrix;
  if (!esp_matrix_parse(call->values[0].text, &matrix, &call->error))
    return;
  const float divisor = call->values[1].number == 0 ? sum_or_one(&matrix) : 1;
  call->results[0] =
      ESP_STEP(call->plan, &esp_kernel_convolve, .inputs = {call->inputs[0]},
               .arguments = {{(float)matrix.width}, {(float)matrix.height}, {divisor}},
               .table = matrix.values, .table_length = matrix.width * matrix.height);
}

static guint halo_of_matrix(const EspParamValue *values) {
  EspMatrix matrix;
  return esp_matrix_parse(values[0].text, &matrix, NULL) ? MAX(matrix.width, matrix.height) / 2 : 0;
}

static const EspChoice divisors[] = {{"sum", N_("Its Sum")}, {"none", N_("Nothing")}, {NULL}};

#define GABOR_RUN 64 /* as WAVE_RUN in cl/ops/convolve.cl */
#define GABOR_MAX_SIGMA 20
G_STATIC_ASSERT(3 * GABOR_MAX_SIGMA < GABOR_RUN);

static void lower_gabor(EspCall *call) {
  static const EspKernel make = {"ops/convolve.cl", "gabor_waves", ESP_SPREAD_IMAGES,
                                 ESP_EXTENT_IMAGE, 4 * GABOR_RUN};
  static const EspKernel across = {"ops/convolve.cl", "gabor_rows", .words = 2};
  static const EspKernel down = {"ops/convolve.cl", "gabor_columns"};
  EspPlan *plan = call->plan;
  const EspStep *image = call->inputs[0];
  const EspArgument sigma = call->arguments[0];
  const EspStep *waves = ESP_STEP(plan, &make, .shape = image->shape,
                                  .arguments = {sigma, call->arguments[1], call->arguments[2]});
  const EspStep *rows = ESP_STEP(plan, &across, .inputs = {image, waves}, .arguments = {sigma});
  const EspStep *blurred = esp_step_blur(plan, image, sigma);
  for (guint part = 0; part < 3; part++)
    call->results[part] = ESP_STEP(plan, &down, .inputs = {rows, waves, blurred},
                                   .arguments = {sigma, {(float)part}});
}

const EspOperator esp_detail_operators[] = {
    {
        .id = "sobel",
        .label = N_("Sobel"),
        .help = N_("Finds edges with the 3×3 Sobel masks, unscaled: a step from 0 to 1 gives 4. "
                   "x is positive where the image brightens to the right, and y downwards."),
        .category = ESP_CATEGORY_DETAIL,
        .inputs = {ESP_IMAGE_PORT},
        .outputs = {{"magnitude", N_("Magnitude"), ESP_PORT_IMAGE},
                    {"x", N_("X"), ESP_PORT_IMAGE},
                    {"y", N_("Y"), ESP_PORT_IMAGE}},
        .params = {{"norm", N_("Norm"), N_("The magnitude is √(x² + y²) or |x| + |y|."),
                    ESP_PARAM_CHOICE, .choices = norms}},
        .search_weight = 3,
        .halo = esp_halo_one,
        .lower = lower_sobel,
    },
    {
        .id = "high-pass",
        .label = N_("High-Pass"),
        .help = N_("8 times the pixel, less its 8 neighbours."),
        .category = ESP_CATEGORY_DETAIL,
        ESP_IMAGE_TO_IMAGE,
        .search_weight = 1,
        .halo = esp_halo_one,
        .kernel = &(const EspKernel){"ops/stencil.cl", "high_pass"},
    },
    {
        .id = "local-contrast",
        .label = N_("Local Contrast"),
        .help = N_("The image less its Gaussian blur: how much brighter a pixel is than its "
                   "surroundings. It removes uneven lighting."),
        .category = ESP_CATEGORY_DETAIL,
        ESP_IMAGE_TO_IMAGE,
        .params = {ESP_SIGMA_PARAM(8, 1, 2, 3, 4, 6, 8, 12, 16)},
        .search_weight = 4,
        .halo = esp_halo_of_sigma,
        .lower = lower_local_contrast,
    },
    {
        .id = "band-pass",
        .label = N_("Band-Pass"),
        .help = N_("A Gaussian blur less a wider one: keeps the details between two scales, and "
                   "is high on bright spots of that size."),
        .category = ESP_CATEGORY_DETAIL,
        ESP_IMAGE_TO_IMAGE,
        .params = {{"sigma", N_("Scale"),
                    N_("The narrower Gaussian's standard deviation, in pixels."), ESP_PARAM_FLOAT,
                    2, .legal = {0.1f, BAND_MAX_SIGMA}, .slider = {0.3f, BAND_MAX_SIGMA},
                    .evolved = ESP_VALUES(0.7f, 1, 1.5f, 2, 3, 4, 6), .fixed = TRUE},
                   {"ratio", N_("Ratio"), N_("How many times as wide the other is."),
                    ESP_PARAM_FLOAT, 2, .legal = {1, BAND_MAX_RATIO}, .slider = {1, BAND_MAX_RATIO},
                    .evolved = ESP_VALUES(2, 4), .fixed = TRUE}},
        .search_weight = 3,
        .halo = halo_of_band_pass,
        .lower = lower_band_pass,
    },
    {
        .id = "hessian",
        .label = N_("Ridges"),
        .help = N_("The eigenvalues of the Hessian: central second differences of the Gaussian "
                   "blur, times the scale squared. The larger is high along dark lines, and the "
                   "smaller is low along bright ones."),
        .category = ESP_CATEGORY_DETAIL,
        .inputs = {ESP_IMAGE_PORT},
        .outputs = {{"larger", N_("Larger"), ESP_PORT_IMAGE},
                    {"smaller", N_("Smaller"), ESP_PORT_IMAGE}},
        .params = {ESP_SIGMA_PARAM(2, 0.7f, 1, 1.5f, 2, 3, 4, 6, 8)},
        .search_weight = 6,
        .halo = esp_halo_of_sigma_and_stencil,
        .lower = lower_hessian,
    },
    {
        .id = "local-deviation",
        .label = N_("Local Deviation"),
        /* xgettext:no-c-format */
        .help = N_("The standard deviation in a Gaussian window: high in texture. In a flat area, "
                   "rounding leaves up to 0.1% of the level."),
        .category = ESP_CATEGORY_DETAIL,
        ESP_IMAGE_TO_IMAGE,
        .params = {ESP_SIGMA_PARAM(2, 1, 1.5f, 2, 3, 4, 6, 8, 12)},
        .search_weight = 2,
        .halo = esp_halo_of_sigma,
        .lower = lower_local_deviation,
    },
    {
        .id = "coherence",
        .label = N_("Coherence"),
        .help = N_("How much the Sobel gradients in a Gaussian window share one direction, from 0 "
                   "to 1: (λ1 − λ2) / (λ1 + λ2) of the structure tensor, and 0 where λ1 + λ2 is "
                   "below 0.000001."),
        .category = ESP_CATEGORY_DETAIL,
        ESP_IMAGE_TO_IMAGE,
        .params = {ESP_SIGMA_PARAM(4, 1.5f, 2, 3, 4, 6, 8)},
        .search_weight = 1,
        .halo = esp_halo_of_sigma_and_stencil,
        .lower = lower_coherence,
    },
    {
        .id = "unsharp",
        .label = N_("Unsharp Mask"),
        .help = N_("Sharpens by adding the image's difference from its Gaussian blur."),
        .category = ESP_CATEGORY_DETAIL,
        ESP_IMAGE_TO_IMAGE,
        .params =
            {ESP_SIGMA_PARAM(2, 2),
             {"amount", N_("Amount"), N_("How many times the difference is added."),
              ESP_PARAM_FLOAT, 1, .legal = {0, 100}, .slider = {0, 5}},
             {"threshold", N_("Threshold"),
              N_("The difference is first brought this much nearer to 0, which spares noise."),
              ESP_PARAM_FLOAT, 0, .legal = {0, 10000}, .slider = {0, 0.1f}}},
        .halo = esp_halo_of_sigma,
        .lower = lower_unsharp,
    },
    {
        .id = "convolve",
        .label = N_("Convolve"),
        .help = N_("Lays a matrix over each pixel, as it is written and not mirrored, and sums the "
                   "products."),
        .category = ESP_CATEGORY_DETAIL,
        ESP_IMAGE_TO_IMAGE,
        .params =
            {{"matrix", N_("Matrix"),
              N_("Rows from the top, with semicolons between them and commas between their "
                 "numbers. Both sides are odd, up to 31."),
              ESP_PARAM_MATRIX, .initial_text = "0,-1,0;-1,5,-1;0,-1,0"},
             {"divisor", N_("Divide By"),
              N_("Dividing by the matrix's sum keeps the brightness. A sum of 0 is left alone."),
              ESP_PARAM_CHOICE, .choices = divisors}},
        .halo = halo_of_matrix,
        .lower = lower_convolve,
    },
    {
        .id = "gabor",
        .label = N_("Gabor"),
        .help =
            N_("Finds stripes of one spacing and direction, with a wave under a round Gaussian. "
               "The even part answers to lines, the odd part to edges, and the magnitude to both; "
               "for a matching wave it is about the amplitude. A flat area gives 0."),
        .category = ESP_CATEGORY_DETAIL,
        .inputs = {ESP_IMAGE_PORT},
        .outputs = {{"magnitude", N_("Magnitude"), ESP_PORT_IMAGE},
                    {"even", N_("Even"), ESP_PORT_IMAGE},
                    {"odd", N_("Odd"), ESP_PORT_IMAGE}},
        .params = {{"sigma", N_("Scale"), N_("The Gaussian's standard deviation, in pixels."),
                    ESP_PARAM_FLOAT, 4, .legal = {0.1f, GABOR_MAX_SIGMA},
                    .slider = {1, GABOR_MAX_SIGMA}},
                   {"wavelength", N_("Wavelength"), N_("From one stripe to the next, in pixels."),
                    ESP_PARAM_FLOAT, 8, .legal = {2, 1000}, .slider = {2, 50}},
                   {"angle", N_("Angle"),
                    N_("The direction across the stripes, in degrees anticlockwise; 0 finds "
                       "upright ones."),
                    ESP_PARAM_FLOAT, 0, .legal = {-360, 360}, .slider = {0, 180}}},
        .halo = esp_halo_of_sigma,
        .lower = lower_gabor,
    },
    {NULL},
};
