/* The room that nodes take, and small changes to a layout that leave the rest of it alone. */
#include "graph/layout.h"

#include <math.h>

#define FEW_NODES 8 /* so many new ones are fitted in singly; more are laid out together */
#define FRAME_TOP (ESP_FRAME_TITLE_HEIGHT + ESP_FRAME_PADDING)

EspBox esp_box_union(EspBox a, EspBox b) {
  const float left = fminf(a.x, b.x);
  const float top = fminf(a.y, b.y);
  return (EspBox){left, top, fmaxf(a.x + a.width, b.x + b.width) - left,
                  fmaxf(a.y + a.height, b.y + b.height) - top};
}

EspBox esp_layout_node_box(const EspNode *node) {
  const guint ports =
      MAX(esp_operator_count_inputs(node->op), esp_operator_count_outputs(node->op));
  const guint rows = ports + esp_operator_count_params(node->op);
  return (EspBox){node->x, node->y, ESP_NODE_WIDTH,
                  ESP_NODE_TITLE_HEIGHT + (float)rows * ESP_NODE_ROW_HEIGHT +
                      ESP_NODE_GLIMPSE_HEIGHT};
}

/* The nodes that another node of their group reads. */
static GHashTable *find_inner_nodes(const EspGraph *graph) {
  GHashTable *inner = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < graph->nodes->len; i++) {
    const EspNode *node = graph->nodes->pdata[i];
    for (guint socket = 0; node->collapsed && socket < ESP_MAX_SOCKETS; socket++) {
      EspNode *source = node->sources[socket].node;
      if (source != NULL && g_strcmp0(source->group, node->group) == 0)
        g_hash_table_add(inner, source);
    }
  }
  return inner;
}

GArray *esp_layout_tiles(const EspGraph *graph) {
  /* With room for all, the array never moves, and the table can point into it. */
  GArray *tiles = g_array_sized_new(FALSE, FALSE, sizeof(EspTile), graph->nodes->len);
  g_autoptr(GHashTable) inner = find_inner_nodes(graph);
  g_autoptr(GHashTable) tile_of_group = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < graph->nodes->len; i++) {
    EspNode *node = graph->nodes->pdata[i];
    const gboolean collapsed = node->collapsed && node->group != NULL;
    EspTile *tile = collapsed ? g_hash_table_lookup(tile_of_group, node->group) : NULL;
    if (tile == NULL) {
      g_array_append_vals(tiles, &(EspTile){node, esp_layout_node_box(node)}, 1);
      tile = &g_array_index(tiles, EspTile, tiles->len - 1);
    }
    if (collapsed) {
      g_hash_table_insert(tile_of_group, node->group, tile);
      tile->box = (EspBox){fminf(tile->box.x, node->x), fminf(tile->box.y, node->y), ESP_NODE_WIDTH,
                           ESP_GROUP_HEIGHT};
      if (!g_hash_table_contains(inner, node))
        tile->node = node;
    }
  }
  return tiles;
}

EspBox esp_layout_bounds(const EspGraph *graph) {
  g_autoptr(GArray) tiles = esp_layout_tiles(graph);
  EspBox bounds = tiles->len > 0 ? g_array_index(tiles, EspTile, 0).box : (EspBox){0};
  for (guint i = 1; i < tiles->len; i++)
    bounds = esp_box_union(bounds, g_array_index(tiles, EspTile, i).box);
  return bounds;
}

/* A node that lay on a wire would seem to be wired in. The wire is taken for a straight line
 * between the first rows of its nodes. */
static gboolean covers_wire(EspBox box, const EspNode *from, const EspNode *to) {
  const float start = from->x + ESP_NODE_WIDTH;
  const float left = fmaxf(box.x, start);
  const float right = fminf(box.x + box.width, to->x);
  if (left >= right)
    return FALSE;
  const float slope = (to->y - from->y) / (to->x - start);
  const float level = from->y + ESP_NODE_TITLE_HEIGHT + ESP_NODE_ROW_HEIGHT / 2;
  const float a = level + slope * (left - start);
  const float b = level + slope * (right - start);
  return fmaxf(a, b) > box.y - ESP_STACK_GAP && fminf(a, b) < box.y + box.height + ESP_STACK_GAP;
}

