#include "evolve/chart.h"

#include <math.h>

#include "widgets.h"

#define LEFT_MARGIN 30.0
#define BOTTOM_MARGIN 22.0
#define MARGIN 8.0

EspChart esp_chart_fit(GtkWidget *widget, double lowest) {
  return (EspChart){widget, CLAMP((int)(lowest * 5), 0, 4) * 2};
}

graphene_point_t esp_chart_locate(const EspChart *chart, double across, double dice) {
  const double width = gtk_widget_get_width(chart->widget) - LEFT_MARGIN - MARGIN;
  const double height = gtk_widget_get_height(chart->widget) - BOTTOM_MARGIN - MARGIN;
  return (graphene_point_t){
      (float)(LEFT_MARGIN + across * width),
      (float)(MARGIN + (1 - dice) / (1 - chart->lowest_tenth / 10.0) * height)};
}

void esp_chart_draw_grid(const EspChart *chart, cairo_t *cr) {
  const GdkRGBA line = esp_widget_get_ink(chart->widget, 0.15f);
  const GdkRGBA ink = esp_widget_get_ink(chart->widget, 0.65f);
  cairo_set_line_width(cr, 1);
  for (int tenth = 10; tenth >= chart->lowest_tenth; tenth -= chart->lowest_tenth >= 6 ? 1 : 2) {
    const graphene_point_t left = esp_chart_locate(chart, 0, tenth / 10.0);
    gdk_cairo_set_source_rgba(cr, &line);
    cairo_move_to(cr, left.x, roundf(left.y) + 0.5);
    cairo_rel_line_to(cr, esp_chart_locate(chart, 1, 0).x - left.x, 0);
    cairo_stroke(cr);
    g_autofree char *text = g_strdup_printf("%.1f", tenth / 10.0);
    gdk_cairo_set_source_rgba(cr, &ink);
    esp_widget_draw_text(chart->widget, cr, text, (graphene_point_t){left.x - 6, left.y},
                         (graphene_point_t){1, 0.5f});
  }
}

void esp_chart_draw_label(const EspChart *chart, cairo_t *cr, const char *text, double across,
                          float anchor) {
  esp_widget_use_ink(chart->widget, cr, 0.65f);
  esp_widget_draw_text(chart->widget, cr, text,
                       esp_chart_locate(chart, across, chart->lowest_tenth / 10.0),
                       (graphene_point_t){anchor, -0.3f});
}
