#include "codec/esb.h"

#include <glib/gi18n-lib.h>

#include "codec/esb-weights.h"
#include "errors.h"
#include "image/esb/layout.h"
#include "ops/planes.h"
#include "threads.h"

#define BATCH_SYMBOLS (1 << 23) /* that go to the device together, or a tile's more */
#define SLOT_BITS 18

/* The pixels that occur in a raster, in a hash table. */
typedef struct {
  guint64 keys[1 << SLOT_BITS];
  guint32 ranks[1 << SLOT_BITS]; /* from 1; 0 in a free slot */
  GArray *sorted;                /* NULL if there are too many */
  gsize changes;                 /* from one pixel to the next */
} Census;

/* Tiles that are worked on together. */
typedef struct {
  const EspEsbLayout *layout;
  const Census *census;
  GCancellable *cancellable;
  GArray *tiles;
  GPtrArray *coded; /* a GByteArray for each tile of the file */
  guint first;
} Batch;

static inline guint64 read_key(const EspRaster *raster, gsize pixel) {
  guint64 key = 0;
  for (guint c = raster->channels; c-- > 0;)
    key = key << raster->depth | esp_raster_get(raster, pixel * raster->channels + c);
  return key;
}

static inline gsize find_slot(const Census *census, guint64 key) {
  gsize slot = key * 0x9e3779b97f4a7c15U >> (64 - SLOT_BITS);
  while (census->ranks[slot] != 0 && census->keys[slot] != key)
    slot = (slot + 1) % G_N_ELEMENTS(census->keys);
  return slot;
}

static int compare_keys(gconstpointer a, gconstpointer b) {
  return (*(const guint64 *)a > *(const guint64 *)b) - (*(const guint64 *)a < *(const guint64 *)b);
}

static void census_free(Census *census) {
  g_clear_pointer(&census->sorted, g_array_unref);
  g_free(census);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Census, census_free)

static Census *take_census(const EspRaster *raster) {
  Census *census = g_new0(Census, 1);
  g_autoptr(GArray) keys = g_array_new(FALSE, FALSE, sizeof(guint64));
  guint64 previous = ~read_key(raster, 0);
  for (gsize i = 0; i < esp_raster_area(raster); i++) {
    const guint64 key = read_key(raster, i);
    if (key == previous)
      continue;
    previous = key;
    census->changes++;
    const gsize slot = find_slot(census, key);
    if (census->ranks[slot] != 0)
      continue;
    if (keys->len == ESP_ESB_MOST_KEYS)
      return census;
    census->keys[slot] = key;
    census->ranks[slot] = 1;
    g_array_append_val(keys, key);
  }
  g_array_sort(keys, compare_keys);
  for (guint i = 0; i < keys->len; i++)
    census->ranks[find_slot(census, g_array_index(keys, guint64, i))] = i + 1;
  census->sorted = g_steal_pointer(&keys);
  return census;
}

static void fill_row(const Batch *batch, const EspEsbTile *tile, guint channel, int y) {
  const EspRaster *raster = batch->layout->raster;
  const gsize first = (gsize)(tile->top + y) * raster->width + tile->left;
  guint16 *levels = tile->channels[channel].levels + y * tile->pitch;
  if (batch->layout->keys == NULL) {
    const guint sample = esp_esb_sample_of_channel(raster, channel);
    for (int x = 0; x < tile->width; x++)
      levels[x] = (guint16)esp_raster_get(raster, (first + x) * raster->channels + sample);
    return;
  }
  for (int x = 0; x < tile->width; x++)
    levels[x] =
        (guint16)(batch->census->ranks[find_slot(batch->census, read_key(raster, first + x))] - 1);
}

static gboolean prepare_tile(guint index, gpointer data) {
  const Batch *batch = data;
  EspEsbTile *tile = &g_array_index(batch->tiles, EspEsbTile, index);
  esp_esb_tile_allocate(tile);
  for (guint c = 0; c < tile->channel_count; c++) {
    for (int y = 0; y < tile->height; y++)
      fill_row(batch, tile, c, y);
    if (tile->predicted) {
      esp_esb_fit_weights(tile, c);
      esp_esb_tile_predict(tile, c);
    }
  }
  return !g_cancellable_is_cancelled(batch->cancellable);
}

