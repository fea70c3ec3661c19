#include "canvas/canvas-private.h"

#include <math.h>

#define GRAB_REACH 11.0f /* from a pin, in canvas units */
#define SNAP_REACH 22.0f
#define CLICK_SLACK 3.0 /* in the widget's pixels */
#define KEY_STEP 16.0f

static EspNodeWidget *find_node_at(EspCanvas *self, graphene_point_t in_widget) {
  GtkWidget *picked = gtk_widget_pick(GTK_WIDGET(self), in_widget.x, in_widget.y, GTK_PICK_DEFAULT);
  return picked != NULL ? ESP_NODE_WIDGET(gtk_widget_get_ancestor(picked, ESP_TYPE_NODE_WIDGET))
                        : NULL;
}

/* The nearest output, or the nearest socket, within `reach`. */
static EspTerminal find_pin(EspCanvas *self, graphene_point_t point, gboolean is_output,
                            float reach) {
  EspTerminal nearest = {0};
  for (GtkWidget *child = gtk_widget_get_first_child(GTK_WIDGET(self)); child != NULL;
       child = gtk_widget_get_next_sibling(child)) {
    for (guint index = 0; index < ESP_MAX_SOCKETS; index++) {
      const EspTerminal terminal = {ESP_NODE_WIDGET(child), {is_output, index}};
      if (esp_node_widget_get_dot(terminal.widget, terminal.pin) == NULL)
        continue;
      const graphene_point_t centre = esp_canvas_locate(self, terminal);
      const float distance = hypotf(centre.x - point.x, centre.y - point.y);
      if (distance < reach) {
        reach = distance;
        nearest = terminal;
      }
    }
  }
  return nearest;
}

static gboolean can_join(EspCanvas *self, EspTerminal a, EspTerminal b, GError **error) {
  const EspTerminal from = a.pin.is_output ? a : b;
  const EspTerminal to = a.pin.is_output ? b : a;
  const EspOutlet outlet = {(EspNode *)esp_canvas_node_of(self, from.widget), from.pin.index};
  return esp_graph_can_connect(outlet, esp_canvas_node_of(self, to.widget), to.pin.index, error);
}

/* The pin of `widget` that suits the dragged wire best: one that fits, and of those a free one. */
static EspTerminal choose_pin(EspCanvas *self, EspNodeWidget *widget) {
  const EspNode *node = esp_canvas_node_of(self, widget);
  EspTerminal best = {0};
  int best_merit = -1;
  for (guint index = 0; index < ESP_MAX_SOCKETS; index++) {
    const EspTerminal terminal = {widget, {!self->drag.anchor.pin.is_output, index}};
    if (esp_node_widget_get_dot(widget, terminal.pin) == NULL)
      continue;
    const gboolean vacant = terminal.pin.is_output || node->sources[index].node == NULL;
    const int merit = can_join(self, self->drag.anchor, terminal, NULL) ? 1 + vacant : 0;
    if (merit > best_merit) {
      best_merit = merit;
      best = terminal;
    }
  }
  return best;
}

static void aim_wire(EspCanvas *self) {
  EspDrag *drag = &self->drag;
  const graphene_point_t point = esp_viewport_to_scene(&self->view, drag->pointer);
  drag->target = find_pin(self, point, !drag->anchor.pin.is_output, SNAP_REACH);
  EspNodeWidget *beneath = find_node_at(self, drag->pointer);
  if (drag->target.widget == NULL && beneath != NULL && beneath != drag->anchor.widget)
    drag->target = choose_pin(self, beneath);

  g_autoptr(GError) error = NULL;
  drag->refused =
      drag->target.widget != NULL && !can_join(self, drag->anchor, drag->target, &error);
  g_signal_emit_by_name(self, "refused", error != NULL ? error->message : NULL);
}

