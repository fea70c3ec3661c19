/* Pictures with a drawing over them, which can be panned and zoomed. Lengths are in the scene's
 * pixels. Emits "pointed" when the pointer has moved or left. */
#pragma once

#include <gtk/gtk.h>

/* `cr` is in the scene's coordinates, and `unit` is the length there of one pixel on screen. */
typedef void (*EspFigureFunc)(gpointer user_data, cairo_t *cr, double unit);

#define ESP_TYPE_FIGURE (esp_figure_get_type())
G_DECLARE_FINAL_TYPE(EspFigure, esp_figure, ESP, FIGURE, GtkWidget)

void esp_figure_set_draw_func(EspFigure *self, EspFigureFunc func, gpointer user_data);

/* Removes the pictures. A scene of the same size as the last keeps the pan and zoom. */
void esp_figure_reset(EspFigure *self, float width, float height);

/* Lays `texture` over those before it. NULL gives a blank sheet. */
void esp_figure_add(EspFigure *self, GdkTexture *texture, graphene_rect_t area);

/* Both at once, for one picture that fills the scene. */
void esp_figure_show(EspFigure *self, GdkTexture *texture, float width, float height);

/* Sets the pointer's place, and returns whether it is in the figure. */
gboolean esp_figure_get_pointer(EspFigure *self, graphene_point_t *point);
float esp_figure_get_zoom(EspFigure *self);
graphene_point_t esp_figure_locate(EspFigure *self, graphene_point_t point); /* in the widget */
