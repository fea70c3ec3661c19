/* A tile of an .esb file, which is coded without regard to any other. docs/esb.md has the format.
 *
 * Writing goes from `levels` to `symbols` to bytes, and reading goes back. */
#pragma once

#include "image/esb/coder.h"

#define ESP_ESB_CHANNELS 4
#define ESP_ESB_PLANES 16
#define ESP_ESB_MARGIN 4 /* zeros on each side of a channel, as far as any context reaches */

#define ESP_ESB_TAPS 20 /* the most that a predictor has */
#define ESP_ESB_WEIGHT_BITS 13
#define ESP_ESB_WEIGHT_ONE 1024

/* How a plane is gone through. The mirrored ones run each line from its far end. */
typedef enum {
  ESP_ESB_SCAN_EMPTY,
  ESP_ESB_SCAN_NOISE,
  ESP_ESB_SCAN_ROWS,
  ESP_ESB_SCAN_ROWS_MIRRORED,
  ESP_ESB_SCAN_COLUMNS,
  ESP_ESB_SCAN_COLUMNS_MIRRORED,
  ESP_ESB_SCAN_COUNT,
} EspEsbScan;

typedef struct {
  guint16 *levels;  /* both point at the first pixel, within the margins */
  guint16 *symbols; /* whose planes are coded: the levels, or what their prediction missed */
  gboolean weighted;
  int weights[ESP_ESB_TAPS];
  EspEsbScan scans[ESP_ESB_PLANES];
} EspEsbChannel;

typedef struct {
  int left, top, width, height;
  gssize pitch;
  guint limit; /* the greatest level, and the greatest symbol */
  gboolean predicted;
  guint channel_count;
  EspEsbChannel channels[ESP_ESB_CHANNELS];
  guint16 *memory;
} EspEsbTile;

/* Gives zeros to a tile whose place, size and kind are set. */
void esp_esb_tile_allocate(EspEsbTile *tile);
void esp_esb_tile_clear(EspEsbTile *tile);

/* Writes or reads the weights, scans and symbols. Fails if a reader's bytes are not a tile's. */
gboolean esp_esb_tile_code(EspEsbTile *tile, EspEsbCoder *coder);

/* These two turn a predicted channel's levels into symbols, and back. They need the levels of the
 * channels before it. */
void esp_esb_tile_predict(const EspEsbTile *tile, guint channel);
void esp_esb_tile_restore(const EspEsbTile *tile, guint channel);

/* For fitting the weights. They apply to the pixels that are two or more from the left and the
 * top, and not in the last column; they predict a level less that on its left. */
guint esp_esb_count_taps(guint channel);
void esp_esb_tile_read_taps(const EspEsbTile *tile, guint channel, int x, int y, int *taps);

/* What the channel's predictor expects at a pixel, times ESP_ESB_WEIGHT_ONE. */
int esp_esb_tile_expect(const EspEsbTile *tile, guint channel, int x, int y);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspEsbTile, esp_esb_tile_clear)
