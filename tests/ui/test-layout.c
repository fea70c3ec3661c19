/* The layout of graphs, and how an evolved one joins a document. */
#include "canvas/board.h"
#include "fingerprint/pipeline.h"
#include "graph/chain.h"
#include "model/document.h"
#include "ops/catalog.h"
#include "random.h"

static EspNode *add_wired(EspGraph *graph, const char *op, EspNode *a, EspNode *b, guint stage) {
  EspNode *node = esp_graph_add(graph, esp_operator(op));
  node->group = stage > 0 ? g_strdup_printf("Stage %u", stage) : NULL;
  if (a != NULL)
    g_assert_true(esp_graph_connect((EspOutlet){a, 0}, node, 0, NULL));
  if (b != NULL)
    g_assert_true(esp_graph_connect((EspOutlet){b, 0}, node, 1, NULL));
  return node;
}

/* Shaped as the staged search shapes its results. */
static EspGraph *new_staged_graph(guint64 seed, guint stages) {
  EspRandom random = {seed};
  EspGraph *graph = esp_graph_new();
  EspNode *input = add_wired(graph, "input", NULL, NULL, 0);
  g_autoptr(GPtrArray) features = g_ptr_array_new();
  for (guint i = 0; i < 3; i++)
    g_ptr_array_add(features, add_wired(graph, "channel", input, NULL, 0));
  EspNode *score = NULL;
  for (guint stage = 1; stage <= stages; stage++) {
    EspNode *last = features->pdata[esp_random_below(&random, features->len)];
    for (guint count = 1 + esp_random_below(&random, 5); count > 0; count--) {
      EspNode *other = features->pdata[esp_random_below(&random, features->len)];
      last = esp_random_chance(&random, 0.4) ? add_wired(graph, "subtract", last, other, stage)
                                             : add_wired(graph, "gaussian", last, NULL, stage);
      g_ptr_array_add(features, last);
    }
    EspNode *curve = add_wired(graph, "curve", last, NULL, stage);
    score = score != NULL ? add_wired(graph, "add", score, curve, stage) : curve;
  }
  add_wired(graph, "output", add_wired(graph, "classify", score, NULL, 0), NULL, 0);
  return graph;
}

static EspGraph *parse(const char *chain) {
  g_autoptr(GError) error = NULL;
  EspGraph *graph = esp_chain_parse(chain, esp_operators(), &error);
  g_assert_no_error(error);
  return graph;
}

/* No node or collapsed group covers another, or the title of another's frame. */
static void assert_apart(const EspGraph *graph) {
  g_autoptr(GArray) tiles = esp_layout_tiles(graph);
  for (guint i = 0; i < graph->nodes->len; i++)
    g_assert_true(((const EspNode *)graph->nodes->pdata[i])->placed);
  for (guint i = 0; i < tiles->len; i++) {
    const EspNode *node = g_array_index(tiles, EspTile, i).node;
    for (guint k = 0; k < tiles->len; k++) {
      const EspTile other = g_array_index(tiles, EspTile, k);
      EspBox box = g_array_index(tiles, EspTile, i).box;
      if (node->group != NULL && !node->collapsed &&
          g_strcmp0(node->group, other.node->group) != 0) {
        box.y -= ESP_FRAME_TITLE_HEIGHT + ESP_FRAME_PADDING;
        box.height += ESP_FRAME_TITLE_HEIGHT + 2 * ESP_FRAME_PADDING;
      }
      g_assert_true(i == k || !esp_box_overlaps(box, other.box));
    }
  }
}

static void assert_rightwards_within_groups(const EspGraph *graph) {
  for (guint i = 0; i < graph->nodes->len; i++) {
    const EspNode *node = graph->nodes->pdata[i];
    for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++) {
      const EspNode *source = node->sources[socket].node;
      if (source != NULL &&
          (source->group == NULL || node->group == NULL || g_str_equal(source->group, node->group)))
        g_assert_cmpfloat(source->x + ESP_NODE_WIDTH, <, node->x);
    }
  }
}

static void test_chain(void) {
  g_autoptr(EspGraph) graph = parse("gaussian | sobel | threshold");
  esp_layout_graph(graph);
  assert_apart(graph);
  assert_rightwards_within_groups(graph);
  for (guint i = 0; i < graph->nodes->len; i++)
    g_assert_cmpfloat(((const EspNode *)graph->nodes->pdata[i])->y, ==, 0);
}

static void test_stages(void) {
  for (guint64 seed = 0; seed < 20; seed++) {
    g_autoptr(EspGraph) graph = new_staged_graph(seed, 16);
    esp_layout_graph(graph);
    assert_apart(graph);
    assert_rightwards_within_groups(graph);
    const EspBox bounds = esp_layout_bounds(graph);
    g_assert_cmpfloat(bounds.width / bounds.height, >, 0.5);
    g_assert_cmpfloat(bounds.width / bounds.height, <, 4);
  }
}

