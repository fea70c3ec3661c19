/* Thresholds that follow a pixel's surroundings. */
#include "cl/ops/binarise.h"
#include "ops/families.h"

static void threshold_by_deviation(EspCall *call, const EspKernel *kernel) {
  EspPlan *plan = call->plan;
  const EspStep *image = call->inputs[0];
  const EspArgument size = call->arguments[0];
  const EspStep *square =
      ESP_STEP(plan, &esp_kernel_multiply, .inputs = {image, image}, .transient = TRUE);
  const EspStep *mean = ESP_STEP(plan, &esp_kernel_average, .inputs = {image}, .arguments = {size});
  const EspStep *mean_square =
      ESP_STEP(plan, &esp_kernel_average, .inputs = {square}, .arguments = {size});
  call->results[0] = ESP_STEP(plan, kernel, .inputs = {image, mean, mean_square},
                              .arguments = {call->arguments[1], call->arguments[2]});
}

static void lower_niblack(EspCall *call) {
  static const EspKernel kernel = {"ops/binarise.cl", "niblack", .reach = esp_reach_same_rows};
  threshold_by_deviation(call, &kernel);
}

static void lower_sauvola(EspCall *call) {
  static const EspKernel kernel = {"ops/binarise.cl", "sauvola", .reach = esp_reach_same_rows};
  threshold_by_deviation(call, &kernel);
}

static EspRect reach_of_slab(const EspStep *step, EspRect part) {
  return (EspRect){0, part.top - part.top % ESP_SLAB_ROWS, G_MAXINT, part.bottom};
}

static void lower_bradley(EspCall *call) {
  static const EspKernel across = {"ops/binarise.cl", "integrate_rows", ESP_SPREAD_ROWS,
                                   .reach = esp_reach_same_rows};
  static const EspKernel down = {"ops/binarise.cl", "integrate_columns", .reach = reach_of_slab};
  static const EspKernel compare = {"ops/binarise.cl", "bradley"};
  EspPlan *plan = call->plan;
  const EspStep *image = call->inputs[0];
  const EspStep *rows = ESP_STEP(plan, &across, .inputs = {image},
                                 .arguments = {call->arguments[0]}, .transient = TRUE);
  call->results[0] =
      ESP_STEP(plan, &compare, .inputs = {image, ESP_STEP(plan, &down, .inputs = {rows})},
               .arguments = {call->arguments[0], call->arguments[1]});
}

static guint halo_of_bradley(const EspParamValue *values) {
  return esp_halo_of_size(values) + 1;
}

#define LOCAL_THRESHOLD                                                                            \
  .category = ESP_CATEGORY_DECIDE, .channels = ESP_CHANNELS_LUMA, .inputs = {ESP_IMAGE_PORT},      \
  .outputs = {ESP_MASK_PORT}, .searched_if_favoured = TRUE
#define WINDOW_PARAM ESP_SIZE_PARAM(25, ESP_MAX_WINDOW, 7, 11, 15, 25, 35, 51)

const EspOperator esp_binarise_operators[] = {
    {
        .id = "niblack",
        .label = N_("Niblack Threshold"),
        .help = N_("Gives 1 where the image is above m + k·s, the mean and the standard deviation "
                   "being those of a square window. It finds faint ridges, but turns blank paper "
                   "into noise."),
        LOCAL_THRESHOLD,
        .params = {WINDOW_PARAM,
                   {"k", N_("Weight"), N_("Of the deviation. Lower it to get more white."),
                    ESP_PARAM_FLOAT, -0.2f, .legal = {-10, 10}, .slider = {-1, 1},
                    .evolved = ESP_VALUES(-1, -0.5f, -0.2f, 0, 0.2f, 0.5f, 1)}},
        .halo = esp_halo_of_size,
        .lower = lower_niblack,
    },
    {
        .id = "sauvola",
        .label = N_("Sauvola Threshold"),
        .help = N_("Gives 1 where the image is above m·(1 + k·(s / range − 1)), the mean and the "
                   "standard deviation being those of a square window. Blank paper stays white."),
        LOCAL_THRESHOLD,
        .params = {WINDOW_PARAM,
                   {"k", N_("Weight"), N_("How far below the mean the level is in a flat area."),
                    ESP_PARAM_FLOAT, 0.2f, .legal = {-1, 1}, .slider = {0, 0.6f},
                    .evolved = ESP_VALUES(0.05f, 0.1f, 0.2f, 0.35f, 0.5f)},
                   {"range", N_("Range"), N_("The deviation at which the level is the mean."),
                    ESP_PARAM_FLOAT, 0.5f, .legal = {0.001f, 10000}, .slider = {0.05f, 1}}},
        .halo = esp_halo_of_size,
        .lower = lower_sauvola,
    },
    {
        .id = "bradley",
        .label = N_("Bradley–Roth Threshold"),
        .help = N_(
            "Gives 1 where the image is above the mean of a square window, less a share of "
            "that mean. The window ends at the image's borders. Its sum comes from an "
            "integral image of whole numbers, so a large one costs little more; for that, "
            "pixels are held to 0..1 and rounded to 16 bits, or to about 14 for sizes above 255."),
        LOCAL_THRESHOLD,
        .params = {WINDOW_PARAM,
                   {"share", N_("Share"), N_("How much darker than the mean a black pixel is."),
                    ESP_PARAM_FLOAT, 0.15f, .legal = {-1, 1}, .slider = {0, 0.5f},
                    .evolved = ESP_VALUES(0, 0.02f, 0.05f, 0.1f, 0.15f, 0.25f)}},
        .halo = halo_of_bradley,
        .lower = lower_bradley,
    },
    {NULL},
};
