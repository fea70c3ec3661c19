#include "image/tiff-page.h"

#include <float.h>
#include <glib/gi18n-lib.h>
#include <math.h>
#include <string.h>

#include "errors.h"
#include "image/metadata.h"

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
  guint16 orientation;
  gboolean out_of_range; /* a whole number was found that 16 unsigned bits cannot hold */
  guint channels;        /* the samples that are kept: the colours, then alpha if there is one */
} Page;

static gboolean refuse(const char *reason, GError **error) {
  g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT,
              /* Translators: %s is a sentence such as "It has more than three channels". */
              _("%s; save it as grey or RGB, with up to 16 bits or as float"), reason);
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
  TIFFGetFieldDefaulted(tiff, TIFFTAG_ORIENTATION, &page->orientation);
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

static gboolean check_samples(Page *page, TIFF *tiff, GError **error) {
  const gboolean plain =
      page->photometric == PHOTOMETRIC_MINISBLACK || page->photometric == PHOTOMETRIC_RGB;
  const gboolean whole = page->sample_format == SAMPLEFORMAT_UINT ||
                         page->sample_format == SAMPLEFORMAT_INT ||
                         page->sample_format == SAMPLEFORMAT_VOID;
  const gboolean wide = (page->bits == 16 || page->bits == 32 || page->bits == 64) &&
                        (whole || page->sample_format == SAMPLEFORMAT_IEEEFP);
  if (!(whole && page->bits >= 1 && page->bits <= 16) && !(wide && plain))
    return refuse(_("Its samples are of a kind that cannot be read"), error);

  guint16 extra_count = 0;
  const guint16 *extras = NULL;
  TIFFGetFieldDefaulted(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
  const gboolean has_alpha = extra_count == 1 && extras[0] != EXTRASAMPLE_UNSPECIFIED;
  /* A microscope's three channels are often called grey. */
  const guint colours =
      page->photometric == PHOTOMETRIC_RGB || (plain && page->samples == 3) ? 3 : 1;
  /* Many writers leave the alpha of RGBA unspecified. */
  const gboolean padded = colours == 3 && page->samples == 4;
  page->channels = colours + (has_alpha && page->samples > colours);
  if (page->samples != page->channels && !padded)
    return refuse(_("Its channels are neither grey nor red, green and blue"), error);
  return TRUE;
}

static guint64 unpack(const guint8 *row, gsize index, guint bits) {
  guint64 number = 0;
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
  case 64:
    memcpy(&number, row + 8 * index, sizeof number);
    return number;
  default:
    for (gsize bit = index * bits; bit < (index + 1) * bits; bit++)
      number = number << 1 | (row[bit / 8] >> (7 - bit % 8) & 1);
    return number;
  }
}

static float from_half_float(guint64 bits) {
  const int exponent = (int)(bits >> 10 & 0x1f);
  const float fraction = (float)(bits & 0x3ff);
  const float size = exponent == 0x1f ? INFINITY
                     : exponent == 0  ? ldexpf(fraction, -24)
                                      : ldexpf(fraction + 1024, exponent - 25);
  return bits & 0x8000 ? -size : size;
}

static float to_float(const Page *page, guint64 bits) {
  const guint64 sign = (guint64)1 << (page->bits - 1);
  if (page->sample_format == SAMPLEFORMAT_INT && (bits & sign) != 0)
    return -(float)((~bits & (sign - 1)) + 1);
  if (page->sample_format != SAMPLEFORMAT_IEEEFP)
    return (float)bits;
  if (page->bits == 16)
    return from_half_float(bits);
  const guint32 word = (guint32)bits;
  float single = 0;
  double wide = 0;
  memcpy(&single, &word, sizeof single);
  memcpy(&wide, &bits, sizeof wide);
  if (page->bits == 32)
    return single;
  return isfinite(wide) ? (float)CLAMP(wide, -FLT_MAX, FLT_MAX) : NAN;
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
      const guint64 value = unpack(row, x * step + k, page->bits);
      const gsize index = (pixel + x) * raster->channels + plane + k;
      if (raster->depth == 32)
        ((float *)raster->samples)[index] = to_float(page, value);
      else if (value <= limit)
        esp_raster_set(raster, index, inverted ? raster->maximum - (guint)value : (guint)value);
      else
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean read_plane(TIFF *tiff, Page *page, guint16 plane, EspRaster *raster) {
  const gboolean tiled = TIFFIsTiled(tiff);
  const tmsize_t size = tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
  const tmsize_t stride = tiled ? TIFFTileRowSize(tiff) : TIFFScanlineSize(tiff);
  g_autofree guint8 *block = size > 0 ? g_try_malloc0(size) : NULL;
  if (block == NULL)
    return FALSE;
  for (guint32 top = 0; top < page->height; top += page->block_height) {
    for (guint32 left = 0; left < page->width; left += page->block_width) {
      const guint32 rows = MIN(page->block_height, page->height - top);
      const tmsize_t got =
          tiled ? TIFFReadTile(tiff, block, left, top, 0, plane)
                : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), block, size);
      if (got < stride * rows)
        return FALSE;
      for (gsize y = 0; y < rows && !page->out_of_range; y++)
        page->out_of_range =
            !copy_row(page, block + y * stride, plane, (top + y) * page->width + left,
                      MIN(page->block_width, page->width - left), raster);
      if (page->out_of_range)
        return FALSE;
    }
  }
  return TRUE;
}

