/* Operators that give one number for an image. */
#include "ops/families.h"

static const EspChoice forms[] = {{"standardised", N_("Standardised")}, {"raw", N_("Raw")}, {NULL}};

static void lower_mean(EspCall *call) {
  call->results[0] = esp_step_mean(call->plan, call->inputs[0]);
}

static void lower_variance(EspCall *call) {
  call->results[0] = esp_step_moment(call->plan, call->inputs[0], ESP_MOMENT_VARIANCE, FALSE);
}

static void lower_deviation(EspCall *call) {
  call->results[0] = esp_step_moment(call->plan, call->inputs[0], ESP_MOMENT_DEVIATION, FALSE);
}

static void lower_skewness(EspCall *call) {
  call->results[0] =
      esp_step_moment(call->plan, call->inputs[0], ESP_MOMENT_THIRD, call->values[0].number != 0);
}

static void lower_kurtosis(EspCall *call) {
  call->results[0] =
      esp_step_moment(call->plan, call->inputs[0], ESP_MOMENT_FOURTH, call->values[0].number != 0);
}

static void lower_minimum(EspCall *call) {
  call->results[0] = esp_step_extreme(call->plan, call->inputs[0], ESP_EXTREME_MINIMUM);
}

static void lower_maximum(EspCall *call) {
  call->results[0] = esp_step_extreme(call->plan, call->inputs[0], ESP_EXTREME_MAXIMUM);
}

static void lower_range(EspCall *call) {
  call->results[0] = esp_step_extreme(call->plan, call->inputs[0], ESP_EXTREME_RANGE);
}

#define STATISTIC                                                                                  \
  .category = ESP_CATEGORY_STATISTIC, .channels = ESP_CHANNELS_LUMA, .inputs = {ESP_IMAGE_PORT},   \
  .outputs = {{"number", N_("Number"), ESP_PORT_NUMBER}}, .halo = esp_halo_global

#define FORM_PARAM                                                                                 \
  {                                                                                                \
    "form", N_("Form"),                                                                            \
        N_("Standardised divides by that power of the deviation, and gives 0 if the deviation is " \
           "below 0.000001. Raw does not divide."),                                                \
        ESP_PARAM_CHOICE, .choices = forms                                                         \
  }

const EspOperator esp_statistic_operators[] = {
    {
        .id = "mean",
        .label = N_("Mean"),
        .help = N_("The mean of all pixels."),
        STATISTIC,
        .lower = lower_mean,
    },
    {
        .id = "variance",
        .label = N_("Variance"),
        .help = N_("The mean squared difference of the pixels from their mean."),
        STATISTIC,
        .lower = lower_variance,
    },
    {
        .id = "deviation",
        .label = N_("Deviation"),
        .help = N_("The standard deviation: the square root of the variance."),
        STATISTIC,
        .lower = lower_deviation,
    },
    {
        .id = "skewness",
        .label = N_("Skewness"),
        .help = N_("The third moment about the mean."),
        STATISTIC,
        .params = {FORM_PARAM},
        .lower = lower_skewness,
    },
    {
        .id = "kurtosis",
        .label = N_("Kurtosis"),
        .help = N_("The fourth moment about the mean. Standardised, it is 3 for Gaussian noise."),
        STATISTIC,
        .params = {FORM_PARAM},
        .lower = lower_kurtosis,
    },
    {
        .id = "minimum",
        .label = N_("Minimum"),
        .help = N_("The darkest pixel's value."),
        STATISTIC,
        .lower = lower_minimum,
    },
    {
        .id = "maximum",
        .label = N_("Maximum"),
        .help = N_("The brightest pixel's value."),
        STATISTIC,
        .lower = lower_maximum,
    },
    {
        .id = "range",
        .label = N_("Range"),
        .help = N_("The maximum less the minimum."),
        STATISTIC,
        .lower = lower_range,
    },
    {NULL},
};
