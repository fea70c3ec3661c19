#include "canvas/board.h"

#include <math.h>

#define WIRE_SAMPLES 48
#define CROWD 24 /* nodes; among fewer, every wire can be followed */
#define FRAME_TOP (ESP_FRAME_TITLE_HEIGHT + ESP_FRAME_PADDING)

static void place_free(gpointer data) {
  EspPlace *place = data;
  g_ptr_array_unref(place->members);
  g_free(place);
}

static EspPlace *add_place(GPtrArray *places, const EspNode *node, EspBox box) {
  EspPlace *place = g_new(EspPlace, 1);
  *place = (EspPlace){node, box, g_ptr_array_new()};
  g_ptr_array_add(places, place);
  return place;
}

static EspBox frame_around(const EspNode *node) {
  const EspBox box = esp_layout_node_box(node);
  return (EspBox){box.x - ESP_FRAME_PADDING, box.y - FRAME_TOP, box.width + 2 * ESP_FRAME_PADDING,
                  box.height + FRAME_TOP + ESP_FRAME_PADDING};
}

void esp_board_clear(EspBoard *board) {
  g_clear_pointer(&board->tile_of, g_hash_table_unref);
  g_clear_pointer(&board->tiles, g_ptr_array_unref);
  g_clear_pointer(&board->frames, g_ptr_array_unref);
}

void esp_board_build(EspBoard *board, const EspGraph *graph) {
  esp_board_clear(board);
  *board = (EspBoard){graph, g_ptr_array_new_with_free_func(place_free),
                      g_ptr_array_new_with_free_func(place_free), g_hash_table_new(NULL, NULL)};
  g_autoptr(GArray) tiles = esp_layout_tiles(graph);
  g_autoptr(GHashTable) place_of_group = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < tiles->len; i++) {
    const EspTile tile = g_array_index(tiles, EspTile, i);
    EspPlace *place = add_place(board->tiles, tile.node, tile.box);
    g_hash_table_insert(board->tile_of, tile.node, place);
    if (tile.node->collapsed)
      g_hash_table_insert(place_of_group, tile.node->group, place);
    else
      g_ptr_array_add(place->members, tile.node);
  }
  g_autoptr(GPtrArray) order =
      esp_graph_sort((EspNode *const *)graph->nodes->pdata, graph->nodes->len);
  for (guint i = 0; i < order->len; i++) {
    EspNode *node = order->pdata[i];
    if (node->group == NULL)
      continue;
    EspPlace *place = g_hash_table_lookup(place_of_group, node->group);
    if (place == NULL) {
      place = add_place(board->frames, node, frame_around(node));
      g_hash_table_insert(place_of_group, node->group, place);
    }
    g_ptr_array_add(place->members, node);
    if (node->collapsed) {
      g_hash_table_insert(board->tile_of, node, place);
    } else {
      place->node = node;
      place->box = esp_box_union(place->box, frame_around(node));
    }
  }
}

EspBox esp_board_measure(const EspBoard *board) {
  EspBox bounds = esp_layout_bounds(board->graph);
  for (guint i = 0; i < board->frames->len; i++)
    bounds = esp_box_union(bounds, ((const EspPlace *)board->frames->pdata[i])->box);
  return bounds;
}

const EspPlace *esp_board_find_place(const GPtrArray *places, graphene_point_t point) {
  for (guint i = places->len; i-- > 0;) {
    const EspPlace *place = places->pdata[i];
    if (esp_box_overlaps(place->box, (EspBox){point.x, point.y}))
      return place;
  }
  return NULL;
}

gboolean esp_board_has_pin(const EspBoard *board, EspTerminal terminal) {
  const EspNode *node = terminal.node;
  const EspPin pin = terminal.pin;
  if (node->collapsed &&
      (!pin.is_output || pin.index > 0 || esp_board_tile(board, node)->node != node))
    return FALSE;
  return pin.is_output ? pin.index < esp_operator_count_outputs(node->op)
                       : esp_operator_get_socket(node->op, pin.index).id != NULL;
}

graphene_point_t esp_board_locate(const EspBoard *board, EspTerminal terminal) {
  const EspOperator *op = terminal.node->op;
  const EspBox box = esp_board_tile(board, terminal.node)->box;
  guint row = terminal.pin.index;
  if (terminal.node->collapsed)
    row = 0;
  else if (!terminal.pin.is_output && row >= ESP_MAX_INPUTS)
    row += MAX(esp_operator_count_inputs(op), esp_operator_count_outputs(op)) - ESP_MAX_INPUTS;
  return (graphene_point_t){terminal.pin.is_output ? box.x + box.width : box.x,
                            box.y + ESP_NODE_TITLE_HEIGHT +
                                ((float)row + 0.5f) * ESP_NODE_ROW_HEIGHT};
}

