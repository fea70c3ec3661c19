#include "evolve/model.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "errors.h"
#include "evolve/mutate.h"
#include "ops/catalog.h"
#include "ops/steps.h"

#define READABLE_SCORES 3 /* the channel operator can pick from three */

static void clear_stage(gpointer data) {
  const EspStage *stage = data;
  esp_curve_unref(stage->curve);
}

EspModel *esp_model_new(const EspSet *set, const EspBase *base) {
  EspModel *model = g_new0(EspModel, 1);
  model->colour = set->images->channels > 1;
  model->classes = set->classes;
  model->base = base;
  model->round = 1;
  model->stages = g_array_new(FALSE, FALSE, sizeof(EspStage));
  g_array_set_clear_func(model->stages, clear_stage);
  return model;
}

void esp_model_free(EspModel *model) {
  g_clear_pointer(&model->elder, esp_model_free);
  g_array_unref(model->stages);
  g_free(model);
}

void esp_model_add_stage(EspModel *model, const EspProgram *program, EspCurve *curve) {
  const EspStage stage = {*program, curve};
  g_array_append_val(model->stages, stage);
}

void esp_model_remove_last_stage(EspModel *model) {
  g_array_set_size(model->stages, model->stages->len - 1);
}

guint esp_model_count_channels(const EspModel *model) {
  return model->colour ? 5 : 2;
}

static guint count_base_features(const EspModel *model) {
  return model->base != NULL ? model->base->features->len : 0;
}

gboolean esp_model_has_base_scores(const EspModel *model) {
  return model->base != NULL && model->base->classify != NULL;
}

guint esp_model_count_features(const EspModel *model) {
  return count_base_features(model) + model->stages->len;
}

gboolean esp_model_has_scores(const EspModel *model) {
  return model->stages->len > 0 || model->elder != NULL || esp_model_has_base_scores(model);
}

guint esp_model_count_scores(const EspModel *model) {
  return model->stages->len >= model->round || esp_model_has_base_scores(model)
             ? MIN(model->classes - 1, READABLE_SCORES)
             : 0;
}

static gboolean ends_a_round(const EspModel *model, guint stage) {
  return (stage + 1) % model->round == 0;
}

/* Where a stage's feature goes among the sources. The scores that it has read lie there until then.
 */
static guint feature_index(const EspModel *model, guint stage) {
  return esp_model_count_channels(model) + count_base_features(model) + stage;
}

EspProgram esp_model_read_feature(const EspModel *model, guint stage) {
  return (EspProgram){.result = ESP_SOURCE(feature_index(model, stage))};
}

/* One operator on the first source. */
static EspProgram make_program(const char *op, float value) {
  EspInstruction instruction = esp_instruction_new(esp_operator(op));
  instruction.values[0] = value;
  instruction.operands[0] = ESP_SOURCE(0);
  return (EspProgram){.code = {instruction}, .length = 1};
}

static void add_to_scores(EspPlan *plan, const EspStep *feature, const EspCurve *curve,
                          EspSignal *scores) {
  scores->channels = curve->channels;
  for (guint c = 0; c < curve->channels; c++)
    scores->steps[c] = esp_step_curve(plan, feature, curve, c, scores->steps[c]);
}

static void add_score_steps(const EspSignal *scores, GPtrArray *sources) {
  for (guint c = 0; c < MIN(scores->channels, READABLE_SCORES); c++)
    g_ptr_array_add(sources, (gpointer)scores->steps[c]);
}

static gboolean lower_base(const EspModel *model, EspPlan *plan, const EspStack *stack,
                           GPtrArray *sources, EspSignal *scores, GError **error) {
  g_autoptr(GArray) outlets = g_array_copy(model->base->features);
  if (esp_model_has_base_scores(model))
    g_array_append_val(outlets, model->base->classify->sources[0]);
  g_autofree EspSignal *signals = g_new(EspSignal, outlets->len);
  if (!esp_lower_outlets(plan, stack, (EspOutlet *)outlets->data, outlets->len, signals, error))
    return FALSE;
  for (guint i = 0; i < outlets->len; i++) {
    const gboolean feature = i < count_base_features(model);
    if (signals[i].steps[0]->shape->hash != stack->shape.hash ||
        signals[i].channels != (feature ? 1 : model->classes - 1)) {
      g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH,
                  _("The result of “%s” does not have the same size and channels for all images"),
                  g_array_index(outlets, EspOutlet, i).node->id);
      return FALSE;
    }
    if (feature)
      g_ptr_array_add(sources, (gpointer)signals[i].steps[0]);
    else
      *scores = signals[i];
  }
  add_score_steps(scores, sources);
  return TRUE;
}

