#include "image/overlay.h"

#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

#include "errors.h"
#include "image/class-map.h"

/* Objects get hues a golden angle apart, so that those with close numbers differ most. */
void esp_overlay_get_colour(gboolean objects, guint index, guint8 rgb[3]) {
  if (!objects) {
    memcpy(rgb, esp_class_rgb(index + 1), 3);
    return;
  }
  const double angle = 2.39996 * index;
  const double middle = index % 2 == 0 ? 165 : 135;
  for (guint c = 0; c < 3; c++)
    rgb[c] = (guint8)(middle + 90 * cos(angle + c * 2 * G_PI / 3));
}

static guint get_label(const EspImage *labels, gsize index) {
  const float value = labels->pixels[index];
  return labels->classes == 0 ? value >= 0.5f : (guint)MAX(value, 0.0f);
}

static gboolean is_inside(const EspImage *labels, gsize x, gsize y) {
  const gsize width = labels->width;
  const gsize i = y * width + x;
  const guint label = get_label(labels, i);
  return (x == 0 || get_label(labels, i - 1) == label) &&
         (x + 1 == width || get_label(labels, i + 1) == label) &&
         (y == 0 || get_label(labels, i - width) == label) &&
         (y + 1 == labels->height || get_label(labels, i + width) == label);
}

static void draw_channel(const float *ground, float gain, const EspImage *labels, guint channel,
                         float *plane) {
  float colours[ESP_OBJECT_COLOURS];
  for (guint i = 0; i < ESP_OBJECT_COLOURS; i++) {
    guint8 rgb[3];
    esp_overlay_get_colour(labels->objects, i, rgb);
    colours[i] = rgb[channel] / 255.0f;
  }
  for (gsize y = 0, i = 0; y < labels->height; y++) {
    for (gsize x = 0; x < labels->width; x++, i++) {
      plane[i] = CLAMP(ground[i] * gain, 0.0f, 1.0f);
      const guint label = get_label(labels, i);
      if (label == 0)
        continue;
      const float colour = colours[(label - 1) % ESP_OBJECT_COLOURS];
      plane[i] = is_inside(labels, x, y) ? (plane[i] + colour) / 2 : colour;
    }
  }
}

EspImage *esp_overlay_draw(const EspImage *picture, const EspImage *labels, GError **error) {
  if (picture->width != labels->width || picture->height != labels->height) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                _("Labels of %u×%u cannot be drawn over an input of %u×%u; resize them to it, or "
                  "write no overlay"),
                labels->width, labels->height, picture->width, picture->height);
    return NULL;
  }
  EspImage *overlay = esp_image_new(picture->width, picture->height, 3);
  overlay->resolution = picture->resolution;
  const float gain = 1.0f / picture->white;
  for (guint c = 0; c < 3; c++)
    draw_channel(esp_image_plane(picture, MIN(c, picture->channels - 1)), gain, labels, c,
                 esp_image_plane(overlay, c));
  return overlay;
}
