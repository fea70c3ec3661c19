#include "image/io.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "errors.h"
#include "image/files.h"
#include "image/recast.h"

static const EspSaveOptions defaults = {0};

EspImage *esp_image_load(const char *path, GError **error) {
  g_autoptr(EspRaster) raster = esp_format_read(path, error);
  return raster != NULL ? esp_raster_to_image(raster) : NULL;
}

guint64 esp_image_count_pixels(const char *path) {
  guint64 pixels = 0;
  esp_image_intercept_size(&pixels);
  g_autoptr(EspRaster) none G_GNUC_UNUSED = esp_format_read(path, NULL);
  esp_image_intercept_size(NULL);
  return pixels;
}

static gboolean is_written(const EspFormat *format) {
  return format != NULL && (format->encode != NULL || format->on_device);
}

static void refuse_without_encoder(const EspFormat *format, GError **error) {
  g_set_error(
      error, ESP_ERROR, ESP_ERROR_VALUE,
      _("This picture cannot be saved as %s directly; save it as PNG or TIFF, and convert that"),
      format->name);
}

static const EspFormat *find_encoder(const char *path, GError **error) {
  const EspFormat *format = esp_format_for_name(path);
  if (is_written(format))
    return format;
  g_set_error_literal(
      error, ESP_ERROR, ESP_ERROR_VALUE,
      _("End the name with .png, .tif, .jpg, .jp2, .j2k, .esb, .bmp, .pgm or .ppm"));
  return NULL;
}

static const EspFormat *check_options(const char *path, const EspSaveOptions *options,
                                      GError **error) {
  const EspFormat *format = find_encoder(path, error);
  if (format == NULL)
    return NULL;
  if (options->depth > format->deepest) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                options->depth == 32 ? _("%s cannot hold float samples; use TIFF")
                                     : _("%s cannot hold 16 bits; use PNG or TIFF"),
                format->name);
    return NULL;
  }
  if (options->quality > 0 && !format->lossy) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                format->has_ratio
                    ? _("%s has no quality to set; give it a ratio")
                    : _("%s loses nothing, so it has no quality to set; that is for JPEG"),
                format->name);
    return NULL;
  }
  if (options->ratio > 0 && !format->has_ratio) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                _("%s has no ratio to set; that is for JPEG 2000"), format->name);
    return NULL;
  }
  return format;
}

static gboolean check_labels(const EspImage *image, const EspFormat *format,
                             const EspSaveOptions *options, guint depth, GError **error) {
  if ((image->objects || image->classes > 2) && options->ratio > 0) {
    g_set_error_literal(
        error, ESP_ERROR, ESP_ERROR_VALUE,
        _("A ratio would change the labels' numbers; leave it out for a lossless file"));
    return FALSE;
  }
  if ((image->objects || image->classes > 2) && (format->lossy || depth > format->deepest)) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                image->objects ? _("%s would change the objects' numbers; use PNG")
                               : _("%s would change the class numbers; use PNG"),
                format->name);
    return FALSE;
  }
  if (image->objects && depth < 32 && image->classes - 1 > G_MAXUINT16) {
    g_set_error(
        error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
        g_dngettext(GETTEXT_PACKAGE,
                    "There is %u object, and 16 bits can number %u; filter out the smallest",
                    "There are %u objects, and 16 bits can number %u; filter out the smallest",
                    image->classes - 1),
        image->classes - 1, (guint)G_MAXUINT16);
    return FALSE;
  }
  return TRUE;
}

static guint choose_depth(const EspImage *image, guint wanted) {
  if (image->classes == 0)
    return wanted > 0 ? wanted : image->depth;
  const guint needed = image->classes < 256 && !image->objects ? 8 : 16;
  return MAX(wanted, needed);
}

/* The colours to write, which only PNM's names prescribe; or 0. */
static guint choose_colours(guint channels, const char *path, GError **error) {
  g_autofree char *lower = g_ascii_strdown(path, -1);
  if (channels > 1 && g_str_has_suffix(lower, ".pgm")) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                        _("The image is in colour; end the name with .ppm"));
    return 0;
  }
  return channels > 1 || g_str_has_suffix(lower, ".ppm") ? 3 : 1;
}

EspRaster *esp_image_rasterise(const EspImage *image, const char *path,
                               const EspSaveOptions *options, GError **error) {
  const EspFormat *format = check_options(path, options, error);
  const guint depth = choose_depth(image, options->depth);
  if (format == NULL || !check_labels(image, format, options, depth, error))
    return NULL;
  const guint colours = choose_colours(image->channels, path, error);
  return colours > 0 ? esp_raster_from_image(image, colours, MIN(depth, format->deepest), error)
                     : NULL;
}

