#include "image/esb/layout.h"

#include <glib/gi18n-lib.h>
#include <string.h>
#include <zlib.h>

#include "errors.h"
#include "image/format.h"

#define VERSION 1
#define CHECKSUM_SIZE 4
#define PREDICTED_SIDE 512
#define PLAIN_SIDE 2048 /* masks are quick, and a model needs more of them to learn from */
#define PALETTE_PLANES 8

/* The lowest two bits hold the channels less one. */
enum {
  FLAG_DEEP = 1 << 2,
  FLAG_MAXIMUM = 1 << 3,
  FLAG_RESOLUTION = 1 << 4,
  FLAG_PALETTE = 1 << 5,
  FLAG_KEYS = 1 << 6,
  FLAG_PREDICTED = 1 << 7,
};

typedef struct {
  guint width, height; /* of a tile */
  guint across, down;
} Grid;

/* The tiles of a narrow image are longer, so that they are never many and small. */
static Grid make_grid(const EspEsbLayout *layout) {
  const EspRaster *raster = layout->raster;
  const guint side = layout->predicted ? PREDICTED_SIDE : PLAIN_SIDE;
  const guint width = side * (side / CLAMP(raster->height, 16, side));
  const guint height = side * (side / CLAMP(raster->width, 16, side));
  return (Grid){width, height, (raster->width - 1) / width + 1, (raster->height - 1) / height + 1};
}

guint esp_esb_count_tiles(const EspEsbLayout *layout) {
  const Grid grid = make_grid(layout);
  return grid.across * grid.down;
}

EspEsbTile esp_esb_place_tile(const EspEsbLayout *layout, guint index) {
  const EspRaster *raster = layout->raster;
  const Grid grid = make_grid(layout);
  const guint left = index % grid.across * grid.width;
  const guint top = index / grid.across * grid.height;
  return (EspEsbTile){(int)left,
                      (int)top,
                      (int)MIN(grid.width, raster->width - left),
                      (int)MIN(grid.height, raster->height - top),
                      .limit = layout->keys != NULL ? layout->keys->len - 1 : raster->maximum,
                      .predicted = layout->predicted,
                      .channel_count = layout->keys != NULL ? 1 : raster->channels};
}

static void put_number(GByteArray *file, guint64 number) {
  for (; number >= 0x80; number >>= 7)
    g_byte_array_append(file, &(guint8){(guint8)(number | 0x80)}, 1);
  g_byte_array_append(file, &(guint8){(guint8)number}, 1);
}

/* With its bytes reversed, a round number is short. */
static void put_double(GByteArray *file, double number) {
  guint64 bits = 0;
  memcpy(&bits, &number, sizeof bits);
  put_number(file, GUINT64_SWAP_LE_BE(bits));
}

/* Ramps, greys and colours of 8 bits leave little for Deflate to say. */
static void put_palette(GByteArray *file, const EspRaster *raster) {
  const gsize count = (gsize)raster->maximum + 1;
  g_autofree guint8 *planes = g_malloc(PALETTE_PLANES * count);
  for (gsize c = 0; c < 4; c++) {
    guint previous = 0;
    for (gsize i = 0; i < count; i++) {
      const guint value = raster->palette[i].rgba[c];
      planes[c * count + i] = (guint8)((value >> 8) - previous);
      planes[(4 + c) * count + i] = (guint8)(value ^ value >> 8);
      previous = value >> 8;
    }
  }
  uLongf size = compressBound(PALETTE_PLANES * count);
  g_autofree guint8 *packed = g_malloc(size);
  if (compress2(packed, &size, planes, PALETTE_PLANES * count, Z_BEST_COMPRESSION) != Z_OK)
    g_error("Out of memory for a palette");
  put_number(file, size);
  g_byte_array_append(file, packed, (guint)size);
}

static void put_keys(GByteArray *file, const GArray *array) {
  const guint64 *keys = &g_array_index(array, guint64, 0);
  put_number(file, array->len - 1);
  for (guint first = 0, end = 0; first < array->len; first = end) {
    for (end = first + 1; end < array->len && keys[end] == keys[end - 1] + 1;)
      end++;
    put_number(file, first > 0 ? keys[first] - keys[first - 1] - 1 : keys[0]);
    if (first + 1 < array->len)
      put_number(file, end - first - 1);
  }
}

