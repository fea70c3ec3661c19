/* Operators that map levels to other levels. */
#include "errors.h"
#include "ops/families.h"

static void lower_equalise(EspCall *call) {
  static const EspKernel accumulate = {"ops/histogram.cl", "accumulate_levels", ESP_SPREAD_GROUPS,
                                       ESP_EXTENT_IMAGE, ESP_HISTOGRAM_BINS};
  static const EspKernel map = {"ops/histogram.cl", "map_levels"};
  const EspStep *image = call->inputs[0];
  const EspStep *levels = esp_step_with_bins(call->plan, &accumulate, image,
                                             esp_step_histogram(call->plan, image), NULL);
  call->results[0] = esp_step_with_bins(call->plan, &map, image, image, levels);
}

#define CLAHE_BINS 256 /* as BINS in cl/ops/clahe.cl */

static void lower_clahe(EspCall *call) {
  static const EspKernel count = {"ops/clahe.cl", "count_cells", ESP_SPREAD_TILES, ESP_EXTENT_IMAGE,
                                  .accumulates = TRUE};
  static const EspKernel equalise = {"ops/clahe.cl", "equalise_cells", ESP_SPREAD_GROUPS,
                                     ESP_EXTENT_IMAGE};
  static const EspKernel map = {"ops/clahe.cl", "map_cells"};
  EspPlan *plan = call->plan;
  const EspStep *image = call->inputs[0];
  const EspArgument low = {.driver = esp_step_extreme(plan, image, ESP_EXTREME_MINIMUM)};
  const EspArgument high = {.driver = esp_step_extreme(plan, image, ESP_EXTREME_MAXIMUM)};
  const EspArgument side = call->arguments[1];
  const guint words = (guint)(side.value * side.value) * CLAHE_BINS;
  const EspStep *counts =
      ESP_STEP(plan, &count, .inputs = {image}, .arguments = {low, high, side}, .words = words);
  const EspStep *levels =
      ESP_STEP(plan, &equalise, .inputs = {counts},
               .arguments = {low, high, side, call->arguments[0]}, .words = words);
  call->results[0] =
      ESP_STEP(plan, &map, .inputs = {image, levels}, .arguments = {low, high, side});
}

static void lower_standardise(EspCall *call) {
  static const EspKernel kernel = {"ops/point.cl", "standardise"};
  const EspStep *image = call->inputs[0];
  const EspStep *mean = esp_step_mean(call->plan, image);
  const EspStep *deviation = esp_step_moment(call->plan, image, ESP_MOMENT_DEVIATION, FALSE);
  call->results[0] = ESP_STEP(call->plan, &kernel, .inputs = {image},
                              .arguments = {{.driver = mean}, {.driver = deviation}});
}

static void lower_curve(EspCall *call) {
  const EspSignal *image = &call->signals[0];
  const EspCurve *curve = call->values[0].curve;
  if (image->channels > 1 && curve->channels > 1 && image->channels != curve->channels) {
    g_set_error(&call->error, ESP_ERROR, ESP_ERROR_GRAPH,
                g_dngettext(GETTEXT_PACKAGE, "The curve has %u channel and the image has %u",
                            "The curve has %u channels and the image has %u", curve->channels),
                curve->channels, image->channels);
    return;
  }
  EspSignal *result = &call->outputs[0];
  result->channels = MAX(image->channels, curve->channels);
  for (guint c = 0; c < result->channels; c++)
    result->steps[c] = esp_step_curve(call->plan, image->steps[image->channels > 1 ? c : 0], curve,
                                      curve->channels > 1 ? c : 0, NULL);
}

#define LEVEL(initial) ESP_PARAM_FLOAT, initial, .legal = ESP_ANY_NUMBER, .slider = {0, 1}

