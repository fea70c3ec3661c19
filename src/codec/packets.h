/* EBCOT's second tier (ITU-T T.800, annex B): a packet for each resolution of each component. */
#pragma once

#include "codec/coding.h"

/* Both go by each block's `passes` and `length`; writing needs its `bytes` too. */
gsize esp_packets_measure(const EspJpegTile *tile);
void esp_packets_write(const EspJpegTile *tile, GString *file);
