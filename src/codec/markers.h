/* What surrounds the packets: the markers of a codestream (ITU-T T.800, annex A), and the boxes of
 * a JP2 file (annex I). */
#pragma once

#include "codec/coding.h"

#define ESP_TILE_HEADER_SIZE 14
#define ESP_ENDING_SIZE 2

/* Ends with the head of the codestream's box, whose length esp_markers_end() fills in. */
void esp_markers_put_boxes(const EspCoding *coding, GString *file);
void esp_markers_put_main(const EspCoding *coding, GString *file);
void esp_markers_put_tile(guint index, gsize packets_size, GString *file);

/* The codestream starts at `start`, which is 0 if there are no boxes. */
void esp_markers_end(gsize start, GString *file);
