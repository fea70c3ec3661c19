#include "graph/store.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "graph/batch.h"

#define WORD sizeof(guint32)
#define PARCEL_WORDS (1U << 18) /* of rows on their way, so that they stay in the host's cache */

static const EspKernel copy_kernel = {"graph/basics.cl", "copy_part"};

struct EspStore {
  EspQueue *queue;
  EspPool *pool;
  EspBatch *batch;
  guint64 room;
  guint64 reserved;
  GQueue idle; /* bands on the device without a view, longest unused first */
  GArray *parcel;
};

EspStore *esp_store_new(EspDevice *device, guint64 room, GError **error) {
  EspStore *store = g_new0(EspStore, 1);
  store->room = room;
  store->parcel = g_array_new(FALSE, FALSE, WORD);
  store->queue = esp_queue_new(device, error);
  store->pool = store->queue != NULL ? esp_pool_new(store->queue, room, error) : NULL;
  if (store->pool == NULL) {
    esp_store_free(store);
    return NULL;
  }
  store->batch = esp_batch_new(store->queue);
  return store;
}

void esp_store_free(EspStore *store) {
  g_clear_pointer(&store->batch, esp_batch_free);
  g_clear_pointer(&store->pool, esp_pool_free);
  g_clear_pointer(&store->queue, esp_queue_free);
  g_array_unref(store->parcel);
  g_free(store);
}

static gboolean refuse(const EspStore *store, guint64 words, GError **error) {
  g_autofree char *needed = g_format_size_full(words * WORD, G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *room = g_format_size_full(store->room * WORD, G_FORMAT_SIZE_IEC_UNITS);
  g_set_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
              _("Even in tiles it needs %s at once, and %s has %s for them. Use a smaller window, "
                "a narrower image or another device."),
              needed, esp_device_get_info(esp_queue_get_device(store->queue))->name, room);
  return FALSE;
}

/* `counted` of the words count against the room. */
static gboolean take(EspStore *store, guint64 words, guint64 counted, EspBlock *block,
                     GError **error) {
  for (;;) {
    const guint64 needed = esp_pool_get_used(store->pool) - store->reserved + counted;
    if (needed <= store->room && esp_pool_take(store->pool, words, block))
      return TRUE;
    if (store->idle.head == NULL && needed > store->room)
      return refuse(store, needed, error);
    if (store->idle.head != NULL ? !esp_store_save(store, store->idle.head->data, error)
                                 : !esp_pool_grow(store->pool, words, error))
      return FALSE;
  }
}

gboolean esp_store_reserve(EspStore *store, guint64 words, EspBlock *block, GError **error) {
  if (!take(store, words, 0, block, error))
    return FALSE;
  store->reserved += block->words;
  return TRUE;
}

gboolean esp_store_read(EspStore *store, guint32 offset, gsize words, void *destination,
                        GError **error) {
  const EspRows rows = {esp_pool_get_buffer(store->pool), offset, words, 1, words};
  return esp_queue_read(store->queue, rows, destination, error);
}

gboolean esp_store_launch(EspStore *store, const EspStep *step, EspJob job, GError **error) {
  guint64 launches = 0;
  esp_batch_add(store->batch, step, job, 0);
  return esp_batch_submit(store->batch, esp_pool_get_buffer(store->pool), &launches, error);
}

gboolean esp_store_clear(EspStore *store, guint32 offset, guint32 words, GError **error) {
  return esp_store_launch(store, &esp_clear_step, (EspJob){.output = offset, .output_words = words},
                          error);
}

gboolean esp_store_finish(EspStore *store, GError **error) {
  return esp_queue_finish(store->queue, error);
}

EspBanded *esp_banded_new(EspFrame frame, guint planes, guint rows) {
  EspBanded *banded = g_new(EspBanded, 1);
  const guint count = (frame.height + rows - 1) / rows;
  *banded = (EspBanded){frame,
                        planes,
                        rows,
                        count,
                        g_new0(EspBand, count),
                        esp_shelf_new(frame.width, frame.height * planes)};
  for (guint i = 0; i < count; i++)
    banded->bands[i] = (EspBand){banded, .link = {&banded->bands[i]}};
  return banded;
}

