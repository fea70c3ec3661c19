/* The frame that the charts share: Dice runs up from a floor to 1, and anything runs across. */
#pragma once

#include <gtk/gtk.h>

typedef struct {
  GtkWidget *widget;
  int lowest_tenth; /* of Dice, at the bottom */
} EspChart;

/* A chart that has room for the Dice `lowest`. */
EspChart esp_chart_fit(GtkWidget *widget, double lowest);

/* `across` is 0..1. */
graphene_point_t esp_chart_locate(const EspChart *chart, double across, double dice);

void esp_chart_draw_grid(const EspChart *chart, cairo_t *cr);

/* Writes below the chart, with the point `anchor` of the text's width (0..1) at `across`. */
void esp_chart_draw_label(const EspChart *chart, cairo_t *cr, const char *text, double across,
                          float anchor);
