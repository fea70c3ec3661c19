#include "ops/regions.h"

#include "ops/stand-ins.h"
#include "ops/steps.h"

#define REGIONS "ops/regions.cl"
#define WATERSHED "ops/watershed.cl"

const EspStep *esp_step_binarise(EspPlan *plan, const EspStep *mask, gboolean inverted) {
  static const EspKernel kernel = {REGIONS, "binarise"};
  return ESP_STEP(plan, &kernel, .inputs = {mask},
                  .arguments = {{inverted ? 0 : 1}, {inverted ? 1 : 0}});
}

const EspStep *esp_step_select(EspPlan *plan, const EspStep *labels, float label) {
  static const EspKernel kernel = {REGIONS, "select_label"};
  return ESP_STEP(plan, &kernel, .inputs = {labels}, .arguments = {{label}});
}

static EspObjects number_trees(EspPlan *plan, const EspStep *forest) {
  static const EspKernel accumulate = {REGIONS, "accumulate_roots", ESP_SPREAD_IMAGES};
  static const EspKernel count = {REGIONS, "count_roots", ESP_SPREAD_ROWS, ESP_EXTENT_ROW,
                                  .then = &accumulate};
  static const EspKernel total = {REGIONS, "total_roots", ESP_SPREAD_IMAGES, ESP_EXTENT_IMAGE};
  static const EspKernel copy = {REGIONS, "copy_numbers", ESP_SPREAD_ROWS};
  static const EspKernel number = {REGIONS, "number_roots", ESP_SPREAD_ROWS, .then = &copy};
  const EspStep *counts = ESP_STEP(plan, &count, .inputs = {forest});
  return (EspObjects){ESP_STEP(plan, &number, .inputs = {forest, counts}),
                      ESP_STEP(plan, &total, .inputs = {counts})};
}

/* Objects are numbered without gaps, so the highest label stands in for their count. */
static EspObjects add_stand_in(EspPlan *plan, EspObjects objects, const EspStep *labels) {
  return (EspObjects){esp_plan_add_stand_in(plan, objects.labels, labels),
                      esp_plan_add_stand_in(plan, objects.count,
                                            esp_step_extreme(plan, labels, ESP_EXTREME_MAXIMUM))};
}

static const EspStep *grow_forest(EspPlan *plan, const EspStep *values, EspArgument corners) {
  static const EspKernel flatten = {REGIONS, "flatten_runs", ESP_SPREAD_ROWS};
  static const EspKernel join = {REGIONS, "join_runs", ESP_SPREAD_ROWS, .then = &flatten};
  static const EspKernel plant = {REGIONS, "plant_runs", ESP_SPREAD_ROWS, .then = &join};
  return ESP_STEP(plan, &plant, .inputs = {values}, .arguments = {corners}, .transient = TRUE);
}

EspObjects esp_step_regions(EspPlan *plan, const EspStep *values, gboolean corners_touch) {
  const EspArgument corners = {corners_touch ? 1 : 0};
  return add_stand_in(
      plan, number_trees(plan, grow_forest(plan, values, corners)),
      ESP_STEP(plan, &esp_stand_in_regions, .inputs = {values}, .arguments = {corners}));
}

EspObjects esp_step_objects_of(EspPlan *plan, const EspSignal *labels) {
  if (labels->count != NULL)
    return (EspObjects){labels->steps[0], labels->count};
  return esp_step_regions(plan, labels->steps[0], TRUE);
}

/* From a list of areas, one with 1 for each object that passes. */
static const EspStep *judge(EspPlan *plan, const EspStep *areas, EspSieve sieve) {
  static const EspKernel kernel = {REGIONS, "judge_areas"};
  return ESP_STEP(plan, &kernel, .inputs = {areas},
                  .arguments = {sieve.smallest, sieve.largest, {sieve.drop_border ? 1 : 0}},
                  .transient = TRUE);
}

static const EspStep *look_up(EspPlan *plan, EspObjects objects, const EspStep *list) {
  static const EspKernel kernel = {REGIONS, "look_up_objects", ESP_SPREAD_ROWS};
  return ESP_STEP(plan, &kernel, .inputs = {objects.labels, list});
}

static const EspStep *sieve_on_host(EspPlan *plan, EspObjects objects, EspSieve sieve,
                                    gboolean numbered) {
  return ESP_STEP(
      plan, &esp_stand_in_sieve, .inputs = {objects.labels},
      .arguments = {
          sieve.smallest, sieve.largest, {sieve.drop_border ? 1 : 0}, {numbered ? 1 : 0}});
}

