#include "graph/lower.h"

#include <glib/gi18n-lib.h>

#include "errors.h"

G_STATIC_ASSERT(ESP_MAX_INPUTS <= ESP_JOB_INPUTS && ESP_MAX_PARAMS <= ESP_JOB_ARGUMENTS);

static const EspKernel luma_kernel = {"graph/basics.cl", "luma"};
static const EspKernel legalise_kernel = {"graph/basics.cl", "legalise", ESP_SPREAD_IMAGES,
                                          ESP_EXTENT_IMAGE};

EspSignal esp_lower_input(EspPlan *plan, const EspStack *stack) {
  EspSignal signal = {.channels = stack->channels};
  if (stack->images->len > 0)
    signal.resolution = ((const EspImage *)stack->images->pdata[0])->resolution;
  for (guint c = 0; c < stack->channels; c++)
    signal.steps[c] = esp_plan_upload(plan, stack, c);
  return signal;
}

const EspStep *esp_lower_luma(EspPlan *plan, const EspSignal *signal, GError **error) {
  if (signal->channels == 1)
    return signal->steps[0];
  if (signal->channels == 3)
    return ESP_STEP(plan, &luma_kernel,
                    .inputs = {signal->steps[0], signal->steps[1], signal->steps[2]});
  g_set_error(
      error, ESP_ERROR, ESP_ERROR_GRAPH,
      g_dngettext(GETTEXT_PACKAGE,
                  "It takes a grey or colour image, not one of %u channel; pick a channel first",
                  "It takes a grey or colour image, not one of %u channels; pick a channel first",
                  signal->channels),
      signal->channels);
  return NULL;
}

/* A number from a wire is known only on the device, so it is brought into range there. */
static EspArgument make_argument(EspPlan *plan, const EspParam *param, float value,
                                 const EspSignal *driver) {
  if (driver->channels == 0)
    return (EspArgument){value};
  return (EspArgument){.driver = ESP_STEP(plan, &legalise_kernel, .inputs = {driver->steps[0]},
                                          .arguments = {{param->legal.minimum},
                                                        {param->legal.maximum},
                                                        {param->type == ESP_PARAM_SIZE}})};
}

/* Lowers one channel, whose inputs are in `call`. */
static void lower_channel(const EspOperator *op, EspCall *call, guint channel) {
  if (op->lower != NULL) {
    op->lower(call);
  } else {
    EspStep step = {.kernel = op->kernel};
    memcpy(step.inputs, call->inputs, sizeof call->inputs);
    memcpy(step.arguments, call->arguments, sizeof call->arguments);
    call->results[0] = esp_plan_add(call->plan, &step);
  }
  for (guint i = 0; op->outputs[i].id != NULL; i++) {
    call->outputs[i].channels = channel + 1;
    call->outputs[i].steps[channel] = call->results[i];
  }
}

static void lower_each_channel(const EspOperator *op, EspCall *call) {
  guint channels = 1;
  for (guint i = 0; i < ESP_MAX_INPUTS; i++) {
    const guint given = call->signals[i].channels;
    if (channels > 1 && given > 1 && given != channels) {
      g_set_error(&call->error, ESP_ERROR, ESP_ERROR_GRAPH,
                  g_dngettext(GETTEXT_PACKAGE,
                              "Its inputs do not match: they have %u and %u channel",
                              "Its inputs do not match: they have %u and %u channels", given),
                  channels, given);
      return;
    }
    channels = MAX(channels, given);
  }
  for (guint c = 0; c < channels && call->error == NULL; c++) {
    for (guint i = 0; i < ESP_MAX_INPUTS; i++)
      call->inputs[i] = call->signals[i].steps[call->signals[i].channels > 1 ? c : 0];
    lower_channel(op, call, c);
  }
}

gboolean esp_call_take_lumas(EspCall *call) {
  for (guint i = 0; i < ESP_MAX_INPUTS && call->error == NULL; i++)
    if (call->signals[i].channels > 0)
      call->inputs[i] = esp_lower_luma(call->plan, &call->signals[i], &call->error);
  return call->error == NULL;
}

static void lower_on_luma(const EspOperator *op, EspCall *call) {
  if (esp_call_take_lumas(call))
    lower_channel(op, call, 0);
}

