/* The maps of an analysis, as overlays. */
#pragma once

#include <gtk/gtk.h>

#include "fingerprint/analysis.h"

/* These are NULL if the pipeline lacks the output. Any thread may call them. */
GdkTexture *esp_print_render_mask(const EspAnalysis *analysis);
GdkTexture *esp_print_render_quality(const EspAnalysis *analysis);

/* Strokes along the ridges. `cr` and `unit` are as in glyphs.h. */
void esp_print_draw_flow(cairo_t *cr, double unit, const EspAnalysis *analysis);
