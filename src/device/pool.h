/* The buffer pool: blocks of one large device buffer.
 *
 * A kernel can reach only the buffers among its arguments. With every result in one buffer, a job
 * names its data by offsets, and one launch can serve hundreds of jobs. Sizes and offsets count
 * words of four bytes. */
#pragma once

#include "device/queue.h"

#define ESP_POOL_ALIGNMENT 16 /* words: the widest vector */

typedef struct EspPool EspPool;

typedef struct {
  guint32 offset;
  guint32 words;
} EspBlock;

/* The pool borrows `queue`. */
EspPool *esp_pool_new(EspQueue *queue, guint64 words, GError **error);
void esp_pool_free(EspPool *pool);

/* Changes when the pool grows. */
cl_mem esp_pool_get_buffer(const EspPool *pool);
guint64 esp_pool_get_capacity(const EspPool *pool);
guint64 esp_pool_get_used(const EspPool *pool);

/* Finds an aligned block, unless the pool has no gap that large. */
gboolean esp_pool_take(EspPool *pool, guint64 words, EspBlock *block);
void esp_pool_give_back(EspPool *pool, EspBlock block);

/* Moves to a larger buffer with a gap of `words`. Blocks keep their offsets and contents. */
gboolean esp_pool_grow(EspPool *pool, guint64 words, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspPool, esp_pool_free)