static gboolean is_resolution(double value) {
  return value >= 1e-9 && value <= 1e12;
}

GBytes *esp_esb_join(const EspEsbLayout *layout, const GPtrArray *tiles) {
  const EspRaster *raster = layout->raster;
  const gboolean resolved =
      is_resolution(raster->resolution.x) && is_resolution(raster->resolution.y);
  const guint8 flags =
      (raster->channels - 1) | (raster->depth == 16 ? FLAG_DEEP : 0) |
      (raster->maximum != (1U << raster->depth) - 1 ? FLAG_MAXIMUM : 0) |
      (resolved ? FLAG_RESOLUTION : 0) | (raster->palette != NULL ? FLAG_PALETTE : 0) |
      (layout->keys != NULL ? FLAG_KEYS : 0) | (layout->predicted ? FLAG_PREDICTED : 0);
  GByteArray *file = g_byte_array_new();
  g_byte_array_append(file, (const guint8 *)ESP_ESB_MAGIC, ESP_ESB_MAGIC_SIZE);
  g_byte_array_append(file, (const guint8[]){VERSION, flags}, 2);
  put_number(file, raster->width);
  put_number(file, raster->height);
  if (flags & FLAG_MAXIMUM)
    put_number(file, raster->maximum);
  if (resolved) {
    put_double(file, raster->resolution.x);
    put_double(file, raster->resolution.y);
  }
  if (raster->palette != NULL)
    put_palette(file, raster);
  if (layout->keys != NULL)
    put_keys(file, layout->keys);
  for (guint i = 0; i < tiles->len; i++) {
    const GByteArray *tile = tiles->pdata[i];
    put_number(file, tile->len);
    g_byte_array_append(file, tile->data, tile->len);
  }
  const guint32 checksum = GUINT32_TO_LE((guint32)crc32_z(0, file->data, file->len));
  g_byte_array_append(file, (const guint8 *)&checksum, CHECKSUM_SIZE);
  return g_byte_array_free_to_bytes(file);
}

/* After either failure, reading goes on harmlessly, so that it is checked for only now and then. */
typedef struct {
  EspEsbSpan rest;
  gboolean cut;
  gboolean damaged;
} Reader;

void esp_esb_set_damaged(GError **error) {
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT,
                      _("The ESB file is damaged; copy or export it again"));
}

static gboolean check_reader(const Reader *reader, GError **error) {
  if (reader->cut)
    esp_format_set_truncated(error);
  else if (reader->damaged)
    esp_esb_set_damaged(error);
  return !reader->cut && !reader->damaged;
}

static EspEsbSpan take_span(Reader *reader, guint64 size) {
  reader->cut |= size > reader->rest.size;
  const EspEsbSpan span = {reader->rest.data, MIN(size, reader->rest.size)};
  reader->rest = (EspEsbSpan){span.data + span.size, reader->rest.size - span.size};
  return span;
}

static guint take_byte(Reader *reader) {
  const EspEsbSpan span = take_span(reader, 1);
  return span.size > 0 ? span.data[0] : 0;
}

static guint64 take_number(Reader *reader, guint64 most) {
  guint64 number = 0;
  for (guint shift = 0;; shift += 7) {
    const guint byte = take_byte(reader);
    number |= (guint64)(byte & 0x7f) << shift;
    if (number > most || (shift == 63 && byte > 1)) {
      reader->damaged = TRUE;
      return 0;
    }
    if (byte < 0x80)
      return number;
  }
}

static double take_resolution(Reader *reader) {
  const guint64 reversed = take_number(reader, G_MAXUINT64);
  const guint64 bits = GUINT64_SWAP_LE_BE(reversed);
  double number = 0;
  memcpy(&number, &bits, sizeof number);
  reader->damaged |= !is_resolution(number);
  return number;
}

