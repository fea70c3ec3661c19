#include "window/window-private.h"

#include <glib/gi18n.h>

#include "window/dialogs.h"

static void paint(GtkWidget *widget, const char *action, GVariant *parameter) {
  if (ESP_WINDOW(widget)->has_content)
    esp_preview_start_painting(ESP_WINDOW(widget)->preview);
}

static void on_write_failed(EspWindow *self, const GError *error) {
  if (!self->closed)
    esp_show_error(GTK_WINDOW(self), _("Could Not Save the Labels"), error->message);
}

void esp_window_watch_labels(EspWindow *self) {
  esp_window_watch(self, esp_library_get_labels(esp_document_get_library(self->document)), "failed",
                   G_CALLBACK(on_write_failed));
}

void esp_window_install_label_actions(GtkWidgetClass *widget_class) {
  gtk_widget_class_install_action(widget_class, "win.paint", NULL, paint);
  gtk_widget_class_add_binding_action(widget_class, GDK_KEY_b, GDK_CONTROL_MASK, "win.paint", NULL);
}