GPtrArray *esp_model_lower(const EspModel *model, EspPlan *plan, const EspStack *stack,
                           EspSignal *scores, GError **error) {
  g_autoptr(GPtrArray) sources = g_ptr_array_new();
  const EspSignal image = esp_lower_input(plan, stack);
  for (guint c = 0; model->colour && c < 3; c++)
    g_ptr_array_add(sources, (gpointer)image.steps[image.channels > 1 ? c : 0]);
  const EspStep *luma = esp_lower_luma(plan, &image, NULL);
  const EspProgram standardise = make_program("standardise", 0);
  g_ptr_array_add(sources, (gpointer)luma);
  g_ptr_array_add(sources, (gpointer)esp_program_lower(&standardise, plan, &luma));
  *scores = (EspSignal){0};
  if (model->base != NULL && !lower_base(model, plan, stack, sources, scores, error))
    return NULL;
  EspSignal readable = *scores;
  for (guint s = 0; s < model->stages->len; s++) {
    const EspStage *stage = &g_array_index(model->stages, EspStage, s);
    const EspStep *feature =
        esp_program_lower(&stage->program, plan, (const EspStep *const *)sources->pdata);
    add_to_scores(plan, feature, stage->curve, scores);
    g_ptr_array_set_size(sources, (int)feature_index(model, s));
    g_ptr_array_add(sources, (gpointer)feature);
    if (ends_a_round(model, s))
      readable = *scores;
    add_score_steps(&readable, sources);
  }
  return g_steal_pointer(&sources);
}

static guint count_earlier_stages(const EspModel *model) {
  if (model->elder != NULL)
    return count_earlier_stages(model->elder) + model->elder->stages->len;
  return model->base != NULL ? model->base->stages : 0;
}

/* Of the series in the mean, to two digits. */
static float get_share(const EspModel *model) {
  const double own = model->stages->len;
  return (float)(round(100 * own / (own + count_earlier_stages(model))) / 100);
}

static gboolean lower_series(const EspModel *model, EspPlan *plan, const EspStack *stack,
                             EspSignal *scores, GError **error) {
  g_autoptr(GPtrArray) sources = esp_model_lower(model, plan, stack, scores, error);
  if (sources == NULL || model->elder == NULL)
    return sources != NULL;
  EspSignal series[ESP_MAX_SOCKETS] = {[1] = *scores};
  if (!lower_series(model->elder, plan, stack, &series[0], error))
    return FALSE;
  *scores = series[0];
  const EspParamValue values[ESP_MAX_PARAMS] = {{get_share(model)}};
  return model->stages->len == 0 ||
         esp_lower_operator(plan, esp_operator("blend"), values, series, scores, error);
}

gboolean esp_model_lower_scores(const EspModel *model, EspPlan *plan, const EspStack *stack,
                                EspSignal *scores, GError **error) {
  EspSignal sockets[ESP_MAX_SOCKETS] = {0};
  if (!lower_series(model, plan, stack, &sockets[0], error))
    return FALSE;
  *scores = sockets[0];
  const EspParamValue values[ESP_MAX_PARAMS] = {{model->consensus}};
  return model->consensus == 0 ||
         esp_lower_operator(plan, esp_operator("consensus"), values, sockets, scores, error);
}

static EspNode *add_node(EspGraph *graph, const char *op, EspOutlet source, const char *group) {
  EspNode *node = esp_graph_add(graph, esp_operator(op));
  node->sources[0] = source;
  node->group = g_strdup(group);
  return node;
}

/* A node for the operator with one parameter, unless the graph has it already. */
static EspOutlet add_shared(EspGraph *graph, const char *op, float value, EspOutlet source,
                            const char *group) {
  const EspProgram program = make_program(op, value);
  return esp_program_add_to_graph(&program, graph, &source, group);
}

static EspOutlet find_input(EspGraph *graph) {
  for (guint n = 0; n < graph->nodes->len; n++)
    if (((const EspNode *)graph->nodes->pdata[n])->op == &esp_operator_input)
      return (EspOutlet){graph->nodes->pdata[n]};
  return (EspOutlet){esp_graph_add(graph, &esp_operator_input)};
}

