#include "inspector/curve-plot.h"

#include <math.h>
#include <string.h>

#include "model/render.h"
#include "widgets.h"

#define LEFT_MARGIN 40.0f /* room for the numbers on the axes */
#define BOTTOM_MARGIN 22.0f
#define MARGIN 8.0f
#define GRAB_REACH 10.0f

typedef struct {
  int point; /* -1 for none */
  guint channel;
} Handle;

struct _EspCurvePlot {
  GtkWidget parent_instance;
  EspCurve *curve;
  EspRange across;
  EspRange up;
  Handle held; /* while one is, the axes stay as they are */
  graphene_point_t held_at;
};

G_DEFINE_FINAL_TYPE(EspCurvePlot, esp_curve_plot, GTK_TYPE_WIDGET)

static guint edited_signal;

static float x_of(const EspCurve *curve, guint point) {
  return curve->values[esp_curve_index(curve, point)];
}

static float y_of(const EspCurve *curve, guint point, guint channel) {
  return curve->values[esp_curve_index(curve, point) + 1 + channel];
}

static EspRange give_extent(EspRange range) {
  if (range.maximum > range.minimum)
    return range;
  const float room = fmaxf(0.5f, fabsf(range.minimum) / 2);
  return (EspRange){range.minimum - room, range.maximum + room};
}

