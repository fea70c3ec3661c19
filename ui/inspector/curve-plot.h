/* A curve as a plot whose points can be dragged, added and removed.
 *
 * Emits "edited" (EspCurve *) with a new curve, which it shows once it is given back to it. */
#pragma once

#include <gtk/gtk.h>

#include "graph/param.h"

#define ESP_TYPE_CURVE_PLOT (esp_curve_plot_get_type())
G_DECLARE_FINAL_TYPE(EspCurvePlot, esp_curve_plot, ESP, CURVE_PLOT, GtkWidget)

/* Adds a reference to `curve`. */
void esp_curve_plot_set_curve(EspCurvePlot *self, EspCurve *curve);