static GArray *add_channels(const EspModel *model, EspGraph *graph) {
  GArray *sources = g_array_new(FALSE, FALSE, sizeof(EspOutlet));
  const EspOutlet input = find_input(graph);
  const EspOperator *channel = esp_operator("channel");
  for (guint c = 0; model->colour && c < 3; c++) {
    /* Named after its colour if that id is free. */
    EspNode *named = esp_graph_add_named(graph, channel, channel->params[0].choices[c].id, NULL);
    if (named != NULL) {
      named->sources[0] = input;
      named->values[0].number = (float)c;
    }
    const EspOutlet outlet = add_shared(graph, "channel", (float)c, input, NULL);
    g_array_append_val(sources, outlet);
  }
  const EspOutlet luma = add_shared(graph, "luma", 0, input, NULL);
  const EspOutlet standardised = add_shared(graph, "standardise", 0, luma, NULL);
  g_array_append_val(sources, luma);
  return g_array_append_val(sources, standardised);
}

static void add_score_outlets(const EspModel *model, EspGraph *graph, EspOutlet scores,
                              GArray *sources) {
  for (guint c = 0; scores.node != NULL && c < MIN(model->classes - 1, READABLE_SCORES); c++) {
    const EspOutlet score = model->classes > 2
                                ? add_shared(graph, "channel", (float)c, scores, scores.node->group)
                                : scores;
    g_array_append_val(sources, score);
  }
}

/* Returns the new scores. */
static EspOutlet add_stage(const EspModel *model, guint index, EspGraph *graph, EspOutlet scores,
                           GArray *sources) {
  const EspStage *stage = &g_array_index(model->stages, EspStage, index);
  /* Not translated: the file must not depend on the language. */
  g_autofree char *group = g_strdup_printf("Stage %u", count_earlier_stages(model) + index + 1);
  const EspOutlet feature =
      esp_program_add_to_graph(&stage->program, graph, (EspOutlet *)sources->data, group);
  g_array_set_size(sources, feature_index(model, index));
  g_array_append_val(sources, feature);

  EspNode *sum = scores.node != NULL ? add_node(graph, "vote", scores, group)
                                     : add_node(graph, "curve", feature, group);
  if (scores.node != NULL)
    sum->sources[1] = feature;
  esp_param_value_clear(&sum->values[0]);
  sum->values[0].curve = esp_curve_ref(stage->curve);
  return (EspOutlet){sum};
}

static EspOutlet find_twin(const EspGraph *graph, EspOutlet outlet) {
  return (EspOutlet){esp_graph_find(graph, outlet.node->id), outlet.port};
}

/* Adds the stages of all series onto `scores`, and returns the new ones. */
static EspOutlet add_series(const EspModel *model, EspGraph *graph, GArray *first_sources,
                            EspOutlet scores) {
  const EspOutlet earlier = model->elder != NULL
                                ? add_series(model->elder, graph, first_sources, scores)
                                : (EspOutlet){0};
  g_autoptr(GArray) sources = g_array_copy(first_sources);
  EspOutlet readable = scores;
  for (guint s = 0; s < model->stages->len; s++) {
    add_score_outlets(model, graph, readable, sources);
    scores = add_stage(model, s, graph, scores, sources);
    if (ends_a_round(model, s))
      readable = scores;
  }
  if (earlier.node == NULL || scores.node == NULL)
    return earlier.node != NULL ? earlier : scores;
  EspNode *mean = add_node(graph, "blend", earlier, NULL);
  mean->sources[1] = scores;
  mean->values[0].number = get_share(model);
  return (EspOutlet){mean};
}

EspGraph *esp_model_to_graph(const EspModel *model) {
  const EspBase *base = model->base;
  EspGraph *graph = base != NULL ? esp_graph_copy(base->graph) : esp_graph_new();
  g_autoptr(GArray) sources = add_channels(model, graph);
  for (guint i = 0; i < count_base_features(model); i++) {
    const EspOutlet feature = find_twin(graph, g_array_index(base->features, EspOutlet, i));
    g_array_append_val(sources, feature);
  }
  EspNode *classify =
      esp_model_has_base_scores(model) ? esp_graph_find(graph, base->classify->id) : NULL;
  const EspOutlet scores =
      add_series(model, graph, sources, classify != NULL ? classify->sources[0] : (EspOutlet){0});
  if (classify == NULL)
    classify = esp_graph_add(graph, esp_operator("classify"));
  classify->sources[0] = model->consensus > 0
                             ? add_shared(graph, "consensus", model->consensus, scores, NULL)
                             : scores;
  if (!classify->locked)
    classify->values[0].number = model->threshold;
  EspNode *output = base != NULL ? esp_graph_find(graph, base->output->id)
                                 : esp_graph_add(graph, &esp_operator_output);
  output->sources[0] = (EspOutlet){classify};
  esp_mutate_sweep(graph, base != NULL ? base->graph : NULL);
  return graph;
}
