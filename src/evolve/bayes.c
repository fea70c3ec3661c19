#include "evolve/bayes.h"

#include "evolve/score.h"
#include "ops/steps.h"

static const EspKernel pool_kernel = {"evolve/count.cl", "pool_extremes", ESP_SPREAD_IMAGES,
                                      ESP_EXTENT_STACK, 2};
static const EspKernel count_kernel = {"evolve/count.cl", "count_by_label", ESP_SPREAD_TILES,
                                       ESP_EXTENT_STACK, .accumulates = TRUE};

EspStack *esp_bayes_mark_parts(const EspSet *set) {
  EspStack *marks = esp_stack_new();
  for (guint i = 0; i < set->masks->images->len; i++) {
    const EspImage *mask = set->masks->images->pdata[i];
    g_autoptr(EspImage) marked = esp_image_new(mask->width, mask->height, 1);
    for (guint y = 0; y < mask->height; y++) {
      const float mark = (float)(esp_shape_part(&set->masks->shape, i, y, 2) * set->classes);
      for (gsize at = (gsize)y * mask->width; at < (gsize)(y + 1) * mask->width; at++)
        marked->pixels[at] = mask->pixels[at] >= 0 ? mask->pixels[at] + mark : ESP_UNLABELLED;
    }
    esp_stack_append(marks, marked);
  }
  return marks;
}

void esp_bayes_lower(EspPlan *plan, const EspStep *feature, const EspStep *marks, guint classes,
                     const EspStep **extremes, const EspStep **counts) {
  *extremes = ESP_STEP(plan, &pool_kernel,
                       .inputs = {esp_step_extreme(plan, feature, ESP_EXTREME_MINIMUM),
                                  esp_step_extreme(plan, feature, ESP_EXTREME_MAXIMUM)},
                       .arguments = {{(float)feature->shape->images}}, .shape = &esp_point_shape,
                       .transient = TRUE);
  *counts = ESP_STEP(plan, &count_kernel, .inputs = {feature, marks, *extremes},
                     .words = 2 * classes * ESP_CLASSIC_BINS, .transient = TRUE);
}

/* Gives each bin the class that costs least, if missing a foreground pixel costs `cost` times as
 * much as a false one. An empty bin goes with the one below. */
static void decide(const guint32 *counts, guint classes, double cost, guint8 *decisions) {
  for (guint b = 0; b < ESP_CLASSIC_BINS; b++) {
    double best = 0;
    decisions[b] = b > 0 ? decisions[b - 1] : 0;
    for (guint k = 0; k < classes; k++) {
      const double saving = counts[k * ESP_CLASSIC_BINS + b] * (k > 0 ? cost : 1);
      if (saving > best) {
        best = saving;
        decisions[b] = (guint8)k;
      }
    }
  }
}

static double measure(const guint32 *counts, guint classes, const guint8 *decisions,
                      EspObjective objective) {
  EspConfusion confusion = {.classes = classes};
  for (guint k = 0; k < classes; k++) {
    for (guint b = 0; b < ESP_CLASSIC_BINS; b++) {
      const guint32 count = counts[k * ESP_CLASSIC_BINS + b];
      confusion.actual[k] += count;
      confusion.predicted[decisions[b]] += count;
      confusion.agreed[k] += decisions[b] == k ? count : 0;
    }
  }
  return esp_objective_measure(objective, &confusion);
}

/* With equal costs a rare class would never be chosen, and all programs would score 0 alike. So the
 * cost is the one with the best objective on the fitted part. Only one that is mild on misses can
 * want a cost below 1. */
void esp_bayes_fit(EspBayes *rule, const guint32 *counts, guint classes, EspObjective objective) {
  static const double costs[] = {1, 1.5, 2, 3, 5, 10, 30, 300, 0.67, 0.5, 0.33, 0.2, 0.1, 0.03};
  const gboolean mild = objective.kind == ESP_OBJECTIVE_TVERSKY && objective.miss_weight < 0.5f;
  double best = -1;
  for (gsize i = 0; i < G_N_ELEMENTS(costs) && (mild || costs[i] >= 1); i++) {
    guint8 decisions[ESP_CLASSIC_BINS];
    decide(counts, classes, costs[i], decisions);
    const double value = measure(counts, classes, decisions, objective);
    if (value > best) {
      best = value;
      memcpy(rule->classes, decisions, sizeof decisions);
    }
  }
  const EspObjective dice = {ESP_OBJECTIVE_DICE};
  const guint32 *other = counts + classes * ESP_CLASSIC_BINS;
  rule->fitted = measure(counts, classes, rule->classes, dice);
  rule->scored = measure(other, classes, rule->classes, dice);
  rule->fitness = measure(other, classes, rule->classes, objective);
}

/* A point at the centre of each bin beside a change of class: the lines cross at the bins' edge. */
EspCurve *esp_bayes_to_curve(const EspBayes *rule, guint classes) {
  const double width = ((double)rule->extremes[1] - rule->extremes[0]) / ESP_CLASSIC_BINS;
  float centres[ESP_CLASSIC_BINS];
  guint8 decisions[ESP_CLASSIC_BINS];
  guint points = 0;
  for (guint b = 0; b < ESP_CLASSIC_BINS; b++) {
    const guint8 own = rule->classes[b];
    const gboolean needed = b == 0 || own != rule->classes[b - 1] ||
                            own != rule->classes[MIN(b + 1, ESP_CLASSIC_BINS - 1)];
    centres[points] = (float)(rule->extremes[0] + (b + 0.5) * width);
    decisions[points] = own;
    points += needed && (points == 0 || centres[points] > centres[points - 1]);
  }
  EspCurve *curve = esp_curve_new(points, classes - 1);
  for (guint p = 0; p < points; p++) {
    float *point = curve->values + esp_curve_index(curve, p);
    point[0] = centres[p];
    for (guint k = 1; k < classes; k++)
      point[k] = decisions[p] == k ? 1 : -1;
  }
  return curve;
}
