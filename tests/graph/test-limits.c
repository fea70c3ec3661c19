/* The limits on nodes, files and pixels, from both sides. */
#include <pthread.h>
#include <unistd.h>

#include "errors.h"
#include "evolve/evolve.h"
#include "evolve/lawn.h"
#include "graph/chain.h"
#include "graph/evaluate.h"
#include "graph/layout.h"
#include "graph/lower.h"
#include "graph/project.h"
#include "graph/tiler.h"
#include "ops/catalog.h"
#include "support.h"

#define SMALL_STACK (256 * 1024) /* bytes: too few for a call for each node */

static EspGraph *parse_long_chain(guint nodes, GError **error) {
  g_autoptr(GString) text = g_string_new("threshold");
  for (guint i = 3; i < nodes; i++)
    g_string_append(text, "|negative");
  return esp_chain_parse(text->str, esp_operators(), error);
}

/* Each node reads the two before it, so the paths through it are past counting. */
static char *write_ladder(guint nodes) {
  GString *text = g_string_new("{\"version\": 1, \"nodes\": [");
  g_string_append_printf(
      text, "{\"id\": \"out\", \"operator\": \"output\", \"inputs\": {\"result\": \"n%u\"}},",
      nodes - 2);
  for (guint i = 1; i < nodes - 1; i++)
    g_string_append_printf(
        text,
        "{\"id\": \"n%u\", \"operator\": \"max\", \"inputs\": {\"a\": \"n%u\", \"b\": \"n%u\"}},",
        i, i - 1, MAX(i, 2) - 2);
  return g_string_free(g_string_append(text, "{\"id\": \"n0\", \"operator\": \"input\"}]}"), FALSE);
}

static void assert_gives(EspGraph *graph, EspImage *image, const EspImage *expected) {
  g_assert_cmpuint(graph->nodes->len, ==, ESP_MAX_NODES);
  esp_layout_graph(graph);
  g_autofree char *text = esp_project_to_text(&(EspProject){.graph = graph}, NULL);
  g_autoptr(EspProject) again = esp_project_from_text(text, -1, NULL, esp_operators(), NULL);
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) results = esp_evaluate_graph(runner, again->graph, image, NULL, &error);
  g_assert_no_error(error);
  esp_assert_same_pixels(((const EspResult *)results->pdata[0])->image, expected);
}

static void *run_largest(void *unused) {
  g_autoptr(EspImage) image = esp_test_noise(7, 5, 1, 8, 1);
  g_autofree char *text = write_ladder(ESP_MAX_NODES);
  g_autoptr(EspProject) ladder = esp_project_from_text(text, -1, NULL, esp_operators(), NULL);
  assert_gives(ladder->graph, image, image);

  g_autoptr(EspImage) dark = esp_image_new(7, 5, 1);
  for (gsize i = 0; i < esp_image_area(image); i++)
    dark->pixels[i] = image->pixels[i] < 0.5f ? 1 : 0;
  g_autoptr(EspGraph) chain = parse_long_chain(ESP_MAX_NODES, NULL);
  assert_gives(chain, image, dark);

  esp_tiler_force(1 << 20);
  assert_gives(ladder->graph, image, image);
  esp_tiler_force(0);
  return NULL;
}

static void test_largest_graphs(void) {
  /* The driver's compiler needs a larger stack, so the kernels are built here. */
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspGraph) graph =
      esp_chain_parse("threshold | negative | max b=input", esp_operators(), NULL);
  g_autoptr(EspImage) image = esp_image_new(7, 5, 1);
  g_ptr_array_unref(esp_evaluate_graph(runner, graph, image, NULL, NULL));

  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, SMALL_STACK);
  g_assert_cmpint(pthread_create(&thread, &attributes, run_largest, NULL), ==, 0);
  pthread_join(thread, NULL);
  pthread_attr_destroy(&attributes);
}

/* As ungrouping everything does. A walk over all nodes for each node would take many minutes. */
static void test_expanding_many_groups(void) {
  g_autoptr(EspGraph) graph = parse_long_chain(ESP_MAX_NODES, NULL);
  for (guint n = 0; n < graph->nodes->len; n++) {
    EspNode *node = graph->nodes->pdata[n];
    node->group = g_strdup_printf("Stage %u", n / 40);
    node->collapsed = TRUE;
  }
  esp_layout_graph(graph);
  for (guint n = 0; n < graph->nodes->len; n += 40)
    esp_layout_fold(graph, ((const EspNode *)graph->nodes->pdata[n])->group, FALSE);
  g_autoptr(GArray) tiles = esp_layout_tiles(graph);
  g_assert_cmpuint(tiles->len, ==, ESP_MAX_NODES);
}

