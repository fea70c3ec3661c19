/* Objectives, held-out scores, the baseline, cross-validation, stages and the account. */
#include <math.h>

#include "errors.h"
#include "evolve/folds.h"
#include "evolve/report.h"
#include "graph/chain.h"
#include "ops/catalog.h"
#include "scenes.h"
#include "support.h"

#define QUICK .stages = 2, .generations = 1
#define TWO_STAGES                                                                                 \
  "curve 0:-1,1:1 | vote feature=input points=0:0,0.5:0,0.7:-3,1:-3 | classify -0.5"

static EspGraph *parse(const char *chain) {
  g_autoptr(GError) error = NULL;
  EspGraph *graph = esp_chain_parse(chain, esp_operators(), &error);
  g_assert_no_error(error);
  return graph;
}

/* A picture whose digits are tenths. */
static void add_example(EspDataset *dataset, const char *name, const char *tenths,
                        const char *labels, guint classes) {
  g_autoptr(EspImage) image = esp_test_labels(tenths, 0);
  g_autoptr(EspImage) mask = esp_test_labels(labels, classes);
  for (gsize i = 0; i < esp_image_area(image); i++)
    image->pixels[i] /= 10;
  g_assert_true(esp_dataset_add(dataset, name, image, mask, NULL));
}

static EspConfusion count(const EspGraph *graph, const EspDataset *dataset) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspScore) score = esp_score_graph(runner, graph, dataset, NULL, NULL, NULL, NULL);
  g_assert_nonnull(score);
  return score->pooled;
}

static EspRating *judge(const EspEvolveState *state) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  EspRating *rating = esp_rating_from_search(runner, state->provenance, NULL, NULL);
  g_assert_nonnull(rating);
  return rating;
}

static void assert_says(const EspRating *rating, const char *words) {
  g_autofree char *text = esp_rating_describe(rating);
  esp_assert_contains(text, words);
}

static void assert_near(double actual, double expected) {
  g_assert_cmpfloat_with_epsilon(actual, expected, 1e-6);
}

static void test_objectives(void) {
  g_autoptr(EspImage) result = esp_test_labels("1110000001", 2);
  g_autoptr(EspImage) mask = esp_test_labels("011110000.", 2);
  EspConfusion confusion = {0};
  esp_confusion_count(&confusion, result, mask); /* 2 agreed, 2 missed, 1 false, of 9 */
  assert_near(esp_objective_measure((EspObjective){ESP_OBJECTIVE_DICE}, &confusion), 4.0 / 7);
  assert_near(esp_objective_measure((EspObjective){ESP_OBJECTIVE_IOU}, &confusion), 2.0 / 5);
  assert_near(esp_objective_measure((EspObjective){ESP_OBJECTIVE_ACCURACY}, &confusion), 6.0 / 9);
  assert_near(esp_objective_measure((EspObjective){ESP_OBJECTIVE_TVERSKY, 0.75f}, &confusion),
              2 / (2 + 0.75 * 2 + 0.25 * 1));
  g_assert_false(esp_objective_check((EspObjective){ESP_OBJECTIVE_TVERSKY, 1}, NULL));
}

static void test_weight_raises_recall(gconstpointer data) {
  const EspPreset preset = GPOINTER_TO_UINT(data);
  g_autoptr(EspDataset) dataset = esp_scenes_new(4, 1, 2, 1);
  g_autoptr(EspGraph) start = preset == ESP_PRESET_TUNE ? parse("threshold 0.3") : NULL;
  EspMeasures measures[2];
  for (guint i = 0; i < 2; i++) {
    const EspEvolveOptions options = {.preset = preset,
                                      .stages = preset == ESP_PRESET_STAGED,
                                      .generations = 1,
                                      .start = start,
                                      .objective = {ESP_OBJECTIVE_TVERSKY, i == 0 ? 0.05f : 0.95f}};
    g_autoptr(EspEvolveState) state = esp_scenes_evolve(dataset, &options);
    const EspConfusion confusion = count(state->best, dataset);
    measures[i] = esp_confusion_measure(&confusion);
    /* Whatever the objective, the state reports Dice. */
    const EspProvenance *provenance = state->provenance;
    if (preset != ESP_PRESET_CLASSIC) {
      assert_near(state->validation, esp_scenes_score(provenance->validated, provenance->held));
      assert_near(state->training,
                  esp_scenes_score(state->best, provenance->refitted ? dataset : provenance->kept));
    }
  }
  g_assert_cmpfloat(measures[1].recall, >, measures[0].recall + 0.01);
  g_assert_cmpfloat(measures[1].precision, <, measures[0].precision - 0.01);
}

