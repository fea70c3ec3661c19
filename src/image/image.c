#include "image/image.h"

#include <glib/gi18n-lib.h>
#include <stdatomic.h>

#include "errors.h"

EspImage *esp_image_new(guint width, guint height, guint channels) {
  static _Atomic guint64 last_serial;
  EspImage *image = g_atomic_rc_box_new0(EspImage);
  image->width = width;
  image->height = height;
  image->channels = channels;
  image->depth = 8;
  image->white = 1.0f;
  image->serial = ++last_serial;
  image->pixels = g_new0(float, esp_image_area(image) * channels);
  return image;
}

EspImage *esp_image_borrow(guint width, guint height, const void *pixels) {
  EspImage *image = esp_image_new(0, 0, 1);
  image->width = width;
  image->height = height;
  image->borrowed = TRUE;
  image->pixels = (float *)pixels;
  return image;
}

EspImage *esp_image_ref(EspImage *image) {
  return g_atomic_rc_box_acquire(image);
}

static void clear_image(gpointer data) {
  const EspImage *image = data;
  if (!image->borrowed)
    g_free(image->pixels);
}

void esp_image_unref(EspImage *image) {
  g_atomic_rc_box_release_full(image, clear_image);
}

static _Thread_local guint64 *asked_pixels;

void esp_image_intercept_size(guint64 *pixels) {
  asked_pixels = pixels;
}

gboolean esp_image_check_size(guint64 width, guint64 height, GError **error) {
  if (width == 0 || height == 0) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT, _("The image has no pixels"));
    return FALSE;
  }
  if (width > ESP_MAX_PIXELS / height) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                _("The image is %llu×%llu, over the limit of %llu megapixels"),
                (unsigned long long)width, (unsigned long long)height,
                (unsigned long long)(ESP_MAX_PIXELS / 1000000));
    return FALSE;
  }
  if (asked_pixels != NULL) {
    *asked_pixels = MAX(*asked_pixels, width * height);
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_TOO_LARGE, "Only the size was asked for");
    return FALSE;
  }
  return TRUE;
}

float esp_image_white_for(const EspImage *source, float peak) {
  const gboolean rescaled = source->white < 1.0f ? peak > 2 * source->white : peak <= 2.0f;
  return rescaled ? 1.0f : source->white;
}
