#include "evolve/splitter.h"

#include "ops/catalog.h"

/* Not translated: the file must not depend on the language. */
#define GROUP "Objects"

#define EVERY_METHOD ((1U << ESP_SPLIT_METHODS) - 1)
#define NECKS (1U << ESP_SPLIT_NECKS)
#define SHAPE (1U << ESP_SPLIT_SHAPE)
#define BASINS (1U << ESP_SPLIT_BASINS)
#define MARKERS (1U << ESP_SPLIT_MARKERS)

typedef struct {
  guint methods; /* that use it */
  guint8 first;
  const float *values;
  guint count;
} Gene;

#define LIST(...) (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}) / sizeof(float)
#define AREAS LIST(0, 3, 6, 10, 15, 25, 40, 70, 120, 200, 400, 800, 1600, 3200)
#define BLURS LIST(0, 0.7f, 1, 1.5f, 2, 3, 4, 6)
#define DEPTHS LIST(0, 0.02f, 0.035f, 0.05f, 0.08f, 0.12f, 0.17f, 0.25f, 0.35f, 0.5f, 0.75f, 1.2f)

/* A blur, an area or a marker's depth of 0 leaves its steps out. */
static const Gene genes[ESP_SPLIT_GENES] = {
    [ESP_SPLIT_GENE_NECK_DEPTH] = {NECKS, 3,
                                   LIST(0.25f, 0.5f, 0.75f, 1, 1.5f, 2, 3, 4, 6, 9, 14, 20)},
    [ESP_SPLIT_GENE_SHAPE_DEPTH] = {SHAPE, 3, DEPTHS},
    [ESP_SPLIT_GENE_BASIN_DEPTH] = {BASINS, 6, DEPTHS},
    [ESP_SPLIT_GENE_MARKER_DEPTH] = {MARKERS, 7, DEPTHS},
    [ESP_SPLIT_GENE_SMALLEST] = {EVERY_METHOD, 4, AREAS},
    [ESP_SPLIT_GENE_CORE_WEIGHT] = {BASINS, 2, LIST(0.1f, 0.2f, 0.33f, 0.5f, 1, 2)},
    [ESP_SPLIT_GENE_CORE_CAP] = {BASINS, 3, LIST(0, 1, 2, 3, 4.5f, 7)},
    [ESP_SPLIT_GENE_MARKER_LEVEL] = {MARKERS, 4, LIST(-3, -2, -1, 0, 0.75f, 1.5f, 2.25f, 3, 4)},
    [ESP_SPLIT_GENE_BLUR] = {SHAPE | BASINS, 2, BLURS},
    [ESP_SPLIT_GENE_MARKER_BLUR] = {MARKERS, 0, BLURS},
    [ESP_SPLIT_GENE_THRESHOLD] = {EVERY_METHOD, 3,
                                  LIST(-3, -2, -1.5f, -1, -0.5f, 0, 0.5f, 1, 1.5f, 2, 3)},
    [ESP_SPLIT_GENE_SMALLEST_MARKER] = {MARKERS, 0, AREAS},
    [ESP_SPLIT_GENE_MASK_BLUR] = {EVERY_METHOD, 0, BLURS},
    [ESP_SPLIT_GENE_HOLES] = {EVERY_METHOD, 0, LIST(0, 10, 100, 1000, 10000)},
};

typedef struct {
  const EspSplitter *splitter;
  EspGraph *graph;
} Builder;

EspSplitter esp_splitter_new(EspSplitMethod method) {
  EspSplitter splitter = {method};
  for (guint gene = 0; gene < ESP_SPLIT_GENES; gene++)
    splitter.genes[gene] = genes[gene].first;
  return splitter;
}

gboolean esp_splitter_move(EspSplitter *splitter, EspSplitGene gene, int steps) {
  const int index = splitter->genes[gene] + steps;
  if ((genes[gene].methods >> splitter->method & 1) == 0 || index < 0 ||
      index >= (int)genes[gene].count)
    return FALSE;
  splitter->genes[gene] = (guint8)index;
  return TRUE;
}

