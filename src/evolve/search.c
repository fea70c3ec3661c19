#include "evolve/search.h"

#include <math.h>

double esp_search_elapsed(const EspSearch *search) {
  return (double)(g_get_monotonic_time() - search->start) / G_USEC_PER_SEC;
}

double esp_search_begin_stage(EspSearch *search, guint stage, guint stages, double portion) {
  search->state->stage = stage;
  search->state->stages = stages;
  search->state->generation = 0;
  if (search->options.seconds <= 0)
    return INFINITY;
  const double now = esp_search_elapsed(search);
  return now + (search->options.seconds * portion - now) / (stages - stage + 1);
}

void esp_search_count(EspSearch *search, guint programs, guint images) {
  search->state->evaluations += programs;
  search->state->image_runs += (guint64)programs * images;
}

/* The first generations also pay for building kernels, so the pace is taken from later ones. */
static double estimate_seconds_left(EspSearch *search) {
  const EspEvolveState *state = search->state;
  if (state->stage == 1 && state->generation <= 2) {
    search->paced_from = state->seconds;
    search->paced_fraction = state->fraction;
  }
  if (state->fraction <= search->paced_fraction)
    return -1;
  return (state->seconds - search->paced_from) / (state->fraction - search->paced_fraction) *
         (1 - state->fraction);
}

gboolean esp_search_end_generation(EspSearch *search, guint generations, double deadline) {
  EspEvolveState *state = search->state;
  const double budget = search->options.seconds;
  if (search->options.generations > 0 || budget > 0)
    generations = search->options.generations > 0 ? search->options.generations : G_MAXUINT;
  state->generation++;
  state->seconds = esp_search_elapsed(search);
  state->fraction = (state->stage - 1 + (double)state->generation / generations) / state->stages;
  if (budget > 0)
    state->fraction = CLAMP(state->seconds / budget, state->fraction, 1);
  state->seconds_left = estimate_seconds_left(search);
  if (search->func != NULL)
    search->func(state, search->user_data);
  state->best_changed = FALSE;
  return state->generation < generations && state->seconds < deadline;
}

void esp_search_set_best(EspSearch *search, const EspModel *model, double training,
                         double validation) {
  EspEvolveState *state = search->state;
  g_clear_pointer(&state->best, esp_graph_free);
  state->best = esp_model_to_graph(model);
  state->best_changed = TRUE;
  state->training = training;
  state->validation = validation;
}

guint esp_tournament(guint count, guint size, EspRandom *random) {
  guint winner = count - 1;
  for (guint i = 0; i < size; i++) {
    const guint entrant = esp_random_below(random, count);
    winner = MIN(winner, entrant);
  }
  return winner;
}