EspRaster *esp_raster_fit(EspRaster *raster, const char *path, const EspSaveOptions *options,
                          guint *losses, GError **error) {
  const EspFormat *format = check_options(path, options, error);
  const guint colours =
      format != NULL ? choose_colours(esp_raster_count_colours(raster), path, error) : 0;
  if (colours > 0)
    return esp_raster_recast(raster, format, colours, options->depth, losses, error);
  esp_raster_free(raster);
  return NULL;
}

GBytes *esp_raster_encode(const EspRaster *raster, const char *path, const EspSaveOptions *options,
                          GError **error) {
  const EspFormat *format = esp_format_for_name(path);
  if (!format->on_device)
    return format->encode(raster, options->quality > 0 ? options->quality : ESP_DEFAULT_QUALITY,
                          error);
  if (options->encoder != NULL)
    return options->encoder->encode(raster, format, options, error);
  refuse_without_encoder(format, error);
  return NULL;
}

GBytes *esp_image_encode(const EspImage *image, const char *path, const EspSaveOptions *options,
                         GError **error) {
  options = options != NULL ? options : &defaults;
  g_autoptr(EspRaster) raster = esp_image_rasterise(image, path, options, error);
  GBytes *bytes = raster != NULL ? esp_raster_encode(raster, path, options, error) : NULL;
  if (bytes == NULL)
    esp_files_prefix_write_error(error, path);
  return bytes;
}

gboolean esp_image_save_with(const EspImage *image, const char *path, const EspSaveOptions *options,
                             GError **error) {
  g_autoptr(GBytes) bytes = esp_image_encode(image, path, options, error);
  return bytes != NULL &&
         esp_files_write(path, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error);
}

gboolean esp_image_save(const EspImage *image, const char *path, GError **error) {
  return esp_image_save_with(image, path, NULL, error);
}

gboolean esp_image_check_destination(const char *path, GError **error) {
  const EspFormat *format = esp_format_for_name(path);
  if (format == NULL || !format->on_device)
    return esp_image_check_destination_with_encoder(path, error);
  refuse_without_encoder(format, error);
  esp_files_prefix_write_error(error, path);
  return FALSE;
}

gboolean esp_image_check_destination_with_encoder(const char *path, GError **error) {
  if (find_encoder(path, error) == NULL) {
    esp_files_prefix_write_error(error, path);
    return FALSE;
  }
  return esp_files_check_writable(path, error);
}

gboolean esp_save_options_check(const EspSaveOptions *options, const char *path, GError **error) {
  return check_options(path, options, error) != NULL;
}

gboolean esp_save_options_parse(EspSaveOptions *options, const char *depth, const char *quality,
                                GError **error) {
  *options = defaults;
  if (g_strcmp0(depth, "8") == 0) {
    options->depth = 8;
  } else if (g_strcmp0(depth, "16") == 0) {
    options->depth = 16;
  } else if (g_strcmp0(depth, "float") == 0 || g_strcmp0(depth, "32") == 0) {
    options->depth = 32;
  } else if (depth != NULL) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE, _("The depth must be 8, 16 or float"));
    return FALSE;
  }
  guint64 number = 0;
  if (quality != NULL && !g_ascii_string_to_unsigned(quality, 10, 1, 100, &number, NULL)) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                        _("The quality must be a whole number from 1 to 100"));
    return FALSE;
  }
  options->quality = (guint)number;
  return TRUE;
}

gboolean esp_save_options_parse_ratio(EspSaveOptions *options, const char *text, GError **error) {
  if (text == NULL)
    return TRUE;
  char *end = NULL;
  const double ratio = g_ascii_strtod(text, &end);
  if (*end != '\0' || !(ratio > 1 && isfinite(ratio))) {
    g_set_error_literal(
        error, ESP_ERROR, ESP_ERROR_VALUE,
        _("The ratio must be a number above 1, such as 24; leave it out for a lossless file"));
    return FALSE;
  }
  options->ratio = ratio;
  return TRUE;
}

const char *esp_image_extension_for(const char *format_name, GError **error) {
  g_autofree char *name = g_strconcat(".", format_name, NULL);
  const EspFormat *format = esp_format_for_name(name);
  if (is_written(format))
    return format->extensions[0];
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                      _("The format must be png, tiff, jpeg, jp2, j2k, esb, bmp or pnm"));
  return NULL;
}
