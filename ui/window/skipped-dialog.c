#include "window/skipped-dialog.h"

#include <glib/gi18n.h>

#include "widgets.h"

struct _EspSkippedDialog {
  AdwMessageDialog parent_instance;
  GtkStringList *reasons;
};

G_DEFINE_FINAL_TYPE(EspSkippedDialog, esp_skipped_dialog, ADW_TYPE_MESSAGE_DIALOG)

void esp_skipped_dialog_show(GtkWindow *parent, const char *outcome, const char *const *reasons) {
  const guint count = g_strv_length((GStrv)reasons);
  g_autofree char *heading =
      g_strdup_printf(ngettext("%u File Was Skipped", "%u Files Were Skipped", count), count);
  EspSkippedDialog *self = g_object_new(ESP_TYPE_SKIPPED_DIALOG, "transient-for", parent, "heading",
                                        heading, "body", outcome, NULL);
  gtk_string_list_splice(self->reasons, 0, 0, reasons);
  gtk_window_present(GTK_WINDOW(self));
}

static void copy_list(EspSkippedDialog *self) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (guint i = 0; i < g_list_model_get_n_items(G_LIST_MODEL(self->reasons)); i++)
    g_string_append_printf(text, "%s\n", gtk_string_list_get_string(self->reasons, i));
  gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(self)), text->str);
}

static void esp_skipped_dialog_class_init(EspSkippedDialogClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              ESP_RESOURCE("window/skipped-dialog.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspSkippedDialog, reasons);
  gtk_widget_class_bind_template_callback(widget_class, copy_list);
}

static void esp_skipped_dialog_init(EspSkippedDialog *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
