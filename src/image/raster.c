#include "image/raster.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

#include "errors.h"

EspRaster *esp_raster_new(guint64 width, guint64 height, guint channels, guint depth,
                          GError **error) {
  if (!esp_image_check_size(width, height, error))
    return NULL;
  void *samples = g_try_malloc0_n(width * height, channels * depth / 8);
  if (samples == NULL) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                        _("There is not enough memory for the image"));
    return NULL;
  }
  EspRaster *raster = g_new(EspRaster, 1);
  *raster = (EspRaster){.width = (guint)width,
                        .height = (guint)height,
                        .channels = channels,
                        .depth = depth,
                        .maximum = depth == 32 ? 1 : (1U << depth) - 1,
                        .samples = samples};
  return raster;
}

void esp_raster_free(EspRaster *raster) {
  if (raster == NULL)
    return;
  g_free(raster->palette);
  g_free(raster->samples);
  g_free(raster);
}

EspRaster *esp_raster_orient(const EspRaster *raster, guint orientation, GError **error) {
  const gboolean transposed = orientation >= 5;
  const gboolean mirrored = orientation % 4 == 2 || orientation % 4 == 3;
  const gboolean flipped = orientation % 4 == 3 || orientation % 4 == 0;
  EspRaster *upright = esp_raster_new(transposed ? raster->height : raster->width,
                                      transposed ? raster->width : raster->height, raster->channels,
                                      raster->depth, error);
  if (upright == NULL)
    return NULL;
  upright->maximum = raster->maximum;
  upright->lossy = raster->lossy;
  upright->resolution =
      transposed ? (EspResolution){raster->resolution.y, raster->resolution.x} : raster->resolution;
  upright->palette = g_memdup2(raster->palette, (raster->maximum + 1) * sizeof(EspPaletteEntry));

  const gsize size = raster->channels * raster->depth / 8;
  for (gsize y = 0; y < upright->height; y++) {
    for (gsize x = 0; x < upright->width; x++) {
      const gsize u = mirrored ? upright->width - 1 - x : x;
      const gsize v = flipped ? upright->height - 1 - y : y;
      memcpy(esp_raster_row(upright, y) + x * size,
             esp_raster_row(raster, transposed ? u : v) + (transposed ? v : u) * size, size);
    }
  }
  return upright;
}

guint esp_raster_count_colours(const EspRaster *raster) {
  if (raster->palette == NULL)
    return raster->channels >= 3 ? 3 : 1;
  for (guint i = 0; i <= raster->maximum; i++) {
    const guint16 *rgba = raster->palette[i].rgba;
    if (rgba[0] != rgba[1] || rgba[0] != rgba[2])
      return 3;
  }
  return 1;
}

static void read_plane(const EspRaster *raster, guint channel, float *plane) {
  const gsize area = esp_raster_area(raster);
  const gsize step = raster->channels;
  if (raster->depth == 32) {
    /* Operators promise finite results for finite input, so none other is let in. */
    const float *samples = raster->samples;
    for (gsize i = 0; i < area; i++) {
      const float sample = samples[i * step + channel];
      plane[i] = isfinite(sample) ? sample / (float)raster->maximum : 0.0f;
    }
    return;
  }
  g_autofree float *levels = g_new(float, raster->maximum + 1);
  for (guint v = 0; v <= raster->maximum; v++)
    levels[v] = raster->palette != NULL ? (float)raster->palette[v].rgba[channel] / 65535.0f
                                        : (float)v / (float)raster->maximum;
  const gsize first = raster->palette != NULL ? 0 : channel;
  for (gsize i = 0; i < area; i++)
    plane[i] = levels[esp_raster_get(raster, i * step + first)];
}

/* Cameras of 10, 12 or 14 bits write their numbers into files of 16, and programs write the numbers
 * of any depth as floats. */
static float guess_white(const EspImage *image, guint maximum) {
  if (image->depth == 8 || (maximum != 1 && maximum != G_MAXUINT16))
    return 1.0f;
  float peak = 0.0f;
  for (gsize i = 0; i < esp_image_area(image) * image->channels; i++)
    peak = MAX(peak, image->pixels[i]);
  if (peak == 0.0f || (maximum == 1 && peak <= 2.0f))
    return 1.0f;
  for (guint bits = 8; bits <= 16; bits += 2) {
    const float white = (float)((1U << bits) - 1) / (float)maximum;
    if (peak <= white)
      return white;
  }
  return peak;
}

EspImage *esp_raster_to_image(const EspRaster *raster) {
  EspImage *image = esp_image_new(raster->width, raster->height, esp_raster_count_colours(raster));
  image->depth = raster->depth;
  image->resolution = raster->resolution;
  for (guint channel = 0; channel < image->channels; channel++)
    read_plane(raster, channel, esp_image_plane(image, channel));
  image->white = guess_white(image, raster->maximum);
  return image;
}

static void write_plane(EspRaster *raster, guint channel, const float *plane) {
  const gsize area = esp_raster_area(raster);
  const gsize step = raster->channels;
  const double maximum = raster->maximum;
  if (raster->depth == 32) {
    for (gsize i = 0; i < area; i++)
      ((float *)raster->samples)[i * step + channel] = plane[i];
    return;
  }
  for (gsize i = 0; i < area; i++) {
    const double level = plane[i] > 0.0f ? MIN(plane[i], 1.0f) * maximum : 0.0;
    const double halfway_up = level + 0.5;
    esp_raster_set(raster, i * step + channel, (guint)halfway_up);
  }
}

static void write_labels(EspRaster *raster, guint channel, const EspImage *labels) {
  const gboolean binary = labels->classes == 2 && !labels->objects;
  const guint scale = binary ? raster->maximum : 1;
  const guint unlabelled = binary ? 0 : raster->maximum;
  for (gsize i = 0; i < esp_image_area(labels); i++) {
    const float label = labels->pixels[i];
    const gsize index = i * raster->channels + channel;
    if (raster->depth == 32)
      ((float *)raster->samples)[index] = binary ? MAX(label, 0.0f) : label;
    else
      esp_raster_set(raster, index, label < 0.0f ? unlabelled : (guint)label * scale);
  }
}

EspRaster *esp_raster_from_image(const EspImage *image, guint channels, guint depth,
                                 GError **error) {
  EspRaster *raster = esp_raster_new(image->width, image->height, channels, depth, error);
  if (raster == NULL)
    return NULL;
  raster->resolution = image->resolution;
  for (guint channel = 0; channel < channels; channel++) {
    if (image->classes > 0)
      write_labels(raster, channel, image);
    else if (image->channels == 1)
      write_plane(raster, channel, image->pixels);
    else if (channel < image->channels)
      write_plane(raster, channel, esp_image_plane(image, channel));
  }
  return raster;
}
