#include "canvas/canvas-private.h"

#include <math.h>

#define GRAB_REACH 11.0f   /* from a pin, in canvas units */
#define WIRE_REACH 6.0f    /* from a wire, in the widget's pixels */
#define INSERT_REACH 56.0f /* from the middle of a node to the wire that it would join */
#define CLICK_SLACK 3.0    /* in the widget's pixels */
#define FOLD_HANDLE 30.0f  /* the width of the arrow that opens or closes a group */

EspBox esp_canvas_get_band(EspCanvas *self) {
  const graphene_point_t a = self->drag.grip;
  const graphene_point_t b = esp_viewport_to_scene(&self->view, self->drag.pointer);
  return esp_box_union((EspBox){a.x, a.y}, (EspBox){b.x, b.y});
}

void esp_canvas_cancel_drag(EspCanvas *self) {
  const EspDragKind kind = self->drag.kind;
  self->drag = (EspDrag){0};
  if (kind == ESP_DRAG_MOVE)
    esp_document_hold(self->document, FALSE);
  if (kind == ESP_DRAG_BAND)
    esp_canvas_show_selection(self);
  if (kind == ESP_DRAG_KEYED_WIRE)
    g_signal_emit_by_name(self, "notice", NULL);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* The tile at a point, or else the frame whose title is there. */
static const EspPlace *find_handle(EspCanvas *self, graphene_point_t point) {
  const EspPlace *tile = esp_board_find_place(self->board.tiles, point);
  if (tile != NULL)
    return tile;
  const EspPlace *frame = esp_board_find_place(self->board.frames, point);
  return frame != NULL && point.y < frame->box.y + ESP_FRAME_TITLE_HEIGHT + ESP_FRAME_PADDING
             ? frame
             : NULL;
}

static gboolean is_frame(EspCanvas *self, const EspPlace *place) {
  return esp_board_tile(&self->board, place->node) != place;
}

static gboolean is_chosen(EspCanvas *self, const EspPlace *place) {
  for (guint i = 0; i < place->members->len; i++) {
    if (!esp_document_is_selected(self->document, place->members->pdata[i]))
      return FALSE;
  }
  return TRUE;
}

/* Selects the wire at a point of the widget, or else nothing. */
static void choose_wire(EspCanvas *self, graphene_point_t in_widget) {
  self->selected_wire =
      esp_board_find_wire(&self->board, esp_viewport_to_scene(&self->view, in_widget),
                          WIRE_REACH / self->view.zoom, esp_canvas_get_selected(self));
  esp_document_select(self->document, NULL, 0);
}

/* Pulling at a socket that has a wire takes that wire by its end. */
static void take_wire(EspCanvas *self, EspTerminal pin) {
  self->drag.kind = ESP_DRAG_WIRE;
  self->drag.anchor = pin;
  if (!pin.pin.is_output && esp_terminal_source(pin).node != NULL) {
    self->drag.lifted = pin;
    self->drag.anchor = esp_terminal_source(pin);
  }
}

static void toggle(EspCanvas *self, const EspPlace *place) {
  if (!is_chosen(self, place)) {
    esp_canvas_choose(self, place, 0, TRUE);
    return;
  }
  g_autoptr(GPtrArray) nodes = esp_document_list_selected(self->document);
  for (guint i = 0; i < place->members->len; i++)
    g_ptr_array_remove(nodes, place->members->pdata[i]);
  esp_document_select_many(self->document, nodes);
}

static void take_place(EspCanvas *self, const EspPlace *place, graphene_point_t point) {
  self->drag.kind = ESP_DRAG_MOVE;
  self->drag.anchor.node = place->node;
  self->drag.grip = (graphene_point_t){point.x - place->node->x, point.y - place->node->y};
  if (!is_chosen(self, place))
    esp_canvas_choose(self, place, 0, FALSE);
  esp_document_hold(self->document, TRUE);
}

static void on_drag_begin(GtkGestureSingle *gesture, double x, double y, EspCanvas *self) {
  const graphene_point_t start = {(float)x, (float)y};
  const graphene_point_t point = esp_viewport_to_scene(&self->view, start);
  const guint button = gtk_gesture_single_get_current_button(gesture);
  const GdkModifierType keys =
      gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(gesture));
  gtk_widget_grab_focus(GTK_WIDGET(self));
  esp_canvas_cancel_drag(self);
  self->drag = (EspDrag){.start = start, .pointer = start, .grip = point};
  if (button != GDK_BUTTON_PRIMARY) {
    self->drag.kind = button == GDK_BUTTON_SECONDARY ? ESP_DRAG_NONE : ESP_DRAG_PAN;
    return;
  }

  EspTerminal pin = esp_board_find_pin(&self->board, point, TRUE, GRAB_REACH);
  if (pin.node == NULL)
    pin = esp_board_find_pin(&self->board, point, FALSE, GRAB_REACH);
  const EspPlace *place = find_handle(self, point);
  const gboolean selecting = (keys & (GDK_SHIFT_MASK | GDK_CONTROL_MASK)) != 0;
  self->drag.adding = (keys & GDK_CONTROL_MASK) != 0;
  if (pin.node != NULL)
    take_wire(self, pin);
  else if (place != NULL && selecting)
    toggle(self, place);
  else if (place != NULL)
    take_place(self, place, point);
  else
    self->drag.kind = selecting ? ESP_DRAG_BAND : ESP_DRAG_PAN;
}

