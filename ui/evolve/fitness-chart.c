#include "evolve/fitness-chart.h"

#include <glib/gi18n.h>
#include <math.h>

#include "evolve/chart.h"
#include "widgets.h"

struct _EspFitnessChart {
  GtkWidget parent_instance;
  GArray *points;
  EspChart chart;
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
  self->chart = esp_chart_fit(GTK_WIDGET(self), lowest);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* The curves jump where the masks changed, since they are then measured against others. */
static void draw_mask_changes(EspFitnessChart *self, cairo_t *cr) {
  const GdkRGBA ink = esp_widget_get_ink(self, 0.4f);
  cairo_save(cr);
  gdk_cairo_set_source_rgba(cr, &ink);
  cairo_set_dash(cr, (const double[]){2}, 1, 0);
  for (guint i = 1; i < self->points->len; i++) {
    const EspFitnessPoint *point = &g_array_index(self->points, EspFitnessPoint, i);
    if (point->datasets == point[-1].datasets)
      continue;
    const graphene_point_t top = esp_chart_locate(&self->chart, point->fraction, 1);
    cairo_move_to(cr, roundf(top.x) + 0.5, top.y);
    cairo_line_to(cr, roundf(top.x) + 0.5,
                  esp_chart_locate(&self->chart, 0, self->chart.lowest_tenth / 10.0).y);
  }
  cairo_stroke(cr);
  cairo_restore(cr);
}

static void draw_series(EspFitnessChart *self, cairo_t *cr, gboolean validation) {
  const GdkRGBA colour =
      esp_widget_get_colour(self, validation ? "validation_color" : "training_color", 1);
  gdk_cairo_set_source_rgba(cr, &colour);
  cairo_set_line_width(cr, 2);
  cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
  graphene_point_t at = {0};
  graphene_point_t drawn = {0};
  for (guint i = 0; i < self->points->len; i++) {
    const EspFitnessPoint *point = &g_array_index(self->points, EspFitnessPoint, i);
    at = esp_chart_locate(&self->chart, point->fraction,
                          validation ? point->validation : point->training);
    /* A long search has far more points than the chart has pixels. */
    if (i == 0 || i + 1 == self->points->len ||
        graphene_point_distance(&at, &drawn, NULL, NULL) >= 1) {
      cairo_line_to(cr, at.x, at.y);
      drawn = at;
    }
  }
  cairo_stroke(cr);
  cairo_arc(cr, at.x, at.y, 3.5, 0, 2 * G_PI);
  cairo_fill(cr);
}

static void esp_fitness_chart_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  EspFitnessChart *self = ESP_FITNESS_CHART(widget);
  cairo_t *cr = esp_widget_begin_drawing(widget, snapshot);
  esp_chart_draw_grid(&self->chart, cr);
  esp_chart_draw_label(&self->chart, cr, C_("search", "Start"), 0, 0);
  esp_chart_draw_label(&self->chart, cr, C_("search", "End"), 1, 1);
  draw_mask_changes(self, cr);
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
  self->chart = esp_chart_fit(GTK_WIDGET(self), 0);
  self->points = g_array_new(FALSE, FALSE, sizeof(EspFitnessPoint));
}
