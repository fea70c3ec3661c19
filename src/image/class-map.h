/* A class for each pixel, in a byte: what a brush paints on, and what a partial mask file holds.
 *
 * Maps are reference-counted. Whoever makes or copies one may paint on it until it is shared. */
#pragma once

#include "image/raster.h"

#define ESP_CLASS_UNKNOWN 255U

typedef struct {
  guint width;
  guint height;
  guint64 serial; /* unique in the process */
  guint8 *pixels; /* classes below ESP_MAX_CLASSES, or ESP_CLASS_UNKNOWN; rows without padding */
} EspClassMap;

/* In pixels, from the image's top left corner: the first pixel's centre is (0.5, 0.5). */
typedef struct {
  float x;
  float y;
} EspPoint;

/* A map in which every pixel is unknown. */
EspClassMap *esp_class_map_new(guint width, guint height);
EspClassMap *esp_class_map_copy(const EspClassMap *map);
EspClassMap *esp_class_map_ref(EspClassMap *map);
void esp_class_map_unref(EspClassMap *map);

static inline gsize esp_class_map_area(const EspClassMap *map) {
  return (gsize)map->width * map->height;
}

gboolean esp_class_map_is_blank(const EspClassMap *map);

/* The highest class, plus 1. */
guint esp_class_map_count_classes(const EspClassMap *map);

/* Sets the pixels whose centres are within `radius` of the line. */
void esp_class_map_draw_line(EspClassMap *map, EspPoint from, EspPoint to, float radius,
                             guint8 value);

/* Sets the pixel at `seed`, and those of its value that are joined to it by their sides. */
void esp_class_map_fill(EspClassMap *map, EspPoint seed, guint8 value);

EspClassMap *esp_class_map_from_labels(const EspImage *labels);

/* A label image of `strokes` laid over `mask`. One of them may be NULL; otherwise they have the
 * same size. With `invert`, classes 0 and 1 of `mask` change places. */
EspImage *esp_class_map_merge(const EspClassMap *mask, gboolean invert, const EspClassMap *strokes);

static inline guint8 esp_class_invert(guint8 value) {
  return value < 2 ? 1 - value : value;
}

/* Red, green and blue. The colours stay apart with every common kind of colour blindness. */
const guint8 *esp_class_rgb(guint class_number);

/* A partial mask is a PNG file whose palette has those colours and a transparent entry 255. This
 * gives NULL for any other raster. */
EspClassMap *esp_class_map_from_raster(const EspRaster *raster);
EspClassMap *esp_class_map_load(const char *path, GError **error);

/* Writes a partial mask atomically, or for a blank map removes it. Any other kind of file at `path`
 * is an error, and stays as it is. */
gboolean esp_class_map_save(const EspClassMap *map, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspClassMap, esp_class_map_unref)
