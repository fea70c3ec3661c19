/* TIFF, through libtiff. This is the file and its chain of pages; tiff-page.c reads their samples.
 */
#include "image/tiff.h"

#include <glib/gi18n-lib.h>
#include <string.h>
#include <tiffio.h>

#include "errors.h"
#include "image/format.h"
#include "image/tiff-page.h"

/* Offsets at which no directory can lie, and which stand for others. */
#define FIRST_DIRECTORY 0
#define LOST_PAGE 1

/* A file in memory, and libtiff's first complaint about it. */
typedef struct {
  const guint8 *data;
  gsize size;
  gsize position;
  GString *written;  /* holds `data` when writing */
  guint64 directory; /* takes the place of the first one, unless it is FIRST_DIRECTORY */
  gboolean overrun;
  char *complaint;
} Stream;

/* Changes the `size` bytes that were just read, so that the header points at the wanted directory.
 * TIFFSetSubDirectory() would walk through the whole file for each page. */
static void redirect_header(const Stream *stream, guint8 *buffer, gsize size) {
  const gboolean big_endian = stream->data[0] == 'M';
  /* The offset has 4 bytes and starts at byte 4, or in BigTIFF 8 and 8. */
  const gsize length = stream->data[big_endian ? 3 : 2] == TIFF_VERSION_BIG ? 8 : 4;
  for (gsize at = MAX(stream->position, length); at < MIN(stream->position + size, 2 * length);
       at++)
    buffer[at - stream->position] =
        (guint8)(stream->directory >> 8 * (big_endian ? 2 * length - 1 - at : at - length));
}

static tmsize_t read_stream(thandle_t handle, void *buffer, tmsize_t wanted) {
  Stream *stream = handle;
  const gsize size = MIN((gsize)wanted, stream->size - MIN(stream->position, stream->size));
  if (size > 0)
    memcpy(buffer, stream->data + stream->position, size);
  if (size > 0 && stream->directory != FIRST_DIRECTORY)
    redirect_header(stream, buffer, size);
  stream->position += size;
  stream->overrun |= size < (gsize)wanted;
  return (tmsize_t)size;
}

static tmsize_t write_stream(thandle_t handle, void *buffer, tmsize_t size) {
  Stream *stream = handle;
  while (stream->written->len < stream->position)
    g_string_append_c(stream->written, '\0');
  g_string_overwrite_len(stream->written, stream->position, buffer, size);
  stream->position += size;
  stream->data = (const guint8 *)stream->written->str;
  stream->size = stream->written->len;
  return size;
}

static toff_t seek_stream(thandle_t handle, toff_t offset, int whence) {
  Stream *stream = handle;
  const gsize origin = whence == SEEK_SET   ? 0
                       : whence == SEEK_CUR ? stream->position
                                            : stream->size;
  stream->position = origin + offset;
  return stream->position;
}

static int close_stream(thandle_t handle) {
  return 0;
}

static toff_t measure_stream(thandle_t handle) {
  return ((const Stream *)handle)->size;
}

G_GNUC_PRINTF(4, 0)
static int on_error(TIFF *tiff, void *user_data, const char *module, const char *format,
                    va_list arguments) {
  Stream *stream = user_data;
  if (stream->complaint == NULL)
    stream->complaint = g_strdup_vprintf(format, arguments);
  return TRUE;
}

/* Warnings are mostly about private tags, which microscopes write by the dozen. */
static int ignore_warning(TIFF *tiff, void *user_data, const char *module, const char *format,
                          va_list arguments) {
  return TRUE;
}

static TIFF *open_stream(Stream *stream, const char *mode) {
  TIFFOpenOptions *options = TIFFOpenOptionsAlloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, stream);
  TIFFOpenOptionsSetWarningHandlerExtR(options, ignore_warning, NULL);
  TIFF *tiff = TIFFClientOpenExt("TIFF", mode, stream, read_stream, write_stream, seek_stream,
                                 close_stream, measure_stream, NULL, NULL, options);
  TIFFOpenOptionsFree(options);
  return tiff;
}

static gboolean fail_in_library(const Stream *stream, GError **error) {
  if (stream->overrun)
    esp_format_set_truncated(error);
  else
    g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT, _("The TIFF data is damaged (%s)"),
                stream->complaint != NULL ? stream->complaint : _("no reason is known"));
  return FALSE;
}

static gboolean is_page(TIFF *tiff) {
  guint32 type = 0;
  TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &type);
  return (type & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0;
}

static GArray *find_pages(const guint8 *data, gsize size, guint most) {
  GArray *offsets = g_array_new(FALSE, FALSE, sizeof(guint64));
  Stream stream = {.data = data, .size = size};
  TIFF *tiff = open_stream(&stream, "rmO");
  while (tiff != NULL) {
    const guint64 offset = TIFFCurrentDirOffset(tiff);
    if (is_page(tiff))
      g_array_append_val(offsets, offset);
    if (offsets->len == most || TIFFLastDirectory(tiff))
      break;
    if (!TIFFReadDirectory(tiff)) {
      g_array_append_val(offsets, (guint64){LOST_PAGE});
      break;
    }
  }
  if (offsets->len == 0)
    g_array_append_val(offsets, (guint64){FIRST_DIRECTORY});
  g_clear_pointer(&tiff, TIFFClose);
  g_free(stream.complaint);
  return offsets;
}

