#include "device/pool.h"

#include <glib/gi18n-lib.h>
#include <sys/mman.h>

#include "device/status.h"
#include "errors.h"

#define WORD sizeof(guint32)
#define HUGE_PAGE ((gsize)2 << 20)

/* Smaller blocks come from the far end, so that they do not split the gaps that images need. */
#define SMALL_WORDS 4096

struct EspPool {
  EspQueue *queue;
  cl_mem buffer;
  guint64 capacity;
  guint64 used;
  GArray *gaps; /* of EspBlock, by offset; no two touch */
};

static guint64 align(guint64 words) {
  return (words + ESP_POOL_ALIGNMENT - 1) / ESP_POOL_ALIGNMENT * ESP_POOL_ALIGNMENT;
}

static void add_gap(EspPool *pool, EspBlock block) {
  guint low = 0;
  for (guint high = pool->gaps->len; low < high;) {
    const guint middle = (low + high) / 2;
    if (g_array_index(pool->gaps, EspBlock, middle).offset < block.offset)
      low = middle + 1;
    else
      high = middle;
  }
  if (low < pool->gaps->len) {
    const EspBlock after = g_array_index(pool->gaps, EspBlock, low);
    if (block.offset + block.words == after.offset) {
      block.words += after.words;
      g_array_remove_index(pool->gaps, low);
    }
  }
  EspBlock *before = low > 0 ? &g_array_index(pool->gaps, EspBlock, low - 1) : NULL;
  if (before != NULL && before->offset + before->words == block.offset)
    before->words += block.words;
  else
    g_array_insert_val(pool->gaps, low, block);
}

EspPool *esp_pool_new(EspQueue *queue, guint64 words, GError **error) {
  g_autoptr(EspPool) pool = g_new0(EspPool, 1);
  pool->queue = queue;
  pool->gaps = g_array_new(FALSE, FALSE, sizeof(EspBlock));
  return esp_pool_grow(pool, words, error) ? g_steal_pointer(&pool) : NULL;
}

void esp_pool_free(EspPool *pool) {
  g_clear_pointer(&pool->buffer, clReleaseMemObject);
  g_array_unref(pool->gaps);
  g_free(pool);
}

cl_mem esp_pool_get_buffer(const EspPool *pool) {
  return pool->buffer;
}

guint64 esp_pool_get_capacity(const EspPool *pool) {
  return pool->capacity;
}

guint64 esp_pool_get_used(const EspPool *pool) {
  return pool->used;
}

gboolean esp_pool_take(EspPool *pool, guint64 words, EspBlock *block) {
  words = align(words);
  const gboolean small = words < SMALL_WORDS;
  for (guint i = 0; i < pool->gaps->len; i++) {
    const guint index = small ? pool->gaps->len - 1 - i : i;
    EspBlock *gap = &g_array_index(pool->gaps, EspBlock, index);
    if (gap->words < words)
      continue;
    gap->words -= (guint32)words;
    *block = (EspBlock){small ? gap->offset + gap->words : gap->offset, (guint32)words};
    if (!small)
      gap->offset += block->words;
    if (gap->words == 0)
      g_array_remove_index(pool->gaps, index);
    pool->used += words;
    return TRUE;
  }
  return FALSE;
}

void esp_pool_give_back(EspPool *pool, EspBlock block) {
  pool->used -= block.words;
  add_gap(pool, block);
}

/* On a CPU, the first touch of a result's memory costs several times as much as a point operator.
 * Huge pages make it cheap. It is only advice, so failures do not matter. */
static void advise_huge_pages(const EspPool *pool, cl_mem buffer, gsize bytes) {
#ifdef MADV_HUGEPAGE
  cl_command_queue queue = esp_queue_get_handle(pool->queue);
  char *memory = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                    bytes, 0, NULL, NULL, NULL);
  if (memory == NULL)
    return;
  const gsize skipped = HUGE_PAGE - (guintptr)memory % HUGE_PAGE;
  if (bytes > skipped)
    madvise(memory + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
  clEnqueueUnmapMemObject(queue, buffer, memory, 0, NULL, NULL);
#endif
}

gboolean esp_pool_grow(EspPool *pool, guint64 words, GError **error) {
  const EspDevice *device = esp_queue_get_device(pool->queue);
  const EspDeviceInfo *info = esp_device_get_info(device);
  const guint64 limit =
      MIN(info->largest_buffer / WORD, G_MAXUINT32) / ESP_POOL_ALIGNMENT * ESP_POOL_ALIGNMENT;
  if (pool->capacity + align(words) > limit) {
    g_autofree char *size = g_format_size_full(limit * WORD, G_FORMAT_SIZE_IEC_UNITS);
    g_set_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                _("This needs more than the %s that %s can hold at once. Use fewer or smaller "
                  "images, or another device."),
                size, info->name);
    return FALSE;
  }
  const guint64 capacity = MIN(pool->capacity + MAX(pool->capacity, align(words)), limit);

  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(esp_device_get_context(device), CL_MEM_READ_WRITE, capacity * WORD,
                                 NULL, &status);
  if (!esp_cl_check(status, "clCreateBuffer", error))
    return FALSE;
  if (info->type == ESP_DEVICE_CPU)
    advise_huge_pages(pool, buffer, capacity * WORD);
  if (pool->used > 0)
    status = clEnqueueCopyBuffer(esp_queue_get_handle(pool->queue), pool->buffer, buffer, 0, 0,
                                 pool->capacity * WORD, 0, NULL, NULL);
  if (!esp_cl_check(status, "clEnqueueCopyBuffer", error)) {
    clReleaseMemObject(buffer);
    return FALSE;
  }
  g_clear_pointer(&pool->buffer, clReleaseMemObject);
  pool->buffer = buffer;
  add_gap(pool, (EspBlock){(guint32)pool->capacity, (guint32)(capacity - pool->capacity)});
  pool->capacity = capacity;
  return TRUE;
}