/* With three classes, the device's counts must tell the background from a confused class. */
static void test_accuracy_threshold(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new(4, 1, 3, 2);
  g_autoptr(EspEvolveState) state =
      esp_scenes_evolve(dataset, &(EspEvolveOptions){QUICK, .objective = {ESP_OBJECTIVE_ACCURACY}});
  const EspConfusion tuned = count(state->best, dataset);
  for (int eighths = -24; eighths <= 24; eighths++) {
    esp_anatomy_find_classify(state->best)->values[0].number = (float)eighths / 8;
    const EspConfusion other = count(state->best, dataset);
    g_assert_cmpfloat(esp_confusion_accuracy(&other), <=, esp_confusion_accuracy(&tuned));
  }
}

static void test_held_out_images(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new(10, 1, 2, 3);
  g_autoptr(EspEvolveState) state = esp_scenes_evolve(dataset, &(EspEvolveOptions){QUICK});
  g_autoptr(EspRating) rating = judge(state);
  g_assert_true(esp_rating_is_unseen(rating));
  g_assert_cmpuint(rating->images->len, ==, 2);
  assert_near(esp_confusion_dice(&rating->pooled.result), state->validation);
  assert_says(rating, "from before the last fit");
  const EspImageScore *images = (const EspImageScore *)rating->images->data;
  g_assert_cmpfloat(esp_confusion_dice(&images[0].counts.result), <=,
                    esp_confusion_dice(&images[1].counts.result));

  /* Spoiling the held-out images changes nothing in the pipeline that is scored. */
  g_autoptr(EspDataset) spoilt = esp_dataset_new();
  for (guint i = 0; i < dataset->examples->len; i++) {
    const EspExample *example = dataset->examples->pdata[i];
    const gboolean held =
        g_str_equal(example->path, images[0].path) || g_str_equal(example->path, images[1].path);
    g_autoptr(EspImage) noise =
        esp_test_noise(example->mask->width, example->mask->height, 1, 8, i);
    esp_dataset_add(spoilt, example->path, held ? noise : example->image, example->mask, NULL);
  }
  g_autoptr(EspEvolveState) other = esp_scenes_evolve(spoilt, &(EspEvolveOptions){QUICK});
  g_autofree char *expected = esp_scenes_text(state->provenance->validated);
  g_autofree char *actual = esp_scenes_text(other->provenance->validated);
  g_assert_cmpstr(actual, ==, expected);
}

static void cancel(const EspEvolveState *state, gpointer cancellable) {
  if (state->best != NULL)
    g_cancellable_cancel(cancellable);
}

static void test_caveats(void) {
  g_autoptr(EspDataset) few = esp_scenes_new(2, 1, 3, 4);
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(GCancellable) stop = g_cancellable_new();
  g_autoptr(EspEvolveState) stopped = esp_evolve(
      runner, few, &(EspEvolveOptions){.stages = 9, .generations = 1}, cancel, stop, stop, NULL);
  g_autoptr(EspRating) stripes = judge(stopped);
  g_assert_cmpint(stripes->basis, ==, ESP_BASIS_STRIPES);
  g_assert_false(stripes->refitted);
  assert_near(esp_confusion_dice(&stripes->pooled.result), stopped->validation);
  assert_says(stripes, "stopped before its end");

  g_autoptr(EspEvolveState) further =
      esp_scenes_evolve(few, &(EspEvolveOptions){QUICK, .start = stopped->best});
  g_autoptr(EspRating) inherited = judge(further);
  g_assert_false(esp_rating_is_unseen(inherited));
  assert_says(inherited, "an existing pipeline");

  g_autoptr(EspEvolveState) classic =
      esp_scenes_evolve(few, &(EspEvolveOptions){ESP_PRESET_CLASSIC, .generations = 1});
  g_autoptr(EspRating) selected = judge(classic);
  g_assert_false(esp_rating_is_unseen(selected));
  assert_says(selected, "holds nothing out");

  g_autoptr(EspDataset) row = esp_dataset_new();
  add_example(row, "row", "11991199", "00110011", 2);
  g_autoptr(EspEvolveState) fitted = esp_scenes_evolve(row, &(EspEvolveOptions){QUICK});
  g_autoptr(EspRating) training = judge(fitted);
  g_assert_false(esp_rating_is_unseen(training));
  assert_says(training, "Nothing could be held out");
}

