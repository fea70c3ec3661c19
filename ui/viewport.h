/* The pan and zoom of a view, and the gestures that the preview and the canvas have in common. */
#pragma once

#include <gtk/gtk.h>

#define ESP_ZOOM_STEP 1.25f

/* A point p of the scene appears at p * zoom + origin in the widget. */
typedef struct {
  graphene_point_t origin;
  float zoom;
  float least_zoom;
  float greatest_zoom;
  gboolean fitted; /* nobody has panned or zoomed since the last fit */
} EspViewport;

graphene_point_t esp_viewport_to_scene(const EspViewport *view, graphene_point_t point);
graphene_point_t esp_viewport_to_widget(const EspViewport *view, graphene_point_t point);

/* Multiplies the zoom by `factor`. What lies under `pivot`, a point of the widget, stays there. */
void esp_viewport_zoom(EspViewport *view, float factor, graphene_point_t pivot);
void esp_viewport_pan(EspViewport *view, float dx, float dy);

/* Centres `area` of the scene in the widget, as large as fits but no larger than `limit`. */
void esp_viewport_fit(EspViewport *view, GtkWidget *widget, const graphene_rect_t *area,
                      float limit);

graphene_point_t esp_widget_get_centre(GtkWidget *widget);

/* Makes the wheel and a pinch zoom at the pointer, and two fingers on a touchpad pan. `view` must
 * live as long as `widget`, for which `moved` is called after each step. */
void esp_viewport_attach(EspViewport *view, GtkWidget *widget, void (*moved)(GtkWidget *widget));

/* Buttons for these three actions, to lie in the lower corner of a view. */
GtkWidget *esp_zoom_buttons_new(const char *zoom_out, const char *zoom_in, const char *fit,
                                const char *fit_name);
