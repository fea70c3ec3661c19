#include "evolve/anatomy.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "evolve/mutate.h"
#include "ops/catalog.h"

static EspNode *find_last(const EspGraph *graph, const char *op) {
  EspNode *output = esp_score_find_output(graph, NULL);
  g_autoptr(GPtrArray) live = esp_graph_sort(&output, output != NULL);
  for (guint n = live->len; n-- > 0;) {
    EspNode *node = live->pdata[n];
    if (node->op == esp_operator(op) && !node->bypassed)
      return node;
  }
  return NULL;
}

EspNode *esp_anatomy_find_classify(const EspGraph *graph) {
  return find_last(graph, "classify");
}

/* Adds the stages that end in `node`, the last first. Other operators, such as a blur, may lie
 * between the votes and after them. */
static void add_stages(EspNode *node, GPtrArray *stages, GHashTable *seen) {
  for (; node != NULL && g_hash_table_add(seen, node); node = node->sources[0].node) {
    if (node->bypassed)
      continue;
    const gboolean begins = node->op == esp_operator("curve");
    if (begins || node->op == esp_operator("vote"))
      g_ptr_array_add(stages, node);
    else if (node->op == esp_operator("blend"))
      add_stages(node->sources[1].node, stages, seen);
    if (begins)
      break;
  }
}

GPtrArray *esp_anatomy_find_stages(const EspGraph *graph) {
  const EspNode *classify = esp_anatomy_find_classify(graph);
  g_autoptr(GPtrArray) backwards = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  add_stages(classify != NULL ? classify->sources[0].node : find_last(graph, "vote"), backwards,
             seen);
  GPtrArray *stages = g_ptr_array_new();
  for (guint s = backwards->len; s-- > 0;)
    g_ptr_array_add(stages, backwards->pdata[s]);
  return stages;
}

EspOutlet esp_anatomy_find_scores(const EspGraph *graph, GError **error) {
  if (!esp_graph_check(graph, error))
    return (EspOutlet){0};
  const EspNode *classify = esp_anatomy_find_classify(graph);
  if (classify != NULL)
    return classify->sources[0];
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_GRAPH,
                      _("A probability map is made from the scores that a Classify node reads, as "
                        "in an evolved pipeline, and this pipeline has none"));
  return (EspOutlet){0};
}

static guint count_score_channels(const EspGraph *graph) {
  g_autoptr(GPtrArray) stages = esp_anatomy_find_stages(graph);
  guint channels = 1;
  for (guint s = 0; s < stages->len; s++)
    channels = MAX(channels, ((const EspNode *)stages->pdata[s])->values[0].curve->channels);
  return channels;
}

static gboolean has_output(const EspGraph *graph, const char *name) {
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(graph);
  for (guint i = 0; i < outputs->len; i++)
    if (g_ascii_strcasecmp(esp_output_name(outputs->pdata[i]), name) == 0)
      return TRUE;
  return FALSE;
}

gboolean esp_anatomy_add_probability(EspGraph *graph, GError **error) {
  const EspOutlet scores = esp_anatomy_find_scores(graph, error);
  const guint channels = count_score_channels(graph);
  if (scores.node == NULL || !esp_graph_check_size(graph->nodes->len + 2 * channels, error))
    return FALSE;
  for (guint label = 1; label <= channels; label++) {
    g_autofree char *name =
        channels > 1 ? g_strdup_printf("probability-%u", label) : g_strdup("probability");
    if (has_output(graph, name))
      continue;
    EspNode *probability = esp_graph_add(graph, esp_operator("probability"));
    probability->sources[0] = scores;
    probability->values[0].number = (float)label;
    EspNode *output = esp_graph_add(graph, &esp_operator_output);
    output->sources[0] = (EspOutlet){probability};
    if (!esp_node_set(output, 0, &(EspParamValue){.text = name}, error))
      return FALSE;
  }
  return TRUE;
}

