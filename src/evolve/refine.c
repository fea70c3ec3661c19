/* Evolving a given graph: small changes to its unlocked nodes, kept if they raise the objective. */
#include <glib/gi18n-lib.h>

#include "errors.h"
#include "evolve/judge.h"
#include "evolve/mutate.h"
#include "evolve/showcase.h"
#include "evolve/summary.h"
#include "ops/catalog.h"

#define POPULATION 8
#define BROOD 16
#define TOURNAMENT 3
#define DEFAULT_GENERATIONS 20
#define LARGE_GRAPH 30 /* operators. Each child costs a whole run, so there are fewer of them. */
#define SIZE_PENALTY 0.001 /* of the objective, for each operator */
#define MOST_TRIES 200

typedef struct {
  EspGraph *graph;
  guint64 hash;
  double value; /* of the objective */
  double fitness;
} Member;

typedef struct {
  EspSearch *search;
  gboolean structure;
  EspDivision division;
  EspSet *searched;
  GArray *members;   /* of Member, the fittest first */
  GHashTable *tried; /* hashes */
  guint64 reported;  /* the hash of the state's best */
} Refiner;

static void clear_member(gpointer data) {
  const Member *member = data;
  esp_graph_free(member->graph);
}

static void clear_refiner(Refiner *refiner) {
  esp_division_clear(&refiner->division);
  g_clear_pointer(&refiner->searched, esp_set_free);
  g_array_unref(refiner->members);
  g_hash_table_unref(refiner->tried);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Refiner, clear_refiner)

static const Member *get_member(const Refiner *refiner, guint rank) {
  return &g_array_index(refiner->members, Member, rank);
}

static guint64 hash_graph(const EspGraph *graph) {
  return esp_mutate_hash(esp_score_find_output(graph, NULL));
}

static gboolean is_new(Refiner *refiner, const EspGraph *graph) {
  const guint64 hash = hash_graph(graph);
  return g_hash_table_add(refiner->tried, g_memdup2(&hash, sizeof hash));
}

static gboolean is_member(const Refiner *refiner, guint64 hash) {
  for (guint i = 0; i < refiner->members->len; i++)
    if (get_member(refiner, i)->hash == hash)
      return TRUE;
  return FALSE;
}

/* Scores the graphs and lets them compete. Of equals the older wins, so nothing changes for
 * nothing. */
static gboolean admit(Refiner *refiner, const GPtrArray *brood, GError **error) {
  EspSearch *search = refiner->search;
  g_autofree double *values = g_new(double, brood->len);
  if (!esp_search_recall(search, values, brood->len)) {
    if (!esp_judge_graphs(search->runner, search->options.team, (EspGraph *const *)brood->pdata,
                          brood->len, refiner->searched, search->options.objective, values,
                          search->cancellable, error))
      return FALSE;
    esp_search_record(search, values, brood->len);
  }
  for (guint i = 0; i < brood->len; i++) {
    const EspGraph *graph = brood->pdata[i];
    const double fitness = values[i] - SIZE_PENALTY * esp_graph_count_operators(graph);
    const guint64 hash = hash_graph(graph);
    guint rank = 0;
    while (rank < refiner->members->len && get_member(refiner, rank)->fitness >= fitness)
      rank++;
    if (values[i] < 0 || rank >= POPULATION || is_member(refiner, hash))
      continue;
    const Member member = {esp_graph_copy(graph), hash, values[i], fitness};
    g_array_insert_val(refiner->members, rank, member);
    g_array_set_size(refiner->members, MIN(refiner->members->len, POPULATION));
  }
  esp_search_count(search, brood->len, refiner->searched->images->shape.images);
  return TRUE;
}

/* A picture is scored from 0.5 up, which suits few pictures. A threshold's level can be found. */
static void end_in_threshold(EspGraph *graph) {
  EspNode *output = esp_score_find_output(graph, NULL);
  const EspOutlet last = output->sources[0];
  if (esp_outlet_type(last) == ESP_PORT_IMAGE &&
      (last.node->op->category != ESP_CATEGORY_DECIDE || last.node->op == esp_operator("vote")))
    esp_mutate_insert(graph, output, 0, esp_operator("threshold"));
}