static gboolean read_palette(TIFF *tiff, EspRaster *raster) {
  const guint16 *red = NULL;
  const guint16 *green = NULL;
  const guint16 *blue = NULL;
  if (!TIFFGetField(tiff, TIFFTAG_COLORMAP, &red, &green, &blue))
    return FALSE;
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

static EspRaster *read_samples(TIFF *tiff, Page *page, guint depth, GError **error) {
  g_autoptr(EspRaster) raster =
      esp_raster_new(page->width, page->height, page->channels, depth, error);
  if (raster == NULL)
    return NULL;
  if (page->sample_format != SAMPLEFORMAT_IEEEFP)
    raster->maximum = (1U << MIN(page->bits, 16)) - 1;
  if (page->photometric == PHOTOMETRIC_PALETTE && !read_palette(tiff, raster))
    return NULL;
  const guint planes = page->planar == PLANARCONFIG_SEPARATE ? page->channels : 1;
  for (guint plane = 0; plane < planes; plane++)
    if (!read_plane(tiff, page, (guint16)plane, raster))
      return NULL;
  return g_steal_pointer(&raster);
}

static EspRaster *read_exactly(TIFF *tiff, Page *page, GError **error) {
  if (!check_samples(page, tiff, error))
    return NULL;
  const guint depth = page->sample_format == SAMPLEFORMAT_IEEEFP ? 32 : page->bits > 8 ? 16 : 8;
  EspRaster *raster = read_samples(tiff, page, depth, error);
  if (!page->out_of_range)
    return raster;
  if (page->photometric != PHOTOMETRIC_MINISBLACK && page->photometric != PHOTOMETRIC_RGB) {
    refuse(_("It has whole numbers below 0"), error);
    return NULL;
  }
  page->out_of_range = FALSE;
  return read_samples(tiff, page, 32, error);
}

/* CMYK, YCbCr and Lab, which libtiff turns into RGB of 8 bits. */
static EspRaster *read_converted(TIFF *tiff, const Page *page, GError **error) {
  char reason[1024];
  if (page->bits != 8 || page->samples > 5 || !TIFFRGBAImageOK(tiff, reason)) {
    refuse(_("Its colours are of a kind that cannot be read without losing precision"), error);
    return NULL;
  }
  g_autoptr(EspRaster) raster = esp_raster_new(page->width, page->height, 4, 8, error);
  /* Asking for the file's own orientation leaves the rows as they are stored. */
  if (raster == NULL || !TIFFReadRGBAImageOriented(tiff, page->width, page->height, raster->samples,
                                                   page->orientation, TRUE))
    return NULL;
  guint32 *pixels = raster->samples;
  for (gsize i = 0; i < esp_raster_area(raster); i++)
    pixels[i] = GUINT32_TO_LE(pixels[i]);
  return g_steal_pointer(&raster);
}

/* ImageJ leaves the unit's tag at "none", and names the unit in the description. */
static double find_imagej_unit(TIFF *tiff) {
  static const struct {
    const char *line;
    double millimetres;
  } units[] = {{"\nunit=nm\n", 1e-6},      {"\nunit=um\n", 1e-3},       {"\nunit=micron\n", 1e-3},
               {"\nunit=microns\n", 1e-3}, {"\nunit=\\u00B5m\n", 1e-3}, {"\nunit=mm\n", 1}};
  const char *text = NULL;
  if (!TIFFGetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &text) || !g_str_has_prefix(text, "ImageJ="))
    return 0;
  for (gsize i = 0; i < G_N_ELEMENTS(units); i++)
    if (strstr(text, units[i].line) != NULL)
      return units[i].millimetres / 10 * ESP_INCHES_IN_A_CENTIMETRE;
  return 0;
}

static EspResolution read_resolution(TIFF *tiff) {
  float x = 0;
  float y = 0;
  guint16 unit = RESUNIT_INCH;
  TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &x);
  TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &y);
  TIFFGetField(tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
  const double inches = unit == RESUNIT_NONE ? find_imagej_unit(tiff) : 0;
  return inches > 0 ? esp_resolution_new(x, y, inches) : esp_resolution_from_tags(x, y, unit);
}

EspRaster *esp_tiff_read_page(TIFF *tiff, GError **error) {
  Page page = {0};
  read_tags(tiff, &page);
  if (!esp_image_check_size(page.width, page.height, error) ||
      !esp_image_check_size(page.block_width, page.block_height, error))
    return NULL;
  EspRaster *raster = page.photometric > PHOTOMETRIC_PALETTE ? read_converted(tiff, &page, error)
                                                             : read_exactly(tiff, &page, error);
  if (raster == NULL)
    return NULL;
  raster->lossy = page.compression == COMPRESSION_JPEG || page.compression == COMPRESSION_OJPEG;
  return esp_exif_apply((EspExif){page.orientation, read_resolution(tiff)}, raster, error);
}
