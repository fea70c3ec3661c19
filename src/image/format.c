#include "image/format.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <string.h>

#include "errors.h"
#include "image/files.h"
#include "image/pages.h"
#include "image/tiff.h"

static const EspFormat *const formats[] = {
    &esp_format_png, &esp_format_tiff, &esp_format_jpeg, &esp_format_bmp, &esp_format_gif,
    &esp_format_pnm, &esp_format_wsq,  &esp_format_esb,  &esp_format_jp2, &esp_format_j2k};

const EspFormat *esp_format_for_content(const guint8 *data, gsize size) {
  for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
    if (formats[i]->recognise(data, size))
      return formats[i];
  return NULL;
}

const EspFormat *esp_format_for_file(const char *path) {
  FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_fopen(path, "rbe") : NULL;
  if (file == NULL)
    return NULL;
  guint8 head[ESP_FORMAT_HEAD];
  const gsize size = fread(head, 1, sizeof head, file);
  fclose(file);
  return esp_format_for_content(head, size);
}

const EspFormat *esp_format_for_name(const char *path) {
  const char *dot = strrchr(path, '.');
  if (dot == NULL)
    return NULL;
  g_autofree char *extension = g_ascii_strdown(dot + 1, -1);
  for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
    if (g_strv_contains(formats[i]->extensions, extension))
      return formats[i];
  return NULL;
}

void esp_format_set_truncated(GError **error) {
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT,
                      _("The file ends too soon; copy or export it again"));
}

static EspRaster *decode_file(const char *path, GError **error) {
  guint page = 0;
  g_autofree char *whole = esp_pages_split(path, &page);
  g_autoptr(GBytes) file = esp_files_read(whole, error);
  if (file == NULL)
    return NULL;
  gsize size = 0;
  const guint8 *data = g_bytes_get_data(file, &size);
  const EspFormat *format = esp_format_for_content(data, size);
  if (format == NULL) {
    g_set_error_literal(
        error, ESP_ERROR, ESP_ERROR_FORMAT,
        size == 0 ? _("The file is empty")
                  : _("It is not a PNG, TIFF, JPEG, JPEG 2000, BMP, GIF, PNM, WSQ or ESB image"));
    return NULL;
  }
  if (page > 0 && format == &esp_format_tiff) {
    guint64 offset = 0;
    return esp_pages_locate(whole, data, size, page, &offset, error)
               ? esp_tiff_decode_page(data, size, offset, error)
               : NULL;
  }
  if (page > 1) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE, _("Only a TIFF file has pages"));
    return NULL;
  }
  EspRaster *raster = format->decode(data, size, error);
  if (raster != NULL && format->lossy)
    raster->lossy = TRUE;
  return raster;
}

EspRaster *esp_format_read(const char *path, GError **error) {
  EspRaster *raster = decode_file(path, error);
  if (raster == NULL)
    esp_files_prefix_read_error(error, path);
  return raster;
}
