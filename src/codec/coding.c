#include "codec/coding.h"

#include <math.h>

/* Of the 9/7 wavelet's synthesis functions along one axis, from the finest level on. */
static const double low_norms[ESP_MOST_LEVELS + 1] = {1, 1.4021, 2.0304, 2.9012, 4.1153, 5.8245};
static const double high_norms[ESP_MOST_LEVELS + 1] = {0, 0.7213, 0.9835, 1.4420, 2.0738, 2.9473};

/* The squared errors in red, green and blue together, for a unit of Y, Cb and Cr. */
static const double colour_weights[] = {3, 3.2584, 2.4756};

static guint shrink(guint length, guint levels) {
  return (length + (1U << levels) - 1) >> levels;
}

/* Steps that all cost the picture the same error, `base`, so that cutting passes does the rest. */
static EspQuantiser make_quantiser(const EspCoding *coding, guint level, EspOrientation orientation,
                                   double base) {
  const guint range = coding->precision + (orientation & 1) + (orientation >> 1);
  if (coding->reversible)
    return (EspQuantiser){range, 0, 1, 1};
  const double norm = (orientation & 1 ? high_norms : low_norms)[level] *
                      (orientation & 2 ? high_norms : low_norms)[level];
  int power = 0;
  const guint mantissa = (guint)(frexp(base / norm, &power) * 4096) - 2048;
  return (EspQuantiser){range + 1 - power, mantissa, ldexp(1 + mantissa / 2048.0, power - 1), norm};
}

EspCoding esp_coding_new(const EspRaster *raster, double ratio, guint tile_side) {
  EspCoding coding = {
      .raster = raster,
      .precision = g_bit_storage(raster->maximum),
      .reversible = ratio == 0,
      .levels = MIN(g_bit_storage(MIN(raster->width, raster->height)) - 1, ESP_MOST_LEVELS),
      .tile_width = tile_side > 0 ? tile_side : raster->width,
      .tile_height = tile_side > 0 ? tile_side : raster->height,
  };
  /* A magnitude and its fraction bits must fit into 31. */
  const double base = ratio >= 8 || coding.precision > 12 ? 1 : 0.5;
  coding.quantisers[0] = make_quantiser(&coding, coding.levels, ESP_BAND_LL, base);
  for (guint i = 0; i < 3 * coding.levels; i++)
    coding.quantisers[1 + i] = make_quantiser(&coding, coding.levels - i / 3, 1 + i % 3, base);
  return coding;
}

static guint count_tiles_across(const EspCoding *coding) {
  return (coding->raster->width - 1) / coding->tile_width + 1;
}

guint esp_coding_count_tiles(const EspCoding *coding) {
  return count_tiles_across(coding) * ((coding->raster->height - 1) / coding->tile_height + 1);
}

static void add_blocks(const EspCoding *coding, const EspJpegTile *tile, const EspBand *band) {
  for (guint y = 0; y < band->height; y += ESP_BLOCK_SIDE) {
    for (guint x = 0; x < band->width; x += ESP_BLOCK_SIDE) {
      EspBlockTask task = {
          .width = MIN(band->width - x, ESP_BLOCK_SIDE),
          .height = MIN(band->height - y, ESP_BLOCK_SIDE),
          .orientation = band->orientation,
          .scale = (float)((1 << ESP_FRACTION_BITS) / band->step),
          .passes = coding->reversible ? 0 : 3 * band->planes - 2,
      };
      /* Noise takes a little over a bit for each plane and the sign. */
      task.room = (task.width * task.height * (band->planes + 1) / 24 + 32) * 4;
      g_array_append_vals(tile->blocks, &(EspCodeBlock){tile->bands->len, task}, 1);
    }
  }
}

static void add_band(const EspCoding *coding, const EspJpegTile *tile, guint resolution,
                     guint component, EspOrientation orientation) {
  const guint level = coding->levels + (resolution > 0) - resolution;
  const EspQuantiser *quantiser =
      &coding->quantisers[resolution > 0 ? 3 * (resolution - 1) + orientation : 0];
  const double error = quantiser->step * quantiser->norm;
  EspBand band = {
      resolution,
      component,
      orientation,
      .width = orientation & 1 ? shrink(tile->width, level - 1) / 2 : shrink(tile->width, level),
      .height = orientation & 2 ? shrink(tile->height, level - 1) / 2 : shrink(tile->height, level),
      .planes = ESP_GUARD_BITS + quantiser->exponent - 1,
      .step = quantiser->step,
      .weight = error * error *
                (coding->raster->channels >= 3 && component < 3 ? colour_weights[component] : 1),
      .first = tile->blocks->len,
  };
  band.across = (band.width + ESP_BLOCK_SIDE - 1) / ESP_BLOCK_SIDE;
  band.down = (band.height + ESP_BLOCK_SIDE - 1) / ESP_BLOCK_SIDE;
  add_blocks(coding, tile, &band);
  g_array_append_val(tile->bands, band);
}

/* A tile starts where every level has an even sample and a block's corner, so it divides as a whole
 * picture of its size would. */
EspJpegTile esp_jpeg_tile_new(const EspCoding *coding, guint index) {
  EspJpegTile tile = {
      .left = index % count_tiles_across(coding) * coding->tile_width,
      .top = index / count_tiles_across(coding) * coding->tile_height,
      .bands = g_array_new(FALSE, FALSE, sizeof(EspBand)),
      .blocks = g_array_new(FALSE, FALSE, sizeof(EspCodeBlock)),
  };
  tile.width = MIN(coding->tile_width, coding->raster->width - tile.left);
  tile.height = MIN(coding->tile_height, coding->raster->height - tile.top);
  for (guint resolution = 0; resolution <= coding->levels; resolution++)
    for (guint component = 0; component < coding->raster->channels; component++)
      for (guint o = resolution > 0; o <= (resolution > 0 ? ESP_BAND_HH : ESP_BAND_LL); o++)
        add_band(coding, &tile, resolution, component, o);
  return tile;
}

void esp_jpeg_tile_clear(EspJpegTile *tile) {
  g_clear_pointer(&tile->bands, g_array_unref);
  g_clear_pointer(&tile->blocks, g_array_unref);
}
