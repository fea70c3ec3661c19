#include "preview/preview.h"

#include <glib/gi18n.h>

#include "model/render.h"
#include "preview/image-view.h"
#include "viewport.h"
#include "widgets.h"

#define SPINNER_DELAY_MILLISECONDS 250 /* quick results come without a flicker */
#define LEGEND_LINES 7
#define SWATCH_SIZE 12

struct _EspPreview {
  AdwBin parent_instance;
  GtkLabel *title;
  GtkLabel *facts;
  GtkSpinner *spinner;
  GtkToggleButton *stretch;
  GtkToggleButton *overlay;
  GtkButton *zoom;
  EspImageView *view;
  GtkBox *legend;
  GtkLabel *number;
  GtkLabel *problem;
  EspPreviewer *previewer;
  guint legend_classes;
  guint spinner_source;
};

G_DEFINE_FINAL_TYPE(EspPreview, esp_preview, ADW_TYPE_BIN)

static void draw_swatch(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data) {
  const GdkRGBA colour = esp_class_colour(GPOINTER_TO_UINT(data));
  gdk_cairo_set_source_rgba(cr, &colour);
  cairo_arc(cr, width / 2.0, height / 2.0, SWATCH_SIZE / 2.0, 0, 2 * G_PI);
  cairo_fill(cr);
}

static GtkWidget *new_legend_line(guint class_number) {
  GtkWidget *swatch = g_object_new(GTK_TYPE_DRAWING_AREA, "content-width", SWATCH_SIZE, NULL);
  gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(swatch), draw_swatch,
                                 GUINT_TO_POINTER(class_number), NULL);
  g_autofree char *name = g_strdup_printf(_("Class %u"), class_number);
  GtkWidget *line = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6);
  gtk_box_append(GTK_BOX(line), swatch);
  gtk_box_append(GTK_BOX(line), gtk_label_new(name));
  return line;
}

static void show_legend(EspPreview *self, guint classes) {
  gtk_widget_set_visible(GTK_WIDGET(self->legend), classes > 1);
  if (classes == self->legend_classes)
    return;
  self->legend_classes = classes;
  for (GtkWidget *line; (line = gtk_widget_get_first_child(GTK_WIDGET(self->legend))) != NULL;)
    gtk_box_remove(self->legend, line);
  for (guint class_number = 1; class_number < MIN(classes, LEGEND_LINES + 1); class_number++)
    gtk_box_append(self->legend, new_legend_line(class_number));
}

static char *describe_frame(const EspFrame *frame) {
  if (frame->texture == NULL || frame->is_number || frame->problem != NULL)
    return g_strdup("");
  const int width = gdk_texture_get_width(frame->texture);
  const int height = gdk_texture_get_height(frame->texture);
  if (frame->classes > 0)
    return g_strdup_printf(_("%d × %d · labels"), width, height);
  return g_strdup_printf(ngettext("%d × %d · %u channel · values %.3g to %.3g",
                                  "%d × %d · %u channels · values %.3g to %.3g", frame->channels),
                         width, height, frame->channels, frame->range.minimum,
                         frame->range.maximum);
}

static void show_frame(EspPreview *self, const EspFrame *frame) {
  g_autofree char *facts = describe_frame(frame);
  g_autofree char *number = frame->is_number ? g_strdup_printf("%.6g", frame->number) : NULL;
  gtk_label_set_text(self->title, frame->title);
  gtk_label_set_text(self->facts, facts);
  esp_label_show_text(self->number, number);
  esp_label_show_text(self->problem, frame->problem);
  esp_image_view_set_texture(self->view, frame->texture);
  esp_widget_set_class(self->view, "backdrop-only", frame->is_number || frame->problem != NULL);
  gtk_widget_set_visible(GTK_WIDGET(self->overlay), frame->classes > 0);
  gtk_widget_set_visible(GTK_WIDGET(self->stretch), frame->classes == 0);
  show_legend(self, frame->classes);
}

static void start_spinner(gpointer user_data) {
  EspPreview *self = user_data;
  self->spinner_source = 0;
  gtk_spinner_start(self->spinner);
}

static void on_previewer_changed(EspPreview *self) {
  const gboolean busy = esp_previewer_is_busy(self->previewer);
  g_clear_handle_id(&self->spinner_source, g_source_remove);
  if (busy)
    self->spinner_source = g_timeout_add_once(SPINNER_DELAY_MILLISECONDS, start_spinner, self);
  else
    gtk_spinner_stop(self->spinner);

  const EspFrame *frame = esp_previewer_get_frame(self->previewer);
  const EspFrame empty = {.title = _("Preview"),
                          .problem = busy ? NULL : _("Add images to see what the pipeline does")};
  show_frame(self, frame != NULL ? frame : &empty);
}

static void on_display_toggled(EspPreview *self) {
  const EspDisplay display = {.stretch = gtk_toggle_button_get_active(self->stretch),
                              .overlay = gtk_toggle_button_get_active(self->overlay)};
  esp_previewer_set_display(self->previewer, display);
}

static void on_zoomed(EspPreview *self) {
  /* Translators: the zoom, as a percentage. */
  g_autofree char *text = g_strdup_printf(_("%.0f%%"), 100 * esp_image_view_get_zoom(self->view));
  gtk_button_set_label(self->zoom, text);
}

static void zoom_in(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_image_view_zoom(ESP_PREVIEW(widget)->view, ESP_ZOOM_STEP);
}

static void zoom_out(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_image_view_zoom(ESP_PREVIEW(widget)->view, 1 / ESP_ZOOM_STEP);
}

static void actual_size(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspImageView *view = ESP_PREVIEW(widget)->view;
  esp_image_view_zoom(view, 1 / esp_image_view_get_zoom(view));
}

static void fit(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_image_view_fit(ESP_PREVIEW(widget)->view);
}

void esp_preview_set_previewer(EspPreview *self, EspPreviewer *previewer) {
  self->previewer = g_object_ref(previewer);
  g_signal_connect_object(previewer, "changed", G_CALLBACK(on_previewer_changed), self,
                          G_CONNECT_SWAPPED);
  on_previewer_changed(self);
}

static void esp_preview_dispose(GObject *object) {
  EspPreview *self = ESP_PREVIEW(object);
  g_clear_handle_id(&self->spinner_source, g_source_remove);
  g_clear_object(&self->previewer);
  G_OBJECT_CLASS(esp_preview_parent_class)->dispose(object);
}

static void esp_preview_class_init(EspPreviewClass *klass) {
  static const EspWidgetAction actions[] = {
      {"preview.zoom-in", zoom_in, {GDK_KEY_plus, GDK_KEY_equal, GDK_KEY_KP_Add}},
      {"preview.zoom-out", zoom_out, {GDK_KEY_minus, GDK_KEY_KP_Subtract}},
      {"preview.actual-size", actual_size, {GDK_KEY_1, GDK_KEY_KP_1}},
      {"preview.fit", fit, {GDK_KEY_0, GDK_KEY_KP_0}},
  };
  G_OBJECT_CLASS(klass)->dispose = esp_preview_dispose;
  g_type_ensure(ESP_TYPE_IMAGE_VIEW);

  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("preview/preview.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspPreview, title);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, facts);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, spinner);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, stretch);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, overlay);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, zoom);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, view);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, legend);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, number);
  gtk_widget_class_bind_template_child(widget_class, EspPreview, problem);
  gtk_widget_class_bind_template_callback(widget_class, on_display_toggled);
  gtk_widget_class_bind_template_callback(widget_class, on_zoomed);
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
}

static void esp_preview_init(EspPreview *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