static void test_baseline(void) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspGraph) graph = parse("threshold 0.5");
  g_autoptr(EspDataset) dark = esp_dataset_new();
  g_autoptr(EspDataset) bright = esp_dataset_new();
  g_autoptr(EspDataset) three = esp_dataset_new();
  add_example(dark, "dark", "1199", "1100", 2);
  add_example(bright, "bright", "11999", "01111", 2);
  add_example(bright, "blank", "11999", ".....", 2);
  add_example(three, "three", "111999", "001222", 3);

  /* The side comes from the training images, though the other would do better here. */
  g_autoptr(EspRating) rating = esp_rating_new(ESP_BASIS_IMAGES);
  g_assert_true(esp_rating_try(rating, runner, graph, dark, bright, NULL, NULL, NULL, NULL));
  g_assert_cmpuint(rating->images->len, ==, 1);
  assert_near(esp_confusion_dice(&rating->pooled.otsu), 2.0 * 1 / (2 + 4));
  assert_near(esp_confusion_dice(&rating->pooled.result), 2.0 * 3 / (3 + 4));

  g_autoptr(EspRating) several = esp_rating_new(ESP_BASIS_GIVEN);
  g_assert_true(esp_rating_try(several, runner, graph, three, three, NULL, NULL, NULL, NULL));
  assert_near(esp_confusion_dice(&several->pooled.otsu), (0 + 1) / 2.0);
  assert_near(esp_confusion_accuracy(&several->pooled.otsu), 5.0 / 6);
  g_autofree char *text = esp_rating_describe_otsu(several);
  esp_assert_contains(text, "the bright side as class 2");
}

static void test_folds(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new(5, 1, 2, 5);
  g_autoptr(EspRunner) runner = esp_test_runner();
  const EspEvolveOptions options = {QUICK, .seed = 3};
  g_autoptr(EspRating) rating =
      esp_cross_validate(runner, dataset, &options, 2, NULL, NULL, NULL, NULL);
  g_assert_cmpuint(rating->images->len, ==, 5);

  /* Each fold is what a person would get by hand. */
  double dice[2];
  g_autoptr(GHashTable) folds = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < rating->images->len; i++) {
    const EspImageScore *image = &g_array_index(rating->images, EspImageScore, i);
    g_assert_true(g_hash_table_insert(folds, image->path, GUINT_TO_POINTER(image->trial)));
  }
  for (guint fold = 0; fold < 2; fold++) {
    g_autoptr(EspDataset) training = esp_dataset_new();
    g_autoptr(EspDataset) scored = esp_dataset_new();
    for (guint i = 0; i < dataset->examples->len; i++) {
      const EspExample *example = dataset->examples->pdata[i];
      const gboolean inside = GPOINTER_TO_UINT(g_hash_table_lookup(folds, example->path)) == fold;
      esp_dataset_add(inside ? scored : training, example->path, example->image, example->mask,
                      NULL);
    }
    g_assert_cmpuint(scored->examples->len, ==, 3 - fold);
    g_autoptr(EspEvolveState) state = esp_scenes_evolve(training, &options);
    dice[fold] = esp_scenes_score(state->best, scored);
  }
  const EspScatter scatter = esp_rating_scatter(rating, FALSE);
  assert_near(scatter.mean, (dice[0] + dice[1]) / 2);
  assert_near(scatter.deviation, fabs(dice[0] - dice[1]) / G_SQRT2);
  assert_near(scatter.least, MIN(dice[0], dice[1]));
}

static void cancel_second_fold(guint fold, double fraction, gpointer cancellable) {
  if (fold == 2)
    g_cancellable_cancel(cancellable);
}

