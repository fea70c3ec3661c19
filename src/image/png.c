/* PNG, through libpng. Samples are taken as stored: gamma and colour profiles are not applied. */
#include <glib/gi18n-lib.h>
#include <png.h>
#include <string.h>
#include <zlib.h>

#include "errors.h"
#include "image/format.h"
#include "image/metadata.h"

/* What must outlive libpng's longjmp. */
typedef struct {
  const guint8 *data;
  gsize left;
  EspRaster *raster;
  EspExif exif;
  GError *error;
} Reader;

static void on_error(png_structp png, png_const_charp message) {
  GError **error = png_get_error_ptr(png);
  if (*error == NULL)
    g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT, _("The PNG data is damaged (%s)"), message);
  png_longjmp(png, 1);
}

/* Warnings are about chunks that do not change the samples. */
static void ignore_warning(png_structp png, png_const_charp message) {
}

static void read_bytes(png_structp png, png_bytep destination, size_t size) {
  Reader *reader = png_get_io_ptr(png);
  if (size > reader->left) {
    esp_format_set_truncated(&reader->error);
    png_longjmp(png, 1);
  }
  memcpy(destination, reader->data, size);
  reader->data += size;
  reader->left -= size;
}

static void read_palette(png_structp png, png_infop info, EspRaster *raster) {
  png_colorp colours = NULL;
  png_bytep alphas = NULL;
  int colour_count = 0;
  int alpha_count = 0;
  png_get_PLTE(png, info, &colours, &colour_count);
  png_get_tRNS(png, info, &alphas, &alpha_count, NULL);
  raster->palette = g_new0(EspPaletteEntry, raster->maximum + 1);
  for (int i = 0; i < colour_count && (guint)i <= raster->maximum; i++)
    raster->palette[i] =
        (EspPaletteEntry){{colours[i].red * 257, colours[i].green * 257, colours[i].blue * 257,
                           i < alpha_count ? alphas[i] * 257 : 65535}};
}

static void read_metadata(png_structp png, png_infop info, Reader *reader) {
  png_uint_32 x = 0;
  png_uint_32 y = 0;
  int unit = PNG_RESOLUTION_UNKNOWN;
  if (png_get_pHYs(png, info, &x, &y, &unit) && unit == PNG_RESOLUTION_METER)
    reader->raster->resolution = esp_resolution_from_metric(x, y);
  png_uint_32 size = 0;
  png_bytep exif = NULL;
  if (png_get_eXIf_1(png, info, &size, &exif))
    reader->exif = esp_exif_parse(exif, size);
}

static void read_raster(png_structp png, png_infop info, Reader *reader) {
  png_set_read_fn(png, reader, read_bytes);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  png_read_info(png, info);
  const guint bits = png_get_bit_depth(png, info);
  EspRaster *raster =
      esp_raster_new(png_get_image_width(png, info), png_get_image_height(png, info),
                     png_get_channels(png, info), MAX(bits, 8), &reader->error);
  if (raster == NULL)
    return;
  reader->raster = raster;
  raster->maximum = (1U << bits) - 1;
  if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE)
    read_palette(png, info, raster);

  png_set_packing(png);
  if (G_BYTE_ORDER == G_LITTLE_ENDIAN)
    png_set_swap(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  for (int pass = 0; pass < passes; pass++)
    for (guint y = 0; y < raster->height; y++)
      png_read_row(png, esp_raster_row(raster, y), NULL);
  png_read_end(png, info);
  read_metadata(png, info, reader);
}

static void try_reading(Reader *reader) {
  png_structp png =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, &reader->error, on_error, ignore_warning);
  png_infop info = png_create_info_struct(png);
  if (setjmp(png_jmpbuf(png)) == 0)
    read_raster(png, info, reader);
  png_destroy_read_struct(&png, &info, NULL);
}

static EspRaster *decode(const guint8 *data, gsize size, GError **error) {
  Reader reader = {.data = data, .left = size};
  try_reading(&reader);
  if (reader.error == NULL)
    return esp_exif_apply(reader.exif, reader.raster, error);
  g_propagate_error(error, reader.error);
  esp_raster_free(reader.raster);
  return NULL;
}

static void write_bytes(png_structp png, png_bytep data, size_t size) {
  g_string_append_len(png_get_io_ptr(png), (const char *)data, (gssize)size);
}

static void flush_nothing(png_structp png) {
}

static void write_palette(png_structp png, png_infop info, const EspRaster *raster) {
  png_color colours[PNG_MAX_PALETTE_LENGTH];
  png_byte alphas[PNG_MAX_PALETTE_LENGTH];
  const int count = MIN((int)raster->maximum + 1, PNG_MAX_PALETTE_LENGTH);
  for (int i = 0; i < count; i++) {
    const guint16 *rgba = raster->palette[i].rgba;
    colours[i] = (png_color){rgba[0] >> 8, rgba[1] >> 8, rgba[2] >> 8};
    alphas[i] = rgba[3] >> 8;
  }
  png_set_PLTE(png, info, colours, count);
  png_set_tRNS(png, info, alphas, count, NULL);
}

static void write_raster(png_structp png, png_infop info, const EspRaster *raster, GString *file) {
  png_set_write_fn(png, file, write_bytes, flush_nothing);
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  /* Run lengths after one fixed filter are several times faster than zlib's search for matches,
   * and suit masks and photographs alike. */
  png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
  png_set_compression_strategy(png, Z_RLE);
  png_set_compression_level(png, Z_BEST_SPEED);
  static const int types[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                              PNG_COLOR_TYPE_RGB_ALPHA};
  png_set_IHDR(png, info, raster->width, raster->height, (int)raster->depth,
               raster->palette != NULL ? PNG_COLOR_TYPE_PALETTE : types[raster->channels - 1],
               PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
  if (raster->palette != NULL)
    write_palette(png, info, raster);
  guint32 across = 0;
  guint32 down = 0;
  if (esp_resolution_to_metric(raster->resolution, &across, &down))
    png_set_pHYs(png, info, across, down, PNG_RESOLUTION_METER);
  png_write_info(png, info);
  if (G_BYTE_ORDER == G_LITTLE_ENDIAN)
    png_set_swap(png);
  for (guint y = 0; y < raster->height; y++)
    png_write_row(png, esp_raster_row(raster, y));
  png_write_end(png, NULL);
}

static void try_writing(const EspRaster *raster, GString *file, GError **error) {
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, error, on_error, ignore_warning);
  png_infop info = png_create_info_struct(png);
  if (setjmp(png_jmpbuf(png)) == 0)
    write_raster(png, info, raster, file);
  png_destroy_write_struct(&png, &info);
}

static GBytes *encode(const EspRaster *raster, guint quality, GError **error) {
  g_autoptr(GString) file = g_string_new(NULL);
  GError *failure = NULL;
  try_writing(raster, file, &failure);
  if (failure == NULL)
    return g_string_free_to_bytes(g_steal_pointer(&file));
  g_propagate_error(error, failure);
  return NULL;
}

static gboolean recognise(const guint8 *data, gsize size) {
  return size >= 8 && png_sig_cmp(data, 0, 8) == 0;
}

const EspFormat esp_format_png = {
    .name = "PNG",
    .extensions = {"png"},
    .deepest = 16,
    .alpha = TRUE,
    .holds = ESP_HOLDS_SMALL_PALETTE,
    .recognise = recognise,
    .decode = decode,
    .encode = encode,
};
