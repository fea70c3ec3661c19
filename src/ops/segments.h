/* The table of the `segments` operator. A pixel's centre has whole coordinates. */
#pragma once

#include "graph/table.h"

enum {
  ESP_SEGMENT_X1,
  ESP_SEGMENT_Y1,
  ESP_SEGMENT_X2,
  ESP_SEGMENT_Y2,
  ESP_SEGMENT_LENGTH,
  ESP_SEGMENT_ANGLE, /* in degrees anticlockwise, from 0 up to 180 */
};

extern const EspColumn esp_segment_columns[];

/* Fills a row from x1, y1, x2 and y2. All cells are rounded to hundredths. */
void esp_segments_set_row(EspTable *table, guint row, const double ends[4]);
