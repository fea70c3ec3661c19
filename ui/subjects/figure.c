#include "subjects/figure.h"

#include <glib/gi18n.h>

#include "viewport.h"
#include "widgets.h"

#define GREATEST_FIT 4.0f
#define MARGIN_SHARE 0.02f
#define KEY_STEP 48.0f

typedef struct {
  GdkTexture *texture;
  graphene_rect_t area;
} Layer;

struct _EspFigure {
  GtkWidget parent_instance;
  GtkWidget *buttons;
  GArray *layers;
  graphene_size_t size;
  EspViewport view;
  EspFigureFunc func;
  gpointer user_data;
  graphene_point_t pointer; /* in the widget */
  gboolean has_pointer;
  graphene_point_t dragged;
};

G_DEFINE_FINAL_TYPE(EspFigure, esp_figure, GTK_TYPE_WIDGET)

static guint pointed_signal;

void esp_figure_set_draw_func(EspFigure *self, EspFigureFunc func, gpointer user_data) {
  self->func = func;
  self->user_data = user_data;
}

void esp_figure_reset(EspFigure *self, float width, float height) {
  const graphene_size_t size = {width, height};
  self->view.fitted |= !graphene_size_equal(&size, &self->size);
  self->size = size;
  g_array_set_size(self->layers, 0);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void esp_figure_add(EspFigure *self, GdkTexture *texture, graphene_rect_t area) {
  const Layer layer = {texture != NULL ? g_object_ref(texture) : NULL, area};
  g_array_append_val(self->layers, layer);
}

void esp_figure_show(EspFigure *self, GdkTexture *texture, float width, float height) {
  esp_figure_reset(self, width, height);
  esp_figure_add(self, texture, GRAPHENE_RECT_INIT(0, 0, width, height));
}

gboolean esp_figure_get_pointer(EspFigure *self, graphene_point_t *point) {
  *point = esp_viewport_to_scene(&self->view, self->pointer);
  return self->has_pointer;
}

float esp_figure_get_zoom(EspFigure *self) {
  return self->view.zoom;
}

graphene_point_t esp_figure_locate(EspFigure *self, graphene_point_t point) {
  return esp_viewport_to_widget(&self->view, point);
}

static void esp_figure_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  EspFigure *self = ESP_FIGURE(widget);
  const EspViewport *view = &self->view;
  if (self->layers->len == 0)
    return;
  if (view->fitted) {
    graphene_rect_t area = {.size = self->size};
    const float margin = MARGIN_SHARE * self->size.height;
    esp_viewport_fit(&self->view, widget, graphene_rect_inset(&area, -margin, -margin),
                     GREATEST_FIT);
  }
  gtk_snapshot_save(snapshot);
  gtk_snapshot_translate(snapshot, &view->origin);
  gtk_snapshot_scale(snapshot, view->zoom, view->zoom);
  for (guint i = 0; i < self->layers->len; i++) {
    const Layer *layer = &g_array_index(self->layers, Layer, i);
    if (layer->texture != NULL)
      gtk_snapshot_append_texture(snapshot, layer->texture, &layer->area);
    else
      gtk_snapshot_append_color(snapshot, &(GdkRGBA){1, 1, 1, 1}, &layer->area);
  }
  gtk_snapshot_restore(snapshot);
  if (self->func != NULL) {
    cairo_t *cr = esp_widget_begin_drawing(widget, snapshot);
    cairo_translate(cr, view->origin.x, view->origin.y);
    cairo_scale(cr, view->zoom, view->zoom);
    self->func(self->user_data, cr, 1 / view->zoom);
    cairo_destroy(cr);
  }
  gtk_widget_snapshot_child(widget, self->buttons, snapshot);
}

static void zoom(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspViewport *view = &ESP_FIGURE(widget)->view;
  if (g_str_equal(action, "figure.fit"))
    view->fitted = TRUE;
  else
    esp_viewport_zoom(view, g_str_has_suffix(action, "in") ? ESP_ZOOM_STEP : 1 / ESP_ZOOM_STEP,
                      esp_widget_get_centre(widget));
  gtk_widget_queue_draw(widget);
}

