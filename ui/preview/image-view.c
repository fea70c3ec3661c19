#include "preview/image-view.h"

#include <math.h>

#include "viewport.h"

#define SHARP_ZOOM 2.0f /* from here on, pixels are drawn as squares */
#define GREATEST_FIT 8.0f
#define ALWAYS_VISIBLE 32.0f /* of the image, however far it is panned */

struct _EspImageView {
  GtkWidget parent_instance;
  GdkTexture *texture;
  cairo_surface_t *surface; /* the texture's pixels, fetched when first magnified */
  graphene_size_t size;     /* of the last texture */
  EspViewport view;
  graphene_point_t dragged; /* since the drag began */
  guint announcement;
};

G_DEFINE_FINAL_TYPE(EspImageView, esp_image_view, GTK_TYPE_WIDGET)

static guint zoomed_signal;

static void announce(gpointer user_data) {
  EspImageView *self = user_data;
  self->announcement = 0;
  g_signal_emit(self, zoomed_signal, 0);
}

static void view_moved(GtkWidget *widget) {
  EspImageView *self = ESP_IMAGE_VIEW(widget);
  EspViewport *view = &self->view;
  view->origin.x = CLAMP(view->origin.x, ALWAYS_VISIBLE - self->size.width * view->zoom,
                         (float)gtk_widget_get_width(widget) - ALWAYS_VISIBLE);
  view->origin.y = CLAMP(view->origin.y, ALWAYS_VISIBLE - self->size.height * view->zoom,
                         (float)gtk_widget_get_height(widget) - ALWAYS_VISIBLE);
  gtk_widget_queue_draw(widget);
  /* This also runs during allocation, when listeners must not change their labels. */
  if (self->announcement == 0)
    self->announcement = g_idle_add_once(announce, self);
}

void esp_image_view_fit(EspImageView *self) {
  esp_viewport_fit(&self->view, GTK_WIDGET(self), &(graphene_rect_t){.size = self->size},
                   GREATEST_FIT);
  view_moved(GTK_WIDGET(self));
}

float esp_image_view_get_zoom(EspImageView *self) {
  return self->view.zoom;
}

void esp_image_view_zoom(EspImageView *self, float factor) {
  esp_viewport_zoom(&self->view, factor, esp_widget_get_centre(GTK_WIDGET(self)));
  view_moved(GTK_WIDGET(self));
}

void esp_image_view_set_texture(EspImageView *self, GdkTexture *texture) {
  if (!g_set_object(&self->texture, texture))
    return;
  g_clear_pointer(&self->surface, cairo_surface_destroy);
  gtk_widget_queue_draw(GTK_WIDGET(self));
  if (texture == NULL)
    return;
  const graphene_size_t size = {(float)gdk_texture_get_width(texture),
                                (float)gdk_texture_get_height(texture)};
  if (!graphene_size_equal(&size, &self->size)) {
    self->size = size;
    esp_image_view_fit(self);
  }
}

/* NULL if the texture is larger than Cairo allows. */
static cairo_surface_t *get_surface(EspImageView *self) {
  if (self->surface == NULL) {
    self->surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, (int)self->size.width,
                                               (int)self->size.height);
    if (cairo_surface_status(self->surface) == CAIRO_STATUS_SUCCESS) {
      gdk_texture_download(self->texture, cairo_image_surface_get_data(self->surface),
                           (gsize)cairo_image_surface_get_stride(self->surface));
      cairo_surface_mark_dirty(self->surface);
    }
  }
  return cairo_surface_status(self->surface) == CAIRO_STATUS_SUCCESS ? self->surface : NULL;
}

static void esp_image_view_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  EspImageView *self = ESP_IMAGE_VIEW(widget);
  const float zoom = self->view.zoom;
  const graphene_rect_t area =
      GRAPHENE_RECT_INIT(roundf(self->view.origin.x), roundf(self->view.origin.y),
                         self->size.width * zoom, self->size.height * zoom);
  const graphene_rect_t bounds = GRAPHENE_RECT_INIT(0, 0, (float)gtk_widget_get_width(widget),
                                                    (float)gtk_widget_get_height(widget));
  graphene_rect_t visible;
  if (self->texture == NULL || !graphene_rect_intersection(&area, &bounds, &visible))
    return;
  if (zoom < SHARP_ZOOM || get_surface(self) == NULL) {
    gtk_snapshot_append_texture(snapshot, self->texture, &area);
    return;
  }
  /* GTK 4.8 can only scale a texture smoothly. */
  cairo_t *cr = gtk_snapshot_append_cairo(snapshot, &visible);
  cairo_translate(cr, area.origin.x, area.origin.y);
  cairo_scale(cr, zoom, zoom);
  cairo_set_source_surface(cr, self->surface, 0, 0);
  cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_NEAREST);
  cairo_paint(cr);
  cairo_destroy(cr);
}

static void esp_image_view_size_allocate(GtkWidget *widget, int width, int height, int baseline) {
  if (ESP_IMAGE_VIEW(widget)->view.fitted)
    esp_image_view_fit(ESP_IMAGE_VIEW(widget));
}

static void on_drag_begin(EspImageView *self) {
  self->dragged = (graphene_point_t){0};
  gtk_widget_grab_focus(GTK_WIDGET(self));
}

static void on_drag_update(EspImageView *self, double dx, double dy) {
  esp_viewport_pan(&self->view, (float)dx - self->dragged.x, (float)dy - self->dragged.y);
  self->dragged = (graphene_point_t){(float)dx, (float)dy};
  view_moved(GTK_WIDGET(self));
}

static void esp_image_view_dispose(GObject *object) {
  EspImageView *self = ESP_IMAGE_VIEW(object);
  g_clear_handle_id(&self->announcement, g_source_remove);
  g_clear_object(&self->texture);
  g_clear_pointer(&self->surface, cairo_surface_destroy);
  G_OBJECT_CLASS(esp_image_view_parent_class)->dispose(object);
}

static void esp_image_view_class_init(EspImageViewClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_image_view_dispose;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  widget_class->snapshot = esp_image_view_snapshot;
  widget_class->size_allocate = esp_image_view_size_allocate;
  gtk_widget_class_set_css_name(widget_class, "imageview");
  gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  zoomed_signal = g_signal_new("zoomed", ESP_TYPE_IMAGE_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 0);
}

static void esp_image_view_init(EspImageView *self) {
  GtkWidget *widget = GTK_WIDGET(self);
  self->view = (EspViewport){.zoom = 1, .least_zoom = 0.02f, .greatest_zoom = 64, .fitted = TRUE};
  gtk_widget_set_overflow(widget, GTK_OVERFLOW_HIDDEN);
  gtk_widget_set_focusable(widget, TRUE);
  esp_viewport_attach(&self->view, widget, view_moved);

  GtkGesture *drag = gtk_gesture_drag_new();
  gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), 0);
  g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  gtk_widget_add_controller(widget, GTK_EVENT_CONTROLLER(drag));
}