static gboolean check_same_size(const EspShape *first, const EspShape *other, GError **error) {
  for (guint i = 0; first != other && i < first->images; i++) {
    const EspFrame a = first->frames[i];
    const EspFrame b = other->frames[i];
    if (a.width != b.width || a.height != b.height) {
      g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH,
                  _("Its inputs differ in size, %u×%u and %u×%u; crop or resize them alike"),
                  a.width, a.height, b.width, b.height);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean check_sizes(const EspSignal *inputs, GError **error) {
  for (guint i = 1; i < ESP_MAX_INPUTS; i++)
    if (inputs[i].channels > 0 &&
        !check_same_size(inputs[0].steps[0]->shape, inputs[i].steps[0]->shape, error))
      return FALSE;
  return TRUE;
}

/* What a wire brings is not known yet, so both ends of each driven parameter's range are tried. The
 * steps of an operator with a global halo have reaches or stand-ins of their own. */
static guint find_halo(const EspOperator *op, const EspParamValue *values,
                       const EspSignal *sockets) {
  guint halo = 0;
  for (guint ends = 0; op->halo != NULL && ends < 1U << ESP_MAX_PARAMS; ends++) {
    EspParamValue tried[ESP_MAX_PARAMS] = {0};
    guint driven = 0;
    for (guint i = 0; op->params[i].id != NULL; i++) {
      tried[i] = values[i];
      if (sockets[ESP_PARAM_SOCKET(i)].channels == 0)
        continue;
      driven |= 1U << i;
      tried[i].number = ends & 1U << i ? op->params[i].legal.maximum : op->params[i].legal.minimum;
    }
    const guint found = (ends & ~driven) == 0 ? op->halo(tried) : 0;
    halo = MAX(halo, found);
  }
  return halo != ESP_HALO_GLOBAL ? halo : 0;
}

gboolean esp_lower_operator(EspPlan *plan, const EspOperator *op, const EspParamValue *values,
                            const EspSignal *sockets, EspSignal *outputs, GError **error) {
  EspCall call = {.plan = plan,
                  .values = values,
                  .signals = sockets,
                  .outputs = outputs,
                  .resolution = sockets[0].resolution};
  memset(outputs, 0, esp_operator_count_outputs(op) * sizeof *outputs);
  if (!check_sizes(sockets, error))
    return FALSE;
  esp_plan_set_origin(plan, op->id, find_halo(op, values, sockets));
  for (guint i = 0; op->params[i].id != NULL; i++)
    call.arguments[i] =
        make_argument(plan, &op->params[i], values[i].number, &sockets[ESP_PARAM_SOCKET(i)]);

  if (op->channels == ESP_CHANNELS_EACH)
    lower_each_channel(op, &call);
  else if (op->channels == ESP_CHANNELS_LUMA)
    lower_on_luma(op, &call);
  else
    op->lower(&call);
  esp_plan_set_origin(plan, NULL, 0);
  for (guint i = 0; op->outputs[i].id != NULL; i++)
    outputs[i].resolution = call.resolution;
  if (call.error != NULL)
    g_propagate_error(error, call.error);
  return call.error == NULL;
}

gboolean esp_lower_node(EspPlan *plan, const EspStack *stack, const EspNode *node,
                        const EspSignal *sockets, EspSignal *outputs, GError **error) {
  if (node->op->category == ESP_CATEGORY_TERMINAL) {
    outputs[0] = node->op == &esp_operator_input ? esp_lower_input(plan, stack) : sockets[0];
    return TRUE;
  }
  const guint count = esp_operator_count_outputs(node->op);
  const gboolean has_number = node->op->outputs[count - 1].type == ESP_PORT_NUMBER;
  esp_plan_set_node(plan, node);
  const gboolean ok = (node->bypassed && !has_number) ||
                      esp_lower_operator(plan, node->op, node->values, sockets, outputs, error);
  esp_plan_set_node(plan, NULL);
  for (guint i = 0; ok && i < count; i++) {
    outputs[i].node = node;
    if (node->bypassed && node->op->outputs[i].type != ESP_PORT_NUMBER)
      outputs[i] = sockets[0];
  }
  return ok;
}

/* `lowered` maps each earlier node to the signals of its outputs. */
static gboolean lower_in_turn(EspPlan *plan, const EspStack *stack, EspNode *node,
                              GHashTable *lowered, GError **error) {
  EspSignal *outputs = g_new0(EspSignal, ESP_MAX_OUTPUTS);
  g_hash_table_insert(lowered, node, outputs);
  if (!esp_node_check_wired(node, error))
    return FALSE;
  EspSignal sockets[ESP_MAX_SOCKETS] = {0};
  for (guint i = 0; i < ESP_MAX_SOCKETS; i++) {
    const EspSignal *sources = g_hash_table_lookup(lowered, node->sources[i].node);
    if (sources != NULL)
      sockets[i] = sources[node->sources[i].port];
  }
  if (esp_lower_node(plan, stack, node, sockets, outputs, error))
    return TRUE;
  g_prefix_error(error, _("Node “%s”: "), node->id);
  return FALSE;
}

gboolean esp_lower_outlets(EspPlan *plan, const EspStack *stack, const EspOutlet *outlets,
                           guint count, EspSignal *signals, GError **error) {
  g_autofree EspNode **nodes = g_new(EspNode *, count);
  for (guint i = 0; i < count; i++)
    nodes[i] = outlets[i].node;
  g_autoptr(GPtrArray) order = esp_graph_sort(nodes, count);
  g_autoptr(GHashTable) lowered = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  for (guint n = 0; n < order->len; n++)
    if (!lower_in_turn(plan, stack, order->pdata[n], lowered, error))
      return FALSE;
  for (guint i = 0; i < count; i++)
    signals[i] = ((const EspSignal *)g_hash_table_lookup(lowered, nodes[i]))[outlets[i].port];
  return TRUE;
}
