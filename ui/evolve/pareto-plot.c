#include "evolve/pareto-plot.h"

#include <math.h>

#include "evolve/chart.h"
#include "widgets.h"

#define REACH 18.0f /* of the pointer, in pixels */
#define MOST_TICKS 5

struct _EspParetoPlot {
  GtkWidget parent_instance;
  GPtrArray *candidates; /* may be NULL. The next two borrow from it. */
  GPtrArray *sorted;     /* the smallest first, and of equal size the best first */
  GPtrArray *front;
  EspCandidate *pointed;
  graphene_point_t hovered; /* the pointer's last place */
  EspChart chart;
  guint tick; /* operators between two labels */
  guint span; /* operators across the chart */
};

G_DEFINE_FINAL_TYPE(EspParetoPlot, esp_pareto_plot, GTK_TYPE_WIDGET)

static guint pointed_signal;
static guint opened_signal;

static int compare_candidates(const EspCandidate *a, const EspCandidate *b) {
  if (a->operators != b->operators)
    return a->operators < b->operators ? -1 : 1;
  if (a->validation != b->validation)
    return a->validation > b->validation ? -1 : 1;
  return (a->id > b->id) - (a->id < b->id);
}

static int compare_entries(gconstpointer a, gconstpointer b) {
  return compare_candidates(*(EspCandidate *const *)a, *(EspCandidate *const *)b);
}

static void point_at(EspParetoPlot *self, EspCandidate *candidate) {
  if (candidate == self->pointed)
    return;
  g_clear_pointer(&self->pointed, esp_candidate_unref);
  self->pointed = candidate != NULL ? esp_candidate_ref(candidate) : NULL;
  gtk_widget_set_cursor_from_name(GTK_WIDGET(self), candidate != NULL ? "pointer" : NULL);
  gtk_widget_queue_draw(GTK_WIDGET(self));
  g_signal_emit(self, pointed_signal, 0);
}

static void fit_axes(EspParetoPlot *self) {
  double lowest = self->sorted->len > 0 ? 1 : 0;
  guint largest = MOST_TICKS;
  for (guint i = 0; i < self->sorted->len; i++) {
    const EspCandidate *candidate = self->sorted->pdata[i];
    lowest = fmin(lowest, candidate->validation);
    largest = MAX(largest, candidate->operators);
  }
  self->chart = esp_chart_fit(GTK_WIDGET(self), lowest);
  self->tick = 1;
  for (guint step = 0; self->tick * MOST_TICKS < largest; step++) /* 1, 2, 5, 10, 20… */
    self->tick = step % 3 == 1 ? self->tick * 5 / 2 : self->tick * 2;
  self->span = (largest + self->tick - 1) / self->tick * self->tick;
}

void esp_pareto_plot_set_candidates(EspParetoPlot *self, GPtrArray *candidates) {
  if (candidates == self->candidates)
    return;
  g_ptr_array_set_size(self->sorted, 0);
  g_ptr_array_set_size(self->front, 0);
  g_clear_pointer(&self->candidates, g_ptr_array_unref);
  if (candidates != NULL) {
    self->candidates = g_ptr_array_ref(candidates);
    g_ptr_array_extend(self->sorted, candidates, NULL, NULL);
    g_ptr_array_sort(self->sorted, compare_entries);
  } else {
    point_at(self, NULL);
  }
  double best = -1;
  for (guint i = 0; i < self->sorted->len; i++) {
    EspCandidate *candidate = self->sorted->pdata[i];
    if (candidate->validation > best)
      g_ptr_array_add(self->front, candidate);
    best = fmax(best, candidate->validation);
  }
  fit_axes(self);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

const EspCandidate *esp_pareto_plot_get_pointed(EspParetoPlot *self) {
  return self->pointed;
}

graphene_point_t esp_pareto_plot_locate(EspParetoPlot *self, const EspCandidate *candidate) {
  return esp_chart_locate(&self->chart, (double)candidate->operators / self->span,
                          candidate->validation);
}

static void point_near(EspParetoPlot *self, graphene_point_t pointer) {
  EspCandidate *nearest = NULL;
  float least = REACH;
  for (guint i = 0; i < self->sorted->len; i++) {
    const graphene_point_t at = esp_pareto_plot_locate(self, self->sorted->pdata[i]);
    const float distance = graphene_point_distance(&at, &pointer, NULL, NULL);
    if (distance < least) {
      least = distance;
      nearest = self->sorted->pdata[i];
    }
  }
  point_at(self, nearest);
}

/* GTK repeats the last motion after each change of layout. That must not undo what a key chose. */
static void on_motion(EspParetoPlot *self, double x, double y) {
  const graphene_point_t pointer = {(float)x, (float)y};
  if (!graphene_point_equal(&pointer, &self->hovered))
    point_near(self, pointer);
  self->hovered = pointer;
}

static void on_leave(EspParetoPlot *self) {
  self->hovered = (graphene_point_t){-1, -1};
  point_at(self, NULL);
}

static void open_pointed(EspParetoPlot *self) {
  if (self->pointed != NULL)
    g_signal_emit(self, opened_signal, 0);
}

/* What was pointed at stays so, even if the axes have since moved it. A touch points anew. */
static void on_released(EspParetoPlot *self, int presses, double x, double y) {
  if (self->pointed == NULL)
    point_near(self, (graphene_point_t){(float)x, (float)y});
  open_pointed(self);
}

/* Moves to the next of `among` in the order of size, or with a negative `direction` the previous.
 */
static void step(EspParetoPlot *self, const GPtrArray *among, int direction) {
  for (guint i = 0; i < among->len; i++) {
    EspCandidate *candidate = among->pdata[direction > 0 ? i : among->len - 1 - i];
    if (self->pointed == NULL || compare_candidates(candidate, self->pointed) * direction > 0) {
      point_at(self, candidate);
      return;
    }
  }
}

static gboolean on_key_pressed(EspParetoPlot *self, guint key, guint code, GdkModifierType state) {
  if (self->front->len == 0 || (state & gtk_accelerator_get_default_mod_mask()) != 0)
    return FALSE;
  if (key == GDK_KEY_Left || key == GDK_KEY_Right)
    step(self, self->front, key == GDK_KEY_Right ? 1 : -1);
  else if (key == GDK_KEY_Up || key == GDK_KEY_Down)
    step(self, self->sorted, key == GDK_KEY_Down ? 1 : -1);
  else if (key == GDK_KEY_Home || key == GDK_KEY_End)
    point_at(self, self->front->pdata[key == GDK_KEY_Home ? 0 : self->front->len - 1]);
  else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter || key == GDK_KEY_space)
    open_pointed(self);
  else
    return FALSE;
  return TRUE;
}

