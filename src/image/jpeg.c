/* JPEG, through GdkPixbuf. */
#include <math.h>
#include <string.h>

#include "image/format.h"
#include "image/metadata.h"
#include "image/pixbuf.h"

enum {
  FIRST_SEGMENT = 0xc0,
  FIRST_RESTART = 0xd0,
  END_OF_IMAGE = 0xd9,
  JFIF_SEGMENT = 0xe0,
  EXIF_SEGMENT = 0xe1,
  MARKER = 0xff
};

/* Within the JFIF segment's content, which the encoder writes at byte 6 of the file. */
enum {
  JFIF_START = 6,
  JFIF_UNIT = 7, /* 1 is the inch and 2 the centimetre; the two densities follow */
  JFIF_BYTES = 12
};

typedef struct {
  EspResolution resolution;
  EspExif exif;
} Metadata;

static guint read_16(const guint8 *data) {
  return data[0] << 8 | data[1];
}

static void read_segment(guint8 code, const guint8 *data, gsize size, Metadata *metadata) {
  static const char exif[6] = "Exif";
  if (code == EXIF_SEGMENT && size > sizeof exif && memcmp(data, exif, sizeof exif) == 0 &&
      metadata->exif.orientation == 0)
    metadata->exif = esp_exif_parse(data + sizeof exif, size - sizeof exif);
  /* TIFF's numbers for the units are higher by one. */
  if (code == JFIF_SEGMENT && size >= JFIF_BYTES && memcmp(data, "JFIF", 5) == 0)
    metadata->resolution = esp_resolution_from_tags(
        read_16(data + JFIF_UNIT + 1), read_16(data + JFIF_UNIT + 3), data[JFIF_UNIT] + 1U);
}

/* Returns whether the image's end marker is there. Segments are stepped over, since the thumbnail
 * in one has an end marker of its own. */
static gboolean read_segments(const guint8 *data, gsize size, Metadata *metadata) {
  for (gsize at = 2; at + 1 < size; at++) {
    const guint8 code = data[at + 1];
    if (data[at] != MARKER || code == MARKER || code < FIRST_SEGMENT)
      continue;
    if (code == END_OF_IMAGE)
      return TRUE;
    if ((code >= FIRST_RESTART && code < END_OF_IMAGE) || at + 3 >= size)
      continue;
    const gsize length = read_16(data + at + 2);
    if (length >= 2 && at + 2 + length <= size)
      read_segment(code, data + at + 4, length - 2, metadata);
    at += 1 + length;
  }
  return FALSE;
}

guint esp_jpeg_get_orientation(GBytes *file) {
  gsize size = 0;
  const guint8 *data = g_bytes_get_data(file, &size);
  Metadata metadata = {0};
  if (size >= 2 && data[0] == MARKER)
    read_segments(data, size, &metadata);
  return MAX(metadata.exif.orientation, 1);
}

static EspRaster *decode(const guint8 *data, gsize size, GError **error) {
  Metadata metadata = {0};
  if (!read_segments(data, size, &metadata)) {
    esp_format_set_truncated(error);
    return NULL;
  }
  EspRaster *raster = esp_pixbuf_decode("jpeg", data, size, error);
  if (raster == NULL)
    return NULL;
  raster->resolution = metadata.resolution;
  return esp_exif_apply(metadata.exif, raster, error);
}

/* Fills the JFIF segment if its whole numbers are exact enough, as a microscope's are not. */
static gboolean write_density(EspResolution resolution, guint8 *jfif) {
  for (guint8 unit = 1; unit <= 2; unit++) {
    const double inches = unit == 1 ? 1 : ESP_INCHES_IN_A_CENTIMETRE;
    const double x = round(resolution.x * inches);
    const double y = round(resolution.y * inches);
    if (MAX(x, y) > G_MAXUINT16 || fabs(x - resolution.x * inches) > 1e-6 * x ||
        fabs(y - resolution.y * inches) > 1e-6 * y)
      continue;
    const guint16 densities[] = {GUINT16_TO_BE((guint16)x), GUINT16_TO_BE((guint16)y)};
    jfif[JFIF_UNIT] = unit;
    memcpy(jfif + JFIF_UNIT + 1, densities, sizeof densities);
    return TRUE;
  }
  return FALSE;
}

/* Adds an EXIF segment that holds the resolution alone, after the JFIF segment. */
static void write_exif(EspResolution resolution, GString *file) {
  static const char head[] = "\xff\xe1\0\x4a"
                             "Exif\0\0MM\0*\0\0\0\x08\0\3"
                             "\1\x1a\0\5\0\0\0\1\0\0\0\x32" /* XResolution */
                             "\1\x1b\0\5\0\0\0\1\0\0\0\x3a" /* YResolution */
                             "\1\x28\0\3\0\0\0\1\0\2\0\0"   /* ResolutionUnit: inch */
                             "\0\0\0\0";
  const double largest = MAX(resolution.x, resolution.y);
  if (largest > G_MAXINT32)
    return;
  const double denominator = floor(G_MAXINT32 / MAX(largest, 1));
  const guint32 fractions[] = {GUINT32_TO_BE((guint32)round(resolution.x * denominator)),
                               GUINT32_TO_BE((guint32)denominator),
                               GUINT32_TO_BE((guint32)round(resolution.y * denominator)),
                               GUINT32_TO_BE((guint32)denominator)};
  const gssize at = JFIF_START - 2 + (gssize)read_16((const guint8 *)file->str + JFIF_START - 2);
  g_string_insert_len(file, at, (const char *)fractions, sizeof fractions);
  g_string_insert_len(file, at, head, sizeof head - 1);
}

static GBytes *encode(const EspRaster *raster, guint quality, GError **error) {
  g_autofree char *value = g_strdup_printf("%u", quality);
  g_autoptr(GBytes) bytes = esp_pixbuf_encode(raster, "jpeg", "quality", value, error);
  if (bytes == NULL || raster->resolution.x == 0)
    return g_steal_pointer(&bytes);
  GString *file = g_string_new_len(g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
  if (memcmp(file->str + JFIF_START, "JFIF", 5) == 0 &&
      !write_density(raster->resolution, (guint8 *)file->str + JFIF_START))
    write_exif(raster->resolution, file);
  return g_string_free_to_bytes(file);
}

static gboolean recognise(const guint8 *data, gsize size) {
  return size >= 3 && data[0] == MARKER && data[1] == 0xd8 && data[2] == MARKER;
}

const EspFormat esp_format_jpeg = {
    .name = "JPEG",
    .extensions = {"jpg", "jpeg", "jpe", "jfif"},
    .deepest = 8,
    .lossy = TRUE,
    .recognise = recognise,
    .decode = decode,
    .encode = encode,
};