GArray *esp_tiff_find_pages(const guint8 *data, gsize size) {
  return find_pages(data, size, G_MAXUINT);
}

EspRaster *esp_tiff_decode_page(const guint8 *data, gsize size, guint64 offset, GError **error) {
  if (offset == LOST_PAGE) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT,
                        _("The file is damaged or cut short from this page on; copy or export it "
                          "again"));
    return NULL;
  }
  Stream stream = {.data = data, .size = size, .directory = offset};
  TIFF *tiff = open_stream(&stream, "rm");
  GError *refusal = NULL;
  /* libtiff goes on without a tag whose value is cut off, though it may be the palette. */
  EspRaster *raster = tiff != NULL && !stream.overrun ? esp_tiff_read_page(tiff, &refusal) : NULL;
  if (refusal != NULL)
    g_propagate_error(error, refusal);
  else if (raster == NULL)
    fail_in_library(&stream, error);
  g_clear_pointer(&tiff, TIFFClose);
  g_free(stream.complaint);
  return raster;
}

static EspRaster *decode(const guint8 *data, gsize size, GError **error) {
  g_autoptr(GArray) offsets = find_pages(data, size, 1);
  return esp_tiff_decode_page(data, size, g_array_index(offsets, guint64, 0), error);
}

static gboolean write_page(TIFF *tiff, const EspRaster *raster) {
  const gboolean floating = raster->depth == 32;
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, raster->width);
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, raster->height);
  TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, raster->channels);
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, raster->depth);
  TIFFSetField(tiff, TIFFTAG_SAMPLEFORMAT, floating ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC,
               raster->channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  if (esp_raster_has_alpha(raster))
    TIFFSetField(tiff, TIFFTAG_EXTRASAMPLES, 1, (const guint16[]){EXTRASAMPLE_UNASSALPHA});
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, 1);
  TIFFSetField(tiff, TIFFTAG_PREDICTOR, floating ? PREDICTOR_NONE : PREDICTOR_HORIZONTAL);
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, MIN(raster->height, 64));
  if (raster->resolution.x > 0) {
    TIFFSetField(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    TIFFSetField(tiff, TIFFTAG_XRESOLUTION, raster->resolution.x);
    TIFFSetField(tiff, TIFFTAG_YRESOLUTION, raster->resolution.y);
  }
  /* The predictor works in place, so it gets a copy of each row. */
  const gsize bytes = esp_raster_row_bytes(raster);
  g_autofree guint8 *row = g_malloc(bytes);
  for (guint y = 0; y < raster->height; y++) {
    memcpy(row, esp_raster_row(raster, y), bytes);
    if (TIFFWriteScanline(tiff, row, y, 0) < 0)
      return FALSE;
  }
  return TIFFWriteDirectory(tiff);
}

/* Opens `tiff` at the first page, whose size tells whether the file may outgrow 32-bit offsets. */
static gboolean append_page(TIFF **tiff, Stream *stream, const EspRaster *raster, guint count,
                            GError **error) {
  const gboolean big = esp_raster_row_bytes(raster) * raster->height > G_MAXINT32 / count;
  if (*tiff == NULL)
    *tiff = open_stream(stream, big ? "w8" : "w");
  return (*tiff != NULL && write_page(*tiff, raster)) || fail_in_library(stream, error);
}

static GBytes *finish_file(TIFF *tiff, Stream *stream, gboolean written) {
  g_clear_pointer(&tiff, TIFFClose);
  g_free(stream->complaint);
  g_autoptr(GBytes) bytes = g_string_free_to_bytes(stream->written);
  return written ? g_steal_pointer(&bytes) : NULL;
}

static GBytes *encode(const EspRaster *raster, guint quality, GError **error) {
  Stream stream = {.written = g_string_new(NULL)};
  TIFF *tiff = NULL;
  const gboolean written = append_page(&tiff, &stream, raster, 1, error);
  return finish_file(tiff, &stream, written);
}

GBytes *esp_tiff_encode_pages(guint count, EspRasterFunc make_page, gpointer user_data,
                              GError **error) {
  Stream stream = {.written = g_string_new(NULL)};
  TIFF *tiff = NULL;
  gboolean written = TRUE;
  for (guint i = 0; i < count && written; i++) {
    g_autoptr(EspRaster) raster = make_page(i, user_data, error);
    written = raster != NULL && append_page(&tiff, &stream, raster, count, error);
  }
  return finish_file(tiff, &stream, written);
}

static gboolean recognise(const guint8 *data, gsize size) {
  static const char magic[][4] = {
      {'I', 'I', 42, 0}, {'M', 'M', 0, 42}, {'I', 'I', 43, 0}, {'M', 'M', 0, 43}};
  for (gsize i = 0; size >= 4 && i < G_N_ELEMENTS(magic); i++)
    if (memcmp(data, magic[i], 4) == 0)
      return TRUE;
  return FALSE;
}

const EspFormat esp_format_tiff = {
    .name = "TIFF",
    .extensions = {"tif", "tiff"},
    .deepest = 32,
    .alpha = TRUE,
    .recognise = recognise,
    .decode = decode,
    .encode = encode,
};
