#include "model/mask-source.h"

#include <glib/gi18n.h>
#include <stdint.h>

#include "errors.h"
#include "evolve/sample.h"
#include "image/files.h"
#include "image/instances.h"
#include "image/mask.h"
#include "model/label-files.h"
#include "model/shared-image.h"

/* To show one mask, so many others are read with it, to learn what the set's values mean. */
#define COMPANIONS 7

/* An image, and the mask that was made for it. A stamp tells whether a thing is still the same. */
typedef struct {
  char *image_stamp;
  EspImage *image;
  char *mask_stamp;
  EspImage *mask;
} Entry;

struct EspMaskCache {
  GMutex lock;
  GHashTable *entries; /* by the image's path */
  char *files_stamp;
  GHashTable *files; /* EspClassMap, by the mask's path */
  char *reading;
};

struct EspMaskSource {
  EspMaskCache *cache;
  GStrv images;
  char *masks;
  gboolean invert;
  GHashTable *strokes;
  guint64 budget;
  EspLoadingFunc func;
  gpointer user_data;
};

static void entry_free(gpointer data) {
  Entry *entry = data;
  g_free(entry->image_stamp);
  g_free(entry->mask_stamp);
  g_clear_pointer(&entry->image, esp_image_unref);
  g_clear_pointer(&entry->mask, esp_image_unref);
  g_free(entry);
}

static GHashTable *new_map_table(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                               (GDestroyNotify)esp_class_map_unref);
}

EspMaskCache *esp_mask_cache_new(void) {
  EspMaskCache *cache = g_atomic_rc_box_new0(EspMaskCache);
  g_mutex_init(&cache->lock);
  cache->entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free);
  cache->files = new_map_table();
  return cache;
}

static void clear_cache(gpointer data) {
  EspMaskCache *cache = data;
  g_mutex_clear(&cache->lock);
  g_hash_table_unref(cache->entries);
  g_hash_table_unref(cache->files);
  g_free(cache->files_stamp);
  g_free(cache->reading);
}

void esp_mask_cache_unref(EspMaskCache *cache) {
  g_atomic_rc_box_release_full(cache, clear_cache);
}

static void copy_strokes(gpointer path, gpointer map, gpointer table) {
  g_hash_table_insert(table, g_strdup(path), esp_class_map_ref(map));
}

EspMaskSource *esp_mask_source_new(EspMaskCache *cache, const char *const *images,
                                   const char *masks, gboolean invert, GHashTable *strokes) {
  EspMaskSource *source = g_new(EspMaskSource, 1);
  *source = (EspMaskSource){g_atomic_rc_box_acquire(cache),
                            g_strdupv((GStrv)images),
                            g_strdup(masks),
                            invert,
                            new_map_table(),
                            ESP_SAMPLE_PIXELS};
  g_hash_table_foreach(strokes, copy_strokes, source->strokes);
  return source;
}

void esp_mask_source_free(EspMaskSource *source) {
  esp_mask_cache_unref(source->cache);
  g_strfreev(source->images);
  g_free(source->masks);
  g_hash_table_unref(source->strokes);
  g_free(source);
}

void esp_mask_source_set_budget(EspMaskSource *source, guint64 pixels) {
  source->budget = pixels;
}

void esp_mask_source_watch(EspMaskSource *source, EspLoadingFunc func, gpointer user_data) {
  source->func = func;
  source->user_data = user_data;
}

static char *stamp_files(const GPtrArray *paths) {
  GString *stamps = g_string_new(NULL);
  for (guint i = 0; i < paths->len; i++) {
    g_autofree char *stamp = paths->pdata[i] != NULL ? esp_stamp_file(paths->pdata[i]) : NULL;
    g_string_append(stamps, stamp != NULL ? stamp : "");
  }
  return g_string_free(stamps, FALSE);
}

static GStrv list_masks(const GPtrArray *pairs) {
  g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
  for (guint i = 0; i < pairs->len; i++)
    if (pairs->pdata[i] != NULL)
      g_strv_builder_add(builder, pairs->pdata[i]);
  return g_strv_builder_end(builder);
}

