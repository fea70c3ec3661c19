#include "canvas/editor.h"

#include <glib/gi18n.h>

#include "canvas/palette.h"
#include "viewport.h"
#include "widgets.h"

#define REFUSAL_SECONDS 8

struct _EspEditor {
  GtkWidget parent_instance;
  GtkWidget *tools;
  GtkWidget *overlay;
  GtkWidget *add_button;
  GtkLabel *status;
  EspCanvas *canvas;
  GtkLabel *refusal;
  GtkPopover *palette;
  GtkPopover *menu;
  EspDocument *document;
  guint refusal_source;
  gboolean has_place; /* whether the palette was asked for at a point of the canvas */
  graphene_point_t place;
};

G_DEFINE_FINAL_TYPE(EspEditor, esp_editor, GTK_TYPE_WIDGET)

static guint enlarged_signal;

static void hide_refusal(gpointer user_data) {
  EspEditor *self = user_data;
  self->refusal_source = 0;
  esp_label_show_text(self->refusal, NULL);
}

static void on_refused(EspEditor *self, const char *reason) {
  g_clear_handle_id(&self->refusal_source, g_source_remove);
  esp_label_show_text(self->refusal, reason);
  if (reason != NULL)
    self->refusal_source = g_timeout_add_once(REFUSAL_SECONDS * 1000, hide_refusal, self);
}

static void pop_up(EspEditor *self, GtkPopover *popover, GtkWidget *within, graphene_point_t at) {
  if (!gtk_widget_compute_point(within, GTK_WIDGET(self), &at, &at))
    return;
  gtk_popover_set_pointing_to(popover, &(GdkRectangle){(int)at.x, (int)at.y, 1, 1});
  gtk_popover_popup(popover);
}

static void on_popover_closed(EspEditor *self, GtkWidget *popover) {
  /* On X11, a closed popover under the pointer takes its clicks until its surface is gone. */
  gtk_widget_unrealize(popover);
  gtk_widget_grab_focus(GTK_WIDGET(self->canvas));
}

static void on_palette_requested(EspEditor *self, const graphene_point_t *at) {
  self->has_place = TRUE;
  self->place = *at;
  pop_up(self, self->palette, GTK_WIDGET(self->canvas), *at);
}

static void on_menu_requested(EspEditor *self, const graphene_point_t *at) {
  pop_up(self, self->menu, GTK_WIDGET(self->canvas), *at);
}

static void on_operator_chosen(EspEditor *self, const EspOperator *op) {
  esp_canvas_add(self->canvas, op, self->has_place ? &self->place : NULL);
}

static void on_enlarge_toggled(EspEditor *self, GtkToggleButton *button) {
  g_signal_emit(self, enlarged_signal, 0, gtk_toggle_button_get_active(button));
}

static void show_palette(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspEditor *self = ESP_EDITOR(widget);
  graphene_point_t edge = esp_widget_get_centre(self->add_button);
  edge.x *= 2;
  self->has_place = FALSE;
  pop_up(self, self->palette, self->add_button, edge);
}

static void delete_selection(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspEditor *self = ESP_EDITOR(widget);
  /* Keys that the palette leaves unused come here too. */
  if (!gtk_widget_get_visible(GTK_WIDGET(self->palette)))
    esp_canvas_delete_selection(self->canvas);
}

static void arrange(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_document_arrange(ESP_EDITOR(widget)->document);
}

static void zoom_in(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_canvas_zoom(ESP_EDITOR(widget)->canvas, ESP_ZOOM_STEP);
}

static void zoom_out(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_canvas_zoom(ESP_EDITOR(widget)->canvas, 1 / ESP_ZOOM_STEP);
}

static void fit(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_canvas_fit(ESP_EDITOR(widget)->canvas);
}

