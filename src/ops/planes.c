/* Bit planes and their transition counts. */
#include "ops/planes.h"

#include "errors.h"
#include "ops/families.h"

#define PROGRAM "ops/planes.cl"
#define BAND 32 /* the rows in a packed word */
#define ROW_WORDS (sizeof(EspTransitions) / sizeof(guint32))

static EspRect reach_of_packing(const EspStep *step, EspRect part) {
  const int depth = (int)step->arguments[1].value;
  return (EspRect){0, part.top / depth * BAND, G_MAXINT, (part.bottom + depth - 1) / depth * BAND};
}

static EspRect reach_of_tally(const EspStep *step, EspRect part) {
  return (EspRect){0, part.top, G_MAXINT, part.bottom + (int)step->arguments[0].value};
}

const EspStep *esp_step_pack_planes(EspPlan *plan, const EspStep *image, float scale, guint depth,
                                    gboolean gray) {
  static const EspKernel pack = {PROGRAM, "pack_planes", .reach = reach_of_packing};
  EspShape shape = {0};
  for (guint i = 0; i < image->shape->images; i++) {
    const EspFrame frame = image->shape->frames[i];
    esp_shape_append(&shape, frame.width, (frame.height + BAND - 1) / BAND * depth);
  }
  return ESP_STEP(plan, &pack, .inputs = {image},
                  .arguments = {{scale}, {(float)depth}, {gray ? 1 : 0}},
                  .shape = esp_plan_keep_shape(plan, &shape));
}

const EspStep *esp_step_transitions(EspPlan *plan, const EspStep *const *packed, guint channels) {
  static const EspKernel tally = {PROGRAM, "tally_planes", .extent = ESP_EXTENT_IMAGE,
                                  .accumulates = TRUE, .reach = reach_of_tally};
  static const EspKernel list = {PROGRAM, "list_transitions", ESP_SPREAD_GROUPS, ESP_EXTENT_IMAGE};
  const EspShape *shape = packed[0]->inputs[0]->shape;
  const EspArgument depth = packed[0]->arguments[1];
  g_autofree guint32 *heights = g_new(guint32, shape->images);
  for (guint i = 0; i < shape->images; i++)
    heights[i] = shape->frames[i].height;
  EspStep step = {&list, .arguments = {depth, {(float)channels}}, .shape = shape,
                  .words = channels * (guint)depth.value * ROW_WORDS};
  for (guint c = 0; c < channels; c++)
    step.inputs[c] =
        ESP_STEP(plan, &tally, .inputs = {packed[c]}, .arguments = {depth}, .table = heights,
                 .table_length = shape->images, .words = (guint)depth.value * ESP_TALLY_WORDS);
  return esp_plan_add(plan, &step);
}

static const EspColumn columns[] = {
    {"channel", N_("Channel"), TRUE},
    {"plane", N_("Plane"), TRUE},
    {"to_0_d0", N_("1→0 Right"), TRUE},
    {"to_0_d1", N_("1→0 Down Right"), TRUE},
    {"to_0_d2", N_("1→0 Down"), TRUE},
    {"to_0_d3", N_("1→0 Down Left"), TRUE},
    {"to_0_d4", N_("1→0 Left"), TRUE},
    {"to_0_d5", N_("1→0 Up Left"), TRUE},
    {"to_0_d6", N_("1→0 Up"), TRUE},
    {"to_0_d7", N_("1→0 Up Right"), TRUE},
    {"to_1_d0", N_("1→1 Right"), TRUE},
    {"to_1_d1", N_("1→1 Down Right"), TRUE},
    {"to_1_d2", N_("1→1 Down"), TRUE},
    {"to_1_d3", N_("1→1 Down Left"), TRUE},
    {"to_1_d4", N_("1→1 Left"), TRUE},
    {"to_1_d5", N_("1→1 Up Left"), TRUE},
    {"to_1_d6", N_("1→1 Up"), TRUE},
    {"to_1_d7", N_("1→1 Up Right"), TRUE},
    {NULL},
};

static void read_row(const guint32 *words, EspTable *table, guint row) {
  for (guint i = 0; i < ROW_WORDS; i++)
    esp_table_row(table, row)[i] = words[i];
}

/* The number of rows is known beforehand, so lowering has made the table already. */
static const EspStep *gather_rows(EspPlan *plan, const EspSignal *signal, guint rows) {
  return signal->steps[0];
}

