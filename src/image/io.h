/* Reading and writing image files. Errors name the file. */
#pragma once

#include <gio/gio.h>

#include "image/format.h"

#define ESP_DEFAULT_QUALITY 95

typedef struct EspEncoder EspEncoder;

/* How to write a file, whose extension names the format. All zeros are the defaults. */
typedef struct {
  /* 8, 16, 32 for float, or 0 for the image's own as far as the format goes. Labels get more if
   * their numbers need it. */
  guint depth;
  guint quality; /* of a JPEG: 1 to 100, or 0 for ESP_DEFAULT_QUALITY */
  double ratio;  /* of JPEG 2000: the samples' bytes to the file's, above 1; or 0 for lossless */
  EspEncoder *encoder;       /* without one, the formats that are `on_device` are refused */
  GCancellable *cancellable; /* stops that encoder */
} EspSaveOptions;

/* The way to the encoders that run on a device, which this folder knows nothing of.
 * codec/encoder.h makes one. Its errors give the cause alone. */
struct EspEncoder {
  GBytes *(*encode)(const EspRaster *raster, const EspFormat *format, const EspSaveOptions *options,
                    GError **error);
};

static inline gboolean esp_save_is_lossy(const EspFormat *format, const EspSaveOptions *options) {
  return format->lossy || options->ratio > 0;
}

/* Reads a picture as grey or as red, green and blue. The format is known by the content. Alpha is
 * left out, and never changes a colour. `path` may name a page (see pages.h); of a file with
 * several, the first is read. esp_files_expand() lists them, and esp_files_stem() names them. */
EspImage *esp_image_load(const char *path, GError **error);

/* The pixels that esp_image_load() would give, from the header alone; 0 if that is damaged. */
guint64 esp_image_count_pixels(const char *path);

/* Writes the format that the extension names, and replaces an existing file atomically.
 *
 * A picture is clamped to 0..1 and rounded, to 8 bits if its depth is 8 and else to 16 where the
 * format can; only TIFF keeps a depth of 32 as it is. Two channels are written as red and green; of
 * more than three, the first three. A label image is written as 0 and 255 if it has two classes,
 * and else as class numbers. */
gboolean esp_image_save(const EspImage *image, const char *path, GError **error);

/* The same with `options`, which may be NULL; and the bytes that this writes. Encoding looks only
 * at the extension of `path`, and may run on any thread. */
gboolean esp_image_save_with(const EspImage *image, const char *path, const EspSaveOptions *options,
                             GError **error);
GBytes *esp_image_encode(const EspImage *image, const char *path, const EspSaveOptions *options,
                         GError **error);

/* The two halves of encoding: the samples that go into the file, and its bytes. A raster that was
 * read from a file is taken and fitted instead, which adds to the EspLosses in `losses`. The errors
 * of these three give the cause alone. */
EspRaster *esp_image_rasterise(const EspImage *image, const char *path,
                               const EspSaveOptions *options, GError **error);
EspRaster *esp_raster_fit(EspRaster *raster, const char *path, const EspSaveOptions *options,
                          guint *losses, GError **error);
GBytes *esp_raster_encode(const EspRaster *raster, const char *path, const EspSaveOptions *options,
                          GError **error);

/* Reads a depth ("8", "16", "float") and a quality as a user types them. Either may be NULL. */
gboolean esp_save_options_parse(EspSaveOptions *options, const char *depth, const char *quality,
                                GError **error);

/* Then adds a ratio, unless `text` is NULL. */
gboolean esp_save_options_parse_ratio(EspSaveOptions *options, const char *text, GError **error);

/* Whether the format that `path` ends with can do what `options` ask. The error gives the cause
 * alone. */
gboolean esp_save_options_check(const EspSaveOptions *options, const char *path, GError **error);

/* The usual extension, without a dot, for a format that a user names: "tif" for "TIFF". */
const char *esp_image_extension_for(const char *format_name, GError **error);

/* Whether `path` names a format that can be written, in a place that can be written to. The
 * second is for callers that will have an encoder. */
gboolean esp_image_check_destination(const char *path, GError **error);
gboolean esp_image_check_destination_with_encoder(const char *path, GError **error);
