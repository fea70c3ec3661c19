#include "evolve/judge.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "evolve/bayes.h"
#include "ops/catalog.h"
#include "text.h"

static const EspKernel confusion_kernel = {"evolve/count.cl", "count_confusion", ESP_SPREAD_TILES,
                                           ESP_EXTENT_IMAGE, .accumulates = TRUE};

static gboolean lower_outlet(EspPlan *plan, EspOutlet outlet, const EspSet *set, EspSignal *signal,
                             GError **error) {
  if (!esp_lower_outlets(plan, set->images, &outlet, 1, signal, error))
    return FALSE;
  if (signal->steps[0]->shape->hash == set->images->shape.hash)
    return TRUE;
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_GRAPH,
                      _("The pipeline's result has another size than the masks"));
  return FALSE;
}

/* The step's first argument is its number of classes. */
static const EspStep *lower_confusion(EspPlan *plan, const EspGraph *graph, const EspSet *set,
                                      GError **error) {
  EspNode *output = esp_score_find_output(graph, error);
  EspSignal result;
  if (output == NULL || !lower_outlet(plan, (EspOutlet){output}, set, &result, error))
    return NULL;
  const gboolean labels = result.classes > 0; /* any object is class 1, as is a bright pixel */
  const guint classes = MAX(set->classes, result.classes);
  return ESP_STEP(plan, &confusion_kernel,
                  .inputs = {result.steps[0], esp_plan_upload(plan, set->masks, 0)},
                  .arguments = {{(float)classes}, {labels ? 0 : 0.5f}}, .words = classes * classes);
}

static void add_counts(EspConfusion *confusion, const EspStep *step, const guint32 *counts,
                       gsize image) {
  const guint classes = (guint)step->arguments[0].value;
  confusion->classes = classes;
  for (guint i = 0; i < step->words; i++) {
    const guint32 count = counts[image * step->words + i];
    confusion->actual[i / classes] += count;
    confusion->predicted[i % classes] += count;
    confusion->agreed[i % classes] += i / classes == i % classes ? count : 0;
    confusion->marked[i / classes] += i % classes > 0 ? count : 0;
  }
}

gboolean esp_judge_graphs(EspRunner *runner, EspTeam *team, EspGraph *const *graphs, guint count,
                          const EspSet *set, EspObjective objective, double *values,
                          GCancellable *cancellable, GError **error) {
  g_autoptr(EspPlan) plan = esp_plan_new();
  g_autoptr(GPtrArray) steps = g_ptr_array_new();
  g_autoptr(GPtrArray) counts = g_ptr_array_new_with_free_func(g_free);
  for (guint g = 0; g < count; g++) {
    const EspStep *step = lower_confusion(plan, graphs[g], set, NULL);
    values[g] = step != NULL ? 0 : -1;
    if (step != NULL) {
      g_ptr_array_add(steps, (gpointer)step);
      g_ptr_array_add(counts, g_new(guint32, esp_step_words(step)));
    }
  }
  const EspGeneration generation = {(const EspStep *const *)steps->pdata, counts->pdata, steps->len,
                                    1};
  if (!esp_team_fetch(team, runner, &generation, cancellable, error))
    return FALSE;
  for (guint g = 0, next = 0; g < count; g++) {
    if (values[g] < 0)
      continue;
    EspConfusion confusion = {0};
    for (guint i = 0; i < set->images->shape.images; i++)
      add_counts(&confusion, steps->pdata[next], counts->pdata[next], i);
    values[g] = esp_objective_measure(objective, &confusion);
    next++;
  }
  return TRUE;
}

gboolean esp_judge_images(EspRunner *runner, const EspGraph *graph, const EspSet *set,
                          EspConfusion *confusions, GCancellable *cancellable, GError **error) {
  g_autoptr(EspPlan) plan = esp_plan_new();
  const EspStep *step = lower_confusion(plan, graph, set, error);
  if (step == NULL)
    return FALSE;
  g_autofree guint32 *counts = g_new(guint32, esp_step_words(step));
  if (!esp_runner_fetch(runner, &step, 1, (void *[]){counts}, cancellable, error))
    return FALSE;
  for (guint i = 0; i < set->images->shape.images; i++) {
    confusions[i] = (EspConfusion){0};
    add_counts(&confusions[i], step, counts, i);
  }
  return TRUE;
}

