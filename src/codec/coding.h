/* The parameters of a JPEG 2000 codestream, and a tile's parts as the encoder's stages hand them
 * on. There is one layer, and one precinct in each resolution. */
#pragma once

#include "cl/codec/blocks.h"
#include "image/raster.h"

#define ESP_MOST_LEVELS 5
#define ESP_GUARD_BITS 3

typedef enum {
  ESP_BAND_LL,
  ESP_BAND_HL, /* high across, low down */
  ESP_BAND_LH,
  ESP_BAND_HH,
} EspOrientation;

typedef struct {
  guint exponent;
  guint mantissa;
  double step;
  double norm; /* of the picture that one coefficient stands for */
} EspQuantiser;

typedef struct {
  const EspRaster *raster;
  guint precision; /* bits of a sample */
  gboolean reversible;
  guint levels;
  guint tile_width;
  guint tile_height;
  EspQuantiser quantisers[1 + 3 * ESP_MOST_LEVELS]; /* LL, and then from coarse to fine */
} EspCoding;

/* `ratio` is 0 for lossless, and `tile_side` for a single tile. */
EspCoding esp_coding_new(const EspRaster *raster, double ratio, guint tile_side);

typedef struct {
  guint band; /* an index into the tile's */
  EspBlockTask task;
  EspBlockReport report;
  const EspPassReport *reports; /* of its passes; NULL if lossless */
  guint passes;                 /* that go into the file, and their bytes */
  guint length;
  const guint8 *bytes;
} EspCodeBlock;

typedef struct {
  guint resolution;
  guint component;
  EspOrientation orientation;
  guint width;
  guint height;
  guint planes; /* that a coefficient may have */
  double step;
  double weight; /* the squared error in the picture, for an error of one step */
  guint first;   /* of its blocks, which go by rows */
  guint across;
  guint down;
} EspBand;

typedef struct {
  guint left, top, width, height;
  GArray *bands;  /* of EspBand, in the file's order: by resolution, then component */
  GArray *blocks; /* of EspCodeBlock, likewise */
} EspJpegTile;

guint esp_coding_count_tiles(const EspCoding *coding);

/* Lists the bands and blocks. Each task still lacks its `source`, `pitch` and `slot`. */
EspJpegTile esp_jpeg_tile_new(const EspCoding *coding, guint index);
void esp_jpeg_tile_clear(EspJpegTile *tile);

static inline EspCodeBlock *esp_jpeg_tile_block(const EspJpegTile *tile, guint index) {
  return &g_array_index(tile->blocks, EspCodeBlock, index);
}

static inline const EspBand *esp_jpeg_tile_band(const EspJpegTile *tile, guint index) {
  return &g_array_index(tile->bands, EspBand, index);
}

static inline guint esp_code_block_count_passes(const EspCodeBlock *block) {
  return block->report.planes > 0 ? 3 * block->report.planes - 2 : 0;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspJpegTile, esp_jpeg_tile_clear)
