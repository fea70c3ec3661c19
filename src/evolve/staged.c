/* The staged search: gradient boosting in which each stage evolves the feature that it adds. */
#include <math.h>

#include "evolve/breed.h"
#include "evolve/residual.h"
#include "evolve/search.h"
#include "evolve/tally.h"

#define DEFAULT_STAGES 20
#define DEFAULT_GENERATIONS 12
#define POPULATION 32
#define TOURNAMENT 6
#define CARRIED_OVER 6      /* from a stage's population into the next one's */
#define NEWCOMER_CHANCE 0.1 /* that a program is drawn at random rather than bred */
#define SIZE_PENALTY 0.01   /* of the gain, for each operator */
#define SEARCH_PORTION 0.95 /* of a time budget; the rest is for the last fit */

/* These bound the time and the memory. Of a larger set, a part is searched, drawn anew for each
 * stage, and a larger part is fitted on. */
#define SEARCH_PIXELS 1300000
#define FIT_PIXELS 8000000

/* The fittest programs of a stage so far, the best first. */
typedef struct {
  guint count;
  EspProgram programs[POPULATION];
  double fitness[POPULATION];
} Population;

typedef struct {
  EspSearch *search;
  const EspSet *training;
  const EspSet *validation;
  gboolean local_only;
  EspModel *model;
  Population population;
} Staged;

static void admit(Population *population, const EspProgram *program, double gain) {
  const double fitness = gain - fabs(gain) * SIZE_PENALTY * program->length;
  guint place = population->count;
  population->count = MIN(population->count + 1, POPULATION);
  for (; place > 0 && population->fitness[place - 1] < fitness; place--) {
    if (place < POPULATION) {
      population->programs[place] = population->programs[place - 1];
      population->fitness[place] = population->fitness[place - 1];
    }
  }
  if (place < POPULATION) {
    population->programs[place] = *program;
    population->fitness[place] = fitness;
  }
}

static gboolean is_new(GHashTable *tried, const EspProgram *program) {
  const guint64 hash = esp_program_hash(program);
  return g_hash_table_add(tried, g_memdup2(&hash, sizeof hash));
}

static const EspProgram *select_parent(const Population *population, EspRandom *random) {
  return &population->programs[esp_tournament(population->count, TOURNAMENT, random)];
}

/* Fills `brood` with programs that the stage has not tried. Its first `count` are there already. */
static void breed(const Population *population, const EspBreeder *breeder, GHashTable *tried,
                  EspProgram *brood, guint count) {
  for (guint failures = 0; count < POPULATION;) {
    /* A population whose neighbours have all been tried gets new blood. */
    if (population->count == 0 || failures > 20 ||
        esp_random_chance(breeder->random, NEWCOMER_CHANCE)) {
      brood[count] = esp_breed_random(breeder);
    } else {
      const EspProgram *parent = select_parent(population, breeder->random);
      const EspProgram *mate = select_parent(population, breeder->random);
      brood[count] = esp_breed_child(breeder, parent, mate);
    }
    const gboolean accepted = is_new(tried, &brood[count]) || failures > 100;
    failures = accepted ? 0 : failures + 1;
    count += accepted;
  }
}

/* Leaves the stage's programs in the population, also when it is cancelled. */
static gboolean evolve_feature(Staged *staged, EspResidual *residual, guint images, double deadline,
                               GError **error) {
  EspSearch *search = staged->search;
  Population *population = &staged->population;
  const guint channels = esp_model_count_channels(staged->model);
  const EspBreeder breeder = {&search->random, channels, staged->model->stages->len,
                              esp_model_count_scores(staged->model), staged->local_only};
  g_autoptr(GHashTable) tried = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  g_autofree EspProgram *brood = g_new(EspProgram, POPULATION);

  guint carried = 0;
  for (guint i = 1; carried < CARRIED_OVER && i < population->count; i += POPULATION / CARRIED_OVER)
    if (is_new(tried, &population->programs[i]))
      brood[carried++] = population->programs[i];
  population->count = 0;
  do {
    double gains[POPULATION];
    breed(population, &breeder, tried, brood, population->count == 0 ? carried : 0);
    if (!esp_residual_score(residual, brood, POPULATION, gains, search->cancellable, error))
      return FALSE;
    for (guint i = 0; i < POPULATION; i++)
      admit(population, &brood[i], gains[i]);
    esp_search_count(search, POPULATION, images);
  } while (esp_search_end_generation(search, DEFAULT_GENERATIONS, deadline));
  return TRUE;
}

