#include "model/merge.h"

typedef const char *(*NameFunc)(const EspNode *node);

static const char *group_of(const EspNode *node) {
  return node->group;
}

static const char *output_name_of(const EspNode *node) {
  return node->op == &esp_operator_output ? esp_output_name(node) : NULL;
}

static gboolean has_name(const EspGraph *graph, guint count, NameFunc name_of, const char *name) {
  for (guint i = 0; i < count; i++)
    if (g_strcmp0(name_of(graph->nodes->pdata[i]), name) == 0)
      return TRUE;
  return FALSE;
}

/* `wanted`, numbered if one of the first `count` nodes of `target` has that name. A numbered name
 * also avoids those of `source`, which arrive with it. */
static char *unused_name(const EspGraph *target, guint count, const EspGraph *source,
                         NameFunc name_of, const char *wanted) {
  char *name = g_strdup(wanted);
  for (guint number = 2; has_name(target, count, name_of, name) ||
                         (number > 2 && has_name(source, source->nodes->len, name_of, name));
       number++) {
    g_free(name);
    name = g_strdup_printf("%s-%u", wanted, number);
  }
  return name;
}

char *esp_graph_unused_group(const EspGraph *graph, const char *wanted) {
  return unused_name(graph, graph->nodes->len, graph, group_of, wanted);
}

static char *unused_id(const EspGraph *graph, const char *wanted) {
  char *id = g_strdup(wanted);
  for (guint number = 2; esp_graph_find(graph, id) != NULL; number++) {
    g_free(id);
    id = g_strdup_printf("%s-%u", wanted, number);
  }
  return id;
}

/* `former` is the number of nodes that `target` had before the merge. */
static EspNode *copy_node(EspGraph *target, guint former, const EspGraph *source,
                          const EspNode *node) {
  g_autofree char *id = unused_id(target, node->id);
  EspNode *copy = esp_graph_add_named(target, node->op, id, NULL);
  if (copy == NULL)
    copy = esp_graph_add(target, node->op);
  for (guint param = 0; param < esp_operator_count_params(node->op); param++)
    esp_node_set(copy, param, &node->values[param], NULL);
  if (node->group != NULL)
    copy->group = unused_name(target, former, source, group_of, node->group);
  if (node->op == &esp_operator_output) {
    g_autofree char *name =
        unused_name(target, former, source, output_name_of, esp_output_name(node));
    esp_node_set(copy, 0, &(EspParamValue){.text = name}, NULL);
  }
  return copy;
}

GPtrArray *esp_graph_merge(EspGraph *target, const EspGraph *source, float drop) {
  const guint former = target->nodes->len;
  GPtrArray *copies = g_ptr_array_new();
  g_autoptr(GHashTable) copy_of = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < source->nodes->len; i++) {
    EspNode *node = source->nodes->pdata[i];
    EspNode *copy = copy_node(target, former, source, node);
    copy->collapsed = node->collapsed;
    copy->bypassed = node->bypassed;
    copy->locked = node->locked;
    copy->placed = node->placed;
    copy->x = node->x;
    copy->y = node->y + drop;
    g_hash_table_insert(copy_of, node, copy);
    g_ptr_array_add(copies, copy);
  }
  for (guint i = 0; i < source->nodes->len; i++) {
    const EspNode *node = source->nodes->pdata[i];
    for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++) {
      EspOutlet from = node->sources[socket];
      from.node = g_hash_table_lookup(copy_of, from.node);
      if (from.node != NULL)
        esp_graph_connect_in_bulk(from, copies->pdata[i], socket, NULL);
    }
  }
  return copies;
}
