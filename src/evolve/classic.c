/* The classic search, after Watchareeruetai (2011): linear genetic programming in a binary tree of
 * learning nodes. The nodes of a level advance together, so that their programs share launches. */
#include "evolve/bayes.h"
#include "evolve/genome.h"
#include "evolve/model.h"
#include "evolve/showcase.h"
#include "evolve/summary.h"

#define LEVELS 3
#define LEAVES (1U << (LEVELS - 1))
#define POPULATION 50
#define DEFAULT_GENERATIONS 50
#define TOURNAMENT 5

/* A program that a node has run. */
typedef struct {
  guint64 hash;
  guint length;
  EspBayes rule;
  gboolean recalled; /* from the journal, which keeps only the rule's `fitted` and `fitness` */
  guint32 *counts;   /* while it is being run */
} Trial;

typedef struct {
  EspSet *set;
  EspStack *marks;
  GHashTable *trials; /* hash to Trial */
  EspGenome genomes[POPULATION];
  const Trial *outcomes[POPULATION];
} Node;

typedef struct {
  EspSearch *search;
  EspModel *channels; /* a model without stages */
  EspGenePool pool;
  guint *order; /* of the images */
  guint levels;
  guint node_count;
  Node nodes[LEAVES];
  const Trial *reported; /* the best of this level so far */
} Classic;

/* The programs of a generation that must be run, with two steps and two destinations for each. */
typedef struct {
  EspPlan *plan;
  guint count;
  Trial *trials[LEAVES * POPULATION];
  const EspStep *steps[2 * LEAVES * POPULATION];
  void *destinations[2 * LEAVES * POPULATION];
} Batch;

static void free_trial(gpointer data) {
  Trial *trial = data;
  g_free(trial->counts);
  g_free(trial);
}

/* Node n of a level sees the leaves below it, and leaf l has every fourth image from the l-th. With
 * fewer images than leaves, leaves share them. */
static void open_node(Classic *classic, guint index) {
  const guint *order = classic->order;
  const EspSet *all = classic->search->all;
  const guint count = all->images->shape.images;
  const guint leaves = LEAVES / classic->node_count;
  g_assert(count > 0);
  Node *node = &classic->nodes[index];
  node->set = esp_set_new(all->classes);
  for (guint leaf = index * leaves; leaf < (index + 1) * leaves; leaf++)
    for (guint i = leaf; i < count; i += LEAVES)
      esp_set_add(node->set, all->images->images->pdata[order[i]],
                  all->masks->images->pdata[order[i]]);
  if (node->set->images->shape.images == 0)
    esp_set_add(node->set, all->images->images->pdata[order[index % count]],
                all->masks->images->pdata[order[index % count]]);
  node->marks = esp_bayes_mark_parts(node->set);
  node->trials = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, free_trial);
}

static void close_node(Node *node) {
  g_clear_pointer(&node->set, esp_set_free);
  g_clear_pointer(&node->marks, esp_stack_free);
  g_clear_pointer(&node->trials, g_hash_table_unref);
}

static EspProgram decode(const Classic *classic, const EspGenome *genome) {
  return esp_genome_decode(genome, &classic->pool, classic->channels->colour);
}

/* What the programs of a node read. */
typedef struct {
  GPtrArray *sources;
  const EspStep *marks;
} Inputs;

static Inputs lower_inputs(const Classic *classic, const Node *node, EspPlan *plan) {
  EspSignal no_scores;
  return (Inputs){esp_model_lower(classic->channels, plan, node->set->images, &no_scores, NULL),
                  esp_plan_upload(plan, node->marks, 0)};
}

