/* The two wavelet transforms of JPEG 2000, on floats, and their inverses. */
#include "ops/families.h"

#define MOST_LEVELS 10
#define FILTER_REACH 5 /* in samples, of the longer wavelet's inverse */

typedef EspRect (*SpanFunc)(EspRect part, int height);

/* The rows of the samples behind the coefficients in `part`, which lies within `height`. */
static EspRect span_of_samples(EspRect part, int height) {
  const int lows = (height + 1) / 2;
  if (part.top < lows && part.bottom > lows)
    return (EspRect){part.left, 0, part.right, height};
  const int first = part.top < lows ? 0 : lows;
  return (EspRect){part.left, 2 * (part.top - first) - FILTER_REACH, part.right,
                   2 * (part.bottom - first) + FILTER_REACH};
}

static EspRect span_of_coefficients(EspRect part, int height) {
  return (EspRect){part.left, part.top / 2 - FILTER_REACH, part.right,
                   (height + 1) / 2 + part.bottom / 2 + FILTER_REACH};
}

/* That can be most of a column, so the tiler may take a few columns at a time. */
static EspRect reach_down(const EspStep *step, EspRect part, SpanFunc span) {
  const int level = (int)step->arguments[0].value;
  const int width = (((int)step->shape->max_width - 1) >> level) + 1;
  const int height = (((int)step->shape->max_height - 1) >> level) + 1;
  if (part.top >= height || part.left >= width)
    return part;
  const EspRect read =
      span((EspRect){part.left, part.top, part.right, MIN(part.bottom, height)}, height);
  if (level == 0)
    return read;
  /* What lies outside the corner is copied. */
  return (EspRect){part.left, MIN(read.top, part.top), part.right, MAX(read.bottom, part.bottom)};
}

static EspRect reach_of_analysis(const EspStep *step, EspRect part) {
  return reach_down(step, part, span_of_samples);
}

static EspRect reach_of_synthesis(const EspStep *step, EspRect part) {
  return reach_down(step, part, span_of_coefficients);
}

static const EspStep *add_pass(EspCall *call, const EspKernel *kernel, const EspStep *source,
                               guint level, gboolean last) {
  return ESP_STEP(call->plan, kernel, .inputs = {source},
                  .arguments = {{(float)level}, call->arguments[1]}, .transient = !last);
}

static void lower_wavelet(EspCall *call) {
  static const EspKernel columns = {"ops/wavelet.cl", "analyse_columns",
                                    .reach = reach_of_analysis};
  static const EspKernel rows = {"ops/wavelet.cl", "analyse_rows", .reach = esp_reach_same_rows};
  static const EspKernel show = {"ops/wavelet.cl", "show_sub_bands", .reach = esp_reach_same_rows};
  const guint levels = (guint)call->values[0].number;
  const EspStep *step = call->inputs[0];
  for (guint level = 0; level < levels; level++) {
    step = add_pass(call, &columns, step, level, FALSE);
    step = add_pass(call, &rows, step, level, level == levels - 1);
  }
  call->results[0] = step;
  call->results[1] = ESP_STEP(call->plan, &show, .inputs = {step},
                              .arguments = {{(float)levels}, call->arguments[2]});
}

static void lower_inverse(EspCall *call) {
  static const EspKernel rows = {"ops/wavelet.cl", "synthesise_rows", .reach = esp_reach_same_rows};
  static const EspKernel columns = {"ops/wavelet.cl", "synthesise_columns",
                                    .reach = reach_of_synthesis};
  const EspStep *step = call->inputs[0];
  for (guint level = (guint)call->values[0].number; level-- > 0;) {
    step = add_pass(call, &rows, step, level, FALSE);
    step = add_pass(call, &columns, step, level, level == 0);
  }
  call->results[0] = step;
}

static const EspChoice wavelets[] = {{"9/7", N_("9/7")}, {"5/3", N_("5/3")}, {NULL}};

#define LEVELS_PARAM                                                                               \
  {                                                                                                \
    "levels", N_("Levels"), N_("How often the low band is split again."), ESP_PARAM_INTEGER, 3,    \
        .legal = {1, MOST_LEVELS}, .slider = {                                                     \
          1,                                                                                       \
          6                                                                                        \
        }                                                                                          \
  }
#define WAVELET_PARAM                                                                              \
  {                                                                                                \
    "wavelet", N_("Wavelet"),                                                                      \
        N_("The lengths of the filters. The 9/7 is smoother; the 5/3 is not rounded here."),       \
        ESP_PARAM_CHOICE, .choices = wavelets                                                      \
  }

const EspOperator esp_wavelet_operators[] = {
    {
        .id = "wavelet",
        .label = N_("Wavelet Transform"),
        .help = N_("Splits the image into sub-bands as JPEG 2000 does, with mirrored borders. Each "
                   "level puts a half-size picture at the top left, and its details, which are "
                   "around 0, beside and below it. The view shows those around grey, with a white "
                   "line where each band begins."),
        .category = ESP_CATEGORY_DETAIL,
        .inputs = {ESP_IMAGE_PORT},
        .outputs = {{"coefficients", N_("Coefficients"), ESP_PORT_IMAGE},
                    {"view", N_("Sub-Band View"), ESP_PORT_IMAGE}},
        .params = {LEVELS_PARAM,
                   WAVELET_PARAM,
                   {"gain", N_("Gain"),
                    N_("The view shows a detail of 1 ÷ gain, or twice that in a diagonal band, "
                       "halfway from grey to white."),
                    ESP_PARAM_FLOAT, 16, .legal = {0, 10000}, .slider = {1, 100}}},
        .halo = esp_halo_global,
        .lower = lower_wavelet,
    },
    {
        .id = "inverse-wavelet",
        .label = N_("Inverse Wavelet Transform"),
        .help = N_("Rebuilds an image from the coefficients of a wavelet transform with the same "
                   "levels and wavelet."),
        .category = ESP_CATEGORY_DETAIL,
        ESP_IMAGE_TO_IMAGE,
        .params = {LEVELS_PARAM, WAVELET_PARAM},
        .halo = esp_halo_global,
        .lower = lower_inverse,
    },
    {NULL},
};
