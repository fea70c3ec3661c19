/* Undo and redo, and the ways between the canvas and the inspector. */
#include "window/window-private.h"

static void undo(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_document_undo(ESP_WINDOW(widget)->document);
}

static void redo(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_document_redo(ESP_WINDOW(widget)->document);
}

static void inspect(GtkWidget *widget, const char *action, GVariant *parameter) {
  EspWindow *self = ESP_WINDOW(widget);
  if (esp_document_get_selection(self->document).node == NULL)
    return;
  gtk_stack_set_visible_child_name(self->side, "node");
  esp_inspector_focus(self->inspector, g_str_equal(action, "win.rename-group"));
}

static gboolean return_to_canvas(GtkWidget *inspector, GVariant *arguments, gpointer window) {
  return gtk_widget_grab_focus(GTK_WIDGET(esp_editor_get_canvas(ESP_WINDOW(window)->editor)));
}

static void on_document_changed(EspWindow *self, guint changes) {
  if (!(changes & ESP_CHANGE_HISTORY))
    return;
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.undo",
                                esp_document_get_undo_label(self->document) != NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "win.redo",
                                esp_document_get_redo_label(self->document) != NULL);
}

static void on_node_removed(EspWindow *self, const char *message) {
  esp_window_notify(self, message, TRUE);
}

void esp_window_set_up_editing(EspWindow *self) {
  g_autoptr(EspSurveyor) surveyor = esp_surveyor_new(self->document, self->engine, self->previewer);
  esp_editor_set_models(self->editor, self->document, surveyor);
  esp_window_watch(self, esp_editor_get_canvas(self->editor), "node-removed",
                   G_CALLBACK(on_node_removed));
  esp_window_watch(self, self->document, "changed", G_CALLBACK(on_document_changed));
  on_document_changed(self, ESP_CHANGE_HISTORY);

  GtkEventController *keys = gtk_shortcut_controller_new();
  gtk_shortcut_controller_add_shortcut(
      GTK_SHORTCUT_CONTROLLER(keys),
      gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_Escape, 0),
                       gtk_callback_action_new(return_to_canvas, self, NULL)));
  gtk_widget_add_controller(GTK_WIDGET(self->inspector), keys);
}

/* The keys are bindings rather than accelerators, so that a text field with a history of its own
 * has the first say. */
void esp_window_install_edit_actions(GtkWidgetClass *widget_class) {
  gtk_widget_class_install_action(widget_class, "win.undo", NULL, undo);
  gtk_widget_class_install_action(widget_class, "win.redo", NULL, redo);
  gtk_widget_class_install_action(widget_class, "win.inspect", NULL, inspect);
  gtk_widget_class_install_action(widget_class, "win.rename-group", NULL, inspect);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_z, GDK_CONTROL_MASK, "win.undo", NULL);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_z, GDK_CONTROL_MASK | GDK_SHIFT_MASK,
                                      "win.redo", NULL);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_y, GDK_CONTROL_MASK, "win.redo", NULL);
}