static void drop_wire(EspCanvas *self, const EspDrag *drag) {
  if (drag->refused ||
      (drag->lifted.widget != NULL && esp_terminal_equal(drag->target, drag->lifted)))
    return;
  if (drag->lifted.widget != NULL)
    esp_document_disconnect(self->document, esp_node_widget_get_id(drag->lifted.widget),
                            drag->lifted.pin.index);
  if (drag->target.widget == NULL)
    return;
  const EspTerminal from = drag->anchor.pin.is_output ? drag->anchor : drag->target;
  const EspTerminal to = drag->anchor.pin.is_output ? drag->target : drag->anchor;
  g_autoptr(GError) error = NULL;
  if (!esp_document_connect(self->document, esp_node_widget_get_id(from.widget), from.pin.index,
                            esp_node_widget_get_id(to.widget), to.pin.index, &error))
    g_signal_emit_by_name(self, "refused", error->message);
}

static void choose_node(EspCanvas *self, EspNodeWidget *widget, guint port) {
  self->selected_wire = (EspTerminal){0};
  esp_document_select(self->document, esp_node_widget_get_id(widget), port);
  g_signal_emit_by_name(self, "node-chosen");
}

/* Selects the wire at a point of the widget, or else nothing. */
static void choose_wire(EspCanvas *self, graphene_point_t in_widget) {
  self->selected_wire = esp_canvas_find_wire(self, esp_viewport_to_scene(&self->view, in_widget));
  esp_document_select(self->document, NULL, 0);
}

/* Pulling at a socket that has a wire takes that wire by its end. */
static void take_wire(EspCanvas *self, EspTerminal pin) {
  self->drag.kind = ESP_DRAG_WIRE;
  self->drag.anchor = pin;
  const EspOutlet source = esp_canvas_node_of(self, pin.widget)->sources[pin.pin.index];
  if (!pin.pin.is_output && source.node != NULL) {
    self->drag.lifted = pin;
    self->drag.anchor =
        (EspTerminal){esp_canvas_find_node(self, source.node->id), {TRUE, source.port}};
  }
}

static void take_node(EspCanvas *self, EspNodeWidget *widget, graphene_point_t point) {
  const EspNode *node = esp_canvas_node_of(self, widget);
  const EspOutlet selection = esp_document_get_selection(self->document);
  self->drag.kind = ESP_DRAG_MOVE;
  self->drag.anchor.widget = widget;
  self->drag.grip = (graphene_point_t){point.x - node->x, point.y - node->y};
  choose_node(self, widget, selection.node == node ? selection.port : 0);
}

static void on_drag_begin(GtkGestureSingle *gesture, double x, double y, EspCanvas *self) {
  const graphene_point_t start = {(float)x, (float)y};
  const guint button = gtk_gesture_single_get_current_button(gesture);
  gtk_widget_grab_focus(GTK_WIDGET(self));
  self->drag = (EspDrag){.start = start, .pointer = start};
  if (button == GDK_BUTTON_SECONDARY)
    return;
  self->drag.kind = ESP_DRAG_PAN;
  if (button != GDK_BUTTON_PRIMARY)
    return;

  const graphene_point_t point = esp_viewport_to_scene(&self->view, start);
  EspTerminal pin = find_pin(self, point, TRUE, GRAB_REACH);
  if (pin.widget == NULL)
    pin = find_pin(self, point, FALSE, GRAB_REACH);
  EspNodeWidget *node = find_node_at(self, start);
  if (pin.widget != NULL)
    take_wire(self, pin);
  else if (node != NULL)
    take_node(self, node, point);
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
    esp_document_move(self->document, esp_node_widget_get_id(drag->anchor.widget),
                      roundf(point.x - drag->grip.x), roundf(point.y - drag->grip.y));
  } else if (drag->kind == ESP_DRAG_WIRE) {
    aim_wire(self);
  }
  esp_canvas_view_moved(GTK_WIDGET(self));
}

