#include "model/library.h"

#include "evolve/dataset.h"
#include "model/task.h"

struct _EspLibrary {
  GObject parent_instance;
  GListStore *items;
  GtkSingleSelection *selection;
  char *masks;
  guint mask_count;
  GError *masks_error;
  guint revision; /* counts edits, so that a pairing can tell that it is out of date */
};

G_DEFINE_FINAL_TYPE(EspLibrary, esp_library, G_TYPE_OBJECT)

static guint changed_signal;
static guint edited_signal;

typedef struct {
  GStrv images;
  char *masks;
  guint revision;
} Pairing;

static void pairing_free(gpointer data) {
  Pairing *pairing = data;
  g_strfreev(pairing->images);
  g_free(pairing->masks);
  g_free(pairing);
}

static void emit_changed(EspLibrary *self) {
  g_signal_emit(self, changed_signal, 0);
}

/* `masks` has a path or NULL for each image, or is NULL itself. */
static void show_pairs(EspLibrary *self, const GPtrArray *masks) {
  self->mask_count = 0;
  for (guint i = 0; i < esp_library_count(self); i++) {
    g_autoptr(EspImageItem) item = g_list_model_get_item(G_LIST_MODEL(self->items), i);
    const gboolean has_mask = masks != NULL && masks->pdata[i] != NULL;
    esp_image_item_set_has_mask(item, has_mask);
    self->mask_count += has_mask ? 1 : 0;
  }
}

static void pair(GTask *task, gpointer source, gpointer data, GCancellable *cancellable) {
  const Pairing *pairing = data;
  GError *error = NULL;
  GPtrArray *masks = esp_dataset_pair((const char *const *)pairing->images, pairing->masks, &error);
  if (masks == NULL)
    g_task_return_error(task, error);
  else
    g_task_return_pointer(task, masks, (GDestroyNotify)g_ptr_array_unref);
}

static void on_paired(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspLibrary *self = ESP_LIBRARY(source);
  const Pairing *pairing = g_task_get_task_data(G_TASK(result));
  if (pairing->revision != self->revision)
    return;
  g_autoptr(GPtrArray) masks = g_task_propagate_pointer(G_TASK(result), &self->masks_error);
  show_pairs(self, masks);
  emit_changed(self);
}

static void finish_edit(EspLibrary *self) {
  self->revision++;
  g_clear_error(&self->masks_error);
  if (self->masks == NULL || esp_library_count(self) == 0) {
    show_pairs(self, NULL);
  } else {
    Pairing *pairing = g_new(Pairing, 1);
    *pairing = (Pairing){esp_library_dup_paths(self), g_strdup(self->masks), self->revision};
    esp_task_run(self, pair, pairing, pairing_free, NULL, on_paired, NULL);
  }
  g_signal_emit(self, edited_signal, 0);
  emit_changed(self);
}

EspLibrary *esp_library_new(void) {
  return g_object_new(ESP_TYPE_LIBRARY, NULL);
}

GtkSelectionModel *esp_library_get_model(EspLibrary *self) {
  return GTK_SELECTION_MODEL(self->selection);
}

guint esp_library_count(EspLibrary *self) {
  return g_list_model_get_n_items(G_LIST_MODEL(self->items));
}

EspImageItem *esp_library_get_current(EspLibrary *self) {
  return gtk_single_selection_get_selected_item(self->selection);
}

GStrv esp_library_dup_paths(EspLibrary *self) {
  g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
  for (guint i = 0; i < esp_library_count(self); i++) {
    g_autoptr(EspImageItem) item = g_list_model_get_item(G_LIST_MODEL(self->items), i);
    g_strv_builder_add(paths, esp_image_item_get_path(item));
  }
  return g_strv_builder_end(paths);
}

void esp_library_add(EspLibrary *self, const char *const *files) {
  if (files[0] == NULL)
    return;
  g_auto(GStrv) present = esp_library_dup_paths(self);
  const guint count = esp_library_count(self);
  guint first = count;
  g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < count; i++) {
    g_hash_table_add(known, g_strdup(present[i]));
    if (g_str_equal(present[i], files[0]))
      first = i;
  }

  g_autoptr(GPtrArray) added = g_ptr_array_new_with_free_func(g_object_unref);
  for (; *files != NULL; files++) {
    if (g_hash_table_add(known, g_strdup(*files)))
      g_ptr_array_add(added, esp_image_item_new(*files));
  }
  g_list_store_splice(self->items, count, 0, added->pdata, added->len);
  gtk_single_selection_set_selected(self->selection, first);
  if (added->len > 0)
    finish_edit(self);
}

void esp_library_remove_current(EspLibrary *self) {
  const guint position = gtk_single_selection_get_selected(self->selection);
  if (position == GTK_INVALID_LIST_POSITION)
    return;
  self->mask_count -= esp_image_item_has_mask(esp_library_get_current(self)) ? 1 : 0;
  g_list_store_remove(self->items, position);
  finish_edit(self);
}

void esp_library_clear(EspLibrary *self) {
  g_list_store_remove_all(self->items);
  g_clear_pointer(&self->masks, g_free);
  finish_edit(self);
}

void esp_library_set_masks(EspLibrary *self, const char *folder) {
  char *copy = g_strdup(folder);
  g_free(self->masks);
  self->masks = copy;
  finish_edit(self);
}

const char *esp_library_get_masks(EspLibrary *self) {
  return self->masks;
}

guint esp_library_count_masks(EspLibrary *self) {
  return self->mask_count;
}

const GError *esp_library_get_masks_error(EspLibrary *self) {
  return self->masks_error;
}

static void esp_library_finalize(GObject *object) {
  EspLibrary *self = ESP_LIBRARY(object);
  g_object_unref(self->selection);
  g_object_unref(self->items);
  g_free(self->masks);
  g_clear_error(&self->masks_error);
  G_OBJECT_CLASS(esp_library_parent_class)->finalize(object);
}

static void esp_library_class_init(EspLibraryClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_library_finalize;
  changed_signal = g_signal_new("changed", ESP_TYPE_LIBRARY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
  edited_signal = g_signal_new("edited", ESP_TYPE_LIBRARY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 0);
}

static void esp_library_init(EspLibrary *self) {
  self->items = g_list_store_new(ESP_TYPE_IMAGE_ITEM);
  self->selection = gtk_single_selection_new(G_LIST_MODEL(g_object_ref(self->items)));
  g_signal_connect_object(self->selection, "notify::selected-item", G_CALLBACK(emit_changed), self,
                          G_CONNECT_SWAPPED);
}
