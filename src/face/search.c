/* A (1+λ) search over whole graphs. A child replaces its parent only if it gains more than its
 * extra operators cost, which keeps the pipeline short and slows the fitting of noise. */
#include "face/search.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "evolve/mutate.h"
#include "face/features.h"
#include "face/roster.h"
#include "graph/layout.h"
#include "ops/catalog.h"

#define FOLDS 3
#define CHILDREN 8
#define DRAWS 40            /* for a child that has not been seen */
#define OPERATOR_COST 0.001 /* in accuracy */
#define MOST_MARGIN 0.1
#define MOST_FACES 600 /* a larger album is thinned, by whole people */

typedef struct {
  EspRunner *runner;
  const EspFaceOptions *options;
  const EspFaceSearch *search;
  EspAlbum *album;
  EspBreeder breeder;
  GHashTable *seen; /* of the hashes of pipelines */
  GTimer *timer;
  EspFaceProgress progress;
  EspGraph *best;
} Search;

static EspAlbum *thin(const EspAlbum *album) {
  g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(guint));
  const guint people = album->people->len;
  const guint stride = CLAMP((album->faces->len - 1) / MOST_FACES + 1, 1, MAX(people / 10, 1));
  g_autofree EspSeat *seats = esp_album_find_seats(album);
  for (guint i = 0; i < album->faces->len; i++)
    if (seats[i].person % stride == 0 && seats[i].rank < MAX(MOST_FACES * stride / people, 20))
      g_array_append_val(kept, i);
  return esp_album_pick(album, kept);
}

static gboolean rate(Search *search, const EspGraph *pipeline, EspFaceFitness *fitness,
                     GError **error) {
  const EspLoading loading = {search->search->cancellable};
  g_autoptr(GPtrArray) images = esp_album_list_images(search->album);
  g_auto(EspRoster) whole = esp_roster_of_album(
      search->album, esp_faces_get_features(search->runner, esp_faces_of(images), pipeline,
                                            search->options->method, &loading, error));
  g_auto(EspRoster) roster = {0};
  if (whole.features == NULL ||
      !esp_roster_condense(search->runner, &whole, &roster, loading.cancellable, error))
    return FALSE;
  g_autofree EspSeat *seats = esp_album_find_seats(search->album);
  EspFaceFitness sums = {0};
  guint count = 0;
  for (guint fold = 0; fold < FOLDS; fold++) {
    g_auto(EspSplit) split = esp_split_new();
    for (guint i = 0; i < images->len; i++)
      esp_split_add(&split, i, esp_seat_is_in_fold(seats[i], fold, FOLDS));
    if (split.tested->len == 0)
      continue;
    g_autofree EspNearness *found = esp_roster_hold_out(
        search->runner, &roster, &split, search->options, loading.cancellable, error);
    if (found == NULL)
      return FALSE;
    for (guint i = 0; i < split.tested->len; i++, count++) {
      const double own = found[i].own;
      const double other = found[i].other;
      sums.accuracy += own < other;
      sums.margin +=
          own == other ? 0 : CLAMP((other - own) / (other + own), -MOST_MARGIN, MOST_MARGIN);
    }
  }
  *fitness = (EspFaceFitness){sums.accuracy / MAX(count, 1), sums.margin / MAX(count, 1)};
  search->progress.evaluations++;
  return TRUE;
}

static double weigh(EspFaceFitness fitness, const EspGraph *pipeline) {
  return fitness.accuracy + fitness.margin - OPERATOR_COST * esp_graph_count_operators(pipeline);
}

static gboolean is_new(Search *search, const EspGraph *pipeline) {
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(pipeline);
  guint64 hash = 0;
  for (guint i = 0; i < outputs->len; i++)
    hash = esp_hash_word(hash, esp_mutate_hash(outputs->pdata[i]));
  return g_hash_table_add(search->seen, g_memdup2(&hash, sizeof hash));
}

