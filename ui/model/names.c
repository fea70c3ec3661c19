#include "model/names.h"

#include <glib/gi18n.h>

const char *esp_node_title(const EspNode *node) {
  return _(node->op->label);
}

char *esp_outlet_title(EspOutlet outlet) {
  const EspOperator *op = outlet.node->op;
  if (op == &esp_operator_output)
    return g_strdup_printf(_("%s “%s”"), _(op->label), esp_output_name(outlet.node));
  if (esp_operator_count_outputs(op) < 2)
    return g_strdup(_(op->label));
  /* Translators: an operator and one of its outputs, such as "Sobel: Horizontal". */
  return g_strdup_printf(_("%s: %s"), _(op->label), _(op->outputs[outlet.port].label));
}

static char *write_matrix_size(const char *text) {
  EspMatrix matrix = {0};
  esp_matrix_parse(text, &matrix, NULL);
  return g_strdup_printf("%u×%u", matrix.width, matrix.height);
}

char *esp_node_value_text(const EspNode *node, guint param) {
  const EspParam *description = &node->op->params[param];
  const EspParamValue *value = &node->values[param];
  switch (description->type) {
  case ESP_PARAM_FLOAT:
  case ESP_PARAM_SIZE:
    return g_strdup_printf("%.4g", value->number);
  case ESP_PARAM_INTEGER:
    return g_strdup_printf("%.0f", value->number);
  case ESP_PARAM_CHOICE:
    return g_strdup(_(description->choices[(guint)value->number].label));
  case ESP_PARAM_CURVE:
    return g_strdup_printf(ngettext("%u point", "%u points", value->curve->points),
                           value->curve->points);
  case ESP_PARAM_TEXT:
    return g_strdup(value->text);
  case ESP_PARAM_MATRIX:
    return write_matrix_size(value->text);
  }
  g_return_val_if_reached(NULL);
}

const char *esp_port_type_phrase(EspPortType type) {
  switch (type) {
  case ESP_PORT_IMAGE:
    return _("an image");
  case ESP_PORT_LABELS:
    return _("a label image");
  case ESP_PORT_NUMBER:
    return _("a number");
  case ESP_PORT_TABLE:
    return _("a table");
  case ESP_PORT_ANY:
    return _("anything");
  }
  g_return_val_if_reached(NULL);
}

char *esp_wire_refusal(EspOutlet from, const EspNode *to, guint socket) {
  if (esp_graph_can_connect(from, to, socket, NULL))
    return NULL;
  const EspPort port = esp_operator_get_socket(to->op, socket);
  const EspPortType type = esp_outlet_type(from);
  g_autofree char *source = esp_outlet_title(from);
  if (port.type != ESP_PORT_ANY && port.type != type)
    return g_strdup_printf(_("“%s” gives %s, but “%s” of “%s” takes %s"), source,
                           esp_port_type_phrase(type), _(port.label), esp_node_title(to),
                           esp_port_type_phrase(port.type));
  if (from.node == to)
    return g_strdup_printf(_("“%s” cannot take its own result"), esp_node_title(to));
  return g_strdup_printf(_("“%s” depends on “%s”, so this wire would make a loop"),
                         esp_node_title(from.node), esp_node_title(to));
}

const char *esp_node_missing_input(const EspNode *node) {
  for (guint i = 0; node->op->inputs[i].id != NULL; i++) {
    if (node->sources[i].node == NULL && !node->op->inputs[i].optional)
      return _(node->op->inputs[i].label);
  }
  return NULL;
}

GPtrArray *esp_group_list(const EspGraph *graph, const char *group) {
  g_autoptr(GPtrArray) order =
      esp_graph_sort((EspNode *const *)graph->nodes->pdata, graph->nodes->len);
  GPtrArray *members = g_ptr_array_new();
  for (guint i = 0; i < order->len; i++) {
    if (g_strcmp0(((const EspNode *)order->pdata[i])->group, group) == 0)
      g_ptr_array_add(members, order->pdata[i]);
  }
  return members;
}

char *esp_group_summary(const GPtrArray *members) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < members->len; i++)
    g_string_append_printf(text, "%s%s", i > 0 ? " · " : "", esp_node_title(members->pdata[i]));
  return g_string_free(text, FALSE);
}
