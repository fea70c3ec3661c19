#include "preview/levels.h"

#include <math.h>

#include "model/render.h"
#include "widgets.h"

#define MARGIN 4.0 /* at either side of the plot, for the handles */
#define RAMP_HEIGHT 10.0
#define AXIS_HEIGHT 18.0
#define ROUNDING 0.0006f /* just over half of the fields' last digit */

struct _EspLevels {
  GtkPopover parent_instance;
  GtkWidget *picture_options;
  GtkWidget *plot;
  GtkSpinButton *low;
  GtkSpinButton *high;
  GtkCheckButton *stretch;
  GtkWidget *maps;
  GtkCheckButton *overlay;
  EspHistogram histogram;
  EspRange range; /* the user's, if `by_hand` */
  gboolean by_hand;
  EspRange filled; /* what the fields were last set to */
  EspRange axis;   /* of the plot; it stands still during a drag */
  EspColourMap map;
  gboolean filling;       /* the fields are being set, and not by the user */
  GtkSpinButton *dragged; /* or NULL */
  double drag_start;
};

G_DEFINE_FINAL_TYPE(EspLevels, esp_levels, GTK_TYPE_POPOVER)

static guint changed_signal;

static double to_plot(EspLevels *self, double value) {
  const double span = (double)self->axis.maximum - self->axis.minimum;
  return MARGIN +
         (value - self->axis.minimum) / span * (gtk_widget_get_width(self->plot) - 2 * MARGIN);
}

static double from_plot(EspLevels *self, double x) {
  const double share = (x - MARGIN) / (gtk_widget_get_width(self->plot) - 2 * MARGIN);
  return self->axis.minimum +
         CLAMP(share, 0, 1) * ((double)self->axis.maximum - self->axis.minimum);
}

/* Heights are square roots, so that a large background leaves the rest visible. */
static void draw_bins(EspLevels *self, cairo_t *cr, double height) {
  static const GdkRGBA inks[] = {
      {0.84f, 0.37f, 0, 0.6f}, {0, 0.62f, 0.45f, 0.6f}, {0.2f, 0.52f, 0.89f, 0.6f}};
  const EspHistogram *histogram = &self->histogram;
  const double left = to_plot(self, histogram->range.minimum);
  const double width = (to_plot(self, histogram->range.maximum) - left) / ESP_HISTOGRAM_BINS;
  guint tallest = 1;
  for (guint c = 0; c < histogram->channels; c++)
    for (guint bin = 0; bin < ESP_HISTOGRAM_BINS; bin++)
      tallest = MAX(tallest, histogram->counts[c][bin]);
  for (guint c = 0; c < histogram->channels; c++) {
    for (guint bin = 0; bin < ESP_HISTOGRAM_BINS; bin++)
      cairo_rectangle(cr, left + bin * width, height, MAX(width, 1),
                      -height * sqrt((double)histogram->counts[c][bin] / tallest));
    const GdkRGBA ink = histogram->channels > 1 ? inks[c] : esp_widget_get_ink(self->plot, 0.55f);
    gdk_cairo_set_source_rgba(cr, &ink);
    cairo_fill(cr);
  }
}

static void draw_plot(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data) {
  EspLevels *self = data;
  const double base = height - AXIS_HEIGHT - RAMP_HEIGHT;
  const double low = to_plot(self, gtk_spin_button_get_value(self->low));
  const double high = to_plot(self, gtk_spin_button_get_value(self->high));
  draw_bins(self, cr, base - 2);
  for (int x = (int)MARGIN; x < width - (int)MARGIN; x++) {
    const double level = 255 * (x - low) / MAX(high - low, 1);
    guint8 rgb[3];
    esp_colour_map_lookup(self->histogram.channels == 1 ? self->map : ESP_COLOUR_MAP_GREY,
                          (guint)CLAMP(level, 0, 255), rgb);
    const GdkRGBA colour = esp_colour_from_rgb(rgb);
    gdk_cairo_set_source_rgba(cr, &colour);
    cairo_rectangle(cr, x, base, 1, RAMP_HEIGHT);
    cairo_fill(cr);
  }
  const GdkRGBA accent = esp_widget_get_colour(area, "accent_color", 1);
  gdk_cairo_set_source_rgba(cr, &accent);
  for (guint i = 0; i < 2; i++) {
    const double x = round(i == 0 ? low : high);
    cairo_rectangle(cr, x - 1, 0, 2, base + RAMP_HEIGHT);
    cairo_rectangle(cr, x - MARGIN, base / 2 - 8, 2 * MARGIN, 16);
  }
  cairo_fill(cr);
  const GdkRGBA ink = esp_widget_get_ink(area, 0.7f);
  g_autofree char *least = g_strdup_printf("%.3g", self->axis.minimum);
  g_autofree char *greatest = g_strdup_printf("%.3g", self->axis.maximum);
  gdk_cairo_set_source_rgba(cr, &ink);
  esp_widget_draw_text(area, cr, least, (graphene_point_t){0, (float)height},
                       (graphene_point_t){0, 1});
  esp_widget_draw_text(area, cr, greatest, (graphene_point_t){(float)width, (float)height},
                       (graphene_point_t){1, 1});
}

