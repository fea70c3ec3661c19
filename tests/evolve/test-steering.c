/* Steering a search from its reports, which makes each case repeatable. */
#include "evolve/breed.h"
#include "evolve/score.h"
#include "graph/chain.h"
#include "ops/catalog.h"
#include "scenes.h"
#include "support.h"

static const EspEvolveOptions staged = {ESP_PRESET_STAGED, 1, .stages = 4, .generations = 3};
static const EspEvolveOptions classic = {ESP_PRESET_CLASSIC, 1, .generations = 6};

typedef struct {
  EspSteering *steering;
  GCancellable *cancellable;
  gint reports;
  EspDataset *dataset; /* to hand over at the fourth report */
  const EspOperator *ban;
  gboolean star;
} Pilot;

static void steer(const EspEvolveState *state, gpointer user_data) {
  Pilot *pilot = user_data;
  g_assert_nonnull(state->best); /* from the first report on */
  if (g_atomic_int_add(&pilot->reports, 1) == 0 && pilot->ban != NULL)
    esp_steering_set_favour(pilot->steering, (EspFavour){pilot->ban, ESP_FAVOUR_BANNED});
  if (pilot->reports == 1 && pilot->star)
    esp_steering_set_starred(pilot->steering, state->leaders->pdata[state->leaders->len - 1], TRUE);
  if (pilot->reports == 4 && pilot->dataset != NULL)
    esp_steering_set_dataset(pilot->steering, g_steal_pointer(&pilot->dataset));
}

static EspEvolveState *fly(Pilot *pilot, const EspDataset *dataset, EspEvolveOptions options) {
  g_autoptr(EspSteering) steering = esp_steering_new();
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(GError) error = NULL;
  options.steering = pilot->steering = steering;
  EspEvolveState *state = esp_evolve(runner, dataset, &options, steer, pilot, NULL, &error);
  g_assert_no_error(error);
  return state;
}

static guint count_nodes(const EspGraph *graph, const EspOperator *op) {
  guint count = 0;
  for (guint n = 0; n < graph->nodes->len; n++)
    count += ((const EspNode *)graph->nodes->pdata[n])->op == op;
  return count;
}

static void assert_image_scores(const EspEvolveState *state, const EspDataset *dataset) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspScore) score = esp_score_graph(runner, state->best, dataset, NULL, NULL, NULL, NULL);
  g_assert_cmpuint(g_hash_table_size(state->image_dice), ==, dataset->examples->len);
  for (guint i = 0; i < dataset->examples->len; i++) {
    const double *dice = g_hash_table_lookup(
        state->image_dice, ((const EspExample *)dataset->examples->pdata[i])->path);
    g_assert_cmpfloat(*dice, ==,
                      esp_confusion_measure(&g_array_index(score->examples, EspConfusion, i)).dice);
  }
}

static void test_watching_changes_nothing(gconstpointer data) {
  const EspEvolveOptions *options = data;
  g_autoptr(EspDataset) dataset = esp_scenes_new(5, 3, 3, 1);
  g_autoptr(EspEvolveState) alone = esp_scenes_evolve(dataset, options);
  g_autoptr(EspEvolveState) watched = fly(&(Pilot){0}, dataset, *options);
  g_autofree char *expected = esp_scenes_text(alone->best);
  g_autofree char *actual = esp_scenes_text(watched->best);
  g_assert_cmpstr(actual, ==, expected);
  g_assert_null(alone->leaders);

  assert_image_scores(watched, dataset);
  g_assert_cmpuint(watched->leaders->len, >, 1);
  g_assert_cmpuint(watched->history->len, >=, watched->leaders->len);
  for (guint i = 0; i < watched->leaders->len; i++) {
    const EspCandidate *candidate = watched->leaders->pdata[i];
    g_assert_cmpuint(candidate->operators, ==, candidate->graph->nodes->len - 2);
    const double dice = esp_scenes_score(candidate->graph, dataset);
    g_assert_cmpfloat(dice, >, MIN(candidate->training, candidate->validation) - 0.1);
    g_assert_cmpfloat(dice, <, MAX(candidate->training, candidate->validation) + 0.1);
  }

  static const int tree[] = {4, 4, 5, 5, 6, 6, -1};
  static const int chain[] = {1, 2, 3, -1};
  g_assert_cmpuint(watched->nodes->len, ==, options == &classic ? 7 : 4);
  for (guint i = 0; i < watched->nodes->len; i++) {
    const EspLearningNode *node = &g_array_index(watched->nodes, EspLearningNode, i);
    g_assert_cmpint(node->parent, ==, options == &classic ? tree[i] : chain[i]);
    g_assert_cmpfloat(node->fraction, ==, 1);
    g_assert_cmpuint(node->images, >, 0);
  }
}

