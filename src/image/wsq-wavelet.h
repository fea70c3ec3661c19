/* WSQ's wavelet packet: where its 64 subbands lie in a plane, and the way back from them to pixels.
 */
#pragma once

#include <glib.h>

#define ESP_WSQ_BANDS 64
#define ESP_WSQ_MOST_TAPS 32

typedef struct {
  guint x;
  guint y;
  guint width;
  guint height;
} EspWsqBand;

/* An analysis filter as a file gives it: its length, and its taps from the middle on. */
typedef struct {
  guint length;
  float half[ESP_WSQ_MOST_TAPS / 2];
} EspWsqFilter;

/* In the order of a file. Some are empty if a side is below 32. */
void esp_wsq_find_bands(guint width, guint height, EspWsqBand bands[ESP_WSQ_BANDS]);

/* Works in place. `filters` are the low pass and the high pass: both odd in length, or both even.
 */
void esp_wsq_synthesise(float *plane, guint width, guint height, const EspWsqFilter filters[2]);
