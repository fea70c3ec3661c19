#include "graph/graph.h"

#include <glib/gi18n-lib.h>

#include "errors.h"

static void free_node(gpointer data) {
  EspNode *node = data;
  for (guint i = 0; i < ESP_MAX_PARAMS; i++)
    esp_param_value_clear(&node->values[i]);
  g_free(node->id);
  g_free(node->group);
  g_free(node);
}

EspGraph *esp_graph_new(void) {
  EspGraph *graph = g_new0(EspGraph, 1);
  graph->nodes = g_ptr_array_new_with_free_func(free_node);
  graph->index = g_hash_table_new(g_str_hash, g_str_equal);
  return graph;
}

EspGraph *esp_graph_copy(const EspGraph *graph) {
  EspGraph *copy = esp_graph_new();
  g_autoptr(GHashTable) twins = g_hash_table_new(NULL, NULL);
  for (guint n = 0; n < graph->nodes->len; n++) {
    EspNode *node = graph->nodes->pdata[n];
    EspNode *twin = g_memdup2(node, sizeof *node);
    twin->id = g_strdup(node->id);
    twin->group = g_strdup(node->group);
    for (guint i = 0; i < ESP_MAX_PARAMS; i++)
      twin->values[i] = esp_param_value_copy(&node->values[i]);
    g_ptr_array_add(copy->nodes, twin);
    g_hash_table_insert(copy->index, twin->id, twin);
    g_hash_table_insert(twins, node, twin);
  }
  for (guint n = 0; n < copy->nodes->len; n++) {
    EspNode *twin = copy->nodes->pdata[n];
    for (guint i = 0; i < ESP_MAX_SOCKETS; i++)
      twin->sources[i].node = g_hash_table_lookup(twins, twin->sources[i].node);
  }
  return copy;
}

void esp_graph_free(EspGraph *graph) {
  g_hash_table_unref(graph->index);
  g_ptr_array_unref(graph->nodes);
  g_free(graph);
}

EspNode *esp_graph_find(const EspGraph *graph, const char *id) {
  return g_hash_table_lookup(graph->index, id);
}

gboolean esp_graph_check_size(guint64 nodes, GError **error) {
  if (nodes > ESP_MAX_NODES)
    g_set_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                g_dngettext(GETTEXT_PACKAGE,
                            "A pipeline may have at most %d node; remove some, or split it in two",
                            "A pipeline may have at most %d nodes; remove some, or split it in two",
                            ESP_MAX_NODES),
                ESP_MAX_NODES);
  return nodes <= ESP_MAX_NODES;
}

/* 1 for the stem itself, N from 2 to `most` for the stem followed by N, and else 0. */
static guint read_numbering(const char *name, const char *stem, guint most) {
  for (; *stem != '\0'; stem++, name++)
    if (*name != *stem)
      return 0;
  if (*name == '\0' || *name == '0')
    return *name == '\0';
  guint number = 0;
  for (; *name >= '0' && *name <= '9' && number <= most; name++)
    number = 10 * number + (guint)(*name - '0');
  return *name == '\0' && number > 1 && number <= most ? number : 0;
}

/* `stem`, or with the first number from 2 that makes it no node's id, or no output's name. */
static char *number_name(const EspGraph *graph, const char *stem, gboolean of_output) {
  const guint most = graph->nodes->len + 1;
  g_autofree guint8 *taken = g_new0(guint8, most + 1);
  for (guint n = 0; n < graph->nodes->len; n++) {
    const EspNode *node = graph->nodes->pdata[n];
    if (!of_output || node->op == &esp_operator_output)
      taken[read_numbering(of_output ? esp_output_name(node) : node->id, stem, most)] = TRUE;
  }
  guint number = 1;
  while (taken[number])
    number++;
  return number > 1 ? g_strdup_printf("%s%u", stem, number) : g_strdup(stem);
}

/* Takes `id`. */
static EspNode *append_node(EspGraph *graph, const EspOperator *op, char *id) {
  EspNode *node = g_new0(EspNode, 1);
  node->id = id;
  node->op = op;
  for (guint i = 0; op->params[i].id != NULL; i++)
    node->values[i] = esp_param_default(&op->params[i]);
  if (op == &esp_operator_output) {
    g_free(node->values[0].text);
    node->values[0].text = number_name(graph, op->params[0].initial_text, TRUE);
  }
  g_ptr_array_add(graph->nodes, node);
  g_hash_table_insert(graph->index, node->id, node);
  return node;
}

EspNode *esp_graph_add(EspGraph *graph, const EspOperator *op) {
  return append_node(graph, op, number_name(graph, op->id, FALSE));
}

void esp_graph_rename(EspGraph *graph, EspNode *node, const char *id) {
  g_autofree char *former = node->id;
  g_hash_table_remove(graph->index, former);
  node->id = g_strdup(id);
  g_hash_table_insert(graph->index, node->id, node);
}

