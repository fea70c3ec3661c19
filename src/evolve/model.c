#include "evolve/model.h"

#include "ops/catalog.h"
#include "ops/steps.h"

static void clear_stage(gpointer data) {
  const EspStage *stage = data;
  esp_curve_unref(stage->curve);
}

EspModel *esp_model_new(gboolean colour) {
  EspModel *model = g_new0(EspModel, 1);
  model->colour = colour;
  model->stages = g_array_new(FALSE, FALSE, sizeof(EspStage));
  g_array_set_clear_func(model->stages, clear_stage);
  return model;
}

void esp_model_free(EspModel *model) {
  g_array_unref(model->stages);
  g_free(model);
}

void esp_model_add_stage(EspModel *model, const EspProgram *program, EspCurve *curve) {
  const EspStage stage = {*program, curve};
  g_array_append_val(model->stages, stage);
}

guint esp_model_count_channels(const EspModel *model) {
  return model->colour ? 4 : 1;
}

guint esp_model_count_scores(const EspModel *model) {
  if (model->stages->len == 0)
    return 0;
  const guint scores = g_array_index(model->stages, EspStage, 0).curve->channels;
  return MIN(scores, 3); /* as many as the channel operator can pick from */
}

static void add_to_scores(EspPlan *plan, const EspStep *feature, const EspCurve *curve,
                          EspSignal *scores) {
  scores->channels = curve->channels;
  for (guint c = 0; c < curve->channels; c++) {
    const EspStep *part = esp_step_curve(plan, feature, curve, c);
    scores->steps[c] = scores->steps[c] == NULL
                           ? part
                           : ESP_STEP(plan, &esp_kernel_add, .inputs = {scores->steps[c], part});
  }
}

GPtrArray *esp_model_lower(const EspModel *model, EspPlan *plan, const EspStack *stack,
                           EspSignal *scores) {
  GPtrArray *sources = g_ptr_array_new();
  const EspSignal image = esp_lower_input(plan, stack);
  for (guint c = 0; model->colour && c < 3; c++)
    g_ptr_array_add(sources, (gpointer)image.steps[image.channels > 1 ? c : 0]);
  g_ptr_array_add(sources, (gpointer)esp_lower_luma(plan, &image, NULL));
  *scores = (EspSignal){0};
  for (guint s = 0; s < model->stages->len; s++) {
    const EspStage *stage = &g_array_index(model->stages, EspStage, s);
    const EspStep *feature =
        esp_program_lower(&stage->program, plan, (const EspStep *const *)sources->pdata);
    add_to_scores(plan, feature, stage->curve, scores);
    g_ptr_array_set_size(sources, (int)(esp_model_count_channels(model) + s));
    g_ptr_array_add(sources, (gpointer)feature);
    for (guint c = 0; c < esp_model_count_scores(model); c++)
      g_ptr_array_add(sources, (gpointer)scores->steps[c]);
  }
  return sources;
}

static EspNode *add_node(EspGraph *graph, const char *op, EspOutlet source, const char *group) {
  EspNode *node = esp_graph_add(graph, esp_operator(op));
  node->sources[0] = source;
  node->group = g_strdup(group);
  return node;
}

static GArray *add_channels(const EspModel *model, EspGraph *graph) {
  GArray *sources = g_array_new(FALSE, FALSE, sizeof(EspOutlet));
  const EspOutlet input = {esp_graph_add(graph, &esp_operator_input)};
  const EspOperator *channel = esp_operator("channel");
  for (guint c = 0; model->colour && c < 3; c++) {
    EspNode *node = esp_graph_add_named(graph, channel, channel->params[0].choices[c].id, NULL);
    node->sources[0] = input;
    node->values[0].number = (float)c;
    g_array_append_vals(sources, &(EspOutlet){node}, 1);
  }
  g_array_append_vals(sources, &(EspOutlet){add_node(graph, "luma", input, NULL)}, 1);
  return sources;
}

static void remove_unused(EspGraph *graph, EspNode *output) {
  g_autoptr(GPtrArray) used = esp_graph_sort(&output, 1);
  for (guint n = graph->nodes->len; n-- > 0;)
    if (!g_ptr_array_find(used, graph->nodes->pdata[n], NULL))
      esp_graph_remove(graph, graph->nodes->pdata[n]);
}

EspGraph *esp_model_to_graph(const EspModel *model) {
  EspGraph *graph = esp_graph_new();
  g_autoptr(GArray) sources = add_channels(model, graph);
  EspOutlet scores = {0};
  for (guint s = 0; s < model->stages->len; s++) {
    const EspStage *stage = &g_array_index(model->stages, EspStage, s);
    /* Not translated: the file must not depend on the language. */
    g_autofree char *group = g_strdup_printf("Stage %u", s + 1);
    const EspOutlet feature =
        esp_program_add_to_graph(&stage->program, graph, (EspOutlet *)sources->data, group);
    g_array_set_size(sources, esp_model_count_channels(model) + s);
    g_array_append_val(sources, feature);

    EspNode *last = add_node(graph, "curve", feature, group);
    esp_param_value_clear(&last->values[0]);
    last->values[0].curve = esp_curve_ref(stage->curve);
    if (s > 0) {
      const EspOutlet part = {last};
      last = add_node(graph, "add", scores, group);
      last->sources[1] = part;
    }
    scores = (EspOutlet){last};
    for (guint c = 0; c < esp_model_count_scores(model); c++) {
      EspNode *score = last;
      if (stage->curve->channels > 1) {
        score = add_node(graph, "channel", scores, group);
        score->values[0].number = (float)c;
      }
      g_array_append_vals(sources, &(EspOutlet){score}, 1);
    }
  }
  EspNode *classify = add_node(graph, "classify", scores, NULL);
  classify->values[0].number = model->threshold;
  remove_unused(graph, add_node(graph, "output", (EspOutlet){classify}, NULL));
  return graph;
}