const EspStep *esp_step_sieve_regions(EspPlan *plan, const EspStep *values, gboolean corners_touch,
                                      EspSieve sieve) {
  static const EspKernel list = {REGIONS, "list_tree_areas", ESP_SPREAD_ROWS, .accumulates = TRUE};
  static const EspKernel kernel = {REGIONS, "look_up_trees", ESP_SPREAD_ROWS};
  const EspStep *forest = grow_forest(plan, values, (EspArgument){corners_touch ? 1 : 0});
  const EspStep *verdicts = judge(plan, ESP_STEP(plan, &list, .inputs = {forest}), sieve);
  return esp_plan_add_stand_in(
      plan, ESP_STEP(plan, &kernel, .inputs = {forest, verdicts}),
      sieve_on_host(plan, esp_step_regions(plan, values, corners_touch), sieve, FALSE));
}

/* The entries of the list are numbered as if each were an object of one pixel. */
EspObjects esp_step_sieve(EspPlan *plan, EspObjects objects, EspSieve sieve) {
  static const EspKernel plant = {REGIONS, "plant_pixels"};
  static const EspKernel list = {REGIONS, "list_areas", ESP_SPREAD_ROWS, .accumulates = TRUE};
  if (objects.labels->shape->words > ESP_MAX_OBJECTS)
    g_ptr_array_add(esp_plan_get_risky_counts(plan), (gpointer)objects.count);
  const EspStep *areas = ESP_STEP(plan, &list, .inputs = {objects.labels});
  const EspObjects entries = number_trees(
      plan, ESP_STEP(plan, &plant, .inputs = {judge(plan, areas, sieve)}, .transient = TRUE));
  return add_stand_in(plan, (EspObjects){look_up(plan, objects, entries.labels), entries.count},
                      sieve_on_host(plan, objects, sieve, TRUE));
}

const EspStep *esp_step_ground(EspPlan *plan, const EspStep *heights, gboolean upside_down,
                               const EspStep *mask) {
  static const EspKernel kernel = {WATERSHED, "lay_ground"};
  return ESP_STEP(plan, &kernel, .inputs = {heights, mask}, .arguments = {{upside_down ? -1 : 1}});
}

#define SETTLING(begin, settle)                                                                    \
  {                                                                                                \
    WATERSHED, begin, .words = 2, .reach = esp_reach_one_row, .scratch = TRUE,                     \
                      .then = &(const EspKernel) {                                                 \
      WATERSHED, settle, .phases = 4, .reach = esp_reach_one_row                                   \
    }                                                                                              \
  }

static const EspKernel levels_kernel = SETTLING("begin_levels", "settle_levels");
static const EspKernel ways_kernel = SETTLING("begin_ways", "settle_ways");
static const EspKernel labels_kernel = SETTLING("begin_labels", "settle_labels");

const EspStep *esp_step_flood(EspPlan *plan, const EspStep *ground, const EspStep *markers) {
  const EspStep *levels =
      ESP_STEP(plan, &levels_kernel, .inputs = {ground, markers}, .transient = TRUE);
  const EspStep *ways = ESP_STEP(plan, &ways_kernel, .inputs = {levels}, .transient = TRUE);
  return ESP_STEP(plan, &labels_kernel, .inputs = {levels, ways, markers});
}

EspObjects esp_step_basins(EspPlan *plan, const EspStep *ground, EspArgument depth) {
  static const EspKernel find = {WATERSHED, "find_bottoms"};
  const EspStep *levels =
      ESP_STEP(plan, &levels_kernel, .inputs = {ground}, .arguments = {depth}, .transient = TRUE);
  const EspStep *ways = ESP_STEP(plan, &ways_kernel, .inputs = {levels}, .transient = TRUE);
  const EspStep *bottoms = ESP_STEP(plan, &find, .inputs = {ways}, .transient = TRUE);
  const EspStep *markers = esp_step_regions(plan, bottoms, TRUE).labels;
  /* The markers are in the order of the basins' bottoms, and not yet of their first pixels. */
  return esp_step_regions(
      plan, ESP_STEP(plan, &labels_kernel, .inputs = {levels, ways, markers}, .transient = TRUE),
      TRUE);
}

const EspStep *esp_step_distance(EspPlan *plan, const EspStep *mask) {
  static const EspKernel columns = {"ops/distance.cl", "column_distances", ESP_SPREAD_STRIPS};
  static const EspKernel rows = {"ops/distance.cl", "row_distances", ESP_SPREAD_ROWS, .words = 2,
                                 .scratch = TRUE};
  const EspStep *heights =
      esp_plan_add_stand_in(plan, ESP_STEP(plan, &columns, .inputs = {mask}, .transient = TRUE),
                            ESP_STEP(plan, &esp_stand_in_columns, .inputs = {mask}));
  return ESP_STEP(plan, &rows, .inputs = {heights});
}
