#include "labels/class-row.h"

#include "model/render.h"
#include "widgets.h"

struct _EspClassRow {
  GtkListBoxRow parent_instance;
  GtkDrawingArea *swatch;
  GtkWidget *name;
  EspLabels *labels;
  guint class_number;
};

G_DEFINE_FINAL_TYPE(EspClassRow, esp_class_row, GTK_TYPE_LIST_BOX_ROW)

static void draw_swatch(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data) {
  const GdkRGBA colour = esp_class_colour(GPOINTER_TO_UINT(data));
  const GdkRGBA rim = esp_widget_get_ink(area, 0.5f);
  cairo_arc(cr, width / 2.0, height / 2.0, width / 2.0 - 0.5, 0, 2 * G_PI);
  gdk_cairo_set_source_rgba(cr, &colour);
  cairo_fill_preserve(cr);
  gdk_cairo_set_source_rgba(cr, &rim);
  cairo_set_line_width(cr, 1);
  cairo_stroke(cr);
}

static void show_name(EspClassRow *self) {
  g_autofree char *name = esp_labels_dup_name(self->labels, self->class_number);
  gtk_editable_set_text(GTK_EDITABLE(self->name), name);
  esp_widget_set_accessible_name(self, name);
}

/* At other times a click on the name must choose the class. */
static void on_editing(EspClassRow *self) {
  const gboolean editing = gtk_editable_label_get_editing(GTK_EDITABLE_LABEL(self->name));
  gtk_widget_set_can_target(self->name, editing);
  if (editing)
    return;
  g_autofree char *name = g_strdup(gtk_editable_get_text(GTK_EDITABLE(self->name)));
  esp_labels_set_name(self->labels, self->class_number, g_strstrip(name));
}

static void on_focus_left(EspClassRow *self) {
  gtk_editable_label_stop_editing(GTK_EDITABLE_LABEL(self->name), TRUE);
}

void esp_class_row_rename(EspClassRow *self) {
  gtk_editable_label_start_editing(GTK_EDITABLE_LABEL(self->name));
  gtk_editable_select_region(GTK_EDITABLE(self->name), 0, -1);
}

GtkWidget *esp_class_row_new(EspLabels *labels, guint class_number) {
  EspClassRow *self = g_object_new(ESP_TYPE_CLASS_ROW, NULL);
  self->labels = g_object_ref(labels);
  self->class_number = class_number;
  gtk_drawing_area_set_draw_func(self->swatch, draw_swatch, GUINT_TO_POINTER(class_number), NULL);
  g_signal_connect_object(labels, "classes-changed", G_CALLBACK(show_name), self,
                          G_CONNECT_SWAPPED);
  show_name(self);
  return GTK_WIDGET(self);
}

static void esp_class_row_finalize(GObject *object) {
  g_object_unref(ESP_CLASS_ROW(object)->labels);
  G_OBJECT_CLASS(esp_class_row_parent_class)->finalize(object);
}

static void esp_class_row_class_init(EspClassRowClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_class_row_finalize;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("labels/class-row.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspClassRow, swatch);
  gtk_widget_class_bind_template_child(widget_class, EspClassRow, name);
  gtk_widget_class_bind_template_callback(widget_class, on_editing);
  gtk_widget_class_bind_template_callback(widget_class, on_focus_left);
}

static void esp_class_row_init(EspClassRow *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
