/* Samples as a file holds them: what decoders give and encoders take. Pictures and masks are both
 * made from rasters, since a mask needs the whole numbers and palette indices themselves. */
#pragma once

#include "image/image.h"

typedef struct {
  guint16 rgba[4]; /* 0..65535 */
} EspPaletteEntry;

typedef struct {
  guint width;
  guint height;
  guint channels; /* interleaved: grey or an index; grey and alpha; RGB; RGB and alpha */
  guint depth;    /* the samples are guint8 (8), guint16 (16) or float (32) */
  guint maximum;  /* the sample that means white */
  gboolean lossy;
  EspResolution resolution;
  EspPaletteEntry *palette; /* owned; one entry for each value from 0 to `maximum`, or NULL */
  void *samples;            /* owned; rows without padding */
} EspRaster;

/* A black raster. Fails if the size is over the limit or there is no memory for it. */
EspRaster *esp_raster_new(guint64 width, guint64 height, guint channels, guint depth,
                          GError **error);
void esp_raster_free(EspRaster *raster);

static inline gsize esp_raster_area(const EspRaster *raster) {
  return (gsize)raster->width * raster->height;
}

static inline gsize esp_raster_row_bytes(const EspRaster *raster) {
  return (gsize)raster->width * raster->channels * (raster->depth / 8);
}

static inline guint8 *esp_raster_row(const EspRaster *raster, gsize y) {
  return (guint8 *)raster->samples + y * esp_raster_row_bytes(raster);
}

/* These two are for depths 8 and 16. */
static inline guint esp_raster_get(const EspRaster *raster, gsize index) {
  return raster->depth == 8 ? ((const guint8 *)raster->samples)[index]
                            : ((const guint16 *)raster->samples)[index];
}

static inline void esp_raster_set(EspRaster *raster, gsize index, guint value) {
  if (raster->depth == 8)
    ((guint8 *)raster->samples)[index] = (guint8)value;
  else
    ((guint16 *)raster->samples)[index] = (guint16)value;
}

/* Whether the last channel is alpha. A palette may have alpha without one. */
static inline gboolean esp_raster_has_alpha(const EspRaster *raster) {
  return raster->channels % 2 == 0;
}

/* Whether a pixel is less than half opaque, and so a mask's background. */
static inline gboolean esp_raster_is_transparent(const EspRaster *raster, gsize pixel) {
  if (raster->palette != NULL)
    return raster->palette[esp_raster_get(raster, pixel * raster->channels)].rgba[3] < 0x8000;
  if (!esp_raster_has_alpha(raster))
    return FALSE;
  const gsize last = (pixel + 1) * raster->channels - 1;
  if (raster->depth == 32)
    return !(2 * ((const float *)raster->samples)[last] >= (float)raster->maximum);
  return 2 * esp_raster_get(raster, last) < raster->maximum;
}

/* A copy that is upright, given the Orientation tag of TIFF and EXIF, 1 to 8. */
EspRaster *esp_raster_orient(const EspRaster *raster, guint orientation, GError **error);

/* 1 for grey, which a palette may be too, and else 3. */
guint esp_raster_count_colours(const EspRaster *raster);

/* The picture that the raster shows. Alpha is left out. */
EspImage *esp_raster_to_image(const EspRaster *raster);

/* Rounds `image` to a raster of 1 or 3 channels, by the rules of esp_image_save(). */
EspRaster *esp_raster_from_image(const EspImage *image, guint channels, guint depth,
                                 GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspRaster, esp_raster_free)
