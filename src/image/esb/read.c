/* Reading .esb, the lossless bit-plane scan format, which src/codec/esb.c writes. */
#include <string.h>

#include "image/esb/layout.h"
#include "image/format.h"
#include "threads.h"

static gboolean recognise(const guint8 *data, gsize size) {
  return size >= ESP_ESB_MAGIC_SIZE && memcmp(data, ESP_ESB_MAGIC, ESP_ESB_MAGIC_SIZE) == 0;
}

static void store_sample(const EspEsbFile *file, const EspEsbTile *tile, guint sample) {
  /* A copy, which the compiler knows that no sample overwrites. */
  EspRaster raster = *file->raster;
  const guint64 *keys =
      file->layout.keys != NULL ? &g_array_index(file->layout.keys, guint64, 0) : NULL;
  const guint channel = keys != NULL ? 0 : esp_esb_sample_of_channel(&raster, sample);
  const int width = tile->width;
  for (int y = 0; y < tile->height; y++) {
    const guint16 *levels = tile->channels[channel].levels + y * tile->pitch;
    const gsize first = ((gsize)(tile->top + y) * raster.width + tile->left) * raster.channels;
    for (int x = 0; x < width; x++)
      esp_raster_set(&raster, first + (gsize)x * raster.channels + sample,
                     keys != NULL ? (guint)(keys[levels[x]] >> sample * raster.depth) : levels[x]);
  }
}

static gboolean read_tile(guint index, gpointer data) {
  const EspEsbFile *file = data;
  g_auto(EspEsbTile) tile = esp_esb_place_tile(&file->layout, index);
  esp_esb_tile_allocate(&tile);
  EspEsbCoder coder = esp_esb_start_reading(file->tiles[index].data, file->tiles[index].size);
  if (!esp_esb_tile_code(&tile, &coder))
    return FALSE;
  for (guint c = 0; tile.predicted && c < tile.channel_count; c++)
    esp_esb_tile_restore(&tile, c);
  for (guint sample = 0; sample < file->raster->channels; sample++)
    store_sample(file, &tile, sample);
  return TRUE;
}

static EspRaster *decode(const guint8 *data, gsize size, GError **error) {
  g_auto(EspEsbFile) file = {0};
  if (!esp_esb_split(data, size, &file, error))
    return NULL;
  if (!esp_share_out(read_tile, esp_esb_count_tiles(&file.layout), &file)) {
    esp_esb_set_damaged(error);
    return NULL;
  }
  return g_steal_pointer(&file.raster);
}

const EspFormat esp_format_esb = {
    .name = "ESB",
    .extensions = {"esb"},
    .deepest = 16,
    .alpha = TRUE,
    .holds = ESP_HOLDS_ANY_RASTER,
    .on_device = TRUE,
    .recognise = recognise,
    .decode = decode,
};