static EspGraph *breed(Search *search, const EspGraph *parent, const EspGraph *original) {
  EspRandom *random = search->breeder.random;
  for (guint draw = 0; draw < DRAWS; draw++) {
    g_autoptr(EspGraph) child = esp_graph_copy(parent);
    g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(child);
    EspNode *output = outputs->pdata[esp_random_below(random, outputs->len)];
    const gboolean changed = esp_random_chance(random, 0.35)
                                 ? esp_mutate_value(&search->breeder, output)
                                 : esp_mutate_structure(&search->breeder, child, output, FALSE);
    esp_mutate_sweep(child, original);
    if (changed && is_new(search, child))
      return g_steal_pointer(&child);
  }
  return NULL;
}

static gboolean is_over(const Search *search) {
  const double seconds = search->search->seconds;
  return g_cancellable_is_cancelled(search->search->cancellable) ||
         (seconds > 0 && g_timer_elapsed(search->timer, NULL) >= seconds);
}

static void report(Search *search) {
  search->progress.pipeline = search->best;
  if (search->search->report != NULL)
    search->search->report(&search->progress, search->search->user_data);
  search->progress.pipeline = NULL;
}

/* A child that cannot run is merely unfit; only the device's failure ends the search. `bred` tells
 * whether there was anything new to try. */
static gboolean run_generation(Search *search, const EspGraph *original, gboolean *bred,
                               GError **error) {
  g_autoptr(EspGraph) parent = esp_graph_copy(search->best);
  *bred = FALSE;
  for (guint i = 0; i < CHILDREN && !is_over(search); i++) {
    g_autoptr(EspGraph) child = breed(search, parent, original);
    if (child == NULL)
      break;
    *bred = TRUE;
    EspFaceFitness fitness = {0};
    g_autoptr(GError) failure = NULL;
    const gboolean rated = rate(search, child, &fitness, &failure);
    esp_runner_forget(search->runner, TRUE);
    if (!rated && esp_error_is_fault(failure)) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return FALSE;
    }
    if (rated && weigh(fitness, child) > weigh(search->progress.best, search->best)) {
      esp_graph_free(search->best);
      search->best = g_steal_pointer(&child);
      search->progress.best = fitness;
    }
  }
  search->progress.generation++;
  report(search);
  return TRUE;
}

static gboolean run(Search *search, GError **error) {
  if (search->album->people->len < 2 || search->album->faces->len == search->album->people->len) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_DATA,
                        _("Evolution rates a pipeline by recognising hidden photos, so it needs at "
                          "least two people, and somebody with two photos"));
    return FALSE;
  }
  if (!rate(search, search->best, &search->progress.start, error))
    return FALSE;
  search->progress.best = search->progress.start;
  is_new(search, search->best);
  report(search);
  g_autoptr(EspGraph) original = esp_graph_copy(search->best);
  guint generations = search->search->generations;
  if (generations == 0)
    generations = search->search->seconds > 0 ? G_MAXUINT : ESP_FACE_GENERATIONS;
  for (gboolean bred = TRUE; bred && search->progress.generation < generations && !is_over(search);)
    if (!run_generation(search, original, &bred, error))
      return FALSE;
  return TRUE;
}

EspGraph *esp_face_evolve(EspRunner *runner, const EspAlbum *album, const EspFaceOptions *options,
                          const EspFaceSearch *search, EspFaceProgress *last, GError **error) {
  g_autoptr(EspAlbum) part = album->faces->len > MOST_FACES ? thin(album) : esp_album_copy(album);
  g_autoptr(GArray) favours =
      esp_favour_collect((const EspFavour[]){{esp_operator("tan-triggs"), ESP_FAVOUR_FAVOURED},
                                             {esp_operator("lbp"), ESP_FAVOUR_FAVOURED},
                                             {NULL}});
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
  g_autoptr(GTimer) timer = g_timer_new();
  EspRandom random = {search->seed};
  Search state = {runner,
                  options,
                  search,
                  part,
                  {.random = &random, .channels = 1, .favours = favours},
                  seen,
                  timer,
                  .best = esp_face_options_copy_pipeline(options)};
  const gboolean ok = run(&state, error);
  g_autoptr(EspGraph) best = state.best;
  if (last != NULL)
    *last = state.progress;
  if (ok)
    esp_layout_graph(best);
  return ok ? g_steal_pointer(&best) : NULL;
}
