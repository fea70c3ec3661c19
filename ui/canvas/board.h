/* Where the tiles, frames, pins and wires of a graph lie, in canvas units. A board borrows its
 * graph, and is built anew whenever that changes. */
#pragma once

#include "canvas/node-widget.h"

/* A pin of a particular node. A wire is known by the socket in which it ends. */
typedef struct {
  const EspNode *node; /* NULL for none */
  EspPin pin;
} EspTerminal;

/* A node, a collapsed group or the frame of an open one. */
typedef struct {
  const EspNode *node; /* of a group, its result */
  EspBox box;
  GPtrArray *members; /* of EspNode, each after its sources */
} EspPlace;

typedef struct {
  const EspGraph *graph;
  GPtrArray *tiles; /* of EspPlace, as are the frames */
  GPtrArray *frames;
  GHashTable *tile_of; /* from each node */
} EspBoard;

typedef struct {
  graphene_point_t points[4];
} EspBezier;

typedef enum {
  ESP_WIRE_NONE, /* there is none, or it lies within a collapsed group */
  ESP_WIRE_FAINT,
  ESP_WIRE_PLAIN,
} EspWireLook;

/* An empty board is all zero. */
void esp_board_build(EspBoard *board, const EspGraph *graph);
void esp_board_clear(EspBoard *board);

EspBox esp_board_measure(const EspBoard *board);

/* The topmost of the tiles or of the frames at a point, or NULL. */
const EspPlace *esp_board_find_place(const GPtrArray *places, graphene_point_t point);

/* Whether a pin exists and can be reached. A collapsed group offers only its result. */
gboolean esp_board_has_pin(const EspBoard *board, EspTerminal terminal);
graphene_point_t esp_board_locate(const EspBoard *board, EspTerminal terminal);

/* The nearest output or socket, and the nearest plain wire, within `reach`. */
EspTerminal esp_board_find_pin(const EspBoard *board, graphene_point_t point, gboolean is_output,
                               float reach);
EspTerminal esp_board_find_wire(const EspBoard *board, graphene_point_t point, float reach,
                                const EspNode *selected);

EspWireLook esp_board_judge_wire(const EspBoard *board, EspTerminal end, const EspNode *selected);
EspBezier esp_board_trace(const EspBoard *board, EspTerminal end);
EspBezier esp_bezier_between(graphene_point_t from, graphene_point_t to);

static inline const EspPlace *esp_board_tile(const EspBoard *board, const EspNode *node) {
  return g_hash_table_lookup(board->tile_of, node);
}

static inline gboolean esp_terminal_equal(EspTerminal a, EspTerminal b) {
  return a.node == b.node && a.pin.is_output == b.pin.is_output && a.pin.index == b.pin.index;
}

/* The output that feeds a socket. */
static inline EspTerminal esp_terminal_source(EspTerminal end) {
  const EspOutlet source = end.node->sources[end.pin.index];
  return (EspTerminal){source.node, {TRUE, source.port}};
}

static inline EspPort esp_terminal_port(EspTerminal terminal) {
  return terminal.pin.is_output ? terminal.node->op->outputs[terminal.pin.index]
                                : esp_operator_get_socket(terminal.node->op, terminal.pin.index);
}
