/* The staged search: gradient boosting in which each stage evolves the feature that it adds. */
#include <math.h>

#include "evolve/augment.h"
#include "evolve/budget.h"
#include "evolve/consensus.h"
#include "evolve/fit.h"
#include "evolve/population.h"
#include "evolve/residual.h"
#include "evolve/showcase.h"
#include "evolve/summary.h"
#include "evolve/tally.h"
#include "ops/catalog.h"

#define DEFAULT_GENERATIONS 7
#define FEWEST_GENERATIONS 4 /* in a stage; a short time is better spent on fewer stages */
#define CARRIED_OVER 6       /* from a stage's population into the next one's */
#define LEAST_WORTH 0.05     /* of a stage's gain, for an operator to stay */
#define LEISURELY 16         /* generations in a stage, from which it can afford more pixels */
#define LEISURELY_PIXELS 3000000

typedef struct {
  EspSearch *search;
  guint max_operators;
  guint64 pixels; /* to search on */
  EspDivision division;
  double exposure; /* by which images are varied */
  EspSet *varied;  /* the training images, as the present stages see them */
  EspGraph *start; /* what the base is made from, or NULL */
  EspBase *base;
  EspModel *model;
  EspPopulation *population;
  EspSet *searched; /* what `residual` is of */
  EspResidual *residual;
  guint spared; /* for the breeder. Counting builds the graph, so it is done once for a residual. */
} Staged;

typedef struct {
  double training;
  double validation;
} Dice;

static void close_residual(Staged *staged) {
  g_clear_pointer(&staged->residual, esp_residual_free);
  g_clear_pointer(&staged->searched, esp_set_free);
}

static void clear_staged(Staged *staged) {
  close_residual(staged);
  esp_division_clear(&staged->division);
  g_clear_pointer(&staged->varied, esp_set_free);
  g_clear_pointer(&staged->model, esp_model_free);
  g_clear_pointer(&staged->base, esp_base_free);
  g_clear_pointer(&staged->start, esp_graph_free);
  esp_population_free(staged->population);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Staged, clear_staged)

static guint count_operators(const EspModel *model) {
  g_autoptr(EspGraph) graph = esp_model_to_graph(model);
  return esp_graph_count_operators(graph);
}

/* The operators that are left are shared among the stages that are left. */
static guint count_spared(const Staged *staged) {
  const EspEvolveState *state = staged->search->state;
  const guint used = esp_model_has_scores(staged->model) ? count_operators(staged->model)
                                                         : 2; /* a channel and the Classify */
  const guint left = staged->max_operators - MIN(used, staged->max_operators - 1);
  const guint longest = (left - 1) / (state->stages - state->stage + 1); /* beside its Vote */
  return ESP_STAGE_LENGTH - MIN(longest, ESP_STAGE_LENGTH);
}

static EspBreeder make_breeder(const Staged *staged) {
  const EspModel *model = staged->model;
  return (EspBreeder){&staged->search->random,
                      esp_model_count_channels(model),
                      esp_model_count_features(model),
                      esp_model_count_scores(model),
                      staged->division.training->cropped,
                      staged->search->favours,
                      staged->spared};
}

static void divide(Staged *staged) {
  esp_search_divide(staged->search, &staged->division);
  staged->exposure = esp_augment_measure_exposure(staged->division.training);
  g_clear_pointer(&staged->varied, esp_set_free);
}

static const EspSet *get_varied(Staged *staged) {
  if (staged->varied == NULL)
    staged->varied =
        esp_augment(staged->division.training, staged->exposure, &staged->search->random);
  return staged->varied;
}

static EspModel *new_model(const Staged *staged) {
  EspModel *model = esp_model_new(staged->search->all, staged->base);
  model->round = esp_budget_get_round(&staged->search->options, staged->search->state->stages);
  model->objective = staged->search->options.objective;
  return model;
}

