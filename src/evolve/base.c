#include "evolve/base.h"

#include "evolve/mutate.h"
#include "evolve/score.h"
#include "ops/catalog.h"

#define MOST_FEATURES 24

void esp_base_free(EspBase *base) {
  esp_graph_free(base->graph);
  g_array_unref(base->features);
  g_free(base);
}

/* The channels at `outlet`; 0 if that is not an image of the input's size. */
static guint count_channels(EspOutlet outlet, const EspSet *set) {
  g_autoptr(EspPlan) plan = esp_plan_new();
  EspSignal signal;
  if (esp_outlet_type(outlet) != ESP_PORT_IMAGE ||
      !esp_lower_outlets(plan, set->images, &outlet, 1, &signal, NULL))
    return 0;
  return signal.steps[0]->shape->hash == set->images->shape.hash ? signal.channels : 0;
}

/* Of a pipeline with scores, what its curves read; of another, each grey image. The latest are
 * kept. */
static void find_features(EspBase *base, EspOutlet end, const EspSet *set) {
  g_autoptr(GPtrArray) live = esp_graph_sort(&end.node, 1);
  for (guint n = live->len; n-- > 0 && base->features->len < MOST_FEATURES;) {
    EspNode *node = live->pdata[n];
    EspOutlet outlet = node == end.node ? end : (EspOutlet){node};
    const gboolean votes = node->op == esp_operator("vote");
    if (base->classify != NULL && !votes && node->op != esp_operator("curve"))
      continue;
    if (base->classify != NULL)
      outlet = node->sources[votes];
    if (count_channels(outlet, set) == 1)
      g_array_prepend_val(base->features, outlet);
  }
}

static guint count_stages(const EspGraph *graph) {
  guint64 highest = 0;
  for (guint n = 0; n < graph->nodes->len; n++) {
    const char *group = ((const EspNode *)graph->nodes->pdata[n])->group;
    guint64 number = 0;
    if (group != NULL && g_str_has_prefix(group, "Stage ") &&
        g_ascii_string_to_unsigned(group + strlen("Stage "), 10, 1, ESP_MAX_NODES, &number, NULL))
      highest = MAX(highest, number);
  }
  return (guint)highest;
}

/* What the first new stage should read, so that what the person has made stays in use. */
static EspOutlet find_end(EspBase *base, const EspSet *set) {
  EspNode *reader = base->output;
  const EspNode *last = reader->sources[0].node;
  /* A curve can do all that a threshold with a fixed level does, and has more to go by. */
  if (last->op == esp_operator("threshold") && !last->locked &&
      last->sources[ESP_PARAM_SOCKET(0)].node == NULL)
    reader = reader->sources[0].node;
  if (count_channels(reader->sources[0], set) == 3)
    esp_mutate_insert(base->graph, reader, 0, esp_operator("luma"));
  return reader->sources[0];
}

EspBase *esp_base_new(const EspGraph *graph, const EspSet *set, GError **error) {
  g_autoptr(EspBase) base = g_new0(EspBase, 1);
  base->graph = esp_graph_copy(graph);
  base->features = g_array_new(FALSE, FALSE, sizeof(EspOutlet));
  base->stages = count_stages(graph);
  base->output = esp_score_find_output(base->graph, error);
  if (base->output == NULL)
    return NULL;
  EspNode *last = base->output->sources[0].node;
  if (last->op == esp_operator("classify") && last->sources[ESP_PARAM_SOCKET(0)].node == NULL &&
      count_channels(last->sources[0], set) == set->classes - 1)
    base->classify = last;
  find_features(base, base->classify != NULL ? last->sources[0] : find_end(base, set), set);
  return g_steal_pointer(&base);
}
