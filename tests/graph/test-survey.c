/* Thumbnails, times and problems of single nodes. */
#include "graph/chain.h"
#include "graph/survey.h"
#include "graph/tiler.h"
#include "ops/catalog.h"
#include "support.h"

static EspGraphSurvey *begin(const char *chain, EspImage *image, EspGraph **graph) {
  g_autoptr(GError) error = NULL;
  g_autoptr(EspRunner) runner = esp_test_runner();
  *graph = esp_chain_parse(chain, esp_operators(), &error);
  g_assert_no_error(error);
  EspGraphSurvey *survey = esp_graph_survey_new(esp_runner_get_device(runner), &error);
  g_assert_no_error(error);
  esp_graph_survey_begin(survey, *graph, image);
  return survey;
}

static void look(EspGraphSurvey *survey, const EspGraph *graph, const char *id, EspGlance *glance) {
  g_autoptr(GError) error = NULL;
  esp_graph_survey_look(survey, esp_graph_find(graph, id), glance, NULL, &error);
  g_assert_no_error(error);
}

static void test_thumbnail(void) {
  const guint width = 3 * ESP_THUMBNAIL_SIDE;
  g_autoptr(EspImage) image = esp_test_noise(width, 3 * 37, 3, 8, 1);
  g_autoptr(EspGraph) graph = NULL;
  g_autoptr(EspGraphSurvey) survey = begin("negative", image, &graph);
  g_auto(EspGlance) glance = {0};
  look(survey, graph, "output", &glance);
  g_assert_cmpuint(glance.width, ==, width);
  g_assert_cmpuint(glance.thumbnail->width, ==, ESP_THUMBNAIL_SIDE);
  g_assert_cmpuint(glance.thumbnail->height, ==, 37);
  for (guint c = 0; c < 3; c++) {
    for (gsize i = 0; i < esp_image_area(glance.thumbnail); i++) {
      const float *cell = esp_image_plane(image, c) + i / ESP_THUMBNAIL_SIDE * 3 * width +
                          i % ESP_THUMBNAIL_SIDE * 3;
      float sum = 0;
      for (guint k = 0; k < 9; k++)
        sum += 1 - cell[k / 3 * width + k % 3];
      g_assert_cmpfloat_with_epsilon(esp_image_plane(glance.thumbnail, c)[i], sum / 9, 1e-5f);
    }
  }
  g_assert_cmpfloat(esp_graph_survey_get_seconds(survey, esp_graph_find(graph, "negative")), >, 0);
  g_assert_cmpfloat(esp_graph_survey_get_seconds(survey, esp_graph_find(graph, "output")), ==, 0);
}

static void test_labels_stay_whole(void) {
  g_autoptr(EspImage) image = esp_test_noise(301, 203, 1, 8, 2);
  g_autoptr(EspGraph) graph = NULL;
  g_autoptr(EspGraphSurvey) survey = begin("classify", image, &graph);
  g_auto(EspGlance) glance = {0};
  look(survey, graph, "classify", &glance);
  g_assert_cmpuint(glance.thumbnail->classes, ==, 2);
  for (gsize i = 0; i < esp_image_area(glance.thumbnail); i++)
    g_assert_true(glance.thumbnail->pixels[i] == 0 || glance.thumbnail->pixels[i] == 1);
}

static void test_problem(void) {
  g_autoptr(EspImage) image = esp_test_noise(40, 30, 1, 8, 3);
  g_autoptr(EspGraph) graph = NULL;
  g_autoptr(EspGraphSurvey) survey =
      begin("crop width=9 | subtract b=input | negative", image, &graph);
  esp_assert_contains(esp_graph_survey_get_problem(survey, esp_graph_find(graph, "subtract")),
                      "differ in size");
  g_assert_null(esp_graph_survey_get_problem(survey, esp_graph_find(graph, "negative")));
  g_assert_false(esp_graph_survey_has_result(survey, esp_graph_find(graph, "negative")));
  g_auto(EspGlance) glance = {0};
  look(survey, graph, "crop", &glance);
  g_assert_cmpuint(glance.thumbnail->width, ==, 9);
}

static void test_table(void) {
  g_autoptr(EspImage) image = esp_image_new(40, 30, 1);
  image->pixels[0] = image->pixels[5] = image->pixels[500] = 1;
  g_autoptr(EspGraph) graph = NULL;
  g_autoptr(EspGraphSurvey) survey = begin("components | measure", image, &graph);
  g_auto(EspGlance) glance = {0};
  look(survey, graph, "measure", &glance);
  g_assert_true(glance.type == ESP_PORT_TABLE && glance.counted);
  g_assert_cmpfloat(glance.number, ==, 3);
  g_assert_cmpfloat(esp_graph_survey_get_seconds(survey, esp_graph_find(graph, "measure")), >, 0);
}

static void test_too_large(void) {
  g_autoptr(EspImage) image = esp_test_noise(37, 21, 1, 8, 1);
  g_autoptr(EspGraph) graph = NULL;
  g_autoptr(EspGraphSurvey) survey = begin("negative", image, &graph);
  g_auto(EspGlance) glance = {0};
  esp_tiler_force(1 << 16);
  look(survey, graph, "output", &glance);
  esp_tiler_force(0);
  g_assert_true(glance.too_large);
  g_assert_null(glance.thumbnail);
  g_assert_cmpfloat(esp_graph_survey_get_seconds(survey, esp_graph_find(graph, "negative")), ==, 0);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/survey/thumbnail", test_thumbnail);
  g_test_add_func("/survey/labels-stay-whole", test_labels_stay_whole);
  g_test_add_func("/survey/problem", test_problem);
  g_test_add_func("/survey/table", test_table);
  g_test_add_func("/survey/too-large", test_too_large);
  return g_test_run();
}
