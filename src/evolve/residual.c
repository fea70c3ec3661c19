#include "evolve/residual.h"

#include <math.h>

#include "cl/evolve/sizes.h"
#include "ops/steps.h"
#include "text.h"

#define LEARNING_RATE 0.7
#define LARGEST_CHANGE 1.5 /* in a bin; Newton's step overshoots where a class is rare */
#define DAMPING 0.2        /* λ, as a share of the mean bin's curvature */
#define STIFFNESS 3.0      /* likewise: what ties the change in a bin to its neighbours' */
#define CAUTION 0.8        /* deviations among the groups that are taken off a gain */
#define DOUBT 0.3f         /* the q of the generalised cross-entropy, which spares wrong labels */
#define TRUSTING_STAGES 4  /* until the scores are good enough to doubt a label */
#define STRIPED_GROUPS 4   /* of fewer images than this */

#define KEPT_SOURCES 40

#define PROGRAM "evolve/boost.cl"
static const EspKernel take_kernel = {PROGRAM, "take_for_class"};
static const EspKernel weigh_kernel = {PROGRAM, "weigh_errors"};
static const EspKernel rows_kernel = {PROGRAM, "sum_weights", ESP_SPREAD_ROWS, ESP_EXTENT_ROW};
static const EspKernel locate_kernel = {PROGRAM, "locate_samples"};
static const EspKernel gather_kernel = {PROGRAM, "gather_samples"};
static const EspKernel pack_kernel = {PROGRAM, "pack_gradients"};
static const EspKernel quantiles_kernel = {PROGRAM, "find_quantiles", ESP_SPREAD_GROUPS,
                                           ESP_EXTENT_STACK, ESP_QUANTILES};
static const EspKernel sums_kernel = {PROGRAM,          "sum_gradients",    ESP_SPREAD_TILES,
                                      ESP_EXTENT_IMAGE, 2 * ESP_STAGE_BINS, .accumulates = TRUE};

struct EspResidual {
  EspRunner *runner;
  const EspSet *set;
  EspPlan *plan;
  GPtrArray *sources;
  EspShape samples; /* an image for each fold */
  const EspStep *positions;
  double units[ESP_FOLDS]; /* what 1 in a fold's sums stands for */
  guint groups;            /* that are left out in turn. Fold f belongs to the group f % groups. */

  /* The classes that are fitted. Of two, the background only mirrors the other. */
  guint first_class;
  guint fitted;
  const EspStep *gradients[ESP_MAX_CLASSES];

  float priors[ESP_MAX_CLASSES]; /* the scores before the first stage; 0 for a later one */
};

/* The odds of each class against the background, and their sum. */
typedef struct {
  const EspStep *of[ESP_MAX_CLASSES]; /* from class 1 */
  const EspStep *total;
} Odds;

typedef struct {
  EspBinSums folds[ESP_FOLDS];
} ClassSums;

void esp_residual_free(EspResidual *residual) {
  g_clear_pointer(&residual->sources, g_ptr_array_unref);
  esp_plan_free(residual->plan);
  esp_shape_clear(&residual->samples);
  g_free(residual);
}

/* A logarithm to within 0.06, from exact operations: libm's differs between machines. */
static float rough_log(double x) {
  int exponent = 0;
  const double fraction = frexp(x, &exponent);
  return (float)((exponent + 2 * fraction - 2) * G_LN2);
}

static EspSignal lower_priors(EspResidual *residual) {
  const EspSet *set = residual->set;
  EspSignal scores = {.channels = set->classes - 1};
  g_autoptr(EspCurve) level = esp_curve_new(1, 1);
  for (guint k = 1; k < set->classes; k++) {
    residual->priors[k] = rough_log(((double)set->pixels[k] + 1) / ((double)set->pixels[0] + 1));
    level->values[1] = residual->priors[k];
    scores.steps[k - 1] =
        esp_step_curve(residual->plan, residual->sources->pdata[0], level, 0, NULL);
  }
  return scores;
}

static Odds lower_odds(EspPlan *plan, const EspSignal *scores) {
  Odds odds = {0};
  for (guint k = 1; k <= scores->channels; k++) {
    odds.of[k] = ESP_STEP(plan, &esp_kernel_exponential, .inputs = {scores->steps[k - 1]});
    odds.total =
        ESP_STEP(plan, &esp_kernel_add, .inputs = {odds.of[k], odds.total}, .arguments = {{1}});
  }
  return odds;
}

static const EspStep *lower_weights(EspPlan *plan, const Odds *odds, const EspStep *labels,
                                    guint classes, float doubt) {
  const EspStep *true_odds = odds->of[1];
  for (guint k = 2; k < classes; k++)
    true_odds = ESP_STEP(plan, &take_kernel, .inputs = {odds->of[k], labels, true_odds},
                         .arguments = {{0}, {(float)k}}, .transient = TRUE);
  return ESP_STEP(plan, &weigh_kernel, .inputs = {true_odds, labels, odds->total},
                  .arguments = {{0}, {doubt}});
}

