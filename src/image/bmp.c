/* BMP, through GdkPixbuf. */
#include <string.h>

#include "image/format.h"
#include "image/metadata.h"
#include "image/pixbuf.h"

enum {
  FILE_HEADER = 14,
  CORE_HEADER = 12,
  INFO_HEADER = 40,
  LARGEST_HEADER = 124,
  RESOLUTION = FILE_HEADER + 24
};
enum {
  RUN_LENGTH_8 = 1,
  RUN_LENGTH_4 = 2,
  BIT_FIELDS = 3
};

static guint32 read_16(const guint8 *data) {
  return data[0] | data[1] << 8;
}

static guint32 read_32(const guint8 *data) {
  return read_16(data) | read_16(data + 2) << 16;
}

/* Checks the size that the header states, and that the file has all the pixels for it. */
static gboolean check_header(const guint8 *data, gsize size, GError **error) {
  const guint8 *header = data + FILE_HEADER;
  const guint32 header_size = read_32(header);
  if (size < FILE_HEADER + header_size) {
    esp_format_set_truncated(error);
    return FALSE;
  }
  const gboolean core = header_size < 16;
  const guint64 width = core ? read_16(header + 4) : read_32(header + 4);
  /* A negative height means that the top row comes first. */
  const gint64 height = core ? (gint32)read_16(header + 6) : (gint32)read_32(header + 8);
  const guint64 rows = ABS(height);
  if (!esp_image_check_size(width, rows, error))
    return FALSE;
  const guint32 bits = read_16(header + (core ? 10 : 14));
  const guint32 compression = header_size < INFO_HEADER ? 0 : read_32(header + 16);
  const guint64 bytes = compression == RUN_LENGTH_8 || compression == RUN_LENGTH_4
                            ? read_32(header + 20)
                            : (width * bits + 31) / 32 * 4 * rows;
  /* GdkPixbuf makes room for as many colours as the header states. */
  const guint64 colours = header_size < INFO_HEADER || bits > 8 ? 0 : read_32(header + 32);
  if (read_32(data + 10) + bytes > size || 4 * colours > size) {
    esp_format_set_truncated(error);
    return FALSE;
  }
  return TRUE;
}

static EspRaster *decode_pixels(const guint8 *data, gsize size, GError **error) {
  /* GdkPixbuf expects the pixels straight after three bit masks, though a palette may lie between.
   */
  const gsize expected = FILE_HEADER + INFO_HEADER + 3 * sizeof(guint32);
  const gsize actual = read_32(data + 10);
  if (read_32(data + FILE_HEADER) != INFO_HEADER ||
      read_32(data + FILE_HEADER + 16) != BIT_FIELDS || actual <= expected)
    return esp_pixbuf_decode("bmp", data, size, error);
  g_autoptr(GString) closed = g_string_new_len((const char *)data, (gssize)size);
  g_string_erase(closed, (gssize)expected, (gssize)(actual - expected));
  g_string_overwrite_len(closed, 10, (const char[4]){(char)expected}, 4);
  return esp_pixbuf_decode("bmp", (const guint8 *)closed->str, closed->len, error);
}

static EspRaster *decode(const guint8 *data, gsize size, GError **error) {
  EspRaster *raster = check_header(data, size, error) ? decode_pixels(data, size, error) : NULL;
  if (raster != NULL && read_32(data + FILE_HEADER) >= INFO_HEADER)
    raster->resolution =
        esp_resolution_from_metric(read_32(data + RESOLUTION), read_32(data + RESOLUTION + 4));
  return raster;
}

static GBytes *encode(const EspRaster *raster, guint quality, GError **error) {
  GBytes *bytes = esp_pixbuf_encode(raster, "bmp", NULL, NULL, error);
  guint32 across = 0;
  guint32 down = 0;
  if (bytes == NULL || !esp_resolution_to_metric(raster->resolution, &across, &down))
    return bytes;
  gsize size = 0;
  guint8 *file = g_bytes_unref_to_data(bytes, &size);
  const guint32 fields[] = {GUINT32_TO_LE(across), GUINT32_TO_LE(down)};
  memcpy(file + RESOLUTION, fields, sizeof fields);
  return g_bytes_new_take(file, size);
}

static gboolean recognise(const guint8 *data, gsize size) {
  return size >= FILE_HEADER + 4 && data[0] == 'B' && data[1] == 'M' &&
         read_32(data + FILE_HEADER) >= CORE_HEADER &&
         read_32(data + FILE_HEADER) <= LARGEST_HEADER;
}

const EspFormat esp_format_bmp = {
    .name = "BMP",
    .extensions = {"bmp"},
    .deepest = 8,
    .recognise = recognise,
    .decode = decode,
    .encode = encode,
};