static void add_to_batch(Batch *batch, Inputs inputs, guint classes, const EspProgram *program,
                         Trial *trial) {
  const gsize slot = 2 * (gsize)batch->count;
  const EspStep *feature =
      esp_program_lower(program, batch->plan, (const EspStep *const *)inputs.sources->pdata);
  esp_bayes_lower(batch->plan, feature, inputs.marks, classes, &batch->steps[slot],
                  &batch->steps[slot + 1]);
  trial->counts = g_new(guint32, 2 * classes * ESP_CLASSIC_BINS);
  batch->destinations[slot] = trial->rule.extremes;
  batch->destinations[slot + 1] = trial->counts;
  batch->trials[batch->count++] = trial;
}

/* Finds a trial for each genome, and adds those that the node has not run to the batch. */
static void plan_node(const Classic *classic, Node *node, Batch *batch) {
  const Inputs inputs = lower_inputs(classic, node, batch->plan);
  for (guint i = 0; i < POPULATION; i++) {
    const EspProgram program = decode(classic, &node->genomes[i]);
    const guint64 hash = esp_program_hash(&program);
    node->outcomes[i] = g_hash_table_lookup(node->trials, &hash);
    if (node->outcomes[i] != NULL)
      continue;
    Trial *trial = g_new0(Trial, 1);
    trial->hash = hash;
    trial->length = program.length;
    g_hash_table_insert(node->trials, &trial->hash, trial);
    node->outcomes[i] = trial;
    add_to_batch(batch, inputs, node->set->classes, &program, trial);
  }
  g_ptr_array_unref(inputs.sources);
}

static gboolean run_batch(const EspSearch *search, const Batch *batch, GError **error) {
  const EspGeneration generation = {batch->steps, batch->destinations, batch->count, 2};
  if (!esp_team_fetch(search->options.team, search->runner, &generation, search->cancellable,
                      error))
    return FALSE;
  for (guint i = 0; i < batch->count; i++) {
    esp_bayes_fit(&batch->trials[i]->rule, batch->trials[i]->counts, search->all->classes,
                  search->options.objective);
    g_clear_pointer(&batch->trials[i]->counts, g_free);
    batch->trials[i]->recalled = FALSE;
  }
  return TRUE;
}

static gboolean recall_or_run_batch(EspSearch *search, const Batch *batch, GError **error) {
  double scores[LEAVES * POPULATION][2];
  if (esp_search_recall(search, (double *)scores, 2 * batch->count)) {
    for (guint i = 0; i < batch->count; i++) {
      Trial *trial = batch->trials[i];
      trial->rule.fitted = scores[i][0];
      trial->rule.fitness = scores[i][1];
      trial->recalled = TRUE;
      g_clear_pointer(&trial->counts, g_free);
    }
    return TRUE;
  }
  if (!run_batch(search, batch, error))
    return FALSE;
  for (guint i = 0; i < batch->count; i++) {
    scores[i][0] = batch->trials[i]->rule.fitted;
    scores[i][1] = batch->trials[i]->rule.fitness;
  }
  esp_search_record(search, (const double *)scores, 2 * batch->count);
  return TRUE;
}

/* Completes the rule of the node's fittest. */
static gboolean rerun_fittest(const Classic *classic, const Node *node, GError **error) {
  g_autoptr(EspPlan) plan = esp_plan_new();
  Batch batch = {.plan = plan};
  const Inputs inputs = lower_inputs(classic, node, plan);
  const EspProgram program = decode(classic, &node->genomes[0]);
  add_to_batch(&batch, inputs, node->set->classes, &program,
               g_hash_table_lookup(node->trials, &node->outcomes[0]->hash));
  g_ptr_array_unref(inputs.sources);
  return run_batch(classic->search, &batch, error);
}

static gboolean is_fitter(const Trial *a, const Trial *b) {
  return a->rule.fitness != b->rule.fitness ? a->rule.fitness > b->rule.fitness
                                            : a->length < b->length;
}