static void test_loose_nodes(void) {
  g_autoptr(EspGraph) graph = esp_graph_new();
  esp_layout_graph(graph);
  g_assert_cmpfloat(esp_layout_bounds(graph).width, ==, 0);
  for (guint i = 0; i < 12; i++)
    esp_layout_find_room(graph, esp_graph_add(graph, esp_operator("sobel")));
  assert_apart(graph);
  esp_layout_graph(graph);
  assert_apart(graph);
}

static void test_landing(void) {
  g_autoptr(EspDocument) document = esp_document_new();
  g_autoptr(EspGraph) evolved = new_staged_graph(1, 4);
  const guint size = evolved->nodes->len;
  g_assert_false(esp_document_land(document, evolved));
  g_assert_false(esp_document_land(document, evolved));
  g_assert_cmpuint(esp_document_get_graph(document)->nodes->len, ==, size);

  /* Once edited, it stays. */
  g_assert_true(
      esp_document_set_value(document, "classify", 0, &(EspParamValue){.number = 2}, NULL));
  g_assert_true(esp_document_land(document, evolved));
  const EspGraph *graph = esp_document_get_graph(document);
  g_assert_cmpuint(graph->nodes->len, ==, 2 * size);
  g_assert_cmpfloat(esp_graph_find(graph, "classify")->values[0].number, ==, 2);
  g_assert_true(esp_graph_check(graph, NULL));
  assert_apart(graph);

  esp_document_take_back(document);
  g_assert_cmpuint(esp_document_get_graph(document)->nodes->len, ==, size);
}

static void test_folding(void) {
  g_autoptr(EspDocument) document = esp_document_new();
  g_autoptr(EspGraph) evolved = new_staged_graph(2, 20);
  esp_document_land(document, evolved);
  const EspGraph *graph = esp_document_get_graph(document);
  g_autoptr(GArray) tiles = esp_layout_tiles(graph);
  g_assert_cmpuint(tiles->len, ==, 20 + 6);
  assert_apart(graph);

  const EspBox before = esp_layout_bounds(graph);
  for (guint stage = 1; stage <= 20; stage++) {
    g_autofree char *name = g_strdup_printf("Stage %u", stage);
    esp_document_fold(document, name, FALSE);
    assert_apart(graph);
    esp_document_fold(document, name, TRUE);
    assert_apart(graph);
    const EspBox after = esp_layout_bounds(graph);
    g_assert_cmpmem(&after, sizeof after, &before, sizeof before);
  }
}

static void test_landing_over(void) {
  g_autoptr(EspDocument) document = esp_document_new();
  g_autoptr(EspGraph) evolved = esp_graph_copy(esp_document_get_graph(document));
  EspNode *output = esp_graph_find(evolved, "output");
  const float x = output->x;
  EspNode *blur = add_wired(evolved, "gaussian", esp_graph_find(evolved, "input"), NULL, 0);
  g_assert_true(esp_graph_connect((EspOutlet){blur, 0}, output, 0, NULL));
  esp_document_land_over(document, evolved);
  assert_apart(esp_document_get_graph(document));
  g_assert_cmpfloat(esp_document_find(document, "output")->x, ==, x);
  esp_document_undo(document);
  g_assert_null(esp_document_find(document, "gaussian"));
  esp_document_redo(document);
  g_assert_nonnull(esp_document_find(document, "gaussian"));
}

/* Most wires between collapsed groups are left out, but never all of those that enter one. */
static void test_no_group_looks_loose(void) {
  g_autoptr(EspGraph) graph = esp_print_pipeline_new();
  EspBoard board = {0};
  esp_board_build(&board, graph);
  for (guint i = 0; i < board.tiles->len; i++) {
    const EspPlace *tile = board.tiles->pdata[i];
    guint shown = 0;
    for (guint k = 0; k < tile->members->len; k++)
      for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++)
        shown +=
            esp_board_judge_wire(&board, (EspTerminal){tile->members->pdata[k], {FALSE, socket}},
                                 NULL) == ESP_WIRE_PLAIN;
    g_assert_cmpint(shown > 0, ==, tile->node->collapsed);
  }
  esp_board_clear(&board);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/layout/chain", test_chain);
  g_test_add_func("/layout/stages", test_stages);
  g_test_add_func("/layout/loose-nodes", test_loose_nodes);
  g_test_add_func("/layout/landing", test_landing);
  g_test_add_func("/layout/folding", test_folding);
  g_test_add_func("/layout/landing-over", test_landing_over);
  g_test_add_func("/layout/no-group-looks-loose", test_no_group_looks_loose);
  return g_test_run();
}