static gboolean is_free(const GArray *tiles, const EspNode *node, EspBox box) {
  const EspBox wide = {box.x - ESP_NODE_GAP + 1, box.y - ESP_STACK_GAP,
                       box.width + 2 * ESP_NODE_GAP - 2, box.height + 2 * ESP_STACK_GAP};
  for (guint i = 0; i < tiles->len; i++) {
    const EspTile *tile = &g_array_index(tiles, EspTile, i);
    if (tile->node == node || !tile->node->placed)
      continue;
    if (esp_box_overlaps(wide, tile->box))
      return FALSE;
    for (guint socket = 0; !tile->node->collapsed && socket < ESP_MAX_SOCKETS; socket++) {
      const EspNode *source = tile->node->sources[socket].node;
      if (source != NULL && source != node && source->placed && !source->collapsed &&
          covers_wire(box, source, tile->node))
        return FALSE;
    }
  }
  return TRUE;
}

void esp_layout_find_room(const EspGraph *graph, EspNode *node) {
  g_autoptr(GArray) tiles = esp_layout_tiles(graph);
  const EspBox start = esp_layout_node_box(node);
  float nearest = INFINITY;
  /* Squares of growing size, until none of a square's points can be nearer than the best. */
  for (int ring = 0; (float)ring * ESP_NODE_ROW_HEIGHT < nearest; ring++) {
    for (int row = ring; row >= -ring; row--) {
      const int stride = ABS(row) == ring ? 1 : 2 * ring;
      for (int column = ring; column >= -ring; column -= stride) {
        EspBox box = start;
        box.x += (float)column * ESP_NODE_ROW_HEIGHT;
        box.y += (float)row * ESP_NODE_ROW_HEIGHT;
        const float distance = hypotf(box.x - start.x, box.y - start.y);
        if (distance < nearest && is_free(tiles, node, box)) {
          nearest = distance;
          node->x = box.x;
          node->y = box.y;
        }
      }
    }
  }
  node->placed = TRUE;
}

/* A copy with only those nodes that have a place, or only those that have none. */
static EspGraph *copy_part(const EspGraph *graph, gboolean placed) {
  EspGraph *part = esp_graph_copy(graph);
  for (guint i = part->nodes->len; i-- > 0;) {
    EspNode *node = part->nodes->pdata[i];
    if (node->placed != placed)
      esp_graph_remove(part, node);
  }
  return part;
}

static void fit_in_singly(EspGraph *graph) {
  g_autoptr(GPtrArray) order = esp_graph_sort_all(graph);
  for (guint i = 0; i < order->len; i++) {
    EspNode *node = order->pdata[i];
    const EspNode *source = node->sources[0].node;
    if (node->placed)
      continue;
    node->x = source != NULL ? source->x + ESP_COLUMN_PITCH : 0;
    node->y = source != NULL ? source->y : 0;
    esp_layout_find_room(graph, node);
  }
}

void esp_layout_complete(EspGraph *graph) {
  guint missing = 0;
  gboolean hidden = FALSE;
  for (guint i = 0; i < graph->nodes->len; i++) {
    const EspNode *node = graph->nodes->pdata[i];
    missing += !node->placed;
    hidden |= !node->placed && node->collapsed;
  }
  if (missing == graph->nodes->len) {
    esp_layout_graph(graph);
  } else if (missing <= FEW_NODES && !hidden) {
    fit_in_singly(graph);
  } else {
    g_autoptr(EspGraph) old = copy_part(graph, TRUE);
    g_autoptr(EspGraph) fresh = copy_part(graph, FALSE);
    const EspBox above = esp_layout_bounds(old);
    esp_layout_graph(fresh);
    for (guint i = 0; i < fresh->nodes->len; i++) {
      const EspNode *twin = fresh->nodes->pdata[i];
      EspNode *node = esp_graph_find(graph, twin->id);
      node->x = above.x + twin->x;
      node->y = above.y + above.height + 2 * FRAME_TOP + twin->y;
      node->placed = TRUE;
    }
  }
}

/* For each node its box, or that of its group: a group moves as one, so it is judged by its corner.
 */