EspNode *esp_anatomy_find_twin(const EspGraph *graph, const EspGraph *other) {
  g_autoptr(GPtrArray) own = esp_graph_get_outputs(graph);
  EspNode *scored = esp_score_find_output(graph, NULL);
  const guint64 hash = esp_mutate_hash(scored != NULL ? scored : own->pdata[0]);
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(other);
  for (guint i = 0; i < outputs->len; i++)
    if (esp_mutate_hash(outputs->pdata[i]) == hash)
      return outputs->pdata[i];
  return NULL;
}

/* `claimed` holds the nodes of the earlier stages, and gains this one's. */
static char *summarise(EspNode *stage, GHashTable *claimed) {
  g_autoptr(GPtrArray) nodes = esp_graph_sort(&stage, 1);
  GString *text = g_string_new(NULL);
  for (guint n = 0; n < nodes->len; n++) {
    EspNode *node = nodes->pdata[n];
    if (g_hash_table_add(claimed, node) && node != stage && node->op != &esp_operator_input &&
        !node->bypassed)
      g_string_append_printf(text, "%s%s", text->len > 0 ? ", " : "", _(node->op->label));
  }
  if (text->len == 0)
    g_string_append(text, _("A channel or an earlier result, as it is"));
  return g_string_free(text, FALSE);
}

/* A copy in which the stages from `first` to before `end` add nothing. */
static EspGraph *leave_out(const EspGraph *graph, const GPtrArray *stages, guint first, guint end) {
  EspGraph *copy = esp_graph_copy(graph);
  for (guint s = first; s < end; s++) {
    EspNode *node = esp_graph_find(copy, ((const EspNode *)stages->pdata[s])->id);
    if (node->op == esp_operator("vote")) {
      node->bypassed = TRUE;
      continue;
    }
    /* A bypassed Curve would hand on its feature as the scores. */
    EspCurve *level = esp_curve_new(1, node->values[0].curve->channels);
    esp_param_value_clear(&node->values[0]);
    node->values[0].curve = level;
  }
  return copy;
}

static void clear_contribution(gpointer data) {
  const EspContribution *contribution = data;
  g_free(contribution->node);
  g_free(contribution->summary);
}

static double get_dice(const GPtrArray *scores, guint index) {
  return esp_confusion_dice(&((const EspScore *)scores->pdata[index])->pooled);
}

GArray *esp_anatomy_measure(EspRunner *runner, const EspGraph *graph, const EspDataset *dataset,
                            EspScoreFunc func, gpointer user_data, GCancellable *cancellable,
                            GError **error) {
  g_autoptr(GPtrArray) stages = esp_anatomy_find_stages(graph);
  g_autoptr(GPtrArray) graphs = g_ptr_array_new_with_free_func((GDestroyNotify)esp_graph_free);
  for (guint s = 0; s < stages->len; s++)
    g_ptr_array_add(graphs, leave_out(graph, stages, s + 1, stages->len));
  for (guint s = 0; s < stages->len; s++)
    g_ptr_array_add(graphs, leave_out(graph, stages, s, s + 1));
  g_autoptr(GPtrArray) scores =
      esp_score_graphs(runner, (const EspGraph *const *)graphs->pdata, graphs->len, dataset, func,
                       user_data, cancellable, error);
  if (scores == NULL)
    return NULL;
  GArray *contributions = g_array_new(FALSE, FALSE, sizeof(EspContribution));
  g_array_set_clear_func(contributions, clear_contribution);
  g_autoptr(GHashTable) claimed = g_hash_table_new(NULL, NULL);
  for (guint s = 0; s < stages->len; s++) {
    EspNode *stage = stages->pdata[s];
    const EspContribution contribution = {g_strdup(stage->id), summarise(stage, claimed),
                                          get_dice(scores, s), get_dice(scores, stages->len + s)};
    g_array_append_val(contributions, contribution);
  }
  return contributions;
}
