/* Giving nodes their places on the canvas.
 *
 * Wires run from left to right. Each group is a row, and the rows are aligned at their right ends,
 * so that an evolved pipeline reads as a table with a line for each stage. A long table continues
 * in further columns. What feeds the groups stands to the left of the table, and what they feed to
 * its right. Parts of a graph that are not joined lie one below another.
 *
 * Lengths are in canvas units, which are logical pixels at a zoom of 1. */
#pragma once

#include "graph/graph.h"

#define ESP_NODE_WIDTH 168.0f
#define ESP_NODE_TITLE_HEIGHT 28.0f
#define ESP_NODE_ROW_HEIGHT 22.0f
#define ESP_NODE_GAP 44.0f /* across, between a node and the next */

/* A group's frame lies this far around its nodes, and has a title above them. */
#define ESP_FRAME_PADDING 14.0f
#define ESP_FRAME_TITLE_HEIGHT 30.0f

typedef struct {
  float x;
  float y;
  float width;
  float height;
} EspBox;

/* The room that a node takes: a title, a row for each input or output, and one for each
 * parameter. */
EspBox esp_layout_node_box(const EspNode *node);

/* The box around all nodes. It is empty if there are none. */
EspBox esp_layout_bounds(const EspGraph *graph);

/* Places every node, from the origin on. The result depends on the graph's structure alone. */
void esp_layout_graph(EspGraph *graph);

/* Moves `node` to the nearest place that is free of nodes and wires. */
void esp_layout_find_room(const EspGraph *graph, EspNode *node);