static char *describe_graph(const EspGraph *graph) {
  g_autoptr(GError) error = NULL;
  if (!esp_graph_check(graph, &error))
    return g_strdup(error->message);
  const guint count = esp_graph_count_operators(graph);
  if (count == 0)
    return g_strdup(_("Add operators, and drag from dot to dot to wire them"));
  return g_strdup_printf(ngettext("%u operator in use", "%u operators in use", count), count);
}

static void on_document_changed(EspEditor *self, guint changes) {
  if (!(changes & (ESP_CHANGE_STRUCTURE | ESP_CHANGE_VALUES)))
    return;
  g_autofree char *status = describe_graph(esp_document_get_graph(self->document));
  gtk_label_set_text(self->status, status);
  gtk_widget_set_tooltip_text(GTK_WIDGET(self->status), status);
  on_refused(self, NULL);
}

void esp_editor_set_document(EspEditor *self, EspDocument *document) {
  self->document = g_object_ref(document);
  esp_canvas_set_document(self->canvas, document);
  g_signal_connect_object(document, "changed", G_CALLBACK(on_document_changed), self,
                          G_CONNECT_SWAPPED);
  on_document_changed(self, ESP_CHANGE_STRUCTURE);
}

EspCanvas *esp_editor_get_canvas(EspEditor *self) {
  return self->canvas;
}

static void esp_editor_dispose(GObject *object) {
  EspEditor *self = ESP_EDITOR(object);
  g_clear_handle_id(&self->refusal_source, g_source_remove);
  g_clear_object(&self->document);
  gtk_widget_dispose_template(GTK_WIDGET(self), ESP_TYPE_EDITOR);
  G_OBJECT_CLASS(esp_editor_parent_class)->dispose(object);
}

static void install_actions(GtkWidgetClass *widget_class) {
  static const EspWidgetAction actions[] = {
      {"editor.add", show_palette, {GDK_KEY_a, GDK_KEY_Insert}},
      {"editor.delete", delete_selection, {GDK_KEY_Delete, GDK_KEY_BackSpace, GDK_KEY_KP_Delete}},
      {"editor.arrange", arrange},
      {"editor.zoom-in", zoom_in, {GDK_KEY_plus, GDK_KEY_equal, GDK_KEY_KP_Add}},
      {"editor.zoom-out", zoom_out, {GDK_KEY_minus, GDK_KEY_KP_Subtract}},
      {"editor.fit", fit, {GDK_KEY_0, GDK_KEY_KP_0}},
  };
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
}

static void esp_editor_class_init(EspEditorClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_editor_dispose;
  g_type_ensure(ESP_TYPE_CANVAS);
  g_type_ensure(ESP_TYPE_PALETTE);

  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("canvas/editor.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspEditor, tools);
  gtk_widget_class_bind_template_child(widget_class, EspEditor, overlay);
  gtk_widget_class_bind_template_child(widget_class, EspEditor, add_button);
  gtk_widget_class_bind_template_child(widget_class, EspEditor, status);
  gtk_widget_class_bind_template_child(widget_class, EspEditor, canvas);
  gtk_widget_class_bind_template_child(widget_class, EspEditor, refusal);
  gtk_widget_class_bind_template_child(widget_class, EspEditor, palette);
  gtk_widget_class_bind_template_child(widget_class, EspEditor, menu);
  gtk_widget_class_bind_template_callback(widget_class, on_refused);
  gtk_widget_class_bind_template_callback(widget_class, on_palette_requested);
  gtk_widget_class_bind_template_callback(widget_class, on_menu_requested);
  gtk_widget_class_bind_template_callback(widget_class, on_operator_chosen);
  gtk_widget_class_bind_template_callback(widget_class, on_enlarge_toggled);
  gtk_widget_class_bind_template_callback(widget_class, on_popover_closed);
  install_actions(widget_class);
  enlarged_signal = g_signal_new("enlarged", ESP_TYPE_EDITOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_BOOLEAN);
}

static void esp_editor_init(EspEditor *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