/* Whatever operator the search would have used most, it does without. */
static void test_ban(gconstpointer data) {
  const EspEvolveOptions *options = data;
  g_autoptr(EspDataset) dataset = esp_scenes_new(5, 1, 2, 1);
  g_autoptr(EspEvolveState) unbound = esp_scenes_evolve(dataset, options);
  const EspOperator *favourite = esp_operator("gaussian");
  for (EspCatalog op = esp_operators(); *op != NULL; op++)
    if (esp_preset_uses(options->preset, *op) && *op != esp_operator("add") &&
        count_nodes(unbound->best, *op) > count_nodes(unbound->best, favourite))
      favourite = *op;
  g_assert_cmpuint(count_nodes(unbound->best, favourite), >, 0);
  g_autoptr(EspEvolveState) bound = fly(&(Pilot){.ban = favourite}, dataset, *options);
  g_assert_cmpuint(count_nodes(bound->best, favourite), ==, 0);
}

static void test_ban_everything(gconstpointer data) {
  EspEvolveOptions options = *(const EspEvolveOptions *)data;
  g_autoptr(EspDataset) dataset = esp_scenes_new(5, 3, 2, 1);
  g_autoptr(GArray) bans = g_array_new(TRUE, FALSE, sizeof(EspFavour));
  for (EspCatalog op = esp_operators(); *op != NULL; op++)
    esp_favour_set(bans, (EspFavour){*op, ESP_FAVOUR_BANNED});
  options.favours = (const EspFavour *)bans->data;
  g_autoptr(EspEvolveState) state = fly(&(Pilot){0}, dataset, options);
  g_assert_cmpfloat(esp_scenes_score(state->best, dataset), >, 0.3);
}

static guint count_draws(const EspOperator *op, const GArray *favours) {
  const EspBreeder breeder = {&(EspRandom){1}, .channels = 1, .favours = favours};
  guint count = 0;
  for (guint i = 0; i < 2000; i++)
    count += esp_breed_instruction(&breeder, 1, ESP_SOURCE(0), ESP_SOURCE(0)).op == op;
  return count;
}

static void test_only_if_favoured(void) {
  static const char *const ids[] = {"binomial", "threshold-half", "niblack", "sauvola", "bradley"};
  for (gsize i = 0; i < G_N_ELEMENTS(ids); i++) {
    const EspOperator *op = esp_operator(ids[i]);
    g_autoptr(GArray) favours =
        esp_favour_collect((EspFavour[]){{op, ESP_FAVOUR_FAVOURED}, {NULL}});
    g_assert_true(esp_preset_uses(ESP_PRESET_STAGED, op));
    g_assert_cmpuint(count_draws(op, NULL), ==, 0);
    g_assert_cmpuint(count_draws(op, favours), >, 100);
  }
}

static void test_star(gconstpointer options) {
  g_autoptr(EspDataset) dataset = esp_scenes_new(5, 3, 3, 1);
  g_autoptr(EspEvolveState) plain = esp_scenes_evolve(dataset, options);
  g_autoptr(EspEvolveState) starred =
      fly(&(Pilot){.star = TRUE}, dataset, *(const EspEvolveOptions *)options);
  g_autofree char *without = esp_scenes_text(plain->best);
  g_autofree char *with = esp_scenes_text(starred->best);
  g_assert_cmpstr(with, !=, without);
  g_assert_cmpfloat(esp_scenes_score(starred->best, dataset), >, 0.6);
}

static EspDataset *swap_classes(EspDataset *dataset) {
  for (guint i = 0; i < dataset->examples->len; i++) {
    const EspImage *mask = ((const EspExample *)dataset->examples->pdata[i])->mask;
    for (gsize at = 0; at < esp_image_area(mask); at++)
      mask->pixels[at] = 1 - mask->pixels[at];
  }
  return dataset;
}

