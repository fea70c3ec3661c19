/* Cutting the face out of a photo. Coordinates are the photo's, with a pixel's centre whole. */
#pragma once

#include "image/image.h"

/* Where the eyes land, as shares of a face's width and height. */
#define ESP_EYE_LEFT 0.31f
#define ESP_EYE_RIGHT 0.69f
#define ESP_EYE_LEVEL 0.46f

typedef enum {
  ESP_FRAMING_WHOLE,
  ESP_FRAMING_BOX,  /* the points are opposite corners */
  ESP_FRAMING_EYES, /* the points are the eyes, in either order */
} EspFramingKind;

typedef struct {
  EspFramingKind kind;
  float x1, y1, x2, y2;
} EspFraming;

/* Reads "X1,Y1,X2,Y2". */
gboolean esp_framing_parse(EspFramingKind kind, const char *text, EspFraming *framing,
                           GError **error);

/* Framings are kept in a small file in the photo's folder; a photo that has none there is whole. */
gboolean esp_framing_load(const char *photo, EspFraming *framing, GError **error);
gboolean esp_framing_save(const char *photo, const EspFraming *framing, GError **error);

/* All framings of a folder, or of such a file's text: EspFraming by the photo's bare name. */
#define ESP_FRAMINGS_FILE ".espalier-framings"
GHashTable *esp_framings_load(const char *folder, GError **error);
GHashTable *esp_framings_parse(const char *text, gsize size, GError **error);

/* Where a face lies in a photo: its centre, and the step from one of its pixels to the next on the
 * right. The step downwards is that one, turned by a right angle. */
typedef struct {
  double x, y;
  double step_x, step_y;
} EspPlacement;

/* Fails as esp_framing_apply() does. */
gboolean esp_framing_place(const EspFraming *framing, guint photo_width, guint photo_height,
                           guint width, guint height, EspPlacement *placement, GError **error);

/* The grey face of the given size, rounded to 8 bits. A whole photo of that size and depth keeps
 * its pixels. Fails if the framing lies outside the photo or is too small. */
EspImage *esp_framing_apply(const EspFraming *framing, const EspImage *photo, guint width,
                            guint height, GError **error);
