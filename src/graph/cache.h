/* The results that lie on the device, by the hash of their step.
 *
 * A result that is held stays. The others are dropped, longest unused first, when room is needed.
 */
#pragma once

#include "device/pool.h"
#include "graph/plan.h"

typedef struct EspCache EspCache;

typedef struct {
  guint64 hash;
  EspBlock block; /* no words until it is placed */
  gboolean ready; /* computed, as far as later commands can tell */
  gboolean transient;
  gboolean upload;
  guint holds;
  guint level; /* for the runner: its place in the order of launches */
  GList link;  /* in the queue of results that nobody holds */
} EspEntry;

/* The cache borrows `queue`. The budget counts words. */
EspCache *esp_cache_new(EspQueue *queue, guint64 budget, GError **error);
void esp_cache_free(EspCache *cache);

void esp_cache_set_budget(EspCache *cache, guint64 budget);
cl_mem esp_cache_get_buffer(const EspCache *cache);

/* The entry for `step`, or NULL. */
EspEntry *esp_cache_find(const EspCache *cache, const EspStep *step);

/* Holds the entry for `step`, which is made if there is none. */
EspEntry *esp_cache_hold(EspCache *cache, const EspStep *step);

/* With its last hold, an entry that is transient or not ready is dropped. */
void esp_cache_release(EspCache *cache, EspEntry *entry);

/* Gives a held entry its block. */
gboolean esp_cache_place(EspCache *cache, EspEntry *entry, guint64 words, GError **error);

/* Drops what is not held, with or without the uploads. */
void esp_cache_drop(EspCache *cache, gboolean uploads);
