/* One tile of the canvas: a node with its ports and values, or a collapsed group with a summary. It
 * only shows; the canvas handles all input. */
#pragma once

#include <gtk/gtk.h>

#include "model/surveyor.h"

/* One end of a wire on a node. */
typedef struct {
  gboolean is_output;
  guint index; /* of the output, or the socket */
} EspPin;

/* How much of a tile can be made out. */
typedef enum {
  ESP_DETAIL_FULL,
  ESP_DETAIL_POSTER, /* a title and a thumbnail, with the ports unseen but in place */
  ESP_DETAIL_SPECK,  /* the same without ports, which makes a crowd cheap to style and lay out */
} EspDetail;

#define ESP_TYPE_NODE_WIDGET (esp_node_widget_get_type())
G_DECLARE_FINAL_TYPE(EspNodeWidget, esp_node_widget, ESP, NODE_WIDGET, GtkWidget)

/* If `node` is collapsed, the widget stands for its group, of which `node` is the result. */
EspNodeWidget *esp_node_widget_new(const EspNode *node);

/* Whether the widget can go on showing `node`. */
gboolean esp_node_widget_suits(EspNodeWidget *self, const EspNode *node);

/* Shows the state of `node`. `members` are the nodes of its tile, each after its sources. */
void esp_node_widget_update(EspNodeWidget *self, const EspNode *node, const GPtrArray *members,
                            EspSurveyor *surveyor);

EspDetail esp_node_widget_get_detail(EspNodeWidget *self);
void esp_node_widget_set_detail(EspNodeWidget *self, EspDetail detail);

/* `port` is the output that the preview shows, or -1. */
void esp_node_widget_set_selected(EspNodeWidget *self, gboolean selected, int port);

/* The dot that stands for a pin, or NULL if the node has no such pin. */
GtkWidget *esp_node_widget_get_dot(EspNodeWidget *self, EspPin pin);

/* Whether a socket's wire comes from outside the node's group. The node then names the source, and
 * a crowded canvas draws the wire faintly: an evolved pipeline has too many to follow. */
gboolean esp_wire_is_remote(const EspNode *node, guint socket);
