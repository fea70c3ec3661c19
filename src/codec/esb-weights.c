#include "codec/esb-weights.h"

#include <math.h>

#define SPACING 13 /* between the pixels that are looked at */
#define ROUNDS 2

/* Normal equations, with the right-hand side in the column after the last tap. */
typedef double Equations[ESP_ESB_TAPS + 1][ESP_ESB_TAPS + 1];

/* Each row starts elsewhere, so that no pattern of columns is missed. */
static int first_column(int y) {
  return 2 + y * 5 % SPACING;
}

/* In units of 1 / ESP_ESB_WEIGHT_ONE. */
static int measure_miss(const EspEsbTile *tile, guint channel, int x, int y) {
  const int miss = tile->channels[channel].levels[y * tile->pitch + x] * ESP_ESB_WEIGHT_ONE -
                   esp_esb_tile_expect(tile, channel, x, y);
  return ABS(miss);
}

/* Roughly, and but for a constant. A line between powers of two stands in for the logarithm, which
 * libm does not round alike everywhere. */
static double estimate_bits(const EspEsbTile *tile, guint channel) {
  double bits = 0;
  for (int y = 2; y < tile->height; y++) {
    for (int x = first_column(y); x + 1 < tile->width; x += SPACING) {
      int exponent = 0;
      const double fraction =
          frexp(measure_miss(tile, channel, x, y) + ESP_ESB_WEIGHT_ONE, &exponent);
      bits += exponent + 2 * fraction;
    }
  }
  return bits * SPACING;
}

/* Pixels count for less the more the present predictor misses them, as they do in the file. */
static void sum_equations(const EspEsbTile *tile, guint channel, Equations sums) {
  const guint count = esp_esb_count_taps(channel);
  for (int y = 2; y < tile->height; y++) {
    const guint16 *levels = tile->channels[channel].levels + y * tile->pitch;
    for (int x = first_column(y); x + 1 < tile->width; x += SPACING) {
      int taps[ESP_ESB_TAPS + 1];
      esp_esb_tile_read_taps(tile, channel, x, y, taps);
      taps[count] = levels[x] - levels[x - 1];
      double spread = 0;
      for (guint i = 0; i < 3; i++)
        spread += ABS(taps[i]);
      const double miss = (double)measure_miss(tile, channel, x, y) / ESP_ESB_WEIGHT_ONE;
      const double weight = 1 / ((1 + miss) * (8 + spread));
      for (guint i = 0; i < count; i++) {
        const double weighted = weight * taps[i];
        for (guint j = i; j <= count; j++)
          sums[i][j] += weighted * taps[j];
      }
    }
  }
}

/* By elimination in the upper triangle, in a fixed order, so that a picture always gives the same
 * file. The ridge keeps the pivots positive. */
static void solve(Equations sums, guint count, int *weights) {
  for (guint i = 0; i < count; i++)
    sums[i][i] = sums[i][i] * (1 + 1e-6) + 0.01;
  for (guint i = 0; i < count; i++)
    for (guint j = i + 1; j < count; j++)
      for (guint k = j; k <= count; k++)
        sums[j][k] -= sums[i][j] / sums[i][i] * sums[i][k];
  const double most = (1 << (ESP_ESB_WEIGHT_BITS - 1)) - 1;
  for (guint i = count; i-- > 0;) {
    double rest = sums[i][count] * ESP_ESB_WEIGHT_ONE;
    for (guint j = i + 1; j < count; j++)
      rest -= sums[i][j] * weights[j];
    weights[i] = (int)rint(fmax(fmin(rest / sums[i][i], most), -most));
  }
}

void esp_esb_fit_weights(EspEsbTile *tile, guint channel) {
  EspEsbChannel *fitted = &tile->channels[channel];
  const guint count = esp_esb_count_taps(channel);
  fitted->weighted = FALSE;
  const double by_median = estimate_bits(tile, channel);
  for (guint round = 0; round < ROUNDS; round++) {
    Equations sums = {{0}};
    sum_equations(tile, channel, sums);
    solve(sums, count, fitted->weights);
    fitted->weighted = TRUE;
  }
  fitted->weighted = estimate_bits(tile, channel) + count * ESP_ESB_WEIGHT_BITS < by_median;
}
