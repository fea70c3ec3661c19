/* TIFF, through libtiff. Pages are read from strips or tiles, at their full precision. */
#include "image/tiff.h"

#include <glib/gi18n-lib.h>
#include <string.h>
#include <tiffio.h>

#include "errors.h"
#include "image/format.h"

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

/* How a page's samples are stored. A block is a strip or a tile. */
typedef struct {
  guint32 width;
  guint32 height;
  guint32 block_width;
  guint32 block_height;
  guint16 bits;
  guint16 samples; /* in a pixel */
  guint16 sample_format;
  guint16 photometric;
  guint16 compression;
  guint16 planar;
  guint channels; /* the samples that are kept: the colours, then alpha if there is one */
} Page;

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

static gboolean refuse(const char *reason, GError **error) {
  g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT,
              /* Translators: %s is a sentence such as "It has more than three channels". */
              _("%s; save it as grey or RGB, with up to 16 bits or as 32-bit float"), reason);
  return FALSE;
}

static void read_tags(TIFF *tiff, Page *page) {
  TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &page->width);
  TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &page->height);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &page->bits);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &page->samples);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &page->sample_format);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_COMPRESSION, &page->compression);
  TIFFGetFieldDefaulted(tiff, TIFFTAG_PLANARCONFIG, &page->planar);
  if (!TIFFGetField(tiff, TIFFTAG_PHOTOMETRIC, &page->photometric))
    page->photometric = page->samples >= 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK;
  if (page->photometric == PHOTOMETRIC_YCBCR && page->compression == COMPRESSION_JPEG &&
      page->planar == PLANARCONFIG_CONTIG) {
    TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    page->photometric = PHOTOMETRIC_RGB;
  }
  if (TIFFIsTiled(tiff)) {
    TIFFGetField(tiff, TIFFTAG_TILEWIDTH, &page->block_width);
    TIFFGetField(tiff, TIFFTAG_TILELENGTH, &page->block_height);
  } else {
    TIFFGetFieldDefaulted(tiff, TIFFTAG_ROWSPERSTRIP, &page->block_height);
    page->block_width = page->width;
    page->block_height = MIN(page->block_height, page->height);
  }
}

static gboolean describe_page(TIFF *tiff, Page *page, GError **error) {
  read_tags(tiff, page);
  if (!esp_image_check_size(page->width, page->height, error) ||
      !esp_image_check_size(page->block_width, page->block_height, error))
    return FALSE;
  if (page->photometric > PHOTOMETRIC_PALETTE)
    return refuse(_("Its colours are CMYK, Lab or of another kind that cannot be read"), error);

  const gboolean plain =
      page->photometric == PHOTOMETRIC_MINISBLACK || page->photometric == PHOTOMETRIC_RGB;
  const gboolean whole = page->sample_format == SAMPLEFORMAT_UINT ||
                         page->sample_format == SAMPLEFORMAT_INT ||
                         page->sample_format == SAMPLEFORMAT_VOID;
  const gboolean wide = page->bits == 32 && (whole || page->sample_format == SAMPLEFORMAT_IEEEFP);
  if (!(whole && page->bits >= 1 && page->bits <= 16) && !(wide && plain))
    return refuse(_("Its samples cannot be read without losing precision"), error);

  guint16 extra_count = 0;
  const guint16 *extras = NULL;
  TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
  const guint colours = page->photometric == PHOTOMETRIC_RGB ? 3 : 1;
  const gboolean has_alpha = extra_count == 1 && extras[0] != EXTRASAMPLE_UNSPECIFIED;
  /* Many writers leave the alpha of RGBA unspecified. */
  const gboolean padded = colours == 3 && page->samples == 4;
  page->channels = colours + has_alpha;
  if (page->samples != page->channels && !padded)
    return refuse(_("Its channels are neither grey nor red, green and blue"), error);
  return TRUE;
}

static guint32 unpack(const guint8 *row, gsize index, guint bits) {
  guint32 word = 0;
  guint16 half = 0;
  switch (bits) {
  case 8:
    return row[index];
  case 16:
    memcpy(&half, row + 2 * index, sizeof half);
    return half;
  case 32:
    memcpy(&word, row + 4 * index, sizeof word);
    return word;
  default:
    for (gsize bit = index * bits; bit < (index + 1) * bits; bit++)
      word = word << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    return word;
  }
}

/* Copies one row of a block, which has `count` pixels and starts at the raster's `pixel`. Fails at
 * a whole number that the raster cannot hold. */
