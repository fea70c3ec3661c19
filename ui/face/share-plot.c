#include "face/share-plot.h"

#include <math.h>

#include "widgets.h"

#define MAX_CURVES 2
#define LEFT_MARGIN 54.0f
#define RIGHT_MARGIN 24.0f
#define TOP_MARGIN 48.0f
#define BOTTOM_MARGIN 54.0f
#define SAMPLE_LENGTH 20.0f

struct _EspSharePlot {
  GtkWidget parent_instance;
  const char *title; /* NULL while there is nothing to show */
  graphene_rect_t frame;
  const char *names[MAX_CURVES];
  GArray *curves[MAX_CURVES];
  guint count;
  double mark; /* NAN for none */
};

G_DEFINE_FINAL_TYPE(EspSharePlot, esp_share_plot, GTK_TYPE_WIDGET)

static void clear_curves(EspSharePlot *self) {
  while (self->count > 0)
    g_array_unref(self->curves[--self->count]);
}

void esp_share_plot_reset(EspSharePlot *self, const char *title, graphene_rect_t frame) {
  clear_curves(self);
  self->title = title;
  self->frame = frame;
  self->frame.size.width = frame.size.width > 0 ? frame.size.width : 1;
  esp_share_plot_mark(self, NAN);
}

void esp_share_plot_add(EspSharePlot *self, const char *name, GArray *points) {
  g_return_if_fail(self->count < MAX_CURVES);
  self->names[self->count] = name;
  self->curves[self->count++] = g_array_ref(points);
  g_autofree char *spoken =
      g_strjoin(", ", self->title, self->names[0], self->count > 1 ? self->names[1] : NULL, NULL);
  esp_widget_set_accessible_name(self, spoken);
}

