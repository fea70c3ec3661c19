#include "images/image-row.h"

#include <glib/gi18n.h>
#include <math.h>

#include "widgets.h"

struct _EspImageRow {
  GtkBox parent_instance;
  GtkImage *thumbnail;
  GtkLabel *name;
  GtkLabel *state;
  EspImageItem *item;
};

G_DEFINE_FINAL_TYPE(EspImageRow, esp_image_row, GTK_TYPE_BOX)

/* NULL if there is nothing to say. */
static char *describe(EspImageItem *item) {
  const double score = esp_image_item_get_score(item);
  const gboolean has_file = esp_image_item_get_mask(item) != NULL;
  if (esp_image_item_is_unreadable(item))
    return g_strdup(_("Cannot be read"));
  if (!isnan(score))
    return g_strdup_printf(
        esp_image_item_is_painted(item) ? _("Dice %.3f · painted") : _("Dice %.3f"), score);
  if (esp_image_item_is_painted(item))
    return g_strdup(has_file ? _("Has a mask and strokes") : _("Has strokes"));
  return g_strdup(has_file ? _("Has a mask") : NULL);
}

static void update(EspImageRow *self) {
  const gboolean unreadable = esp_image_item_is_unreadable(self->item);
  g_autofree char *state = describe(self->item);
  gtk_image_set_from_paintable(self->thumbnail,
                               GDK_PAINTABLE(esp_image_item_get_thumbnail(self->item)));
  gtk_label_set_text(self->name, esp_image_item_get_name(self->item));
  esp_label_show_text(self->state, state);
  esp_widget_set_class(self->state, "error", unreadable);
  esp_widget_set_class(self->state, "success",
                       !unreadable && isnan(esp_image_item_get_score(self->item)));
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
  esp_image_item_set_shown(item, gtk_widget_get_mapped(GTK_WIDGET(self)));
  g_autofree char *path = g_filename_display_name(esp_image_item_get_path(item));
  gtk_widget_set_tooltip_text(GTK_WIDGET(self), path);
  update(self);
}

/* The list binds many more rows than fit on the screen, and maps only those that do. */
static void on_mapping(EspImageRow *self) {
  if (self->item != NULL)
    esp_image_item_set_shown(self->item, gtk_widget_get_mapped(GTK_WIDGET(self)));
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
  g_signal_connect_after(self, "map", G_CALLBACK(on_mapping), NULL);
  g_signal_connect_after(self, "unmap", G_CALLBACK(on_mapping), NULL);
}