static void test_new_masks(gconstpointer data) {
  g_autoptr(EspDataset) first = esp_scenes_new(5, 1, 2, 1);
  Pilot pilot = {.dataset = swap_classes(esp_scenes_new(6, 1, 2, 2))};
  g_autoptr(EspEvolveState) state = fly(&pilot, first, *(const EspEvolveOptions *)data);
  g_autoptr(EspDataset) swapped = swap_classes(esp_scenes_new(6, 1, 2, 2));
  g_assert_cmpuint(state->datasets, ==, 1);
  g_assert_cmpfloat(esp_scenes_score(state->best, swapped), >, 0.95);
  assert_image_scores(state, swapped);
}

static void test_new_class_and_colour(gconstpointer data) {
  EspEvolveOptions options = *(const EspEvolveOptions *)data;
  options.stages = 6;
  g_autoptr(EspDataset) first = esp_scenes_new(5, 1, 2, 1);
  Pilot pilot = {.dataset = esp_scenes_new(8, 3, 3, 2), .star = TRUE};
  g_autoptr(EspEvolveState) state = fly(&pilot, first, options);
  g_autoptr(EspDataset) unseen = esp_scenes_new(4, 3, 3, 3);
  g_assert_cmpfloat(esp_scenes_score(state->best, unseen), >, 0.55); /* one class alone gives 0.5 */
}

static void test_new_masks_while_tuning(void) {
  g_autoptr(EspDataset) first = swap_classes(esp_scenes_new(5, 1, 2, 1));
  g_autoptr(EspGraph) start = esp_chain_parse("gaussian 1 | threshold", esp_operators(), NULL);
  Pilot pilot = {.dataset = esp_scenes_new(5, 1, 2, 1), .star = TRUE};
  g_autoptr(EspEvolveState) state =
      fly(&pilot, first, (EspEvolveOptions){ESP_PRESET_TUNE, .start = start});
  g_autoptr(EspDataset) unseen = esp_scenes_new(4, 1, 2, 3);
  g_assert_cmpfloat(esp_scenes_score(state->best, unseen), >, 0.9);
}

static void pause_at_once(const EspEvolveState *state, gpointer user_data) {
  Pilot *pilot = user_data;
  esp_steering_set_paused(pilot->steering, TRUE);
  g_atomic_int_inc(&pilot->reports);
}

static gpointer run_pausing(gpointer data) {
  Pilot *pilot = data;
  g_autoptr(EspDataset) dataset = esp_scenes_new(5, 1, 2, 1);
  g_autoptr(EspRunner) runner = esp_test_runner();
  EspEvolveOptions options = staged;
  options.steering = pilot->steering;
  return esp_evolve(runner, dataset, &options, pause_at_once, pilot, pilot->cancellable, NULL);
}

/* It pauses itself after each generation, so each resuming buys exactly one more. */
static void test_pause(void) {
  g_autoptr(EspSteering) steering = esp_steering_new();
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  Pilot pilot = {steering, cancellable};
  GThread *thread = g_thread_new("search", run_pausing, &pilot);
  for (int generation = 1; generation <= 3; generation++) {
    while (g_atomic_int_get(&pilot.reports) < generation)
      g_usleep(1000);
    g_usleep(G_USEC_PER_SEC / 5);
    g_assert_cmpint(g_atomic_int_get(&pilot.reports), ==, generation);
    if (generation < 3)
      esp_steering_set_paused(steering, FALSE);
  }
  g_cancellable_cancel(cancellable);
  g_autoptr(EspEvolveState) state = g_thread_join(thread);
  g_assert_cmpuint(state->evaluations, ==, 3 * 32);
  g_assert_nonnull(state->best);
}

static void add_for_both(const char *name, GTestDataFunc test) {
  g_autofree char *for_staged = g_strconcat("/steering/staged/", name, NULL);
  g_autofree char *for_classic = g_strconcat("/steering/classic/", name, NULL);
  g_test_add_data_func(for_staged, &staged, test);
  g_test_add_data_func(for_classic, &classic, test);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  add_for_both("watching-changes-nothing", test_watching_changes_nothing);
  add_for_both("ban", test_ban);
  add_for_both("ban-everything", test_ban_everything);
  add_for_both("star", test_star);
  add_for_both("new-masks", test_new_masks);
  add_for_both("new-class-and-colour", test_new_class_and_colour);
  g_test_add_func("/steering/new-masks-while-tuning", test_new_masks_while_tuning);
  g_test_add_func("/steering/only-if-favoured", test_only_if_favoured);
  g_test_add_func("/steering/pause", test_pause);
  return g_test_run();
}
