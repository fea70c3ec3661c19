/* Cores and deltas. */
#include "ops/singular.h"

#include <math.h>

#include "cl/ops/singular.h"
#include "ops/families.h"
#include "ops/marks.h"

#define PROGRAM "ops/singular.cl"
#define MAX_RADIUS 15 /* in nodes: the smoothed field stays within the whole numbers of a float */

const EspColumn esp_singular_columns[] = {
    [ESP_SINGULAR_X] = {"x", N_("X"), TRUE},
    [ESP_SINGULAR_Y] = {"y", N_("Y"), TRUE},
    [ESP_SINGULAR_KIND] = {"kind", N_("Core (1) or Delta (−1)"), TRUE},
    [ESP_SINGULAR_DIRECTION] = {"direction", N_("Direction")},
    [ESP_SINGULAR_STRENGTH] = {"strength", N_("Strength")},
    {NULL},
};

static void read_row(const guint32 *words, EspTable *table, guint row) {
  EspMark point;
  memcpy(&point, words, sizeof point);
  double *cells = esp_table_row(table, row);
  cells[ESP_SINGULAR_X] = (point.x + 0.5) * ESP_SINGULAR_GRID;
  cells[ESP_SINGULAR_Y] = (point.y + 0.5) * ESP_SINGULAR_GRID;
  cells[ESP_SINGULAR_KIND] = point.value > 0 ? ESP_CORE : ESP_DELTA;
  cells[ESP_SINGULAR_DIRECTION] = point.second;
  cells[ESP_SINGULAR_STRENGTH] = fabsf(point.value);
}

static EspRect reach_of_sampling(const EspStep *step, EspRect part) {
  return (EspRect){0, part.top * ESP_SINGULAR_GRID, G_MAXINT, part.bottom * ESP_SINGULAR_GRID};
}

/* With whole weights that fall linearly along both axes. */
static const EspStep *smooth(EspPlan *plan, const EspStep *part, int radius) {
  float weights[(2 * MAX_RADIUS + 1) * (2 * MAX_RADIUS + 1)];
  guint count = 0;
  for (int y = -radius; y <= radius; y++)
    for (int x = -radius; x <= radius; x++)
      weights[count++] = (float)((radius + 1 - ABS(x)) * (radius + 1 - ABS(y)));
  const EspArgument side = {(float)(2 * radius + 1)};
  return ESP_STEP(plan, &esp_kernel_convolve, .inputs = {part}, .arguments = {side, side, {1}},
                  .table = weights, .table_length = count);
}

static const EspStep *mark_points(const EspCall *call, const EspStep *angle, const EspStep *mask) {
  static const EspKernel sample = {PROGRAM, "sample_field", .reach = reach_of_sampling};
  static const EspKernel mark = {PROGRAM, "mark_singular_points", .words = 2};
  EspPlan *plan = call->plan;
  const int radius = (int)call->values[0].number / 2 / ESP_SINGULAR_GRID;
  const EspShape *grid =
      esp_shape_of_blocks(plan, angle->shape, ESP_SINGULAR_GRID, ESP_SINGULAR_GRID);
  EspStep step = {&mark, .arguments = {{(float)radius}, call->arguments[1]}};
  for (guint part = 0; part < 2; part++) {
    step.inputs[part] = ESP_STEP(plan, &sample, .inputs = {angle, mask},
                                 .arguments = {{(float)part}}, .shape = grid);
    step.inputs[2 + part] = smooth(plan, step.inputs[part], radius);
  }
  return esp_plan_add(plan, &step);
}

static void lower_singular_points(EspCall *call) {
  static const EspTableKind kind = {esp_singular_columns, ESP_MARK_WORDS, esp_marks_gather,
                                    read_row};
  if (esp_call_take_lumas(call))
    call->outputs[0] =
        esp_marks_to_table(call->plan, mark_points(call, call->inputs[0], call->inputs[1]), &kind);
}

static guint halo_of_singular_points(const EspParamValue *values) {
  return esp_halo_of_size(values) + ESP_SINGULAR_GRID;
}

const EspOperator esp_singular_operators[] = {
    {
        .id = "singular-points",
        .label = N_("Cores and Deltas"),
        .help = N_("Lists the points of a flow field round which the ridges turn by half a circle, "
                   "from the top: Poincaré's index of the smoothed field, on a grid of 4 pixels. "
                   "The kind is 1 for a core and −1 for a delta. The direction, in degrees "
                   "anticlockwise, is that in which a core's loop opens, or that of one of a "
                   "delta's three arms. The strength, up to 1, says how well the field in a disc "
                   "matches an ideal point. Three quarters of that disc must lie in the mask."),
        .category = ESP_CATEGORY_FINGERPRINT,
        .channels = ESP_CHANNELS_ALL,
        .inputs = {ESP_ANGLE_PORT, {"mask", N_("Mask"), ESP_PORT_IMAGE, TRUE}},
        .outputs = {{"points", N_("Points"), ESP_PORT_TABLE}},
        .params = {{"size", N_("Size"),
                    N_("The width of the smoothing and of the disc, an odd number of pixels. A "
                       "larger one is misled less by scars, but misses a core next to a delta."),
                    ESP_PARAM_SIZE, 33, .legal = {9, 2 * MAX_RADIUS *ESP_SINGULAR_GRID + 1},
                    .slider = {9, 65}, .fixed = TRUE},
                   {"strength", N_("Strength"), N_("Points that are no stronger are left out."),
                    ESP_PARAM_FLOAT, 0.5f, .legal = {0.01f, 1}, .slider = {0.01f, 1}}},
        .halo = halo_of_singular_points,
        .lower = lower_singular_points,
    },
    {NULL},
};
