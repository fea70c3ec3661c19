#include "ops/minutiae.h"

#include "cl/ops/minutiae.h"
#include "ops/families.h"
#include "ops/marks.h"

const EspColumn esp_minutiae_columns[] = {
    [ESP_MINUTIAE_X] = {"x", N_("X"), TRUE},
    [ESP_MINUTIAE_Y] = {"y", N_("Y"), TRUE},
    [ESP_MINUTIAE_ANGLE] = {"angle", N_("Angle"), TRUE},
    [ESP_MINUTIAE_QUALITY] = {"quality", N_("Quality"), TRUE},
    [ESP_MINUTIAE_KIND] = {"kind", N_("Kind"), TRUE},
    {NULL},
};

static void read_row(const guint32 *words, EspTable *table, guint row) {
  EspMark mark;
  memcpy(&mark, words, sizeof mark);
  const int packed = (int)mark.value;
  double *cells = esp_table_row(table, row);
  cells[ESP_MINUTIAE_X] = mark.x;
  cells[ESP_MINUTIAE_Y] = mark.y;
  cells[ESP_MINUTIAE_ANGLE] = ESP_MINUTIA_DEGREES(packed);
  cells[ESP_MINUTIAE_QUALITY] = ESP_MINUTIA_QUALITY(packed);
  cells[ESP_MINUTIAE_KIND] = ESP_MINUTIA_KIND(packed);
}

static void lower_minutiae(EspCall *call) {
  static const EspKernel mark = {"ops/minutiae.cl", "mark_minutiae"};
  static const EspKernel sift = {"ops/minutiae.cl", "sift_minutiae"};
  static const EspTableKind kind = {esp_minutiae_columns, ESP_MARK_WORDS, esp_marks_gather,
                                    read_row};
  if (!esp_call_take_lumas(call))
    return;
  const EspStep *found =
      ESP_STEP(call->plan, &mark, .inputs = {call->inputs[0], call->inputs[1], call->inputs[2]},
               .arguments = {call->arguments[0], call->arguments[1], call->arguments[2]});
  const EspStep *kept =
      ESP_STEP(call->plan, &sift, .inputs = {found}, .arguments = {call->arguments[3]});
  call->outputs[0] = esp_marks_to_table(call->plan, kept, &kind);
}

static guint halo_of_minutiae(const EspParamValue *values) {
  return (guint)MAX(MAX(values[0].number, values[1].number), values[3].number) + 1;
}

#define DISTANCE(initial, least)                                                                   \
  ESP_PARAM_INTEGER, initial, .legal = {least, 64}, .slider = {least, 30}

const EspOperator esp_minutiae_operators[] = {
    {
        .id = "minutiae",
        .label = N_("Minutiae"),
        .help = N_("Lists where the lines of a skeleton end (kind 1) or fork (kind 2), with a "
                   "quality up to 100. The angle, in degrees anticlockwise, is the field's, turned "
                   "to point along the ridge or between the two branches."),
        .category = ESP_CATEGORY_FINGERPRINT,
        .channels = ESP_CHANNELS_ALL,
        .inputs = {{"skeleton", N_("Skeleton"), ESP_PORT_IMAGE},
                   ESP_ANGLE_PORT,
                   {"quality", N_("Quality"), ESP_PORT_IMAGE}},
        .outputs = {{"minutiae", N_("Minutiae"), ESP_PORT_TABLE}},
        .params = {{"branch", N_("Shortest Branch"),
                    N_("Each line must run on for this many pixels, which removes spurs, specks "
                       "and loops."),
                    DISTANCE(4, 1)},
                   {"margin", N_("Margin"),
                    N_("This far away, in eight directions, the quality must be above 0."),
                    DISTANCE(8, 0)},
                   {"least", N_("Least Quality"), N_("Poorer minutiae are left out."),
                    ESP_PARAM_FLOAT, 0.1f, .legal = {0, 1}, .slider = {0, 1}},
                   {"gap", N_("Gap"),
                    N_("Two minutiae this close whose angles differ by 120° or more are a break or "
                       "a bridge, and both are left out."),
                    DISTANCE(8, 0)}},
        .halo = halo_of_minutiae,
        .lower = lower_minutiae,
    },
    {NULL},
};
