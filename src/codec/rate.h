/* Choosing how much of each block goes into the file. Both set its `passes` and `length`. */
#pragma once

#include "codec/coding.h"

void esp_rate_keep_all(const EspJpegTile *tile);

/* Keeps the passes that lower the squared error most, within `budget` bytes of packets. */
void esp_rate_fit(const EspJpegTile *tile, gsize budget);
