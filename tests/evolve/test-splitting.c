/* The search for objects, on generated discs that touch. */
#include <math.h>

#include "evolve/checkpoint.h"
#include "evolve/folds.h"
#include "evolve/object-trial.h"
#include "evolve/objects.h"
#include "graph/chain.h"
#include "graph/project.h"
#include "ops/catalog.h"
#include "scenes.h"
#include "support.h"

#define QUICK .objects = TRUE, .stages = 3, .generations = 2

static EspScore *score(const EspGraph *graph, const EspDataset *dataset) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(GError) error = NULL;
  g_autofree char *text = esp_scenes_text(graph);
  g_autoptr(EspProject) project = esp_project_from_text(text, -1, NULL, esp_operators(), &error);
  g_assert_no_error(error);
  EspScore *result = esp_score_graph(runner, project->graph, dataset, NULL, NULL, NULL, &error);
  g_assert_no_error(error);
  return result;
}

static double measure_f1(const EspGraph *graph, const EspDataset *dataset) {
  g_autoptr(EspScore) result = score(graph, dataset);
  return esp_matches_measure(&result->pooled_objects).f1;
}

/* It gives objects, and a count that is their number. */
static void assert_counts_objects(const EspGraph *graph, const EspDataset *dataset) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  const EspExample *example = dataset->examples->pdata[0];
  g_autoptr(GPtrArray) results = esp_evaluate_graph(runner, graph, example->image, NULL, NULL);
  g_assert_cmpuint(results->len, ==, 2);
  const EspImage *labels = ((const EspResult *)results->pdata[0])->image;
  g_assert_true(labels->objects);
  EspMatches matches = {0};
  esp_matches_count(&matches, labels->pixels, example->objects, NULL);
  g_assert_cmpfloat(((const EspResult *)results->pdata[1])->number, ==, matches.found);
}

static void test_separates(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new_touching(5, 1);
  g_autoptr(EspDataset) unseen = esp_scenes_new_touching(4, 2);
  g_autoptr(EspImage) blank = esp_image_new(40, 30, 1);
  g_autoptr(EspImage) none = esp_image_new(40, 30, 1);
  g_assert_true(esp_dataset_add(dataset, "empty", blank, none, NULL));
  esp_dataset_use_objects(dataset);
  g_autoptr(EspEvolveState) state = esp_scenes_evolve(dataset, &(EspEvolveOptions){QUICK});
  g_autoptr(EspGraph) plain = esp_chain_parse("gaussian 1 | otsu", esp_operators(), NULL);
  g_assert_cmpfloat(esp_scenes_score(plain, unseen), >, 0.85);
  g_assert_cmpfloat(measure_f1(plain, unseen), <, 0.5);
  g_assert_cmpfloat(measure_f1(state->best, unseen), >, 0.9);
  g_assert_cmpfloat(state->validation_object_f1, >, 0.8);
  g_assert_cmpfloat(state->training_object_f1, ==, measure_f1(state->best, dataset));
  g_assert_cmpfloat(state->training, ==, esp_scenes_score(state->best, dataset));
  assert_counts_objects(state->best, dataset);
}

/* The held-out image alone calls each pair one object. A search that has not seen it splits them,
 * which gives an F1 of at most 2/3 there. */
static void test_holds_out(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new_touching(5, 1);
  g_autoptr(EspSet) all = esp_objects_make_set(dataset);
  g_autoptr(EspSet) kept = NULL;
  g_autoptr(EspSet) held = NULL;
  esp_search_hold_out(&(EspSearch){.all = all}, &kept, &held);
  g_autoptr(EspDataset) merged = esp_dataset_new();
  for (guint i = 0; i < dataset->examples->len; i++) {
    const EspExample *example = dataset->examples->pdata[i];
    const gboolean is_held = example->image == held->images->images->pdata[0];
    g_assert_true(esp_dataset_add(merged, example->path, example->image,
                                  is_held ? example->mask : example->objects, NULL));
  }
  esp_dataset_use_objects(merged);
  g_autoptr(EspEvolveState) state = esp_scenes_evolve(merged, &(EspEvolveOptions){QUICK});
  g_assert_cmpfloat(state->validation_object_f1, <, 0.7);
  g_assert_cmpfloat(state->training_object_f1, >, 0.75);
}

static void test_one_image(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new_touching(1, 1);
  g_autoptr(EspEvolveState) state = esp_scenes_evolve(dataset, &(EspEvolveOptions){QUICK});
  g_assert_cmpfloat(state->training_object_f1, >, 0.8);
  g_assert_false(isnan(state->validation_object_f1));
}

/* Strokes that reach no edge give no example of a boundary. */
static void test_strokes(void) {
  g_autoptr(EspDataset) whole = esp_scenes_new_touching(1, 1);
  const EspExample *example = whole->examples->pdata[0];
  g_autoptr(EspImage) strokes = esp_objects_derive_classes(example->objects);
  for (gsize i = 0; i < esp_image_area(strokes); i++)
    if (strokes->pixels[i] == ESP_OBJECT_BOUNDARY || (strokes->pixels[i] == 0 && i % 12 > 0))
      strokes->pixels[i] = ESP_UNLABELLED;
  g_autoptr(EspDataset) painted = esp_dataset_new();
  g_assert_true(esp_dataset_add(painted, "painted", example->image, strokes, NULL));
  esp_dataset_use_objects(painted);
  g_autoptr(EspEvolveState) state = esp_scenes_evolve(painted, &(EspEvolveOptions){QUICK});
  g_assert_cmpfloat(measure_f1(state->best, whole), >, 0.7);
}

