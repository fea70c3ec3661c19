#include "images/image-list.h"

#include <glib/gi18n.h>

#include "images/image-row.h"
#include "widgets.h"

struct _EspImageList {
  GtkBox parent_instance;
  GtkLabel *count;
  GtkListView *list;
  GtkLabel *masks;
  EspLibrary *library;
};

G_DEFINE_FINAL_TYPE(EspImageList, esp_image_list, GTK_TYPE_BOX)

static void on_setup(GtkListItemFactory *factory, GtkListItem *item) {
  gtk_list_item_set_child(item, g_object_new(ESP_TYPE_IMAGE_ROW, NULL));
}

static void on_bind(GtkListItemFactory *factory, GtkListItem *item) {
  esp_image_row_set_item(ESP_IMAGE_ROW(gtk_list_item_get_child(item)),
                         gtk_list_item_get_item(item));
}

static void on_unbind(GtkListItemFactory *factory, GtkListItem *item) {
  esp_image_row_set_item(ESP_IMAGE_ROW(gtk_list_item_get_child(item)), NULL);
}

static char *describe_masks(EspLibrary *library) {
  if (esp_library_get_masks(library) == NULL)
    return g_strdup(_("No folder of masks"));
  if (esp_library_get_masks_error(library) != NULL)
    return g_strdup(esp_library_get_masks_error(library)->message);
  g_autofree char *folder = g_filename_display_basename(esp_library_get_masks(library));
  const guint count = esp_library_count_masks(library);
  if (count == 0)
    return g_strdup_printf(_("No file in “%s” is named like an image"), folder);
  return g_strdup_printf(ngettext("%u mask from “%s”", "%u masks from “%s”", count), count, folder);
}

static void update(EspImageList *self) {
  const guint count = esp_library_count(self->library);
  g_autofree char *heading = g_strdup_printf(ngettext("%u Image", "%u Images", count), count);
  g_autofree char *masks = describe_masks(self->library);
  gtk_label_set_text(self->count, heading);
  gtk_label_set_text(self->masks, masks);
  esp_widget_set_class(self->masks, "error", esp_library_get_masks_error(self->library) != NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "images.remove", count > 0);
}

static gboolean reveal_current(GtkWidget *list, GdkFrameClock *clock, gpointer user_data) {
  if (gtk_widget_get_height(list) == 0)
    return G_SOURCE_CONTINUE;
  GtkSelectionModel *model = gtk_list_view_get_model(GTK_LIST_VIEW(list));
  const guint position = gtk_single_selection_get_selected(GTK_SINGLE_SELECTION(model));
  if (position != GTK_INVALID_LIST_POSITION)
    gtk_widget_activate_action(list, "list.scroll-to-item", "u", position);
  return G_SOURCE_REMOVE;
}

/* The list cannot scroll before it has been laid out. */
static void on_edited(EspImageList *self) {
  gtk_widget_add_tick_callback(GTK_WIDGET(self->list), reveal_current, NULL, NULL);
}

static void remove_image(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_library_remove_current(ESP_IMAGE_LIST(widget)->library);
}

void esp_image_list_set_library(EspImageList *self, EspLibrary *library) {
  self->library = g_object_ref(library);
  gtk_list_view_set_model(self->list, esp_library_get_model(library));
  g_signal_connect_object(library, "edited", G_CALLBACK(on_edited), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(library, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  update(self);
}

static void esp_image_list_dispose(GObject *object) {
  g_clear_object(&ESP_IMAGE_LIST(object)->library);
  G_OBJECT_CLASS(esp_image_list_parent_class)->dispose(object);
}

static void esp_image_list_class_init(EspImageListClass *klass) {
  static const EspWidgetAction actions[] = {{"images.remove", remove_image, {GDK_KEY_Delete}}};
  G_OBJECT_CLASS(klass)->dispose = esp_image_list_dispose;
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("images/image-list.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspImageList, count);
  gtk_widget_class_bind_template_child(widget_class, EspImageList, list);
  gtk_widget_class_bind_template_child(widget_class, EspImageList, masks);
  gtk_widget_class_bind_template_callback(widget_class, on_setup);
  gtk_widget_class_bind_template_callback(widget_class, on_bind);
  gtk_widget_class_bind_template_callback(widget_class, on_unbind);
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
}

static void esp_image_list_init(EspImageList *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}