/* The model's programs with curves that are fitted on variations of `set`. */
static EspModel *refit(const Staged *staged, const EspModel *old, const EspSet *set,
                       GError **error) {
  EspSearch *search = staged->search;
  g_autoptr(EspModel) model = new_model(staged);
  g_autoptr(EspSet) varied = NULL;
  model->consensus = old->consensus;
  if (old->elder != NULL) {
    model->elder = refit(staged, old->elder, set, error);
    if (model->elder == NULL)
      return NULL;
  }
  for (guint s = 0; s < old->stages->len; s++) {
    if (s % esp_budget_get_variation(search->state->stages) == 0) {
      g_clear_pointer(&varied, esp_set_free);
      varied = esp_augment(set, staged->exposure, &search->random);
    }
    if (!esp_fit_stage(search->runner, model, varied,
                       &g_array_index(old->stages, EspStage, s).program, &search->random,
                       search->cancellable, error))
      return NULL;
  }
  return g_steal_pointer(&model);
}

/* Tunes the model's threshold, and scores it. */
static gboolean assess(const Staged *staged, Dice *dice, GCancellable *cancellable,
                       GError **error) {
  EspRunner *runner = staged->search->runner;
  EspTally training;
  EspTally validation;
  if (!esp_tally_model(&training, runner, staged->model, staged->division.training, cancellable,
                       error) ||
      !esp_tally_model(&validation, runner, staged->model, staged->division.validation, cancellable,
                       error))
    return FALSE;
  const guint index = esp_tally_tune(&training, staged->model);
  *dice = (Dice){training.dice[index], validation.dice[index]};
  return TRUE;
}

static EspGraph *make_pipeline(const EspSearch *search, const EspModel *model) {
  EspGraph *graph = esp_model_to_graph(model);
  esp_search_complete(search, graph);
  return graph;
}

static gboolean report_model(Staged *staged, GCancellable *cancellable, GError **error) {
  Dice dice;
  if (!assess(staged, &dice, cancellable, error))
    return FALSE;
  esp_search_set_best(staged->search, make_pipeline(staged->search, staged->model), dice.training,
                      dice.validation);
  esp_showcase_set_node(staged->search, 0, staged->division.training->images->shape.images,
                        dice.validation);
  return TRUE;
}

/* The model, whose last stage is `program`, as a candidate. */
static EspCandidate *make_candidate(const Staged *staged, const EspProgram *program,
                                    const EspBreeder *breeder, Dice dice) {
  EspCandidate *candidate = esp_showcase_make_candidate(
      staged->search, esp_program_hash(program), make_pipeline(staged->search, staged->model),
      esp_summarise_program(program), dice.training, dice.validation);
  candidate->genes = esp_population_make_genes(program, breeder);
  return candidate;
}

/* What the model would be if `program` won its stage. */
static EspCandidate *try_out(Staged *staged, const EspProgram *program, GError **error) {
  GCancellable *cancellable = staged->search->cancellable;
  EspCandidate *candidate = esp_showcase_find_leader(staged->search, esp_program_hash(program));
  EspCurve *curve =
      candidate == NULL ? esp_residual_fit(staged->residual, program, cancellable, error) : NULL;
  if (curve == NULL)
    return candidate;
  const EspBreeder breeder = make_breeder(staged);
  Dice dice;
  esp_model_add_stage(staged->model, program, curve);
  if (assess(staged, &dice, cancellable, error))
    candidate = make_candidate(staged, program, &breeder, dice);
  esp_model_remove_last_stage(staged->model);
  return candidate;
}

static gboolean show_leaders(Staged *staged, GError **error) {
  EspSearch *search = staged->search;
  g_autoptr(GPtrArray) leaders = esp_showcase_begin_leaders(search);
  if (leaders == NULL)
    return TRUE;
  const EspProgram *programs[ESP_LEADERS];
  const guint count = esp_population_find_leaders(staged->population, programs);
  for (guint i = 0; i < count; i++) {
    EspCandidate *candidate = try_out(staged, programs[i], error);
    if (candidate == NULL)
      return FALSE;
    g_ptr_array_add(leaders, candidate);
    /* So that there is something to see before the first stage has ended. */
    if (i == 0 && candidate->operators <= staged->max_operators &&
        !esp_model_has_scores(staged->model))
      esp_search_set_best(search, esp_graph_copy(candidate->graph), candidate->training,
                          candidate->validation);
  }
  esp_showcase_end_leaders(search, leaders);
  return TRUE;
}

