/* The table that the operator `singular-points` gives. */
#pragma once

#include "graph/table.h"

typedef enum {
  ESP_SINGULAR_X,
  ESP_SINGULAR_Y,
  ESP_SINGULAR_KIND,      /* ESP_CORE or ESP_DELTA */
  ESP_SINGULAR_DIRECTION, /* in degrees anticlockwise, as seen: of a core's opening, or a delta's
                             arm */
  ESP_SINGULAR_STRENGTH,  /* up to 1 */
} EspSingularColumn;

/* Such a table has this very array as its columns. */
extern const EspColumn esp_singular_columns[];

/* Twice Poincaré's index. */
#define ESP_CORE 1
#define ESP_DELTA (-1)
