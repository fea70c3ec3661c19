#include "image/pixbuf.h"

#include <gdk-pixbuf/gdk-pixbuf.h>
#include <glib/gi18n-lib.h>

#include "errors.h"

/* A size of zero makes the loader stop before it allocates. */
static void check_size(GdkPixbufLoader *loader, int width, int height, gpointer user_data) {
  GError **refusal = user_data;
  if (*refusal != NULL || !esp_image_check_size(MAX(width, 0), MAX(height, 0), refusal))
    gdk_pixbuf_loader_set_size(loader, 0, 0);
}

static GdkPixbuf *load(const char *type, const guint8 *data, gsize size, GError **error) {
  g_autoptr(GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_type(type, error);
  if (loader == NULL)
    return NULL;
  GError *refusal = NULL;
  g_autoptr(GError) failure = NULL;
  g_signal_connect(loader, "size-prepared", G_CALLBACK(check_size), &refusal);
  /* A write that fails closes the loader itself. */
  const gboolean loaded = gdk_pixbuf_loader_write(loader, data, size, &failure) &&
                          gdk_pixbuf_loader_close(loader, &failure);
  GdkPixbuf *pixbuf = gdk_pixbuf_loader_get_pixbuf(loader);
  if (refusal != NULL) {
    g_propagate_error(error, refusal);
    return NULL;
  }
  if (!loaded || pixbuf == NULL) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT,
                        failure != NULL ? failure->message : _("The file holds no image"));
    return NULL;
  }
  return g_object_ref(pixbuf);
}

static const guint8 *get_row(const GdkPixbuf *pixbuf, gsize y) {
  return gdk_pixbuf_read_pixels(pixbuf) + y * gdk_pixbuf_get_rowstride(pixbuf);
}

static gboolean is_grey(const GdkPixbuf *pixbuf) {
  const int width = gdk_pixbuf_get_width(pixbuf);
  const int step = gdk_pixbuf_get_n_channels(pixbuf);
  for (int y = 0; y < gdk_pixbuf_get_height(pixbuf); y++) {
    const guint8 *pixel = get_row(pixbuf, y);
    for (int x = 0; x < width; x++, pixel += step)
      if (pixel[0] != pixel[1] || pixel[0] != pixel[2])
        return FALSE;
  }
  return TRUE;
}

EspRaster *esp_pixbuf_decode(const char *type, const guint8 *data, gsize size, GError **error) {
  g_autoptr(GdkPixbuf) pixbuf = load(type, data, size, error);
  if (pixbuf == NULL)
    return NULL;
  const guint step = gdk_pixbuf_get_n_channels(pixbuf);
  const guint dropped = is_grey(pixbuf) ? 2 : 0;
  EspRaster *raster = esp_raster_new(gdk_pixbuf_get_width(pixbuf), gdk_pixbuf_get_height(pixbuf),
                                     step - dropped, 8, error);
  for (gsize y = 0; raster != NULL && y < raster->height; y++) {
    const guint8 *from = get_row(pixbuf, y);
    guint8 *to = esp_raster_row(raster, y);
    for (gsize x = 0; x < raster->width; x++, from += step)
      for (guint channel = dropped; channel < step; channel++)
        *to++ = from[channel];
  }
  return raster;
}

GBytes *esp_pixbuf_encode(const EspRaster *raster, const char *type, const char *option,
                          const char *value, GError **error) {
  g_autoptr(GdkPixbuf) pixbuf =
      gdk_pixbuf_new(GDK_COLORSPACE_RGB, FALSE, 8, (int)raster->width, (int)raster->height);
  if (pixbuf == NULL) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                        _("There is not enough memory for the image"));
    return NULL;
  }
  for (gsize y = 0; y < raster->height; y++) {
    const guint8 *from = esp_raster_row(raster, y);
    guint8 *to = gdk_pixbuf_get_pixels(pixbuf) + y * gdk_pixbuf_get_rowstride(pixbuf);
    for (gsize i = 0; i < (gsize)raster->width * 3; i++)
      to[i] = from[raster->channels == 1 ? i / 3 : i];
  }
  char *data = NULL;
  gsize size = 0;
  if (!gdk_pixbuf_save_to_buffer(pixbuf, &data, &size, type, error, option, value, NULL))
    return NULL;
  return g_bytes_new_take(data, size);
}
