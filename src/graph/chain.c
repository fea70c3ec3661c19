#include "graph/chain.h"

#include <glib/gi18n-lib.h>

#include "errors.h"

/* Gives `text` to the input or parameter `name`: a wire if it names a step, else a value. */
static gboolean assign(const EspGraph *graph, EspNode *node, const char *name, const char *text,
                       GError **error) {
  const int socket = esp_operator_find_socket(node->op, name, NULL);
  EspOutlet source = {0};
  if (socket >= 0 && socket < ESP_MAX_INPUTS)
    return esp_graph_find_outlet(graph, text, &source, error) &&
           esp_graph_connect_in_bulk(source, node, (guint)socket, error);
  if (socket >= 0 && esp_graph_find_outlet(graph, text, &source, NULL))
    return esp_graph_connect_in_bulk(source, node, (guint)socket, error);

  const int param = esp_operator_find_param(node->op, name, error);
  g_auto(EspParamValue) value = {0};
  return param >= 0 && esp_param_from_text(&node->op->params[param], text, &value, error) &&
         esp_node_set(node, (guint)param, &value, error);
}

static gboolean assign_all(const EspGraph *graph, EspNode *node, char **words, GError **error) {
  const EspParam *unnamed = node->op->params;
  for (char **word = words; *word != NULL; word++) {
    char *equals = strchr(*word, '=');
    if (equals == NULL && unnamed->id == NULL) {
      g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH,
                  _("There is no parameter left for “%s”; is a “|” missing?"), *word);
      return FALSE;
    }
    if (equals != NULL)
      *equals = '\0';
    if (equals != NULL ? !assign(graph, node, *word, equals + 1, error)
                       : !assign(graph, node, (unnamed++)->id, *word, error))
      return FALSE;
  }
  return TRUE;
}

/* Splits a step into words. Spaces around "=" do not count. */
static GStrv split_words(const char *step) {
  g_autoptr(GRegex) equals = g_regex_new("\\s*=\\s*", 0, 0, NULL);
  g_autofree char *tight = g_regex_replace_literal(equals, step, -1, 0, "=", 0, NULL);
  return g_regex_split_simple("\\s+", g_strstrip(tight), 0, 0);
}

/* Adds the step of `words`, which reads `image`, and sets `result` to what it passes on. */
static gboolean add_step(EspGraph *graph, EspCatalog catalog, char **words, EspOutlet image,
                         EspOutlet *result, GError **error) {
  g_auto(GStrv) name = g_strsplit(words[0], ".", 2);
  const EspOperator *op = esp_catalog_find(catalog, name[0], error);
  if (op == NULL)
    return FALSE;
  if (op->category == ESP_CATEGORY_TERMINAL) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH,
                _("Leave out “%s”: a chain gets its input and output by itself"), op->id);
    return FALSE;
  }
  const int port = name[1] != NULL ? esp_operator_find_output(op, name[1], error) : 0;
  if (port < 0)
    return FALSE;
  EspNode *node = esp_graph_add(graph, op);
  *result = (EspOutlet){node, (guint)port};
  if (!assign_all(graph, node, words + 1, error)) {
    g_prefix_error(error, "%s: ", op->id);
    return FALSE;
  }
  return node->sources[0].node != NULL || esp_graph_connect_in_bulk(image, node, 0, error);
}

EspGraph *esp_chain_parse(const char *text, EspCatalog catalog, GError **error) {
  g_autoptr(EspGraph) graph = esp_graph_new();
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_auto(GStrv) steps = g_strsplit(*valid != '\0' ? valid : " ", "|", -1);
  if (!esp_graph_check_size(g_strv_length(steps) + 2, error))
    return NULL;
  EspOutlet image = {esp_graph_add(graph, &esp_operator_input)};
  EspOutlet result = image;
  for (guint i = 0; steps[i] != NULL; i++) {
    g_auto(GStrv) words = split_words(steps[i]);
    if (words[0] == NULL || *words[0] == '\0') {
      g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH,
                  _("Step %u of the chain is empty; write a chain like “gaussian sigma=2 | sobel”"),
                  i + 1);
      return NULL;
    }
    if (!add_step(graph, catalog, words, image, &result, error))
      return NULL;
    if (esp_outlet_type(result) != ESP_PORT_NUMBER && esp_outlet_type(result) != ESP_PORT_TABLE)
      image = result;
  }
  if (!esp_graph_connect_in_bulk(result, esp_graph_add(graph, &esp_operator_output), 0, error) ||
      esp_graph_find_cycle(graph, error) >= 0)
    return NULL;
  return g_steal_pointer(&graph);
}
