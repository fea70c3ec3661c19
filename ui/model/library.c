#include "model/library.h"

#include <math.h>

#include "model/inventory.h"
#include "model/task.h"

struct _EspLibrary {
  GObject parent_instance;
  GListStore *items;
  GtkSortListModel *sorted;
  GtkSingleSelection *selection;
  EspLabels *labels;
  EspMaskCache *cache;
  char *masks;
  guint mask_count;
  GError *masks_error;
  GStrv leftovers;
  GCancellable *pairing; /* of the inventory that counts; NULL once that has ended */
  gboolean scored;
  gboolean worst_first;
};

G_DEFINE_FINAL_TYPE(EspLibrary, esp_library, G_TYPE_OBJECT)

static guint changed_signal;
static guint edited_signal;
static guint masks_changed_signal;
static guint scored_signal;

static void emit_changed(EspLibrary *self) {
  g_signal_emit(self, changed_signal, 0);
}

static void emit_masks_changed(EspLibrary *self) {
  g_signal_emit(self, masks_changed_signal, 0);
}

/* The model keeps the item. */
static EspImageItem *item_at(gpointer model, guint position) {
  EspImageItem *item = g_list_model_get_item(model, position);
  g_object_unref(item);
  return item;
}

static guint find_path(gpointer model, const char *path) {
  for (guint i = 0; i < g_list_model_get_n_items(model); i++)
    if (g_str_equal(esp_image_item_get_path(item_at(model, i)), path))
      return i;
  return GTK_INVALID_LIST_POSITION;
}

static void count_masks(EspLibrary *self) {
  self->mask_count = 0;
  for (guint i = 0; i < esp_library_count(self); i++)
    self->mask_count += esp_image_item_has_mask(item_at(self->items, i)) ? 1 : 0;
}

static void take_inventory(EspLibrary *self, EspInventory *inventory) {
  for (guint i = 0; i < esp_library_count(self); i++) {
    EspImageItem *item = item_at(self->items, i);
    const char *path = esp_image_item_get_path(item);
    const EspClassMap *fresh = g_hash_table_lookup(esp_labels_get_strokes(self->labels), path);
    esp_image_item_set_mask(item, inventory->pairs != NULL ? inventory->pairs->pdata[i] : NULL);
    esp_image_item_set_painted(item, fresh != NULL
                                         ? !esp_class_map_is_blank(fresh)
                                         : g_hash_table_contains(inventory->painted, path));
  }
  count_masks(self);
  self->masks_error = g_steal_pointer(&inventory->error);
  self->leftovers = g_steal_pointer(&inventory->leftovers);
  esp_labels_adopt(self->labels, inventory->settings_path, inventory->settings);
}

static void pair(GTask *task, gpointer source, gpointer inventory, GCancellable *cancellable) {
  if (!g_cancellable_is_cancelled(cancellable))
    esp_inventory_run(inventory);
  esp_task_return(task, NULL);
}

static void on_paired(GObject *source, GAsyncResult *result, gpointer user_data) {
  EspLibrary *self = ESP_LIBRARY(source);
  if (g_task_get_cancellable(G_TASK(result)) != self->pairing)
    return;
  g_clear_object(&self->pairing);
  take_inventory(self, g_task_get_task_data(G_TASK(result)));
  emit_changed(self);
  emit_masks_changed(self);
}

static void finish_edit(EspLibrary *self) {
  g_cancellable_cancel(self->pairing);
  g_clear_object(&self->pairing);
  g_clear_error(&self->masks_error);
  g_clear_pointer(&self->leftovers, g_strfreev);
  count_masks(self);
  if (esp_library_count(self) > 0) {
    self->pairing = g_cancellable_new();
    esp_task_run(self, pair, esp_inventory_new(esp_library_dup_paths(self), self->masks),
                 (GDestroyNotify)esp_inventory_free, self->pairing, on_paired, NULL);
  }
  g_signal_emit(self, edited_signal, 0);
  emit_changed(self);
}

static void on_painted(EspLibrary *self, const char *path) {
  const guint position = find_path(self->items, path);
  if (position == GTK_INVALID_LIST_POSITION)
    return;
  EspImageItem *item = item_at(self->items, position);
  const gboolean painted =
      !esp_class_map_is_blank(g_hash_table_lookup(esp_labels_get_strokes(self->labels), path));
  if (painted != esp_image_item_is_painted(item)) {
    esp_image_item_set_painted(item, painted);
    count_masks(self);
    emit_changed(self);
  }
  emit_masks_changed(self);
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

void esp_library_select(EspLibrary *self, const char *path) {
  const guint position = find_path(self->sorted, path);
  if (position != GTK_INVALID_LIST_POSITION)
    gtk_single_selection_set_selected(self->selection, position);
}

void esp_library_step(EspLibrary *self, gboolean forwards) {
  const guint position = gtk_single_selection_get_selected(self->selection);
  const guint next = forwards ? position + 1 : position - 1;
  if (next < esp_library_count(self))
    gtk_single_selection_set_selected(self->selection, next);
}

void esp_library_add(EspLibrary *self, const char *const *files) {
  if (files[0] == NULL)
    return;
  g_auto(GStrv) present = esp_library_dup_paths(self);
  const guint count = esp_library_count(self);
  const char *first = files[0];
  g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < count; i++)
    g_hash_table_add(known, g_strdup(present[i]));

  g_autoptr(GPtrArray) added = g_ptr_array_new_with_free_func(g_object_unref);
  for (; *files != NULL; files++) {
    if (g_hash_table_add(known, g_strdup(*files)))
      g_ptr_array_add(added, esp_image_item_new(*files));
  }
  g_list_store_splice(self->items, count, 0, added->pdata, added->len);
  esp_library_select(self, first);
  if (added->len > 0)
    finish_edit(self);
}