/* Whether in every direction a one is followed by a zero as often as by a one, to within 1%. */
static gboolean is_noise(const EspTransitions *counts, guint64 area) {
  for (guint d = 0; d < ESP_DIRECTIONS; d++) {
    const gint64 excess = (gint64)counts->to_one[d] - counts->to_zero[d];
    const gint64 ones = (gint64)counts->to_one[d] + counts->to_zero[d];
    if (ABS(excess) * 100 > ones || ABS(2 * ones - (gint64)area) * 25 > (gint64)area)
      return FALSE;
  }
  return TRUE;
}

static EspEsbScan choose_scan(const EspTransitions *counts, const EspEsbTile *tile) {
  const guint64 area = (guint64)tile->width * tile->height;
  guint64 changes[4];
  guint64 total = 0;
  for (guint axis = 0; axis < 4; axis++) {
    changes[axis] = (guint64)counts->to_zero[axis] + counts->to_zero[axis + 4];
    total += changes[axis] + counts->to_one[axis];
  }
  /* A lone pixel has no transitions, whatever it is. */
  if (area == 1)
    return ESP_ESB_SCAN_NOISE;
  if (total == 0)
    return ESP_ESB_SCAN_EMPTY;
  /* The patterns of a mask can have the counts of noise, and are worth modelling. */
  if (tile->predicted && is_noise(counts, area))
    return ESP_ESB_SCAN_NOISE;
  /* Contexts see most of the lines before, so lines should cross the plane's grain. */
  const gboolean columns = changes[2] > changes[0];
  const gboolean mirrored = changes[1] > changes[3];
  return ESP_ESB_SCAN_ROWS + 2 * columns + mirrored;
}

static void append_symbols(EspStack *stack, const EspEsbTile *tile, guint channel) {
  g_autoptr(EspImage) image = esp_image_new(tile->width, tile->height, 1);
  for (gssize y = 0; y < tile->height; y++)
    for (int x = 0; x < tile->width; x++)
      image->pixels[y * tile->width + x] = tile->channels[channel].symbols[y * tile->pitch + x];
  esp_stack_append(stack, image);
}

static gboolean choose_scans(EspRunner *runner, const Batch *batch, GError **error) {
  EspEsbTile *tiles = &g_array_index(batch->tiles, EspEsbTile, 0);
  const guint depth = tiles->limit > G_MAXUINT8 ? 16 : 8;
  g_autoptr(EspStack) stack = esp_stack_new();
  for (guint i = 0; i < batch->tiles->len; i++)
    for (guint c = 0; c < tiles->channel_count; c++)
      append_symbols(stack, &tiles[i], c);
  g_autoptr(EspPlan) plan = esp_plan_new();
  const EspStep *packed =
      esp_step_pack_planes(plan, esp_plan_upload(plan, stack, 0), 1, depth, FALSE);
  const EspStep *step = esp_step_transitions(plan, &packed, 1);
  g_autofree EspTransitions *counts = g_malloc_n(esp_step_words(step), sizeof(guint32));
  if (!esp_runner_fetch(runner, &step, 1, (void *[]){counts}, batch->cancellable, error))
    return FALSE;
  const EspTransitions *next = counts;
  for (guint i = 0; i < batch->tiles->len; i++)
    for (guint c = 0; c < tiles->channel_count; c++)
      for (guint plane = 0; plane < depth; plane++)
        tiles[i].channels[c].scans[plane] = choose_scan(next++, &tiles[i]);
  return TRUE;
}

static gboolean write_tile(guint index, gpointer data) {
  const Batch *batch = data;
  EspEsbCoder coder = esp_esb_start_writing(batch->coded->pdata[batch->first + index]);
  esp_esb_tile_code(&g_array_index(batch->tiles, EspEsbTile, index), &coder);
  esp_esb_finish_writing(&coder);
  return !g_cancellable_is_cancelled(batch->cancellable);
}

/* Only a cancellation stops the work on tiles. */
static gboolean work_on_tiles(gboolean (*work)(guint, gpointer), Batch *batch, GError **error) {
  esp_share_out(work, batch->tiles->len, batch);
  return !g_cancellable_set_error_if_cancelled(batch->cancellable, error);
}