/* The wire that a lone dragged node lies on, if it can go into that. */
static EspTerminal find_host_wire(EspCanvas *self, const EspNode *node) {
  g_autoptr(GPtrArray) nodes = esp_document_list_selected(self->document);
  if (nodes->len != 1 || node->collapsed)
    return (EspTerminal){0};
  const EspBox box = esp_layout_node_box(node);
  const graphene_point_t spots[] = {esp_viewport_to_scene(&self->view, self->drag.pointer),
                                    {box.x + box.width / 2, box.y + box.height / 2}};
  for (gsize i = 0; i < G_N_ELEMENTS(spots); i++) {
    const EspTerminal wire =
        esp_board_find_wire(&self->board, spots[i], i == 0 ? GRAB_REACH * 2 : INSERT_REACH, NULL);
    if (wire.node != NULL &&
        esp_document_can_insert(self->document, node, wire.node, wire.pin.index))
      return wire;
  }
  return (EspTerminal){0};
}

static void on_drag_update(GtkGestureDrag *gesture, double dx, double dy, EspCanvas *self) {
  EspDrag *drag = &self->drag;
  drag->moved |= hypot(dx, dy) > CLICK_SLACK;
  if (!drag->moved)
    return;
  const graphene_point_t last = drag->pointer;
  drag->pointer = (graphene_point_t){drag->start.x + (float)dx, drag->start.y + (float)dy};
  if (drag->kind == ESP_DRAG_PAN) {
    esp_viewport_pan(&self->view, drag->pointer.x - last.x, drag->pointer.y - last.y);
  } else if (drag->kind == ESP_DRAG_MOVE) {
    const graphene_point_t point = esp_viewport_to_scene(&self->view, drag->pointer);
    const EspNode *node = drag->anchor.node;
    esp_document_move_selected(self->document, roundf(point.x - drag->grip.x - node->x),
                               roundf(point.y - drag->grip.y - node->y));
    drag->target = find_host_wire(self, node);
  } else if (drag->kind == ESP_DRAG_WIRE) {
    esp_canvas_aim_wire(self);
  } else if (drag->kind == ESP_DRAG_BAND) {
    esp_canvas_show_selection(self);
  }
  esp_canvas_view_moved(GTK_WIDGET(self));
}

static void choose_band(EspCanvas *self, EspBox band, gboolean adding) {
  g_autoptr(GPtrArray) nodes =
      adding ? esp_document_list_selected(self->document) : g_ptr_array_new();
  for (guint i = 0; i < self->board.tiles->len; i++) {
    const EspPlace *tile = self->board.tiles->pdata[i];
    if (esp_box_overlaps(tile->box, band))
      g_ptr_array_extend(nodes, tile->members, NULL, NULL);
  }
  self->selected_wire = (EspTerminal){0};
  esp_document_select_many(self->document, nodes);
}

static void fold(EspCanvas *self, const EspPlace *place) {
  const EspNode *node = place->node;
  esp_canvas_choose(self, place, 0, FALSE);
  esp_document_fold(self->document, node->group, !node->collapsed);
  esp_canvas_reveal_selection(self);
}

