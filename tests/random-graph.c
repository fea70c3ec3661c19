#include "random-graph.h"

#include "graph/lower.h"
#include "ops/catalog.h"
#include "random.h"

#define LARGEST_WHOLE 12 /* of windows, offsets and counts: the references are slow */
#define MOST_GROWTH 3    /* of an image's side */

static const EspOperator *draw_operator(EspRandom *random) {
  EspCatalog catalog = esp_operators();
  guint count = 0;
  while (catalog[count] != NULL)
    count++;
  for (;;) {
    const EspOperator *op = catalog[esp_random_below(random, count)];
    if (op != &esp_operator_input && op != &esp_operator_output)
      return op;
  }
}

static EspNode *draw_node(const EspGraph *graph, guint count, EspRandom *random) {
  const guint recent = esp_random_chance(random, 0.5) ? MIN(count, 3) : count;
  return graph->nodes->pdata[count - 1 - esp_random_below(random, recent)];
}

/* The value may be illegal. */
static float draw_number(const EspParam *param, EspRandom *random) {
  if (param->type == ESP_PARAM_CHOICE) {
    guint count = 0;
    while (param->choices[count].id != NULL)
      count++;
    return (float)esp_random_below(random, count);
  }
  if (param->type != ESP_PARAM_FLOAT)
    return (float)(esp_random_below(random, LARGEST_WHOLE) | (param->type == ESP_PARAM_SIZE));
  const float span = param->slider.maximum - param->slider.minimum;
  const float unit = (float)esp_random_unit(random);
  return param->slider.minimum + span * unit * unit;
}

static void draw_values(EspNode *node, EspRandom *random) {
  static const char *const texts[][2] = {
      [ESP_PARAM_CURVE] = {"0:1,0.4:0.1,1:0.7", "0:0:1:0.5,0.5:1:-1:0,1:0:0.3:1"},
      [ESP_PARAM_MATRIX] = {"0.25,0.5,0.25", "0,0.5,0;-0.5,0.25,0;0,0,0.5"},
  };
  for (guint i = 0; node->op->params[i].id != NULL; i++) {
    const EspParam *param = &node->op->params[i];
    g_auto(EspParamValue) value = {0};
    if (param->type == ESP_PARAM_TEXT || esp_random_chance(random, 0.3))
      continue;
    if (param->type == ESP_PARAM_CURVE || param->type == ESP_PARAM_MATRIX)
      g_assert_true(esp_param_from_text(param, texts[param->type][esp_random_below(random, 2)],
                                        &value, NULL));
    else
      value.number = draw_number(param, random);
    esp_node_set(node, i, &value, NULL);
  }
}

static void draw_wires(const EspGraph *graph, EspNode *node, EspRandom *random) {
  for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++) {
    const EspPort port = esp_operator_get_socket(node->op, socket);
    const gboolean needed = socket < ESP_MAX_INPUTS && !port.optional;
    if (port.id == NULL || (!needed && esp_random_chance(random, 0.5)))
      continue;
    for (guint tries = 0; tries < 12 && node->sources[socket].node == NULL; tries++) {
      EspNode *source = draw_node(graph, graph->nodes->len - 1, random);
      const guint output = esp_random_below(random, esp_operator_count_outputs(source->op));
      esp_graph_connect((EspOutlet){source, output}, node, socket, NULL);
    }
  }
}

/* A twin differs from an earlier node in its values at most, so the two share steps. */
static EspNode *add_node(EspGraph *graph, EspRandom *random) {
  const EspNode *model = draw_node(graph, graph->nodes->len, random);
  const gboolean twin = model->op != &esp_operator_input && esp_random_chance(random, 0.1);
  EspNode *node = esp_graph_add(graph, twin ? model->op : draw_operator(random));
  if (twin) {
    memcpy(node->sources, model->sources, sizeof node->sources);
    for (guint i = 0; node->op->params[i].id != NULL; i++)
      g_assert_true(esp_node_set(node, i, &model->values[i], NULL));
  } else {
    draw_wires(graph, node, random);
  }
  if (!twin || esp_random_chance(random, 0.5))
    draw_values(node, random);
  node->bypassed = esp_operator_can_bypass(node->op) && esp_random_chance(random, 0.08);
  return node;
}

static gboolean fits(EspNode *node, const EspStack *stack) {
  g_autoptr(EspPlan) plan = esp_plan_new();
  EspSignal signal;
  if (!esp_lower_outlets(plan, stack, &(EspOutlet){node}, 1, &signal, NULL))
    return FALSE;
  const EspShape *shape = signal.steps[0]->shape;
  return MAX(shape->max_width, shape->max_height) <=
         MOST_GROWTH * MAX(stack->shape.max_width, stack->shape.max_height);
}

static void add_outputs(EspGraph *graph) {
  g_autoptr(GHashTable) read = g_hash_table_new(NULL, NULL);
  for (guint n = graph->nodes->len; n-- > 0;) {
    EspNode *node = graph->nodes->pdata[n];
    for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++)
      g_hash_table_add(read, node->sources[socket].node);
    if (!g_hash_table_contains(read, node))
      g_assert_true(esp_graph_connect((EspOutlet){node}, esp_graph_add(graph, &esp_operator_output),
                                      0, NULL));
  }
}

EspGraph *esp_test_random_graph(guint64 seed, guint operators, const EspStack *stack) {
  EspRandom random = {esp_hash_word(0, seed)};
  EspGraph *graph = esp_graph_new();
  esp_graph_add(graph, &esp_operator_input);
  while (graph->nodes->len <= operators) {
    EspNode *node = add_node(graph, &random);
    if (!fits(node, stack))
      esp_graph_remove(graph, node);
  }
  add_outputs(graph);
  return graph;
}