const EspOperator esp_tone_operators[] = {
    {
        .id = "negative",
        .label = N_("Negative"),
        .help = N_("Swaps dark and bright: 1 − x."),
        .category = ESP_CATEGORY_TONE,
        ESP_IMAGE_TO_IMAGE,
        .kernel = &(const EspKernel){"ops/point.cl", "negative"},
    },
    {
        .id = "gamma",
        .label = N_("Gamma"),
        .help = N_("Raises each level to a power. A negative level keeps its sign."),
        .category = ESP_CATEGORY_TONE,
        ESP_IMAGE_TO_IMAGE,
        .params = {{"power", N_("Power"),
                    N_("Below 1 brightens the middle tones, and above 1 darkens them."),
                    ESP_PARAM_FLOAT, 0.5f, .legal = {0.01f, 10}, .slider = {0.1f, 4}}},
        .kernel = &(const EspKernel){"ops/adjust.cl", "gamma_curve"},
    },
    {
        .id = "levels",
        .label = N_("Levels"),
        .help = N_("Stretches the levels from black to white over those from low to high, and "
                   "clips the rest. If black and white are equal, it is a threshold."),
        .category = ESP_CATEGORY_TONE,
        ESP_IMAGE_TO_IMAGE,
        .params = {{"black", N_("Black"), N_("The level that becomes low."), LEVEL(0)},
                   {"white", N_("White"), N_("The level that becomes high."), LEVEL(1)},
                   {"low", N_("Low"), N_("What black becomes."), LEVEL(0)},
                   {"high", N_("High"), N_("What white becomes."), LEVEL(1)}},
        .kernel = &(const EspKernel){"ops/adjust.cl", "stretch_levels"},
    },
    {
        .id = "equalise",
        .label = N_("Equalise"),
        .help = N_("Histogram equalisation: spreads the levels evenly from 0 to 1. A pixel becomes "
                   "the share of the pixels that are no brighter, leaving out the darkest level. "
                   "The histogram has 512 to 1,024 bins across the image's range, and is exact for "
                   "8-bit images. A flat image stays as it is."),
        .category = ESP_CATEGORY_TONE,
        ESP_IMAGE_TO_IMAGE,
        .search_weight = 1,
        .halo = esp_halo_global,
        .lower = lower_equalise,
    },
    {
        .id = "clahe",
        .label = N_("Adaptive Equalise (CLAHE)"),
        .help = N_("Equalises each cell of a grid with a limit on the contrast, and interpolates "
                   "between the cells. The histograms have 256 bins across the image's range, and "
                   "the result runs from 0 to 1. A flat image stays as it is."),
        .category = ESP_CATEGORY_TONE,
        ESP_IMAGE_TO_IMAGE,
        .params = {{"limit", N_("Limit"),
                    N_("A bin is cut at this many times the mean bin, and the excess is shared "
                       "among all. Raise it for more contrast."),
                    ESP_PARAM_FLOAT, 3, .legal = {0, CLAHE_BINS}, .slider = {1, 10}},
                   {"cells", N_("Cells"), N_("How many there are along each side."),
                    ESP_PARAM_INTEGER, 8, .legal = {1, 64}, .slider = {1, 32}}},
        .halo = esp_halo_global,
        .lower = lower_clahe,
    },
    {
        .id = "standardise",
        .label = N_("Standardise"),
        .help = N_("Subtracts the image's mean and divides by its deviation, which evens out "
                   "exposure between images. A flat image gives 0."),
        .category = ESP_CATEGORY_TONE,
        ESP_IMAGE_TO_IMAGE,
        .search_weight = 3,
        .halo = esp_halo_global,
        .lower = lower_standardise,
    },
    {
        .id = "curve",
        .label = N_("Curve"),
        .help = N_("Maps each level through straight lines between points, and stays level beyond "
                   "the first and the last. Points with several values of y give an image with a "
                   "channel for each, such as a score for each class."),
        .category = ESP_CATEGORY_TONE,
        .channels = ESP_CHANNELS_ALL,
        ESP_IMAGE_TO_IMAGE,
        .params = {{"points", N_("Points"), N_("x:y pairs with rising x, separated by commas."),
                    ESP_PARAM_CURVE, .initial_text = "0:0,1:1"}},
        .lower = lower_curve,
    },
    {NULL},
};