static void take_palette(Reader *reader, EspRaster *raster) {
  const gsize count = (gsize)raster->maximum + 1;
  const EspEsbSpan packed = take_span(reader, take_number(reader, G_MAXUINT32));
  uLongf size = PALETTE_PLANES * count;
  g_autofree guint8 *planes = g_malloc0(size);
  reader->damaged |=
      uncompress(planes, &size, packed.data, packed.size) != Z_OK || size != PALETTE_PLANES * count;
  raster->palette = g_new(EspPaletteEntry, count);
  for (gsize c = 0; c < 4; c++) {
    guint8 high = 0;
    for (gsize i = 0; i < count; i++) {
      high += planes[c * count + i];
      raster->palette[i].rgba[c] = (guint16)(high << 8 | (high ^ planes[(4 + c) * count + i]));
    }
  }
}

static gboolean is_pixel(const EspRaster *raster, guint64 key) {
  for (guint c = 0; c < raster->channels; c++, key >>= raster->depth)
    if ((key & ((1U << raster->depth) - 1)) > raster->maximum)
      return FALSE;
  return key == 0;
}

static GArray *take_keys(Reader *reader, const EspRaster *raster) {
  const guint count = (guint)take_number(reader, ESP_ESB_MOST_KEYS - 1) + 1;
  GArray *keys = g_array_sized_new(FALSE, FALSE, sizeof(guint64), count);
  for (guint64 key = 0; keys->len < count;) {
    key += take_number(reader, G_MAXUINT64);
    const guint more = count - keys->len - 1;
    const guint64 run = more > 0 ? take_number(reader, more) : 0;
    for (guint64 i = 0; i <= run; i++, key++) {
      reader->damaged |= !is_pixel(raster, key);
      g_array_append_val(keys, key);
    }
  }
  return keys;
}

static gboolean take_header(Reader *reader, EspEsbFile *file, GError **error) {
  take_span(reader, ESP_ESB_MAGIC_SIZE);
  const guint version = take_byte(reader);
  if (!reader->cut && version != VERSION) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT,
                _("It is an ESB file of version %u, which needs a newer Espalier, or is damaged"),
                version);
    return FALSE;
  }
  const guint flags = take_byte(reader);
  const guint64 width = take_number(reader, G_MAXUINT32);
  const guint64 height = take_number(reader, G_MAXUINT32);
  if (!check_reader(reader, error))
    return FALSE;
  EspRaster *raster =
      esp_raster_new(width, height, flags % 4 + 1, flags & FLAG_DEEP ? 16 : 8, error);
  if (raster == NULL)
    return FALSE;
  file->raster = raster;
  file->layout = (EspEsbLayout){raster, (flags & FLAG_PREDICTED) != 0};
  if (flags & FLAG_MAXIMUM)
    raster->maximum = (guint)take_number(reader, raster->maximum);
  if (flags & FLAG_RESOLUTION) {
    raster->resolution.x = take_resolution(reader);
    raster->resolution.y = take_resolution(reader);
  }
  if (flags & FLAG_PALETTE)
    take_palette(reader, raster);
  if (flags & FLAG_KEYS)
    file->layout.keys = take_keys(reader, raster);
  reader->damaged |= raster->maximum == 0 || (flags & (FLAG_KEYS | FLAG_PREDICTED)) == 0 ||
                     (raster->palette != NULL && raster->channels > 2);
  return check_reader(reader, error);
}

gboolean esp_esb_split(const guint8 *data, gsize size, EspEsbFile *file, GError **error) {
  Reader reader = {{data, size}};
  if (!take_header(&reader, file, error))
    return FALSE;
  const guint count = esp_esb_count_tiles(&file->layout);
  file->tiles = g_new(EspEsbSpan, count);
  for (guint i = 0; i < count; i++)
    file->tiles[i] = take_span(&reader, take_number(&reader, G_MAXUINT32));
  const EspEsbSpan stored = take_span(&reader, CHECKSUM_SIZE);
  if (!check_reader(&reader, error))
    return FALSE;
  const guint32 checksum = GUINT32_TO_LE((guint32)crc32_z(0, data, stored.data - data));
  reader.damaged = reader.rest.size > 0 || memcmp(stored.data, &checksum, CHECKSUM_SIZE) != 0;
  return check_reader(&reader, error);
}

void esp_esb_file_clear(EspEsbFile *file) {
  g_clear_pointer(&file->layout.keys, g_array_unref);
  g_clear_pointer(&file->raster, esp_raster_free);
  g_clear_pointer(&file->tiles, g_free);
}
