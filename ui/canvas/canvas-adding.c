#include "canvas/canvas-private.h"

#include <glib/gi18n.h>
#include <math.h>

#include "model/names.h"

void esp_canvas_prepare_to_add(EspCanvas *self) {
  self->vacancy = (EspVacancy){.wire = self->selected_wire};
}

/* Whether `op` has a pin that fits `other`. */
static gboolean has_mate(const EspOperator *op, EspTerminal other) {
  const EspPortType type = esp_terminal_port(other).type;
  if (other.pin.is_output) {
    for (guint socket = 0; socket < ESP_MAX_SOCKETS; socket++) {
      const EspPort port = esp_operator_get_socket(op, socket);
      if (port.id != NULL && (port.type == type || port.type == ESP_PORT_ANY))
        return TRUE;
    }
    return FALSE;
  }
  for (const EspPort *port = op->outputs; port->id != NULL; port++) {
    if (port->type == type || type == ESP_PORT_ANY)
      return TRUE;
  }
  return FALSE;
}

gboolean esp_canvas_accepts(EspCanvas *self, const EspOperator *op) {
  const EspVacancy *vacancy = &self->vacancy;
  if (vacancy->wire.node != NULL)
    return has_mate(op, vacancy->wire) && has_mate(op, esp_terminal_source(vacancy->wire));
  return vacancy->loose.node == NULL || has_mate(op, vacancy->loose);
}

static graphene_point_t find_middle(EspCanvas *self) {
  return esp_viewport_to_scene(&self->view, esp_widget_get_centre(GTK_WIDGET(self)));
}

static graphene_point_t choose_place(EspCanvas *self) {
  const EspVacancy *vacancy = &self->vacancy;
  if (vacancy->placed)
    return vacancy->place;
  const EspNode *before = vacancy->wire.node != NULL ? esp_terminal_source(vacancy->wire).node
                                                     : esp_canvas_get_selected(self);
  if (before != NULL && esp_operator_count_outputs(before->op) > 0) {
    const EspBox box = esp_board_tile(&self->board, before)->box;
    return (graphene_point_t){box.x + box.width + ESP_NODE_GAP, box.y};
  }
  const graphene_point_t middle = find_middle(self);
  return (graphene_point_t){roundf(middle.x - ESP_NODE_WIDTH / 2),
                            roundf(middle.y - ESP_NODE_TITLE_HEIGHT)};
}

static void add_into_wire(EspCanvas *self, const EspOperator *op, graphene_point_t place,
                          EspTerminal wire) {
  esp_document_hold(self->document, TRUE);
  const EspNode *node = esp_document_add(self->document, op, place.x, place.y);
  /* Its place was chosen to keep off the wire, which it is now to lie on. */
  if (!wire.node->sources[wire.pin.index].node->collapsed && wire.node->x >= place.x)
    esp_document_move(self->document, node->id, place.x, place.y);
  esp_document_insert(self->document, node->id, wire.node->id, wire.pin.index);
  esp_document_hold(self->document, FALSE);
}

/* Says why not. */
static gboolean has_room(EspCanvas *self, guint count) {
  g_autoptr(GError) error = NULL;
  if (!esp_document_has_room(self->document, count, &error))
    g_signal_emit_by_name(self, "notice", error->message);
  return error == NULL;
}

void esp_canvas_add(EspCanvas *self, const EspOperator *op) {
  if (!has_room(self, 1))
    return;
  const EspVacancy vacancy = self->vacancy;
  const graphene_point_t place = choose_place(self);
  if (vacancy.wire.node != NULL)
    add_into_wire(self, op, place, vacancy.wire);
  else if (vacancy.loose.node != NULL)
    esp_document_add_wired(self->document, op, place.x, place.y, vacancy.loose.node->id,
                           vacancy.loose.pin.is_output, vacancy.loose.pin.index);
  else
    esp_document_add(self->document, op, place.x, place.y);
  if (self->view.fitted && self->view.zoom > ESP_CANVAS_FAR_ZOOM && !vacancy.placed)
    esp_canvas_fit(self);
  else
    esp_canvas_reveal_selection(self);
  gtk_widget_grab_focus(GTK_WIDGET(self));
  g_signal_emit_by_name(self, "node-chosen");
}

void esp_canvas_paste(EspCanvas *self, const EspGraph *graph) {
  if (!has_room(self, graph->nodes->len))
    return;
  const graphene_point_t middle = find_middle(self);
  const EspBox box = esp_layout_bounds(graph);
  esp_document_paste(self->document, graph, roundf(middle.x - box.width / 2),
                     roundf(middle.y - box.height / 2));
  esp_canvas_reveal_selection(self);
}

void esp_canvas_duplicate(EspCanvas *self) {
  g_autoptr(GPtrArray) nodes = esp_document_list_selected(self->document);
  if (!has_room(self, nodes->len))
    return;
  esp_document_duplicate_selected(self->document);
  esp_canvas_reveal_selection(self);
}

void esp_canvas_delete_selection(EspCanvas *self) {
  const EspTerminal wire = self->selected_wire;
  g_autoptr(GPtrArray) nodes = esp_document_list_selected(self->document);
  gtk_widget_grab_focus(GTK_WIDGET(self));
  if (wire.node != NULL) {
    esp_document_disconnect(self->document, wire.node->id, wire.pin.index);
  } else if (nodes->len > 0) {
    g_autofree char *message =
        nodes->len == 1
            ? g_strdup_printf(_("“%s” deleted"), esp_node_title(nodes->pdata[0]))
            : g_strdup_printf(ngettext("%u node deleted", "%u nodes deleted", nodes->len),
                              nodes->len);
    esp_document_remove_selected(self->document);
    g_signal_emit_by_name(self, "node-removed", message);
  }
}
