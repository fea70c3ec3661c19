/* The edits that a person makes to the graph. */
#include "model/document-private.h"

#include <glib/gi18n.h>

#include "errors.h"
#include "model/merge.h"

#define MOVING "move"

/* An evolved pipeline that a person has edited is theirs, and no later result replaces it. */
static void touch(EspDocument *self, const EspNode *node) {
  if (g_hash_table_contains(self->evolved, node->id))
    g_hash_table_remove_all(self->evolved);
}

/* Starts an edit of the selected nodes, and lists them; or gives NULL if there are none. */
static GPtrArray *begin_on_selected(EspDocument *self, const char *label) {
  if (self->selected == NULL)
    return NULL;
  GPtrArray *nodes = esp_document_list_selected(self);
  esp_document_begin(self, label, NULL);
  for (guint i = 0; i < nodes->len; i++)
    touch(self, nodes->pdata[i]);
  return nodes;
}

gboolean esp_document_has_room(EspDocument *self, guint count, GError **error) {
  return esp_graph_check_size((guint64)self->graph->nodes->len + count, error);
}

static EspNode *add_node(EspDocument *self, const EspOperator *op, float x, float y) {
  esp_document_begin(self, _("Add Node"), self->held ? MOVING : NULL);
  EspNode *node = esp_graph_add(self->graph, op);
  node->x = x;
  node->y = y;
  esp_layout_find_room(self->graph, node);
  esp_document_set_selection(self, node->id, 0);
  return node;
}

const EspNode *esp_document_add(EspDocument *self, const EspOperator *op, float x, float y) {
  const EspNode *node = add_node(self, op, x, y);
  esp_document_commit(self, ESP_CHANGE_STRUCTURE | ESP_CHANGE_SELECTION);
  return node;
}

/* The first socket of `node` that takes what `from` gives, or -1. */
static int find_socket(EspOutlet from, const EspNode *node) {
  for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++) {
    if (esp_graph_can_connect(from, node, socket, NULL))
      return (int)socket;
  }
  return -1;
}

/* The first output of `node` that a socket of `to` takes, or -1. */
static int find_port(const EspNode *node, const EspNode *to, guint socket) {
  for (guint port = 0; port < esp_operator_count_outputs(node->op); port++) {
    if (esp_graph_can_connect((EspOutlet){(EspNode *)node, port}, to, socket, NULL))
      return (int)port;
  }
  return -1;
}

const EspNode *esp_document_add_wired(EspDocument *self, const EspOperator *op, float x, float y,
                                      const char *other, gboolean feeds, guint index) {
  EspNode *partner = esp_graph_find(self->graph, other);
  EspNode *node = add_node(self, op, x, y);
  if (partner != NULL) {
    const EspOutlet outlet = {partner, index};
    const int found = feeds ? find_socket(outlet, node) : find_port(node, partner, index);
    if (found >= 0 && feeds)
      node->sources[found] = outlet;
    else if (found >= 0)
      partner->sources[index] = (EspOutlet){node, (guint)found};
    touch(self, partner);
  }
  esp_document_commit(self, ESP_CHANGE_STRUCTURE | ESP_CHANGE_SELECTION);
  return node;
}

void esp_document_remove(EspDocument *self, const char *id) {
  EspNode *node = esp_graph_find(self->graph, id);
  g_return_if_fail(node != NULL);
  esp_document_begin(self, _("Delete"), NULL);
  touch(self, node);
  g_hash_table_remove(self->chosen, node->id);
  esp_graph_remove(self->graph, node);
  esp_document_commit(self, ESP_CHANGE_STRUCTURE);
}

void esp_document_remove_selected(EspDocument *self) {
  g_autoptr(GPtrArray) nodes = begin_on_selected(self, _("Delete"));
  if (nodes == NULL)
    return;
  for (guint i = 0; i < nodes->len; i++)
    esp_graph_remove(self->graph, nodes->pdata[i]);
  esp_document_commit(self, ESP_CHANGE_STRUCTURE);
}

void esp_document_move(EspDocument *self, const char *id, float x, float y) {
  EspNode *node = esp_graph_find(self->graph, id);
  g_return_if_fail(node != NULL);
  esp_document_begin(self, _("Move"), MOVING);
  node->x = x;
  node->y = y;
  esp_document_commit(self, ESP_CHANGE_PLACES);
}

