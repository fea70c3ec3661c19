#include "subjects/rates-chart.h"

#include <glib/gi18n.h>
#include <math.h>

#include "widgets.h"

#define LEFT_MARGIN 84.0
#define BOTTOM_MARGIN 54.0
#define MARGIN 24.0
#define TOP_MARGIN 54.0 /* holds the key, since a curve can reach any part of the frame */
#define LINE_HEIGHT 22.0f
#define SAMPLE_LENGTH 28.0
#define REACH 60.0f /* of the pointer, to a corner of the curve */

struct _EspRatesChart {
  GtkWidget parent_instance;
  EspRates present; /* without a curve if there is none */
  EspRates previous;
};

G_DEFINE_FINAL_TYPE(EspRatesChart, esp_rates_chart, GTK_TYPE_WIDGET)

void esp_rates_chart_show(EspRatesChart *self, const EspRates *rates, gboolean keep) {
  g_clear_pointer(&self->previous.curve, g_array_unref);
  if (!keep)
    g_clear_pointer(&self->present.curve, g_array_unref);
  self->previous = self->present;
  self->present = *rates;
  g_array_ref(rates->curve);
  g_autofree char *name =
      g_strdup_printf(_("DET curve, with an equal error rate of %.2f%%"), 100 * rates->equal_rate);
  esp_widget_set_accessible_name(self, name);
  gtk_widget_queue_draw(GTK_WIDGET(self));
}

const EspRates *esp_rates_chart_get_previous(EspRatesChart *self) {
  return self->previous.curve != NULL ? &self->previous : NULL;
}

/* An axis reaches below one error in `count`, so that its end can stand for none. */
static int count_decades(gsize count) {
  return MAX((int)ceil(log10(1.5 * (double)count)), 2);
}

static double find_share(double rate, gsize count) {
  return rate > 0 ? MAX(1 + log10(rate) / count_decades(count), 0) : 0;
}

static graphene_point_t locate(EspRatesChart *self, double accepts, double rejects) {
  const double width = gtk_widget_get_width(GTK_WIDGET(self)) - LEFT_MARGIN - MARGIN;
  const double height = gtk_widget_get_height(GTK_WIDGET(self)) - BOTTOM_MARGIN - TOP_MARGIN;
  return (graphene_point_t){
      (float)(LEFT_MARGIN + width * find_share(accepts, self->present.impostors)),
      (float)(TOP_MARGIN + height * (1 - find_share(rejects, self->present.genuine)))};
}

static void draw_rule(cairo_t *cr, graphene_point_t from, graphene_point_t to) {
  cairo_move_to(cr, roundf(from.x) + 0.5, roundf(from.y) + 0.5);
  cairo_line_to(cr, roundf(to.x) + 0.5, roundf(to.y) + 0.5);
  cairo_stroke(cr);
}

static void draw_axis(EspRatesChart *self, cairo_t *cr, gboolean across) {
  const int decades = count_decades(across ? self->present.impostors : self->present.genuine);
  for (int i = 0; i <= decades; i++) {
    const double rate = i < decades ? pow(10, -i) : 0;
    const graphene_point_t at = across ? locate(self, rate, 0) : locate(self, 0, rate);
    esp_widget_use_ink(self, cr, 0.15f);
    draw_rule(cr, at, across ? locate(self, rate, 1) : locate(self, 1, rate));
    g_autofree char *text = g_strdup_printf("%.*f%%", rate > 0 ? MAX(i - 2, 0) : 0, 100 * rate);
    esp_widget_use_ink(self, cr, 0.7f);
    esp_widget_draw_text(self, cr, text, (graphene_point_t){at.x - (across ? 0.0f : 6.0f), at.y},
                         across ? (graphene_point_t){0.5f, -0.3f} : (graphene_point_t){1, 0.5f});
  }
}

static void draw_frame(EspRatesChart *self, cairo_t *cr) {
  const graphene_point_t low = locate(self, 0, 0);
  const graphene_point_t high = locate(self, 1, 1);
  cairo_set_line_width(cr, 1);
  draw_axis(self, cr, TRUE);
  draw_axis(self, cr, FALSE);
  esp_widget_draw_text(self, cr, _("False matches (FMR)"),
                       (graphene_point_t){(low.x + high.x) / 2, low.y + LINE_HEIGHT + 4},
                       (graphene_point_t){0.5f, 0});
  cairo_save(cr);
  cairo_translate(cr, 8, (low.y + high.y) / 2);
  cairo_rotate(cr, -G_PI / 2);
  esp_widget_draw_text(self, cr, _("Missed matches (FNMR)"), (graphene_point_t){0},
                       (graphene_point_t){0.5f, 0});
  cairo_restore(cr);
}

