/* Up to two curves of a share, in per cent, against any quantity, with an upright mark. */
#pragma once

#include <gtk/gtk.h>

#define ESP_TYPE_SHARE_PLOT (esp_share_plot_get_type())
G_DECLARE_FINAL_TYPE(EspSharePlot, esp_share_plot, ESP, SHARE_PLOT, GtkWidget)

/* Removes the curves and the mark. `title` names the quantity across, and must stay. `frame` is the
 * range of both axes, with shares from 0 to 1. */
void esp_share_plot_reset(EspSharePlot *self, const char *title, graphene_rect_t frame);

/* `points` are graphene_point_t, and are kept. `name` must stay. */
void esp_share_plot_add(EspSharePlot *self, const char *name, GArray *points);
void esp_share_plot_mark(EspSharePlot *self, double across);
