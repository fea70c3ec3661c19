/* One node on the canvas: its title, its ports, and the values of its parameters. It only shows;
 * the canvas handles all input. */
#pragma once

#include <gtk/gtk.h>

#include "graph/graph.h"

/* One end of a wire on a node. */
typedef struct {
  gboolean is_output;
  guint index; /* of the output, or the socket */
} EspPin;

#define ESP_TYPE_NODE_WIDGET (esp_node_widget_get_type())
G_DECLARE_FINAL_TYPE(EspNodeWidget, esp_node_widget, ESP, NODE_WIDGET, GtkWidget)

EspNodeWidget *esp_node_widget_new(const EspNode *node);

const char *esp_node_widget_get_id(EspNodeWidget *self);
const EspOperator *esp_node_widget_get_operator(EspNodeWidget *self);

/* Shows the values and wires of `node`, which has the widget's id and operator. */
void esp_node_widget_update(EspNodeWidget *self, const EspNode *node);

/* `port` is the output that the preview shows. */
void esp_node_widget_set_selected(EspNodeWidget *self, gboolean selected, guint port);

/* The dot that stands for a pin, or NULL if the node has no such pin. */
GtkWidget *esp_node_widget_get_dot(EspNodeWidget *self, EspPin pin);

/* Whether a socket's wire comes from outside the node's group. The node then names the source, and
 * a crowded canvas draws the wire faintly: an evolved pipeline has too many to follow. */
gboolean esp_wire_is_remote(const EspNode *node, guint socket);