static gboolean adopt(Staged *staged, const EspProgram *program, GCancellable *cancellable,
                      GError **error) {
  EspSearch *search = staged->search;
  const EspBreeder breeder = make_breeder(staged);
  if (!esp_fit_stage(search->runner, staged->model, get_varied(staged), program, &search->random,
                     cancellable, error) ||
      !report_model(staged, cancellable, error))
    return FALSE;
  if (search->options.steering != NULL) {
    const Dice dice = {search->state->training, search->state->validation};
    g_autoptr(EspCandidate) candidate = make_candidate(staged, program, &breeder, dice);
    esp_showcase_remember(search, candidate);
  }
  esp_population_add_feature(staged->population, &breeder);
  if (staged->model->stages->len % esp_budget_get_variation(search->state->stages) == 0)
    g_clear_pointer(&staged->varied, esp_set_free);
  return TRUE;
}

/* Whether the pipeline would stay within its limit. A program may need further nodes to get at its
 * sources, or share some with earlier stages, so only the graph can tell. */
static gboolean has_room_for(const Staged *staged, const EspProgram *program) {
  esp_model_add_stage(staged->model, program, esp_curve_new(1, staged->model->classes - 1));
  const guint operators = count_operators(staged->model);
  esp_model_remove_last_stage(staged->model);
  return operators <= staged->max_operators;
}

/* Starts a model without stages, or with just one that reads a hand-made pipeline's result. */
static gboolean begin_model(Staged *staged, GError **error) {
  EspSearch *search = staged->search;
  g_clear_pointer(&staged->model, esp_model_free);
  g_clear_pointer(&staged->base, esp_base_free);
  esp_population_restart(staged->population, 0, 0);
  if (staged->start != NULL) {
    staged->base = esp_base_new(staged->start, search->all, error);
    if (staged->base == NULL)
      return FALSE;
  }
  staged->model = new_model(staged);
  if (esp_model_has_scores(staged->model))
    return search->state->best != NULL || report_model(staged, search->cancellable, error);
  const guint features = esp_model_count_features(staged->model);
  const EspProgram last = {.result =
                               ESP_SOURCE(esp_model_count_channels(staged->model) + features - 1)};
  return features == 0 || !has_room_for(staged, &last) ||
         adopt(staged, &last, search->cancellable, error);
}

/* Carries the model over to new data. With other classes or channels it has to begin anew. */
static gboolean adapt(Staged *staged, GError **error) {
  EspSearch *search = staged->search;
  close_residual(staged);
  divide(staged);
  if (search->all->classes != staged->model->classes ||
      (search->all->images->channels > 1) != staged->model->colour)
    return begin_model(staged, error);
  EspModel *model = refit(staged, staged->model, staged->division.training, error);
  if (model == NULL)
    return FALSE;
  esp_model_free(staged->model);
  staged->model = model;
  esp_population_restart(staged->population, 0, ESP_POPULATION / 2);
  return !esp_model_has_scores(model) || report_model(staged, search->cancellable, error);
}

static gboolean score(const Staged *staged, const EspProgram *programs, guint count, double *gains,
                      GError **error) {
  EspSearch *search = staged->search;
  if (esp_search_recall(search, gains, count))
    return TRUE;
  if (!esp_residual_score(staged->residual, search->options.team, programs, count, gains,
                          search->cancellable, error))
    return FALSE;
  esp_search_record(search, gains, count);
  return TRUE;
}