/* Draws in the present colour and dashes, with a key on line `row`. */
static void draw_curve(EspRatesChart *self, cairo_t *cr, const EspRates *rates, const char *name,
                       guint row) {
  graphene_point_t last = {-1, -1};
  cairo_new_path(cr);
  for (guint i = 0; i < rates->curve->len; i++) {
    const EspRate rate = g_array_index(rates->curve, EspRate, i);
    const graphene_point_t at = locate(self, rate.false_accepts, rate.false_rejects);
    if (graphene_point_near(&at, &last, 0.5f))
      continue;
    cairo_line_to(cr, at.x, at.y);
    last = at;
  }
  graphene_point_t key = locate(self, 1, 1);
  key.y = LINE_HEIGHT * ((float)row + 0.6f);
  cairo_move_to(cr, key.x, key.y);
  cairo_rel_line_to(cr, -SAMPLE_LENGTH, 0);
  cairo_stroke(cr);
  const graphene_point_t equal = locate(self, rates->equal_rate, rates->equal_rate);
  cairo_arc(cr, equal.x, equal.y, 4.5, 0, 2 * G_PI);
  cairo_fill(cr);
  g_autofree char *text = g_strdup_printf(_("%s, EER %.2f%%"), name, 100 * rates->equal_rate);
  esp_widget_use_ink(self, cr, 1);
  key.x -= (float)SAMPLE_LENGTH + 8;
  esp_widget_draw_text(self, cr, text, key, (graphene_point_t){1, 0.5f});
}

static void esp_rates_chart_snapshot(GtkWidget *widget, GtkSnapshot *snapshot) {
  EspRatesChart *self = ESP_RATES_CHART(widget);
  if (self->present.curve == NULL)
    return;
  cairo_t *cr = esp_widget_begin_drawing(widget, snapshot);
  draw_frame(self, cr);
  cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
  cairo_set_line_width(cr, 2.5);
  const GdkRGBA accent = esp_widget_get_colour(self, "accent_color", 1);
  gdk_cairo_set_source_rgba(cr, &accent);
  draw_curve(self, cr, &self->present, _("This run"), 0);
  if (self->previous.curve != NULL) {
    cairo_set_line_width(cr, 1.5);
    cairo_set_dash(cr, (const double[]){5, 4}, 2, 0);
    esp_widget_use_ink(self, cr, 0.7f);
    draw_curve(self, cr, &self->previous, _("Previous run"), 1);
  }
  cairo_destroy(cr);
}

char *esp_rates_chart_describe(EspRatesChart *self, graphene_point_t point) {
  const GArray *curve = self->present.curve;
  const EspRate *nearest = NULL;
  float least = REACH;
  for (guint i = 0; curve != NULL && i < curve->len; i++) {
    const EspRate *rate = &g_array_index(curve, EspRate, i);
    const graphene_point_t at = locate(self, rate->false_accepts, rate->false_rejects);
    const float distance = hypotf(at.x - point.x, at.y - point.y);
    if (isfinite(rate->threshold) && distance < least) {
      least = distance;
      nearest = rate;
    }
  }
  /* No score is negative, but distances come negated, so that more is nearer. */
  return nearest == NULL ? NULL
                         : g_strdup_printf(_("At a threshold of %.4g: %.3g%% false, %.3g%% missed"),
                                           fabsf(nearest->threshold), 100 * nearest->false_accepts,
                                           100 * nearest->false_rejects);
}

static gboolean esp_rates_chart_query_tooltip(GtkWidget *widget, int x, int y, gboolean by_keys,
                                              GtkTooltip *tooltip) {
  g_autofree char *text =
      esp_rates_chart_describe(ESP_RATES_CHART(widget), (graphene_point_t){(float)x, (float)y});
  gtk_tooltip_set_text(tooltip, text);
  return text != NULL;
}

static void esp_rates_chart_finalize(GObject *object) {
  g_clear_pointer(&ESP_RATES_CHART(object)->present.curve, g_array_unref);
  g_clear_pointer(&ESP_RATES_CHART(object)->previous.curve, g_array_unref);
  G_OBJECT_CLASS(esp_rates_chart_parent_class)->finalize(object);
}

static void esp_rates_chart_class_init(EspRatesChartClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_rates_chart_finalize;
  GTK_WIDGET_CLASS(klass)->snapshot = esp_rates_chart_snapshot;
  GTK_WIDGET_CLASS(klass)->query_tooltip = esp_rates_chart_query_tooltip;
  gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void esp_rates_chart_init(EspRatesChart *self) {
  gtk_widget_set_size_request(GTK_WIDGET(self), 300, 220);
  gtk_widget_set_has_tooltip(GTK_WIDGET(self), TRUE);
}