/* Adds `program` to `model` as a stage that is fitted on `set`. */
static gboolean add_stage(EspSearch *search, EspModel *model, const EspSet *set,
                          const EspProgram *program, GCancellable *cancellable, GError **error) {
  g_autoptr(EspResidual) residual =
      esp_residual_new(search->runner, model, set, &search->random, cancellable, error);
  EspCurve *curve =
      residual != NULL ? esp_residual_fit(residual, program, cancellable, error) : NULL;
  if (curve != NULL)
    esp_model_add_stage(model, program, curve);
  return curve != NULL;
}

/* Adds the best of the population, tunes the threshold, and reports the longer model. */
static gboolean adopt_winner(Staged *staged, GCancellable *cancellable, GError **error) {
  EspSearch *search = staged->search;
  EspModel *model = staged->model;
  EspTally training;
  EspTally validation;
  if (!add_stage(search, model, staged->training, &staged->population.programs[0], cancellable,
                 error) ||
      !esp_tally_model(&training, search->runner, model, staged->training, cancellable, error) ||
      !esp_tally_model(&validation, search->runner, model, staged->validation, cancellable, error))
    return FALSE;
  const guint best = esp_tally_find_best(&training);
  model->threshold = esp_tally_threshold(best);
  esp_search_set_best(search, model, training.dice[best], validation.dice[best]);
  return TRUE;
}

static gboolean run_stage(Staged *staged, double deadline, GError **error) {
  EspSearch *search = staged->search;
  g_autoptr(EspSet) set = esp_set_draw(staged->training, SEARCH_PIXELS, &search->random);
  g_autoptr(EspResidual) residual = esp_residual_new(search->runner, staged->model, set,
                                                     &search->random, search->cancellable, error);
  if (residual == NULL)
    return FALSE;
  const gboolean finished =
      evolve_feature(staged, residual, set->images->shape.images, deadline, error);

  /* The first stage is kept whatever it brings, even if it is stopped, so that there is a result.
   */
  if (staged->model->stages->len == 0 && staged->population.count > 0)
    return adopt_winner(staged, NULL, finished ? error : NULL) && finished;
  return finished &&
         (staged->population.fitness[0] <= 0 || adopt_winner(staged, search->cancellable, error));
}

/* The held-out images have had their say; now the curves may learn from them too. */
static gboolean refit_on_all(Staged *staged, GError **error) {
  EspSearch *search = staged->search;
  g_autoptr(EspSet) all = esp_set_draw(search->all, FIT_PIXELS, &search->random);
  /* Statistics of a crop are not those of its image, and the programs may depend on them. */
  if (all->cropped && !staged->local_only)
    return TRUE;
  g_autoptr(EspModel) model = esp_model_new(staged->model->colour);
  for (guint s = 0; s < staged->model->stages->len; s++)
    if (!add_stage(search, model, all, &g_array_index(staged->model->stages, EspStage, s).program,
                   search->cancellable, error))
      return FALSE;
  EspTally tally;
  if (!esp_tally_model(&tally, search->runner, model, all, search->cancellable, error))
    return FALSE;
  const guint best = esp_tally_find_best(&tally);
  model->threshold = esp_tally_threshold(best);
  esp_search_set_best(search, model, tally.dice[best], search->state->validation);
  return TRUE;
}

static gboolean is_over(const EspSearch *search) {
  const EspEvolveState *state = search->state;
  const double budget = search->options.seconds * SEARCH_PORTION;
  return state->best != NULL && ((state->training == 1 && state->validation == 1) ||
                                 (budget > 0 && esp_search_elapsed(search) >= budget));
}

gboolean esp_search_staged(EspSearch *search, GError **error) {
  g_autofree Staged *staged = g_new0(Staged, 1);
  staged->search = search;
  g_autoptr(EspSet) kept = NULL;
  g_autoptr(EspSet) held = NULL;
  esp_set_hold_out(search->all, &search->random, &kept, &held);
  g_autoptr(EspSet) training = esp_set_draw(kept, FIT_PIXELS, &search->random);
  g_autoptr(EspSet) validation = esp_set_draw(held, FIT_PIXELS / 2, &search->random);
  staged->training = training;
  staged->validation = validation;
  staged->local_only = training->cropped;
  g_autoptr(EspModel) model = esp_model_new(search->all->images->channels > 1);
  staged->model = model;

  const guint stages = search->options.stages > 0 ? search->options.stages : DEFAULT_STAGES;
  for (guint stage = 1; stage <= stages && !is_over(search); stage++)
    if (!run_stage(staged, esp_search_begin_stage(search, stage, stages, SEARCH_PORTION), error))
      return FALSE;
  return refit_on_all(staged, error);
}