static void on_focused(EspParetoPlot *self) {
  if (self->pointed == NULL)
    step(self, self->front, -1);
}

static void draw_dots(EspParetoPlot *self, cairo_t *cr, const GPtrArray *dots, double radius) {
  for (guint i = 0; i < dots->len; i++) {
    const graphene_point_t at = esp_pareto_plot_locate(self, dots->pdata[i]);
    cairo_arc(cr, at.x, at.y, radius, 0, 2 * G_PI);
    cairo_fill(cr);
  }
}

static void draw_front(EspParetoPlot *self, cairo_t *cr) {
  const GdkRGBA colour = esp_widget_get_colour(self, "validation_color", 1);
  gdk_cairo_set_source_rgba(cr, &colour);
  cairo_set_line_width(cr, 1.5);
  graphene_point_t last = {0};
  for (guint i = 0; i < self->front->len; i++) {
    const graphene_point_t at = esp_pareto_plot_locate(self, self->front->pdata[i]);
    cairo_line_to(cr, at.x, i > 0 ? last.y : at.y);
    cairo_line_to(cr, at.x, at.y);
    last = at;
  }
  cairo_stroke(cr);
  draw_dots(self, cr, self->front, 3.5);
}

static void esp_pareto_plot_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  EspParetoPlot *self = ESP_PARETO_PLOT(widget);
  cairo_t *cr = esp_widget_begin_drawing(widget, snapshot);
  esp_chart_draw_grid(&self->chart, cr);
  for (guint size = 0; size <= self->span; size += self->tick) {
    g_autofree char *text = g_strdup_printf("%u", size);
    esp_chart_draw_label(&self->chart, cr, text, (double)size / self->span,
                         size == self->span ? 0.7f : 0.5f);
  }
  esp_widget_use_ink(self, cr, 0.35f);
  draw_dots(self, cr, self->sorted, 2.5);
  draw_front(self, cr);
  if (self->pointed != NULL) {
    const GdkRGBA ink = esp_widget_get_ink(self, 1);
    const graphene_point_t at = esp_pareto_plot_locate(self, self->pointed);
    gdk_cairo_set_source_rgba(cr, &ink);
    cairo_set_line_width(cr, 2);
    cairo_arc(cr, at.x, at.y, 6.5, 0, 2 * G_PI);
    cairo_stroke(cr);
  }
  cairo_destroy(cr);
}

static void esp_pareto_plot_finalize(GObject *object) {
  EspParetoPlot *self = ESP_PARETO_PLOT(object);
  g_ptr_array_unref(self->front);
  g_ptr_array_unref(self->sorted);
  g_clear_pointer(&self->candidates, g_ptr_array_unref);
  g_clear_pointer(&self->pointed, esp_candidate_unref);
  G_OBJECT_CLASS(esp_pareto_plot_parent_class)->finalize(object);
}

static void esp_pareto_plot_class_init(EspParetoPlotClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_pareto_plot_finalize;
  GTK_WIDGET_CLASS(klass)->snapshot = esp_pareto_plot_snapshot;
  gtk_widget_class_set_css_name(GTK_WIDGET_CLASS(klass), "plot");
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_GROUP);
  pointed_signal = g_signal_new("pointed", ESP_TYPE_PARETO_PLOT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
  opened_signal = g_signal_new("opened", ESP_TYPE_PARETO_PLOT, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                               NULL, G_TYPE_NONE, 0);
}

static void add_controller(EspParetoPlot *self, gpointer controller, const char *signal,
                           GCallback func) {
  g_signal_connect_swapped(controller, signal, func, self);
  gtk_widget_add_controller(GTK_WIDGET(self), controller);
}

static void esp_pareto_plot_init(EspParetoPlot *self) {
  self->sorted = g_ptr_array_new();
  self->front = g_ptr_array_new();
  fit_axes(self);
  gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
  GtkEventController *motion = gtk_event_controller_motion_new();
  g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);
  add_controller(self, motion, "motion", G_CALLBACK(on_motion));
  add_controller(self, gtk_gesture_click_new(), "released", G_CALLBACK(on_released));
  add_controller(self, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key_pressed));
  add_controller(self, gtk_event_controller_focus_new(), "enter", G_CALLBACK(on_focused));
}