static EspBox *measure_units(const EspGraph *graph) {
  EspBox *units = g_new(EspBox, graph->nodes->len);
  g_autoptr(GHashTable) box_of_group = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < graph->nodes->len; i++) {
    const EspNode *node = graph->nodes->pdata[i];
    EspBox *whole = node->group != NULL ? g_hash_table_lookup(box_of_group, node->group) : NULL;
    units[i] = esp_layout_node_box(node);
    if (whole != NULL)
      *whole = esp_box_union(*whole, units[i]);
    else if (node->group != NULL)
      g_hash_table_insert(box_of_group, node->group, &units[i]);
  }
  for (guint i = 0; i < graph->nodes->len; i++) {
    const EspNode *node = graph->nodes->pdata[i];
    if (node->group != NULL)
      units[i] = *(const EspBox *)g_hash_table_lookup(box_of_group, node->group);
  }
  return units;
}

/* Moves by `dx` what lies beside `box` on its right, and by `dy` what starts below it. All from the
 * box's top down, `group` too, also moves by `lead`, which leaves room for the frame's title. */
static void shift_around(EspGraph *graph, const char *group, EspBox box, float dx, float dy,
                         float lead) {
  g_autofree EspBox *units = measure_units(graph);
  for (guint i = 0; i < graph->nodes->len; i++) {
    EspNode *node = graph->nodes->pdata[i];
    const gboolean member = g_strcmp0(node->group, group) == 0;
    const float height = node->collapsed ? ESP_GROUP_HEIGHT : units[i].height;
    const gboolean level = units[i].y < box.y + box.height && units[i].y + height > box.y;
    if (!member && level && units[i].x >= box.x + box.width)
      node->x += dx;
    if (!member && units[i].y >= box.y + box.height)
      node->y += dy;
    if (units[i].y >= box.y)
      node->y += lead;
  }
}

static guint count_overlaps(const EspGraph *graph) {
  g_autoptr(GArray) tiles = esp_layout_tiles(graph);
  guint count = 0;
  for (guint i = 0; i < tiles->len; i++) {
    for (guint k = 0; k < i; k++)
      count += esp_box_overlaps(g_array_index(tiles, EspTile, i).box,
                                g_array_index(tiles, EspTile, k).box);
  }
  return count;
}

void esp_layout_fold(EspGraph *graph, const char *group, gboolean collapsed) {
  guint member = G_MAXUINT;
  for (guint i = 0; i < graph->nodes->len; i++) {
    EspNode *node = graph->nodes->pdata[i];
    if (g_strcmp0(node->group, group) == 0 && node->collapsed != collapsed) {
      node->collapsed = collapsed;
      member = i;
    }
  }
  if (member == G_MAXUINT)
    return;
  g_autofree EspBox *units = measure_units(graph);
  const EspBox open = units[member];
  const EspBox shut = {open.x, open.y, ESP_NODE_WIDTH, ESP_GROUP_HEIGHT};
  const float dx = open.width - shut.width;
  const float dy = fmaxf(open.height - shut.height, 0);
  if (!collapsed) {
    shift_around(graph, group, shut, dx, dy, ESP_FRAME_TITLE_HEIGHT);
    return;
  }
  /* Closing up is a nicety, and is left undone where it would pile nodes up. */
  g_autoptr(EspGraph) trial = esp_graph_copy(graph);
  shift_around(trial, group, open, -dx, -dy, -ESP_FRAME_TITLE_HEIGHT);
  if (count_overlaps(trial) <= count_overlaps(graph))
    shift_around(graph, group, open, -dx, -dy, -ESP_FRAME_TITLE_HEIGHT);
}

void esp_layout_make_way(EspGraph *graph, const EspNode *node) {
  g_autoptr(GPtrArray) order = esp_graph_sort_all(graph);
  g_autoptr(GHashTable) moved = g_hash_table_new(NULL, NULL);
  g_hash_table_add(moved, (gpointer)node);
  for (guint i = 0; i < order->len; i++) {
    EspNode *next = order->pdata[i];
    for (guint socket = 0; !next->collapsed && socket < ESP_MAX_SOCKETS; socket++) {
      const EspNode *source = next->sources[socket].node;
      if (g_hash_table_contains(moved, source) && g_strcmp0(source->group, next->group) == 0 &&
          next->x < source->x + ESP_COLUMN_PITCH) {
        next->x = source->x + ESP_COLUMN_PITCH;
        g_hash_table_add(moved, next);
      }
    }
  }
}
