#include "evolve/fitness-chart.h"

#include <glib/gi18n.h>
#include <math.h>

#include "widgets.h"

#define LEFT_MARGIN 30.0
#define BOTTOM_MARGIN 22.0
#define MARGIN 8.0

struct _EspFitnessChart {
  GtkWidget parent_instance;
  GArray *points;
  int lowest_tenth; /* of Dice, at the bottom of the chart; the top is 1 */
};

G_DEFINE_FINAL_TYPE(EspFitnessChart, esp_fitness_chart, GTK_TYPE_WIDGET)

void esp_fitness_chart_set_history(EspFitnessChart *self, const GArray *history) {
  g_array_set_size(self->points, 0);
  g_array_append_vals(self->points, history->data, history->len);
  double lowest = history->len > 0 ? 0.85 : 0;
  for (guint i = 0; i < history->len; i++) {
    const EspFitnessPoint *point = &g_array_index(history, EspFitnessPoint, i);
    lowest = fmin(lowest, fmin(point->training, point->validation));
  }
  self->lowest_tenth = MAX((int)(lowest * 5), 0) * 2;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static graphene_point_t locate(EspFitnessChart *self, double fraction, double dice) {
  const double width = gtk_widget_get_width(GTK_WIDGET(self)) - LEFT_MARGIN - MARGIN;
  const double height = gtk_widget_get_height(GTK_WIDGET(self)) - BOTTOM_MARGIN - MARGIN;
  return (graphene_point_t){
      (float)(LEFT_MARGIN + fraction * width),
      (float)(MARGIN + (1 - dice) / (1 - self->lowest_tenth / 10.0) * height)};
}

static void draw_grid(EspFitnessChart *self, cairo_t *cr) {
  const GdkRGBA line = esp_widget_get_ink(self, 0.15f);
  const GdkRGBA ink = esp_widget_get_ink(self, 0.65f);
  cairo_set_line_width(cr, 1);
  for (int tenth = 10; tenth >= self->lowest_tenth; tenth -= self->lowest_tenth >= 6 ? 1 : 2) {
    const graphene_point_t left = locate(self, 0, tenth / 10.0);
    gdk_cairo_set_source_rgba(cr, &line);
    cairo_move_to(cr, left.x, roundf(left.y) + 0.5);
    cairo_rel_line_to(cr, locate(self, 1, 0).x - left.x, 0);
    cairo_stroke(cr);
    g_autofree char *text = g_strdup_printf("%.1f", tenth / 10.0);
    gdk_cairo_set_source_rgba(cr, &ink);
    esp_widget_draw_text(self, cr, text, (graphene_point_t){left.x - 6, left.y},
                         (graphene_point_t){1, 0.5f});
  }
  const double bottom = self->lowest_tenth / 10.0;
  const graphene_point_t first = {0, -0.3f};
  const graphene_point_t last = {1, -0.3f};
  esp_widget_draw_text(self, cr, C_("search", "Start"), locate(self, 0, bottom), first);
  esp_widget_draw_text(self, cr, C_("search", "End"), locate(self, 1, bottom), last);
}

static void draw_series(EspFitnessChart *self, cairo_t *cr, gboolean validation) {
  const GdkRGBA colour =
      esp_widget_get_colour(self, validation ? "validation_color" : "training_color", 1);
  gdk_cairo_set_source_rgba(cr, &colour);
  cairo_set_line_width(cr, 2);
  cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
  graphene_point_t at = {0};
  for (guint i = 0; i < self->points->len; i++) {
    const EspFitnessPoint *point = &g_array_index(self->points, EspFitnessPoint, i);
    at = locate(self, point->fraction, validation ? point->validation : point->training);
    cairo_line_to(cr, at.x, at.y);
  }
  cairo_stroke(cr);
  cairo_arc(cr, at.x, at.y, 3.5, 0, 2 * G_PI);
  cairo_fill(cr);
}

static void esp_fitness_chart_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  EspFitnessChart *self = ESP_FITNESS_CHART(widget);
  cairo_t *cr = esp_widget_begin_drawing(widget, snapshot);
  draw_grid(self, cr);
  if (self->points->len > 0) {
    draw_series(self, cr, FALSE);
    draw_series(self, cr, TRUE);
  }
  cairo_destroy(cr);
}

static void esp_fitness_chart_finalize(GObject *object) {
  g_array_unref(ESP_FITNESS_CHART(object)->points);
  G_OBJECT_CLASS(esp_fitness_chart_parent_class)->finalize(object);
}

static void esp_fitness_chart_class_init(EspFitnessChartClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_fitness_chart_finalize;
  GTK_WIDGET_CLASS(klass)->snapshot = esp_fitness_chart_snapshot;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(klass), "plot");
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void esp_fitness_chart_init(EspFitnessChart *self) {
  self->points = g_array_new(FALSE, FALSE, sizeof(EspFitnessPoint));
}