static gboolean read_files(EspMaskCache *cache, const GPtrArray *pairs, GError **error) {
  g_autofree char *stamp = stamp_files(pairs);
  if (g_strcmp0(stamp, cache->files_stamp) == 0)
    return TRUE;
  g_clear_pointer(&cache->files_stamp, g_free);
  g_clear_pointer(&cache->reading, g_free);
  g_hash_table_remove_all(cache->files);
  g_auto(GStrv) paths = list_masks(pairs);
  if (paths[0] != NULL) {
    g_autoptr(GPtrArray) masks = esp_masks_load((const char *const *)paths, &cache->reading, error);
    if (masks == NULL)
      return FALSE;
    for (guint i = 0; i < masks->len; i++)
      g_hash_table_insert(cache->files, g_strdup(paths[i]),
                          esp_class_map_from_labels(masks->pdata[i]));
  }
  cache->files_stamp = g_steal_pointer(&stamp);
  return TRUE;
}

static gboolean read_image(Entry *entry, const char *path, GError **error) {
  g_autofree char *stamp = esp_stamp_file(path);
  if (entry->image != NULL && g_strcmp0(stamp, entry->image_stamp) == 0)
    return TRUE;
  g_clear_pointer(&entry->image, esp_image_unref);
  g_free(entry->image_stamp);
  entry->image_stamp = g_steal_pointer(&stamp);
  entry->image = esp_shared_image_load(path, error);
  return entry->image != NULL;
}

/* NULL if the image has no strokes. */
static char *stamp_strokes(const EspMaskSource *source, const char *image) {
  const EspClassMap *fresh = g_hash_table_lookup(source->strokes, image);
  if (fresh != NULL)
    return esp_class_map_is_blank(fresh) ? NULL
                                         : g_strdup_printf("%" G_GUINT64_FORMAT, fresh->serial);
  g_autofree char *path = esp_label_files_strokes(image);
  return esp_stamp_file(path);
}

static void refuse_strokes(const char *image, GError **error) {
  g_autofree char *name = g_filename_display_name(image);
  g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
              _("The mask and the strokes of “%s” differ in size"), name);
}

static EspImage *lay_strokes(const EspMaskSource *source, const char *image,
                             const EspClassMap *file, GError **error) {
  EspClassMap *fresh = g_hash_table_lookup(source->strokes, image);
  g_autofree char *path = esp_label_files_strokes(image);
  g_autoptr(EspClassMap) strokes =
      fresh != NULL ? esp_class_map_ref(fresh) : esp_class_map_load(path, error);
  if (strokes == NULL)
    return NULL;
  if (file == NULL || (file->width == strokes->width && file->height == strokes->height))
    return esp_class_map_merge(file, source->invert, strokes);
  refuse_strokes(image, error);
  return NULL;
}

static Entry *find_entry(EspMaskCache *cache, const char *image) {
  if (!g_hash_table_contains(cache->entries, image))
    g_hash_table_insert(cache->entries, g_strdup(image), g_new0(Entry, 1));
  return g_hash_table_lookup(cache->entries, image);
}

static gboolean add_example(const EspMaskSource *source, const char *image, const char *mask_path,
                            EspDataset *dataset, GError **error) {
  EspMaskCache *cache = source->cache;
  const EspClassMap *file = mask_path != NULL ? g_hash_table_lookup(cache->files, mask_path) : NULL;
  g_autofree char *strokes = stamp_strokes(source, image);
  if (file == NULL && strokes == NULL) {
    g_hash_table_remove(cache->entries, image);
    return TRUE;
  }
  Entry *entry = find_entry(cache, image);
  g_autofree char *stamp =
      g_strdup_printf("%" G_GUINT64_FORMAT " %d %s", file != NULL ? file->serial : 0,
                      source->invert, strokes != NULL ? strokes : "");
  if (entry->mask == NULL || !g_str_equal(stamp, entry->mask_stamp)) {
    g_clear_pointer(&entry->mask, esp_image_unref);
    g_free(entry->mask_stamp);
    entry->mask_stamp = g_steal_pointer(&stamp);
    entry->mask = strokes != NULL ? lay_strokes(source, image, file, error)
                                  : esp_class_map_merge(file, source->invert, NULL);
  }
  return entry->mask != NULL && read_image(entry, image, error) &&
         esp_dataset_add(dataset, image, entry->image, entry->mask, error);
}

static gboolean read_strokes(const char *image, EspImage **strokes, gconstpointer source,
                             GError **error) {
  g_autofree char *stamp = stamp_strokes(source, image);
  *strokes = stamp != NULL ? lay_strokes(source, image, NULL, error) : NULL;
  return stamp == NULL || *strokes != NULL;
}