static guint read_depth(const EspParamValue *value) {
  return value->number != 0 ? 16 : 8;
}

static float full_scale(guint depth) {
  return (float)((1U << depth) - 1);
}

static void lower_bit_plane(EspCall *call) {
  static const EspKernel take = {PROGRAM, "take_plane"};
  const guint depth = read_depth(&call->values[1]);
  call->results[0] = ESP_STEP(
      call->plan, &take, .inputs = {call->inputs[0]},
      .arguments = {
          {full_scale(depth)}, {(float)depth}, {call->values[2].number}, {call->values[0].number}});
}

static void lower_transitions(EspCall *call) {
  static const EspTableKind kind = {columns, ROW_WORDS, gather_rows, read_row};
  static const EspKernel count = {PROGRAM, "count_planes", ESP_SPREAD_IMAGES, ESP_EXTENT_IMAGE};
  const EspSignal *image = &call->signals[0];
  if (image->channels > ESP_JOB_INPUTS) {
    g_set_error(
        &call->error, ESP_ERROR, ESP_ERROR_VALUE,
        g_dngettext(GETTEXT_PACKAGE,
                    "Transitions are counted in up to %u channel, not %u; pick one channel first",
                    "Transitions are counted in up to %u channels, not %u; pick one channel first",
                    ESP_JOB_INPUTS),
        ESP_JOB_INPUTS, image->channels);
    return;
  }
  const guint depth = read_depth(&call->values[0]);
  const EspStep *packed[ESP_JOB_INPUTS] = {NULL};
  for (guint c = 0; c < MAX(image->channels, 1); c++)
    packed[c] = esp_step_pack_planes(call->plan, image->steps[c], full_scale(depth), depth,
                                     call->values[1].number != 0);
  const EspStep *rows = esp_step_transitions(call->plan, packed, image->channels);
  call->outputs[0] =
      (EspSignal){.channels = 1,
                  .steps = {rows},
                  .count = ESP_STEP(call->plan, &count, .inputs = {rows},
                                    .arguments = {rows->arguments[0], rows->arguments[1]}),
                  .table = &kind};
}

static const EspChoice depths[] = {{"8", N_("8 Bits")}, {"16", N_("16 Bits")}, {NULL}};
static const EspChoice codes[] = {{"binary", N_("Binary")}, {"gray", N_("Gray Code")}, {NULL}};

#define LEVEL_PARAMS                                                                               \
  {"depth", N_("Depth"),                                                                           \
   N_("The bits of the whole numbers to which 0 to 1 is rounded. Values beyond that range are "    \
      "clamped."),                                                                                 \
   ESP_PARAM_CHOICE, .choices = depths},                                                           \
  {                                                                                                \
    "code", N_("Code"), N_("In Gray code, neighbouring levels differ in one plane only."),         \
        ESP_PARAM_CHOICE, .choices = codes                                                         \
  }

const EspOperator esp_plane_operators[] = {
    {
        .id = "bit-plane",
        .label = N_("Bit Plane"),
        .help = N_("One bit of each pixel's level, as 0 or 1."),
        .category = ESP_CATEGORY_TONE,
        ESP_IMAGE_TO_IMAGE,
        .params = {{"plane", N_("Plane"),
                    N_("0 is the least significant bit. Planes beyond the depth are empty."),
                    ESP_PARAM_INTEGER, 7, .legal = {0, ESP_MOST_PLANES - 1},
                    .slider = {0, ESP_MOST_PLANES - 1}},
                   LEVEL_PARAMS},
        .lower = lower_bit_plane,
    },
    {
        .id = "transitions",
        .label = N_("Transitions"),
        .help = N_("A row for each bit plane of each channel, with 16 counts: the ones whose "
                   "neighbour is a zero, and those whose neighbour is a one, in 8 directions. "
                   "Direction 0 is right, and they go clockwise to 7, up and right. Neighbours "
                   "outside the image do not count."),
        .category = ESP_CATEGORY_STATISTIC,
        .channels = ESP_CHANNELS_ALL,
        .inputs = {ESP_IMAGE_PORT},
        .outputs = {{"counts", N_("Counts"), ESP_PORT_TABLE}},
        .params = {LEVEL_PARAMS},
        .halo = esp_halo_global,
        .lower = lower_transitions,
    },
    {NULL},
};