static void fit_axes(EspCurvePlot *self) {
  const EspCurve *curve = self->curve;
  EspRange up = {0, 0};
  for (guint point = 0; point < curve->points; point++) {
    for (guint channel = 0; channel < curve->channels; channel++) {
      up.minimum = fminf(up.minimum, y_of(curve, point, channel));
      up.maximum = fmaxf(up.maximum, y_of(curve, point, channel));
    }
  }
  self->up = give_extent(up);
  self->across = give_extent((EspRange){x_of(curve, 0), x_of(curve, curve->points - 1)});
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

void esp_curve_plot_set_curve(EspCurvePlot *self, EspCurve *curve) {
  g_autoptr(EspCurve) former = self->curve;
  self->curve = esp_curve_ref(curve);
  if (self->held.point < 0)
    fit_axes(self);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

static graphene_size_t plot_size(EspCurvePlot *self) {
  return (graphene_size_t){(float)gtk_widget_get_width(GTK_WIDGET(self)) - LEFT_MARGIN - MARGIN,
                           (float)gtk_widget_get_height(GTK_WIDGET(self)) - BOTTOM_MARGIN - MARGIN};
}

static float share(EspRange range, float value) {
  return (value - range.minimum) / (range.maximum - range.minimum);
}

static float blend(EspRange range, float part) {
  return range.minimum + part * (range.maximum - range.minimum);
}

static graphene_point_t to_widget(EspCurvePlot *self, float x, float y) {
  const graphene_size_t size = plot_size(self);
  return (graphene_point_t){LEFT_MARGIN + share(self->across, x) * size.width,
                            MARGIN + (1 - share(self->up, y)) * size.height};
}

/* Drops the digits that are finer than a pointer can mean. */
static float round_within(EspRange range, float value) {
  const double step = pow(10, floor(log10((double)range.maximum - range.minimum)) - 3);
  return (float)(round(value / step) * step);
}

static graphene_point_t to_curve(EspCurvePlot *self, graphene_point_t at) {
  const graphene_size_t size = plot_size(self);
  const float x = blend(self->across, (at.x - LEFT_MARGIN) / size.width);
  const float y = blend(self->up, 1 - (at.y - MARGIN) / size.height);
  return (graphene_point_t){round_within(self->across, x), round_within(self->up, y)};
}

static graphene_point_t locate(EspCurvePlot *self, guint point, guint channel) {
  return to_widget(self, x_of(self->curve, point), y_of(self->curve, point, channel));
}

static void draw_number(EspCurvePlot *self, cairo_t *cr, float value, graphene_point_t at,
                        graphene_point_t anchor) {
  g_autofree char *text = g_strdup_printf("%.2g", value);
  esp_widget_draw_text(self, cr, text, at, anchor);
}

static void draw_axes(EspCurvePlot *self, cairo_t *cr) {
  const graphene_point_t low = to_widget(self, self->across.minimum, self->up.minimum);
  const graphene_point_t high = to_widget(self, self->across.maximum, self->up.maximum);
  esp_widget_use_ink(self, cr, 0.2f);
  cairo_set_line_width(cr, 1);
  cairo_rectangle(cr, low.x + 0.5, high.y + 0.5, high.x - low.x, low.y - high.y);
  cairo_move_to(cr, low.x, roundf(to_widget(self, 0, 0).y) + 0.5);
  cairo_rel_line_to(cr, high.x - low.x, 0);
  cairo_stroke(cr);

  esp_widget_use_ink(self, cr, 0.65f);
  const graphene_point_t beside = {1, 0.5f};
  draw_number(self, cr, self->up.maximum, (graphene_point_t){low.x - 6, high.y}, beside);
  draw_number(self, cr, self->up.minimum, (graphene_point_t){low.x - 6, low.y}, beside);
  draw_number(self, cr, self->across.minimum, (graphene_point_t){low.x, low.y + 5},
              (graphene_point_t){0, 0});
  draw_number(self, cr, self->across.maximum, (graphene_point_t){high.x, low.y + 5},
              (graphene_point_t){1, 0});
}

static void draw_channel(EspCurvePlot *self, cairo_t *cr, guint channel) {
  /* Several channels are the scores of classes, from class 1 on. */
  const GdkRGBA colour = self->curve->channels > 1 ? esp_class_colour(channel + 1)
                                                   : esp_widget_get_colour(self, "accent_color", 1);
  gdk_cairo_set_source_rgba(cr, &colour);
  cairo_set_line_width(cr, 2);
  for (guint point = 0; point < self->curve->points; point++) {
    const graphene_point_t at = locate(self, point, channel);
    cairo_line_to(cr, at.x, at.y);
  }
  cairo_stroke(cr);
  for (guint point = 0; point < self->curve->points; point++) {
    const graphene_point_t at = locate(self, point, channel);
    cairo_arc(cr, at.x, at.y, self->curve->points > 8 ? 3 : 4.5, 0, 2 * G_PI);
    cairo_fill(cr);
  }
}

static void esp_curve_plot_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  EspCurvePlot *self = ESP_CURVE_PLOT(widget);
  if (self->curve == NULL)
    return;
  cairo_t *cr = esp_widget_begin_drawing(widget, snapshot);
  draw_axes(self, cr);
  for (guint channel = 0; channel < self->curve->channels; channel++)
    draw_channel(self, cr, channel);
  cairo_destroy(cr);
}

static Handle find_handle(EspCurvePlot *self, double x, double y) {
  Handle nearest = {-1, 0};
  double least = GRAB_REACH;
  for (guint point = 0; point < self->curve->points; point++) {
    for (guint channel = 0; channel < self->curve->channels; channel++) {
      const graphene_point_t at = locate(self, point, channel);
      const double distance = hypot(at.x - x, at.y - y);
      if (distance < least) {
        least = distance;
        nearest = (Handle){(int)point, channel};
      }
    }
  }
  return nearest;
}

/* A copy in which `added` unset points stand for the `removed` ones from `point` on. */
static EspCurve *splice(const EspCurve *curve, guint point, guint removed, guint added) {
  EspCurve *copy = esp_curve_new(curve->points - removed + added, curve->channels);
  memcpy(copy->values, curve->values, esp_curve_index(curve, point) * sizeof(float));
  memcpy(copy->values + esp_curve_index(copy, point + added),
         curve->values + esp_curve_index(curve, point + removed),
         esp_curve_index(curve, curve->points - point - removed) * sizeof(float));
  return copy;
}

static void add_point(EspCurvePlot *self, graphene_point_t at) {
  const EspCurve *curve = self->curve;
  guint next = 0;
  while (next < curve->points && x_of(curve, next) < at.x)
    next++;
  if (curve->points == ESP_MAX_CURVE_POINTS || (next < curve->points && x_of(curve, next) == at.x))
    return;
  const guint before = MAX(next, 1) - 1;
  const guint after = MIN(next, curve->points - 1);
  const float part =
      before < after ? share((EspRange){x_of(curve, before), x_of(curve, after)}, at.x) : 0;

  g_autoptr(EspCurve) edited = splice(curve, next, 0, 1);
  float *values = edited->values + esp_curve_index(edited, next);
  values[0] = at.x;
  for (guint channel = 0; channel < curve->channels; channel++) {
    const EspRange span = {y_of(curve, before, channel), y_of(curve, after, channel)};
    values[1 + channel] = curve->channels == 1 ? at.y : blend(span, part);
  }
  g_signal_emit(self, edited_signal, 0, edited);
}

static void on_pressed(EspCurvePlot *self, int presses, double x, double y) {
  if (presses != 2)
    return;
  self->held.point = -1;
  const Handle handle = find_handle(self, x, y);
  if (handle.point < 0) {
    add_point(self, to_curve(self, (graphene_point_t){(float)x, (float)y}));
  } else if (self->curve->points > 2) {
    g_autoptr(EspCurve) edited = splice(self->curve, (guint)handle.point, 1, 0);
    g_signal_emit(self, edited_signal, 0, edited);
  }
}

static void on_drag_begin(EspCurvePlot *self, double x, double y) {
  self->held = find_handle(self, x, y);
  if (self->held.point >= 0)
    self->held_at = locate(self, (guint)self->held.point, self->held.channel);
}

static void on_drag_update(EspCurvePlot *self, double dx, double dy, GtkGesture *drag) {
  const EspCurve *curve = self->curve;
  const guint point = (guint)self->held.point;
  if (point >= curve->points || self->held.channel >= curve->channels || (dx == 0 && dy == 0))
    return;
  gtk_gesture_set_state(drag, GTK_EVENT_SEQUENCE_CLAIMED);
  const graphene_point_t to =
      to_curve(self, (graphene_point_t){self->held_at.x + (float)dx, self->held_at.y + (float)dy});
  g_autoptr(EspCurve) edited = splice(curve, 0, 0, 0);
  float *values = edited->values + esp_curve_index(edited, point);
  if ((point == 0 || to.x > x_of(curve, point - 1)) &&
      (point + 1 == curve->points || to.x < x_of(curve, point + 1)))
    values[0] = to.x;
  values[1 + self->held.channel] = to.y;
  g_signal_emit(self, edited_signal, 0, edited);
}

static void on_drag_end(EspCurvePlot *self) {
  self->held.point = -1;
  fit_axes(self);
}

static void esp_curve_plot_finalize(GObject *object) {
  g_clear_pointer(&ESP_CURVE_PLOT(object)->curve, esp_curve_unref);
  G_OBJECT_CLASS(esp_curve_plot_parent_class)->finalize(object);
}

static void esp_curve_plot_class_init(EspCurvePlotClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_curve_plot_finalize;
  GTK_WIDGET_CLASS(klass)->snapshot = esp_curve_plot_snapshot;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(klass), "plot");
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_IMG);
  edited_signal = g_signal_new("edited", ESP_TYPE_CURVE_PLOT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 1, G_TYPE_POINTER);
}

static void esp_curve_plot_init(EspCurvePlot *self) {
  self->held.point = -1;
  GtkGesture *click = gtk_gesture_click_new();
  g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_pressed), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));

  GtkGesture *drag = gtk_gesture_drag_new();
  g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
  g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
  g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), self);
  gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
}