void esp_banded_free(EspBanded *banded) {
  esp_shelf_free(banded->shelf);
  g_free(banded->bands);
  g_free(banded);
}

EspRect esp_banded_get_rect(const EspBanded *banded, guint index) {
  return (EspRect){0, (int)(index * banded->rows), (int)banded->frame.width,
                   (int)MIN((index + 1) * banded->rows, banded->frame.height)};
}

static EspView view_band(EspBand *band) {
  const EspBanded *banded = band->owner;
  return (EspView){esp_banded_get_rect(banded, (guint)(band - banded->bands)), band->block,
                   banded->frame.pitch, band};
}

/* Rows of the shelf from `first` on, from column `left`, to the device or else from it. */
static gboolean move_rows(EspStore *store, EspShelf *shelf, guint first, guint left, EspRows rows,
                          gboolean to_device, GError **error) {
  g_array_set_size(store->parcel, (guint)(rows.width * rows.height));
  guint32 *parcel = &g_array_index(store->parcel, guint32, 0);
  for (guint y = 0; to_device && y < rows.height; y++)
    esp_shelf_get(shelf, first + y, left, left + (guint)rows.width, parcel + y * rows.width);
  if (to_device)
    return esp_queue_write(store->queue, rows, parcel, error);
  if (!esp_queue_read(store->queue, rows, parcel, error))
    return FALSE;
  for (guint y = 0; y < rows.height; y++)
    esp_shelf_put(shelf, first + y, parcel + y * rows.width);
  return TRUE;
}

/* Moves the view's share of the rows of `part` between it and the shelf. */
static gboolean transfer(EspStore *store, EspBanded *banded, const EspView *view, EspRect part,
                         gboolean to_device, GError **error) {
  const gsize width = (gsize)(view->rect.right - view->rect.left);
  const gboolean direct =
      width == banded->frame.width && esp_shelf_locate(banded->shelf, 0) != NULL;
  const int stride = direct ? part.bottom : (int)MAX(PARCEL_WORDS / width, 1);
  gboolean ok = TRUE;
  for (guint plane = 0; plane < banded->planes; plane++) {
    for (int y = part.top; ok && y < part.bottom; y += stride) {
      const guint first = plane * banded->frame.height + (guint)y;
      const EspRows rows = {esp_pool_get_buffer(store->pool),
                            view->block.offset + (gsize)plane * esp_view_get_plane_words(view) +
                                (gsize)(y - view->rect.top) * view->pitch,
                            width, (gsize)MIN(stride, part.bottom - y), view->pitch};
      if (!direct)
        ok = move_rows(store, banded->shelf, first, (guint)view->rect.left, rows, to_device, error);
      else if (to_device)
        ok = esp_queue_write(store->queue, rows, esp_shelf_locate(banded->shelf, first), error);
      else
        ok = esp_queue_read(store->queue, rows, esp_shelf_locate(banded->shelf, first), error);
    }
  }
  return ok;
}

gboolean esp_store_write_back(EspStore *store, EspBanded *banded, const EspView *view, EspRect part,
                              GError **error) {
  return transfer(store, banded, view, part, FALSE, error);
}

static void leave_device(EspStore *store, EspBand *band) {
  if (band->block.words == 0)
    return;
  g_queue_unlink(&store->idle, &band->link);
  esp_pool_give_back(store->pool, band->block);
  band->block = (EspBlock){0};
}

gboolean esp_store_save(EspStore *store, EspBand *band, GError **error) {
  const EspView view = view_band(band);
  if (!band->saved && !transfer(store, band->owner, &view, view.rect, FALSE, error))
    return FALSE;
  band->saved = TRUE;
  leave_device(store, band);
  return TRUE;
}

