#include "viewport.h"

#include <glib/gi18n.h>
#include <math.h>

#include "widgets.h"

#define FIT_MARGIN 12.0f
#define TOUCHPAD_PIXELS_PER_STEP 30.0f

typedef struct {
  EspViewport *view;
  GtkWidget *widget;
  void (*moved)(GtkWidget *widget);
  graphene_point_t pointer;
  double pinch_scale;
} Navigator;

graphene_point_t esp_viewport_to_scene(const EspViewport *view, graphene_point_t point) {
  return (graphene_point_t){(point.x - view->origin.x) / view->zoom,
                            (point.y - view->origin.y) / view->zoom};
}

graphene_point_t esp_viewport_to_widget(const EspViewport *view, graphene_point_t point) {
  return (graphene_point_t){point.x * view->zoom + view->origin.x,
                            point.y * view->zoom + view->origin.y};
}

void esp_viewport_zoom(EspViewport *view, float factor, graphene_point_t pivot) {
  const graphene_point_t fixed = esp_viewport_to_scene(view, pivot);
  /* A fit may have gone below the least zoom. */
  view->zoom = CLAMP(view->zoom * factor, fminf(view->least_zoom, view->zoom), view->greatest_zoom);
  view->origin = (graphene_point_t){pivot.x - fixed.x * view->zoom, pivot.y - fixed.y * view->zoom};
  view->fitted = FALSE;
}

void esp_viewport_pan(EspViewport *view, float dx, float dy) {
  view->origin.x += dx;
  view->origin.y += dy;
  view->fitted = FALSE;
}

graphene_point_t esp_widget_get_centre(GtkWidget *widget) {
  return (graphene_point_t){(float)gtk_widget_get_width(widget) / 2,
                            (float)gtk_widget_get_height(widget) / 2};
}

void esp_viewport_fit(EspViewport *view, GtkWidget *widget, const graphene_rect_t *area,
                      float limit) {
  const graphene_point_t centre = esp_widget_get_centre(widget);
  const float across = 2 * fmaxf(centre.x - FIT_MARGIN, 1) / fmaxf(area->size.width, 1);
  const float down = 2 * fmaxf(centre.y - FIT_MARGIN, 1) / fmaxf(area->size.height, 1);
  view->zoom = fminf(fminf(across, down), limit);
  view->origin.x = roundf(centre.x - (area->origin.x + area->size.width / 2) * view->zoom);
  view->origin.y = roundf(centre.y - (area->origin.y + area->size.height / 2) * view->zoom);
  view->fitted = TRUE;
}

static void on_motion(Navigator *navigator, double x, double y) {
  navigator->pointer = (graphene_point_t){(float)x, (float)y};
}

static gboolean on_scroll(GtkEventControllerScroll *scroll, double dx, double dy,
                          Navigator *navigator) {
  const gboolean wheel = gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_WHEEL;
  const GdkModifierType keys =
      gtk_event_controller_get_current_event_state(GTK_EVENT_CONTROLLER(scroll));
  if (wheel || (keys & GDK_CONTROL_MASK)) {
    const float steps = (float)-dy / (wheel ? 1 : TOUCHPAD_PIXELS_PER_STEP);
    esp_viewport_zoom(navigator->view, powf(ESP_ZOOM_STEP, steps), navigator->pointer);
  } else {
    esp_viewport_pan(navigator->view, (float)-dx, (float)-dy);
  }
  navigator->moved(navigator->widget);
  return GDK_EVENT_STOP;
}

static void on_pinch_begin(Navigator *navigator) {
  navigator->pinch_scale = 1;
}

static void on_pinch(GtkGesture *pinch, double scale, Navigator *navigator) {
  double x = 0;
  double y = 0;
  if (scale <= 0 || !gtk_gesture_get_bounding_box_center(pinch, &x, &y))
    return;
  esp_viewport_zoom(navigator->view, (float)(scale / navigator->pinch_scale),
                    (graphene_point_t){(float)x, (float)y});
  navigator->pinch_scale = scale;
  navigator->moved(navigator->widget);
}

void esp_viewport_attach(EspViewport *view, GtkWidget *widget, void (*moved)(GtkWidget *widget)) {
  Navigator *navigator = g_new(Navigator, 1);
  *navigator = (Navigator){view, widget, moved, .pinch_scale = 1};
  g_object_set_data_full(G_OBJECT(widget), "navigator", navigator, g_free);

  GtkEventController *motion = gtk_event_controller_motion_new();
  g_signal_connect_swapped(motion, "enter", G_CALLBACK(on_motion), navigator);
  g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), navigator);
  gtk_widget_add_controller(widget, motion);

  GtkEventController *scroll =
      gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES);
  g_signal_connect(scroll, "scroll", G_CALLBACK(on_scroll), navigator);
  gtk_widget_add_controller(widget, scroll);

  GtkGesture *pinch = gtk_gesture_zoom_new();
  g_signal_connect_swapped(pinch, "begin", G_CALLBACK(on_pinch_begin), navigator);
  g_signal_connect(pinch, "scale-changed", G_CALLBACK(on_pinch), navigator);
  gtk_widget_add_controller(widget, GTK_EVENT_CONTROLLER(pinch));
}

static void add_button(GtkWidget *box, const char *icon, const char *action, const char *name) {
  GtkWidget *button = g_object_new(GTK_TYPE_BUTTON, "icon-name", icon, "action-name", action,
                                   "tooltip-text", name, NULL);
  gtk_widget_add_css_class(button, "osd");
  esp_widget_set_accessible_name(button, name);
  gtk_box_append(GTK_BOX(box), button);
}

GtkWidget *esp_zoom_buttons_new(const char *zoom_out, const char *zoom_in, const char *fit,
                                const char *fit_name) {
  GtkWidget *box = g_object_new(GTK_TYPE_BOX, "halign", GTK_ALIGN_END, "valign", GTK_ALIGN_END,
                                "margin-end", 9, "margin-bottom", 9, "spacing", 3, NULL);
  add_button(box, "zoom-out-symbolic", zoom_out, _("Zoom Out"));
  add_button(box, "zoom-in-symbolic", zoom_in, _("Zoom In"));
  add_button(box, "zoom-fit-best-symbolic", fit, fit_name);
  return box;
}
