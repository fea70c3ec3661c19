#include "image/shades.h"

#include <math.h>

int esp_shade_set_find(const EspShadeSet *set, guint32 shade) {
  for (guint i = 0; i < set->count; i++)
    if (set->shades[i] == shade)
      return (int)i;
  return -1;
}

void esp_shade_set_add(EspShadeSet *set, guint32 shade, guint64 pixels) {
  if (set->count > ESP_MAX_CLASSES)
    return;
  const int found = esp_shade_set_find(set, shade);
  const guint index = found >= 0 ? (guint)found : set->count++;
  set->shades[index] = shade;
  set->pixels[index] += pixels;
}

static guint32 make_shade(const guint rgb[3], guint shift) {
  if (rgb[0] == rgb[1] && rgb[0] == rgb[2])
    return rgb[0];
  return ESP_SHADE_COLOUR | MIN(rgb[0] >> shift, 255) << 16 | MIN(rgb[1] >> shift, 255) << 8 |
         MIN(rgb[2] >> shift, 255);
}

guint32 esp_shade_of_entry(const EspPaletteEntry *entry) {
  const guint rgb[3] = {entry->rgba[0] >> 8, entry->rgba[1] >> 8, entry->rgba[2] >> 8};
  return make_shade(rgb, 0);
}

static double get_sample(const EspRaster *raster, gsize index) {
  if (raster->depth != 32)
    return esp_raster_get(raster, index);
  const float sample = ((const float *)raster->samples)[index];
  return sample > 0.0f ? MIN(sample, 65535.0f) : 0.0;
}

/* What brings the samples to the scale of an 8-bit file, where they are shades of grey; whole
 * numbers that may be classes stay as they are. */
static double find_scale(const EspRaster *raster) {
  if (raster->depth == 8)
    return 255 % raster->maximum == 0 ? 255.0 / raster->maximum : 1.0;
  const double unit = raster->depth == 16 ? 257.0 : 1.0;
  gboolean multiples = TRUE;
  double peak = 0.0;
  for (gsize i = 0; i < esp_raster_area(raster) * raster->channels; i++) {
    const double sample = get_sample(raster, i);
    multiples = multiples && sample == unit * floor(sample / unit);
    peak = MAX(peak, sample);
  }
  if (raster->depth == 32)
    return multiples || peak > 1.5 ? 1.0 : 255.0;
  const gboolean reaches_white = raster->channels == 1 && peak == raster->maximum;
  return multiples || reaches_white ? 255.0 / raster->maximum : 1.0;
}

static guint32 get_shade(const EspRaster *raster, gsize pixel, double scale) {
  const gsize first = pixel * raster->channels;
  if (raster->palette != NULL)
    return esp_shade_of_entry(&raster->palette[esp_raster_get(raster, first)]);
  if (raster->channels < 3)
    return (guint32)lround(get_sample(raster, first) * scale);
  guint rgb[3];
  for (guint channel = 0; channel < 3; channel++)
    rgb[channel] = (guint)lround(get_sample(raster, first + channel) * scale);
  return make_shade(rgb, raster->depth == 16 && scale == 1.0 ? 8 : 0);
}

static void read_colours(const EspRaster *raster, guint32 *shades) {
  const gsize area = esp_raster_area(raster);
  const double scale = find_scale(raster);
  /* Most masks have a byte for a pixel, in long runs. */
  const gboolean bytewise = raster->depth == 8 && raster->channels == 1;
  const guint8 *bytes = raster->samples;
  gboolean layer = FALSE;
  gboolean black = TRUE;
  for (gsize i = 0; i < area; i++) {
    if (bytewise && i > 0 && bytes[i] == bytes[i - 1]) {
      shades[i] = shades[i - 1];
      continue;
    }
    const gboolean transparent = esp_raster_is_transparent(raster, i);
    shades[i] = transparent ? 0 : get_shade(raster, i, scale);
    layer = layer || transparent;
    black = black && shades[i] == 0;
  }
  /* Black paint on a transparent layer is still paint. */
  for (gsize i = 0; layer && black && i < area; i++)
    shades[i] = esp_raster_is_transparent(raster, i) ? 0 : ESP_SHADE_WHITE;
}

static void count_neighbours(EspShades *shades, guint x, guint y) {
  const guint32 *centre = shades->shades + (gsize)y * shades->width + x;
  const guint brightness = esp_shade_brightness(*centre);
  gboolean darker = FALSE;
  gboolean brighter = FALSE;
  for (guint v = MAX(y, 1) - 1; v <= MIN(y + 1, shades->height - 1); v++) {
    for (guint u = MAX(x, 1) - 1; u <= MIN(x + 1, shades->width - 1); u++) {
      const guint other = esp_shade_brightness(shades->shades[(gsize)v * shades->width + u]);
      darker = darker || other < brightness;
      brighter = brighter || other > brightness;
    }
  }
  shades->middling++;
  shades->sloping += darker && brighter;
  shades->flat += (x + 1 == shades->width || centre[1] == *centre) &&
                  (y + 1 == shades->height || centre[shades->width] == *centre);
}

static void take_counts(EspShades *shades) {
  *shades = (EspShades){shades->width, shades->height, shades->lossy, shades->shades};
  const gsize area = (gsize)shades->width * shades->height;
  for (gsize start = 0, end = 0; start < area; start = end) {
    const guint32 run = shades->shades[start];
    while (end < area && shades->shades[end] == run)
      end++;
    esp_shade_set_add(&shades->set, run, end - start);
    shades->peak = MAX(shades->peak, esp_shade_brightness(run));
  }
  const guint32 *shade = shades->shades;
  for (guint y = 0; y < shades->height; y++)
    for (guint x = 0; x < shades->width; x++, shade++)
      if (*shade != 0 && esp_shade_brightness(*shade) != shades->peak)
        count_neighbours(shades, x, y);
}

EspShades *esp_shades_new(const EspRaster *raster, gboolean by_index) {
  EspShades *shades = g_new(EspShades, 1);
  *shades = (EspShades){raster->width, raster->height, raster->lossy,
                        g_new0(guint32, esp_raster_area(raster))};
  if (by_index)
    for (gsize i = 0; i < esp_raster_area(raster); i++)
      shades->shades[i] = esp_raster_get(raster, i * raster->channels);
  else
    read_colours(raster, shades->shades);
  take_counts(shades);
  return shades;
}

void esp_shades_free(EspShades *shades) {
  g_free(shades->shades);
  g_free(shades);
}

void esp_shades_whiten(EspShades *shades) {
  for (gsize i = 0; i < (gsize)shades->width * shades->height; i++)
    shades->shades[i] = shades->shades[i] != 0 ? ESP_SHADE_WHITE : 0;
  take_counts(shades);
}
