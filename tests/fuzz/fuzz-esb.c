/* ESB. The checksum would stop every mutation at the door, so each input is given the right one.
 * An input that is not ESB goes straight to the scan, as a tile's size and kind and its bytes. */
#include <string.h>
#include <zlib.h>

#include "fuzz.h"
#include "image/esb/tile.h"
#include "image/format.h"

#define HEAD 5

static void read_tile(const guint8 *data, gsize size) {
  g_auto(EspEsbTile) tile = {.width = 1 + data[0] % 40,
                             .height = 1 + data[1] % 40,
                             .limit = data[2] << 8 | data[3],
                             .predicted = data[4] % 2,
                             .channel_count = data[4] % 2 ? 1 + data[4] / 2 % 4 : 1};
  esp_esb_tile_allocate(&tile);
  EspEsbCoder coder = esp_esb_start_reading(data + HEAD, size - HEAD);
  esp_esb_tile_code(&tile, &coder);
  for (guint c = 0; c < tile.channel_count; c++) {
    if (tile.predicted)
      esp_esb_tile_restore(&tile, c);
    for (gssize i = 0; i < tile.height * tile.pitch; i++)
      g_assert_cmpuint(tile.channels[c].levels[i], <=, tile.limit);
  }
}

gboolean esp_fuzz(const guint8 *data, gsize size) {
  if (!esp_format_esb.recognise(data, size)) {
    if (size >= HEAD)
      read_tile(data, size);
    return FALSE;
  }
  g_autofree guint8 *mended = g_memdup2(data, size);
  const guint32 checksum = GUINT32_TO_LE((guint32)crc32_z(0, data, size - sizeof checksum));
  memcpy(mended + size - sizeof checksum, &checksum, sizeof checksum);
  g_autoptr(GError) error = NULL;
  g_autoptr(EspRaster) raster = esp_format_esb.decode(mended, size, &error);
  if (!esp_fuzz_check_outcome(raster, error))
    return FALSE;
  for (gsize i = 0; i < esp_raster_area(raster) * raster->channels; i++)
    g_assert_cmpuint(esp_raster_get(raster, i), <=, raster->maximum);
  esp_fuzz_check_raster(raster);
  return TRUE;
}
