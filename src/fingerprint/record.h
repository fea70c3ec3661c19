/* Preparing a template for the matcher. cl/fingerprint/record.h has the layout. */
#pragma once

#include "fingerprint/template.h"

typedef guint64 EspCells;
#include "cl/fingerprint/record.h"

/* Sets the indices of the minutiae that the matcher takes, in its order, and returns how many
 * those are: the best ESP_MATCH_MINUTIAE. The order in the template makes no difference. */
guint esp_record_choose(const EspTemplate *print, guint *indices);

/* The words of the record, a multiple of 16. NULL stands for a template without minutiae. */
gsize esp_record_count_words(const EspTemplate *print);
void esp_record_write(const EspTemplate *print, float *words);