static void test_folds_cut_short(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new(3, 1, 2, 6);
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(GCancellable) stop = g_cancellable_new();
  const EspEvolveOptions options = {QUICK};
  g_autoptr(EspRating) rating =
      esp_cross_validate(runner, dataset, &options, 3, cancel_second_fold, stop, stop, NULL);
  g_assert_cmpuint(rating->trials->len, ==, 1);
  assert_says(rating, "stopped after 1 of the folds");

  g_autoptr(GError) error = NULL;
  g_assert_null(esp_cross_validate(runner, dataset, &options, 3, NULL, NULL, stop, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_clear_error(&error);
  g_assert_false(esp_folds_check(dataset, 4, 0, &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_DATA);

  g_autoptr(EspDataset) lopsided = esp_dataset_new();
  add_example(lopsided, "objects", "19", "01", 2);
  add_example(lopsided, "empty", "11", "00", 2);
  g_assert_false(esp_folds_check(lopsided, 2, 0, NULL));
}

/* The first stage marks all from 0.25 up, and the second takes away what is above about 0.6. */
static void test_stages_and_account(void) {
  g_autoptr(EspGraph) graph = parse(TWO_STAGES);
  g_autoptr(EspDataset) dataset = esp_dataset_new();
  add_example(dataset, "band.png", "1449", "0110", 2);
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspReport) report = esp_report_new(graph, NULL);
  g_assert_true(esp_report_judge(report, runner, dataset, NULL, NULL, NULL, NULL));
  g_assert_true(esp_report_weigh_stages(report, runner, dataset, NULL, NULL, NULL, NULL));
  g_assert_cmpuint(report->stages->len, ==, 2);
  const EspContribution *stages = (const EspContribution *)report->stages->data;
  assert_near(stages[0].so_far, 0.8);  /* 0111 */
  assert_near(stages[0].without, 0.8); /* 1110 */
  assert_near(stages[1].so_far, 1);
  assert_near(stages[1].without, 0.8);

  g_autofree char *text = esp_report_to_text(report);
  esp_assert_contains(text, "does not record how it was obtained");
  esp_assert_contains(text, "Stage 2\n   2. Vote (a curve of 4 points), with Scores from step 1, "
                            "Feature from the image.\n");
  esp_assert_contains(text, "score in step 2 is highest, if that is above -0.5");
  esp_assert_contains(text, "Pipeline: Dice 1.000");
  esp_assert_contains(text, "band.png (1.000)");

  esp_graph_find(report->graph, "vote")->bypassed = TRUE;
  g_autofree char *shorter = esp_report_to_text(report);
  g_assert_null(strstr(shorter, "Vote"));
}

static void test_hand_made_account(void) {
  g_autoptr(EspGraph) graph =
      parse("gaussian 2.5 | subtract b=input | dilate 5 disc | mean | threshold level=mean");
  g_autoptr(EspReport) report = esp_report_new(graph, NULL);
  g_autofree char *text = esp_report_to_text(report);
  esp_assert_contains(text, ": 2.5) of the image.\n");
  esp_assert_contains(text, "2. Subtract, with A from step 1, B from the image.\n");
  esp_assert_contains(text, "3. Dilate (Size: 5, Shape: Disc) of step 2.\n");
  esp_assert_contains(text, "5. Threshold (Level from step 4) of step 3.\n");
  g_assert_null(strstr(text, "Stage"));
  g_assert_false(esp_anatomy_add_probability(graph, NULL));
}

static void test_probability(void) {
  g_autoptr(EspGraph) graph = parse("curve 0:-2:0,1:2:1 | classify");
  g_assert_true(esp_anatomy_add_probability(graph, NULL));
  g_assert_true(esp_anatomy_add_probability(graph, NULL));
  g_autoptr(EspImage) image = esp_test_labels("01", 0);
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(GPtrArray) results = esp_evaluate_graph(runner, graph, image, NULL, NULL);
  g_assert_cmpuint(results->len, ==, 3);
  const EspResult *first = results->pdata[1];
  const EspResult *second = results->pdata[2];
  g_assert_cmpstr(second->name, ==, "probability-2");
  assert_near(first->image->pixels[0], exp(-2) / (1 + exp(-2) + 1));
  assert_near(second->image->pixels[1], exp(1) / (1 + exp(2) + exp(1)));
}

static void test_twin(void) {
  g_autoptr(EspGraph) graph = parse("convolve 1,2,1 | otsu");
  g_autoptr(EspGraph) same = parse("convolve 1,2,1 | otsu");
  g_autoptr(EspGraph) edited = parse("convolve 1,0,1 | otsu");
  g_assert_nonnull(esp_anatomy_find_twin(graph, same));
  g_assert_null(esp_anatomy_find_twin(graph, edited));
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/trust/objectives", test_objectives);
  for (EspPreset preset = ESP_PRESET_STAGED; preset <= ESP_PRESET_TUNE; preset++) {
    g_autofree char *path = g_strconcat("/trust/miss-weight/", esp_preset_name(preset), NULL);
    g_test_add_data_func(path, GUINT_TO_POINTER(preset), test_weight_raises_recall);
  }
  g_test_add_func("/trust/accuracy-threshold", test_accuracy_threshold);
  g_test_add_func("/trust/held-out-images", test_held_out_images);
  g_test_add_func("/trust/caveats", test_caveats);
  g_test_add_func("/trust/baseline", test_baseline);
  g_test_add_func("/trust/folds", test_folds);
  g_test_add_func("/trust/folds-cut-short", test_folds_cut_short);
  g_test_add_func("/trust/stages-and-account", test_stages_and_account);
  g_test_add_func("/trust/hand-made-account", test_hand_made_account);
  g_test_add_func("/trust/probability", test_probability);
  g_test_add_func("/trust/twin", test_twin);
  return g_test_run();
}
