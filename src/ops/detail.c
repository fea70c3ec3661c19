/* Filters that bring out edges, ridges and texture. */
#include "ops/families.h"

/* The first two are the choices of `norm`. */
typedef enum {
  SOBEL_EUCLIDEAN,
  SOBEL_MANHATTAN,
  SOBEL_X,
  SOBEL_Y,
} SobelPart;

static const EspChoice norms[] = {
    {"euclidean", N_("Euclidean")}, {"manhattan", N_("Manhattan")}, {NULL}};

static const EspStep *sobel(EspPlan *plan, const EspStep *image, SobelPart part) {
  static const EspKernel kernel = {"ops/stencil.cl", "sobel"};
  return ESP_STEP(plan, &kernel, .inputs = {image}, .arguments = {{(float)part}});
}

static void lower_sobel(EspCall *call) {
  call->results[0] = sobel(call->plan, call->inputs[0], (SobelPart)call->values[0].number);
  call->results[1] = sobel(call->plan, call->inputs[0], SOBEL_X);
  call->results[2] = sobel(call->plan, call->inputs[0], SOBEL_Y);
}

static const EspStep *blur_input(const EspCall *call) {
  return esp_step_blur(call->plan, call->inputs[0], call->arguments[0]);
}

static void lower_local_contrast(EspCall *call) {
  call->results[0] =
      ESP_STEP(call->plan, &esp_kernel_subtract, .inputs = {call->inputs[0], blur_input(call)});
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
  const EspStep *dx = sobel(call->plan, call->inputs[0], SOBEL_X);
  const EspStep *dy = sobel(call->plan, call->inputs[0], SOBEL_Y);
  call->results[0] = ESP_STEP(call->plan, &kernel,
                              .inputs = {blur_product(call, dx, dx), blur_product(call, dy, dy),
                                         blur_product(call, dx, dy)});
}

static guint halo_of_sigma_and_stencil(const EspParamValue *values) {
  return esp_halo_of_sigma(values) + 1;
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
        .halo = halo_of_sigma_and_stencil,
        .lower = lower_hessian,
    },
    {
        .id = "local-deviation",
        .label = N_("Local Deviation"),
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
        .halo = halo_of_sigma_and_stencil,
        .lower = lower_coherence,
    },
    {NULL},
};
