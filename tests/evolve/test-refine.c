/* Going on from a given pipeline: tuning it, evolving it, and breeding from it without masks. */
#include "errors.h"
#include "evolve/choose.h"
#include "evolve/mutate.h"
#include "graph/chain.h"
#include "graph/evaluate.h"
#include "ops/catalog.h"
#include "scenes.h"
#include "support.h"

static EspGraph *parse(const char *chain) {
  EspGraph *graph = esp_chain_parse(chain, esp_operators(), NULL);
  g_assert_nonnull(graph);
  return graph;
}

static gboolean is_in_use(const EspGraph *graph, const char *id) {
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(graph);
  g_autoptr(GPtrArray) live = esp_graph_sort((EspNode **)outputs->pdata, outputs->len);
  return g_ptr_array_find(live, esp_graph_find(graph, id), NULL);
}

static void assert_untouched(const EspGraph *graph, const EspGraph *start, const char *id) {
  const EspNode *before = esp_graph_find(start, id);
  const EspNode *node = esp_graph_find(graph, id);
  g_assert_true(node != NULL && node->op == before->op && node->locked == before->locked);
  g_assert_cmpfloat(node->x, ==, before->x);
  for (guint i = 0; node->op->params[i].id != NULL; i++) {
    g_autofree char *is = esp_param_to_text(&node->op->params[i], &node->values[i]);
    g_autofree char *was = esp_param_to_text(&node->op->params[i], &before->values[i]);
    g_assert_cmpstr(is, ==, was);
  }
}

static void test_tune(void) {
  g_autoptr(EspDataset) seen = esp_scenes_new(5, 3, 2, 1);
  g_autoptr(EspDataset) unseen = esp_scenes_new(4, 3, 2, 2);
  g_autoptr(EspGraph) start = parse("channel blue | gaussian 0.5 | dilate 1 | threshold 0.9");
  esp_graph_find(start, "dilate")->locked = TRUE;
  g_autoptr(EspEvolveState) state =
      esp_scenes_evolve(seen, &(EspEvolveOptions){ESP_PRESET_TUNE, .start = start});
  g_assert_cmpfloat(esp_scenes_score(start, unseen), <, 0.1);
  g_assert_cmpfloat(esp_scenes_score(state->best, unseen), >, 0.93);

  assert_untouched(state->best, start, "dilate");
  g_assert_cmpuint(state->best->nodes->len, ==, start->nodes->len);
  for (guint n = 1; n < start->nodes->len; n++) {
    const EspNode *node = state->best->nodes->pdata[n];
    g_assert_true(node->op == ((const EspNode *)start->nodes->pdata[n])->op);
    g_assert_true(node->sources[0].node == state->best->nodes->pdata[n - 1]);
  }
}

/* A wire into B replaces the value of `add`, but no parameter of `blend`. */
static void test_two_inputs(void) {
  static const char *const ids[] = {"add", "blend"};
  for (guint i = 0; i < G_N_ELEMENTS(ids); i++) {
    g_autoptr(EspGraph) graph = esp_graph_new();
    const EspOutlet input = {esp_graph_add(graph, &esp_operator_input)};
    EspNode *node = esp_graph_add(graph, esp_operator(ids[i]));
    EspNode *output = esp_graph_add(graph, &esp_operator_output);
    g_assert_true(esp_graph_connect(input, node, 0, NULL));
    g_assert_true(esp_graph_connect(input, node, 1, NULL));
    g_assert_true(esp_graph_connect((EspOutlet){node}, output, 0, NULL));
    g_assert_cmpint(esp_mutate_value(&(EspBreeder){&(EspRandom){1}}, output), ==, i == 1);
  }
}

static void test_nothing_to_tune(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new(2, 1, 2, 1);
  g_autoptr(EspGraph) start = parse("gaussian | negative");
  esp_graph_find(start, "gaussian")->locked = TRUE;
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_evolve(runner, dataset, &(EspEvolveOptions){ESP_PRESET_TUNE, .start = start},
                           NULL, NULL, NULL, &error));
  esp_assert_contains(error->message, "nothing to tune");
}

typedef struct {
  const char *name;
  const char *chain;
  const char *locked;
  guint channels;
  guint classes;
  guint stages;
} Start;