/* A group with several folds deals its rows out among them. */
static guint find_fold(const EspShape *shape, guint groups, guint image, guint row) {
  const guint group = esp_shape_part(shape, image, row, groups);
  return group + row % ((ESP_FOLDS - 1 - group) / groups + 1) * groups;
}

/* Lays the fold's rows end to end, each as long as its weight, cuts that into equal stretches and
 * draws a point in each. Returns the stretch, which is what a sample stands for. */
static double draw_fold(const EspShape *shape, guint groups, const float *row_weights, guint fold,
                        EspRandom *random, EspDraw *draws) {
  double total = 0;
  for (guint i = 0; i < shape->images; i++)
    for (guint y = 0; y < shape->frames[i].height; y++)
      if (find_fold(shape, groups, i, y) == fold)
        total += row_weights[shape->frames[i].first_row + y];
  const double stretch = total / ESP_FOLD_SAMPLES;

  guint drawn = 0;
  double start = 0;
  double next = esp_random_unit(random) * stretch;
  for (guint i = 0; i < shape->images; i++) {
    const EspFrame frame = shape->frames[i];
    for (guint y = 0; y < frame.height; y++) {
      if (find_fold(shape, groups, i, y) != fold)
        continue;
      const double end = start + row_weights[frame.first_row + y];
      while (drawn < ESP_FOLD_SAMPLES && next < end) {
        draws[drawn++] =
            (EspDraw){frame.offset + y * frame.pitch, frame.width, (float)(next - start)};
        next = (drawn + esp_random_unit(random)) * stretch;
      }
      start = end;
    }
  }
  return stretch;
}

static gboolean draw_samples(EspResidual *residual, const EspStep *weights, EspRandom *random,
                             GCancellable *cancellable, GError **error) {
  const EspStep *rows = ESP_STEP(residual->plan, &rows_kernel, .inputs = {weights});
  g_autofree float *row_weights = g_new(float, esp_step_words(rows));
  if (!esp_runner_fetch(residual->runner, &rows, 1, (void *[]){row_weights}, cancellable, error))
    return FALSE;
  /* A fold without labels keeps these zeros, which point at the first pixel and count for 0. */
  g_autofree EspDraw *draws = g_new0(EspDraw, ESP_FOLDS * ESP_FOLD_SAMPLES);
  for (guint fold = 0; fold < ESP_FOLDS; fold++)
    residual->units[fold] = draw_fold(weights->shape, residual->groups, row_weights, fold, random,
                                      draws + fold * ESP_FOLD_SAMPLES) /
                            ESP_GRADIENT_UNIT;
  residual->positions =
      ESP_STEP(residual->plan, &locate_kernel, .inputs = {weights}, .shape = &residual->samples,
               .table = draws,
               .table_length = sizeof *draws / sizeof(guint32) * ESP_FOLDS * ESP_FOLD_SAMPLES);
  return TRUE;
}

static const EspStep *gather(const EspResidual *residual, EspPlan *plan, const EspStep *plane) {
  return ESP_STEP(plan, &gather_kernel, .inputs = {residual->positions, plane}, .transient = TRUE);
}

static void lower_gradients(EspResidual *residual, const Odds *odds, const EspStep *labels,
                            const EspStep *weights) {
  EspPlan *plan = residual->plan;
  const EspStep *total = gather(residual, plan, odds->total);
  const EspStep *one = esp_step_threshold(plan, total, (EspArgument){0});
  for (guint i = 0; i < residual->fitted; i++) {
    const guint k = residual->first_class + i;
    const EspStep *share = k > 0 ? gather(residual, plan, odds->of[k]) : one;
    const EspStep *probability = ESP_STEP(plan, &esp_kernel_divide, .inputs = {share, total});
    residual->gradients[i] = ESP_STEP(
        plan, &pack_kernel,
        .inputs = {probability, gather(residual, plan, labels), gather(residual, plan, weights)},
        .arguments = {{(float)k}});
  }
}

