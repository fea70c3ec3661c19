#include "preview/image-view-private.h"

#include <math.h>

#define DIVIDER_REACH 10.0f
#define DIVIDER_STEP 16.0f
#define POINTER_STEP 4.0f /* on screen, unless a pixel of the image is larger */
#define PAN_STEP 48.0f

static void point_at(EspImageView *self, graphene_point_t point, gboolean keyed) {
  if (self->tracing || self->keyed || keyed)
    gtk_widget_queue_draw(GTK_WIDGET(self));
  self->pointer = point;
  self->has_pointer = TRUE;
  self->keyed = keyed;
  g_signal_emit_by_name(self, "pointed");
}

static void trace(EspImageView *self, EspTrace phase) {
  self->drag = phase == ESP_TRACE_END ? ESP_VIEW_DRAG_NONE : ESP_VIEW_DRAG_TRACE;
  g_signal_emit_by_name(self, "traced", phase);
}

static void end_drag(EspImageView *self) {
  if (self->drag == ESP_VIEW_DRAG_TRACE)
    trace(self, ESP_TRACE_END);
  self->drag = ESP_VIEW_DRAG_NONE;
}

static void move_divider(EspImageView *self, float x) {
  self->divider = x / (float)MAX(gtk_widget_get_width(GTK_WIDGET(self)), 1);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static gboolean is_on_divider(EspImageView *self, float x) {
  return self->before != NULL && fabsf(x - esp_image_view_get_divider(self)) <= DIVIDER_REACH;
}

static void on_motion(EspImageView *self, double x, double y) {
  const graphene_point_t point = {(float)x, (float)y};
  /* GTK repeats the last motion after a layout, which must not take the pointer from the keys. */
  if (self->keyed && graphene_point_equal(&point, &self->hovered))
    return;
  self->hovered = point;
  const char *usual = self->tracing ? "crosshair" : NULL;
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self),
                                  is_on_divider(self, point.x) ? "col-resize" : usual);
  point_at(self, point, FALSE);
}

static void drop_pointer(EspImageView *self) {
  self->has_pointer = self->keyed = FALSE;
  gtk_widget_queue_draw(GTK_WIDGET(self));
  g_signal_emit_by_name(self, "pointed");
}

static void on_focus_left(EspImageView *self) {
  if (!self->keyed)
    return;
  end_drag(self);
  drop_pointer(self);
}

static void on_drag_begin(GtkGestureSingle *gesture, double x, double y, EspImageView *self) {
  const gboolean primary = gtk_gesture_single_get_current_button(gesture) <= GDK_BUTTON_PRIMARY;
  end_drag(self);
  self->drag_start = (graphene_point_t){(float)x, (float)y};
  self->dragged = (graphene_point_t){0};
  gtk_widget_grab_focus(GTK_WIDGET(self));
  point_at(self, self->drag_start, FALSE);
  if (primary && is_on_divider(self, (float)x))
    self->drag = ESP_VIEW_DRAG_DIVIDER;
  else if (primary && self->tracing)
    trace(self, ESP_TRACE_BEGIN);
  else
    self->drag = ESP_VIEW_DRAG_PAN;
}

static void on_drag_update(EspImageView *self, double dx, double dy) {
  const graphene_point_t at = {self->drag_start.x + (float)dx, self->drag_start.y + (float)dy};
  if (self->drag == ESP_VIEW_DRAG_DIVIDER) {
    move_divider(self, at.x);
  } else if (self->drag == ESP_VIEW_DRAG_TRACE) {
    point_at(self, at, FALSE);
    trace(self, ESP_TRACE_MOVE);
  } else if (self->drag == ESP_VIEW_DRAG_PAN) {
    esp_viewport_pan(&self->view, (float)dx - self->dragged.x, (float)dy - self->dragged.y);
    esp_image_view_moved(GTK_WIDGET(self));
  }
  self->dragged = (graphene_point_t){(float)dx, (float)dy};
}

