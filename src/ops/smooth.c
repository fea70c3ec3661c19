/* Filters that smooth. */
#include <math.h>

#include "ops/families.h"

static guint halo_of_gaussian(const EspParamValue *values) {
  return values[1].number > 0 ? esp_halo_of_size(&values[1]) : esp_halo_of_sigma(values);
}

static guint halo_of_bilateral(const EspParamValue *values) {
  return (guint)ceilf(2 * values[0].number);
}

const EspOperator esp_smooth_operators[] = {
    {
        .id = "gaussian",
        .label = N_("Gaussian Blur"),
        .help = N_("Smooths with a Gaussian, whose weights add up to 1."),
        .category = ESP_CATEGORY_SMOOTH,
        ESP_IMAGE_TO_IMAGE,
        .params = {ESP_SIGMA_PARAM(2, 0.7f, 1, 1.5f, 2, 3, 4, 6, 8, 12, 16),
                   {"size", N_("Size"),
                    N_("The window's width, an odd number of pixels; 0 reaches out to three times "
                       "the scale."),
                    ESP_PARAM_SIZE, 0, .legal = {0, ESP_MAX_WINDOW}, .slider = {0, 51}}},
        .search_weight = 8,
        .halo = halo_of_gaussian,
        .kernel = &esp_kernel_gaussian,
    },
    {
        .id = "average",
        .label = N_("Moving Average"),
        .help = N_("Smooths with the mean of a square window."),
        .category = ESP_CATEGORY_SMOOTH,
        ESP_IMAGE_TO_IMAGE,
        .params = {ESP_SIZE_PARAM(3, ESP_MAX_WINDOW, 3, 5, 7, 11, 15, 21, 31)},
        .search_weight = 1,
        .halo = esp_halo_of_size,
        .kernel = &esp_kernel_average,
    },
    {
        .id = "binomial",
        .label = N_("Binomial Blur"),
        .help =
            N_("Smooths a little, with the weights 1, 2, 1 along both the rows and the columns."),
        .category = ESP_CATEGORY_SMOOTH,
        ESP_IMAGE_TO_IMAGE,
        .searched_if_favoured = TRUE,
        .halo = esp_halo_one,
        .kernel = &(const EspKernel){"ops/stencil.cl", "binomial"},
    },
    {
        .id = "median",
        .label = N_("Median"),
        .help = N_("Takes the middle value of a square window, which removes specks and keeps "
                   "edges. Sizes above 5 are much slower."),
        .category = ESP_CATEGORY_SMOOTH,
        ESP_IMAGE_TO_IMAGE,
        .params = {ESP_SIZE_PARAM(3, 15, 3)},
        .search_weight = 1,
        .halo = esp_halo_of_size,
        .kernel = &(const EspKernel){"ops/median.cl", "median"},
    },
    {
        .id = "bilateral",
        .label = N_("Bilateral"),
        .help = N_("Smooths and keeps edges: a neighbour counts less the further away it is, and "
                   "the more its level differs. The window is a disc out to twice the scale, so "
                   "the time grows with the square of the scale."),
        .category = ESP_CATEGORY_SMOOTH,
        ESP_IMAGE_TO_IMAGE,
        .params = {{"sigma", N_("Scale"), N_("The Gaussian's standard deviation, in pixels."),
                    ESP_PARAM_FLOAT, 2, .legal = {0.1f, 8}, .slider = {0.5f, 8}},
                   {"tolerance", N_("Tolerance"),
                    N_("The standard deviation in levels. Edges much higher than this are kept."),
                    ESP_PARAM_FLOAT, 0.1f, .legal = {0.0001f, 10000}, .slider = {0.01f, 0.5f}}},
        .halo = halo_of_bilateral,
        .kernel = &(const EspKernel){"ops/convolve.cl", "bilateral"},
    },
    {NULL},
};