static void assert_too_large(GError **error, const char *limit) {
  g_assert_error(*error, ESP_ERROR, ESP_ERROR_TOO_LARGE);
  esp_assert_contains((*error)->message, limit);
  g_clear_error(error);
}

static void test_one_node_too_many(void) {
  g_autoptr(GError) error = NULL;
  g_assert_null(parse_long_chain(ESP_MAX_NODES + 1, &error));
  assert_too_large(&error, "10000 nodes");
  g_autofree char *text = write_ladder(ESP_MAX_NODES + 1);
  g_assert_null(esp_project_from_text(text, -1, NULL, esp_operators(), &error));
  assert_too_large(&error, "10000 nodes");
}

static void test_no_room_to_evolve(void) {
  g_autoptr(EspImage) image = NULL;
  g_autoptr(EspImage) mask = NULL;
  esp_lawn_draw(0, 64, 48, &image, &mask);
  g_autoptr(EspDataset) dataset = esp_dataset_new();
  g_assert_true(esp_dataset_add(dataset, "lawn", image, mask, NULL));
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspGraph) start = parse_long_chain(9001, NULL);
  g_autoptr(GError) error = NULL;
  g_assert_null(
      esp_evolve(runner, dataset, &(EspEvolveOptions){.start = start}, NULL, NULL, NULL, &error));
  assert_too_large(&error, "9000 nodes");
}

static void test_file_size(void) {
  g_autoptr(GError) error = NULL;
  const char *path = esp_test_write("sparse.espalier", "{", -1);
  g_assert_no_errno(truncate(path, (off_t)1 << 36));
  g_assert_null(esp_project_load(path, esp_operators(), &error));
  assert_too_large(&error, "64 MiB");
  g_assert_null(esp_project_load("/dev/zero", esp_operators(), &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_FORMAT);
}

/* They are refused while lowering, which allocates no pixels. */
static void test_operators_that_enlarge(void) {
  static const char *const chains[] = {"resize width=100000 height=100000", "resize width=16777216",
                                       "resize width=20000 height=20000 | resize 2",
                                       "resize width=1 height=100000 | rotate 45"};
  g_autoptr(EspImage) image = esp_image_new(7, 5, 1);
  g_autoptr(EspStack) stack = esp_stack_new();
  esp_stack_append(stack, image);
  for (gsize i = 0; i < G_N_ELEMENTS(chains); i++) {
    g_autoptr(EspGraph) graph = esp_chain_parse(chains[i], esp_operators(), NULL);
    g_autoptr(EspPlan) plan = esp_plan_new();
    g_autoptr(GError) error = NULL;
    const EspOutlet output = {esp_graph_find(graph, "output")};
    g_assert_false(esp_lower_outlets(plan, stack, &output, 1, &(EspSignal){0}, &error));
    assert_too_large(&error, "536 megapixels");
  }
}

/* The first free number is taken, and only ids that numbering could have made are in its way. */
static void test_numbering(void) {
  static const char *const taken[] = {"add", "add1", "add02", "add3", "add4x", "add99999999999"};
  g_autoptr(EspGraph) graph = esp_graph_new();
  for (gsize i = 0; i < G_N_ELEMENTS(taken); i++)
    esp_graph_add_named(graph, esp_operator("add"), taken[i], NULL);
  g_assert_cmpstr(esp_graph_add(graph, esp_operator("add"))->id, ==, "add2");
  g_assert_cmpstr(esp_graph_add(graph, esp_operator("add"))->id, ==, "add4");
  esp_graph_rename(graph, esp_graph_find(graph, "add3"), "sum");
  esp_graph_remove(graph, esp_graph_find(graph, "add"));
  g_assert_nonnull(esp_graph_find(graph, "sum"));
  g_assert_null(esp_graph_find(graph, "add3"));
  g_assert_cmpstr(esp_graph_add(graph, esp_operator("add"))->id, ==, "add");
  g_assert_cmpstr(esp_graph_add(graph, esp_operator("add"))->id, ==, "add3");
}

static void test_chain_that_reads_itself(void) {
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_chain_parse("negative | add b=add", esp_operators(), &error));
  esp_assert_contains(error->message, "add → add");
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/limits/largest-graphs", test_largest_graphs);
  g_test_add_func("/limits/expanding-many-groups", test_expanding_many_groups);
  g_test_add_func("/limits/one-node-too-many", test_one_node_too_many);
  g_test_add_func("/limits/no-room-to-evolve", test_no_room_to_evolve);
  g_test_add_func("/limits/file-size", test_file_size);
  g_test_add_func("/limits/operators-that-enlarge", test_operators_that_enlarge);
  g_test_add_func("/limits/numbering", test_numbering);
  g_test_add_func("/limits/chain-that-reads-itself", test_chain_that_reads_itself);
  return g_test_run();
}
