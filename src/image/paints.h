/* Masks in a few colours or greys whose edges are blended, or noisy from JPEG. Their paints are the
 * shades that fill flat areas; every other pixel belongs to one of these. */
#pragma once

#include "image/shades.h"

/* Counts the pixels of each shade in the flat areas of the files that are added. */
GHashTable *esp_paints_new_counts(void);
void esp_paints_count(GHashTable *counts, const EspShades *file);

/* Finds the paints, and uses `counts` up. Fails unless there are a few, well apart. */
gboolean esp_paints_find(GHashTable *counts, gboolean lossy, EspShadeSet *paints);

/* Whether the paints explain nearly all of the file's pixels. They do not for a photograph, or
 * where a class is too thin to have a flat area. */
gboolean esp_paints_explain(const EspShadeSet *paints, const EspShades *file);

/* Sets each of `labels` to the index of its pixel's paint. */
void esp_paints_assign(const EspShades *file, const EspShadeSet *paints, float *labels);
