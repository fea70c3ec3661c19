/* The table that the `minutiae` operator gives. */
#pragma once

#include "graph/table.h"

typedef enum {
  ESP_MINUTIAE_X,
  ESP_MINUTIAE_Y,
  ESP_MINUTIAE_ANGLE,
  ESP_MINUTIAE_QUALITY,
  ESP_MINUTIAE_KIND,
} EspMinutiaeColumn;

/* A table of minutiae has this very array as its columns. */
extern const EspColumn esp_minutiae_columns[];