void esp_document_move_selected(EspDocument *self, float dx, float dy) {
  g_autoptr(GPtrArray) nodes = esp_document_list_selected(self);
  if (nodes->len == 0 || (dx == 0 && dy == 0))
    return;
  esp_document_begin(self, _("Move"), MOVING);
  for (guint i = 0; i < nodes->len; i++) {
    EspNode *node = nodes->pdata[i];
    node->x += dx;
    node->y += dy;
  }
  esp_document_commit(self, ESP_CHANGE_PLACES);
}

void esp_document_arrange(EspDocument *self) {
  esp_document_begin(self, _("Arrange Nodes"), NULL);
  esp_layout_graph(self->graph);
  esp_document_commit(self, ESP_CHANGE_PLACES | ESP_CHANGE_SCENERY);
}

/* `left`, unless it is NULL, is a socket that loses its wire in the same step. */
static gboolean plug(EspDocument *self, EspOutlet from, EspNode *to, guint socket, EspOutlet *left,
                     GError **error) {
  if (!esp_graph_can_connect(from, to, socket, error))
    return FALSE;
  esp_document_begin(self, _("Wire"), NULL);
  if (left != NULL)
    *left = (EspOutlet){0};
  to->sources[socket] = from;
  touch(self, from.node);
  touch(self, to);
  esp_document_commit(self, ESP_CHANGE_STRUCTURE);
  return TRUE;
}

gboolean esp_document_connect(EspDocument *self, const char *from, guint port, const char *to,
                              guint socket, GError **error) {
  const EspOutlet outlet = {esp_graph_find(self->graph, from), port};
  EspNode *target = esp_graph_find(self->graph, to);
  g_return_val_if_fail(outlet.node != NULL && target != NULL, FALSE);
  return plug(self, outlet, target, socket, NULL, error);
}

gboolean esp_document_rewire(EspDocument *self, const char *id, guint socket, const char *to,
                             guint to_socket, GError **error) {
  EspNode *node = esp_graph_find(self->graph, id);
  EspNode *target = esp_graph_find(self->graph, to);
  g_return_val_if_fail(node != NULL && node->sources[socket].node != NULL && target != NULL, FALSE);
  return plug(self, node->sources[socket], target, to_socket, &node->sources[socket], error);
}

void esp_document_disconnect(EspDocument *self, const char *id, guint socket) {
  EspNode *node = esp_graph_find(self->graph, id);
  g_return_if_fail(node != NULL);
  esp_document_begin(self, _("Unwire"), NULL);
  esp_graph_disconnect(node, socket);
  touch(self, node);
  esp_document_commit(self, ESP_CHANGE_STRUCTURE);
}

static gboolean has_wires(const EspGraph *graph, const EspNode *node) {
  for (guint i = 0; i < graph->nodes->len; i++) {
    const EspNode *other = graph->nodes->pdata[i];
    for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++) {
      const EspNode *source = other->sources[socket].node;
      if (source == node || (source != NULL && other == node))
        return TRUE;
    }
  }
  return FALSE;
}

gboolean esp_document_can_insert(EspDocument *self, const EspNode *node, const EspNode *to,
                                 guint socket) {
  return to->sources[socket].node != NULL && !has_wires(self->graph, node) &&
         find_socket(to->sources[socket], node) >= 0 && find_port(node, to, socket) >= 0;
}

void esp_document_insert(EspDocument *self, const char *id, const char *to, guint socket) {
  EspNode *node = esp_graph_find(self->graph, id);
  EspNode *target = esp_graph_find(self->graph, to);
  g_return_if_fail(node != NULL && target != NULL &&
                   esp_document_can_insert(self, node, target, socket));
  esp_document_begin(self, _("Insert Node"), self->held ? MOVING : NULL);
  const EspOutlet source = target->sources[socket];
  target->sources[socket] = (EspOutlet){node, (guint)find_port(node, target, socket)};
  node->sources[find_socket(source, node)] = source;
  if (node->group == NULL && !target->collapsed &&
      g_strcmp0(source.node->group, target->group) == 0)
    node->group = g_strdup(target->group);
  if (!source.node->collapsed && source.node->x < target->x)
    node->x = MAX(node->x, source.node->x + ESP_NODE_WIDTH + ESP_NODE_GAP);
  esp_layout_make_way(self->graph, node);
  touch(self, target);
  esp_document_commit(self, ESP_CHANGE_STRUCTURE | ESP_CHANGE_PLACES);
}

