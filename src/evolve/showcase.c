#include "evolve/showcase.h"

#include "evolve/judge.h"

#define REST_FACTOR 12           /* a chore rests for this many times as long as it took */
#define LEAST_REST 0.25          /* seconds; nobody can follow faster changes */
#define LONGEST_LEADERS_REST 3.0 /* the first time also pays for building kernels */
#define LONGEST_HISTORY 300

static gboolean begin_chore(const EspSearch *search, EspChore *chore) {
  chore->began = esp_search_elapsed(search);
  return search->options.steering != NULL && chore->began >= chore->due;
}

static void end_chore(const EspSearch *search, EspChore *chore, double longest_rest) {
  const double now = esp_search_elapsed(search);
  chore->due = now + CLAMP((now - chore->began) * REST_FACTOR, LEAST_REST, longest_rest);
}

void esp_showcase_plant_nodes(EspSearch *search, guint levels, guint leaves) {
  if (search->options.steering == NULL)
    return;
  GArray *nodes = g_array_new(FALSE, FALSE, sizeof(EspLearningNode));
  for (guint level = 1, count = leaves; level <= levels; level++, count = MAX(count / 2, 1)) {
    const guint next_level = nodes->len + count;
    for (guint i = 0; i < count; i++) {
      const EspLearningNode node = {level < levels ? (int)(next_level + i / 2) : -1, level,
                                    .dice = -1};
      g_array_append_val(nodes, node);
    }
  }
  g_clear_pointer(&search->state->nodes, g_array_unref);
  search->state->nodes = nodes;
}

/* Others may hold the present array, so it is replaced by a copy that may be changed. */
static GArray *renew_nodes(EspEvolveState *state) {
  g_autoptr(GArray) old = state->nodes;
  state->nodes = old != NULL ? g_array_copy(old) : NULL;
  return state->nodes;
}

void esp_showcase_set_node(EspSearch *search, guint index, guint images, double dice) {
  GArray *nodes = renew_nodes(search->state);
  for (guint i = 0, seen = 0; nodes != NULL && i < nodes->len; i++) {
    EspLearningNode *node = &g_array_index(nodes, EspLearningNode, i);
    if (node->level == search->state->stage && seen++ == index) {
      node->images = images;
      node->dice = dice;
    }
  }
}

void esp_showcase_advance_nodes(EspSearch *search) {
  const EspEvolveState *state = search->state;
  GArray *nodes = renew_nodes(search->state);
  const double done = state->fraction / search->goal->progress_share;
  for (guint i = 0; nodes != NULL && i < nodes->len; i++) {
    EspLearningNode *node = &g_array_index(nodes, EspLearningNode, i);
    const double own = CLAMP(done * state->stages - (node->level - 1), 0, 1);
    node->fraction = node->level == state->stage ? own : node->level < state->stage;
  }
}

static GPtrArray *new_candidate_list(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)esp_candidate_unref);
}

GPtrArray *esp_showcase_begin_leaders(EspSearch *search) {
  return begin_chore(search, &search->leaders) ? new_candidate_list() : NULL;
}

void esp_showcase_end_leaders(EspSearch *search, GPtrArray *leaders) {
  g_clear_pointer(&search->state->leaders, g_ptr_array_unref);
  search->state->leaders = g_ptr_array_ref(leaders);
  for (guint i = 0; i < leaders->len; i++)
    esp_showcase_remember(search, leaders->pdata[i]);
  end_chore(search, &search->leaders, LONGEST_LEADERS_REST);
}

/* Scores on other data are other candidates. */
static guint64 qualify(const EspSearch *search, guint64 id) {
  return esp_hash_word(esp_hash_word(id, search->state->stage), search->state->datasets);
}

EspCandidate *esp_showcase_find_leader(const EspSearch *search, guint64 id) {
  const GPtrArray *leaders = search->state->leaders;
  for (guint i = 0; leaders != NULL && i < leaders->len; i++)
    if (((const EspCandidate *)leaders->pdata[i])->id == qualify(search, id))
      return esp_candidate_ref(leaders->pdata[i]);
  return NULL;
}

