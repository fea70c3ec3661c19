#include "evolve/mutate.h"

#include <math.h>

#include "ops/catalog.h"
#include "text.h"

static guint draw(const EspBreeder *breeder, guint count) {
  return esp_random_below(breeder->random, count);
}

#define DRAW_FROM(breeder, array) ((array)[draw(breeder, G_N_ELEMENTS(array))])

static gboolean can_tune(const EspNode *node, guint index) {
  const EspParam *param = &node->op->params[index];
  const gboolean replaced_by_input = node->op->category == ESP_CATEGORY_ARITHMETIC &&
                                     node->op->inputs[1].optional && node->sources[1].node != NULL;
  const gboolean fixed = param->fixed && param->type != ESP_PARAM_SIZE;
  if (node->locked || node->bypassed || fixed || replaced_by_input ||
      node->sources[ESP_PARAM_SOCKET(index)].node != NULL)
    return FALSE;
  if (param->type == ESP_PARAM_SIZE)
    return node->values[index].number > 0; /* 0 is automatic */
  return param->type != ESP_PARAM_TEXT && param->type != ESP_PARAM_MATRIX;
}

/* Within the slider's range, unless a person has gone beyond it already. */
static float vary_number(const EspBreeder *breeder, const EspParam *param, float value) {
  static const float factors[] = {0.5f, 0.7f, 0.85f, 0.95f, 1.05f, 1.2f, 1.4f, 2};
  static const float shares[] = {-0.25f, -0.08f, -0.02f, 0.02f, 0.08f, 0.25f};
  float low = param->slider.minimum;
  float high = param->slider.maximum;
  float varied = low > 0 || (value != 0 && draw(breeder, 2) == 0)
                     ? value * DRAW_FROM(breeder, factors)
                     : value + (high - low) * DRAW_FROM(breeder, shares);
  if (value < low || value > high) {
    low = param->legal.minimum;
    high = param->legal.maximum;
  }
  if (param->type == ESP_PARAM_SIZE)
    varied = varied < value ? 2 * floorf((varied - 1) / 2) + 1 : 2 * ceilf((varied - 1) / 2) + 1;
  else if (param->type == ESP_PARAM_INTEGER)
    varied = varied < value ? floorf(varied) : ceilf(varied);
  else
    varied = esp_text_shorten(varied, fabsf(varied) / 200);
  return CLAMP(varied, param->type == ESP_PARAM_SIZE ? MAX(low, 1) : low, high);
}

/* Scales a channel of the curve, or raises or lowers a stretch of it. */
static EspCurve *vary_curve(const EspBreeder *breeder, const EspCurve *curve) {
  static const float changes[] = {-0.3f, -0.1f, 0.1f, 0.3f};
  EspCurve *varied = esp_curve_new(curve->points, curve->channels);
  memcpy(varied->values, curve->values, esp_curve_index(curve, curve->points) * sizeof(float));
  const guint channel = 1 + draw(breeder, curve->channels);
  const gboolean scale = draw(breeder, 3) == 0;
  const guint centre = draw(breeder, curve->points);
  const float change = DRAW_FROM(breeder, changes);
  for (guint p = 0; p < curve->points; p++) {
    float *y = &varied->values[esp_curve_index(curve, p) + channel];
    if (scale || (guint)ABS((int)p - (int)centre) <= curve->points / 8)
      *y = esp_text_shorten(scale ? *y * (1 + change) : *y + change, 0.0005);
  }
  return varied;
}

gboolean esp_mutate_value(const EspBreeder *breeder, EspNode *output) {
  g_autoptr(GPtrArray) live = esp_graph_sort(&output, 1);
  EspNode *node = NULL;
  guint index = 0;
  for (guint n = 0, seen = 0; n < live->len; n++) {
    EspNode *other = live->pdata[n];
    for (guint i = 0; other->op->params[i].id != NULL; i++) {
      if (can_tune(other, i) && draw(breeder, ++seen) == 0) {
        node = other;
        index = i;
      }
    }
  }
  if (node == NULL)
    return FALSE;
  const EspParam *param = &node->op->params[index];
  g_auto(EspParamValue) value = {0};
  if (param->type == ESP_PARAM_CURVE) {
    value.curve = vary_curve(breeder, node->values[index].curve);
  } else if (param->type == ESP_PARAM_CHOICE) {
    guint count = 1;
    while (param->choices[count].id != NULL)
      count++;
    value.number =
        (float)(((guint)node->values[index].number + 1 + draw(breeder, count - 1)) % count);
  } else {
    value.number = vary_number(breeder, param, node->values[index].number);
  }
  esp_node_set(node, index, &value, NULL); /* an illegal value leaves the old one */
  return TRUE;
}

