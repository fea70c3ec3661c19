#include "images/image-list.h"

#include <glib/gi18n.h>

#include "images/image-row.h"
#include "images/pairs.h"
#include "widgets.h"

typedef enum {
  TARGET_NONE,
  TARGET_CURRENT,
  TARGET_TOP,
} Target;

struct _EspImageList {
  GtkBox parent_instance;
  GtkLabel *count;
  GtkListView *list;
  GtkToggleButton *worst_first;
  GtkLabel *masks;
  GtkWidget *pairs_button;
  EspPairs *pairs;
  EspLibrary *library;
  gboolean at_top;
  Target target; /* to scroll to with the next frame */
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

static char *describe_folder(EspLibrary *library, guint pairs) {
  if (esp_library_get_masks_error(library) != NULL)
    return g_strdup(esp_library_get_masks_error(library)->message);
  g_autofree char *folder = g_filename_display_basename(esp_library_get_masks(library));
  if (pairs == 0)
    return g_strdup_printf(esp_library_is_pairing(library)
                               ? _("Looking for masks in “%s”")
                               : _("No file in “%s” is named like an image"),
                           folder);
  return g_strdup_printf(
      esp_library_get_inverted(library)
          ? ngettext("%u mask from “%s”, inverted", "%u masks from “%s”, inverted", pairs)
          : ngettext("%u mask from “%s”", "%u masks from “%s”", pairs),
      pairs, folder);
}

static char *describe_masks(EspLibrary *library) {
  GListModel *items = G_LIST_MODEL(esp_library_get_model(library));
  guint pairs = 0;
  guint painted = 0;
  for (guint i = 0; i < g_list_model_get_n_items(items); i++) {
    g_autoptr(EspImageItem) item = g_list_model_get_item(items, i);
    pairs += esp_image_item_get_mask(item) != NULL;
    painted += esp_image_item_is_painted(item);
  }
  const guint leftovers = g_strv_length((GStrv)esp_library_get_leftovers(library));
  g_autofree char *folder = esp_library_get_masks(library) != NULL
                                ? describe_folder(library, pairs)
                                : g_strdup(_("No folder of masks"));
  GString *text = g_string_new(folder);
  if (leftovers > 0)
    g_string_append_printf(g_string_append_c(text, '\n'),
                           ngettext("%u mask has no image", "%u masks have no image", leftovers),
                           leftovers);
  if (painted > 0)
    g_string_append_printf(g_string_append_c(text, '\n'),
                           ngettext("%u image has strokes", "%u images have strokes", painted),
                           painted);
  return g_string_free(text, FALSE);
}

static void update(EspImageList *self) {
  const guint count = esp_library_count(self->library);
  g_autofree char *heading = g_strdup_printf(ngettext("%u Image", "%u Images", count), count);
  g_autofree char *masks = describe_masks(self->library);
  gtk_label_set_text(self->count, heading);
  gtk_label_set_text(self->masks, masks);
  esp_widget_set_class(self->masks, "error", esp_library_get_masks_error(self->library) != NULL);
  gtk_widget_set_visible(self->pairs_button, esp_library_get_masks(self->library) != NULL);
  gtk_widget_action_set_enabled(GTK_WIDGET(self), "images.remove", count > 0);
}

static gboolean scroll(GtkWidget *widget, GdkFrameClock *clock, gpointer user_data) {
  EspImageList *self = ESP_IMAGE_LIST(widget);
  if (gtk_widget_get_height(GTK_WIDGET(self->list)) == 0)
    return G_SOURCE_CONTINUE;
  GtkSelectionModel *model = gtk_list_view_get_model(self->list);
  const guint current = gtk_single_selection_get_selected(GTK_SINGLE_SELECTION(model));
  if (current != GTK_INVALID_LIST_POSITION)
    gtk_widget_activate_action(GTK_WIDGET(self->list), "list.scroll-to-item", "u",
                               self->target == TARGET_TOP ? 0 : current);
  self->target = TARGET_NONE;
  return G_SOURCE_REMOVE;
}

/* The list cannot scroll before it has been laid out. */
static void scroll_to(EspImageList *self, Target target) {
  if (self->target == TARGET_NONE)
    gtk_widget_add_tick_callback(GTK_WIDGET(self), scroll, NULL, NULL);
  self->target = target;
}

static void on_edited(EspImageList *self) {
  scroll_to(self, TARGET_CURRENT);
}

static void on_scored(EspImageList *self) {
  gtk_widget_set_visible(GTK_WIDGET(self->worst_first), esp_library_has_scores(self->library));
  /* The list holds on to a row that it showed, wherever that has been sorted to. */
  if (self->at_top && esp_library_has_scores(self->library))
    scroll_to(self, TARGET_TOP);
}

static void on_scrolled(EspImageList *self, GtkAdjustment *adjustment) {
  self->at_top = gtk_adjustment_get_value(adjustment) < 1;
}

static void on_sort_toggled(EspImageList *self) {
  self->at_top = TRUE;
  if (self->library != NULL)
    esp_library_set_worst_first(self->library, gtk_toggle_button_get_active(self->worst_first));
}

static void remove_image(GtkWidget *widget, const char *action, GVariant *parameter) {
  esp_library_remove_current(ESP_IMAGE_LIST(widget)->library);
}

void esp_image_list_set_library(EspImageList *self, EspLibrary *library) {
  self->library = g_object_ref(library);
  gtk_list_view_set_model(self->list, esp_library_get_model(library));
  g_signal_connect_object(library, "edited", G_CALLBACK(on_edited), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(library, "changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(library, "masks-changed", G_CALLBACK(update), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(library, "scored", G_CALLBACK(on_scored), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(gtk_scrollable_get_vadjustment(GTK_SCROLLABLE(self->list)),
                          "value-changed", G_CALLBACK(on_scrolled), self, G_CONNECT_SWAPPED);
  esp_pairs_set_library(self->pairs, library);
  update(self);
}

static void esp_image_list_dispose(GObject *object) {
  g_clear_object(&ESP_IMAGE_LIST(object)->library);
  G_OBJECT_CLASS(esp_image_list_parent_class)->dispose(object);
}

static void esp_image_list_class_init(EspImageListClass *klass) {
  static const EspWidgetAction actions[] = {{"images.remove", remove_image, {GDK_KEY_Delete}}};
  G_OBJECT_CLASS(klass)->dispose = esp_image_list_dispose;
  g_type_ensure(ESP_TYPE_PAIRS);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class, ESP_RESOURCE("images/image-list.ui"));
  gtk_widget_class_bind_template_child(widget_class, EspImageList, count);
  gtk_widget_class_bind_template_child(widget_class, EspImageList, list);
  gtk_widget_class_bind_template_child(widget_class, EspImageList, masks);
  gtk_widget_class_bind_template_child(widget_class, EspImageList, worst_first);
  gtk_widget_class_bind_template_child(widget_class, EspImageList, pairs_button);
  gtk_widget_class_bind_template_child(widget_class, EspImageList, pairs);
  gtk_widget_class_bind_template_callback(widget_class, on_sort_toggled);
  gtk_widget_class_bind_template_callback(widget_class, on_setup);
  gtk_widget_class_bind_template_callback(widget_class, on_bind);
  gtk_widget_class_bind_template_callback(widget_class, on_unbind);
  esp_widget_class_install_actions(widget_class, actions, G_N_ELEMENTS(actions));
}

static void esp_image_list_init(EspImageList *self) {
  self->at_top = TRUE;
  gtk_widget_init_template(GTK_WIDGET(self));
}
