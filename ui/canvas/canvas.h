/* The document's graph as nodes and wires. Nodes are child widgets under one transform of pan and
 * zoom; wires and the frames of groups are drawn beneath them.
 *
 * Signals:
 * - "node-chosen": the user has picked a node to look at.
 * - "node-removed" (const char *title).
 * - "refused" (const char *reason): why the wire at the pointer does not fit; NULL when it does.
 * - "palette-requested", "menu-requested" (graphene_point_t *): at a point of the widget. */
#pragma once

#include "canvas/node-widget.h"
#include "model/document.h"

#define ESP_TYPE_CANVAS (esp_canvas_get_type())
G_DECLARE_FINAL_TYPE(EspCanvas, esp_canvas, ESP, CANVAS, GtkWidget)

/* Call once, before the canvas is shown. */
void esp_canvas_set_document(EspCanvas *self, EspDocument *document);

/* The widget of a node, or NULL. */
EspNodeWidget *esp_canvas_find_node(EspCanvas *self, const char *id);

void esp_canvas_fit(EspCanvas *self);
void esp_canvas_zoom(EspCanvas *self, float factor);

/* Adds a node at a point of the widget; for NULL, after the selected node or else in the middle. */
void esp_canvas_add(EspCanvas *self, const EspOperator *op, const graphene_point_t *at);

/* Deletes the selected wire, or else the selected node. */
void esp_canvas_delete_selection(EspCanvas *self);
