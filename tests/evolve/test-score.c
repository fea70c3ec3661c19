/* Scores against fractions that were worked out from the pixels shown. */
#include "errors.h"
#include "evolve/score.h"
#include "graph/chain.h"
#include "ops/catalog.h"
#include "support.h"

static EspConfusion count(const char *result_rows, const char *mask_rows, guint classes) {
  g_autoptr(EspImage) result = esp_test_labels(result_rows, classes);
  g_autoptr(EspImage) mask = esp_test_labels(mask_rows, classes);
  EspConfusion confusion = {0};
  esp_confusion_count(&confusion, result, mask);
  return confusion;
}

static void assert_measures(EspMeasures actual, EspMeasures expected) {
  g_assert_cmpfloat_with_epsilon(actual.dice, expected.dice, 1e-12);
  g_assert_cmpfloat_with_epsilon(actual.iou, expected.iou, 1e-12);
  g_assert_cmpfloat_with_epsilon(actual.precision, expected.precision, 1e-12);
  g_assert_cmpfloat_with_epsilon(actual.recall, expected.recall, 1e-12);
}

static void test_two_classes(void) {
  const EspConfusion confusion = count("1110001", "011110.", 2);
  assert_measures(esp_confusion_measure(&confusion), (EspMeasures){4.0 / 7, 2.0 / 5, 2.0 / 3, 0.5});
}

static void test_mean_over_classes(void) {
  const EspConfusion confusion = count("01333", "01133", 4);
  assert_measures(esp_confusion_measure_class(&confusion, 1), (EspMeasures){2.0 / 3, 0.5, 1, 0.5});
  assert_measures(esp_confusion_measure(&confusion),
                  (EspMeasures){11.0 / 15, 7.0 / 12, 5.0 / 6, 0.75});
}

static void test_empty(void) {
  const EspConfusion agreed = count("00", "00", 2);
  const EspConfusion missed = count("00", "01", 2);
  const EspConfusion imagined = count("01", "00", 2);
  assert_measures(esp_confusion_measure(&agreed), (EspMeasures){1, 1, 1, 1});
  assert_measures(esp_confusion_measure(&missed), (EspMeasures){0});
  assert_measures(esp_confusion_measure(&imagined), (EspMeasures){0});
}

static void add_example(EspDataset *dataset, const char *digits, const char *mask_rows) {
  g_autoptr(EspImage) image = esp_test_labels(digits, 0);
  g_autoptr(EspImage) mask = esp_test_labels(mask_rows, 2);
  g_assert_true(esp_dataset_add(dataset, digits, image, mask, NULL));
}

static void test_graph(void) {
  g_autoptr(EspDataset) dataset = esp_dataset_new();
  add_example(dataset, "0349", "0011");
  add_example(dataset, "90", "01");
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspGraph) graph = esp_chain_parse("divide 8", esp_operators(), NULL);
  g_autoptr(GError) error = NULL;
  g_autoptr(EspScore) score = esp_score_graph(runner, graph, dataset, NULL, NULL, NULL, &error);
  g_assert_no_error(error);
  g_assert_cmpfloat(esp_confusion_measure(&g_array_index(score->examples, EspConfusion, 0)).dice,
                    ==, 1);
  g_assert_cmpfloat(esp_confusion_measure(&g_array_index(score->examples, EspConfusion, 1)).dice,
                    ==, 0);
  assert_measures(esp_confusion_measure(&score->pooled),
                  (EspMeasures){2.0 / 3, 0.5, 2.0 / 3, 2.0 / 3});

  g_autoptr(EspGraph) number = esp_chain_parse("mean", esp_operators(), NULL);
  g_assert_null(esp_score_graph(runner, number, dataset, NULL, NULL, NULL, &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_GRAPH);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/score/two-classes", test_two_classes);
  g_test_add_func("/score/mean-over-classes", test_mean_over_classes);
  g_test_add_func("/score/empty", test_empty);
  g_test_add_func("/score/graph", test_graph);
  return g_test_run();
}