typedef struct {
  guint edge;     /* between this bin and the one below */
  gboolean below; /* the foreground is */
} Cut;

/* The cut of a histogram by label that gives class 1 its best objective. */
static Cut find_cut(const guint32 *counts, guint classes, EspObjective objective,
                    gboolean may_invert) {
  guint64 wanted[ESP_CLASSIC_BINS + 1] = {0}; /* below each edge, as is the next */
  guint64 all[ESP_CLASSIC_BINS + 1] = {0};
  for (guint b = 0; b < ESP_CLASSIC_BINS; b++) {
    wanted[b + 1] = wanted[b] + counts[ESP_CLASSIC_BINS + b];
    all[b + 1] = all[b];
    for (guint k = 0; k < classes; k++)
      all[b + 1] += counts[k * ESP_CLASSIC_BINS + b];
  }
  const guint64 total = wanted[ESP_CLASSIC_BINS];
  Cut best = {ESP_CLASSIC_BINS / 2};
  double best_value = 0;
  for (guint i = 0; i < (may_invert ? 2 : 1) * (ESP_CLASSIC_BINS - 1); i++) {
    const Cut cut = {i % (ESP_CLASSIC_BINS - 1) + 1, i >= ESP_CLASSIC_BINS - 1};
    const guint64 agreed = cut.below ? wanted[cut.edge] : total - wanted[cut.edge];
    const guint64 found = cut.below ? all[cut.edge] : all[ESP_CLASSIC_BINS] - all[cut.edge];
    const guint64 rest = all[ESP_CLASSIC_BINS] - total;
    const EspConfusion confusion = {.classes = 2,
                                    .actual = {rest, total},
                                    .predicted = {all[ESP_CLASSIC_BINS] - found, found},
                                    .agreed = {rest - (found - agreed), agreed}};
    const double value = found + total > 0 ? esp_objective_measure(objective, &confusion) : 0;
    if (value > best_value) {
      best_value = value;
      best = cut;
    }
  }
  return best;
}

EspNode *esp_judge_find_threshold(const EspGraph *graph) {
  const EspNode *output = esp_score_find_output(graph, NULL);
  EspNode *last = output != NULL ? output->sources[0].node : NULL;
  if (last == NULL || last->op != esp_operator("threshold") || last->locked || last->bypassed ||
      last->sources[ESP_PARAM_SOCKET(0)].node != NULL)
    return NULL;
  return last;
}

gboolean esp_judge_level(EspRunner *runner, const EspNode *threshold, const EspSet *set,
                         EspObjective objective, gboolean may_invert, EspLevel *found,
                         GCancellable *cancellable, GError **error) {
  *found = (EspLevel){threshold->values[0].number};
  g_autoptr(EspPlan) plan = esp_plan_new();
  EspSignal signal;
  const EspStep *feature = lower_outlet(plan, threshold->sources[0], set, &signal, NULL)
                               ? esp_lower_luma(plan, &signal, NULL)
                               : NULL;
  if (feature == NULL)
    return TRUE; /* judging the graph will tell */

  const EspStep *steps[2];
  float extremes[2];
  guint32 counts[2 * ESP_MAX_CLASSES * ESP_CLASSIC_BINS];
  esp_bayes_lower(plan, feature, esp_plan_upload(plan, set->masks, 0), set->classes, &steps[0],
                  &steps[1]);
  if (!esp_runner_fetch(runner, steps, 2, (void *[]){extremes, counts}, cancellable, error))
    return FALSE;
  const Cut cut = find_cut(counts, set->classes, objective, may_invert);
  const double width = ((double)extremes[1] - extremes[0]) / ESP_CLASSIC_BINS;
  const double level = extremes[0] + cut.edge * width;
  *found =
      (EspLevel){esp_text_shorten((float)(cut.below ? 1 - level : level), width / 20), cut.below};
  return TRUE;
}