static GBytes *encode_as(EspRunner *runner, const EspEsbLayout *layout, const Census *census,
                         GCancellable *cancellable, GError **error) {
  const guint count = esp_esb_count_tiles(layout);
  g_autoptr(GPtrArray) coded = g_ptr_array_new_with_free_func((GDestroyNotify)g_byte_array_unref);
  guint64 size = 0;
  while (coded->len < count) {
    g_autoptr(GArray) tiles = g_array_new(FALSE, FALSE, sizeof(EspEsbTile));
    g_array_set_clear_func(tiles, (GDestroyNotify)esp_esb_tile_clear);
    Batch batch = {layout, census, cancellable, tiles, coded, coded->len};
    for (gsize symbols = 0; coded->len < count && symbols < BATCH_SYMBOLS;) {
      const EspEsbTile tile = esp_esb_place_tile(layout, coded->len);
      symbols += (gsize)MAX(tile.width, 16) * tile.height * tile.channel_count;
      g_array_append_val(tiles, tile);
      g_ptr_array_add(coded, g_byte_array_new());
    }
    if (!work_on_tiles(prepare_tile, &batch, error) || !choose_scans(runner, &batch, error) ||
        !work_on_tiles(write_tile, &batch, error))
      return NULL;
    for (guint i = batch.first; i < coded->len; i++)
      size += ((const GByteArray *)coded->pdata[i])->len;
    if (size > G_MAXINT32) {
      g_set_error_literal(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                          _("The ESB file would be over 2 GiB; use TIFF"));
      return NULL;
    }
  }
  return esp_esb_join(layout, coded);
}

static gboolean check_raster(const EspRaster *raster, GError **error) {
  if (raster->depth > 16) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                        _("ESB holds whole numbers of up to 16 bits; use TIFF for floats"));
    return FALSE;
  }
  const gboolean is_full = raster->maximum == (1U << raster->depth) - 1;
  for (gsize i = 0; !is_full && i < esp_raster_area(raster) * raster->channels; i++) {
    if (esp_raster_get(raster, i) > raster->maximum) {
      g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                  _("The image has a sample of %u, above its maximum of %u"),
                  esp_raster_get(raster, i), raster->maximum);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean are_greys(const EspRaster *raster, const GArray *keys) {
  const guint64 two_samples = ((guint64)1 << 2 * raster->depth) - 1;
  for (guint i = 0; raster->channels >= 3 && i < keys->len; i++) {
    const guint64 key = g_array_index(keys, guint64, i);
    if (((key ^ key >> raster->depth) & two_samples) != 0)
      return FALSE;
  }
  return TRUE;
}

/* Regions of one value are coded by their outlines, and shades by prediction. What lies between is
 * coded both ways. */
GBytes *esp_esb_encode(EspRunner *runner, const EspRaster *raster, GCancellable *cancellable,
                       GError **error) {
  if (!check_raster(raster, error))
    return NULL;
  g_autoptr(Census) census = take_census(raster);
  GArray *keys = census->sorted;
  const gsize area = esp_raster_area(raster);
  const gboolean is_flat =
      keys != NULL && (keys->len <= 4 || (keys->len <= 32 && census->changes < area / 16));
  const gboolean is_shaded = keys == NULL || (raster->palette == NULL &&
                                              keys->len > (are_greys(raster, keys) ? 64 : 256) &&
                                              census->changes > area / 3);
  g_autoptr(GBytes) plain = NULL;
  if (!is_shaded) {
    plain = encode_as(runner, &(EspEsbLayout){raster, FALSE, keys}, census, cancellable, error);
    if (plain == NULL || is_flat)
      return g_steal_pointer(&plain);
  }
  /* Numbering the greys that occur closes the gaps that scaling has left between them. */
  const gboolean is_sparse =
      keys != NULL && raster->channels == 1 && keys->len < area / 64 &&
      g_array_index(keys, guint64, keys->len - 1) - g_array_index(keys, guint64, 0) >
          keys->len * 9 / 8;
  g_autoptr(GBytes) predicted = encode_as(
      runner, &(EspEsbLayout){raster, TRUE, is_sparse ? keys : NULL}, census, cancellable, error);
  if (predicted != NULL && plain != NULL && g_bytes_get_size(plain) <= g_bytes_get_size(predicted))
    return g_steal_pointer(&plain);
  return g_steal_pointer(&predicted);
}