/* The images that have a mask or strokes. It borrows `source`. */
static EspSource *list_labelled(const EspMaskSource *source, const GPtrArray *pairs,
                                GError **error) {
  g_autoptr(EspSource) files = esp_source_new();
  files->invert = source->invert;
  files->read_strokes = read_strokes;
  files->user_data = source;
  for (guint i = 0; i < pairs->len; i++) {
    g_autofree char *strokes = stamp_strokes(source, source->images[i]);
    if (pairs->pdata[i] != NULL || strokes != NULL)
      esp_source_add(files, source->images[i], pairs->pdata[i]);
  }
  if (files->images->len > 0)
    return g_steal_pointer(&files);
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_DATA,
                      _("No image has a mask or strokes. Paint a few, or choose a folder of "
                        "masks that are named like the images"));
  return NULL;
}

/* `reading` is NULL if there are only strokes. */
static void add_notes(EspDataset *dataset, const char *reading, gboolean invert) {
  if (reading == NULL)
    return;
  g_ptr_array_add(dataset->notes, g_strdup(reading));
  if (invert)
    g_ptr_array_add(dataset->notes,
                    g_strdup(dataset->numbered ? _("Numbered objects are not inverted.")
                                               : _("The masks are then inverted.")));
  if (!dataset->numbered)
    esp_dataset_note_foreground(
        dataset, _("If that is wrong, flip Invert Masks, under Pairs, Leftovers and Inversion."));
}

static EspDataset *load_sample(const EspMaskSource *source, EspSource *files, gboolean objects,
                               GCancellable *cancellable, GError **error) {
  const EspLoading loading = {cancellable, source->func, source->user_data};
  g_autoptr(EspDataset) dataset = esp_dataset_new();
  if (!esp_source_survey(files, objects, &loading, error) ||
      !esp_sample_take(dataset, files, source->budget, &loading, error))
    return NULL;
  add_notes(dataset, files->reading, source->invert);
  if (objects)
    esp_dataset_use_objects(dataset);
  return g_steal_pointer(&dataset);
}

static EspDataset *load_all(const EspMaskSource *source, const GPtrArray *pairs,
                            GCancellable *cancellable, GError **error) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&source->cache->lock);
  if (!read_files(source->cache, pairs, error))
    return NULL;
  g_autoptr(EspDataset) dataset = esp_dataset_new();
  for (guint i = 0; i < pairs->len; i++)
    if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
        !add_example(source, source->images[i], pairs->pdata[i], dataset, error))
      return NULL;
  add_notes(dataset, source->cache->reading, source->invert);
  return g_steal_pointer(&dataset);
}

/* `file` is the image's numbered objects, or NULL. */
static gboolean add_objects(const EspMaskSource *source, const char *image, EspImage *file,
                            EspDataset *dataset, GError **error) {
  g_autofree char *stamp = stamp_strokes(source, image);
  if (file == NULL && stamp == NULL)
    return TRUE;
  g_autoptr(EspImage) strokes = stamp != NULL ? lay_strokes(source, image, NULL, error) : NULL;
  if (stamp != NULL && strokes == NULL)
    return FALSE;
  if (file != NULL && strokes != NULL &&
      (file->width != strokes->width || file->height != strokes->height)) {
    refuse_strokes(image, error);
    return FALSE;
  }
  g_autoptr(EspImage) objects =
      strokes != NULL ? esp_instances_paint(file, strokes) : esp_image_ref(file);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&source->cache->lock);
  Entry *entry = find_entry(source->cache, image);
  return read_image(entry, image, error) &&
         esp_dataset_add(dataset, image, entry->image, objects, error);
}

static EspDataset *load_all_objects(const EspMaskSource *source, const GPtrArray *pairs,
                                    GCancellable *cancellable, GError **error) {
  g_auto(GStrv) paths = list_masks(pairs);
  g_autofree char *reading = NULL;
  g_autoptr(GPtrArray) files = esp_instances_load((const char *const *)paths, &reading, error);
  if (files == NULL)
    return NULL;
  if (files->len == 0 || !((const EspImage *)files->pdata[0])->objects) {
    EspDataset *plain = load_all(source, pairs, cancellable, error);
    if (plain != NULL)
      esp_dataset_use_objects(plain);
    return plain;
  }
  g_autoptr(EspDataset) dataset = esp_dataset_new();
  for (guint i = 0, next = 0; i < pairs->len; i++)
    if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
        !add_objects(source, source->images[i],
                     pairs->pdata[i] != NULL ? files->pdata[next++] : NULL, dataset, error))
      return NULL;
  add_notes(dataset, reading, source->invert);
  return g_steal_pointer(&dataset);
}

