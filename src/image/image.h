/* An image in the host's memory: planar float32.
 *
 * Images are reference-counted. Whoever makes one fills it; after that nobody writes to it, so
 * threads may share it, and results on the device are cached under its serial number. */
#pragma once

#include <glib.h>

#define ESP_MAX_CLASSES 32
#define ESP_MAX_CHANNELS (ESP_MAX_CLASSES - 1) /* a score for every class but the background */
#ifndef ESP_MAX_PIXELS                         /* fuzzers take a lower limit, to stay quick */
#define ESP_MAX_PIXELS ((guint64)1 << 29)
#endif
#define ESP_UNLABELLED (-1.0f) /* in a mask: a pixel whose class nobody has given */

/* Pixels to the inch, across and down; both 0 where that is not known. */
typedef struct {
  double x;
  double y;
} EspResolution;

typedef struct {
  guint width;
  guint height;
  guint channels; /* 1 is grey and 3 is red, green, blue; class scores may have any number */
  guint depth;    /* bits of a sample in the file that it came from: 8, 16, or 32 for float */
  /* 0 for a picture, whose 0..1 is the file's full range. Otherwise this is a label image: one
   * channel of class numbers below `classes`, or ESP_UNLABELLED. */
  guint classes;
  /* The labels number objects from 1, with 0 for the background. `classes` is then their count plus
   * 1, and may be far above ESP_MAX_CLASSES. */
  gboolean objects;
  EspResolution resolution;
  /* The sample to show as white: 1, unless the file's numbers fill only a part of its range, as 12
   * bits in 16 do, or are floats far above 1. It changes no result. */
  float white;
  guint64 serial;    /* unique in the process */
  guint64 cut_from;  /* in a sample: the serial of the image that this is a crop of, or 0 */
  gboolean borrowed; /* the pixels belong to somebody else */
  float *pixels;     /* one plane after another, rows without padding */
} EspImage;

/* A black picture of depth 8. The size must have passed esp_image_check_size(). */
EspImage *esp_image_new(guint width, guint height, guint channels);

/* One channel that is the caller's `pixels`, which must outlive it. */
EspImage *esp_image_borrow(guint width, guint height, const void *pixels);

EspImage *esp_image_ref(EspImage *image);
void esp_image_unref(EspImage *image);

/* Refuses a size that is empty or over ESP_MAX_PIXELS. */
gboolean esp_image_check_size(guint64 width, guint64 height, GError **error);

/* The sample to show as white in a picture that was made from `source` and reaches up to `peak`:
 * the source's own, unless the picture is plainly on another scale. */
float esp_image_white_for(const EspImage *source, float peak);

/* Until this is called with NULL, esp_image_check_size() refuses every size on this thread, and
 * notes its area in `pixels`. That stops any decoder at the end of the file's header. */
void esp_image_intercept_size(guint64 *pixels);

static inline gsize esp_image_area(const EspImage *image) {
  return (gsize)image->width * image->height;
}

/* Whether both are crops of one image. */
static inline gboolean esp_image_is_sibling(const EspImage *image, const EspImage *other) {
  return image->cut_from != 0 && image->cut_from == other->cut_from;
}

static inline float *esp_image_plane(const EspImage *image, guint channel) {
  return image->pixels + channel * esp_image_area(image);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspImage, esp_image_unref)
