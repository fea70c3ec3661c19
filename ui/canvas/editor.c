#include "canvas/editor-private.h"

#include <glib/gi18n.h>

#include "canvas/palette.h"
#include "model/names.h"
#include "viewport.h"
#include "widgets.h"

#define REFUSAL_SECONDS 8

G_DEFINE_FINAL_TYPE(EspEditor, esp_editor, GTK_TYPE_WIDGET)

static guint enlarged_signal;

static void hide_refusal(gpointer user_data) {
  EspEditor *self = user_data;
  self->refusal_source = 0;
  esp_label_show_text(self->refusal, NULL);
}

void esp_editor_show_notice(EspEditor *self, const char *text) {
  g_clear_handle_id(&self->refusal_source, g_source_remove);
  esp_label_show_text(self->refusal, text);
  if (text != NULL)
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
  pop_up(self, self->palette, GTK_WIDGET(self->canvas), *at);
}

static void on_menu_requested(EspEditor *self, const graphene_point_t *at) {
  pop_up(self, self->menu, GTK_WIDGET(self->canvas), *at);
}

static gboolean accepts(const EspOperator *op, gpointer canvas) {
  return esp_canvas_accepts(canvas, op);
}

static void on_operator_chosen(EspEditor *self, const EspOperator *op) {
  esp_canvas_add(self->canvas, op);
}

static void on_enlarge_toggled(EspEditor *self, GtkToggleButton *button) {
  g_signal_emit(self, enlarged_signal, 0, gtk_toggle_button_get_active(button));
}

void esp_editor_show_palette(EspEditor *self) {
  graphene_point_t edge = esp_widget_get_centre(self->add_button);
  edge.x *= 2;
  esp_canvas_prepare_to_add(self->canvas);
  pop_up(self, self->palette, self->add_button, edge);
}

static char *describe_graph(const EspGraph *graph) {
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(graph);
  g_autoptr(GPtrArray) live = esp_graph_sort((EspNode *const *)outputs->pdata, outputs->len);
  for (guint i = 0; i < live->len; i++) {
    const char *missing = esp_node_missing_input(live->pdata[i]);
    if (missing != NULL)
      return g_strdup_printf(_("Nothing is wired to “%s” of “%s”"), missing,
                             esp_node_title(live->pdata[i]));
  }
  g_autoptr(GError) error = NULL;
  if (!esp_graph_check(graph, &error))
    return g_strdup(error->message);
  const guint count = esp_graph_count_operators(graph);
  if (count == 0)
    return g_strdup(_("Add operators, and drag from dot to dot to wire them"));
  return g_strdup_printf(ngettext("%u operator in use", "%u operators in use", count), count);
}

static void show_history(EspEditor *self) {
  const char *undone = esp_document_get_undo_label(self->document);
  const char *redone = esp_document_get_redo_label(self->document);
  g_autofree char *undo = undone != NULL ? g_strdup_printf(_("Undo “%s”"), undone) : NULL;
  g_autofree char *redo = redone != NULL ? g_strdup_printf(_("Redo “%s”"), redone) : NULL;
  if (g_strcmp0(undo, gtk_widget_get_tooltip_text(self->undo_button)) != 0)
    gtk_widget_set_tooltip_text(self->undo_button, undo);
  if (g_strcmp0(redo, gtk_widget_get_tooltip_text(self->redo_button)) != 0)
    gtk_widget_set_tooltip_text(self->redo_button, redo);
}

static void on_document_changed(EspEditor *self, guint changes) {
  if (changes & ESP_CHANGE_HISTORY)
    show_history(self);
  if (changes & (ESP_CHANGE_STRUCTURE | ESP_CHANGE_SELECTION | ESP_CHANGE_MARKS)) {
    esp_editor_update_actions(self);
    esp_editor_show_notice(self, NULL);
  }
  if (!(changes & (ESP_CHANGE_STRUCTURE | ESP_CHANGE_VALUES)))
    return;
  g_autofree char *status = describe_graph(esp_document_get_graph(self->document));
  if (!g_str_equal(status, gtk_label_get_text(self->status))) {
    gtk_label_set_text(self->status, status);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->status), status);
  }
}

void esp_editor_set_models(EspEditor *self, EspDocument *document, EspSurveyor *surveyor) {
  self->document = g_object_ref(document);
  esp_canvas_set_models(self->canvas, document, surveyor);
  esp_palette_set_filter(ESP_PALETTE(self->palette), accepts, self->canvas);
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

static void esp_editor_class_init(EspEditorClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_editor_dispose;
  g_type_ensure(ESP_TYPE_CANVAS);
  g_type_ensure(ESP_TYPE_PALETTE);

  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("canvas/editor.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspEditor, tools);
  gtk_widget_class_bind_template_child(widget_class, EspEditor, overlay);
  gtk_widget_class_bind_template_child(widget_class, EspEditor, add_button);
  gtk_widget_class_bind_template_child(widget_class, EspEditor, undo_button);
  gtk_widget_class_bind_template_child(widget_class, EspEditor, redo_button);
  gtk_widget_class_bind_template_child(widget_class, EspEditor, status);
  gtk_widget_class_bind_template_child(widget_class, EspEditor, canvas);
  gtk_widget_class_bind_template_child(widget_class, EspEditor, refusal);
  gtk_widget_class_bind_template_child(widget_class, EspEditor, palette);
  gtk_widget_class_bind_template_child(widget_class, EspEditor, menu);
  gtk_widget_class_bind_template_callback(widget_class, esp_editor_show_notice);
  gtk_widget_class_bind_template_callback(widget_class, on_palette_requested);
  gtk_widget_class_bind_template_callback(widget_class, on_menu_requested);
  gtk_widget_class_bind_template_callback(widget_class, on_operator_chosen);
  gtk_widget_class_bind_template_callback(widget_class, on_enlarge_toggled);
  gtk_widget_class_bind_template_callback(widget_class, on_popover_closed);
  esp_editor_install_actions(widget_class);
  enlarged_signal = g_signal_new("enlarged", ESP_TYPE_EDITOR, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_BOOLEAN);
}

static void esp_editor_init(EspEditor *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
