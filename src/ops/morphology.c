/* Morphology on grey levels. */
#include "ops/families.h"

static const EspChoice shapes[] = {{"square", N_("Square")}, {"disc", N_("Disc")}, {NULL}};

static const EspStep *with_window(const EspCall *call, const EspKernel *for_shapes,
                                  const EspStep *image) {
  return ESP_STEP(call->plan, &for_shapes[(guint)call->values[1].number], .inputs = {image},
                  .arguments = {call->arguments[0]});
}

static const EspStep *dilate(const EspCall *call, const EspStep *image) {
  static const EspKernel kernels[] = {{"ops/window.cl", "dilate_square"},
                                      {"ops/window.cl", "dilate_disc"}};
  return with_window(call, kernels, image);
}

static const EspStep *erode(const EspCall *call, const EspStep *image) {
  static const EspKernel kernels[] = {{"ops/window.cl", "erode_square"},
                                      {"ops/window.cl", "erode_disc"}};
  return with_window(call, kernels, image);
}

static void lower_dilate(EspCall *call) {
  call->results[0] = dilate(call, call->inputs[0]);
}

static void lower_erode(EspCall *call) {
  call->results[0] = erode(call, call->inputs[0]);
}

static void lower_open(EspCall *call) {
  call->results[0] = dilate(call, erode(call, call->inputs[0]));
}

static void lower_close(EspCall *call) {
  call->results[0] = erode(call, dilate(call, call->inputs[0]));
}

static void lower_top_hat(EspCall *call) {
  lower_open(call);
  call->results[0] =
      ESP_STEP(call->plan, &esp_kernel_subtract, .inputs = {call->inputs[0], call->results[0]});
}

static void lower_black_hat(EspCall *call) {
  lower_close(call);
  call->results[0] =
      ESP_STEP(call->plan, &esp_kernel_subtract, .inputs = {call->results[0], call->inputs[0]});
}

static guint halo_of_two_windows(const EspParamValue *values) {
  return 2 * esp_halo_of_size(values);
}

#define MORPHOLOGY(default_size)                                                                   \
  .category = ESP_CATEGORY_MORPHOLOGY, ESP_IMAGE_TO_IMAGE, .search_weight = 2,                     \
  .params = {ESP_SIZE_PARAM(default_size, ESP_MAX_WINDOW, 3, 5, 7, 9, 11, 15, 21, 31),             \
             {"shape", N_("Shape"),                                                                \
              N_("A disc has the pixels within (size − 1) / 2 of the centre."), ESP_PARAM_CHOICE,  \
              .choices = shapes}}

const EspOperator esp_morphology_operators[] = {
    {
        .id = "dilate",
        .label = N_("Dilate"),
        .help = N_("Takes the maximum in a window: bright areas grow."),
        MORPHOLOGY(3),
        .halo = esp_halo_of_size,
        .lower = lower_dilate,
    },
    {
        .id = "erode",
        .label = N_("Erode"),
        .help = N_("Takes the minimum in a window: bright areas shrink."),
        MORPHOLOGY(3),
        .halo = esp_halo_of_size,
        .lower = lower_erode,
    },
    {
        .id = "open",
        .label = N_("Open"),
        .help = N_("Erodes, then dilates: removes bright details smaller than the window."),
        MORPHOLOGY(3),
        .halo = halo_of_two_windows,
        .lower = lower_open,
    },
    {
        .id = "close",
        .label = N_("Close"),
        .help = N_("Dilates, then erodes: fills dark details smaller than the window."),
        MORPHOLOGY(3),
        .halo = halo_of_two_windows,
        .lower = lower_close,
    },
    {
        .id = "top-hat",
        .label = N_("Top-Hat"),
        .help = N_("The image less its opening: keeps bright details smaller than the window."),
        MORPHOLOGY(11),
        .halo = halo_of_two_windows,
        .lower = lower_top_hat,
    },
    {
        .id = "black-hat",
        .label = N_("Black-Hat"),
        .help = N_("The closing less the image: shows dark details smaller than the window."),
        MORPHOLOGY(11),
        .halo = halo_of_two_windows,
        .lower = lower_black_hat,
    },
    {NULL},
};