static EspDataset *load(const EspMaskSource *source, gboolean objects, GCancellable *cancellable,
                        GError **error) {
  g_autoptr(GPtrArray) pairs =
      esp_label_files_pair((const char *const *)source->images, source->masks, error);
  g_autoptr(EspSource) files = pairs != NULL ? list_labelled(source, pairs, error) : NULL;
  if (files == NULL)
    return NULL;
  if (esp_source_exceeds(files, source->budget))
    return load_sample(source, files, objects, cancellable, error);
  return (objects ? load_all_objects : load_all)(source, pairs, cancellable, error);
}

EspDataset *esp_mask_source_load(const EspMaskSource *source, GCancellable *cancellable,
                                 GError **error) {
  return load(source, FALSE, cancellable, error);
}

EspDataset *esp_mask_source_load_objects(const EspMaskSource *source, GCancellable *cancellable,
                                         GError **error) {
  return load(source, TRUE, cancellable, error);
}

static gboolean export_mask(const EspSource *files, guint index, const char *folder,
                            GError **error) {
  const char *image = files->images->pdata[index];
  g_autofree char *name = esp_label_files_name(image);
  g_autofree char *path = g_build_filename(folder, name, NULL);
  if (g_file_test(path, G_FILE_TEST_EXISTS)) {
    g_autofree char *shown = g_filename_display_basename(image);
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA, _("Two images are named “%s”; rename one"),
                shown);
    return FALSE;
  }
  g_autoptr(EspImage) mask = esp_source_read_mask(files, index, NULL, error);
  if (mask == NULL || !esp_source_check_image(files, index, mask, error))
    return FALSE;
  g_autoptr(EspClassMap) map = esp_class_map_from_labels(mask);
  return esp_class_map_save(map, path, error);
}

gboolean esp_mask_source_export(const EspMaskSource *source, const char *folder, GError **error) {
  g_auto(GStrv) present = esp_files_list(folder, error);
  if (present == NULL)
    return FALSE;
  if (present[0] != NULL) {
    g_autofree char *name = g_filename_display_name(folder);
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                _("“%s” already holds images; choose an empty folder"), name);
    return FALSE;
  }
  g_autoptr(GPtrArray) pairs =
      esp_label_files_pair((const char *const *)source->images, source->masks, error);
  g_autoptr(EspSource) files = pairs != NULL ? list_labelled(source, pairs, error) : NULL;
  if (files == NULL || !esp_source_survey(files, FALSE, &(EspLoading){0}, error))
    return FALSE;
  for (guint i = 0; i < files->images->len; i++)
    if (!export_mask(files, i, folder, error))
      return FALSE;
  return TRUE;
}

static EspClassMap *recall_mask(EspMaskCache *cache, const GPtrArray *pairs, const char *path) {
  g_autofree char *stamp = stamp_files(pairs);
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
  EspClassMap *map = g_hash_table_lookup(cache->files, path);
  return map != NULL && g_strcmp0(stamp, cache->files_stamp) == 0 ? esp_class_map_ref(map) : NULL;
}

EspClassMap *esp_mask_source_read_mask(const EspMaskSource *source, const char *image,
                                       GError **error) {
  g_autoptr(GPtrArray) pairs =
      esp_label_files_pair((const char *const *)source->images, source->masks, error);
  const char *paths[COMPANIONS + 2] = {NULL};
  for (guint i = 0, count = 1; pairs != NULL && i < pairs->len; i++) {
    if (g_str_equal(source->images[i], image))
      paths[0] = pairs->pdata[i];
    else if (pairs->pdata[i] != NULL && count <= COMPANIONS)
      paths[count++] = pairs->pdata[i];
  }
  if (paths[0] == NULL)
    return NULL;
  EspClassMap *known = recall_mask(source->cache, pairs, paths[0]);
  if (known != NULL)
    return known;
  g_autoptr(EspMaskReader) reader = esp_mask_reader_new(paths, &(EspLoading){0}, error);
  g_autoptr(EspImage) mask = reader != NULL ? esp_mask_reader_read(reader, paths[0], error) : NULL;
  return mask != NULL ? esp_class_map_from_labels(mask) : NULL;
}