EspTerminal esp_board_find_pin(const EspBoard *board, graphene_point_t point, gboolean is_output,
                               float reach) {
  EspTerminal nearest = {0};
  for (guint i = 0; i < board->tiles->len; i++) {
    for (guint index = 0; index < ESP_MAX_SOCKETS; index++) {
      const EspTerminal terminal = {((const EspPlace *)board->tiles->pdata[i])->node,
                                    {is_output, index}};
      if (!esp_board_has_pin(board, terminal))
        continue;
      const graphene_point_t centre = esp_board_locate(board, terminal);
      const float distance = hypotf(centre.x - point.x, centre.y - point.y);
      if (distance < reach) {
        reach = distance;
        nearest = terminal;
      }
    }
  }
  return nearest;
}

EspBezier esp_bezier_between(graphene_point_t from, graphene_point_t to) {
  /* A wire that runs backwards swings out, so that it still leaves and arrives level. */
  const float pull = to.x >= from.x ? fmaxf((to.x - from.x) / 2, 24)
                                    : fminf(24 + (from.x - to.x) / 2, ESP_NODE_WIDTH / 2);
  return (EspBezier){{from, {from.x + pull, from.y}, {to.x - pull, to.y}, to}};
}

EspBezier esp_board_trace(const EspBoard *board, EspTerminal end) {
  return esp_bezier_between(esp_board_locate(board, esp_terminal_source(end)),
                            esp_board_locate(board, end));
}

static gboolean reads_group(const EspNode *node) {
  for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++)
    if (esp_wire_is_remote(node, socket) && node->sources[socket].node->group != NULL)
      return TRUE;
  return FALSE;
}

/* The last of a group's nodes to read from another group, which is often its result; or NULL. */
static const EspNode *find_entrance(const EspPlace *tile) {
  if (reads_group(tile->node))
    return tile->node;
  for (guint i = tile->members->len; i-- > 0;)
    if (reads_group(tile->members->pdata[i]))
      return tile->members->pdata[i];
  return NULL;
}

EspWireLook esp_board_judge_wire(const EspBoard *board, EspTerminal end, const EspNode *selected) {
  const EspNode *source = end.node->sources[end.pin.index].node;
  if (source == NULL)
    return ESP_WIRE_NONE;
  const EspPlace *from = esp_board_tile(board, source);
  const EspPlace *to = esp_board_tile(board, end.node);
  if (from == to)
    return ESP_WIRE_NONE;
  if (board->graph->nodes->len <= CROWD || !esp_wire_is_remote(end.node, end.pin.index) ||
      from->node == selected || to->node == selected)
    return ESP_WIRE_PLAIN;
  const EspNode *entrance = end.node->collapsed ? find_entrance(to) : NULL;
  if (end.node->collapsed && entrance == NULL)
    return ESP_WIRE_PLAIN;
  /* From the result of one group to the entrance of another runs the spine of the pipeline. */
  const gboolean spine =
      end.node->collapsed ? entrance == end.node : source->collapsed && from->node == source;
  return spine ? ESP_WIRE_PLAIN : ESP_WIRE_FAINT;
}

static graphene_point_t wire_point(const EspBezier *wire, float t) {
  const float u = 1 - t;
  const float weights[] = {u * u * u, 3 * u * u * t, 3 * u * t * t, t * t * t};
  graphene_point_t point = {0};
  for (gsize i = 0; i < G_N_ELEMENTS(weights); i++) {
    point.x += weights[i] * wire->points[i].x;
    point.y += weights[i] * wire->points[i].y;
  }
  return point;
}

static float distance_to_segment(graphene_point_t point, graphene_point_t a, graphene_point_t b) {
  const float dx = b.x - a.x;
  const float dy = b.y - a.y;
  const float along = ((point.x - a.x) * dx + (point.y - a.y) * dy) / (dx * dx + dy * dy + 1e-6f);
  const float t = CLAMP(along, 0, 1);
  return hypotf(a.x + t * dx - point.x, a.y + t * dy - point.y);
}

static float distance_to_wire(const EspBezier *wire, graphene_point_t point) {
  float distance = INFINITY;
  graphene_point_t last = wire->points[0];
  for (int i = 1; i <= WIRE_SAMPLES; i++) {
    const graphene_point_t next = wire_point(wire, (float)i / WIRE_SAMPLES);
    distance = fminf(distance, distance_to_segment(point, last, next));
    last = next;
  }
  return distance;
}

EspTerminal esp_board_find_wire(const EspBoard *board, graphene_point_t point, float reach,
                                const EspNode *selected) {
  EspTerminal nearest = {0};
  for (guint i = 0; i < board->tiles->len; i++) {
    const EspNode *node = ((const EspPlace *)board->tiles->pdata[i])->node;
    for (guint socket = 0; !node->collapsed && socket < ESP_MAX_SOCKETS; socket++) {
      const EspTerminal end = {node, {FALSE, socket}};
      /* Faint wires are everywhere, and would catch every click that is meant for the ground. */
      if (esp_board_judge_wire(board, end, selected) != ESP_WIRE_PLAIN)
        continue;
      const EspBezier wire = esp_board_trace(board, end);
      const float distance = distance_to_wire(&wire, point);
      if (distance < reach) {
        reach = distance;
        nearest = end;
      }
    }
  }
  return nearest;
}