/* A changed copy of a parent, or NULL if the change came to nothing. */
static EspGraph *breed_child(Refiner *refiner) {
  EspSearch *search = refiner->search;
  const EspBreeder breeder = {.random = &search->random,
                              .local_only = refiner->searched->cropped,
                              .favours = search->favours};
  const EspCandidate *starred = esp_search_draw_starred(search);
  const guint rank = esp_tournament(refiner->members->len, TOURNAMENT, &search->random);
  g_autoptr(EspGraph) child =
      esp_graph_copy(starred != NULL ? starred->graph : get_member(refiner, rank)->graph);
  if (refiner->structure && esp_random_chance(&search->random, 0.5))
    end_in_threshold(child);
  EspNode *output = esp_score_find_output(child, NULL);
  const gboolean colour = search->all->images->channels > 1;
  do {
    if (refiner->structure && esp_random_chance(&search->random, 0.6)
            ? !esp_mutate_structure(&breeder, child, output, colour)
            : !esp_mutate_value(&breeder, output))
      return NULL;
  } while (esp_random_chance(&search->random, 0.3));
  esp_mutate_sweep(child, search->options.start);
  const guint limit = search->options.max_operators;
  if (limit > 0 && esp_graph_count_operators(child) > limit)
    return NULL;
  return is_new(refiner, child) ? g_steal_pointer(&child) : NULL;
}

static GPtrArray *new_brood(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)esp_graph_free);
}

static gboolean move_level(const Refiner *refiner, EspGraph *graph, GError **error) {
  EspSearch *search = refiner->search;
  EspNode *threshold = esp_judge_find_threshold(graph);
  if (threshold == NULL)
    return TRUE;
  double answers[2]; /* the level, and whether it is of the negative */
  if (!esp_search_recall(search, answers, 2)) {
    const gboolean may_invert = refiner->structure &&
                                esp_graph_count_operators(graph) != search->options.max_operators &&
                                esp_favour_weigh(search->favours, esp_operator("negative"), 1) > 0;
    EspLevel found;
    if (!esp_judge_level(search->runner, threshold, refiner->searched, search->options.objective,
                         may_invert, &found, search->cancellable, error))
      return FALSE;
    answers[0] = found.level;
    answers[1] = found.inverted;
    esp_search_record(search, answers, 2);
  }
  if (answers[1] != 0)
    esp_mutate_insert(graph, threshold, 0, esp_operator("negative"));
  threshold->values[0].number = (float)answers[0];
  return TRUE;
}

static gboolean run_generation(Refiner *refiner, GError **error) {
  EspSearch *search = refiner->search;
  const guint size =
      esp_graph_count_operators(search->options.start) > LARGE_GRAPH ? BROOD / 4 : BROOD;
  g_autoptr(GPtrArray) brood = new_brood();
  for (guint tries = 0; tries < MOST_TRIES && brood->len < size; tries++) {
    EspGraph *child = breed_child(refiner);
    if (child == NULL)
      continue;
    g_ptr_array_add(brood, child);
    /* Most changes shift the levels that the last threshold sees. Some change only that level. */
    if (esp_random_chance(&search->random, 0.75) && !move_level(refiner, child, error))
      return FALSE;
  }
  return admit(refiner, brood, error);
}

static gboolean measure_dice(const EspSearch *search, const Member *member, const EspSet *set,
                             double *dice, GError **error) {
  return esp_judge_graphs(search->runner, NULL, &member->graph, 1, set,
                          (EspObjective){ESP_OBJECTIVE_DICE}, dice, search->cancellable, error);
}