static gboolean on_key_pressed(EspFigure *self, guint key) {
  const int across = (key == GDK_KEY_Left) - (key == GDK_KEY_Right);
  const int down = (key == GDK_KEY_Up) - (key == GDK_KEY_Down);
  if (across == 0 && down == 0)
    return GDK_EVENT_PROPAGATE;
  esp_viewport_pan(&self->view, KEY_STEP * (float)across, KEY_STEP * (float)down);
  gtk_widget_queue_draw(GTK_WIDGET(self));
  return GDK_EVENT_STOP;
}

static void on_drag_begin(EspFigure *self) {
  self->dragged = (graphene_point_t){0};
  gtk_widget_grab_focus(GTK_WIDGET(self));
}

static void on_drag_update(EspFigure *self, double dx, double dy) {
  esp_viewport_pan(&self->view, (float)dx - self->dragged.x, (float)dy - self->dragged.y);
  self->dragged = (graphene_point_t){(float)dx, (float)dy};
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* GTK repeats the last motion after each change of layout. That must not undo what a key chose. */
static void on_motion(EspFigure *self, double x, double y) {
  const graphene_point_t pointer = {(float)x, (float)y};
  if (self->has_pointer && graphene_point_equal(&pointer, &self->pointer))
    return;
  self->pointer = pointer;
  self->has_pointer = TRUE;
  g_signal_emit(self, pointed_signal, 0);
}

static void on_leave(EspFigure *self) {
  self->has_pointer = FALSE;
  g_signal_emit(self, pointed_signal, 0);
}

static void esp_figure_dispose(GObject *object) {
  g_clear_pointer(&ESP_FIGURE(object)->buttons, gtk_widget_unparent);
  g_clear_pointer(&ESP_FIGURE(object)->layers, g_array_unref);
  G_OBJECT_CLASS(esp_figure_parent_class)->dispose(object);
}

static void esp_figure_class_init(EspFigureClass *klass) {
  static const EspWidgetAction actions[] = {
      {"figure.zoom-in", zoom, {GDK_KEY_plus, GDK_KEY_equal, GDK_KEY_KP_Add}},
      {"figure.zoom-out", zoom, {GDK_KEY_minus, GDK_KEY_KP_Subtract}},
      {"figure.fit", zoom, {GDK_KEY_0, GDK_KEY_KP_0}},
  };
  G_OBJECT_CLASS(klass)->dispose = esp_figure_dispose;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  widget_class->snapshot = esp_figure_snapshot;
  gtk_widget_class_set_layout_manager_type(widget_class, GTK_TYPE_BIN_LAYOUT);
  gtk_widget_class_set_css_name(widget_class, "imageview");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_GROUP);
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
  pointed_signal = g_signal_new("pointed", ESP_TYPE_FIGURE, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
}

static void clear_layer(gpointer layer) {
  g_clear_object(&((Layer *)layer)->texture);
}

static void add_controllers(EspFigure *self) {
  GtkEventController *keys = gtk_event_controller_key_new();
  GtkEventController *motion = gtk_event_controller_motion_new();
  GtkGesture *drag = gtk_gesture_drag_new();
  g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key_pressed), self);
  g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
  g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);
  g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  gtk_widget_add_controller(GTK_WIDGET(self), keys);
  gtk_widget_add_controller(GTK_WIDGET(self), motion);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
}

static void esp_figure_init(EspFigure *self) {
  GtkWidget *widget = GTK_WIDGET(self);
  self->layers = g_array_new(FALSE, FALSE, sizeof(Layer));
  g_array_set_clear_func(self->layers, clear_layer);
  self->view = (EspViewport){.zoom = 1, .least_zoom = 0.02f, .greatest_zoom = 16, .fitted = TRUE};
  self->buttons = esp_zoom_buttons_new("figure.zoom-out", "figure.zoom-in", "figure.fit",
                                       _("Show Whole Image"));
  gtk_widget_set_parent(self->buttons, widget);
  gtk_widget_set_overflow(widget, GTK_OVERFLOW_HIDDEN);
  gtk_widget_set_focusable(widget, TRUE);
  esp_viewport_attach(&self->view, widget, gtk_widget_queue_draw);
  add_controllers(self);
}
