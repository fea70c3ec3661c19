#include "ops/measure.h"

#include <glib/gi18n-lib.h>

#include "cl/ops/measure.h"
#include "ops/steps.h"

#define ROW_WORDS (sizeof(EspObjectSums) / sizeof(guint32))

#define SHAPE_COLUMNS                                                                              \
  {"object", N_("Object"), TRUE}, {"area", N_("Area"), TRUE}, {"x", N_("Centre X")},               \
      {"y", N_("Centre Y")}, {"left", N_("Left"), TRUE}, {"top", N_("Top"), TRUE},                 \
      {"width", N_("Width"), TRUE}, {                                                              \
    "height", N_("Height"), TRUE                                                                   \
  }

static const EspColumn shape_columns[] = {SHAPE_COLUMNS, {NULL}};
static const EspColumn all_columns[] = {SHAPE_COLUMNS, {"mean", N_("Mean")}, {NULL}};

static const EspStep *gather(EspPlan *plan, const EspSignal *signal, guint rows) {
  static const EspKernel kernel = {"ops/measure.cl", "sum_objects", ESP_SPREAD_ROWS,
                                   ESP_EXTENT_IMAGE, .accumulates = TRUE};
  const EspStep *image = signal->steps[1];
  EspStep step = {&kernel, .inputs = {signal->steps[0], image}, .words = rows * (guint)ROW_WORDS};
  if (image != NULL) {
    step.arguments[0].driver = esp_step_extreme(plan, image, ESP_EXTREME_MINIMUM);
    step.arguments[1].driver = esp_step_extreme(plan, image, ESP_EXTREME_MAXIMUM);
  }
  return esp_plan_add(plan, &step);
}

static double join_words(const unsigned words[2]) {
  return (double)(gint64)((guint64)words[1] << 32 | words[0]);
}

static void read_row(const guint32 *words, EspTable *table, guint row) {
  EspObjectSums sums;
  memcpy(&sums, words, sizeof sums);
  float scale = 0;
  memcpy(&scale, &sums.scale, sizeof scale);
  const double area = sums.area;
  const guint left = ~sums.not_left;
  const guint top = ~sums.not_top;
  const double cells[G_N_ELEMENTS(all_columns) - 1] = {
      row + 1,
      area,
      join_words(sums.sum_x) / area,
      join_words(sums.sum_y) / area,
      left,
      top,
      sums.right - left + 1,
      sums.bottom - top + 1,
      scale > 0 ? join_words(sums.sum) / area / scale : 0,
  };
  memcpy(esp_table_row(table, row), cells, table->column_count * sizeof *cells);
}

EspSignal esp_measure_objects(EspObjects objects, const EspStep *image) {
  static const EspTableKind of_shapes = {shape_columns, ROW_WORDS, gather, read_row};
  static const EspTableKind with_means = {all_columns, ROW_WORDS, gather, read_row};
  return (EspSignal){.channels = 1,
                     .steps = {objects.labels, image},
                     .count = objects.count,
                     .table = image != NULL ? &with_means : &of_shapes};
}