void esp_share_plot_mark(EspSharePlot *self, double across) {
  self->mark = across;
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static graphene_rect_t find_area(EspSharePlot *self) {
  return GRAPHENE_RECT_INIT(
      LEFT_MARGIN, TOP_MARGIN,
      (float)gtk_widget_get_width(GTK_WIDGET(self)) - LEFT_MARGIN - RIGHT_MARGIN,
      (float)gtk_widget_get_height(GTK_WIDGET(self)) - TOP_MARGIN - BOTTOM_MARGIN);
}

static graphene_point_t locate(EspSharePlot *self, double across, double share) {
  const graphene_size_t size = find_area(self).size;
  const graphene_rect_t *frame = &self->frame;
  return (graphene_point_t){
      (float)(LEFT_MARGIN + size.width * (across - frame->origin.x) / frame->size.width),
      (float)(TOP_MARGIN + size.height * (1 - (share - frame->origin.y) / frame->size.height))};
}

/* 1, 2 or 5 times a power of ten, such that `span` holds at most `count` of them. */
static double choose_step(double span, double count) {
  const double least = span / fmax(count, 2);
  const double power = pow(10, floor(log10(least)));
  return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void draw_axis(EspSharePlot *self, cairo_t *cr, gboolean across) {
  const graphene_rect_t area = find_area(self);
  const double low = across ? self->frame.origin.x : self->frame.origin.y;
  const double span = across ? self->frame.size.width : self->frame.size.height;
  const double step = choose_step(span, across ? area.size.width / 60 : area.size.height / 22);
  for (gint64 i = (gint64)ceil(low / step - 1e-4); (double)i <= (low + span) / step + 1e-4; i++) {
    const double value = (double)i * step;
    const graphene_point_t at = across ? locate(self, value, self->frame.origin.y)
                                       : locate(self, self->frame.origin.x, value);
    esp_widget_use_ink(self, cr, 0.15f);
    cairo_move_to(cr, roundf(at.x) + 0.5, roundf(at.y) + 0.5);
    cairo_rel_line_to(cr, across ? 0 : area.size.width, across ? -area.size.height : 0);
    cairo_stroke(cr);
    g_autofree char *text =
        across ? g_strdup_printf("%g", value) : g_strdup_printf("%g%%", 100 * value);
    esp_widget_use_ink(self, cr, 0.7f);
    esp_widget_draw_text(self, cr, text, (graphene_point_t){at.x - (across ? 0.0f : 6.0f), at.y},
                         across ? (graphene_point_t){0.5f, -0.3f} : (graphene_point_t){1, 0.5f});
    cairo_new_path(cr);
  }
}

/* The second curve is dashed as well as coloured. Each key has a row. */
static void draw_curve(EspSharePlot *self, cairo_t *cr, guint index) {
  const graphene_rect_t area = find_area(self);
  const GdkRGBA colour =
      esp_widget_get_colour(self, index == 0 ? "accent_color" : "training_color", 1);
  const float key = TOP_MARGIN * ((float)index + 0.6f) / ((float)self->count + 0.5f);
  cairo_save(cr);
  gdk_cairo_set_source_rgba(cr, &colour);
  cairo_set_line_width(cr, 2.5);
  cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
  cairo_set_dash(cr, (const double[]){7, 3}, 2 * (int)index, 0);
  cairo_move_to(cr, LEFT_MARGIN, key);
  cairo_rel_line_to(cr, SAMPLE_LENGTH, 0);
  cairo_stroke(cr);
  cairo_rectangle(cr, area.origin.x - 2, area.origin.y - 2, area.size.width + 4,
                  area.size.height + 4);
  cairo_clip(cr);
  for (guint i = 0; i < self->curves[index]->len; i++) {
    const graphene_point_t point = g_array_index(self->curves[index], graphene_point_t, i);
    const graphene_point_t at = locate(self, point.x, point.y);
    cairo_line_to(cr, at.x, at.y);
  }
  cairo_stroke(cr);
  cairo_restore(cr);
  esp_widget_use_ink(self, cr, 1);
  esp_widget_draw_text(self, cr, self->names[index],
                       (graphene_point_t){LEFT_MARGIN + SAMPLE_LENGTH + 6, key},
                       (graphene_point_t){0, 0.5f});
  cairo_new_path(cr);
}

static void esp_share_plot_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  EspSharePlot *self = ESP_SHARE_PLOT(widget);
  if (self->title == NULL)
    return;
  const graphene_rect_t area = find_area(self);
  cairo_t *cr = esp_widget_begin_drawing(widget, snapshot);
  cairo_set_line_width(cr, 1);
  draw_axis(self, cr, TRUE);
  draw_axis(self, cr, FALSE);
  esp_widget_draw_text(
      self, cr, self->title,
      (graphene_point_t){LEFT_MARGIN + area.size.width / 2, TOP_MARGIN + area.size.height + 26},
      (graphene_point_t){0.5f, 0});
  cairo_new_path(cr);
  for (guint i = 0; i < self->count; i++)
    draw_curve(self, cr, i);
  const float mark = locate(self, self->mark, 0).x;
  if (mark >= LEFT_MARGIN - 1 && mark <= LEFT_MARGIN + area.size.width + 1) {
    esp_widget_use_ink(self, cr, 0.8f);
    cairo_rectangle(cr, roundf(mark) - 1, TOP_MARGIN, 2, area.size.height);
    cairo_fill(cr);
  }
  cairo_destroy(cr);
}

static void esp_share_plot_finalize(GObject *object) {
  clear_curves(ESP_SHARE_PLOT(object));
  G_OBJECT_CLASS(esp_share_plot_parent_class)->finalize(object);
}

static void esp_share_plot_class_init(EspSharePlotClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_share_plot_finalize;
  GTK_WIDGET_CLASS(klass)->snapshot = esp_share_plot_snapshot;
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void esp_share_plot_init(EspSharePlot *self) {
  gtk_widget_set_size_request(GTK_WIDGET(self), 260, 190);
}
