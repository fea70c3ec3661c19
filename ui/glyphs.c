#include "glyphs.h"

#include <math.h>

#include "fingerprint/template.h"
#include "ops/minutiae.h"
#include "ops/singular.h"

#define RADIUS 4.5 /* these are in the screen's pixels */
#define LARGE_RADIUS 12.0
#define TAIL 17.0
#define MOST_ROWS 20000 /* more would hide the image, and stall the window */

/* Okabe and Ito's vermilion, blue and green. */
static const GdkRGBA colours[] = {
    [ESP_GLYPH_RING] = {0.84f, 0.33f, 0, 1},
    [ESP_GLYPH_SQUARE] = {0, 0.42f, 0.78f, 1},
    [ESP_GLYPH_LARGE_RING] = {0, 0.62f, 0.45f, 1},
    [ESP_GLYPH_TRIANGLE] = {0, 0.62f, 0.45f, 1},
};

void esp_glyph_stroke(cairo_t *cr, double unit, const GdkRGBA *colour, double width) {
  cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
  cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
  cairo_set_source_rgba(cr, 1, 1, 1, 0.85 * colour->alpha);
  cairo_set_line_width(cr, (width + 2) * unit);
  cairo_stroke_preserve(cr);
  gdk_cairo_set_source_rgba(cr, colour);
  cairo_set_line_width(cr, width * unit);
  cairo_stroke(cr);
}

void esp_glyph_draw(cairo_t *cr, double unit, EspGlyph glyph, double x, double y, double angle) {
  const gboolean large = glyph == ESP_GLYPH_LARGE_RING || glyph == ESP_GLYPH_TRIANGLE;
  const double size = MIN(unit, 1.2); /* marks shrink with a small picture */
  const double radius = (large ? LARGE_RADIUS : RADIUS) * size;
  cairo_save(cr);
  cairo_translate(cr, x + 0.5, y + 0.5);
  cairo_rotate(cr, isfinite(angle) ? -angle * G_PI / 180 : 0);
  cairo_new_path(cr);
  if (glyph == ESP_GLYPH_SQUARE) {
    cairo_rectangle(cr, -radius, -radius, 2 * radius, 2 * radius);
  } else if (glyph == ESP_GLYPH_TRIANGLE) {
    for (int corner = 0; corner < 3; corner++)
      cairo_line_to(cr, 1.2 * radius * sin(corner * 2 * G_PI / 3),
                    -1.2 * radius * cos(corner * 2 * G_PI / 3));
    cairo_close_path(cr);
  } else {
    cairo_arc(cr, 0, 0, radius, 0, 2 * G_PI);
  }
  if (isfinite(angle)) {
    cairo_move_to(cr, radius, 0);
    cairo_line_to(cr, TAIL * size, 0);
  }
  esp_glyph_stroke(cr, size, &colours[glyph], large ? 3 : 2);
  cairo_restore(cr);
}

/* The first of the columns that have the NULL-terminated `ids` in order, or -1. */
static int find_columns(const EspTable *table, const char *const *ids) {
  for (guint first = 0; first < table->column_count; first++) {
    guint i = 0;
    while (ids[i] != NULL && g_strcmp0(table->columns[first + i].id, ids[i]) == 0)
      i++;
    if (ids[i] == NULL)
      return (int)first;
  }
  return -1;
}

static int find_segment(const EspTable *table) {
  return find_columns(table, (const char *const[]){"x1", "y1", "x2", "y2", NULL});
}

gboolean esp_glyphs_suit(const EspTable *table) {
  return find_segment(table) >= 0 ||
         find_columns(table, (const char *const[]){"x", "y", NULL}) == 0;
}

static EspGlyph choose_glyph(const EspTable *table, const double *cells) {
  if (table->columns == esp_singular_columns)
    return cells[ESP_SINGULAR_KIND] == ESP_CORE ? ESP_GLYPH_LARGE_RING : ESP_GLYPH_TRIANGLE;
  const gboolean forks =
      table->columns == esp_minutiae_columns && cells[ESP_MINUTIAE_KIND] == ESP_MINUTIA_BIFURCATION;
  return forks ? ESP_GLYPH_SQUARE : ESP_GLYPH_RING;
}

void esp_glyphs_draw_table(cairo_t *cr, double unit, const EspTable *table) {
  const int segment = find_segment(table);
  const int angle = find_columns(table, (const char *const[]){"angle", NULL});
  for (guint row = 0; row < MIN(table->row_count, MOST_ROWS); row++) {
    const double *cells = esp_table_row(table, row);
    if (segment >= 0) {
      cairo_move_to(cr, cells[segment] + 0.5, cells[segment + 1] + 0.5);
      cairo_line_to(cr, cells[segment + 2] + 0.5, cells[segment + 3] + 0.5);
      esp_glyph_stroke(cr, unit, &colours[ESP_GLYPH_RING], 2);
    } else {
      esp_glyph_draw(cr, unit, choose_glyph(table, cells), cells[0], cells[1],
                     angle >= 0 ? cells[angle] : NAN);
    }
  }
}