static EspCandidate *make_candidate(const Refiner *refiner, const Member *member, GError **error) {
  const EspSearch *search = refiner->search;
  EspCandidate *known = esp_showcase_find_leader(search, member->hash);
  double validation = 0;
  double training = member->value;
  if (known != NULL ||
      !measure_dice(search, member, refiner->division.validation, &validation, error))
    return known;
  if (search->options.objective.kind != ESP_OBJECTIVE_DICE &&
      !measure_dice(search, member, refiner->searched, &training, error))
    return NULL;
  return esp_showcase_make_candidate(search, member->hash, esp_graph_copy(member->graph),
                                     esp_summarise_changes(member->graph, search->options.start),
                                     training, MAX(validation, 0));
}

static gboolean report(Refiner *refiner, GError **error) {
  EspSearch *search = refiner->search;
  if (get_member(refiner, 0)->hash != refiner->reported) {
    g_autoptr(EspCandidate) best = make_candidate(refiner, get_member(refiner, 0), error);
    if (best == NULL)
      return FALSE;
    refiner->reported = get_member(refiner, 0)->hash;
    esp_search_set_best(search, esp_graph_copy(best->graph), best->training, best->validation);
    esp_showcase_set_node(search, 0, refiner->searched->images->shape.images, best->validation);
    esp_showcase_remember(search, best);
  }
  g_autoptr(GPtrArray) leaders = esp_showcase_begin_leaders(search);
  for (guint i = 0; leaders != NULL && i < MIN(refiner->members->len, ESP_LEADERS); i++) {
    EspCandidate *candidate = make_candidate(refiner, get_member(refiner, i), error);
    if (candidate == NULL)
      return FALSE;
    g_ptr_array_add(leaders, candidate);
  }
  if (leaders != NULL)
    esp_showcase_end_leaders(search, leaders);
  return TRUE;
}

/* Scores the start, and the members if there are any, on the search's present data. */
static gboolean take_data(Refiner *refiner, GError **error) {
  EspSearch *search = refiner->search;
  esp_search_divide(search, &refiner->division);
  g_clear_pointer(&refiner->searched, esp_set_free);
  refiner->searched = esp_set_draw(refiner->division.training, ESP_SEARCH_PIXELS, &search->random);

  /* This says why, if the start cannot run. */
  g_autofree EspConfusion *unused = g_new(EspConfusion, refiner->searched->images->shape.images);
  if (!esp_judge_images(search->runner, search->options.start, refiner->searched, unused,
                        search->cancellable, error))
    return FALSE;
  g_autoptr(GPtrArray) brood = new_brood();
  g_ptr_array_add(brood, esp_graph_copy(search->options.start));
  for (guint i = 0; i < refiner->members->len; i++)
    g_ptr_array_add(brood, esp_graph_copy(get_member(refiner, i)->graph));
  g_array_set_size(refiner->members, 0);
  g_hash_table_remove_all(refiner->tried);
  is_new(refiner, search->options.start);
  refiner->reported = 0;
  return admit(refiner, brood, error) && report(refiner, error);
}

static gboolean check_tunable(const EspGraph *graph, GError **error) {
  g_autoptr(EspGraph) copy = esp_graph_copy(graph);
  if (esp_mutate_value(&(EspBreeder){&(EspRandom){0}}, esp_score_find_output(copy, NULL)))
    return TRUE;
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_GRAPH,
                      _("There is nothing to tune: no unlocked node on the way to the output has a "
                        "parameter"));
  return FALSE;
}

gboolean esp_search_refine(EspSearch *search, gboolean structure, double deadline, GError **error) {
  if (!structure && !check_tunable(search->options.start, error))
    return FALSE;
  g_auto(Refiner) refiner = {
      .search = search,
      .structure = structure,
      .members = g_array_new(FALSE, FALSE, sizeof(Member)),
      .tried = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
  };
  g_array_set_clear_func(refiner.members, clear_member);
  do {
    if ((esp_search_renew(search) || refiner.searched == NULL) && !take_data(&refiner, error))
      return FALSE;
    if (!run_generation(&refiner, error) || !report(&refiner, error))
      return FALSE;
  } while (esp_search_end_generation(search, DEFAULT_GENERATIONS, deadline));
  return TRUE;
}
