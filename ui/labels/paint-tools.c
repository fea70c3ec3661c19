#include "labels/paint-tools.h"

#include <glib/gi18n.h>
#include <math.h>

#include "labels/class-row.h"
#include "widgets.h"

#define SIZE_STEP 1.3

struct _EspPaintTools {
  GtkBox parent_instance;
  GtkToggleButton *brush;
  GtkToggleButton *eraser;
  GtkToggleButton *fill;
  GtkSpinButton *size;
  GtkListBox *classes;
  GtkWidget *add;
  EspImageView *view;
  EspPreviewer *previewer;
  guint class_count; /* of rows */

  EspClassMap *draft; /* the strokes with the one that is being drawn; else NULL */
  char *draft_path;
  EspPoint last;
};

G_DEFINE_FINAL_TYPE(EspPaintTools, esp_paint_tools, GTK_TYPE_BOX)

static EspSheet *get_sheet(EspPaintTools *self) {
  return esp_previewer_get_sheet(self->previewer);
}

static EspLabels *get_labels(EspPaintTools *self) {
  return esp_library_get_labels(esp_sheet_get_library(get_sheet(self)));
}

static EspTool get_tool(EspPaintTools *self) {
  if (gtk_toggle_button_get_active(self->fill))
    return ESP_TOOL_FILL;
  return gtk_toggle_button_get_active(self->eraser) ? ESP_TOOL_ERASER : ESP_TOOL_BRUSH;
}

static guint get_class(EspPaintTools *self) {
  GtkListBoxRow *row = gtk_list_box_get_selected_row(self->classes);
  return row != NULL ? (guint)gtk_list_box_row_get_index(row) : 1;
}

static void select_class(EspPaintTools *self, guint class_number) {
  gtk_list_box_select_row(self->classes,
                          gtk_list_box_get_row_at_index(self->classes, (int)class_number));
}

static void show_brush(EspPaintTools *self) {
  if (self->view == NULL)
    return;
  const gboolean fills = get_tool(self) == ESP_TOOL_FILL;
  gtk_widget_set_sensitive(GTK_WIDGET(self->size), !fills);
  esp_image_view_set_brush(self->view, gtk_widget_get_visible(GTK_WIDGET(self)),
                           fills ? 0 : (float)gtk_spin_button_get_value(self->size));
}

static void show_classes(EspPaintTools *self) {
  const guint chosen = get_class(self);
  /* The chosen class stays, even if only another image's mask has it. */
  const guint count = MAX(esp_sheet_count_classes(get_sheet(self)), chosen + 1);
  for (; self->class_count < count; self->class_count++)
    gtk_list_box_append(self->classes, esp_class_row_new(get_labels(self), self->class_count));
  for (; self->class_count > count; self->class_count--)
    gtk_list_box_remove(self->classes,
                        GTK_WIDGET(gtk_list_box_get_row_at_index(self->classes, (int)count)));
  select_class(self, chosen);
  gtk_widget_set_sensitive(self->add, count < ESP_MAX_CLASSES);
}

static void on_add(EspPaintTools *self) {
  esp_labels_ensure_classes(get_labels(self), self->class_count + 1);
  select_class(self, self->class_count - 1);
  esp_paint_tools_rename_class(self);
}

gboolean esp_paint_tools_is_ready(EspPaintTools *self) {
  const EspFrame *frame = esp_previewer_get_frame(self->previewer);
  const EspClassMap *strokes = esp_sheet_get_strokes(get_sheet(self));
  return frame != NULL && frame->texture != NULL && !frame->resized &&
         g_strcmp0(frame->path, esp_sheet_get_path(get_sheet(self))) == 0 &&
         (strokes == NULL ||
          (strokes->width == frame->facts.width && strokes->height == frame->facts.height));
}

static void begin_stroke(EspPaintTools *self) {
  const EspFrame *frame = esp_previewer_get_frame(self->previewer);
  const EspClassMap *strokes = esp_sheet_get_strokes(get_sheet(self));
  self->draft = strokes != NULL ? esp_class_map_copy(strokes)
                                : esp_class_map_new(frame->facts.width, frame->facts.height);
  self->draft_path = g_strdup(frame->path);
}

static void drop_draft(EspPaintTools *self) {
  g_clear_pointer(&self->draft, esp_class_map_unref);
  g_clear_pointer(&self->draft_path, g_free);
}

static void show_strokes(EspPaintTools *self, EspClassMap *strokes) {
  EspSheet *sheet = get_sheet(self);
  esp_image_view_set_marks(self->view, esp_sheet_get_mask(sheet),
                           esp_library_get_inverted(esp_sheet_get_library(sheet)), strokes);
}

