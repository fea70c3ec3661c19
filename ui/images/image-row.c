#include "images/image-row.h"

#include <glib/gi18n.h>

#include "widgets.h"

struct _EspImageRow {
  GtkBox parent_instance;
  GtkImage *thumbnail;
  GtkLabel *name;
  GtkLabel *state;
  EspImageItem *item;
};

G_DEFINE_FINAL_TYPE(EspImageRow, esp_image_row, GTK_TYPE_BOX)

static void update(EspImageRow *self) {
  const gboolean unreadable = esp_image_item_is_unreadable(self->item);
  const char *mask = esp_image_item_has_mask(self->item) ? _("Has a mask") : NULL;
  gtk_image_set_from_paintable(self->thumbnail,
                               GDK_PAINTABLE(esp_image_item_get_thumbnail(self->item)));
  gtk_label_set_text(self->name, esp_image_item_get_name(self->item));
  esp_label_show_text(self->state, unreadable ? _("Cannot be read") : mask);
  esp_widget_set_class(self->state, "error", unreadable);
  esp_widget_set_class(self->state, "success", !unreadable);
}

void esp_image_row_set_item(EspImageRow *self, EspImageItem *item) {
  if (self->item != NULL) {
    g_signal_handlers_disconnect_by_data(self->item, self);
    esp_image_item_set_shown(self->item, FALSE);
  }
  g_set_object(&self->item, item);
  if (item == NULL)
    return;
  g_signal_connect_swapped(item, "changed", G_CALLBACK(update), self);
  esp_image_item_set_shown(item, TRUE);
  g_autofree char *path = g_filename_display_name(esp_image_item_get_path(item));
  gtk_widget_set_tooltip_text(GTK_WIDGET(self), path);
  update(self);
}

static void esp_image_row_dispose(GObject *object) {
  esp_image_row_set_item(ESP_IMAGE_ROW(object), NULL);
  G_OBJECT_CLASS(esp_image_row_parent_class)->dispose(object);
}

static void esp_image_row_class_init(EspImageRowClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = esp_image_row_dispose;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("images/image-row.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspImageRow, thumbnail);
  gtk_widget_class_bind_template_child(widget_class, EspImageRow, name);
  gtk_widget_class_bind_template_child(widget_class, EspImageRow, state);
}

static void esp_image_row_init(EspImageRow *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
