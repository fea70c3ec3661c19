/* Editing graphs, parameter values and chains. None of it needs a device. */
#include <math.h>

#include "errors.h"
#include "graph/chain.h"
#include "ops/catalog.h"
#include "support.h"

static EspGraph *parse(const char *chain) {
  g_autoptr(GError) error = NULL;
  EspGraph *graph = esp_chain_parse(chain, esp_operators(), &error);
  g_assert_no_error(error);
  return graph;
}

static void assert_source(const EspGraph *graph, const char *id, guint socket,
                          const char *expected) {
  const EspOutlet source = esp_graph_find(graph, id)->sources[socket];
  g_autofree char *text = source.node != NULL ? esp_outlet_to_text(source) : NULL;
  g_assert_cmpstr(text, ==, expected);
}

static void test_ids(void) {
  g_autoptr(EspGraph) graph = parse("abs | abs");
  g_assert_cmpstr(esp_graph_add(graph, esp_operator("abs"))->id, ==, "abs3");
  const EspNode *second = esp_graph_add(graph, &esp_operator_output);
  g_assert_cmpstr(esp_output_name(second), !=, esp_output_name(esp_graph_find(graph, "output")));
  static const char *const bad[] = {"abs", "", "a.b", "a b"};
  for (gsize i = 0; i < G_N_ELEMENTS(bad); i++)
    g_assert_null(esp_graph_add_named(graph, esp_operator("abs"), bad[i], NULL));
  g_assert_cmpuint(graph->nodes->len, ==, 6);
}