EspNode *esp_mutate_insert(EspGraph *graph, EspNode *reader, guint socket, const EspOperator *op) {
  EspNode *node = esp_graph_add(graph, op);
  node->sources[0] = reader->sources[socket];
  node->group = g_strdup(reader->group);
  reader->sources[socket] = (EspOutlet){node};
  return node;
}

typedef struct {
  const EspBreeder *breeder;
  EspGraph *graph;
  gboolean colour;
  GPtrArray *live; /* each after its sources */
  guint place;     /* of the node that is being changed */
} Mutation;

static void pick_channel(const Mutation *mutation, EspNode *node) {
  node->values[0].number = (float)draw(mutation->breeder, 3);
}

/* An image from before the node that is being changed, so that it cannot close a cycle. */
static EspOutlet draw_earlier(const Mutation *mutation) {
  EspNode *node = mutation->live->pdata[draw(mutation->breeder, mutation->place)];
  if (node->op->outputs[0].type != ESP_PORT_IMAGE)
    node = mutation->live->pdata[0];
  if (node->op != &esp_operator_input || !mutation->colour)
    return (EspOutlet){node};
  EspNode *channel = esp_graph_add(mutation->graph, esp_operator("channel"));
  channel->sources[0] = (EspOutlet){node};
  pick_channel(mutation, channel);
  return (EspOutlet){channel};
}

/* A random operator on `source`, or no node if all are banned. */
static EspOutlet draw_node(const Mutation *mutation, EspOutlet source, const char *group) {
  const EspInstruction drawn = esp_breed_instruction(mutation->breeder, 1, 0, 1);
  if (drawn.op == NULL)
    return (EspOutlet){0};
  EspNode *node = esp_graph_add(mutation->graph, drawn.op);
  node->group = g_strdup(group);
  for (guint i = 0; i < ESP_MAX_PARAMS; i++)
    node->values[i].number = drawn.values[i];
  for (guint i = 0; i < esp_operator_count_inputs(drawn.op); i++)
    node->sources[i] = drawn.operands[i] == 0 ? source : draw_earlier(mutation);
  return (EspOutlet){node, drawn.port};
}

static gboolean insert_before(const Mutation *mutation, EspNode *reader, guint socket) {
  EspOutlet *wire = &reader->sources[socket];
  if (wire->node->op == &esp_operator_input && mutation->colour &&
      reader->op != esp_operator("channel")) {
    pick_channel(mutation,
                 esp_mutate_insert(mutation->graph, reader, socket, esp_operator("channel")));
    if (draw(mutation->breeder, 3) == 0)
      return TRUE;
  }
  const EspOutlet inserted = draw_node(mutation, *wire, reader->group);
  if (inserted.node != NULL)
    *wire = inserted;
  return inserted.node != NULL;
}

/* Hands the readers of the node's images to `replacement`. */
static gboolean hand_over(const Mutation *mutation, const EspNode *node, EspOutlet replacement) {
  for (guint n = mutation->place + 1; replacement.node != NULL && n < mutation->live->len; n++) {
    EspNode *reader = mutation->live->pdata[n];
    for (guint i = 0; i < ESP_MAX_INPUTS; i++)
      if (reader->sources[i].node == node && esp_outlet_type(reader->sources[i]) == ESP_PORT_IMAGE)
        reader->sources[i] = replacement;
  }
  return replacement.node != NULL;
}

