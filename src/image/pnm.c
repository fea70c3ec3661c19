/* Netpbm's PBM, PGM and PPM, in their plain (P1 to P3) and binary (P4 to P6) forms. */
#include <glib/gi18n-lib.h>

#include "errors.h"
#include "image/format.h"

typedef struct {
  const guint8 *next;
  const guint8 *end;
} Cursor;

static gboolean fail_damaged(GError **error) {
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_FORMAT,
                      _("The PNM data is damaged: a number is missing or out of range"));
  return FALSE;
}

static void skip_comment(Cursor *cursor) {
  if (cursor->next < cursor->end && *cursor->next == '#')
    while (cursor->next < cursor->end && *cursor->next != '\n' && *cursor->next != '\r')
      cursor->next++;
}

/* Reads a number that is at most `limit`. The bits of a plain PBM need no space between them. */
static gboolean read_number(Cursor *cursor, guint limit, gboolean one_digit, guint *number,
                            GError **error) {
  for (skip_comment(cursor); cursor->next < cursor->end && g_ascii_isspace(*cursor->next);
       skip_comment(cursor))
    cursor->next++;
  if (cursor->next == cursor->end) {
    esp_format_set_truncated(error);
    return FALSE;
  }
  if (!g_ascii_isdigit(*cursor->next))
    return fail_damaged(error);
  guint64 value = 0;
  do {
    value = value * 10 + (*cursor->next++ - '0');
    if (value > limit)
      return fail_damaged(error);
  } while (!one_digit && cursor->next < cursor->end && g_ascii_isdigit(*cursor->next));
  *number = (guint)value;
  return TRUE;
}

static gboolean read_plain(Cursor *cursor, gboolean bitmap, EspRaster *raster, GError **error) {
  for (gsize i = 0; i < esp_raster_area(raster) * raster->channels; i++) {
    guint value = 0;
    if (!read_number(cursor, raster->maximum, bitmap, &value, error))
      return FALSE;
    esp_raster_set(raster, i, bitmap ? !value : value);
  }
  return TRUE;
}

static gboolean read_binary(Cursor *cursor, gboolean bitmap, EspRaster *raster, GError **error) {
  const gsize stride = bitmap ? (raster->width + 7) / 8 : esp_raster_row_bytes(raster);
  const gsize count = (gsize)raster->width * raster->channels;
  skip_comment(cursor);
  if ((gsize)(cursor->end - cursor->next) <= stride * raster->height) {
    esp_format_set_truncated(error);
    return FALSE;
  }
  /* One byte of white space ends the header. */
  const guint8 *row = cursor->next + 1;
  for (gsize y = 0; y < raster->height; y++, row += stride) {
    for (gsize i = 0; i < count; i++) {
      const guint value = bitmap               ? !(row[i / 8] & (0x80 >> i % 8))
                          : raster->depth == 8 ? row[i]
                                               : row[2 * i] << 8 | row[2 * i + 1];
      if (value > raster->maximum)
        return fail_damaged(error);
      esp_raster_set(raster, y * count + i, value);
    }
  }
  return TRUE;
}

static EspRaster *decode(const guint8 *data, gsize size, GError **error) {
  const guint form = data[1] - '0';
  const gboolean bitmap = form % 3 == 1;
  Cursor cursor = {data + 2, data + size};
  guint width = 0;
  guint height = 0;
  guint maximum = 1;
  if (!read_number(&cursor, G_MAXUINT, FALSE, &width, error) ||
      !read_number(&cursor, G_MAXUINT, FALSE, &height, error) ||
      (!bitmap && !read_number(&cursor, G_MAXUINT16, FALSE, &maximum, error)))
    return NULL;
  if (maximum == 0) {
    fail_damaged(error);
    return NULL;
  }
  g_autoptr(EspRaster) raster =
      esp_raster_new(width, height, form % 3 == 0 ? 3 : 1, maximum > 255 ? 16 : 8, error);
  if (raster == NULL)
    return NULL;
  raster->maximum = maximum;
  const gboolean complete = form <= 3 ? read_plain(&cursor, bitmap, raster, error)
                                      : read_binary(&cursor, bitmap, raster, error);
  return complete ? g_steal_pointer(&raster) : NULL;
}

static GBytes *encode(const EspRaster *raster, guint quality, GError **error) {
  GString *file = g_string_new(NULL);
  g_string_printf(file, "P%d\n%u %u\n%u\n", raster->channels == 1 ? 5 : 6, raster->width,
                  raster->height, raster->maximum);
  for (gsize i = 0; i < esp_raster_area(raster) * raster->channels; i++) {
    const guint value = esp_raster_get(raster, i);
    if (raster->depth == 16)
      g_string_append_c(file, (char)(value >> 8));
    g_string_append_c(file, (char)value);
  }
  return g_string_free_to_bytes(file);
}

static gboolean recognise(const guint8 *data, gsize size) {
  return size >= 3 && data[0] == 'P' && data[1] >= '1' && data[1] <= '6' &&
         (g_ascii_isspace(data[2]) || data[2] == '#');
}

const EspFormat esp_format_pnm = {
    .name = "PNM",
    .extensions = {"pnm", "pgm", "ppm"},
    .deepest = 16,
    .recognise = recognise,
    .decode = decode,
    .encode = encode,
};
