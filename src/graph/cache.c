#include "graph/cache.h"

struct EspCache {
  EspPool *pool;
  GHashTable *entries; /* hash to EspEntry, which it owns */
  GQueue unheld;       /* longest unused first */
  guint64 budget;
};

EspCache *esp_cache_new(EspQueue *queue, guint64 budget, GError **error) {
  /* A CPU commits a buffer's pages as they are touched, and copies slowly. A GPU commits them all
   * at once, and copies quickly, so there the pool starts small. */
  const gboolean cpu = esp_device_get_geometry(esp_queue_get_device(queue))->group_width == 1;
  EspPool *pool = esp_pool_new(queue, cpu ? budget : budget / 32, error);
  if (pool == NULL)
    return NULL;
  EspCache *cache = g_new0(EspCache, 1);
  cache->pool = pool;
  cache->entries = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
  cache->budget = budget;
  return cache;
}

void esp_cache_free(EspCache *cache) {
  g_hash_table_unref(cache->entries);
  esp_pool_free(cache->pool);
  g_free(cache);
}

void esp_cache_set_budget(EspCache *cache, guint64 budget) {
  cache->budget = budget;
}

cl_mem esp_cache_get_buffer(const EspCache *cache) {
  return esp_pool_get_buffer(cache->pool);
}

EspEntry *esp_cache_find(const EspCache *cache, const EspStep *step) {
  return g_hash_table_lookup(cache->entries, &step->hash);
}

EspEntry *esp_cache_hold(EspCache *cache, const EspStep *step) {
  EspEntry *entry = esp_cache_find(cache, step);
  if (entry == NULL) {
    entry = g_new0(EspEntry, 1);
    entry->hash = step->hash;
    entry->transient = TRUE;
    entry->upload = step->kernel == NULL;
    entry->link.data = entry;
    g_hash_table_insert(cache->entries, &entry->hash, entry);
  } else if (entry->holds == 0) {
    g_queue_unlink(&cache->unheld, &entry->link);
  }
  entry->transient = entry->transient && step->transient;
  entry->holds++;
  return entry;
}

static void remove_entry(EspCache *cache, EspEntry *entry) {
  if (entry->block.words > 0)
    esp_pool_give_back(cache->pool, entry->block);
  g_hash_table_remove(cache->entries, &entry->hash);
}

static void evict(EspCache *cache, EspEntry *entry) {
  g_queue_unlink(&cache->unheld, &entry->link);
  remove_entry(cache, entry);
}

void esp_cache_release(EspCache *cache, EspEntry *entry) {
  if (--entry->holds > 0)
    return;
  if (entry->ready && !entry->transient)
    g_queue_push_tail_link(&cache->unheld, &entry->link);
  else
    remove_entry(cache, entry);
}

gboolean esp_cache_place(EspCache *cache, EspEntry *entry, guint64 words, GError **error) {
  while (cache->unheld.head != NULL && esp_pool_get_used(cache->pool) + words > cache->budget)
    evict(cache, cache->unheld.head->data);
  while (!esp_pool_take(cache->pool, words, &entry->block)) {
    if (cache->unheld.head != NULL && esp_pool_get_capacity(cache->pool) >= cache->budget)
      evict(cache, cache->unheld.head->data);
    else if (!esp_pool_grow(cache->pool, words, error))
      return FALSE;
  }
  return TRUE;
}

void esp_cache_drop(EspCache *cache, gboolean uploads) {
  for (GList *link = cache->unheld.head; link != NULL;) {
    EspEntry *entry = link->data;
    link = link->next;
    if (uploads || !entry->upload)
      evict(cache, entry);
  }
}
