/* Random graphs against the references. A threshold turns the least rounding into a whole step, so
 * each node's reference is fed what the device made of the node's sources. `-m thorough` tries
 * twenty times as many graphs. */
#include <math.h>

#include "graph/chain.h"
#include "graph/lower.h"
#include "ops/catalog.h"
#include "random-graph.h"
#include "random.h"
#include "reference/compare.h"
#include "support.h"

#define GRAPHS 150
#define OPERATORS 14
#define TIGHT_BUDGET 65536 /* bytes: a few planes, so that results are dropped and made again */

/* The references' tolerances are for inputs up to 1, and rounding grows with the input. Beyond this
 * size a result need only be finite. */
#define LARGEST_TAME 4.0

typedef struct {
  guint64 seed;
  EspStack *stack;
  EspGraph *graph;
} Case;

static void case_clear(Case *c) {
  esp_graph_free(c->graph);
  esp_stack_free(c->stack);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Case, case_clear)

static guint count_graphs(void) {
  return g_test_thorough() ? 20 * GRAPHS : GRAPHS;
}

static Case make_case(guint64 seed, guint images) {
  EspRandom random = {seed};
  EspStack *stack = esp_stack_new();
  const guint channels = esp_random_chance(&random, 0.5) ? 3 : 1;
  for (guint i = 0; i < images; i++) {
    const guint width = 1 + esp_random_below(&random, 45);
    const guint height = 1 + esp_random_below(&random, 37);
    g_autoptr(EspImage) image = esp_test_noise(width, height, channels, 8, seed * images + i);
    esp_stack_append(stack, image);
  }
  return (Case){seed, stack, esp_test_random_graph(seed, OPERATORS, stack)};
}

static void report(const Case *c, EspOutlet outlet, const char *fault) {
  g_autofree char *name = esp_outlet_to_text(outlet);
  g_autoptr(GString) call = g_string_new(NULL);
  for (guint i = 0; outlet.node->op->params[i].id != NULL; i++) {
    g_autofree char *text = esp_param_to_text(&outlet.node->op->params[i], &outlet.node->values[i]);
    const EspNode *driver = outlet.node->sources[ESP_PARAM_SOCKET(i)].node;
    g_string_append_printf(call, " %s", driver != NULL ? driver->id : text);
  }
  g_test_message("Graph %u, %s%s, after %s: %s", (guint)c->seed, name, call->str,
                 outlet.node->sources[0].node->id, fault);
  g_test_fail();
}

static EspResult *evaluate(EspRunner *runner, EspOutlet outlet, EspImage *image) {
  g_autoptr(GError) error = NULL;
  EspResult *result = esp_evaluate_outlet(runner, outlet, image, NULL, &error);
  g_assert_no_error(error);
  return result;
}

/* The luma is the device's too, since a mask may turn on its last bit. */
static GPtrArray *evaluate_input(EspRunner *runner, const EspNode *node, guint input,
                                 EspImage *image) {
  if (node->sources[input].node == NULL)
    return NULL;
  g_autoptr(EspResult) result = evaluate(runner, node->sources[input], image);
  if (node->op->channels != ESP_CHANNELS_LUMA || node->op == esp_operator("luma") ||
      node->bypassed || result->image->channels == 1)
    return esp_result_to_planes(result);
  g_autoptr(EspGraph) graph = esp_chain_parse("luma", esp_operators(), NULL);
  g_autoptr(EspResult) luma = evaluate(runner, (EspOutlet){graph->nodes->pdata[1]}, result->image);
  return esp_result_to_planes(luma);
}

/* The largest magnitude, and at least 1. */
static double find_scale(const GPtrArray *planes) {
  double scale = 1;
  for (guint c = 0; planes != NULL && c < planes->len; c++) {
    const EspPlane *plane = planes->pdata[c];
    for (int i = 0; !plane->objects && i < esp_plane_area(plane); i++)
      scale = fmax(scale, fabs(plane->values[i]));
  }
  return scale;
}

/* A wired number is brought into the legal range, and a size is made odd. */
static void find_values(EspRunner *runner, const EspNode *node, EspImage *image,
                        EspParamValue *values) {
  memcpy(values, node->values, sizeof node->values);
  for (guint i = 0; node->op->params[i].id != NULL; i++) {
    const EspParam *param = &node->op->params[i];
    if (node->sources[ESP_PARAM_SOCKET(i)].node == NULL)
      continue;
    g_autoptr(EspResult) driver = evaluate(runner, node->sources[ESP_PARAM_SOCKET(i)], image);
    const float number = CLAMP(driver->number, param->legal.minimum, param->legal.maximum);
    values[i].number =
        param->type == ESP_PARAM_SIZE && number > 0 ? 2 * floorf(number / 2) + 1 : number;
  }
}

