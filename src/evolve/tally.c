#include "evolve/tally.h"

#include <math.h>

#include "evolve/score.h"
#include "ops/steps.h"

G_STATIC_ASSERT(ESP_MOST_CLASSES == ESP_MAX_CLASSES);

static const EspKernel count_kernel = {"evolve/count.cl", "count_by_threshold", ESP_SPREAD_TILES,
                                       ESP_EXTENT_STACK, .accumulates = TRUE};

typedef struct {
  guint32 confused; /* with another class */
  guint32 right;
  guint32 background;
} Cell;

gboolean esp_tally_model(EspTally *tally, EspRunner *runner, const EspModel *model,
                         const EspSet *set, GCancellable *cancellable, GError **error) {
  g_autoptr(EspPlan) plan = esp_plan_new();
  EspSignal scores;
  if (!esp_model_lower_scores(model, plan, set->images, &scores, error))
    return FALSE;
  const EspWinner winner = esp_step_winner(plan, &scores, (EspArgument){-ESP_THRESHOLD_REACH});
  const EspStep *counts =
      ESP_STEP(plan, &count_kernel,
               .inputs = {winner.score, winner.labels, esp_plan_upload(plan, set->masks, 0)},
               .words = scores.channels * ESP_THRESHOLDS * 3, .transient = TRUE);
  g_autofree Cell *cells = g_new(Cell, scores.channels * ESP_THRESHOLDS);
  if (!esp_runner_fetch(runner, &counts, 1, (void *[]){cells}, cancellable, error))
    return FALSE;

  EspConfusion confusion = {.classes = set->classes};
  memcpy(confusion.actual, set->pixels, sizeof confusion.actual);
  confusion.agreed[0] = set->pixels[0];
  for (guint t = ESP_THRESHOLDS; t-- > 0;) {
    for (guint c = 0; c < scores.channels; c++) {
      const Cell cell = cells[c * ESP_THRESHOLDS + t];
      confusion.predicted[c + 1] += (guint64)cell.confused + cell.right + cell.background;
      confusion.agreed[c + 1] += cell.right;
      confusion.agreed[0] -= cell.background;
    }
    tally->dice[t] = esp_confusion_dice(&confusion);
    tally->objective[t] = esp_objective_measure(model->objective, &confusion);
  }
  return TRUE;
}

static float get_threshold(guint index) {
  return (float)index / ESP_THRESHOLD_DIVISIONS - ESP_THRESHOLD_REACH;
}

guint esp_tally_tune(const EspTally *tally, EspModel *model) {
  const EspNode *classify = model->base != NULL ? model->base->classify : NULL;
  const gboolean locked = classify != NULL && classify->locked;
  const float aim = locked ? classify->values[0].number : 0;
  guint best = 0;
  for (guint t = 1; t < ESP_THRESHOLDS; t++) {
    const gboolean nearer = fabsf(get_threshold(t) - aim) < fabsf(get_threshold(best) - aim);
    const double gain = tally->objective[t] - tally->objective[best];
    if (locked || gain == 0 ? nearer : gain > 0)
      best = t;
  }
  model->threshold = locked ? aim : get_threshold(best);
  return best;
}
