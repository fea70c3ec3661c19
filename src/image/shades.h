/* A mask file's pixels as comparable values, whatever its depth, with the counts from which
 * mask.c tells class numbers, painted colours, soft edges and photographs apart. */
#pragma once

#include "image/raster.h"

/* A shade is a grey value as the file has it, up to 65535, or ESP_SHADE_COLOUR | 0xRRGGBB. */
#define ESP_SHADE_COLOUR 0x1000000U
#define ESP_SHADE_WHITE 255U

/* Distinct shades with the number of pixels of each. A count over ESP_MAX_CLASSES means "many". */
typedef struct {
  guint count;
  guint32 shades[ESP_MAX_CLASSES + 1];
  guint64 pixels[ESP_MAX_CLASSES + 1];
} EspShadeSet;

typedef struct {
  guint width;
  guint height;
  gboolean lossy;
  guint32 *shades; /* owned; one a pixel */
  EspShadeSet set;
  guint peak; /* the greatest brightness */

  /* Of the pixels that are neither black nor at the peak: */
  guint64 middling;
  guint64 flat;    /* those that equal their neighbours to the right and below */
  guint64 sloping; /* those with both a darker and a brighter neighbour */
} EspShades;

/* Transparent pixels become black. With `by_index`, a palette's indices stand for its colours. */
EspShades *esp_shades_new(const EspRaster *raster, gboolean by_index);
void esp_shades_free(EspShades *shades);

/* Makes every pixel that is not black white. */
void esp_shades_whiten(EspShades *shades);

guint32 esp_shade_of_entry(const EspPaletteEntry *entry);

/* A grey's value, or a colour's greatest component. */
static inline guint esp_shade_brightness(guint32 shade) {
  if (shade < ESP_SHADE_COLOUR)
    return shade;
  return MAX(shade >> 16 & 0xff, MAX(shade >> 8 & 0xff, shade & 0xff));
}

/* The index of `shade`, or -1. */
int esp_shade_set_find(const EspShadeSet *set, guint32 shade);
void esp_shade_set_add(EspShadeSet *set, guint32 shade, guint64 pixels);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspShades, esp_shades_free)
