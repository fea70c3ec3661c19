#include "fingerprint/pipeline.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "graph/layout.h"
#include "ops/catalog.h"

typedef struct {
  const char *id;
  const char *op;
  const char *sources[ESP_MAX_INPUTS];
  const char *values[ESP_MAX_PARAMS]; /* NULL keeps a default */
} Stage;

static const Stage stages[] = {
    {"input", "input"},
    {"luma", "luma", {"input"}},
    {"binary", "sauvola", {"luma"}},
    {"smoothing", "gaussian", {"luma"}, {"0.8", "5"}},
    {"edges", "sobel", {"smoothing"}},
    {"even", "even-ridges", {"smoothing"}},
    {"gradient", "gradient", {"even"}},
    {"flow", "flow-field", {"gradient.x", "gradient.y"}, {"25", "smooth"}},
    /* A first, lenient filter gives the period, and a field that follows tighter turns. */
    {"rough", "ridge-filter", {"even", "flow"}, {"4", "2.5"}},
    {"period", "ridge-period", {"rough"}},
    {"fine-gradient", "gradient", {"rough"}},
    {"fine-flow", "flow-field", {"fine-gradient.x", "fine-gradient.y"}, {"17", "smooth"}},
    {"enhanced", "ridge-filter", {"even", "fine-flow", "period"}, {"4.8", "3.6"}},
    {"repetition", "ridge-repetition", {"rough", "fine-flow", "period"}},
    {"mask", "foreground", {"smoothing", "repetition"}},
    {"quality", "print-quality", {"enhanced.strength", "flow.coherence", "mask"}},
    /* The sensor's edge bends the field beside it into false cores. */
    {"filled", "fill-holes", {"mask"}},
    {"inner", "erode", {"filled"}, {"15", "disc"}},
    {"points", "singular-points", {"flow", "inner"}},
    {"ridges", "threshold", {"enhanced"}, {"0"}},
    {"masked", "min", {"ridges", "mask"}},
    {"skeleton", "skeleton", {"masked"}},
    {"minutiae", "minutiae", {"skeleton", "fine-flow", "quality"}},
    {"strokes", "draw-field", {"luma", "fine-flow", "mask"}},
    {"clean", "multiply", {"enhanced", "mask"}},
    {"picture", "levels", {"clean"}, {"-0.6", "0.6", "1", "0"}},
    {"output-binary", "output", {"binary"}, {"binary"}},
    {"output-smoothing", "output", {"smoothing"}, {"smoothing"}},
    {"output-gradient", "output", {"edges"}, {"gradient"}},
    {"output-fields", "output", {"strokes"}, {"fields"}},
    {"output-angle", "output", {"flow"}, {ESP_PRINT_ANGLE}},
    {"output-mask", "output", {"filled"}, {ESP_PRINT_MASK}},
    {"output-enhanced", "output", {"picture"}, {"enhanced"}},
    {"output-quality", "output", {"quality"}, {ESP_PRINT_QUALITY}},
    {"output-skeleton", "output", {"skeleton"}, {"skeleton"}},
    {"output-points", "output", {"points"}, {"singular-points"}},
    {"output-minutiae", "output", {"minutiae"}, {"minutiae"}},
};

/* Each group runs from its stage to the next group's, and begins collapsed. */
static const struct {
  const char *first;
  const char *name;
} groups[] = {
    {"luma", N_("Prepare")},
    {"gradient", N_("Flow Field")},
    {"rough", N_("Enhance")},
    {"repetition", N_("Mask and Quality")},
    {"filled", N_("Cores and Deltas")},
    {"ridges", N_("Thin")},
    {"minutiae", N_("Minutiae")},
    {"strokes", N_("Pictures and Outputs")},
};

static void group_stages(EspGraph *graph) {
  const char *name = NULL;
  gsize next = 0;
  for (gsize i = 0; i < G_N_ELEMENTS(stages); i++) {
    if (next < G_N_ELEMENTS(groups) && g_str_equal(stages[i].id, groups[next].first))
      name = _(groups[next++].name);
    EspNode *node = esp_graph_find(graph, stages[i].id);
    node->group = g_strdup(name);
    node->collapsed = name != NULL;
  }
}

static gboolean add_stage(EspGraph *graph, const Stage *stage, GError **error) {
  EspNode *node = esp_graph_add_named(graph, esp_operator(stage->op), stage->id, error);
  gboolean ok = node != NULL;
  for (guint i = 0; ok && i < ESP_MAX_INPUTS && stage->sources[i] != NULL; i++) {
    EspOutlet source;
    ok = esp_graph_find_outlet(graph, stage->sources[i], &source, error) &&
         esp_graph_connect(source, node, i, error);
  }
  for (guint i = 0; ok && i < ESP_MAX_PARAMS; i++) {
    g_auto(EspParamValue) value = {0};
    ok = stage->values[i] == NULL ||
         (esp_param_from_text(&node->op->params[i], stage->values[i], &value, error) &&
          esp_node_set(node, i, &value, error));
  }
  return ok;
}

EspGraph *esp_print_pipeline_new(void) {
  EspGraph *graph = esp_graph_new();
  g_autoptr(GError) error = NULL;
  for (gsize i = 0; i < G_N_ELEMENTS(stages); i++)
    if (!add_stage(graph, &stages[i], &error))
      g_error("The fingerprint pipeline's stage “%s”: %s", stages[i].id, error->message);
  group_stages(graph);
  esp_layout_graph(graph);
  return graph;
}

EspNode *esp_print_pipeline_find_minutiae(const EspGraph *graph, GError **error) {
  if (!esp_graph_check(graph, error))
    return NULL;
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(graph);
  for (guint i = 0; i < outputs->len; i++) {
    EspNode *source = ((const EspNode *)outputs->pdata[i])->sources[0].node;
    if (source->op == esp_operator("minutiae"))
      return source;
  }
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_GRAPH,
                      _("The pipeline finds no minutiae: wire a Minutiae node to an output, as in "
                        "the Fingerprint template"));
  return NULL;
}