static gboolean run_generation(Staged *staged, GError **error) {
  EspSearch *search = staged->search;
  if (esp_search_renew(search) && !adapt(staged, error))
    return FALSE;
  if (staged->residual == NULL) {
    staged->spared = count_spared(staged);
    staged->searched = esp_set_draw(get_varied(staged), staged->pixels, &search->random);
    staged->residual = esp_residual_new(search->runner, staged->model, staged->searched,
                                        &search->random, search->cancellable, error);
    if (staged->residual == NULL)
      return FALSE;
    esp_showcase_set_node(search, 0, staged->searched->images->shape.images, -1);
  }
  const EspBreeder breeder = make_breeder(staged);
  double gains[ESP_POPULATION];
  esp_population_purge(staged->population, &breeder);
  esp_population_breed(staged->population, &breeder, search);
  if (!score(staged, staged->population->brood, ESP_POPULATION, gains, error))
    return FALSE;
  esp_population_admit(staged->population, gains);
  esp_search_count(search, ESP_POPULATION, staged->searched->images->shape.images);
  return show_leaders(staged, error);
}

/* The rank of the fittest program that there is room for, or the population's count. */
static guint find_winner(const Staged *staged) {
  const EspBreeder breeder = make_breeder(staged);
  esp_population_purge(staged->population, &breeder);
  guint rank = 0;
  while (rank < staged->population->count &&
         !has_room_for(staged, &staged->population->programs[rank]))
    rank++;
  return rank;
}

/* Takes out the instructions that add little: they are hard to read, and likely to fit noise. */
static gboolean shorten(const Staged *staged, EspProgram *program, GError **error) {
  while (program->length > 0) {
    EspProgram programs[1 + ESP_MOST_SHORTER] = {*program};
    double gains[1 + ESP_MOST_SHORTER];
    const guint count = 1 + esp_breed_shorter(program, programs + 1);
    if (!score(staged, programs, count, gains, error))
      return FALSE;
    guint best = 1;
    for (guint i = 2; i < count; i++)
      best = gains[i] > gains[best] ? i : best;
    if (gains[best] < gains[0] - fabs(gains[0]) * LEAST_WORTH)
      break;
    *program = programs[best];
  }
  return TRUE;
}

/* Which features win is much a matter of luck, and a second series has other luck. Their mean does
 * better on new images than either; fine structures can do better still with one long series. */
static void begin_series(Staged *staged) {
  if (staged->model->stages->len == 0)
    return;
  EspModel *model = new_model(staged);
  model->elder = staged->model;
  staged->model = model;
  g_clear_pointer(&staged->varied, esp_set_free);
  esp_population_restart(staged->population, 0, 0);
}

static gboolean run_stage(Staged *staged, double deadline, GError **error) {
  EspSearch *search = staged->search;
  EspPopulation *population = staged->population;
  if (esp_budget_begins_series(&search->options, search->state->stage, search->state->stages))
    begin_series(staged);
  esp_population_restart(population, 1, CARRIED_OVER);
  gboolean finished = FALSE;
  while (!finished && run_generation(staged, error)) {
    const gboolean young = search->state->generation + 1 < FEWEST_GENERATIONS;
    const double end =
        young ? MAX(deadline, search->options.seconds * search->goal->time_share) : deadline;
    finished = !esp_search_end_generation(search, DEFAULT_GENERATIONS, end);
  }
  if (finished && population->count > 0)
    finished = shorten(staged, &population->programs[0], error);
  close_residual(staged);
  if (staged->model == NULL)
    return FALSE;

  if (search->state->generation >= LEISURELY)
    staged->pixels = LEISURELY_PIXELS;
  const guint rank = find_winner(staged);
  const gboolean found = rank < population->count;
  if (esp_model_has_scores(staged->model))
    return finished && (!found || population->fitness[rank] <= 0 ||
                        adopt(staged, &population->programs[rank], search->cancellable, error));
  /* A first stage is kept whatever it brings, even if it is stopped, so that there is a result. */
  const EspProgram first =
      found ? population->programs[rank] : (EspProgram){.result = ESP_SOURCE(0)};
  if (found || (finished && has_room_for(staged, &first)))
    return adopt(staged, &first, NULL, finished ? error : NULL) && finished;
  return finished;
}

