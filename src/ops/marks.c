#include "ops/marks.h"

#include "ops/steps.h"

const EspStep *esp_marks_count_rows(EspPlan *plan, const EspStep *marks) {
  static const EspKernel kernel = {"ops/marks.cl", "count_marks", ESP_SPREAD_ROWS, ESP_EXTENT_ROW,
                                   .reach = esp_reach_same_rows};
  return ESP_STEP(plan, &kernel, .inputs = {marks});
}

const EspStep *esp_marks_gather(EspPlan *plan, const EspSignal *signal, guint rows) {
  static const EspKernel kernel = {"ops/marks.cl",      "list_marks",
                                   ESP_SPREAD_ROWS,     ESP_EXTENT_IMAGE,
                                   .accumulates = TRUE, .reach = esp_reach_same_rows};
  const EspStep *marks = signal->steps[0];
  return ESP_STEP(plan, &kernel, .inputs = {marks, esp_marks_count_rows(plan, marks)},
                  .arguments = {{(float)rows}, {(float)marks->words}},
                  .words = rows * (guint)ESP_MARK_WORDS);
}

EspSignal esp_marks_to_table(EspPlan *plan, const EspStep *marks, const EspTableKind *kind) {
  static const EspKernel total = {"ops/marks.cl", "total_marks", ESP_SPREAD_IMAGES,
                                  ESP_EXTENT_IMAGE};
  return (EspSignal){.channels = 1,
                     .steps = {marks},
                     .count = ESP_STEP(plan, &total, .inputs = {esp_marks_count_rows(plan, marks)}),
                     .table = kind};
}