static const Start starts[] = {
    {"inverted", "average 5 | negative | threshold 0.1", "negative", 1, 2, 1},
    {"locked-end", "median | threshold 0.3", "threshold", 1, 2, 4},
    {"colour-picture", "gaussian 1.3", "gaussian", 3, 2, 4},
    {"more-classes", "gaussian 1.3 | otsu", "gaussian", 3, 3, 6},
    {"driven", "gaussian 1.3 | mean | threshold level=mean", "mean", 1, 2, 4},
    {"objects", "gaussian 1.3 | otsu | components", "components", 1, 2, 1},
    {"too-few-scores", "gaussian 1.3 | subtract 0.3 | classify", "gaussian", 1, 3, 5},
};

static void test_from_hand_made(gconstpointer data) {
  const Start *given = data;
  g_autoptr(EspDataset) seen = esp_scenes_new(6, given->channels, given->classes, 1);
  g_autoptr(EspDataset) unseen = esp_scenes_new(4, given->channels, given->classes, 2);
  g_autoptr(EspGraph) start = parse(given->chain);
  EspNode *locked = esp_graph_find(start, given->locked);
  locked->locked = locked->placed = TRUE;
  locked->x = 123;
  esp_graph_add_named(start, esp_operator("sobel"), "sketch", NULL);

  g_autoptr(EspEvolveState) state = esp_scenes_evolve(
      seen, &(EspEvolveOptions){.stages = given->stages, .generations = 5, .start = start});
  g_assert_cmpfloat(esp_scenes_score(state->best, unseen), >, 0.88);
  assert_untouched(state->best, start, given->locked);
  assert_untouched(state->best, start, "sketch");
  g_assert_true(is_in_use(state->best, given->locked));
  g_assert_cmpuint(esp_graph_count_operators(state->best), ==, state->best->nodes->len - 3);
}

static void test_from_evolved(gconstpointer data) {
  const guint classes = GPOINTER_TO_UINT(data);
  g_autoptr(EspDataset) seen = esp_scenes_new(6, 3, classes, 1);
  g_autoptr(EspEvolveState) first =
      esp_scenes_evolve(seen, &(EspEvolveOptions){.stages = 2, .generations = 1});
  esp_graph_find(first->best, "curve")->locked = TRUE;
  esp_graph_find(first->best, "classify")->locked = TRUE;
  g_autoptr(EspEvolveState) second = esp_scenes_evolve(
      seen, &(EspEvolveOptions){.stages = 4, .generations = 3, .start = first->best});
  assert_untouched(second->best, first->best, "curve");
  assert_untouched(second->best, first->best, "classify");
  g_assert_true(is_in_use(second->best, "curve") && is_in_use(second->best, "classify"));
  g_assert_cmpfloat(esp_scenes_score(second->best, seen), ==, second->training);
  g_assert_cmpfloat(second->training, >, first->training);
}

static void test_resume(void) {
  g_autoptr(EspDataset) seen = esp_scenes_new(6, 1, 2, 1);
  g_autoptr(EspEvolveState) first =
      esp_scenes_evolve(seen, &(EspEvolveOptions){.stages = 2, .generations = 1});
  g_autoptr(EspEvolveState) second = esp_scenes_evolve(
      seen,
      &(EspEvolveOptions){.stages = 4, .generations = 2, .start = first->best, .stages_done = 2});
  g_assert_cmpuint(second->evaluations, ==, 2 * 2 * 32);
  for (guint n = 0; n < first->best->nodes->len; n++) {
    const EspNode *node = first->best->nodes->pdata[n];
    if (node->op != esp_operator("classify"))
      assert_untouched(second->best, first->best, node->id);
  }
  g_assert_cmpstr(esp_graph_find(second->best, "vote2")->group, ==, "Stage 3");
  g_assert_cmpfloat(second->training, >, first->training);
}

static EspImage *run(EspRunner *runner, const EspGraph *graph, EspImage *image) {
  g_autoptr(GPtrArray) results = esp_evaluate_graph(runner, graph, image, NULL, NULL);
  return esp_image_ref(((EspResult *)results->pdata[0])->image);
}

