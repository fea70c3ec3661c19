/* Thin edges, and what their pixels are to each other. */
#include "graph/shelf.h"
#include "ops/families.h"
#include "ops/stand-ins.h"

#define CANNY "ops/canny.cl"
#define STRONG 1.0f /* as in cl/ops/canny.cl */
#define SOBEL_GAIN 8
#define BUSY 0.016f /* a mean gradient above this comes from many edges, and not from noise */

enum {
  UNITS_RELATIVE,
  UNITS_ABSOLUTE,
};

static const EspChoice unit_choices[] = {
    [UNITS_RELATIVE] = {"relative", N_("Mean Gradients")},
    [UNITS_ABSOLUTE] = {"absolute", N_("Levels a Pixel")},
    {NULL},
};

/* Reads the regions of peaks, and the peaks' grades. */
static gboolean keep_strong_regions(const EspHostCall *call, GError **error) {
  g_autofree float *labels = g_new(float, call->width);
  g_autofree float *grades = g_new(float, call->width);
  g_autofree guint8 *strong = g_new0(guint8, ESP_MAX_OBJECTS + 1);
  for (guint y = 0; y < call->height; y++) {
    esp_shelf_get(call->inputs[0], y, 0, call->width, labels);
    esp_shelf_get(call->inputs[1], y, 0, call->width, grades);
    for (guint x = 0; x < call->width; x++)
      strong[(guint)labels[x]] |= grades[x] == STRONG;
    if (g_cancellable_set_error_if_cancelled(call->cancellable, error))
      return FALSE;
  }
  for (guint y = 0; y < call->height; y++) {
    esp_shelf_get(call->inputs[0], y, 0, call->width, labels);
    for (guint x = 0; x < call->width; x++)
      labels[x] = strong[(guint)labels[x]];
    esp_shelf_put(call->result, y, labels);
  }
  return TRUE;
}

static const EspStep *follow_weak(EspPlan *plan, const EspStep *grades) {
  static const EspKernel keep = {CANNY, "keep_anchored"};
  static const EspKernel join = {CANNY, "join_weak", .then = &keep};
  static const EspKernel plant = {CANNY, "plant_weak", .words = 2, .then = &join, .scratch = TRUE};
  static const EspKernel on_host = {.name = "keep_strong_regions", .on_host = keep_strong_regions};
  const EspStep *regions =
      ESP_STEP(plan, &esp_stand_in_regions, .inputs = {esp_step_binarise(plan, grades, FALSE)},
               .arguments = {{1}});
  return esp_plan_add_stand_in(plan, ESP_STEP(plan, &plant, .inputs = {grades}),
                               ESP_STEP(plan, &on_host, .inputs = {regions, grades}));
}

/* Hysteresis reaches anywhere, so the steps before it are told their own halo. */
static void lower_canny(EspCall *call) {
  static const EspKernel grade = {CANNY, "grade_peaks"};
  EspPlan *plan = call->plan;
  const EspArgument sigma = call->arguments[0];
  const EspParamValue widest = {sigma.driver != NULL ? ESP_MAX_SIGMA : sigma.value};
  esp_plan_set_origin(plan, "canny", esp_halo_of_sigma(&widest));
  const EspStep *smooth = esp_step_blur(plan, call->inputs[0], sigma);
  esp_plan_set_origin(plan, "canny", 1);
  const EspStep *slopes = esp_step_sobel(plan, smooth, ESP_SOBEL_EUCLIDEAN);
  const gboolean relative = call->values[3].number == UNITS_RELATIVE;
  const EspArgument unit = {SOBEL_GAIN, relative ? esp_step_mean(plan, slopes) : NULL};
  const EspArgument limit = {SOBEL_GAIN * (relative ? BUSY : 1)};
  call->results[0] =
      follow_weak(plan, ESP_STEP(plan, &grade, .inputs = {smooth, slopes},
                                 .arguments = {call->arguments[1], call->arguments[2], unit, limit},
                                 .transient = TRUE));
}

static void lower_edge_classes(EspCall *call) {
  static const EspKernel kernel = {"ops/segments.cl", "class_edges"};
  if (esp_call_take_lumas(call))
    call->outputs[0] =
        (EspSignal){.channels = 1,
                    .classes = 4,
                    .steps = {ESP_STEP(call->plan, &kernel, .inputs = {call->inputs[0]})}};
}

#define THRESHOLD(initial) ESP_PARAM_FLOAT, initial, .legal = {0, 1000}, .slider = {0, 8}

const EspOperator esp_edge_operators[] = {
    {
        .id = "canny",
        .label = N_("Canny Edges"),
        .help = N_("A mask of the pixels where the smoothed image's gradient is steepest across "
                   "an edge. Those above the high threshold are kept, and those above the low one "
                   "that are connected to them."),
        .category = ESP_CATEGORY_DETAIL,
        .channels = ESP_CHANNELS_LUMA,
        .inputs = {ESP_IMAGE_PORT},
        .outputs = {{"edges", N_("Edges"), ESP_PORT_IMAGE}},
        .params = {{"sigma", N_("Scale"), N_("The Gaussian's standard deviation, in pixels."),
                    ESP_PARAM_FLOAT, 1.2f, .legal = {0.1f, ESP_MAX_SIGMA}, .slider = {0.3f, 8}},
                   {"low", N_("Low Threshold"),
                    N_("An edge goes on while its gradient is above this, or the high threshold."),
                    THRESHOLD(1)},
                   {"high", N_("High Threshold"),
                    N_("Somewhere, an edge's gradient must be above this."), THRESHOLD(2.5f)},
                   {"units", N_("Units"),
                    N_("The thresholds are multiples of the image's mean gradient, which follows "
                       "its contrast and noise but counts as 0.016 at most; or else changes of "
                       "level from pixel to pixel."),
                    ESP_PARAM_CHOICE, .choices = unit_choices}},
        .halo = esp_halo_global,
        .lower = lower_canny,
    },
    {
        .id = "edge-classes",
        .label = N_("Edge Classes"),
        .help = N_("Classes each pixel of a thin mask by its neighbours: 1 for an end, with one or "
                   "none, 2 for a link, with two, and 3 for a junction. A neighbour at a corner "
                   "counts only if neither pixel beside both is set."),
        .category = ESP_CATEGORY_MORPHOLOGY,
        .channels = ESP_CHANNELS_ALL,
        .inputs = {ESP_MASK_PORT},
        .outputs = {{"classes", N_("Classes"), ESP_PORT_LABELS}},
        .halo = esp_halo_one,
        .lower = lower_edge_classes,
    },
    {NULL},
};
