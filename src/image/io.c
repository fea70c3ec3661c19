#include "image/io.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "image/files.h"
#include "image/format.h"

EspImage *esp_image_load(const char *path, GError **error) {
  g_autoptr(EspRaster) raster = esp_format_read(path, error);
  return raster != NULL ? esp_raster_to_image(raster) : NULL;
}

static const EspFormat *find_encoder(const char *path, GError **error) {
  const EspFormat *format = esp_format_for_name(path);
  if (format != NULL && format->encode != NULL)
    return format;
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                      _("End the name with .png, .tif, .jpg, .bmp, .pgm or .ppm"));
  return NULL;
}

static gboolean check_objects(const EspImage *image, const EspFormat *format, GError **error) {
  if (format->lossy || format->deepest < 16) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                _("%s would change the objects' numbers; use PNG"), format->name);
    return FALSE;
  }
  if (image->classes - 1 > G_MAXUINT16) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                _("There are %u objects, and 16 bits can number %u; filter out the smallest"),
                image->classes - 1, (guint)G_MAXUINT16);
    return FALSE;
  }
  return TRUE;
}

static GBytes *encode(const EspImage *image, const char *path, GError **error) {
  const EspFormat *format = find_encoder(path, error);
  if (format == NULL || (image->objects && !check_objects(image, format, error)))
    return NULL;
  const guint label_depth = image->classes < 256 && !image->objects ? 8 : 16;
  const guint depth = image->classes == 0 ? image->depth : label_depth;
  if (image->classes > 2 && (format->lossy || depth > format->deepest)) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE, _("%s would change the class numbers; use PNG"),
                format->name);
    return NULL;
  }
  g_autofree char *lower = g_ascii_strdown(path, -1);
  if (image->channels > 1 && g_str_has_suffix(lower, ".pgm")) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                        _("The image is in colour; end the name with .ppm"));
    return NULL;
  }
  const guint channels = image->channels > 1 || g_str_has_suffix(lower, ".ppm") ? 3 : 1;
  g_autoptr(EspRaster) raster =
      esp_raster_from_image(image, channels, MIN(depth, format->deepest), error);
  return raster != NULL ? format->encode(raster, error) : NULL;
}

gboolean esp_image_save(const EspImage *image, const char *path, GError **error) {
  g_autoptr(GBytes) bytes = encode(image, path, error);
  if (bytes == NULL) {
    esp_files_prefix_write_error(error, path);
    return FALSE;
  }
  return esp_files_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

gboolean esp_image_check_destination(const char *path, GError **error) {
  if (find_encoder(path, error) == NULL) {
    esp_files_prefix_write_error(error, path);
    return FALSE;
  }
  return esp_files_check_writable(path, error);
}
