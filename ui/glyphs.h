/* Marks over an image. They differ in shape as well as colour, and have a white rim, so that they
 * show on anything. `cr` is in the image's pixels, and `unit` is the length there of one pixel on
 * screen. */
#pragma once

#include <gtk/gtk.h>

#include "graph/table.h"

typedef enum {
  ESP_GLYPH_RING,
  ESP_GLYPH_SQUARE,
  ESP_GLYPH_LARGE_RING,
  ESP_GLYPH_TRIANGLE,
} EspGlyph;

/* Marks the pixel at `x`, `y`. `angle` gives it a tail, in degrees anticlockwise; or is NAN. */
void esp_glyph_draw(cairo_t *cr, double unit, EspGlyph glyph, double x, double y, double angle);

/* Strokes the path in `colour`, `width` pixels wide on screen, with the rim. */
void esp_glyph_stroke(cairo_t *cr, double unit, const GdkRGBA *colour, double width);

/* Whether the rows are places: segments, with the columns x1, y1, x2 and y2 side by side, or points
 * that begin with x and y. A point's column `angle` gives it a tail. */
gboolean esp_glyphs_suit(const EspTable *table);
void esp_glyphs_draw_table(cairo_t *cr, double unit, const EspTable *table);