EspResidual *esp_residual_new(EspRunner *runner, const EspModel *model, const EspSet *set,
                              EspRandom *random, GCancellable *cancellable, GError **error) {
  g_autoptr(EspResidual) residual = g_new0(EspResidual, 1);
  EspPlan *plan = esp_plan_new();
  residual->runner = runner;
  residual->set = set;
  residual->plan = plan;
  EspSignal scores;
  residual->sources = esp_model_lower(model, plan, set->images, &scores, error);
  if (residual->sources == NULL)
    return NULL;
  residual->groups = CLAMP(set->images->shape.images, STRIPED_GROUPS, ESP_FOLDS);
  residual->first_class = set->classes == 2;
  residual->fitted = set->classes - residual->first_class;
  for (guint fold = 0; fold < ESP_FOLDS; fold++)
    esp_shape_append(&residual->samples, ESP_FOLD_WIDTH, ESP_FOLD_HEIGHT);

  if (scores.channels == 0)
    scores = lower_priors(residual);
  const Odds odds = lower_odds(plan, &scores);
  const EspStep *labels = esp_plan_upload(plan, set->masks, 0);
  const EspStep *weights = lower_weights(plan, &odds, labels, set->classes, 0);
  const gboolean doubts = model->stages->len >= TRUSTING_STAGES || esp_model_has_base_scores(model);
  if (!draw_samples(residual, lower_weights(plan, &odds, labels, set->classes, doubts ? DOUBT : 0),
                    random, cancellable, error))
    return NULL;
  lower_gradients(residual, &odds, labels, weights);
  return g_steal_pointer(&residual);
}

/* Sets a step for the ClassSums of each fitted class, and returns that of the quantiles. */
static const EspStep *lower_sums(const EspResidual *residual, EspPlan *plan,
                                 const EspProgram *program, const EspStep **sums) {
  const EspStep *feature =
      esp_program_lower(program, plan, (const EspStep *const *)residual->sources->pdata);
  const EspStep *values = gather(residual, plan, feature);
  const EspStep *quantiles = ESP_STEP(plan, &quantiles_kernel, .inputs = {values},
                                      .shape = &esp_point_shape, .transient = TRUE);
  for (guint i = 0; i < residual->fitted; i++)
    sums[i] = ESP_STEP(plan, &sums_kernel, .inputs = {values, quantiles, residual->gradients[i]},
                       .transient = TRUE);
  return quantiles;
}

/* Minimises the sum of G x + (H + λ) x² / 2 over the bins, and of a spring between each two
 * neighbours. That is a tridiagonal system. */
static void solve_bins(const double *gradient, const double *curvature, double *steps) {
  double mean = 1e-12;
  for (guint b = 0; b < ESP_STAGE_BINS; b++)
    mean += curvature[b] / ESP_STAGE_BINS;
  const double spring = STIFFNESS * mean;
  double pulls[ESP_STAGE_BINS]; /* of the next bin on each */
  for (guint b = 0; b < ESP_STAGE_BINS; b++) {
    const double pivot = curvature[b] + DAMPING * mean + (b > 0 ? spring * (1 - pulls[b - 1]) : 0) +
                         (b + 1 < ESP_STAGE_BINS ? spring : 0);
    pulls[b] = spring / pivot;
    steps[b] = ((b > 0 ? spring * steps[b - 1] : 0) - gradient[b]) / pivot;
  }
  for (guint b = ESP_STAGE_BINS - 1; b-- > 0;)
    steps[b] += pulls[b] * steps[b + 1];
}

/* The change of a class's score in each bin, fitted on all groups but `left_out`. */
static void fit_bins(const EspResidual *residual, const ClassSums *sums, guint left_out,
                     double *changes) {
  double gradient[ESP_STAGE_BINS] = {0};
  double curvature[ESP_STAGE_BINS] = {0};
  for (guint fold = 0; fold < ESP_FOLDS; fold++) {
    const double unit = fold % residual->groups != left_out ? residual->units[fold] : 0;
    for (guint b = 0; b < ESP_STAGE_BINS; b++) {
      gradient[b] += unit * sums->folds[fold].gradient[b];
      curvature[b] += unit * sums->folds[fold].curvature[b];
    }
  }
  solve_bins(gradient, curvature, changes);
  /* Each class is fitted as if the others stayed, so together they would go too far. */
  const double share = residual->fitted > 1 ? 1 - 1.0 / residual->fitted : 1;
  for (guint b = 0; b < ESP_STAGE_BINS; b++)
    changes[b] = LEARNING_RATE * share * CLAMP(changes[b], -LARGEST_CHANGE, LARGEST_CHANGE);
}

/* The fall in the group's loss, from the sums of each fitted class. */
static double measure_group(const EspResidual *residual, const ClassSums *sums, guint group) {
  double gain = 0;
  for (guint i = 0; i < residual->fitted; i++) {
    double changes[ESP_STAGE_BINS];
    fit_bins(residual, &sums[i], group, changes);
    for (guint fold = group; fold < ESP_FOLDS; fold += residual->groups) {
      const EspBinSums *own = &sums[i].folds[fold];
      for (guint b = 0; b < ESP_STAGE_BINS; b++)
        gain -= residual->units[fold] * changes[b] *
                (own->gradient[b] + 0.5 * changes[b] * own->curvature[b]);
    }
  }
  return gain;
}

