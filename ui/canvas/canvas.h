/* The document's graph as nodes and wires. Nodes are child widgets under one transform of pan and
 * zoom; wires and the frames of groups are drawn beneath them.
 *
 * Signals:
 * - "node-chosen": the user has picked a node to look at.
 * - "node-removed" (const char *message): what has been deleted.
 * - "notice" (const char *text): why a wire does not fit, or what the keys do now; NULL to end it.
 * - "palette-requested", "menu-requested" (graphene_point_t *): at a point of the widget. */
#pragma once

#include "canvas/node-widget.h"

#define ESP_TYPE_CANVAS (esp_canvas_get_type())
G_DECLARE_FINAL_TYPE(EspCanvas, esp_canvas, ESP, CANVAS, GtkWidget)

/* Call once, before the canvas is shown. */
void esp_canvas_set_models(EspCanvas *self, EspDocument *document, EspSurveyor *surveyor);

/* The widget of a node or of its collapsed group; NULL if there is no such node. */
EspNodeWidget *esp_canvas_find_node(EspCanvas *self, const char *id);

void esp_canvas_fit(EspCanvas *self);
void esp_canvas_zoom(EspCanvas *self, float factor);

/* Makes the next added node go into the selected wire, or else after the selected node. The canvas
 * has made its own arrangements when it emits "palette-requested". */
void esp_canvas_prepare_to_add(EspCanvas *self);

/* Whether an operator fits where the next node is to go. */
gboolean esp_canvas_accepts(EspCanvas *self, const EspOperator *op);
void esp_canvas_add(EspCanvas *self, const EspOperator *op);

/* Pastes in the middle of the view. */
void esp_canvas_paste(EspCanvas *self, const EspGraph *graph);
void esp_canvas_duplicate(EspCanvas *self);
void esp_canvas_reveal_selection(EspCanvas *self);

/* Deletes the selected wire, or else the selected nodes. */
void esp_canvas_delete_selection(EspCanvas *self);

/* Starts a wire at the selected node's shown output, for the arrow keys to lead. */
void esp_canvas_start_wire(EspCanvas *self);

/* Selects the next of the wires that end in the selected node. */
void esp_canvas_select_next_wire(EspCanvas *self);