static void extend_stroke(EspPaintTools *self, EspTrace phase) {
  EspPoint at;
  esp_image_view_get_pointer(self->view, &at);
  /* From a pixel's centre, so that a brush of one pixel always hits one. */
  at = (EspPoint){floorf(at.x) + 0.5f, floorf(at.y) + 0.5f};
  const guint8 value = get_tool(self) == ESP_TOOL_ERASER ? ESP_CLASS_UNKNOWN : get_class(self);
  if (get_tool(self) != ESP_TOOL_FILL)
    esp_class_map_draw_line(self->draft, phase == ESP_TRACE_BEGIN ? at : self->last, at,
                            (float)gtk_spin_button_get_value(self->size) / 2, value);
  else if (phase == ESP_TRACE_BEGIN)
    esp_class_map_fill(self->draft, at, value);
  self->last = at;
  show_strokes(self, self->draft);
}

static void on_traced(EspPaintTools *self, EspTrace phase) {
  const char *names[ESP_TOOL_COUNT] = {_("Paint"), _("Erase"), C_("tool", "Fill")};
  if (phase == ESP_TRACE_BEGIN ||
      g_strcmp0(self->draft_path, esp_sheet_get_path(get_sheet(self))) != 0)
    drop_draft(self);
  if (phase == ESP_TRACE_BEGIN && esp_paint_tools_is_ready(self))
    begin_stroke(self);
  if (self->draft == NULL)
    return;
  if (phase != ESP_TRACE_END) {
    extend_stroke(self, phase);
    return;
  }
  esp_sheet_commit(get_sheet(self), self->draft, names[get_tool(self)]);
  drop_draft(self);
}

void esp_paint_tools_attach(EspPaintTools *self, EspImageView *view, EspPreviewer *previewer) {
  self->view = view;
  self->previewer = g_object_ref(previewer);
  g_signal_connect_object(view, "traced", G_CALLBACK(on_traced), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(get_labels(self), "classes-changed", G_CALLBACK(show_classes), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(get_sheet(self), "changed", G_CALLBACK(show_classes), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect(self, "notify::visible", G_CALLBACK(show_brush), NULL);
  show_classes(self);
}

void esp_paint_tools_choose(EspPaintTools *self, EspTool tool) {
  GtkToggleButton *buttons[ESP_TOOL_COUNT] = {self->brush, self->eraser, self->fill};
  gtk_toggle_button_set_active(buttons[tool], TRUE);
}

void esp_paint_tools_next_class(EspPaintTools *self) {
  select_class(self, (get_class(self) + 1) % self->class_count);
}

void esp_paint_tools_rename_class(EspPaintTools *self) {
  esp_class_row_rename(
      ESP_CLASS_ROW(gtk_list_box_get_row_at_index(self->classes, (int)get_class(self))));
}

void esp_paint_tools_resize_brush(EspPaintTools *self, gboolean larger) {
  const double size = gtk_spin_button_get_value(self->size);
  gtk_spin_button_set_value(self->size, larger ? ceil(size * SIZE_STEP) : floor(size / SIZE_STEP));
}

static void esp_paint_tools_dispose(GObject *object) {
  EspPaintTools *self = ESP_PAINT_TOOLS(object);
  if (self->previewer != NULL) {
    g_signal_handlers_disconnect_by_data(get_labels(self), self);
    g_signal_handlers_disconnect_by_data(get_sheet(self), self);
  }
  self->view = NULL;
  drop_draft(self);
  g_clear_object(&self->previewer);
  G_OBJECT_CLASS(esp_paint_tools_parent_class)->dispose(object);
}

static void esp_paint_tools_class_init(EspPaintToolsClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_paint_tools_dispose;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("labels/paint-tools.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspPaintTools, brush);
  gtk_widget_class_bind_template_child(widget_class, EspPaintTools, eraser);
  gtk_widget_class_bind_template_child(widget_class, EspPaintTools, fill);
  gtk_widget_class_bind_template_child(widget_class, EspPaintTools, size);
  gtk_widget_class_bind_template_child(widget_class, EspPaintTools, classes);
  gtk_widget_class_bind_template_child(widget_class, EspPaintTools, add);
  gtk_widget_class_bind_template_callback(widget_class, show_brush);
  gtk_widget_class_bind_template_callback(widget_class, on_add);
  gtk_widget_class_bind_template_callback(widget_class, esp_paint_tools_rename_class);
}

static void esp_paint_tools_init(EspPaintTools *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