static void on_drag_end(GtkGestureDrag *gesture, double dx, double dy, EspCanvas *self) {
  const EspDrag drag = self->drag;
  self->drag = (EspDrag){0};
  if (drag.kind == ESP_DRAG_WIRE && drag.moved)
    drop_wire(self, &drag);
  else if (drag.kind == ESP_DRAG_WIRE && drag.lifted.widget != NULL)
    choose_node(self, drag.lifted.widget, 0);
  else if (drag.kind == ESP_DRAG_WIRE)
    choose_node(self, drag.anchor.widget, drag.anchor.pin.is_output ? drag.anchor.pin.index : 0);
  else if (drag.kind == ESP_DRAG_PAN && !drag.moved)
    choose_wire(self, drag.start);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_drag_cancel(EspCanvas *self) {
  self->drag = (EspDrag){0};
}

static void on_double_click(EspCanvas *self, graphene_point_t at) {
  graphene_rect_t frame;
  if (self->view.zoom < ESP_CANVAS_FAR_ZOOM &&
      esp_canvas_find_frame(self, esp_viewport_to_scene(&self->view, at), &frame))
    esp_canvas_show_area(self, &frame);
  else if (find_node_at(self, at) == NULL)
    g_signal_emit_by_name(self, "palette-requested", &at);
}

static void on_secondary_click(EspCanvas *self, graphene_point_t at) {
  EspNodeWidget *node = find_node_at(self, at);
  if (node != NULL)
    choose_node(self, node, 0);
  else
    choose_wire(self, at);
  gtk_widget_queue_draw(GTK_WIDGET(self));
  const gboolean on_something = node != NULL || self->selected_wire.widget != NULL;
  g_signal_emit_by_name(self, on_something ? "menu-requested" : "palette-requested", &at);
}

static void on_released(GtkGestureSingle *click, int presses, double x, double y, EspCanvas *self) {
  const graphene_point_t at = {(float)x, (float)y};
  const guint button = gtk_gesture_single_get_current_button(click);
  if (button == GDK_BUTTON_SECONDARY)
    on_secondary_click(self, at);
  else if (button == GDK_BUTTON_PRIMARY && presses == 2)
    on_double_click(self, at);
}

/* The arrow keys move the selected node, or else the view. */
static void nudge(EspCanvas *self, float dx, float dy) {
  const EspNode *node = esp_document_get_selection(self->document).node;
  if (node != NULL)
    esp_document_move(self->document, node->id, node->x + dx * KEY_STEP, node->y + dy * KEY_STEP);
  else
    esp_viewport_pan(&self->view, -3 * dx * KEY_STEP, -3 * dy * KEY_STEP);
}

static void escape(EspCanvas *self) {
  if (self->drag.kind == ESP_DRAG_NONE)
    esp_document_select(self->document, NULL, 0);
  self->drag = (EspDrag){0};
  self->selected_wire = (EspTerminal){0};
}

static gboolean on_key_pressed(EspCanvas *self, guint key, guint code, GdkModifierType state) {
  GtkWidget *focus = gtk_widget_get_focus_child(GTK_WIDGET(self));
  if (state & (GDK_CONTROL_MASK | GDK_ALT_MASK))
    return GDK_EVENT_PROPAGATE;
  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    nudge(self, key == GDK_KEY_Left ? -1 : 1, 0);
  else if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    nudge(self, 0, key == GDK_KEY_Up ? -1 : 1);
  else if (key == GDK_KEY_Escape)
    escape(self);
  else if ((key == GDK_KEY_Return || key == GDK_KEY_space) && focus != NULL)
    choose_node(self, ESP_NODE_WIDGET(focus), 0);
  else
    return GDK_EVENT_PROPAGATE;
  esp_canvas_view_moved(GTK_WIDGET(self));
  return GDK_EVENT_STOP;
}

void esp_canvas_add_controllers(EspCanvas *self) {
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
  g_signal_connect_swapped(drag, "cancel", G_CALLBACK(on_drag_cancel), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));

  GtkEventController *keys = gtk_event_controller_key_new();
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key_pressed), self);
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
}