void esp_store_drop(EspStore *store, EspBand *band) {
  const EspBanded *banded = band->owner;
  const EspRect rect = view_band(band).rect;
  for (guint plane = 0; band->saved && plane < banded->planes; plane++)
    for (int y = rect.top; y < rect.bottom; y++)
      esp_shelf_drop(banded->shelf, plane * banded->frame.height + (guint)y);
  band->saved = FALSE;
  leave_device(store, band);
}

gboolean esp_store_create(EspStore *store, EspBanded *banded, guint index, guint planes,
                          EspView *view, GError **error) {
  EspBand *band = &banded->bands[index];
  const EspView empty = view_band(band);
  const guint64 words = (guint64)planes * esp_view_get_plane_words(&empty);
  if (!take(store, words, words, &band->block, error))
    return FALSE;
  band->views++;
  *view = view_band(band);
  return TRUE;
}

static gboolean copy_on_device(EspStore *store, EspBand *band, const EspView *view, EspRect part,
                               GError **error) {
  const EspView from = view_band(band);
  EspFrame frame = band->owner->frame;
  const EspStep step = {&copy_kernel, .table = (guint32[]){from.pitch, view->pitch},
                        .table_length = 2, .shape = &(EspShape){1, &frame}};
  gboolean ok = TRUE;
  for (guint plane = 0; ok && plane < band->owner->planes; plane++) {
    const EspJob job = {.output = view->block.offset + plane * esp_view_get_plane_words(view),
                        .inputs = {from.block.offset + plane * esp_view_get_plane_words(&from)},
                        .part = part,
                        .output_skip = esp_view_get_skip(view),
                        .input_skips = {esp_view_get_skip(&from)}};
    ok = esp_store_launch(store, &step, job, error);
  }
  return ok;
}

gboolean esp_store_copy(EspStore *store, EspBanded *banded, EspRect rect, guint planes,
                        EspView *view, GError **error) {
  rect.left -= rect.left % ESP_POOL_ALIGNMENT;
  const guint width = (guint)(rect.right - rect.left);
  EspView copy = {rect, .pitch = width == banded->frame.width
                                     ? banded->frame.pitch
                                     : width + -width % ESP_POOL_ALIGNMENT};
  const guint64 words = (guint64)planes * esp_view_get_plane_words(&copy);
  if (!take(store, words, words, &copy.block, error))
    return FALSE;
  *view = copy;
  gboolean ok = TRUE;
  for (EspRect part = rect; ok && part.top < rect.bottom; part.top = part.bottom) {
    const guint index = (guint)part.top / banded->rows;
    EspBand *band = &banded->bands[index];
    part.bottom = MIN(esp_banded_get_rect(banded, index).bottom, rect.bottom);
    ok = band->block.words > 0 ? copy_on_device(store, band, view, part, error)
                               : transfer(store, banded, view, part, TRUE, error);
  }
  return ok;
}

gboolean esp_store_open(EspStore *store, EspBanded *banded, EspRect rect, EspView *view,
                        GError **error) {
  const guint index = (guint)rect.top / banded->rows;
  EspBand *band = &banded->bands[index];
  if (rect.bottom > esp_banded_get_rect(banded, index).bottom)
    return esp_store_copy(store, banded, rect, banded->planes, view, error);
  if (band->block.words == 0)
    return esp_store_create(store, banded, index, banded->planes, view, error) &&
           transfer(store, banded, view, view->rect, TRUE, error);
  if (band->views++ == 0)
    g_queue_unlink(&store->idle, &band->link);
  *view = view_band(band);
  return TRUE;
}

void esp_store_close(EspStore *store, EspView *view) {
  if (view->band == NULL && view->block.words > 0)
    esp_pool_give_back(store->pool, view->block);
  if (view->band != NULL && --view->band->views == 0)
    g_queue_push_tail_link(&store->idle, &view->band->link);
  *view = (EspView){0};
}