static gboolean reads_whole_images(const EspModel *model) {
  g_autoptr(EspGraph) graph = esp_model_to_graph(model);
  for (guint n = 0; n < graph->nodes->len; n++)
    if (((const EspNode *)graph->nodes->pdata[n])->op->halo == esp_halo_global)
      return TRUE;
  return FALSE;
}

static gboolean add_consensus(Staged *staged, guint limit, GError **error) {
  EspSearch *search = staged->search;
  if (esp_search_renew(search) && !adapt(staged, error))
    return FALSE;
  if (staged->model->classes < 3 || !esp_model_has_scores(staged->model) ||
      count_operators(staged->model) >= limit)
    return TRUE;
  return esp_consensus_choose(search, staged->model, staged->division.training, error) &&
         report_model(staged, search->cancellable, error);
}

/* The held-out images have had their say; now the curves may learn from them too. */
static gboolean finish(Staged *staged, GError **error) {
  EspSearch *search = staged->search;
  if (esp_search_renew(search) && !adapt(staged, error))
    return FALSE;
  g_autoptr(EspSet) all = esp_set_draw(search->all, ESP_FIT_PIXELS, &search->random);
  /* The statistics of a crop are not those of its image. */
  if (!esp_model_has_scores(staged->model) || (all->cropped && reads_whole_images(staged->model)))
    return TRUE;
  g_autoptr(EspModel) model = refit(staged, staged->model, all, error);
  EspTally tally;
  if (model == NULL ||
      !esp_tally_model(&tally, search->runner, model, all, search->cancellable, error))
    return FALSE;
  const guint index = esp_tally_tune(&tally, model);
  esp_search_keep_validated(search);
  esp_search_set_best(search, make_pipeline(search, model), tally.dice[index],
                      search->state->validation);
  return TRUE;
}

static gboolean is_over(EspSearch *search) {
  const EspEvolveState *state = search->state;
  const double budget = search->options.seconds * search->goal->time_share;
  const gboolean perfect =
      state->training == 1 && state->validation == 1 && search->renewal == NULL;
  return state->best != NULL &&
         (perfect || (budget > 0 && esp_search_read_clock(search) >= budget));
}

gboolean esp_search_staged(EspSearch *search, GError **error) {
  const EspEvolveOptions *options = &search->options;
  const guint limit = esp_budget_get_operators(options);
  g_auto(Staged) staged = {.search = search,
                           .max_operators = limit - esp_budget_count_reserve(search, limit),
                           .pixels = options->generations >= LEISURELY ? LEISURELY_PIXELS
                                                                       : ESP_SEARCH_PIXELS,
                           .population = esp_population_new()};
  const guint stages = esp_budget_count_stages(search);
  guint done = options->start != NULL ? options->stages_done : 0;
  esp_showcase_plant_nodes(search, stages, 1);
  const double deadline =
      esp_search_begin_stage(search, MAX(done, 1), stages, search->goal->time_share);

  if (options->start != NULL && done == 0) {
    if (!esp_search_refine(search, TRUE, deadline, error))
      return FALSE;
    if (++done == stages || is_over(search))
      return TRUE;
    staged.start = esp_graph_copy(search->state->best);
  } else if (options->start != NULL) {
    staged.start = esp_graph_copy(options->start);
  }
  divide(&staged);
  if (!begin_model(&staged, error))
    return FALSE;
  for (guint stage = done + 1; stage <= stages && !is_over(search); stage++)
    if (!run_stage(&staged, esp_search_begin_stage(search, stage, stages, search->goal->time_share),
                   error))
      return FALSE;
  return (search->goal->choose_steps != NULL ? search->goal->choose_steps(search, limit, error)
                                             : add_consensus(&staged, limit, error)) &&
         finish(&staged, error);
}