/* Most pixels can be seen from 0 to 1, and they do not all look alike. */
static void assert_visible(const EspImage *image) {
  const gsize samples = esp_image_area(image) * image->channels;
  gsize inside = 0;
  EspRange range = {1, 0};
  for (gsize i = 0; i < samples; i++) {
    inside += image->pixels[i] >= 0 && image->pixels[i] <= 1;
    range = (EspRange){MIN(range.minimum, image->pixels[i]), MAX(range.maximum, image->pixels[i])};
  }
  g_assert_cmpuint(inside, >, samples * 9 / 10);
  g_assert_cmpfloat(range.maximum - range.minimum, >, 0.4);
}

static void test_choose(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new(1, 3, 2, 1);
  EspImage *image = ((EspExample *)dataset->examples->pdata[0])->image;
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspGraph) start = parse("average 3");
  esp_graph_find(start, "average")->locked = TRUE;
  const EspFavour bans[] = {{esp_operator("gaussian"), ESP_FAVOUR_BANNED}, {NULL}};
  g_autoptr(GPtrArray) parents = g_ptr_array_new_with_free_func((GDestroyNotify)esp_graph_free);
  g_ptr_array_add(parents, esp_graph_copy(start));
  for (guint generation = 0; generation < 4; generation++) {
    g_autoptr(GPtrArray) litter =
        esp_choose_breed(runner, parents, image, 9, bans, generation, NULL, NULL);
    g_assert_cmpuint(litter->len, ==, 9);
    g_autoptr(GHashTable) digests = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_ptr_array_set_size(parents, 0);
    for (guint i = 0; i < litter->len; i++) {
      const EspGraph *graph = ((const EspCandidate *)litter->pdata[i])->graph;
      g_autoptr(EspImage) result = run(runner, graph, image);
      assert_visible(result);
      g_assert_true(g_hash_table_add(
          digests, g_compute_checksum_for_data(G_CHECKSUM_MD5, (const guchar *)result->pixels,
                                               esp_image_area(result) * sizeof(float))));
      assert_untouched(graph, start, "average");
      g_assert_true(is_in_use(graph, "average"));
      g_assert_null(esp_graph_find(graph, "gaussian"));
      if (i < 2)
        g_ptr_array_add(parents, esp_graph_copy(graph));
    }
  }
}

static void test_choose_keeps_the_classes(void) {
  g_autoptr(EspImage) image = esp_test_noise(60, 50, 3, 8, 1);
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(GPtrArray) parents = g_ptr_array_new_with_free_func((GDestroyNotify)esp_graph_free);
  g_ptr_array_add(parents, parse("luma | local-contrast | classify"));
  g_autoptr(GPtrArray) litter = esp_choose_breed(runner, parents, image, 30, NULL, 0, NULL, NULL);
  for (guint i = 0; i < litter->len; i++) {
    g_autoptr(EspImage) labels =
        run(runner, ((const EspCandidate *)litter->pdata[i])->graph, image);
    g_assert_cmpuint(labels->classes, ==, 2);
  }
}

static void test_choose_on_a_flat_image(void) {
  g_autoptr(EspImage) image = esp_image_new(20, 20, 1);
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(GPtrArray) parents = g_ptr_array_new_with_free_func((GDestroyNotify)esp_graph_free);
  g_ptr_array_add(parents, parse("luma"));
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_choose_breed(runner, parents, image, 2, NULL, 0, NULL, &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_DATA);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/refine/two-inputs", test_two_inputs);
  g_test_add_func("/refine/tune", test_tune);
  g_test_add_func("/refine/nothing-to-tune", test_nothing_to_tune);
  for (gsize i = 0; i < G_N_ELEMENTS(starts); i++) {
    g_autofree char *path = g_strconcat("/refine/from-hand-made/", starts[i].name, NULL);
    g_test_add_data_func(path, &starts[i], test_from_hand_made);
  }
  g_test_add_data_func("/refine/from-evolved/two", GUINT_TO_POINTER(2), test_from_evolved);
  g_test_add_data_func("/refine/from-evolved/three", GUINT_TO_POINTER(3), test_from_evolved);
  g_test_add_func("/refine/resume", test_resume);
  g_test_add_func("/refine/choose", test_choose);
  g_test_add_func("/refine/choose-keeps-the-classes", test_choose_keeps_the_classes);
  g_test_add_func("/refine/choose-on-a-flat-image", test_choose_on_a_flat_image);
  return g_test_run();
}