/* Puts the fittest first, keeping the order of equals. */
static void rank_node(Node *node) {
  for (guint i = 1; i < POPULATION; i++) {
    const EspGenome genome = node->genomes[i];
    const Trial *outcome = node->outcomes[i];
    guint place = i;
    for (; place > 0 && is_fitter(outcome, node->outcomes[place - 1]); place--) {
      node->genomes[place] = node->genomes[place - 1];
      node->outcomes[place] = node->outcomes[place - 1];
    }
    node->genomes[place] = genome;
    node->outcomes[place] = outcome;
  }
}

static gboolean evaluate_level(Classic *classic, GError **error) {
  EspSearch *search = classic->search;
  g_autoptr(EspPlan) plan = esp_plan_new();
  Batch batch = {.plan = plan};
  for (guint n = 0; n < classic->node_count; n++)
    plan_node(classic, &classic->nodes[n], &batch);
  if (!recall_or_run_batch(search, &batch, error))
    return FALSE;
  for (guint n = 0; n < classic->node_count; n++) {
    rank_node(&classic->nodes[n]);
    if (classic->nodes[n].outcomes[0]->recalled &&
        !rerun_fittest(classic, &classic->nodes[n], error))
      return FALSE;
    const guint images = classic->nodes[n].set->images->shape.images;
    esp_search_count(search, POPULATION, images);
    esp_showcase_set_node(search, n, images, classic->nodes[n].outcomes[0]->rule.scored);
  }
  return TRUE;
}

static EspGraph *make_graph(const Classic *classic, const EspProgram *program, const Trial *trial) {
  g_autoptr(EspModel) model = esp_model_new(classic->search->all, NULL);
  esp_model_add_stage(model, program, esp_bayes_to_curve(&trial->rule, model->classes));
  return esp_model_to_graph(model);
}

static void report_best(Classic *classic) {
  const Node *best = NULL;
  for (guint n = 0; n < classic->node_count; n++) {
    const Node *node = &classic->nodes[n];
    if (classic->reported == NULL || is_fitter(node->outcomes[0], classic->reported)) {
      best = node;
      classic->reported = node->outcomes[0];
    }
  }
  if (best == NULL)
    return;
  const Trial *trial = classic->reported;
  const EspProgram program = decode(classic, &best->genomes[0]);
  esp_search_set_best(classic->search, make_graph(classic, &program, trial), trial->rule.fitted,
                      trial->rule.scored);
}

static int compare_leaders(gconstpointer first, gconstpointer second) {
  const EspCandidate *a = *(EspCandidate *const *)first;
  const EspCandidate *b = *(EspCandidate *const *)second;
  return (a->validation < b->validation) - (a->validation > b->validation);
}

/* The nodes take turns, so that each has its fittest among the leaders. */
static void show_leaders(const Classic *classic) {
  g_autoptr(GPtrArray) leaders = esp_showcase_begin_leaders(classic->search);
  if (leaders == NULL)
    return;
  g_autofree EspProgram *shown = g_new(EspProgram, ESP_LEADERS);
  for (guint i = 0; i < classic->node_count * POPULATION && leaders->len < ESP_LEADERS; i++) {
    const Node *node = &classic->nodes[i % classic->node_count];
    const EspGenome *genome = &node->genomes[i / classic->node_count];
    const Trial *trial = node->outcomes[i / classic->node_count];
    const EspProgram program = decode(classic, genome);
    gboolean distinct = TRUE;
    for (guint j = 0; distinct && j < leaders->len; j++)
      distinct = !esp_program_same_operators(&program, &shown[j]);
    if (!distinct)
      continue;
    EspCandidate *candidate = esp_showcase_make_candidate(
        classic->search, trial->hash, make_graph(classic, &program, trial),
        esp_summarise_program(&program), trial->rule.fitted, trial->rule.scored);
    candidate->genes = g_bytes_new(genome, sizeof *genome);
    shown[leaders->len] = program;
    g_ptr_array_add(leaders, candidate);
  }
  g_ptr_array_sort(leaders, compare_leaders);
  esp_showcase_end_leaders(classic->search, leaders);
}

