/* Masks in a few colours or greys whose edges are blended, or noisy from JPEG. Their paints are the
 * shades that fill flat areas; every other pixel belongs to one of these. */
#pragma once

#include "image/shades.h"

/* Finds the paints of `files`, a list of EspShades. Fails unless there are a few, well apart, and
 * they explain nearly all other pixels. */
gboolean esp_paints_find(const GPtrArray *files, EspShadeSet *paints);

/* Sets each of `labels` to the index of its pixel's paint. */
void esp_paints_assign(const EspShades *file, const EspShadeSet *paints, float *labels);
