/* An .esb file around its tiles: the header, the table of pixels, the palette and the checksum. */
#pragma once

#include "image/esb/tile.h"
#include "image/raster.h"

#define ESP_ESB_MAGIC "\211ESB"
#define ESP_ESB_MAGIC_SIZE 4
#define ESP_ESB_MOST_KEYS 65536

typedef struct {
  const EspRaster *raster;
  gboolean predicted;
  /* Of guint64, or NULL: the pixels that occur, ascending, each with its first sample in the lowest
   * bits. The tiles then have one channel, whose levels index this. */
  GArray *keys;
} EspEsbLayout;

typedef struct {
  const guint8 *data;
  gsize size;
} EspEsbSpan;

typedef struct {
  EspEsbLayout layout;
  EspRaster *raster; /* still black */
  EspEsbSpan *tiles;
} EspEsbFile;

guint esp_esb_count_tiles(const EspEsbLayout *layout);

/* A tile with its place, size and kind, but without memory. */
EspEsbTile esp_esb_place_tile(const EspEsbLayout *layout, guint index);

/* The sample of a pixel that a tile's channel holds, where there are no keys. */
static inline guint esp_esb_sample_of_channel(const EspRaster *raster, guint channel) {
  return raster->channels >= 3 && channel < 2 ? 1 - channel : channel;
}

/* `tiles` holds a GByteArray for each. */
GBytes *esp_esb_join(const EspEsbLayout *layout, const GPtrArray *tiles);

/* Checks all but the tiles' contents. `file` must be zero, and must be cleared even on failure. */
gboolean esp_esb_split(const guint8 *data, gsize size, EspEsbFile *file, GError **error);
void esp_esb_file_clear(EspEsbFile *file);

void esp_esb_set_damaged(GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspEsbFile, esp_esb_file_clear)