static void on_toggled(EspLevels *self) {
  gtk_widget_queue_draw(self->plot);
  g_signal_emit(self, changed_signal, 0);
}

static void fill_fields(EspLevels *self, EspRange range) {
  self->filling = TRUE;
  self->filled = range;
  /* Setting a field to the value that it has would wipe what is being typed. */
  if ((float)gtk_spin_button_get_value(self->low) != range.minimum)
    gtk_spin_button_set_value(self->low, range.minimum);
  if ((float)gtk_spin_button_get_value(self->high) != range.maximum)
    gtk_spin_button_set_value(self->high, range.maximum);
  self->filling = FALSE;
}

static void set_range(EspLevels *self, EspRange range, gboolean by_hand) {
  self->by_hand = by_hand;
  self->range = range;
  gtk_check_button_set_active(self->stretch, FALSE);
  on_toggled(self);
}

static void on_value_changed(EspLevels *self) {
  if (self->filling)
    return;
  const EspRange range = {(float)gtk_spin_button_get_value(self->low),
                          (float)gtk_spin_button_get_value(self->high)};
  /* A field that loses the focus rounds its value, which is no edit. */
  if (fabsf(range.minimum - self->filled.minimum) > ROUNDING ||
      fabsf(range.maximum - self->filled.maximum) > ROUNDING)
    set_range(self, range, TRUE);
}

static void on_reset(EspLevels *self) {
  set_range(self, (EspRange){0, 1}, FALSE);
}

static void on_map_toggled(EspLevels *self) {
  EspColourMap map = 0;
  for (GtkWidget *button = gtk_widget_get_first_child(self->maps); button != NULL;
       button = gtk_widget_get_next_sibling(button), map++)
    if (gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(button)))
      self->map = map;
  on_toggled(self);
}

static void on_drag_update(EspLevels *self, double dx) {
  gtk_spin_button_set_value(self->dragged, from_plot(self, self->drag_start + dx));
}

static void on_drag_begin(EspLevels *self, double x) {
  const double middle =
      (gtk_spin_button_get_value(self->low) + gtk_spin_button_get_value(self->high)) / 2;
  self->dragged = x < to_plot(self, middle) ? self->low : self->high;
  self->drag_start = x;
  on_drag_update(self, 0);
}

static void on_drag_end(EspLevels *self) {
  self->dragged = NULL;
}

void esp_levels_show_frame(EspLevels *self, const EspFrame *frame) {
  const EspRange found = frame->histogram.range;
  const gboolean stretched =
      gtk_check_button_get_active(self->stretch) && found.maximum > found.minimum;
  const EspRange range = stretched ? found : self->by_hand ? self->range : frame->range;
  self->histogram = frame->histogram;
  if (self->dragged == NULL) {
    self->axis = (EspRange){MIN(found.minimum, range.minimum), MAX(found.maximum, range.maximum)};
    if (self->axis.maximum <= self->axis.minimum)
      self->axis.maximum = self->axis.minimum + MAX(fabsf(self->axis.minimum), 1);
  }
  fill_fields(self, range);
  gtk_widget_set_visible(self->picture_options, !frame->facts.labels);
  gtk_widget_set_visible(GTK_WIDGET(self->overlay), frame->facts.labels);
  gtk_widget_set_sensitive(self->maps, frame->histogram.channels == 1);
  gtk_widget_queue_draw(self->plot);
}

EspDisplay esp_levels_get_display(EspLevels *self) {
  return (EspDisplay){self->range, self->by_hand, gtk_check_button_get_active(self->stretch),
                      self->map, gtk_check_button_get_active(self->overlay)};
}

void esp_levels_toggle_stretch(EspLevels *self) {
  gtk_check_button_set_active(self->stretch, !gtk_check_button_get_active(self->stretch));
}

static void esp_levels_class_init(EspLevelsClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("preview/levels.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspLevels, picture_options);
  gtk_widget_class_bind_template_child(widget_class, EspLevels, plot);
  gtk_widget_class_bind_template_child(widget_class, EspLevels, low);
  gtk_widget_class_bind_template_child(widget_class, EspLevels, high);
  gtk_widget_class_bind_template_child(widget_class, EspLevels, stretch);
  gtk_widget_class_bind_template_child(widget_class, EspLevels, maps);
  gtk_widget_class_bind_template_child(widget_class, EspLevels, overlay);
  gtk_widget_class_bind_template_callback(widget_class, on_toggled);
  gtk_widget_class_bind_template_callback(widget_class, on_value_changed);
  gtk_widget_class_bind_template_callback(widget_class, on_reset);
  gtk_widget_class_bind_template_callback(widget_class, on_map_toggled);
  gtk_widget_class_bind_template_callback(widget_class, on_drag_begin);
  gtk_widget_class_bind_template_callback(widget_class, on_drag_update);
  gtk_widget_class_bind_template_callback(widget_class, on_drag_end);
  changed_signal = g_signal_new("changed", ESP_TYPE_LEVELS, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
}

static void esp_levels_init(EspLevels *self) {
  self->range = self->axis = (EspRange){0, 1};
  self->filling = TRUE;
  gtk_widget_init_template(GTK_WIDGET(self));
  fill_fields(self, self->range);
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->plot), draw_plot, self, NULL);
}
