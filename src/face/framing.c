#include "face/framing.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "errors.h"
#include "face/album.h"
#include "text.h"

#define MIN_EYE_DISTANCE 4.0

gboolean esp_framing_parse(EspFramingKind kind, const char *text, EspFraming *framing,
                           GError **error) {
  g_auto(GStrv) parts = g_strsplit(text, ",", 5);
  float values[4] = {0};
  gboolean valid = g_strv_length(parts) == G_N_ELEMENTS(values);
  for (gsize i = 0; valid && i < G_N_ELEMENTS(values); i++)
    valid = esp_text_to_float(g_strstrip(parts[i]), &values[i]) &&
            fabsf(values[i]) <= (float)ESP_MAX_PIXELS;
  if (!valid) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                        kind == ESP_FRAMING_EYES
                            ? _("Give the two eyes as X1,Y1,X2,Y2, in pixels")
                            : _("Give two opposite corners of the box as X1,Y1,X2,Y2, in pixels"));
    return FALSE;
  }
  *framing = (EspFraming){kind, values[0], values[1], values[2], values[3]};
  return TRUE;
}

static gboolean is_inside(double x, double y, guint width, guint height) {
  return x >= -0.5 && y >= -0.5 && x <= width - 0.5 && y <= height - 0.5;
}

static gboolean place_eyes(const EspFraming *eyes, guint photo_width, guint photo_height,
                           guint width, guint height, EspPlacement *placement, GError **error) {
  if (!is_inside(eyes->x1, eyes->y1, photo_width, photo_height) ||
      !is_inside(eyes->x2, eyes->y2, photo_width, photo_height)) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                _("An eye lies outside the photo, which is %u×%u"), photo_width, photo_height);
    return FALSE;
  }
  const gboolean in_order = eyes->x1 < eyes->x2 || (eyes->x1 == eyes->x2 && eyes->y1 < eyes->y2);
  const double across = ((double)eyes->x2 - eyes->x1) * (in_order ? 1 : -1);
  const double down = ((double)eyes->y2 - eyes->y1) * (in_order ? 1 : -1);
  if (across * across + down * down < MIN_EYE_DISTANCE * MIN_EYE_DISTANCE) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE, _("The eyes must be at least %.0f pixels apart"),
                MIN_EYE_DISTANCE);
    return FALSE;
  }
  const double span = (double)(ESP_EYE_RIGHT - ESP_EYE_LEFT) * width;
  const double drop = (0.5 - ESP_EYE_LEVEL) * height;
  placement->step_x = across / span;
  placement->step_y = down / span;
  placement->x = ((double)eyes->x1 + eyes->x2) / 2 - drop * placement->step_y;
  placement->y = ((double)eyes->y1 + eyes->y2) / 2 + drop * placement->step_x;
  return TRUE;
}

gboolean esp_framing_place(const EspFraming *framing, guint photo_width, guint photo_height,
                           guint width, guint height, EspPlacement *placement, GError **error) {
  if (framing->kind == ESP_FRAMING_EYES)
    return place_eyes(framing, photo_width, photo_height, width, height, placement, error);
  const gboolean boxed = framing->kind == ESP_FRAMING_BOX;
  const double left = boxed ? fmax(fminf(framing->x1, framing->x2), 0) : 0;
  const double top = boxed ? fmax(fminf(framing->y1, framing->y2), 0) : 0;
  const double right = fmin(boxed ? fmaxf(framing->x1, framing->x2) : INFINITY, photo_width - 1.0);
  const double bottom =
      fmin(boxed ? fmaxf(framing->y1, framing->y2) : INFINITY, photo_height - 1.0);
  if (right < left || bottom < top) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                _("The box lies outside the photo, which is %u×%u"), photo_width, photo_height);
    return FALSE;
  }
  const double across = right - left + 1;
  const double down = bottom - top + 1;
  if (MIN(across, down) < ESP_MIN_FACE_SIDE) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                boxed ? _("The box holds %.0f×%.0f pixels, and a face needs %d each way")
                      : _("The photo has %.0f×%.0f pixels, and a face needs %d each way"),
                floor(across), floor(down), ESP_MIN_FACE_SIDE);
    return FALSE;
  }
  *placement =
      (EspPlacement){(left + right) / 2, (top + bottom) / 2, MIN(across / width, down / height), 0};
  return TRUE;
}

static float read_grey(const EspImage *photo, gsize at) {
  if (photo->channels < 3)
    return photo->pixels[at];
  const float green = esp_image_plane(photo, 1)[at];
  return green +
         (0.299f * (photo->pixels[at] - green) + 0.114f * (esp_image_plane(photo, 2)[at] - green));
}

/* The mean over a square about a point. With a side of 1 that is bilinear interpolation. Borders
 * replicate. */
static double average(const EspImage *photo, double x, double y, double side) {
  const double left = x + 0.5 - side / 2;
  const double top = y + 0.5 - side / 2;
  const gint64 first = (gint64)floor(left);
  double sum = 0;
  for (gint64 row = (gint64)floor(top); (double)row < top + side; row++) {
    const gsize start = (gsize)CLAMP(row, 0, (gint64)photo->height - 1) * photo->width;
    double line = 0;
    for (gint64 column = first; (double)column < left + side; column++)
      line += (MIN((double)column + 1, left + side) - MAX((double)column, left)) *
              read_grey(photo, start + (gsize)CLAMP(column, 0, (gint64)photo->width - 1));
    sum += (MIN((double)row + 1, top + side) - MAX((double)row, top)) * line;
  }
  return sum / (side * side);
}

static float round_to_level(double value) {
  const double level = value > 0 ? MIN(value, 1) * 255 : 0;
  return (float)(int)(level + 0.5) / 255.0f;
}

EspImage *esp_framing_apply(const EspFraming *framing, const EspImage *photo, guint width,
                            guint height, GError **error) {
  EspPlacement at;
  if (!esp_framing_place(framing, photo->width, photo->height, width, height, &at, error))
    return NULL;
  const gboolean same =
      framing->kind == ESP_FRAMING_WHOLE && photo->width == width && photo->height == height;
  const double side = fmax(sqrt(at.step_x * at.step_x + at.step_y * at.step_y), 1);
  const double gain = photo->white > 0 ? 1.0 / photo->white : 1.0;
  EspImage *face = esp_image_new(width, height, 1);
  for (guint y = 0; y < height; y++) {
    const double down = y - (height - 1) / 2.0;
    for (guint x = 0; x < width; x++) {
      const double across = x - (width - 1) / 2.0;
      const gsize index = (gsize)y * width + x;
      const double grey = same ? read_grey(photo, index)
                               : average(photo, at.x + across * at.step_x - down * at.step_y,
                                         at.y + across * at.step_y + down * at.step_x, side);
      face->pixels[index] = round_to_level(grey * gain);
    }
  }
  return face;
}