EspCandidate *esp_showcase_make_candidate(const EspSearch *search, guint64 id, EspGraph *graph,
                                          char *summary, double training, double validation) {
  EspCandidate *candidate = esp_candidate_new();
  candidate->id = qualify(search, id);
  candidate->graph = graph;
  candidate->summary = summary;
  candidate->stage = search->state->stage;
  candidate->operators = esp_graph_count_operators(graph);
  candidate->training = training;
  candidate->validation = validation;
  return candidate;
}

/* The oldest that another matches in accuracy with no more operators; or else the oldest. */
static guint find_dispensable(const GPtrArray *history) {
  for (guint i = 0; i < history->len; i++) {
    const EspCandidate *candidate = history->pdata[i];
    for (guint j = 0; j < history->len; j++) {
      const EspCandidate *other = history->pdata[j];
      if (j != i && other->operators <= candidate->operators &&
          other->validation >= candidate->validation)
        return i;
    }
  }
  return 0;
}

void esp_showcase_remember(EspSearch *search, EspCandidate *candidate) {
  if (search->options.steering == NULL)
    return;
  g_autoptr(GPtrArray) old = search->state->history;
  GPtrArray *history = new_candidate_list();
  for (guint i = 0; old != NULL && i < old->len; i++)
    if (((const EspCandidate *)old->pdata[i])->id != candidate->id)
      g_ptr_array_add(history, esp_candidate_ref(old->pdata[i]));
  if (history->len == LONGEST_HISTORY)
    g_ptr_array_remove_index(history, find_dispensable(history));
  g_ptr_array_add(history, esp_candidate_ref(candidate));
  search->state->history = history;
}

/* Scores examples from `first` on, as many as may be on the device at once. Returns the index of
 * the next, or 0 on failure. `pooled` sums the crops of the image that is being scored. */
static guint score_some_images(const EspSearch *search, guint first, EspConfusion *pooled,
                               GHashTable *scores) {
  const GPtrArray *examples = search->dataset->examples;
  g_autoptr(EspSet) set = esp_set_new(search->dataset->classes);
  guint end = first;
  for (; end < examples->len && set->images->shape.words < ESP_FIT_PIXELS / 2; end++) {
    const EspExample *example = examples->pdata[end];
    esp_set_add(set, example->image, example->mask);
  }
  g_autofree EspConfusion *confusions = g_new(EspConfusion, end - first);
  if (!esp_judge_images(search->runner, search->state->best, set, confusions, search->cancellable,
                        NULL))
    return 0;
  for (guint i = first; i < end; i++) {
    const char *path = ((const EspExample *)examples->pdata[i])->path;
    if (!g_hash_table_contains(scores, path))
      *pooled = (EspConfusion){0};
    esp_confusion_merge(pooled, &confusions[i - first]);
    const double dice = esp_confusion_dice(pooled);
    g_hash_table_insert(scores, g_strdup(path), g_memdup2(&dice, sizeof dice));
  }
  return end;
}

/* A failure leaves the old scores. The search's own next step meets the same cause, and reports it.
 */
void esp_showcase_score_images(EspSearch *search, gboolean at_once) {
  if (at_once)
    search->image_dice.due = 0;
  if (search->state->best == NULL || !search->image_dice_stale ||
      !begin_chore(search, &search->image_dice))
    return;
  g_autoptr(GHashTable) scores = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  EspConfusion pooled = {0};
  guint next = 0;
  do
    next = score_some_images(search, next, &pooled, scores);
  while (next > 0 && next < search->dataset->examples->len);
  if (next > 0) {
    g_clear_pointer(&search->state->image_dice, g_hash_table_unref);
    search->state->image_dice = g_steal_pointer(&scores);
    search->image_dice_stale = FALSE;
  }
  end_chore(search, &search->image_dice, G_MAXDOUBLE);
}