static const EspGenome *select_parent(EspSearch *search, const EspGenome *ranked) {
  const EspCandidate *starred = esp_search_draw_starred(search);
  if (starred != NULL)
    return g_bytes_get_data(starred->genes, NULL);
  return &ranked[esp_tournament(POPULATION, TOURNAMENT, &search->random)];
}

/* The fittest genome stays as it is. */
static void breed_node(const Classic *classic, Node *node) {
  EspGenome parents[POPULATION];
  memcpy(parents, node->genomes, sizeof parents);
  for (guint i = 1; i < POPULATION; i++) {
    const EspGenome *parent = select_parent(classic->search, parents);
    const EspGenome *mate = select_parent(classic->search, parents);
    node->genomes[i] = esp_genome_breed(parent, mate, &classic->pool);
  }
}

static void close_level(Classic *classic) {
  for (guint n = 0; n < classic->node_count; n++)
    close_node(&classic->nodes[n]);
  classic->reported = NULL;
}

/* Brings the level up to date with the data and the bans. */
static void open_level(Classic *classic) {
  EspSearch *search = classic->search;
  if (esp_search_renew(search) || classic->order == NULL) {
    close_level(classic);
    g_free(classic->order);
    g_clear_pointer(&classic->channels, esp_model_free);
    classic->order = esp_shuffle(search->all->images->shape.images,
                                 &(EspRandom){esp_hash_word(0, search->options.seed)});
    classic->channels = esp_model_new(search->all, NULL);
  }
  const EspGenePool before = classic->pool;
  esp_gene_pool_init(&classic->pool, &search->random, search->favours);
  if (memcmp(before.weights, classic->pool.weights, sizeof before.weights) != 0)
    classic->reported = NULL; /* it may hold what is now banned */
  for (guint n = 0; n < classic->node_count; n++) {
    if (classic->nodes[n].set == NULL)
      open_node(classic, n);
    for (guint i = 0; i < POPULATION; i++)
      esp_genome_purge(&classic->nodes[n].genomes[i], &classic->pool);
  }
}

static gboolean evolve_level(Classic *classic, guint level, GError **error) {
  EspSearch *search = classic->search;
  const double deadline = esp_search_begin_stage(search, level, classic->levels, 1);
  for (;;) {
    open_level(classic);
    if (!evaluate_level(classic, error))
      return FALSE;
    report_best(classic);
    show_leaders(classic);
    if (!esp_search_end_generation(search, DEFAULT_GENERATIONS, deadline))
      return TRUE;
    for (guint n = 0; n < classic->node_count; n++)
      breed_node(classic, &classic->nodes[n]);
  }
}

/* A parent starts from the fitter half of each of its two children. */
static void climb(Classic *classic) {
  classic->node_count /= 2;
  for (gsize n = 0; n < classic->node_count; n++)
    for (gsize child = 0; child < 2; child++)
      memmove(classic->nodes[n].genomes + child * (POPULATION / 2),
              classic->nodes[2 * n + child].genomes, POPULATION / 2 * sizeof(EspGenome));
}

gboolean esp_search_classic(EspSearch *search, GError **error) {
  const gboolean flat = search->options.flat;
  Classic classic = {
      .search = search, .levels = flat ? 1 : LEVELS, .node_count = flat ? 1 : LEAVES};
  esp_gene_pool_init(&classic.pool, &search->random, search->favours);
  for (guint n = 0; n < classic.node_count; n++)
    for (guint i = 0; i < POPULATION; i++)
      classic.nodes[n].genomes[i] = esp_genome_random(&classic.pool);
  esp_showcase_plant_nodes(search, classic.levels, classic.node_count);

  gboolean ok = TRUE;
  for (guint level = 1; ok && level <= classic.levels; level++) {
    ok = evolve_level(&classic, level, error);
    close_level(&classic);
    climb(&classic);
  }
  g_free(classic.order);
  esp_model_free(classic.channels);
  return ok;
}