static void test_cycles(void) {
  g_autoptr(EspGraph) graph = parse("gaussian | sobel | mean");
  EspNode *gaussian = esp_graph_find(graph, "gaussian");
  g_autoptr(GError) error = NULL;
  g_assert_false(
      esp_graph_connect((EspOutlet){esp_graph_find(graph, "sobel"), 1}, gaussian, 0, &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_GRAPH);
  esp_assert_contains(error->message, "cycle");
  esp_assert_contains(error->message, "gaussian");
  esp_assert_contains(error->message, "sobel");
  g_assert_false(esp_graph_connect((EspOutlet){gaussian}, gaussian, 0, NULL));
  g_assert_false(esp_graph_connect((EspOutlet){esp_graph_find(graph, "mean")}, gaussian,
                                   ESP_PARAM_SOCKET(0), NULL));
  assert_source(graph, "gaussian", 0, "input");
}

static void test_types(void) {
  g_autoptr(EspGraph) graph = parse("mean | dilate");
  const EspOutlet number = {esp_graph_find(graph, "mean")};
  const EspOutlet image = {esp_graph_find(graph, "input")};
  const EspNode *dilate = esp_graph_find(graph, "dilate");
  g_assert_true(esp_graph_can_connect(number, dilate, ESP_PARAM_SOCKET(0), NULL));
  g_assert_true(esp_graph_can_connect(number, esp_graph_find(graph, "output"), 0, NULL));
  g_assert_false(esp_graph_can_connect(number, dilate, 0, NULL));
  g_assert_false(esp_graph_can_connect(number, dilate, ESP_PARAM_SOCKET(1), NULL));
  g_assert_false(esp_graph_can_connect(image, dilate, ESP_PARAM_SOCKET(0), NULL));
  g_assert_false(esp_graph_can_connect(image, dilate, 1, NULL));
  g_assert_false(esp_graph_can_connect((EspOutlet){image.node, 1}, dilate, 0, NULL));
}

static void test_copy_and_remove(void) {
  g_autoptr(EspGraph) graph = parse("curve 0:1,1:0 | sobel");
  g_autoptr(EspGraph) copy = esp_graph_copy(graph);
  esp_graph_remove(graph, esp_graph_find(graph, "curve"));
  assert_source(graph, "sobel", 0, NULL);
  g_autoptr(GError) error = NULL;
  g_assert_false(esp_graph_check(graph, &error));
  esp_assert_contains(error->message, "sobel");

  g_assert_true(esp_graph_check(copy, NULL));
  g_assert_true(esp_graph_find(copy, "sobel")->sources[0].node == esp_graph_find(copy, "curve"));
  g_assert_cmpfloat(esp_graph_find(copy, "curve")->values[0].curve->values[1], ==, 1);
  esp_graph_remove(copy, esp_graph_find(copy, "output"));
  g_assert_false(esp_graph_check(copy, NULL));
}

static void test_order(void) {
  g_autoptr(EspGraph) graph = parse("range | gaussian | subtract b=input");
  esp_graph_add(graph, esp_operator("abs"));
  g_assert_true(esp_graph_check(graph, NULL));
  g_assert_cmpuint(esp_graph_count_operators(graph), ==, 2);
  EspNode *output = esp_graph_find(graph, "output");
  g_autoptr(GPtrArray) order = esp_graph_sort(&output, 1);
  static const char *const expected[] = {"input", "gaussian", "subtract", "output"};
  g_assert_cmpuint(order->len, ==, G_N_ELEMENTS(expected));
  for (guint i = 0; i < order->len; i++)
    g_assert_cmpstr(((const EspNode *)order->pdata[i])->id, ==, expected[i]);
}

static void test_values(void) {
  static const struct {
    const char *op;
    guint param;
    const char *legal;
    const char *illegal[6];
  } cases[] = {
      {"gaussian", 0, "0.7", {"0", "1e9", "1,5", "nan", ""}},
      {"gaussian", 1, "0", {"2", "-1", "3.5"}},
      {"dilate", 0, "511", {"0", "4", "513"}},
      {"dilate", 1, "disc", {"round", "1", ""}},
      {"curve", 0, "0:1:2,0.5:-3:4", {"", "1", "0:0,0:1", "0:0,1:1:1", "0:inf"}},
      {"output", 0, "Unkraut ä", {"", "..", "a/b"}},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    const EspParam *param = &esp_operator(cases[i].op)->params[cases[i].param];
    g_auto(EspParamValue) value = {0};
    g_assert_true(esp_param_from_text(param, cases[i].legal, &value, NULL));
    for (const char *const *text = cases[i].illegal; *text != NULL; text++) {
      g_autoptr(GError) error = NULL;
      g_assert_false(esp_param_from_text(param, *text, &value, &error));
      g_assert_error(error, ESP_ERROR, ESP_ERROR_VALUE);
      esp_assert_contains(error->message, param->id);
    }
    g_autofree char *again = esp_param_to_text(param, &value);
    g_assert_cmpstr(again, ==, cases[i].legal);
  }
  g_autoptr(EspGraph) graph = parse("gaussian 3");
  g_assert_false(esp_node_set(esp_graph_find(graph, "gaussian"), 0, &(EspParamValue){NAN}, NULL));
  g_assert_cmpfloat(esp_graph_find(graph, "gaussian")->values[0].number, ==, 3);
}

static void test_descriptors(void) {
  for (EspCatalog op = esp_operators(); *op != NULL; op++) {
    g_assert_true(esp_catalog_find(esp_operators(), (*op)->id, NULL) == *op);
    g_assert_true(g_str_has_suffix((*op)->help, "."));
    for (const EspParam *param = (*op)->params; param->id != NULL; param++) {
      g_auto(EspParamValue) initial = esp_param_default(param);
      g_assert_true(esp_param_check(param, &initial, NULL));
      g_assert_cmpfloat(param->slider.minimum, >=, param->legal.minimum);
      g_assert_cmpfloat(param->slider.maximum, <=, param->legal.maximum);
      for (guint i = 0; i < param->evolved.count; i++)
        g_assert_true(esp_param_check(param, &(EspParamValue){param->evolved.values[i]}, NULL));
    }
  }
}

static void test_chain(void) {
  g_autoptr(EspGraph) graph = parse(" gaussian 1.5 7|sobel.y | gaussian sigma = 4 | subtract "
                                    "b=sobel.x | mean | threshold level=mean");
  g_assert_cmpfloat(esp_graph_find(graph, "gaussian")->values[0].number, ==, 1.5);
  g_assert_cmpfloat(esp_graph_find(graph, "gaussian")->values[1].number, ==, 7);
  g_assert_cmpfloat(esp_graph_find(graph, "gaussian2")->values[0].number, ==, 4);
  assert_source(graph, "gaussian2", 0, "sobel.y");
  assert_source(graph, "subtract", 0, "gaussian2");
  assert_source(graph, "subtract", 1, "sobel.x");
  assert_source(graph, "threshold", 0, "subtract");
  assert_source(graph, "threshold", ESP_PARAM_SOCKET(0), "mean");
  assert_source(graph, "output", 0, "threshold");
}

static void test_bad_chains(void) {
  static const char *const cases[][2] = {
      {"", "empty"},
      {"sobel || abs", "Step 2"},
      {"gausian", "“gaussian”"},
      {"gaussian radius=2", "radius"},
      {"gaussian sigma=-1", "sigma"},
      {"negative sobel", "“|”"},
      {"sobel.z", "“z”"},
      {"add b=later | abs", "later"},
      {"add b=add", "cycle"},
      {"output", "output"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
    esp_assert_bad_chain(cases[i][0], cases[i][1]);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/graph/ids", test_ids);
  g_test_add_func("/graph/cycles", test_cycles);
  g_test_add_func("/graph/types", test_types);
  g_test_add_func("/graph/copy-and-remove", test_copy_and_remove);
  g_test_add_func("/graph/order", test_order);
  g_test_add_func("/graph/values", test_values);
  g_test_add_func("/graph/descriptors", test_descriptors);
  g_test_add_func("/graph/chain", test_chain);
  g_test_add_func("/graph/bad-chains", test_bad_chains);
  return g_test_run();
}
