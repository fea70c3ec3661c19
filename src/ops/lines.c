/* Filters along straight lines. */
#include <math.h>

#include "ops/families.h"

#define LINE_DIRECTIONS 12 /* as in cl/ops/lines.cl, and so are the choices */
#define MOST_POINTS 5      /* on each side of the centre */

static const EspChoice measures[] = {
    {"minimum", N_("Minimum")}, {"mean", N_("Mean")}, {"maximum", N_("Maximum")}, {NULL}};

/* Of `steps` times 15°, from -6 to 11. From a table, since libm's may differ between machines. */
static double cosine(int steps) {
  static const double values[] = {1, 0.96592583, 0.8660254, 0.70710678, 0.5, 0.25881905, 0};
  return steps > 6 ? -values[12 - steps] : values[ABS(steps)];
}

static void lower_lines(EspCall *call) {
  static const EspKernel kernel = {"ops/lines.cl", "lines"};
  const int reach = (int)call->values[0].number;
  const int points = MIN(reach, MOST_POINTS);
  gint32 table[LINE_DIRECTIONS * MOST_POINTS * 2];
  guint length = 0;
  for (int direction = 0; direction < LINE_DIRECTIONS; direction++) {
    for (int point = 1; point <= points; point++) {
      const double distance = (double)(reach * point) / points;
      table[length++] = (gint32)lround(cosine(direction) * distance);
      table[length++] = (gint32)lround(cosine(direction - 6) * distance);
    }
  }
  for (guint port = 0; port < 2; port++)
    call->results[port] =
        ESP_STEP(call->plan, &kernel, .inputs = {call->inputs[0]},
                 .arguments = {call->arguments[0], call->arguments[1], {(float)port}},
                 .table = table, .table_length = length);
}

static guint halo_of_reach(const EspParamValue *values) {
  return (guint)values[0].number;
}

const EspOperator esp_line_operators[] = {
    {
        .id = "lines",
        .label = N_("Lines"),
        .help =
            N_("Lays 12 straight lines through each pixel, 15° apart, and gives the level of the "
               "brightest and of the darkest. This keeps long, thin things and weakens specks. "
               "A line is read at up to 11 evenly spaced points, each from its nearest pixel."),
        .category = ESP_CATEGORY_DETAIL,
        .inputs = {ESP_IMAGE_PORT},
        .outputs = {{"brightest", N_("Brightest"), ESP_PORT_IMAGE},
                    {"darkest", N_("Darkest"), ESP_PORT_IMAGE}},
        .params = {{"reach", N_("Reach"), N_("From the centre to either end, in pixels."),
                    ESP_PARAM_INTEGER, 5, .legal = {1, 255}, .slider = {1, 30},
                    .evolved = ESP_VALUES(2, 3, 5, 7, 10, 15, 20)},
                   {"level", N_("Level"), N_("What counts as a line's level, among its points."),
                    ESP_PARAM_CHOICE, 1, .choices = measures, .evolved = ESP_VALUES(0, 1, 1, 2)}},
        .search_weight = 8,
        .halo = halo_of_reach,
        .lower = lower_lines,
    },
    {NULL},
};
