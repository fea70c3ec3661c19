#include "codec/jpeg2000.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "codec/markers.h"
#include "codec/packets.h"
#include "codec/rate.h"
#include "codec/tier1.h"
#include "errors.h"

/* A larger picture is cut into tiles. A longer side would need several precincts. */
#define MOST_WHOLE_PIXELS (1U << 25)
#define LONGEST_WHOLE_SIDE 32768
#define TILE_SIDE 2048 /* the least at which every level starts at a block's corner */
#define MOST_TILES 65535
#define LEAST_PAYLOAD 16 /* bytes of a tile, beyond its empty packets */

static gboolean check_request(const EspRaster *raster, double ratio, GError **error) {
  if (raster->depth > 16 || raster->palette != NULL ||
      (raster->maximum & (raster->maximum + 1)) != 0)
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                        _("JPEG 2000 holds whole numbers of up to 16 bits"));
  else if (ratio != 0 && !(ratio > 1 && isfinite(ratio)))
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE, _("The ratio must be above 1"));
  else if (MAX(raster->width, raster->height) > MOST_TILES * TILE_SIDE / 8)
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                        _("The image is too long for the tiles of JPEG 2000; use TIFF"));
  else
    return TRUE;
  return FALSE;
}

/* What is left of the file's bytes for the tiles to come, and their pixels. */
typedef struct {
  double spare; /* beyond the least that each needs */
  double least;
  double pixels;
} Budget;

static gboolean make_budget(const EspCoding *coding, double ratio, gsize used, Budget *budget,
                            GError **error) {
  const EspRaster *raster = coding->raster;
  const double pixels = (double)esp_raster_area(raster);
  const double raw = pixels * raster->channels * coding->precision / 8;
  const double least = (coding->levels + 1) * raster->channels + LEAST_PAYLOAD;
  const double needed = (double)used + ESP_ENDING_SIZE +
                        esp_coding_count_tiles(coding) * (ESP_TILE_HEADER_SIZE + least);
  *budget = (Budget){ratio > 0 ? floor(raw / ratio) - needed : 0, least, pixels};
  if (budget->spare < 0)
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                _("At that ratio the file could have %.0f bytes, but even its headers take %.0f; "
                  "choose a lower ratio, or lossless"),
                floor(raw / ratio), needed);
  return budget->spare >= 0;
}

static gboolean put_tile(EspRunner *runner, const EspCoding *coding, guint index, Budget *budget,
                         GString *file, GCancellable *cancellable, GError **error) {
  g_auto(EspJpegTile) tile = esp_jpeg_tile_new(coding, index);
  g_autoptr(EspTier1) tier1 = esp_tier1_run(runner, coding, &tile, cancellable, error);
  if (tier1 == NULL)
    return FALSE;
  const double pixels = (double)tile.width * tile.height;
  if (coding->reversible)
    esp_rate_keep_all(&tile);
  else
    esp_rate_fit(&tile, (gsize)(budget->least + budget->spare * (pixels / budget->pixels)));
  if (!esp_tier1_fetch(tier1, error))
    return FALSE;
  const gsize size = esp_packets_measure(&tile);
  budget->spare -= (double)size - budget->least;
  budget->pixels -= pixels;
  /* One allocation, rather than a copy at every doubling. */
  const gsize length = file->len;
  g_string_truncate(g_string_set_size(file, length + ESP_TILE_HEADER_SIZE + size + ESP_ENDING_SIZE),
                    length);
  esp_markers_put_tile(index, size, file);
  esp_packets_write(&tile, file);
  return TRUE;
}

static GBytes *encode(EspRunner *runner, const EspRaster *raster, const EspJpeg2000Options *options,
                      guint tile_side, GCancellable *cancellable, GError **error) {
  const EspCoding coding = esp_coding_new(raster, options->ratio, tile_side);
  g_autoptr(GString) file = g_string_new(NULL);
  if (!options->bare)
    esp_markers_put_boxes(&coding, file);
  const gsize start = file->len;
  esp_markers_put_main(&coding, file);
  Budget budget;
  if (!make_budget(&coding, options->ratio, file->len, &budget, error))
    return NULL;
  for (guint i = 0; i < esp_coding_count_tiles(&coding); i++) {
    const gboolean ok = put_tile(runner, &coding, i, &budget, file, cancellable, error);
    if (tile_side > 0)
      esp_runner_forget(runner, TRUE);
    if (!ok)
      return NULL;
  }
  esp_markers_end(start, file);
  return g_string_free_to_bytes(g_steal_pointer(&file));
}

GBytes *esp_jpeg2000_encode(EspRunner *runner, const EspRaster *raster,
                            const EspJpeg2000Options *options, GCancellable *cancellable,
                            GError **error) {
  if (!check_request(raster, options->ratio, error))
    return NULL;
  if (esp_raster_area(raster) <= MOST_WHOLE_PIXELS &&
      MAX(raster->width, raster->height) <= LONGEST_WHOLE_SIDE) {
    g_autoptr(GError) failure = NULL;
    GBytes *bytes = encode(runner, raster, options, 0, cancellable, &failure);
    if (bytes != NULL)
      return bytes;
    /* A picture that the device cannot hold whole may still fit in tiles. */
    if (!g_error_matches(failure, ESP_ERROR, ESP_ERROR_TOO_LARGE)) {
      g_propagate_error(error, g_steal_pointer(&failure));
      return NULL;
    }
  }
  return encode(runner, raster, options, TILE_SIDE, cancellable, error);
}
