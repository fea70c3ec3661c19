#include "evolve/search.h"

#include <math.h>

#include "evolve/showcase.h"

#define STARRED_CHANCE 0.4

double esp_search_elapsed(const EspSearch *search) {
  return (double)(g_get_monotonic_time() - search->start) / G_USEC_PER_SEC;
}

gboolean esp_search_recall(EspSearch *search, double *answers, guint count) {
  EspJournal *journal = search->options.journal;
  const gboolean known =
      journal != NULL && esp_journal_recall(journal, search->random.state, answers, count);
  if (!known)
    search->cancellable = search->stop;
  return known;
}

void esp_search_record(EspSearch *search, const double *answers, guint count) {
  if (search->options.journal != NULL)
    esp_journal_record(search->options.journal, search->random.state, answers, count);
}

double esp_search_read_clock(EspSearch *search) {
  double seconds = 0;
  if (esp_search_recall(search, &seconds, 1)) {
    search->start = g_get_monotonic_time() - (gint64)(CLAMP(seconds, 0, 1e9) * G_USEC_PER_SEC);
    return seconds;
  }
  seconds = esp_search_elapsed(search);
  esp_search_record(search, &seconds, 1);
  return seconds;
}

gboolean esp_search_renew(EspSearch *search) {
  if (search->renewal == NULL)
    return FALSE;
  g_clear_pointer(&search->own_dataset, esp_dataset_free);
  search->own_dataset = g_steal_pointer(&search->renewal);
  search->dataset = search->own_dataset;
  esp_set_free(search->all);
  search->all = search->goal->make_set(search->dataset);
  search->state->datasets++;
  search->image_dice_stale = TRUE;
  search->leaders.due = 0;
  return TRUE;
}

static EspRandom seed_division(const EspSearch *search) {
  return (EspRandom){esp_hash_word(0, search->options.seed)};
}

void esp_search_hold_out(const EspSearch *search, EspSet **kept, EspSet **held) {
  EspRandom random = seed_division(search);
  esp_set_hold_out(search->all, &random, kept, held);
}

void esp_search_keep_validated(EspSearch *search) {
  if (search->validated == NULL)
    search->validated = esp_graph_copy(search->state->best);
}

void esp_search_divide(const EspSearch *search, EspDivision *division) {
  EspRandom random = seed_division(search);
  g_autoptr(EspSet) kept = NULL;
  g_autoptr(EspSet) held = NULL;
  esp_set_hold_out(search->all, &random, &kept, &held);
  esp_division_clear(division);
  division->training = esp_set_draw(kept, ESP_FIT_PIXELS, &random);
  division->validation = esp_set_draw(held, ESP_FIT_PIXELS / 2, &random);
}

void esp_division_clear(EspDivision *division) {
  g_clear_pointer(&division->training, esp_set_free);
  g_clear_pointer(&division->validation, esp_set_free);
}

double esp_search_begin_stage(EspSearch *search, guint stage, guint stages, double portion) {
  search->state->stage = stage;
  search->state->stages = stages;
  search->state->generation = 0;
  if (search->options.seconds <= 0)
    return INFINITY;
  const double now = esp_search_read_clock(search);
  return now + (search->options.seconds * portion - now) / (stages - stage + 1);
}

void esp_search_count(EspSearch *search, guint programs, guint images) {
  search->state->evaluations += programs;
  search->state->image_runs += (guint64)programs * images;
}

/* The first generations also pay for building kernels, so the pace is taken from later ones. */
static double estimate_seconds_left(EspSearch *search) {
  const EspEvolveState *state = search->state;
  if (search->generations <= 2 || state->fraction < search->paced_fraction) {
    search->paced_from = state->seconds;
    search->paced_fraction = state->fraction;
  }
  if (state->fraction <= search->paced_fraction)
    return -1;
  return (state->seconds - search->paced_from) / (state->fraction - search->paced_fraction) *
         (1 - state->fraction);
}

void esp_search_listen(EspSearch *search) {
  EspSteering *steering = search->options.steering;
  search->start += esp_steering_wait(steering, search->cancellable);
  g_autoptr(GArray) favours = esp_steering_copy_favours(steering);
  for (guint i = 0; i < favours->len; i++)
    esp_favour_set(search->favours, g_array_index(favours, EspFavour, i));
  g_clear_pointer(&search->starred, g_ptr_array_unref);
  search->starred = esp_steering_copy_starred(steering);
  EspDataset *dataset = esp_steering_take_dataset(steering);
  if (dataset != NULL) {
    g_clear_pointer(&search->renewal, esp_dataset_free);
    search->renewal = dataset;
  }
}

void esp_search_report(EspSearch *search, double fraction) {
  EspEvolveState *state = search->state;
  const double budget = search->options.seconds;
  state->seconds = esp_search_read_clock(search);
  state->fraction = fraction;
  if (budget > 0)
    state->fraction = CLAMP(state->seconds / budget, state->fraction, 1);
  state->seconds_left = estimate_seconds_left(search);
  esp_showcase_advance_nodes(search);
  if (search->func != NULL)
    search->func(state, search->user_data);
  state->best_changed = FALSE;
  if (search->options.steering != NULL) {
    esp_showcase_score_images(search, FALSE);
    esp_search_listen(search);
  }
}

gboolean esp_search_end_generation(EspSearch *search, guint generations, double deadline) {
  EspEvolveState *state = search->state;
  if (search->options.generations > 0 || search->options.seconds > 0)
    generations = search->options.generations > 0 ? search->options.generations : G_MAXUINT;
  search->generations++;
  state->generation++;
  const double done = (state->stage - 1 + (double)state->generation / generations) / state->stages;
  esp_search_report(search, done * search->goal->progress_share);
  return state->generation < generations && state->seconds < deadline;
}

void esp_search_complete(const EspSearch *search, EspGraph *graph) {
  if (search->goal->attach_steps != NULL)
    search->goal->attach_steps(search, graph);
}

void esp_search_set_best(EspSearch *search, EspGraph *graph, double training, double validation) {
  EspEvolveState *state = search->state;
  /* Its file could not be opened again. */
  if (state->best != NULL && !esp_graph_check_size(graph->nodes->len, NULL)) {
    esp_graph_free(graph);
    return;
  }
  g_clear_pointer(&state->best, esp_graph_free);
  state->best = graph;
  state->best_changed = TRUE;
  state->training = training;
  state->validation = validation;
  search->image_dice_stale = TRUE;
}

const EspCandidate *esp_search_draw_starred(EspSearch *search) {
  const GPtrArray *starred = search->starred;
  if (starred == NULL || starred->len == 0 || !esp_random_chance(&search->random, STARRED_CHANCE))
    return NULL;
  search->drew_starred = TRUE;
  return starred->pdata[esp_random_below(&search->random, starred->len)];
}

guint esp_tournament(guint count, guint size, EspRandom *random) {
  guint winner = count - 1;
  for (guint i = 0; i < size; i++) {
    const guint entrant = esp_random_below(random, count);
    winner = MIN(winner, entrant);
  }
  return winner;
}