/* Returns whether the node was held to its reference, and not only to being finite. */
static gboolean check_node(EspRunner *runner, const Case *c, EspNode *node) {
  EspImage *image = c->stack->images->pdata[0];
  g_autoptr(GPtrArray) first = evaluate_input(runner, node, 0, image);
  g_autoptr(GPtrArray) second = evaluate_input(runner, node, 1, image);
  g_autoptr(GPtrArray) third = evaluate_input(runner, node, 2, image);
  const double scale = fmax(find_scale(first), fmax(find_scale(second), find_scale(third)));
  const double tolerance = esp_reference_find(node->op->id)->tolerance * scale;
  const gboolean tame = scale <= LARGEST_TAME;
  GPtrArray *expected[ESP_MAX_OUTPUTS];
  for (guint port = 0; port < ESP_MAX_OUTPUTS; port++)
    expected[port] = esp_planes_new();
  EspParamValue values[ESP_MAX_PARAMS];
  find_values(runner, node, image, values);
  if (tame)
    esp_reference_run(node->op, values, (const GPtrArray *[]){first, second, third}, expected);

  for (guint port = 0; node->op->outputs[port].id != NULL; port++) {
    g_autoptr(EspResult) result = evaluate(runner, (EspOutlet){node, port}, image);
    g_autofree char *fault =
        node->bypassed && result->type != ESP_PORT_NUMBER
            ? esp_result_find_fault(result, first, 0)
            : esp_result_find_fault(result, tame ? expected[port] : NULL, tolerance);
    if (fault != NULL)
      report(c, (EspOutlet){node, port}, fault);
  }
  for (guint port = 0; port < ESP_MAX_OUTPUTS; port++)
    g_ptr_array_unref(expected[port]);
  return tame;
}

static void test_references(void) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  guint held = 0;
  for (guint seed = 0; seed < count_graphs(); seed++) {
    g_auto(Case) c = make_case(seed, 1);
    /* The whole graph runs first, so the nodes' results are those of its shared launches. */
    g_autoptr(GPtrArray) results =
        esp_evaluate_graph(runner, c.graph, c.stack->images->pdata[0], NULL, NULL);
    g_assert_nonnull(results);
    for (guint n = 1; n <= OPERATORS; n++)
      held += check_node(runner, &c, c.graph->nodes->pdata[n]);
  }
  g_test_message("%u of %u nodes were held to their references", held, count_graphs() * OPERATORS);
  g_assert_cmpuint(held, >, count_graphs() * OPERATORS * 3 / 4);
}

static void compare_with_single(EspRunner *runner, const Case *c, EspOutlet outlet, guint channel,
                                const float *stacked) {
  for (guint i = 0; i < c->stack->images->len; i++) {
    g_autoptr(EspResult) alone = evaluate(runner, outlet, c->stack->images->pdata[i]);
    const gsize length = alone->image != NULL ? esp_image_area(alone->image) : 1;
    const void *own =
        alone->image != NULL ? esp_image_plane(alone->image, channel) : &alone->number;
    if (memcmp((const void *)stacked, own, length * sizeof *stacked) != 0)
      report(c, outlet, "it differs in a stack");
    stacked += length;
  }
}

/* All nodes at once on a stack of mixed sizes, in a cache that is too small for them, give the bits
 * that each node gives on each image alone. A table stands for its count. */
static void test_stacks(void) {
  g_autoptr(EspRunner) tight = esp_test_runner();
  g_autoptr(EspRunner) roomy = esp_test_runner();
  esp_runner_set_budget(tight, TIGHT_BUDGET);
  for (guint seed = 0; seed < count_graphs(); seed++) {
    g_auto(Case) c = make_case(seed, 3);
    EspOutlet outlets[OPERATORS];
    EspSignal signals[OPERATORS];
    const EspStep *steps[OPERATORS];
    void *results[OPERATORS];
    for (guint n = 0; n < OPERATORS; n++) {
      EspNode *node = c.graph->nodes->pdata[n + 1];
      outlets[n] = (EspOutlet){node, seed % esp_operator_count_outputs(node->op)};
    }
    g_autoptr(EspPlan) plan = esp_plan_new();
    g_assert_true(esp_lower_outlets(plan, c.stack, outlets, OPERATORS, signals, NULL));
    for (guint n = 0; n < OPERATORS; n++) {
      const EspSignal *signal = &signals[n];
      steps[n] = signal->table != NULL ? signal->count : signal->steps[seed % signal->channels];
      results[n] = g_new(float, esp_step_words(steps[n]));
    }
    g_assert_true(esp_runner_fetch(tight, steps, OPERATORS, results, NULL, NULL));
    for (guint n = 0; n < OPERATORS; n++) {
      compare_with_single(roomy, &c, outlets[n], seed % signals[n].channels, results[n]);
      g_free(results[n]);
    }
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/random/references", test_references);
  g_test_add_func("/random/stacks", test_stacks);
  return g_test_run();
}