gboolean esp_document_set_value(EspDocument *self, const char *id, guint param,
                                const EspParamValue *value, GError **error) {
  EspNode *node = esp_graph_find(self->graph, id);
  g_return_val_if_fail(node != NULL, FALSE);
  if (!esp_param_check(&node->op->params[param], value, error))
    return FALSE;
  g_autofree char *label = g_strdup_printf(_("Change %s"), _(node->op->params[param].label));
  g_autofree char *topic = g_strdup_printf("%s %u", id, param);
  esp_document_begin(self, label, topic);
  esp_node_set(node, param, value, NULL);
  touch(self, node);
  esp_document_commit(self, ESP_CHANGE_VALUES);
  return TRUE;
}

void esp_document_bypass_selected(EspDocument *self, gboolean bypassed) {
  g_autoptr(GPtrArray) nodes = begin_on_selected(self, _("Bypass"));
  if (nodes == NULL)
    return;
  for (guint i = 0; i < nodes->len; i++) {
    EspNode *node = nodes->pdata[i];
    node->bypassed = bypassed && esp_operator_can_bypass(node->op);
  }
  esp_document_commit(self, ESP_CHANGE_VALUES);
}

void esp_document_lock_selected(EspDocument *self, gboolean locked) {
  g_autoptr(GPtrArray) nodes = begin_on_selected(self, locked ? _("Lock") : _("Unlock"));
  if (nodes == NULL)
    return;
  for (guint i = 0; i < nodes->len; i++)
    ((EspNode *)nodes->pdata[i])->locked = locked;
  esp_document_commit(self, ESP_CHANGE_MARKS);
}

static void regroup(EspDocument *self, const char *label, const char *group) {
  g_autoptr(GPtrArray) nodes = begin_on_selected(self, label);
  if (nodes == NULL)
    return;
  for (guint i = 0; i < nodes->len; i++) {
    const EspNode *node = nodes->pdata[i];
    if (node->collapsed)
      esp_layout_fold(self->graph, node->group, FALSE);
  }
  for (guint i = 0; i < nodes->len; i++) {
    EspNode *node = nodes->pdata[i];
    g_free(node->group);
    node->group = g_strdup(group);
  }
  esp_document_commit(self, ESP_CHANGE_MARKS | ESP_CHANGE_PLACES);
}

void esp_document_group_selected(EspDocument *self) {
  g_autofree char *name = esp_graph_unused_group(self->graph, _("Group"));
  regroup(self, C_("action", "Group"), name);
}

void esp_document_ungroup_selected(EspDocument *self) {
  regroup(self, _("Ungroup"), NULL);
}

void esp_document_fold(EspDocument *self, const char *group, gboolean collapsed) {
  esp_document_begin(self, collapsed ? _("Collapse") : _("Expand"), NULL);
  if (group != NULL) {
    esp_layout_fold(self->graph, group, collapsed);
    esp_document_commit(self, ESP_CHANGE_MARKS | ESP_CHANGE_PLACES);
    return;
  }
  for (guint i = 0; i < self->graph->nodes->len; i++) {
    EspNode *node = self->graph->nodes->pdata[i];
    node->collapsed = collapsed && node->group != NULL;
  }
  esp_layout_graph(self->graph);
  esp_document_commit(self, ESP_CHANGE_MARKS | ESP_CHANGE_PLACES | ESP_CHANGE_SCENERY);
}