float esp_splitter_get(const EspSplitter *splitter, EspSplitGene gene) {
  return genes[gene].values[splitter->genes[gene]];
}

static float get_value(const Builder *builder, EspSplitGene gene) {
  return esp_splitter_get(builder->splitter, gene);
}

static EspOutlet add(const Builder *builder, const char *op, EspOutlet source) {
  EspNode *node = esp_graph_add(builder->graph, esp_operator(op));
  node->sources[0] = source;
  node->group = g_strdup(GROUP);
  return (EspOutlet){node};
}

/* `value` is the operator's first parameter. */
static EspOutlet add_with(const Builder *builder, const char *op, float value, EspOutlet source) {
  const EspOutlet outlet = add(builder, op, source);
  outlet.node->values[0].number = value;
  return outlet;
}

static EspOutlet add_unless_0(const Builder *builder, const char *op, EspSplitGene gene,
                              EspOutlet source) {
  const float value = get_value(builder, gene);
  return value != 0 ? add_with(builder, op, value, source) : source;
}

static EspOutlet add_binary(const Builder *builder, const char *op, EspOutlet a, EspOutlet b) {
  const EspOutlet outlet = add(builder, op, a);
  outlet.node->sources[1] = b;
  return outlet;
}

/* The log-odds of the interior against the likelier of boundary and background. */
static EspOutlet add_core(const Builder *builder, EspOutlet scores) {
  const EspOutlet interior = add_with(builder, "channel", 0, scores);
  const EspOutlet boundary = add_with(builder, "channel", 1, scores);
  return add_binary(builder, "subtract", interior, add_with(builder, "max", 0, boundary));
}

static EspOutlet add_watershed(const Builder *builder, EspOutlet heights, EspOutlet mask) {
  const EspOutlet watershed = add(builder, "watershed", add(builder, "negative", heights));
  watershed.node->sources[2] = mask;
  return watershed;
}

/* The root of the distance to the background. With it, one depth suits small and large objects
 * better than with the distance itself. */
static EspOutlet add_shape(const Builder *builder, EspOutlet mask) {
  return add(builder, "sqrt", add(builder, "distance", mask));
}

static EspOutlet add_basins(const Builder *builder, EspOutlet heights, EspSplitGene depth,
                            EspOutlet mask) {
  const EspOutlet objects = add_watershed(builder, heights, mask);
  objects.node->values[0].number = get_value(builder, depth);
  return objects;
}

/* The cap levels the inside of an object, where the scores are sure but uneven. */
static EspOutlet add_heights(const Builder *builder, EspOutlet scores, EspOutlet mask) {
  EspOutlet heights = add_shape(builder, mask);
  if (builder->splitter->method == ESP_SPLIT_BASINS) {
    const EspOutlet core = add_with(builder, "min", get_value(builder, ESP_SPLIT_GENE_CORE_CAP),
                                    add_core(builder, scores));
    heights = add_binary(
        builder, "add", heights,
        add_with(builder, "multiply", get_value(builder, ESP_SPLIT_GENE_CORE_WEIGHT), core));
  }
  return add_unless_0(builder, "gaussian", ESP_SPLIT_GENE_BLUR, heights);
}

static EspOutlet add_flood(const Builder *builder, EspOutlet scores, EspOutlet mask) {
  const EspOutlet core =
      add_unless_0(builder, "gaussian", ESP_SPLIT_GENE_MARKER_BLUR, add_core(builder, scores));
  const EspOutlet inside =
      add_with(builder, "threshold", get_value(builder, ESP_SPLIT_GENE_MARKER_LEVEL), core);
  const EspOutlet patches =
      get_value(builder, ESP_SPLIT_GENE_MARKER_DEPTH) > 0
          ? add_basins(builder, add_shape(builder, inside), ESP_SPLIT_GENE_MARKER_DEPTH, inside)
          : add(builder, "components", inside);
  const EspOutlet markers =
      add_unless_0(builder, "filter-objects", ESP_SPLIT_GENE_SMALLEST_MARKER, patches);
  const EspOutlet objects = add_watershed(builder, core, mask);
  objects.node->sources[1] = markers;
  return objects;
}

