/* Giving nodes their places on the canvas.
 *
 * Wires run from left to right. Each group is a row, and the rows are aligned at their right ends,
 * so that an evolved pipeline reads as a table with a line for each stage. A long table continues
 * in further columns. What feeds the groups stands to the left of the table, and what they feed to
 * its right. Groups that are all collapsed run in lines, like words. Parts of a graph that are not
 * joined lie one below another.
 *
 * Lengths are in canvas units, which are logical pixels at a zoom of 1. */
#pragma once

#include "graph/graph.h"

#define ESP_NODE_WIDTH 168.0f
#define ESP_NODE_TITLE_HEIGHT 28.0f
#define ESP_NODE_ROW_HEIGHT 22.0f
#define ESP_NODE_GLIMPSE_HEIGHT 62.0f /* the thumbnail and the time */
#define ESP_NODE_GAP 44.0f            /* across, between a node and the next */
#define ESP_STACK_GAP 18.0f           /* between a node and the one below */
#define ESP_COLUMN_PITCH (ESP_NODE_WIDTH + ESP_NODE_GAP)

/* A collapsed group is as wide as a node, and has two rows. */
#define ESP_GROUP_HEIGHT (ESP_NODE_TITLE_HEIGHT + 2 * ESP_NODE_ROW_HEIGHT + ESP_NODE_GLIMPSE_HEIGHT)

/* A group's frame lies this far around its nodes, and has a title above them. */
#define ESP_FRAME_PADDING 14.0f
#define ESP_FRAME_TITLE_HEIGHT 30.0f

typedef struct {
  float x;
  float y;
  float width;
  float height;
} EspBox;

static inline gboolean esp_box_overlaps(EspBox a, EspBox b) {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

EspBox esp_box_union(EspBox a, EspBox b);

/* The room that a node takes: a title, a row for each input or output, one for each
 * parameter, and a thumbnail. */
EspBox esp_layout_node_box(const EspNode *node);

/* What takes room on the canvas: a node, or a collapsed group. That lies at the top left corner of
 * its nodes, and `node` is then its result, the last that no other of them reads. */
typedef struct {
  EspNode *node;
  EspBox box;
} EspTile;

/* An array of EspTile. */
GArray *esp_layout_tiles(const EspGraph *graph);

/* The box around all tiles. It is empty if there are none. */
EspBox esp_layout_bounds(const EspGraph *graph);

/* Places every node, from the origin on. The result depends on the graph's structure alone. */
void esp_layout_graph(EspGraph *graph);

/* Moves `node` to the nearest place that is free of nodes and wires. */
void esp_layout_find_room(const EspGraph *graph, EspNode *node);

/* Places the nodes that have no place, and leaves the others. */
void esp_layout_complete(EspGraph *graph);

/* Collapses or expands a group. What lies to its right and below makes way, or closes up. */
void esp_layout_fold(EspGraph *graph, const char *group, gboolean collapsed);

/* Moves what `node` feeds to the right, until it is clear of `node`. */
void esp_layout_make_way(EspGraph *graph, const EspNode *node);
