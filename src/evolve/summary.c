#include "evolve/summary.h"

#include <glib/gi18n-lib.h>

#define MOST_NAMED 6

static void append_operator(GString *text, const EspOperator *op, const EspParam *param,
                            float value) {
  g_string_append_printf(text, "%s%s", text->len > 0 ? " → " : "", _(op->label));
  if (param == NULL || param->id == NULL)
    return;
  if (param->type == ESP_PARAM_CHOICE)
    g_string_append_printf(text, " %s", _(param->choices[(guint)value].label));
  else if (param->type == ESP_PARAM_FLOAT || param->type == ESP_PARAM_SIZE)
    g_string_append_printf(text, " %.3g", value);
}

char *esp_summarise_program(const EspProgram *program) {
  GString *text = g_string_new(NULL);
  for (guint n = 0; n < program->length; n++) {
    const EspInstruction *instruction = &program->code[n];
    const EspParam *param = instruction->op->params;
    append_operator(text, instruction->op, param->evolved.count > 1 ? param : NULL,
                    instruction->values[0]);
  }
  if (text->len == 0)
    g_string_append(text, _("A channel or an earlier result, as it is"));
  return g_string_free(text, FALSE);
}

/* The first parameter in which the two differ, or -1. */
static int find_difference(const EspNode *node, const EspNode *before) {
  for (int i = 0; node->op->params[i].id != NULL; i++)
    if (node->values[i].number != before->values[i].number ||
        node->values[i].curve != before->values[i].curve)
      return i;
  return -1;
}

char *esp_summarise_changes(const EspGraph *graph, const EspGraph *original) {
  g_autoptr(GPtrArray) order = esp_graph_sort((EspNode **)graph->nodes->pdata, graph->nodes->len);
  GString *text = g_string_new(NULL);
  guint named = 0;
  for (guint n = 0; n < order->len; n++) {
    const EspNode *node = order->pdata[n];
    const EspNode *before = esp_graph_find(original, node->id);
    const gboolean is_new = before == NULL || before->op != node->op;
    const int index = is_new ? 0 : find_difference(node, before);
    if (index >= 0 && ++named <= MOST_NAMED)
      append_operator(text, node->op,
                      node->sources[1].node == NULL ? &node->op->params[index] : NULL,
                      node->values[index].number);
  }
  if (named > MOST_NAMED)
    g_string_append(text, " → …");
  if (named == 0)
    g_string_append(text, graph->nodes->len < original->nodes->len ? _("With fewer operators")
                                                                   : _("The same operators"));
  return g_string_free(text, FALSE);
}
