/* The skin of a synthetic finger, which synthetic-finger.c grows and synthetic.c presses. Places on
 * it are in pixels from its middle, with y up. */
#pragma once

#include "fingerprint/synthetic.h"
#include "random.h"

/* The skin is kept in cells that are coarser than pixels, which makes growing it five times
 * cheaper. */
#define ESP_SKIN_CELL 1.5f
#define ESP_SKIN_COLUMNS 256
#define ESP_SKIN_ROWS 320

struct EspFinger {
  EspHenryClass henry;
  guint pairs; /* of a core and a delta */
  EspPrintPoint cores[2];
  EspPrintPoint deltas[2];
  float relief[ESP_SKIN_ROWS][ESP_SKIN_COLUMNS];  /* about 1 on a ridge and -1 in a valley */
  float flow[ESP_SKIN_ROWS][ESP_SKIN_COLUMNS][2]; /* cosine and sine of twice the ridges' angle */
};
