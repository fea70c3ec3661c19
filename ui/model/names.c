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
  case ESP_PARAM_MATRIX:
    return g_strdup(value->text);
  }
  g_return_val_if_reached(NULL);
}
