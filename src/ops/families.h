/* What the files of descriptors share. Each file has one family: an array that ends with a NULL id.
 */
#pragma once

#include <glib/gi18n-lib.h>

#include "ops/catalog.h"
#include "ops/steps.h"

extern const EspOperator esp_colour_operators[];
extern const EspOperator esp_tone_operators[];
extern const EspOperator esp_smooth_operators[];
extern const EspOperator esp_detail_operators[];
extern const EspOperator esp_morphology_operators[];
extern const EspOperator esp_arithmetic_operators[];
extern const EspOperator esp_decide_operators[];
extern const EspOperator esp_statistic_operators[];

#define ESP_IMAGE_PORT                                                                             \
  { "image", N_("Image"), ESP_PORT_IMAGE }
#define ESP_IMAGE_TO_IMAGE .inputs = {ESP_IMAGE_PORT}, .outputs = {ESP_IMAGE_PORT}

#define ESP_ANY_NUMBER                                                                             \
  { -G_MAXFLOAT, G_MAXFLOAT }

/* Windows reach at most 255 pixels from their centre, so that they fit into local memory. */
#define ESP_MAX_WINDOW 511
#define ESP_MAX_SIGMA 85

/* The scale of a Gaussian, with the values that evolution may pick. */
#define ESP_SIGMA_PARAM(default_sigma, ...)                                                        \
  {                                                                                                \
    "sigma", N_("Scale"), N_("The Gaussian's standard deviation, in pixels."), ESP_PARAM_FLOAT,    \
        default_sigma, .legal = {0.1f, ESP_MAX_SIGMA}, .slider = {0.3f, 20},                       \
                       .evolved = ESP_VALUES(__VA_ARGS__)                                          \
  }

/* The width of a window, likewise. */
#define ESP_SIZE_PARAM(default_size, largest, ...)                                                 \
  {                                                                                                \
    "size", N_("Size"), N_("The window's width, an odd number of pixels."), ESP_PARAM_SIZE,        \
        default_size, .legal = {1, largest}, .slider = {1, MIN(largest, 51)},                      \
                      .evolved = ESP_VALUES(__VA_ARGS__)                                           \
  }

/* Halos. The first parameter is the size or the scale. */
guint esp_halo_one(const EspParamValue *values);
guint esp_halo_of_size(const EspParamValue *values);
guint esp_halo_of_sigma(const EspParamValue *values);