EspNode *esp_graph_add_named(EspGraph *graph, const EspOperator *op, const char *id,
                             GError **error) {
  gboolean legal = *id != '\0' && g_utf8_validate(id, -1, NULL);
  for (const char *c = id; legal && *c != '\0'; c = g_utf8_next_char(c))
    legal = g_unichar_isalnum(g_utf8_get_char(c)) || g_unichar_ismark(g_utf8_get_char(c)) ||
            *c == '_' || *c == '-';
  if (!legal) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH,
                _("“%s” cannot be a node's id: use letters, digits, “_” and “-”"), id);
    return NULL;
  }
  if (esp_graph_find(graph, id) != NULL) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH, _("Two nodes have the id “%s”"), id);
    return NULL;
  }
  return append_node(graph, op, g_strdup(id));
}

void esp_graph_remove(EspGraph *graph, EspNode *node) {
  for (guint n = 0; n < graph->nodes->len; n++) {
    EspNode *other = graph->nodes->pdata[n];
    for (guint i = 0; i < ESP_MAX_SOCKETS; i++)
      if (other->sources[i].node == node)
        esp_graph_disconnect(other, i);
  }
  g_hash_table_remove(graph->index, node->id);
  g_ptr_array_remove(graph->nodes, node);
}

/* The cycle that a wire from `from` to `to` would close, as "a → b → a", or NULL. */
static char *find_cycle(EspNode *from, const EspNode *to) {
  g_autoptr(GHashTable) feeds = g_hash_table_new(NULL, NULL); /* node to the next towards `from` */
  g_autoptr(GPtrArray) found = g_ptr_array_new();
  g_hash_table_insert(feeds, from, NULL);
  g_ptr_array_add(found, from);
  for (guint n = 0; n < found->len; n++) {
    EspNode *node = found->pdata[n];
    for (guint i = 0; i < ESP_MAX_SOCKETS; i++) {
      EspNode *source = node->sources[i].node;
      if (source != NULL && !g_hash_table_contains(feeds, source)) {
        g_hash_table_insert(feeds, source, node);
        g_ptr_array_add(found, source);
      }
    }
  }
  if (!g_hash_table_contains(feeds, to))
    return NULL;
  GString *cycle = g_string_new(NULL);
  for (const EspNode *node = to; node != NULL; node = g_hash_table_lookup(feeds, node))
    g_string_append_printf(cycle, "%s → ", node->id);
  return g_string_free(g_string_append(cycle, to->id), FALSE);
}

static const char *describe_type(EspPortType type) {
  if (type == ESP_PORT_NUMBER)
    return _("a number");
  if (type == ESP_PORT_TABLE)
    return _("a table");
  return type == ESP_PORT_LABELS ? _("a label image") : _("an image");
}

static gboolean check_ports(EspOutlet from, const EspNode *to, guint socket, GError **error) {
  const EspPort port = esp_operator_get_socket(to->op, socket);
  if (port.id == NULL || from.port >= esp_operator_count_outputs(from.node->op)) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH, _("“%s” and “%s” have no such ports to wire"),
                from.node->id, to->id);
    return FALSE;
  }
  const EspPortType type = esp_outlet_type(from);
  if (port.type != ESP_PORT_ANY && port.type != type) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH, _("“%s” gives %s, but “%s” of “%s” takes %s"),
                from.node->id, describe_type(type), port.id, to->id, describe_type(port.type));
    return FALSE;
  }
  return TRUE;
}

static gboolean check_no_cycle(EspNode *from, const EspNode *to, GError **error) {
  g_autofree char *cycle = find_cycle(from, to);
  if (cycle != NULL)
    g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH,
                _("The wires form a cycle, %s; a node cannot depend on its own result"), cycle);
  return cycle == NULL;
}

gboolean esp_graph_can_connect(EspOutlet from, const EspNode *to, guint socket, GError **error) {
  return check_ports(from, to, socket, error) && check_no_cycle(from.node, to, error);
}

gboolean esp_graph_connect_in_bulk(EspOutlet from, EspNode *to, guint socket, GError **error) {
  if (!check_ports(from, to, socket, error))
    return FALSE;
  to->sources[socket] = from;
  return TRUE;
}

/* Only a cycle keeps the sort from putting a node after one of its sources. */
int esp_graph_find_cycle(const EspGraph *graph, GError **error) {
  g_autoptr(GPtrArray) order = esp_graph_sort_all(graph);
  g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
  for (guint n = 0; n < order->len; n++) {
    EspNode *node = order->pdata[n];
    for (guint i = 0; i < ESP_MAX_SOCKETS; i++) {
      EspNode *source = node->sources[i].node;
      guint index = 0;
      if (source != NULL && !g_hash_table_contains(earlier, source) &&
          !check_no_cycle(source, node, error) && g_ptr_array_find(graph->nodes, node, &index))
        return (int)index;
    }
    g_hash_table_add(earlier, node);
  }
  return -1;
}

