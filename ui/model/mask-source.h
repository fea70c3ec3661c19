/* All that says what the images' pixels are, at one moment, for a worker thread to load: the mask
 * files, the invert switch, and the strokes, which lie over the files. */
#pragma once

#include "evolve/dataset.h"
#include "image/class-map.h"

/* What has been read for earlier sources. Reference-counted, and safe for any thread. */
typedef struct EspMaskCache EspMaskCache;

EspMaskCache *esp_mask_cache_new(void);
void esp_mask_cache_unref(EspMaskCache *cache);

typedef struct EspMaskSource EspMaskSource;

/* Copies its arguments. `masks` is a folder or NULL. `strokes` maps an image's path to the
 * EspClassMap that counts in place of its saved strokes. */
EspMaskSource *esp_mask_source_new(EspMaskCache *cache, const char *const *images,
                                   const char *masks, gboolean invert, GHashTable *strokes);
void esp_mask_source_free(EspMaskSource *source);

/* For the loads that follow: the most pixels to keep, in place of ESP_SAMPLE_PIXELS. */
void esp_mask_source_set_budget(EspMaskSource *source, guint64 pixels);

/* For the loads that follow: whom to tell how far a sample is. */
void esp_mask_source_watch(EspMaskSource *source, EspLoadingFunc func, gpointer user_data);

/* The images that have a mask or strokes; finding none is an error. Whatever has not changed since
 * the last load is the same EspImage again, and is not read anew. Over the budget, it is a
 * sample instead, which favours the strokes and is always read anew. */
EspDataset *esp_mask_source_load(const EspMaskSource *source, GCancellable *cancellable,
                                 GError **error);

/* The same with each example's objects. Over numbered objects, a stroke of the background erases,
 * and any other adds an object where there was none. */
EspDataset *esp_mask_source_load_objects(const EspMaskSource *source, GCancellable *cancellable,
                                         GError **error);

/* Writes all masks, with their strokes, as partial masks, into a folder that holds no images. */
gboolean esp_mask_source_export(const EspMaskSource *source, const char *folder, GError **error);

/* One image's mask file, not inverted; or NULL without an error if it has none. */
EspClassMap *esp_mask_source_read_mask(const EspMaskSource *source, const char *image,
                                       GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspMaskSource, esp_mask_source_free)
