/* What the files of descriptors share. Each file has one family: an array that ends with a NULL id.
 */
#pragma once

#include <glib/gi18n-lib.h>

#include "ops/catalog.h"
#include "ops/regions.h"
#include "ops/steps.h"

extern const EspOperator esp_geometry_operators[];
extern const EspOperator esp_disparity_operators[];
extern const EspOperator esp_colour_operators[];
extern const EspOperator esp_space_operators[];
extern const EspOperator esp_tone_operators[];
extern const EspOperator esp_smooth_operators[];
extern const EspOperator esp_detail_operators[];
extern const EspOperator esp_wavelet_operators[];
extern const EspOperator esp_line_operators[];
extern const EspOperator esp_edge_operators[];
extern const EspOperator esp_segment_operators[];
extern const EspOperator esp_face_operators[];
extern const EspOperator esp_morphology_operators[];
extern const EspOperator esp_mask_operators[];
extern const EspOperator esp_arithmetic_operators[];
extern const EspOperator esp_decide_operators[];
extern const EspOperator esp_object_operators[];
extern const EspOperator esp_statistic_operators[];
extern const EspOperator esp_plane_operators[];
extern const EspOperator esp_flow_operators[];
extern const EspOperator esp_binarise_operators[];
extern const EspOperator esp_singular_operators[];
extern const EspOperator esp_ridge_operators[];
extern const EspOperator esp_minutiae_operators[];

#define ESP_IMAGE_PORT                                                                             \
  { "image", N_("Image"), ESP_PORT_IMAGE }
#define ESP_MASK_PORT                                                                              \
  { "mask", N_("Mask"), ESP_PORT_IMAGE }
#define ESP_ANGLE_PORT                                                                             \
  { "angle", N_("Angle"), ESP_PORT_IMAGE }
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

/* Which pixels touch. */
extern const EspChoice esp_connectivities[];
gboolean esp_corners_touch(const EspParamValue *connectivity);
#define ESP_CONNECTIVITY_PARAM                                                                     \
  {                                                                                                \
    "connectivity", N_("Connectivity"),                                                            \
        N_("Whether the mask's pixels touch their 8 neighbours, or only the 4 at their sides."),   \
        ESP_PARAM_CHOICE, .choices = esp_connectivities                                            \
  }

/* The rest of a parameter that is an area. */
#define ESP_AREA(initial, slider_end)                                                              \
  ESP_PARAM_FLOAT, initial, .legal = {0, ESP_MAX_PIXELS}, .slider = {0, slider_end}

/* An operator's first three parameters, and the sieve that they describe. */
extern const EspChoice esp_border_choices[];
EspSieve esp_call_get_sieve(const EspCall *call);
#define ESP_SIEVE_PARAMS                                                                           \
  {"smallest", N_("Smallest"), N_("The least area to keep, in pixels."), ESP_AREA(20, 500)},       \
      {"largest", N_("Largest"), N_("The greatest area to keep; 0 for no limit."),                 \
       ESP_AREA(0, 20000)},                                                                        \
  {                                                                                                \
    "border", N_("At the Border"), N_("What to do with those that touch the image's border."),     \
        ESP_PARAM_CHOICE, .choices = esp_border_choices                                            \
  }

/* Halos. The first parameter is the size or the scale. */
guint esp_halo_one(const EspParamValue *values);
guint esp_halo_of_size(const EspParamValue *values);
guint esp_halo_of_sigma(const EspParamValue *values);
guint esp_halo_of_sigma_and_stencil(const EspParamValue *values);
