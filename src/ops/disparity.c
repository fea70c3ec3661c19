/* Depth from a rectified pair of pictures. */
#include "ops/families.h"

#define PROGRAM "ops/disparity.cl"
#define MOST_DISPARITY 1024

static EspRect reach_two_rows(const EspStep *step, EspRect part) {
  return esp_rows_around(part, 2);
}

static EspRect reach_four_rows(const EspStep *step, EspRect part) {
  return esp_rows_around(part, 4);
}

static void lower_disparity(EspCall *call) {
  static const EspKernel census = {PROGRAM, "census", .reach = reach_two_rows};
  static const EspKernel match = {PROGRAM, "match_census", .reach = reach_four_rows};
  static const EspKernel check = {PROGRAM, "check_disparity", .reach = esp_reach_same_rows};
  static const EspKernel fill = {PROGRAM, "fill_disparity", ESP_SPREAD_ROWS,
                                 .reach = esp_reach_same_rows};
  static const EspKernel median = {"ops/median.cl", "median", .reach = reach_two_rows};
  EspPlan *plan = call->plan;
  const float least = MIN(call->values[0].number, call->values[1].number);
  const float largest = MAX(call->values[0].number, call->values[1].number);
  const EspStep *codes[2];
  const EspStep *maps[2];
  for (guint side = 0; side < 2; side++)
    codes[side] = ESP_STEP(plan, &census, .inputs = {call->inputs[side]});
  for (guint side = 0; side < 2; side++)
    maps[side] =
        ESP_STEP(plan, &match, .inputs = {call->inputs[side], codes[side], codes[1 - side]},
                 .arguments = {{least}, {largest}, {side == 0 ? -1 : 1}});
  call->results[1] = ESP_STEP(plan, &check, .inputs = {maps[0], maps[1]});
  const EspStep *filled =
      ESP_STEP(plan, &fill, .inputs = {maps[0], call->results[1]}, .transient = TRUE);
  call->results[0] = ESP_STEP(plan, &median, .inputs = {filled}, .arguments = {{5}});
}

const EspOperator esp_disparity_operators[] = {
    {
        .id = "disparity",
        .label = N_("Disparity"),
        .help =
            N_("For each pixel of the left picture of a rectified pair, how many pixels further "
               "left it lies in the right one. It compares 5×5 census codes over 25 points of a "
               "9×9 window, each weighted by how like the centre it is, and refines below a "
               "pixel. Confirmed is 1 where matching from the right agrees within a pixel. "
               "Other pixels take the lesser of the nearest confirmed values in their row, and "
               "a 5×5 median follows."),
        .category = ESP_CATEGORY_GEOMETRY,
        .channels = ESP_CHANNELS_LUMA,
        .inputs = {{"left", N_("Left"), ESP_PORT_IMAGE}, {"right", N_("Right"), ESP_PORT_IMAGE}},
        .outputs = {{"disparity", N_("Disparity"), ESP_PORT_IMAGE},
                    {"confirmed", N_("Confirmed"), ESP_PORT_IMAGE}},
        .params = {{"largest", N_("Largest"), N_("The disparity of the nearest things, in pixels."),
                    ESP_PARAM_INTEGER, 64, .legal = {0, MOST_DISPARITY}, .slider = {1, 256}},
                   {"least", N_("Least"),
                    N_("That of the farthest; below 0 if the cameras turn towards each other."),
                    ESP_PARAM_INTEGER, 0, .legal = {-MOST_DISPARITY / 4.0f, MOST_DISPARITY},
                    .slider = {-32, 128}}},
        .halo = esp_halo_global,
        .lower = lower_disparity,
    },
    {NULL},
};
