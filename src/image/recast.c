#include "image/recast.h"

#include <math.h>

#define ALPHA 3 /* its place among red, green, blue and alpha */

/* Red, green, blue or alpha, where 1 is full. */
static double get_level(const EspRaster *raster, gsize pixel, guint part) {
  const gsize first = pixel * raster->channels;
  if (raster->palette != NULL && (part != ALPHA || !esp_raster_has_alpha(raster)))
    return raster->palette[esp_raster_get(raster, first)].rgba[part] / 65535.0;
  if (part == ALPHA && !esp_raster_has_alpha(raster))
    return 1;
  const guint colour = raster->channels >= 3 ? part : 0;
  const gsize index = first + (part == ALPHA ? raster->channels - 1 : colour);
  if (raster->depth < 32)
    return (double)esp_raster_get(raster, index) / raster->maximum;
  const double sample = ((const float *)raster->samples)[index];
  return isfinite(sample) ? sample / raster->maximum : 0;
}

static guint get_part(const EspRaster *raster, guint channel) {
  return esp_raster_has_alpha(raster) && channel == raster->channels - 1 ? ALPHA : channel;
}

static gboolean is_opaque(const EspRaster *raster) {
  if (raster->palette == NULL && !esp_raster_has_alpha(raster))
    return TRUE;
  for (gsize i = 0; i < esp_raster_area(raster); i++)
    if (get_level(raster, i, ALPHA) < 1)
      return FALSE;
  return TRUE;
}

static gboolean fits_as_it_is(const EspRaster *raster, const EspFormat *format) {
  if (raster->depth > format->deepest || (esp_raster_has_alpha(raster) && !format->alpha))
    return FALSE;
  if (format->holds == ESP_HOLDS_ANY_RASTER)
    return TRUE;
  if (raster->palette != NULL)
    return format->holds == ESP_HOLDS_SMALL_PALETTE && raster->depth == 8 && raster->channels == 1;
  if (format->holds == ESP_HOLDS_ANY_BITS)
    return (raster->maximum & (raster->maximum + 1)) == 0;
  return raster->depth < 32 && raster->maximum == (1U << raster->depth) - 1;
}

/* Returns whether any level had to be clamped. */
static gboolean copy_levels(const EspRaster *from, EspRaster *to) {
  gboolean clamped = FALSE;
  for (gsize pixel = 0, index = 0; pixel < esp_raster_area(to); pixel++) {
    for (guint channel = 0; channel < to->channels; channel++, index++) {
      const double level = get_level(from, pixel, get_part(to, channel));
      if (to->depth == 32) {
        ((float *)to->samples)[index] = (float)level;
        continue;
      }
      clamped |= level < 0 || level > 1;
      const double halfway_up = CLAMP(level, 0, 1) * to->maximum + 0.5;
      esp_raster_set(to, index, (guint)halfway_up);
    }
  }
  return clamped;
}

EspRaster *esp_raster_recast(EspRaster *raster, const EspFormat *format, guint colours, guint depth,
                             guint *losses, GError **error) {
  const gboolean as_asked =
      depth == 0 ||
      (depth == raster->depth && (raster->palette || raster->maximum >> (depth - 1) == 1));
  if (as_asked && colours == esp_raster_count_colours(raster) && fits_as_it_is(raster, format))
    return raster;

  g_autoptr(EspRaster) from = raster;
  const gboolean opaque = is_opaque(from);
  const gboolean alpha = format->alpha && (esp_raster_has_alpha(from) || !opaque);
  const guint wanted = depth > 0 ? depth : from->depth;
  EspRaster *to = esp_raster_new(from->width, from->height, colours + alpha,
                                 MIN(wanted, format->deepest), error);
  if (to == NULL)
    return NULL;
  to->resolution = from->resolution;
  *losses |= (copy_levels(from, to) ? ESP_LOSS_RANGE : 0) |
             (wanted > format->deepest ? ESP_LOSS_BITS : 0) |
             (!opaque && !alpha ? ESP_LOSS_ALPHA : 0) |
             (from->palette != NULL ? ESP_LOSS_PALETTE : 0);
  return to;
}

double esp_raster_psnr(const EspRaster *original, const EspRaster *copy) {
  double sum = 0;
  for (gsize pixel = 0; pixel < esp_raster_area(original); pixel++) {
    for (guint channel = 0; channel < original->channels; channel++) {
      const guint part = get_part(original, channel);
      const double difference = get_level(original, pixel, part) - get_level(copy, pixel, part);
      sum += difference * difference;
    }
  }
  const double count = (double)esp_raster_area(original) * original->channels;
  return sum > 0 ? 10 * log10(count / sum) : INFINITY;
}