static gboolean is_on_fold_handle(EspCanvas *self, const EspPlace *place, graphene_point_t point) {
  if (is_frame(self, place))
    return point.x < place->box.x + ESP_FRAME_PADDING + FOLD_HANDLE / 2;
  return place->node->collapsed && self->view.zoom >= ESP_CANVAS_FAR_ZOOM &&
         point.x > place->box.x + place->box.width - FOLD_HANDLE &&
         point.y < place->box.y + ESP_NODE_TITLE_HEIGHT;
}

static void end_click(EspCanvas *self, const EspDrag *drag) {
  const graphene_point_t point = esp_viewport_to_scene(&self->view, drag->start);
  const EspPlace *place = find_handle(self, point);
  const EspOutlet shown = esp_document_get_selection(self->document);
  const EspTerminal pin = drag->lifted.node != NULL ? drag->lifted : drag->anchor;
  if (drag->kind == ESP_DRAG_WIRE)
    esp_canvas_choose(self, esp_board_tile(&self->board, pin.node),
                      pin.pin.is_output ? pin.pin.index : 0, FALSE);
  else if (drag->kind == ESP_DRAG_PAN)
    choose_wire(self, drag->start);
  else if (drag->kind != ESP_DRAG_MOVE || place == NULL)
    return;
  else if (is_on_fold_handle(self, place, point))
    fold(self, place);
  else
    esp_canvas_choose(self, place, shown.node == place->node ? shown.port : 0, FALSE);
}

static void on_drag_end(GtkGestureDrag *gesture, double dx, double dy, EspCanvas *self) {
  const EspDrag drag = self->drag;
  if (drag.kind == ESP_DRAG_MOVE && drag.target.node != NULL)
    esp_document_insert(self->document, drag.anchor.node->id, drag.target.node->id,
                        drag.target.pin.index);
  else if (drag.kind == ESP_DRAG_BAND && drag.moved)
    choose_band(self, esp_canvas_get_band(self), drag.adding);
  esp_canvas_cancel_drag(self);
  if (!drag.moved)
    end_click(self, &drag);
  else if (drag.kind == ESP_DRAG_WIRE)
    esp_canvas_drop_wire(self, &drag);
}

static void request_palette(EspCanvas *self, graphene_point_t at) {
  const graphene_point_t point = esp_viewport_to_scene(&self->view, at);
  self->vacancy = (EspVacancy){.placed = self->selected_wire.node == NULL,
                               .place = {roundf(point.x), roundf(point.y)},
                               .wire = self->selected_wire};
  g_signal_emit_by_name(self, "palette-requested", &at);
}

static void on_double_click(EspCanvas *self, graphene_point_t at) {
  const EspPlace *place = find_handle(self, esp_viewport_to_scene(&self->view, at));
  if (place == NULL)
    request_palette(self, at);
  else if (place->node->collapsed || is_frame(self, place))
    fold(self, place);
  else
    esp_canvas_reveal_selection(self);
}

static void on_secondary_click(EspCanvas *self, graphene_point_t at) {
  const EspPlace *place = find_handle(self, esp_viewport_to_scene(&self->view, at));
  if (place == NULL)
    choose_wire(self, at);
  else if (!is_chosen(self, place))
    esp_canvas_choose(self, place, 0, FALSE);
  gtk_widget_queue_draw(GTK_WIDGET(self));
  g_signal_emit_by_name(self, "menu-requested", &at);
}

static void on_released(GtkGestureSingle *click, int presses, double x, double y, EspCanvas *self) {
  const graphene_point_t at = {(float)x, (float)y};
  const guint button = gtk_gesture_single_get_current_button(click);
  if (button == GDK_BUTTON_SECONDARY)
    on_secondary_click(self, at);
  else if (button == GDK_BUTTON_PRIMARY && presses == 2)
    on_double_click(self, at);
}

void esp_canvas_add_gestures(EspCanvas *self) {
  /* Controllers run in the reverse of this order, so a drag has ended before a click is seen. */
  GtkGesture *click = gtk_gesture_click_new();
  gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(click), 0);
  g_signal_connect(click, "released", G_CALLBACK(on_released), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));

  GtkGesture *drag = gtk_gesture_drag_new();
  gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), 0);
  g_signal_connect(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
  g_signal_connect(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  g_signal_connect(drag, "drag-end", G_CALLBACK(on_drag_end), self);
  g_signal_connect_swapped(drag, "cancel", G_CALLBACK(esp_canvas_cancel_drag), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
}
