/* Predicting a level from its neighbours and from the channels before it. */
#include "image/esb/tile.h"

#define NEIGHBOURS 6

guint esp_esb_count_taps(guint channel) {
  return NEIGHBOURS + MIN(channel, 2) * (NEIGHBOURS + 1);
}

static inline void read_neighbours(const guint16 *at, gssize pitch, int *taps) {
  const int left = at[-1];
  taps[0] = at[-pitch] - left;
  taps[1] = at[-pitch - 1] - left;
  taps[2] = at[-pitch + 1] - left;
  taps[3] = at[-2] - left;
  taps[4] = at[-2 * pitch] - left;
  taps[5] = at[-2 * pitch + 1] - left;
}

void esp_esb_tile_read_taps(const EspEsbTile *tile, guint channel, int x, int y, int *taps) {
  const gssize place = y * tile->pitch + x;
  read_neighbours(tile->channels[channel].levels + place, tile->pitch, taps);
  taps += NEIGHBOURS;
  for (guint back = 1; back <= MIN(channel, 2); back++, taps += NEIGHBOURS + 1) {
    const guint16 *at = tile->channels[channel - back].levels + place;
    read_neighbours(at, tile->pitch, taps);
    taps[NEIGHBOURS] = at[0] - at[-1];
  }
}

static inline gint64 weigh_neighbours(const guint16 *at, gssize pitch, const int *weights) {
  int taps[NEIGHBOURS];
  read_neighbours(at, pitch, taps);
  /* Six products of 12 and 16 bits fit. */
  return taps[0] * weights[0] + taps[1] * weights[1] + taps[2] * weights[2] + taps[3] * weights[3] +
         taps[4] * weights[4] + taps[5] * weights[5];
}

static inline gint64 expect_by_weights(const EspEsbTile *tile, guint channel, gssize place) {
  const int *weights = tile->channels[channel].weights;
  const guint16 *own = tile->channels[channel].levels + place;
  gint64 sum = (gint64)own[-1] * ESP_ESB_WEIGHT_ONE + weigh_neighbours(own, tile->pitch, weights);
  weights += NEIGHBOURS;
  for (guint back = 1; back <= MIN(channel, 2); back++, weights += NEIGHBOURS + 1) {
    const guint16 *at = tile->channels[channel - back].levels + place;
    sum +=
        weigh_neighbours(at, tile->pitch, weights) + (gint64)(at[0] - at[-1]) * weights[NEIGHBOURS];
  }
  return sum;
}

/* The median predictor of LOCO-I. A second or third channel is taken as its difference from the
 * first. The margins' zeros make it the left neighbour in the top row, and the upper one in the
 * left column. */
static inline int expect_by_median(const EspEsbTile *tile, guint channel, gssize place) {
  const gssize pitch = tile->pitch;
  const guint16 *own = tile->channels[channel].levels + place;
  const guint16 *first = tile->channels[0].levels + place;
  const int share = tile->channel_count >= 3 && (channel == 1 || channel == 2);
  const int left = own[-1] - share * first[-1];
  const int up = own[-pitch] - share * first[-pitch];
  const int corner = own[-pitch - 1] - share * first[-pitch - 1];
  return CLAMP(left + up - corner, MIN(left, up), MAX(left, up)) + share * first[0];
}

G_ALWAYS_INLINE static inline int expect(const EspEsbTile *tile, guint channel, int x, int y) {
  const gssize place = y * tile->pitch + x;
  const gint64 sum = tile->channels[channel].weighted && x >= 2 && y >= 2 && x + 1 < tile->width
                         ? expect_by_weights(tile, channel, place)
                         : (gint64)expect_by_median(tile, channel, place) * ESP_ESB_WEIGHT_ONE;
  return (int)CLAMP(sum, 0, (gint64)tile->limit * ESP_ESB_WEIGHT_ONE);
}

int esp_esb_tile_expect(const EspEsbTile *tile, guint channel, int x, int y) {
  return expect(tile, channel, x, y);
}

/* Symbols number the levels by their distance from the guess, wrapping round at the limit. */
typedef struct {
  int level;
  int side; /* 1 or -1: where the next best level lies */
} Guess;

static inline Guess guess_level(const EspEsbTile *tile, guint channel, int x, int y) {
  const int expected = expect(tile, channel, x, y);
  const int level = (int)((guint)(expected + ESP_ESB_WEIGHT_ONE / 2) / ESP_ESB_WEIGHT_ONE);
  return (Guess){level, expected >= level * ESP_ESB_WEIGHT_ONE ? 1 : -1};
}

void esp_esb_tile_predict(const EspEsbTile *tile, guint channel) {
  const int count = (int)tile->limit + 1;
  for (int y = 0; y < tile->height; y++) {
    const guint16 *levels = tile->channels[channel].levels + y * tile->pitch;
    guint16 *symbols = tile->channels[channel].symbols + y * tile->pitch;
    for (int x = 0; x < tile->width; x++) {
      const Guess guess = guess_level(tile, channel, x, y);
      int miss = (levels[x] - guess.level) * guess.side;
      miss += miss < 0 ? count : 0;
      miss -= miss > count / 2 ? count : 0;
      symbols[x] = (guint16)(2 * ABS(miss) - (miss > 0));
    }
  }
}

void esp_esb_tile_restore(const EspEsbTile *tile, guint channel) {
  const int count = (int)tile->limit + 1;
  for (int y = 0; y < tile->height; y++) {
    guint16 *levels = tile->channels[channel].levels + y * tile->pitch;
    const guint16 *symbols = tile->channels[channel].symbols + y * tile->pitch;
    for (int x = 0; x < tile->width; x++) {
      const Guess guess = guess_level(tile, channel, x, y);
      const int miss = (symbols[x] + 1) / 2 * (symbols[x] % 2 * 2 - 1);
      const int level = guess.level + miss * guess.side;
      levels[x] = (guint16)(level < 0 ? level + count : level >= count ? level - count : level);
    }
  }
}