gboolean esp_graph_connect(EspOutlet from, EspNode *to, guint socket, GError **error) {
  return esp_graph_can_connect(from, to, socket, error) &&
         esp_graph_connect_in_bulk(from, to, socket, error);
}

void esp_graph_disconnect(EspNode *node, guint socket) {
  node->sources[socket] = (EspOutlet){0};
}

gboolean esp_node_set(EspNode *node, guint param, const EspParamValue *value, GError **error) {
  if (!esp_param_check(&node->op->params[param], value, error))
    return FALSE;
  const EspParamValue copy = esp_param_value_copy(value);
  esp_param_value_clear(&node->values[param]);
  node->values[param] = copy;
  return TRUE;
}

EspPortType esp_outlet_type(EspOutlet outlet) {
  return outlet.node->op->outputs[outlet.port].type;
}

char *esp_outlet_to_text(EspOutlet outlet) {
  if (outlet.port == 0)
    return g_strdup(outlet.node->id);
  return g_strconcat(outlet.node->id, ".", outlet.node->op->outputs[outlet.port].id, NULL);
}

gboolean esp_graph_find_outlet(const EspGraph *graph, const char *text, EspOutlet *outlet,
                               GError **error) {
  const char *dot = strchrnul(text, '.');
  g_autofree char *id = g_strndup(text, (gsize)(dot - text));
  EspNode *node = esp_graph_find(graph, id);
  if (node == NULL) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH, _("There is no node “%s”"), id);
    return FALSE;
  }
  const int port = *dot == '.' ? esp_operator_find_output(node->op, dot + 1, error) : 0;
  if (port < 0)
    return FALSE;
  *outlet = (EspOutlet){node, (guint)port};
  return TRUE;
}

GPtrArray *esp_graph_sort(EspNode *const *nodes, guint count) {
  GPtrArray *order = g_ptr_array_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) path = g_ptr_array_new();
  for (guint n = 0; n < count; n++) {
    if (g_hash_table_add(seen, nodes[n]))
      g_ptr_array_add(path, nodes[n]);
    while (path->len > 0) {
      const EspNode *node = path->pdata[path->len - 1];
      EspNode *next = NULL;
      for (guint i = 0; next == NULL && i < ESP_MAX_SOCKETS; i++)
        if (node->sources[i].node != NULL && g_hash_table_add(seen, node->sources[i].node))
          next = node->sources[i].node;
      if (next != NULL)
        g_ptr_array_add(path, next);
      else
        g_ptr_array_add(order, g_ptr_array_steal_index(path, path->len - 1));
    }
  }
  return order;
}

GPtrArray *esp_graph_sort_all(const EspGraph *graph) {
  return esp_graph_sort((EspNode *const *)graph->nodes->pdata, graph->nodes->len);
}

GPtrArray *esp_graph_sort_live(const EspGraph *graph) {
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(graph);
  return esp_graph_sort((EspNode *const *)outputs->pdata, outputs->len);
}

GPtrArray *esp_graph_get_outputs(const EspGraph *graph) {
  GPtrArray *outputs = g_ptr_array_new();
  for (guint n = 0; n < graph->nodes->len; n++) {
    EspNode *node = graph->nodes->pdata[n];
    if (node->op == &esp_operator_output)
      g_ptr_array_add(outputs, node);
  }
  return outputs;
}

const char *esp_output_name(const EspNode *output) {
  return output->values[0].text;
}

guint esp_graph_count_operators(const EspGraph *graph) {
  g_autoptr(GPtrArray) live = esp_graph_sort_live(graph);
  guint count = 0;
  for (guint n = 0; n < live->len; n++)
    count += ((const EspNode *)live->pdata[n])->op->category != ESP_CATEGORY_TERMINAL;
  return count;
}

gboolean esp_node_check_wired(const EspNode *node, GError **error) {
  for (guint i = 0; node->op->inputs[i].id != NULL; i++) {
    if (node->sources[i].node == NULL && !node->op->inputs[i].optional) {
      g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH, _("Nothing is wired to “%s” of “%s”"),
                  node->op->inputs[i].id, node->id);
      return FALSE;
    }
  }
  return TRUE;
}

gboolean esp_graph_check(const EspGraph *graph, GError **error) {
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(graph);
  if (outputs->len == 0) {
    g_set_error_literal(
        error, ESP_ERROR, ESP_ERROR_GRAPH,
        _("The pipeline has no output: add an Output node and wire a result to it"));
    return FALSE;
  }
  g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < outputs->len; i++) {
    const char *name = esp_output_name(outputs->pdata[i]);
    if (!g_hash_table_add(names, (gpointer)name)) {
      g_set_error(error, ESP_ERROR, ESP_ERROR_GRAPH, _("Two outputs are named “%s”"), name);
      return FALSE;
    }
  }
  g_autoptr(GPtrArray) live = esp_graph_sort_live(graph);
  for (guint n = 0; n < live->len; n++)
    if (!esp_node_check_wired(live->pdata[n], error))
      return FALSE;
  return TRUE;
}