static void test_folds(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new_touching(2, 1);
  g_autoptr(EspRunner) runner = esp_test_runner();
  const EspEvolveOptions options = {.objects = TRUE, .stages = 2, .generations = 1};
  g_autoptr(EspRating) rating =
      esp_cross_validate(runner, dataset, &options, 2, NULL, NULL, NULL, NULL);
  g_assert_cmpfloat(esp_confusion_dice(&rating->pooled.result), >, 0.8);
}

static void test_limits(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new_touching(4, 1);
  const EspFavour bans[] = {{esp_operator("split"), ESP_FAVOUR_BANNED}, {NULL}};
  for (guint limit = 9; limit <= 25; limit += 16) {
    const EspEvolveOptions options = {
        .objects = TRUE, .generations = 1, .max_operators = limit, .favours = bans};
    g_autoptr(EspEvolveState) state = esp_scenes_evolve(dataset, &options);
    g_assert_cmpuint(esp_graph_count_operators(state->best), <=, limit);
    g_assert_null(esp_graph_find(state->best, "split"));
    assert_counts_objects(state->best, dataset);
  }
}

/* The stages leave room for any steps. */
static void test_sizes_of_steps(void) {
  guint most = 0;
  for (guint method = 0; method < ESP_SPLIT_METHODS; method++) {
    EspSplitter splitter = esp_splitter_new(method);
    for (guint gene = 0; gene < ESP_SPLIT_GENES; gene++)
      while (esp_splitter_move(&splitter, gene, 1))
        ;
    g_autoptr(EspGraph) graph = esp_object_trial_make_graph(&splitter);
    g_autofree char *text = esp_scenes_text(graph);
    g_autoptr(EspProject) project = esp_project_from_text(text, -1, NULL, esp_operators(), NULL);
    most = MAX(most, esp_graph_count_operators(project->graph) - 1);
    g_assert_true(esp_splitter_detach(graph).node->op == &esp_operator_input);
    g_assert_cmpuint(graph->nodes->len, ==, 3);
  }
  g_assert_cmpuint(most, ==, ESP_SPLITTER_MOST_OPERATORS);
}

static void stop_at(const EspEvolveState *state, gpointer user_data) {
  if (state->evaluations >= GPOINTER_TO_UINT(user_data))
    g_cancellable_cancel(g_cancellable_get_current());
}

static EspEvolveState *go_on(EspCheckpoint *checkpoint, const EspDataset *dataset, guint stop) {
  g_autofree char *text = esp_journal_to_text(checkpoint->journal);
  esp_journal_free(checkpoint->journal);
  checkpoint->journal = esp_journal_from_text(text);
  EspEvolveOptions options = {QUICK};
  esp_checkpoint_apply(checkpoint, &options);
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  g_cancellable_push_current(cancellable);
  EspEvolveState *state =
      esp_evolve(runner, dataset, &options, stop_at, GUINT_TO_POINTER(stop), cancellable, &error);
  g_cancellable_pop_current(cancellable);
  g_assert_no_error(error);
  esp_checkpoint_advance(checkpoint, state);
  assert_counts_objects(state->best, dataset);
  return state;
}

static void test_stop_and_resume(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new_touching(4, 1);
  g_autoptr(EspEvolveState) unbroken = esp_scenes_evolve(dataset, &(EspEvolveOptions){QUICK});
  g_autoptr(EspCheckpoint) checkpoint = esp_checkpoint_new(NULL);
  const guint all = (guint)unbroken->evaluations;
  const guint stops[] = {1, all / 2, all - 30, all - 2};
  for (gsize i = 0; i < G_N_ELEMENTS(stops); i++) {
    g_autoptr(EspEvolveState) stopped = go_on(checkpoint, dataset, stops[i]);
    g_assert_cmpuint(stopped->evaluations, <, all);
  }
  g_autoptr(EspEvolveState) resumed = go_on(checkpoint, dataset, G_MAXUINT);
  g_autofree char *actual = esp_scenes_text(resumed->best);
  g_autofree char *expected = esp_scenes_text(unbroken->best);
  g_assert_cmpstr(actual, ==, expected);
  g_assert_cmpfloat(resumed->validation_object_f1, ==, unbroken->validation_object_f1);

  /* Another version's journal is of no use, so the search goes on from the best pipeline. */
  checkpoint->revision = 0;
  g_autoptr(EspEvolveState) carried = go_on(checkpoint, dataset, G_MAXUINT);
  g_assert_cmpfloat(carried->training_object_f1, >, 0.9);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/splitting/separates", test_separates);
  g_test_add_func("/splitting/holds-out", test_holds_out);
  g_test_add_func("/splitting/one-image", test_one_image);
  g_test_add_func("/splitting/strokes", test_strokes);
  g_test_add_func("/splitting/folds", test_folds);
  g_test_add_func("/splitting/limits", test_limits);
  g_test_add_func("/splitting/sizes-of-steps", test_sizes_of_steps);
  g_test_add_func("/splitting/stop-and-resume", test_stop_and_resume);
  return g_test_run();
}