void esp_library_remove_current(EspLibrary *self) {
  EspImageItem *current = esp_library_get_current(self);
  guint position = 0;
  if (current == NULL || !g_list_store_find(self->items, current, &position))
    return;
  g_list_store_remove(self->items, position);
  finish_edit(self);
}

void esp_library_clear(EspLibrary *self) {
  g_list_store_remove_all(self->items);
  g_clear_pointer(&self->masks, g_free);
  esp_mask_cache_unref(self->cache);
  self->cache = esp_mask_cache_new();
  esp_library_set_scores(self, NULL);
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

gboolean esp_library_is_pairing(EspLibrary *self) {
  return self->pairing != NULL;
}

const char *const *esp_library_get_leftovers(EspLibrary *self) {
  static const char *const none[] = {NULL};
  return self->leftovers != NULL ? (const char *const *)self->leftovers : none;
}

EspLabels *esp_library_get_labels(EspLibrary *self) {
  return self->labels;
}

gboolean esp_library_get_inverted(EspLibrary *self) {
  return esp_labels_get_inverted(self->labels, self->masks);
}

EspMaskSource *esp_library_snapshot_masks(EspLibrary *self) {
  g_auto(GStrv) images = esp_library_dup_paths(self);
  return esp_mask_source_new(self->cache, (const char *const *)images, self->masks,
                             esp_library_get_inverted(self), esp_labels_get_strokes(self->labels));
}

static int compare_scores(gconstpointer a, gconstpointer b, gpointer user_data) {
  /* fmin() puts an image without a score last. */
  const double first = fmin(esp_image_item_get_score((EspImageItem *)a), INFINITY);
  const double second = fmin(esp_image_item_get_score((EspImageItem *)b), INFINITY);
  return (first > second) - (first < second);
}

static void sort(EspLibrary *self) {
  g_autoptr(GtkSorter) sorter = self->scored && self->worst_first
                                    ? GTK_SORTER(gtk_custom_sorter_new(compare_scores, NULL, NULL))
                                    : NULL;
  gtk_sort_list_model_set_sorter(self->sorted, sorter);
  g_signal_emit(self, scored_signal, 0);
}

void esp_library_set_scores(EspLibrary *self, GHashTable *scores) {
  self->scored = FALSE;
  for (guint i = 0; i < esp_library_count(self); i++) {
    EspImageItem *item = item_at(self->items, i);
    const double *score =
        scores != NULL ? g_hash_table_lookup(scores, esp_image_item_get_path(item)) : NULL;
    esp_image_item_set_score(item, score != NULL ? *score : NAN);
    self->scored |= score != NULL;
  }
  sort(self);
}

gboolean esp_library_has_scores(EspLibrary *self) {
  return self->scored;
}

void esp_library_set_worst_first(EspLibrary *self, gboolean worst_first) {
  self->worst_first = worst_first;
  sort(self);
}

static void esp_library_finalize(GObject *object) {
  EspLibrary *self = ESP_LIBRARY(object);
  g_object_unref(self->selection);
  g_object_unref(self->items);
  g_object_unref(self->labels);
  esp_mask_cache_unref(self->cache);
  g_strfreev(self->leftovers);
  g_free(self->masks);
  g_clear_error(&self->masks_error);
  G_OBJECT_CLASS(esp_library_parent_class)->finalize(object);
}

static void esp_library_class_init(EspLibraryClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = esp_library_finalize;
  changed_signal = g_signal_new("changed", ESP_TYPE_LIBRARY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                                G_TYPE_NONE, 0);
  masks_changed_signal = g_signal_new("masks-changed", ESP_TYPE_LIBRARY, G_SIGNAL_RUN_LAST, 0, NULL,
                                      NULL, NULL, G_TYPE_NONE, 0);
  scored_signal = g_signal_new("scored", ESP_TYPE_LIBRARY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 0);
  edited_signal = g_signal_new("edited", ESP_TYPE_LIBRARY, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 0);
}

static void esp_library_init(EspLibrary *self) {
  self->items = g_list_store_new(ESP_TYPE_IMAGE_ITEM);
  self->sorted = gtk_sort_list_model_new(G_LIST_MODEL(g_object_ref(self->items)), NULL);
  self->selection = gtk_single_selection_new(G_LIST_MODEL(self->sorted));
  self->labels = esp_labels_new();
  self->cache = esp_mask_cache_new();
  self->worst_first = TRUE;
  g_signal_connect_object(self->labels, "painted", G_CALLBACK(on_painted), self, G_CONNECT_SWAPPED);
  g_signal_connect_object(self->labels, "inverted", G_CALLBACK(emit_masks_changed), self,
                          G_CONNECT_SWAPPED);
  g_signal_connect_object(self->selection, "notify::selected-item", G_CALLBACK(emit_changed), self,
                          G_CONNECT_SWAPPED);
}