static void take_pointer(EspImageView *self) {
  point_at(self, self->has_pointer ? self->pointer : esp_widget_get_centre(GTK_WIDGET(self)), TRUE);
}

/* At the view's edge, the image moves instead. */
static void step_pointer(EspImageView *self, float across, float down) {
  const float step = fmaxf(POINTER_STEP, self->view.zoom);
  const graphene_point_t centre = esp_widget_get_centre(GTK_WIDGET(self));
  const graphene_point_t wanted = {self->pointer.x + across * step, self->pointer.y + down * step};
  const graphene_point_t kept = {CLAMP(wanted.x, 0, 2 * centre.x),
                                 CLAMP(wanted.y, 0, 2 * centre.y)};
  if (!graphene_point_equal(&wanted, &kept)) {
    esp_viewport_pan(&self->view, kept.x - wanted.x, kept.y - wanted.y);
    esp_image_view_moved(GTK_WIDGET(self));
  }
  point_at(self, kept, TRUE);
}

static void press_arrow(EspImageView *self, float across, float down, GdkModifierType state) {
  if (state & GDK_CONTROL_MASK) {
    esp_viewport_pan(&self->view, -across * PAN_STEP, -down * PAN_STEP);
    esp_image_view_moved(GTK_WIDGET(self));
    return;
  }
  take_pointer(self);
  const gboolean drawing = self->tracing && (state & GDK_SHIFT_MASK);
  if (!drawing)
    end_drag(self);
  else if (self->drag != ESP_VIEW_DRAG_TRACE)
    trace(self, ESP_TRACE_BEGIN);
  step_pointer(self, across, down);
  if (drawing)
    trace(self, ESP_TRACE_MOVE);
}

static gboolean on_key_pressed(EspImageView *self, guint key, guint code, GdkModifierType state) {
  const int across = (key == GDK_KEY_Right) - (key == GDK_KEY_Left);
  const int down = (key == GDK_KEY_Down) - (key == GDK_KEY_Up);
  const int slide = (key == GDK_KEY_period) - (key == GDK_KEY_comma);
  if (across != 0 || down != 0) {
    press_arrow(self, (float)across, (float)down, state);
  } else if (slide != 0 && self->before != NULL && !(state & GDK_CONTROL_MASK)) {
    move_divider(self, esp_image_view_get_divider(self) + (float)slide * DIVIDER_STEP);
  } else if (key == GDK_KEY_space && self->tracing && self->drag == ESP_VIEW_DRAG_NONE) {
    take_pointer(self);
    trace(self, ESP_TRACE_BEGIN);
    trace(self, ESP_TRACE_END);
  } else {
    return GDK_EVENT_PROPAGATE;
  }
  return GDK_EVENT_STOP;
}

static void on_key_released(EspImageView *self, guint key) {
  if (self->keyed && (key == GDK_KEY_Shift_L || key == GDK_KEY_Shift_R))
    end_drag(self);
}

void esp_image_view_install_input(EspImageView *self) {
  GtkWidget *widget = GTK_WIDGET(self);
  GtkGesture *drag = gtk_gesture_drag_new();
  gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), 0);
  g_signal_connect(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(end_drag), self);
  gtk_widget_add_controller(widget, GTK_EVENT_CONTROLLER(drag));

  GtkEventController *motion = gtk_event_controller_motion_new();
  g_signal_connect_swapped(motion, "enter", G_CALLBACK(on_motion), self);
  g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
  g_signal_connect_swapped(motion, "leave", G_CALLBACK(drop_pointer), self);
  gtk_widget_add_controller(widget, motion);

  GtkEventController *keys = gtk_event_controller_key_new();
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key_pressed), self);
  g_signal_connect_swapped(keys, "key-released", G_CALLBACK(on_key_released), self);
  gtk_widget_add_controller(widget, keys);

  GtkEventController *focus = gtk_event_controller_focus_new();
  g_signal_connect_swapped(focus, "leave", G_CALLBACK(on_focus_left), self);
  gtk_widget_add_controller(widget, focus);
}
