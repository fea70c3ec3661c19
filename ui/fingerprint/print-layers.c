#include "fingerprint/print-layers.h"

#include <math.h>

#include "fingerprint/pipeline.h"
#include "glyphs.h"

#define BLOCK 11        /* between strokes, in the print's pixels */
#define LEAST_SPACING 9 /* on screen */

static GdkTexture *tint(const EspImage *map, GdkRGBA (*choose)(float value)) {
  if (map == NULL)
    return NULL;
  const gsize area = esp_image_area(map);
  guint8 *pixels = g_malloc_n(area, 4);
  for (gsize i = 0; i < area; i++) {
    const GdkRGBA colour = choose(fminf(fmaxf(map->pixels[i], 0), 1));
    const float samples[] = {colour.red, colour.green, colour.blue, colour.alpha};
    for (gsize c = 0; c < 4; c++)
      pixels[4 * i + c] = (guint8)(255 * samples[c]);
  }
  g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, area * 4);
  return gdk_memory_texture_new((int)map->width, (int)map->height, GDK_MEMORY_R8G8B8A8, bytes,
                                (gsize)map->width * 4);
}

static GdkRGBA colour_mask(float inside) {
  return (GdkRGBA){0.3f, 0.25f, 0.45f, inside > 0.5f ? 0 : 0.55f};
}

static GdkRGBA colour_quality(float quality) {
  return (GdkRGBA){1 - quality, 0.6f - 0.15f * quality, 0.9f * quality, quality > 0 ? 0.5f : 0};
}

GdkTexture *esp_print_render_mask(const EspAnalysis *analysis) {
  return tint(esp_analysis_get_picture(analysis, ESP_PRINT_MASK), colour_mask);
}

GdkTexture *esp_print_render_quality(const EspAnalysis *analysis) {
  return tint(esp_analysis_get_picture(analysis, ESP_PRINT_QUALITY), colour_quality);
}

/* `map` may have another size than the print. */
static float sample(const EspImage *map, const EspImage *print, gsize x, gsize y) {
  return map->pixels[y * map->height / print->height * map->width + x * map->width / print->width];
}

void esp_print_draw_flow(cairo_t *cr, double unit, const EspAnalysis *analysis) {
  const EspImage *angles = esp_analysis_get_picture(analysis, ESP_PRINT_ANGLE);
  const EspImage *mask = esp_analysis_get_picture(analysis, ESP_PRINT_MASK);
  const EspImage *print = analysis->image;
  const guint step = BLOCK * (guint)ceil(LEAST_SPACING * unit / BLOCK);
  for (guint y = step / 2; angles != NULL && y < print->height; y += step) {
    for (guint x = step / 2; x < print->width; x += step) {
      if ((mask != NULL && sample(mask, print, x, y) < 0.5f) || !cairo_in_clip(cr, x, y))
        continue;
      const double angle = G_PI * sample(angles, print, x, y);
      const double dx = 0.35 * step * cos(angle);
      const double dy = -0.35 * step * sin(angle);
      cairo_move_to(cr, x + 0.5 - dx, y + 0.5 - dy);
      cairo_rel_line_to(cr, 2 * dx, 2 * dy);
    }
    esp_glyph_stroke(cr, unit, &(GdkRGBA){0.7f, 0.15f, 0.6f, 1}, 1.5);
  }
}