/* A feature that helps some images and harms others is unlikely to help the next. */
static double measure_gain(const EspResidual *residual, const ClassSums *sums) {
  double weights[ESP_FOLDS] = {0};
  for (guint fold = 0; fold < ESP_FOLDS; fold++)
    weights[fold % residual->groups] += residual->units[fold];
  double total = 1e-30;
  double sum = 0;
  double squares = 0;
  guint labelled = 0;
  for (guint group = 0; group < residual->groups; group++) {
    if (weights[group] <= 0)
      continue;
    const double gain = measure_group(residual, sums, group);
    total += weights[group];
    sum += gain;
    squares += gain * gain / weights[group];
    labelled++;
  }
  const double mean = sum / total;
  const double variance = MAX(squares / total - mean * mean, 0);
  /* The more groups there are, the surer their mean is. */
  return mean -
         CAUTION * sqrt(variance * (STRIPED_GROUPS - 1) / (MAX(labelled, STRIPED_GROUPS) - 1));
}

gboolean esp_residual_score(EspResidual *residual, EspTeam *team, const EspProgram *programs,
                            guint count, double *gains, GCancellable *cancellable, GError **error) {
  const guint total = count * residual->fitted;
  g_autoptr(EspPlan) plan = esp_plan_new();
  g_autofree const EspStep **steps = g_new(const EspStep *, total);
  g_autofree ClassSums *sums = g_new(ClassSums, total);
  g_autofree void **destinations = g_new(void *, total);
  for (guint p = 0; p < count; p++)
    lower_sums(residual, plan, &programs[p], steps + (gsize)p * residual->fitted);
  for (guint i = 0; i < total; i++)
    destinations[i] = &sums[i];
  /* Any program may read any source, so the latest are kept from ageing out of the cache. */
  const GPtrArray *sources = residual->sources;
  EspGeneration generation = {steps, destinations, count, residual->fitted};
  generation.kept_count = MIN(sources->len, KEPT_SOURCES);
  generation.kept = (const EspStep *const *)sources->pdata + sources->len - generation.kept_count;
  if (!esp_team_fetch(team, residual->runner, &generation, cancellable, error))
    return FALSE;
  for (guint p = 0; p < count; p++)
    gains[p] = measure_gain(residual, sums + (gsize)p * residual->fitted);
  return TRUE;
}

/* The value that stands for a bin: its median, unless ties have put that into the bin below. NAN
 * for a bin that ties have emptied. */
static float find_knot(const float *quantiles, gsize bin) {
  const float *edges = quantiles + 2 * bin;
  if (bin == 0 || edges[1] > edges[0])
    return edges[1];
  return edges[2] > edges[0] ? edges[2] : NAN;
}

static EspCurve *make_curve(const EspResidual *residual, const float *quantiles,
                            const ClassSums *sums) {
  double changes[ESP_MAX_CLASSES][ESP_STAGE_BINS] = {0};
  for (guint i = 0; i < residual->fitted; i++)
    fit_bins(residual, &sums[i], ESP_FOLDS, changes[residual->first_class + i]);
  guint bins[ESP_STAGE_BINS];
  float knots[ESP_STAGE_BINS];
  guint points = 0;
  for (guint b = 0; b < ESP_STAGE_BINS; b++) {
    bins[points] = b;
    knots[points] = find_knot(quantiles, b);
    points += !isnan(knots[points]);
  }

  EspCurve *curve = esp_curve_new(points, residual->set->classes - 1);
  for (guint p = 0; p < points; p++) {
    float *point = curve->values + esp_curve_index(curve, p);
    const double below = p > 0 ? (double)knots[p] - knots[p - 1] : G_MAXFLOAT;
    const double above = p + 1 < points ? (double)knots[p + 1] - knots[p] : G_MAXFLOAT;
    point[0] = esp_text_shorten(knots[p], MIN(below, above) / 50);
    for (guint k = 1; k <= curve->channels; k++) {
      const double change = changes[k][bins[p]] - changes[0][bins[p]];
      point[k] = (float)(round((residual->priors[k] + change) * 1000) / 1000);
    }
  }
  return curve;
}

EspCurve *esp_residual_fit(EspResidual *residual, const EspProgram *program,
                           GCancellable *cancellable, GError **error) {
  g_autoptr(EspPlan) plan = esp_plan_new();
  float quantiles[ESP_QUANTILES];
  ClassSums sums[ESP_MAX_CLASSES];
  const EspStep *steps[ESP_MAX_CLASSES + 1];
  void *destinations[ESP_MAX_CLASSES + 1] = {quantiles};
  steps[0] = lower_sums(residual, plan, program, steps + 1);
  for (guint i = 0; i < residual->fitted; i++)
    destinations[i + 1] = &sums[i];
  if (!esp_runner_fetch(residual->runner, steps, residual->fitted + 1, destinations, cancellable,
                        error))
    return NULL;
  return make_curve(residual, quantiles, sums);
}