static gboolean copy_row(const Page *page, const guint8 *row, guint plane, gsize pixel, gsize count,
                         EspRaster *raster) {
  const gboolean planar = page->planar == PLANARCONFIG_SEPARATE;
  const guint step = planar ? 1 : page->samples;
  const guint kept = planar ? 1 : page->channels;
  const guint limit = page->sample_format == SAMPLEFORMAT_INT && page->bits <= 16
                          ? raster->maximum / 2
                          : raster->maximum;
  for (guint k = 0; k < kept; k++) {
    const gboolean inverted = page->photometric == PHOTOMETRIC_MINISWHITE && plane + k == 0;
    for (gsize x = 0; x < count; x++) {
      const guint32 value = unpack(row, x * step + k, page->bits);
      const gsize index = (pixel + x) * raster->channels + plane + k;
      if (raster->depth == 32)
        memcpy((float *)raster->samples + index, &value, sizeof value);
      else if (value <= limit)
        esp_raster_set(raster, index, inverted ? raster->maximum - value : value);
      else
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean read_plane(TIFF *tiff, const Page *page, guint16 plane, EspRaster *raster,
                           GError **error) {
  const gboolean tiled = TIFFIsTiled(tiff);
  const tmsize_t size = tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
  const tmsize_t stride = tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
  g_autofree guint8 *block = size > 0 ? g_try_malloc0(size) : NULL;
  if (block == NULL)
    return fail_in_library(TIFFClientdata(tiff), error);
  for (guint32 top = 0; top < page->height; top += page->block_height) {
    for (guint32 left = 0; left < page->width; left += page->block_width) {
      const guint32 rows = MIN(page->block_height, page->height - top);
      const tmsize_t got =
          tiled ? TIFFReadTile(tiff, block, left, top, 0, plane)
                : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), block, size);
      if (got < stride * rows)
        return fail_in_library(TIFFClientdata(tiff), error);
      for (gsize y = 0; y < rows; y++)
        if (!copy_row(page, block + y * stride, plane, (top + y) * page->width + left,
                      MIN(page->block_width, page->width - left), raster))
          return refuse(_("It has whole numbers below 0 or above 65535"), error);
    }
  }
  return TRUE;
}

static gboolean read_palette(TIFF *tiff, EspRaster *raster, GError **error) {
  const guint16 *red = NULL;
  const guint16 *green = NULL;
  const guint16 *blue = NULL;
  if (!TIFFGetField(tiff, TIFFTAG_COLORMAP, &red, &green, &blue))
    return fail_in_library(TIFFClientdata(tiff), error);
  /* Writers put an 8-bit colour in the low byte, in the high byte, or as they should in both. */
  guint used_bits = 0;
  for (guint i = 0; i <= raster->maximum; i++)
    used_bits |= red[i] | green[i] | blue[i];
  const guint divisor = used_bits < 256 ? 1 : (used_bits & 0xff) == 0 ? 256 : 257;
  raster->palette = g_new(EspPaletteEntry, raster->maximum + 1);
  for (guint i = 0; i <= raster->maximum; i++)
    raster->palette[i] = (EspPaletteEntry){
        {red[i] * 257 / divisor, green[i] * 257 / divisor, blue[i] * 257 / divisor, 65535}};
  return TRUE;
}

static EspRaster *read_page(TIFF *tiff, GError **error) {
  Page page = {0};
  if (!describe_page(tiff, &page, error))
    return NULL;
  const guint depth = page.sample_format == SAMPLEFORMAT_IEEEFP ? 32 : page.bits > 8 ? 16 : 8;
  g_autoptr(EspRaster) raster =
      esp_raster_new(page.width, page.height, page.channels, depth, error);
  if (raster == NULL)
    return NULL;
  if (page.bits < depth)
    raster->maximum = (1U << page.bits) - 1;
  raster->lossy = page.compression == COMPRESSION_JPEG || page.compression == COMPRESSION_OJPEG;
  if (page.photometric == PHOTOMETRIC_PALETTE && !read_palette(tiff, raster, error))
    return NULL;
  const guint planes = page.planar == PLANARCONFIG_SEPARATE ? page.channels : 1;
  for (guint plane = 0; plane < planes; plane++)
    if (!read_plane(tiff, &page, (guint16)plane, raster, error))
      return NULL;

  guint16 orientation = ORIENTATION_TOPLEFT;
  TIFFGetField(tiff, TIFFTAG_ORIENTATION, &orientation);
  return orientation == ORIENTATION_TOPLEFT ? g_steal_pointer(&raster)
                                            : esp_raster_orient(raster, orientation, error);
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
  EspRaster *raster = NULL;
  /* libtiff goes on without a tag whose value is cut off, though it may be the palette. */
  if (tiff == NULL || stream.overrun)
    fail_in_library(&stream, error);
  else
    raster = read_page(tiff, error);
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
               raster->channels == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
  TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
  TIFFSetField(tiff, TIFFTAG_ZIPQUALITY, 1);
  TIFFSetField(tiff, TIFFTAG_PREDICTOR, floating ? PREDICTOR_NONE : PREDICTOR_HORIZONTAL);
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, MIN(raster->height, 64));
  /* The predictor works in place, so it gets a copy of each row. */
  const gsize bytes = esp_raster_row_bytes(raster);
  g_autofree guint8 *row = g_malloc(bytes);
  for (guint y = 0; y < raster->height; y++) {
    memcpy(row, esp_raster_row(raster, y), bytes);
    if (TIFFWriteScanline(tiff, row, y, 0) < 0)
      return FALSE;
  }
  return TIFFFlush(tiff);
}

static GBytes *encode(const EspRaster *raster, guint quality, GError **error) {
  g_autoptr(GString) file = g_string_new(NULL);
  Stream stream = {.written = file};
  const gboolean big = esp_raster_row_bytes(raster) * raster->height > G_MAXINT32;
  TIFF *tiff = open_stream(&stream, big ? "w8" : "w");
  const gboolean written =
      (tiff != NULL && write_page(tiff, raster)) || fail_in_library(&stream, error);
  g_clear_pointer(&tiff, TIFFClose);
  g_free(stream.complaint);
  return written ? g_string_free_to_bytes(g_steal_pointer(&file)) : NULL;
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
    .recognise = recognise,
    .decode = decode,
    .encode = encode,
};