static EspOutlet add_objects(const Builder *builder, EspOutlet scores, EspOutlet mask) {
  const float smallest = get_value(builder, ESP_SPLIT_GENE_SMALLEST);
  EspOutlet objects;
  switch (builder->splitter->method) {
  case ESP_SPLIT_MARKERS:
    return add_with(builder, "filter-objects", MAX(smallest, 1), add_flood(builder, scores, mask));
  case ESP_SPLIT_SHAPE:
    objects =
        add_basins(builder, add_heights(builder, scores, mask), ESP_SPLIT_GENE_SHAPE_DEPTH, mask);
    break;
  case ESP_SPLIT_BASINS:
    objects =
        add_basins(builder, add_heights(builder, scores, mask), ESP_SPLIT_GENE_BASIN_DEPTH, mask);
    break;
  case ESP_SPLIT_NECKS:
    objects = add_with(builder, "split", get_value(builder, ESP_SPLIT_GENE_NECK_DEPTH), mask);
    break;
  default:
    objects = add(builder, "components", mask);
  }
  return add_unless_0(builder, "filter-objects", ESP_SPLIT_GENE_SMALLEST, objects);
}

static void add_output(EspGraph *graph, const char *name, EspOutlet source) {
  EspNode *output = esp_graph_add(graph, &esp_operator_output);
  output->sources[0] = source;
  g_free(output->values[0].text);
  output->values[0].text = g_strdup(name);
}

/* Removes all that lies after `scores`. */
static void cut_after(EspGraph *graph, EspOutlet scores) {
  g_autoptr(GPtrArray) kept = esp_graph_sort(&scores.node, 1);
  for (guint n = graph->nodes->len; n-- > 0;)
    if (!g_ptr_array_find(kept, graph->nodes->pdata[n], NULL))
      esp_graph_remove(graph, graph->nodes->pdata[n]);
}

void esp_splitter_attach(const EspSplitter *splitter, EspGraph *graph) {
  const Builder builder = {splitter, graph};
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(graph);
  const EspOutlet scores = ((const EspNode *)outputs->pdata[0])->sources[0].node->sources[0];
  cut_after(graph, scores);
  const EspOutlet classes =
      add_with(&builder, "classify", get_value(&builder, ESP_SPLIT_GENE_THRESHOLD),
               add_unless_0(&builder, "gaussian", ESP_SPLIT_GENE_MASK_BLUR, scores));
  const EspOutlet mask =
      add_unless_0(&builder, "fill-holes", ESP_SPLIT_GENE_HOLES, add(&builder, "mask", classes));
  const EspOutlet objects = add_objects(&builder, scores, mask);
  /* Outside the group, whose box then shows the objects. */
  const EspOutlet count = {esp_graph_add(graph, esp_operator("count"))};
  count.node->sources[0] = objects;
  add_output(graph, "objects", objects);
  add_output(graph, "count", count);
}

EspNode *esp_splitter_find_classify(const EspGraph *graph) {
  for (guint n = 0; n < graph->nodes->len; n++) {
    EspNode *node = graph->nodes->pdata[n];
    if (node->op == esp_operator("classify") && g_strcmp0(node->group, GROUP) == 0 &&
        esp_graph_check(graph, NULL) && node->sources[0].node != NULL)
      return node;
  }
  return NULL;
}

EspOutlet esp_splitter_detach(EspGraph *graph) {
  EspOutlet scores = esp_splitter_find_classify(graph)->sources[0];
  if (scores.node->op == esp_operator("gaussian") && scores.node->sources[0].node != NULL)
    scores = scores.node->sources[0];
  cut_after(graph, scores);
  EspNode *classify = esp_graph_add(graph, esp_operator("classify"));
  classify->sources[0] = scores;
  esp_graph_add(graph, &esp_operator_output)->sources[0] = (EspOutlet){classify};
  return scores;
}