static gboolean change_node(const Mutation *mutation) {
  EspNode *node = mutation->live->pdata[mutation->place];
  const guint socket = draw(mutation->breeder, esp_operator_count_inputs(node->op));
  const EspOutlet source = node->sources[socket];
  if (source.node == NULL || esp_outlet_type(source) != ESP_PORT_IMAGE)
    return FALSE;
  const guint change = draw(mutation->breeder, 10);
  if (change < 5)
    return !(node->locked && source.node->locked) && insert_before(mutation, node, socket);
  if (node->locked || !esp_operator_can_bypass(node->op))
    return FALSE;
  if (change < 7)
    return hand_over(mutation, node, source);
  if (change < 9)
    return hand_over(mutation, node, draw_node(mutation, source, node->group));
  node->sources[socket] = draw_earlier(mutation);
  return TRUE;
}

static guint count_locked(EspNode *output) {
  g_autoptr(GPtrArray) live = esp_graph_sort(&output, 1);
  guint count = 0;
  for (guint n = 0; n < live->len; n++)
    count += ((const EspNode *)live->pdata[n])->locked;
  return count;
}

gboolean esp_mutate_structure(const EspBreeder *breeder, EspGraph *graph, EspNode *output,
                              gboolean colour) {
  g_autoptr(GPtrArray) live = esp_graph_sort(&output, 1);
  /* The first node is an input, since only that has no source. */
  const Mutation mutation = {breeder, graph, colour, live, 1 + draw(breeder, live->len - 1)};
  const guint locked = count_locked(output);
  return change_node(&mutation) && count_locked(output) == locked;
}

static GPtrArray *find_live(const EspGraph *graph) {
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(graph);
  return esp_graph_sort((EspNode **)outputs->pdata, outputs->len);
}

/* Each of the nodes to its index. Takes `nodes`. */
static GHashTable *index_nodes(GPtrArray *nodes) {
  GHashTable *places = g_hash_table_new(NULL, NULL);
  for (guint n = 0; n < nodes->len; n++)
    g_hash_table_insert(places, nodes->pdata[n], GUINT_TO_POINTER(n));
  g_ptr_array_unref(nodes);
  return places;
}

void esp_mutate_sweep(EspGraph *graph, const EspGraph *original) {
  g_autoptr(GHashTable) was_live = original != NULL ? index_nodes(find_live(original)) : NULL;
  g_autoptr(GPtrArray) roots = esp_graph_get_outputs(graph);
  for (guint n = 0; original != NULL && n < original->nodes->len; n++) {
    const EspNode *node = original->nodes->pdata[n];
    EspNode *twin = node->locked || !g_hash_table_contains(was_live, node)
                        ? esp_graph_find(graph, node->id)
                        : NULL;
    if (twin != NULL)
      g_ptr_array_add(roots, twin);
  }
  g_autoptr(GHashTable) kept = index_nodes(esp_graph_sort((EspNode **)roots->pdata, roots->len));
  for (guint n = graph->nodes->len; n-- > 0;)
    if (!g_hash_table_contains(kept, graph->nodes->pdata[n]))
      esp_graph_remove(graph, graph->nodes->pdata[n]);
}

guint64 esp_mutate_hash(EspNode *output) {
  g_autoptr(GPtrArray) live = esp_graph_sort(&output, 1);
  g_autoptr(GHashTable) places = index_nodes(g_ptr_array_ref(live));
  guint64 hash = 0;
  for (guint n = 0; n < live->len; n++) {
    const EspNode *node = live->pdata[n];
    hash = esp_hash_word(hash + node->bypassed, (guintptr)node->op);
    for (guint i = 0; node->op->params[i].id != NULL; i++) {
      const EspCurve *curve = node->values[i].curve;
      hash = esp_hash_float(hash, node->values[i].number);
      for (gsize v = 0; curve != NULL && v < esp_curve_index(curve, curve->points); v++)
        hash = esp_hash_float(hash, curve->values[v]);
      if (node->op->params[i].type == ESP_PARAM_MATRIX)
        for (const char *letter = node->values[i].text; *letter != '\0'; letter++)
          hash = esp_hash_word(hash, (guchar)*letter);
    }
    for (guint i = 0; i < ESP_MAX_SOCKETS; i++) {
      const guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, node->sources[i].node));
      if (node->sources[i].node != NULL)
        hash = esp_hash_word(hash + i, (guint64)place * ESP_MAX_OUTPUTS + node->sources[i].port);
    }
  }
  return hash;
}