gboolean esp_document_rename_group(EspDocument *self, const char *group, const char *name,
                                   GError **error) {
  g_autofree char *former = g_strdup(group);
  g_autofree char *unused = esp_graph_unused_group(self->graph, name);
  if (g_str_equal(former, name))
    return TRUE;
  if (*name == '\0' || !g_str_equal(unused, name)) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                        *name == '\0' ? _("A group needs a name")
                                      : _("Another group has this name"));
    return FALSE;
  }
  esp_document_begin(self, _("Rename Group"), "rename");
  for (guint i = 0; i < self->graph->nodes->len; i++) {
    EspNode *node = self->graph->nodes->pdata[i];
    if (g_strcmp0(node->group, former) == 0) {
      touch(self, node);
      g_free(node->group);
      node->group = g_strdup(unused);
    }
  }
  esp_document_commit(self, ESP_CHANGE_MARKS);
  return TRUE;
}

EspGraph *esp_document_copy_selected(EspDocument *self) {
  EspGraph *graph = esp_graph_copy(self->graph);
  g_autoptr(GHashTable) broken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = graph->nodes->len; i-- > 0;) {
    EspNode *node = graph->nodes->pdata[i];
    if (esp_document_is_selected(self, node))
      continue;
    if (node->group != NULL)
      g_hash_table_add(broken, g_strdup(node->group));
    esp_graph_remove(graph, node);
  }
  /* Part of a group is not a group. */
  for (guint i = 0; i < graph->nodes->len; i++) {
    EspNode *node = graph->nodes->pdata[i];
    if (node->group != NULL && g_hash_table_contains(broken, node->group)) {
      g_clear_pointer(&node->group, g_free);
      node->collapsed = FALSE;
    }
  }
  return graph;
}

/* How far down from its place `box` first covers no tile. */
static float find_clear_height(const EspGraph *graph, EspBox box) {
  g_autoptr(GArray) tiles = esp_layout_tiles(graph);
  for (guint i = 0; i < tiles->len;) {
    const EspBox taken = g_array_index(tiles, EspTile, i++).box;
    if (esp_box_overlaps(box, taken)) {
      box.y = taken.y + taken.height + ESP_STACK_GAP;
      i = 0;
    }
  }
  return box.y;
}

/* Returns the copies, in the order of `graph`. */
static GPtrArray *add_copies(EspDocument *self, const EspGraph *graph, float x, float y) {
  g_autoptr(EspGraph) settled = esp_graph_copy(graph);
  esp_document_settle(settled);
  const EspBox from = esp_layout_bounds(settled);
  y = find_clear_height(self->graph, (EspBox){x, y, from.width, from.height});
  GPtrArray *copies = esp_graph_merge(self->graph, settled, y - from.y);
  for (guint i = 0; i < copies->len; i++) {
    EspNode *copy = copies->pdata[i];
    copy->x += x - from.x;
  }
  const EspNode *last = copies->pdata[copies->len - 1];
  esp_document_set_selection(self, last->id, 0);
  for (guint i = 0; i < copies->len; i++)
    g_hash_table_add(self->chosen, g_strdup(((const EspNode *)copies->pdata[i])->id));
  return copies;
}

static gboolean has_room_for(EspDocument *self, const EspGraph *graph) {
  return graph->nodes->len > 0 && esp_document_has_room(self, graph->nodes->len, NULL);
}

void esp_document_paste(EspDocument *self, const EspGraph *graph, float x, float y) {
  if (!has_room_for(self, graph))
    return;
  esp_document_begin(self, _("Paste"), NULL);
  g_ptr_array_unref(add_copies(self, graph, x, y));
  esp_document_commit(self, ESP_CHANGE_STRUCTURE | ESP_CHANGE_SELECTION);
}

void esp_document_duplicate_selected(EspDocument *self) {
  g_autoptr(EspGraph) graph = esp_document_copy_selected(self);
  if (!has_room_for(self, graph))
    return;
  g_autoptr(GPtrArray) originals = begin_on_selected(self, _("Duplicate"));
  const EspBox box = esp_layout_bounds(graph);
  g_autoptr(GPtrArray) copies = add_copies(self, graph, box.x, box.y);
  for (guint i = 0; i < copies->len; i++) {
    EspNode *copy = copies->pdata[i];
    for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++) {
      if (copy->sources[socket].node == NULL)
        copy->sources[socket] = ((const EspNode *)originals->pdata[i])->sources[socket];
    }
  }
  esp_document_commit(self, ESP_CHANGE_STRUCTURE | ESP_CHANGE_SELECTION);
}
