/* The FBI's Wavelet Scalar Quantization for grey fingerprints (IAFIS-IC-0110). As in JPEG, a file
 * is a row of marked segments: tables, a frame header, and blocks of Huffman codes. */
#include <glib/gi18n-lib.h>
#include <math.h>

#include "errors.h"
#include "image/format.h"
#include "image/metadata.h"
#include "image/wsq-wavelet.h"

#define CODE_TABLES 8
#define LONGEST_CODE 16

typedef enum {
  MARKER_START = 0xffa0,
  MARKER_END,
  MARKER_FRAME,
  MARKER_BLOCK,
  MARKER_FILTERS,
  MARKER_BINS,
  MARKER_CODES,
  MARKER_INTERVAL,
  MARKER_COMMENT,
  MARKER_RESTART = 0xffb0, /* and the seven after it */
} Marker;

/* Below these, a symbol is a run of so many zeros; above them, a value plus SYMBOL_ZERO. */
typedef enum {
  SYMBOL_PLUS_8 = 101,
  SYMBOL_MINUS_8,
  SYMBOL_PLUS_16,
  SYMBOL_MINUS_16,
  SYMBOL_RUN_8,
  SYMBOL_RUN_16,
  SYMBOL_ZERO = 180,
} Symbol;

/* Reading past the end gives zeros, and is noted. */
typedef struct {
  const guint8 *next;
  const guint8 *end;
  gboolean overrun;
} Cursor;

typedef struct {
  Cursor *cursor;
  guint byte;
  guint left;
  gboolean stopped; /* at a marker, or at the file's end */
} Bits;

typedef struct {
  const guint8 *counts;  /* of the codes of each length from 1; NULL until the table is given */
  const guint8 *symbols; /* in the order of their codes */
} CodeTable;

typedef struct {
  Cursor file;
  EspWsqFilter filters[2];
  CodeTable tables[CODE_TABLES];
  gboolean has_bins;
  float bin_centre;
  float bin_widths[ESP_WSQ_BANDS]; /* 0 for a subband that is left out */
  float zero_widths[ESP_WSQ_BANDS];
  float mean;
  float scale;
  EspResolution resolution;
  EspRaster *raster;
  gint32 *indices; /* of the coefficients' bins, one subband after another */
  gsize count;
} Decoder;

static void decoder_clear(Decoder *decoder) {
  g_clear_pointer(&decoder->raster, esp_raster_free);
  g_free(decoder->indices);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Decoder, decoder_clear)

static gboolean fail(GError **error, const char *cause) {
  g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT,
              _("The WSQ data is damaged: %s. Copy or export the file again"), cause);
  return FALSE;
}

static gboolean fail_truncated(GError **error) {
  esp_format_set_truncated(error);
  return FALSE;
}

static void *allocate_plane(const EspRaster *raster, gsize item, GError **error) {
  void *plane = g_try_malloc0_n(esp_raster_area(raster), item);
  if (plane == NULL)
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_TOO_LARGE,
                        _("There is not enough memory to decode it"));
  return plane;
}

static const guint8 *take(Cursor *cursor, gsize size) {
  if ((gsize)(cursor->end - cursor->next) < size) {
    cursor->next = cursor->end;
    cursor->overrun = TRUE;
    return NULL;
  }
  cursor->next += size;
  return cursor->next - size;
}

static guint32 read_whole(Cursor *cursor, guint size) {
  const guint8 *bytes = take(cursor, size);
  guint32 value = 0;
  for (guint i = 0; bytes != NULL && i < size; i++)
    value = value << 8 | bytes[i];
  return value;
}

/* A count of decimal places, and then the digits as a whole number. */
static float read_decimal(Cursor *cursor, guint size) {
  guint places = read_whole(cursor, 1);
  double value = read_whole(cursor, size);
  for (; places > 0; places--)
    value /= 10;
  return (float)value;
}

static gboolean read_filters(Decoder *decoder, Cursor *segment, GError **error) {
  for (int i = 0; i < 2; i++)
    decoder->filters[i].length = read_whole(segment, 1);
  for (int i = 0; i < 2; i++) {
    EspWsqFilter *filter = &decoder->filters[i];
    if (filter->length == 0 || filter->length > ESP_WSQ_MOST_TAPS ||
        filter->length % 2 != decoder->filters[0].length % 2)
      return fail(error, _("its filters have impossible lengths"));
    for (guint tap = 0; tap < (filter->length + 1) / 2; tap++) {
      const float sign = read_whole(segment, 1) != 0 ? -1 : 1;
      filter->half[tap] = sign * read_decimal(segment, 4);
    }
  }
  return TRUE;
}

static void read_bins(Decoder *decoder, Cursor *segment) {
  decoder->has_bins = TRUE;
  decoder->bin_centre = read_decimal(segment, 2);
  for (int band = 0; band < ESP_WSQ_BANDS; band++) {
    decoder->bin_widths[band] = read_decimal(segment, 2);
    decoder->zero_widths[band] = read_decimal(segment, 2);
  }
}

static gboolean read_code_tables(Decoder *decoder, Cursor *segment, GError **error) {
  while (segment->next < segment->end) {
    const guint number = read_whole(segment, 1);
    const guint8 *counts = take(segment, LONGEST_CODE);
    guint total = 0;
    guint room = 0; /* that the codes take, in codes of the greatest length */
    for (int i = 0; counts != NULL && i < LONGEST_CODE; i++) {
      total += counts[i];
      room = 2 * room + counts[i];
    }
    if (number >= CODE_TABLES || room > 1 << LONGEST_CODE)
      return fail(error, _("a Huffman table is impossible"));
    decoder->tables[number] = (CodeTable){counts, take(segment, total)};
  }
  return TRUE;
}

/* NIST's comment has a name and a value on each line. */
static void read_comment(Decoder *decoder, const Cursor *segment) {
  g_autofree char *text = g_strndup((const char *)segment->next, segment->end - segment->next);
  if (!g_str_has_prefix(text, "NIST_COM"))
    return;
  g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
  for (char **line = lines; *line != NULL; line++) {
    if (g_str_has_prefix(*line, "PPI") && g_ascii_isspace((*line)[3])) {
      const double ppi = g_ascii_strtod(*line + 3, NULL);
      decoder->resolution = esp_resolution_new(ppi, ppi, 1);
    }
  }
}

static gboolean read_frame(Decoder *decoder, Cursor *segment, GError **error) {
  take(segment, 2); /* the scanner's black and white */
  const guint height = read_whole(segment, 2);
  const guint width = read_whole(segment, 2);
  decoder->mean = read_decimal(segment, 2);
  decoder->scale = read_decimal(segment, 2);
  if (decoder->raster != NULL || segment->overrun)
    return fail(error, _("its header is cut or repeated"));
  decoder->raster = esp_raster_new(width, height, 1, 8, error);
  if (decoder->raster != NULL)
    decoder->indices = allocate_plane(decoder->raster, sizeof(gint32), error);
  return decoder->indices != NULL;
}

/* Among the codes, a byte of 255 has a 0 after it; with anything else it is a marker. */
static guint read_bit(Bits *bits) {
  Cursor *cursor = bits->cursor;
  if (bits->left == 0) {
    if (cursor->end - cursor->next < 2 || (cursor->next[0] == 0xff && cursor->next[1] != 0)) {
      bits->stopped = TRUE;
      return 0;
    }
    bits->byte = cursor->next[0];
    bits->left = 8;
    cursor->next += bits->byte == 0xff ? 2 : 1;
  }
  return bits->byte >> --bits->left & 1;
}

static gint32 read_bits(Bits *bits, guint count) {
  guint value = 0;
  for (guint i = 0; i < count; i++)
    value = value << 1 | read_bit(bits);
  return (gint32)value;
}

/* Returns 0, which is no symbol, for a code that the table lacks. */
static guint read_symbol(Bits *bits, const CodeTable *table) {
  const guint8 *symbols = table->symbols;
  guint rank = 0; /* among the codes of this length */
  for (int i = 0; i < LONGEST_CODE; i++) {
    rank = 2 * rank + read_bit(bits);
    if (rank < table->counts[i])
      return symbols[rank];
    rank -= table->counts[i];
    symbols += table->counts[i];
  }
  return 0;
}

/* Reads up to the next marker. A code that this cuts off is the padding of the last byte. */
static gboolean read_codes(Decoder *decoder, const CodeTable *table, GError **error) {
  Bits bits = {&decoder->file};
  for (;;) {
    const guint symbol = read_symbol(&bits, table);
    gint32 value = 0;
    gsize run = 1;
    if (symbol < SYMBOL_PLUS_8)
      run = symbol;
    else if (symbol <= SYMBOL_MINUS_16)
      value = read_bits(&bits, symbol < SYMBOL_PLUS_16 ? 8 : 16) * (symbol % 2 == 1 ? 1 : -1);
    else if (symbol <= SYMBOL_RUN_16)
      run = read_bits(&bits, symbol == SYMBOL_RUN_8 ? 8 : 16);
    else
      value = (gint32)symbol - SYMBOL_ZERO;
    if (bits.stopped)
      return TRUE;
    if (symbol == 0 || symbol == 0xff)
      return fail(error, _("a code is not in its table"));
    if (run > esp_raster_area(decoder->raster) - decoder->count)
      return fail(error, _("its coefficients do not fit its size"));
    if (value != 0)
      decoder->indices[decoder->count] = value;
    decoder->count += run;
  }
}

/* Any marker may have bytes of 255 before it. */
static guint read_marker(Cursor *cursor) {
  guint marker = read_whole(cursor, 2);
  while (marker == 0xffff)
    marker = 0xff00 | read_whole(cursor, 1);
  return marker;
}

static gboolean read_block(Decoder *decoder, Cursor *segment, GError **error) {
  const guint number = read_whole(segment, 1);
  if (decoder->raster == NULL || number >= CODE_TABLES || decoder->tables[number].counts == NULL)
    return fail(error, _("a header or a table is missing"));
  while (read_codes(decoder, &decoder->tables[number], error)) {
    Cursor ahead = decoder->file;
    if ((read_marker(&ahead) & ~7U) != MARKER_RESTART)
      return TRUE;
    decoder->file = ahead;
  }
  return FALSE;
}

static gboolean read_segment(Decoder *decoder, Marker marker, Cursor *segment, GError **error) {
  switch (marker) {
  case MARKER_FRAME:
    return read_frame(decoder, segment, error);
  case MARKER_BLOCK:
    return read_block(decoder, segment, error);
  case MARKER_FILTERS:
    return read_filters(decoder, segment, error);
  case MARKER_CODES:
    return read_code_tables(decoder, segment, error);
  case MARKER_BINS:
    read_bins(decoder, segment);
    return TRUE;
  case MARKER_COMMENT:
    read_comment(decoder, segment);
    return TRUE;
  default: /* The interval between restarts is not needed, since each has its marker. */
    return TRUE;
  }
}

static gboolean read_segments(Decoder *decoder, GError **error) {
  Cursor *file = &decoder->file;
  for (guint marker = read_marker(file); marker != MARKER_END; marker = read_marker(file)) {
    const guint length = read_whole(file, 2); /* counts itself */
    if (file->overrun)
      return fail_truncated(error);
    if (marker < MARKER_FRAME || marker > MARKER_COMMENT || length < 2)
      return fail(error, _("a segment is of no known kind"));
    const guint8 *start = take(file, length - 2);
    if (start == NULL)
      return fail_truncated(error);
    Cursor segment = {start, file->next};
    if (!read_segment(decoder, marker, &segment, error))
      return FALSE;
    if (segment.overrun)
      return fail(error, _("a segment is too short"));
  }
  return TRUE;
}

static float dequantise(const Decoder *decoder, int band, gint32 index) {
  if (index == 0)
    return 0;
  const float size = (ABS(index) - decoder->bin_centre) * decoder->bin_widths[band] +
                     decoder->zero_widths[band] / 2;
  return index > 0 ? size : -size;
}

static gboolean reconstruct(Decoder *decoder, GError **error) {
  EspRaster *raster = decoder->raster;
  if (raster == NULL || !decoder->has_bins || decoder->filters[0].length == 0)
    return fail(error, _("a header or a table is missing"));
  EspWsqBand bands[ESP_WSQ_BANDS];
  esp_wsq_find_bands(raster->width, raster->height, bands);
  gsize expected = 0;
  for (int band = 0; band < ESP_WSQ_BANDS; band++) {
    if (decoder->bin_widths[band] == 0)
      bands[band].height = 0;
    expected += (gsize)bands[band].width * bands[band].height;
  }
  if (decoder->count != expected)
    return fail(error, _("its coefficients do not fit its size"));

  g_autofree float *plane = allocate_plane(raster, sizeof(float), error);
  if (plane == NULL)
    return FALSE;
  const gint32 *index = decoder->indices;
  for (int band = 0; band < ESP_WSQ_BANDS; band++)
    for (gsize y = bands[band].y; y < bands[band].y + bands[band].height; y++)
      for (gsize x = bands[band].x; x < bands[band].x + bands[band].width; x++)
        plane[y * raster->width + x] = dequantise(decoder, band, *index++);
  esp_wsq_synthesise(plane, raster->width, raster->height, decoder->filters);
  for (gsize i = 0; i < esp_raster_area(raster); i++) {
    const float grey = plane[i] * decoder->scale + decoder->mean + 0.5f;
    if (!isfinite(grey))
      return fail(error, _("its numbers are out of range"));
    esp_raster_set(raster, i, (guint)CLAMP(grey, 0, 255));
  }
  raster->resolution = decoder->resolution;
  return TRUE;
}

static EspRaster *decode(const guint8 *data, gsize size, GError **error) {
  g_auto(Decoder) decoder = {.file = {data + 2, data + size}};
  return read_segments(&decoder, error) && reconstruct(&decoder, error)
             ? g_steal_pointer(&decoder.raster)
             : NULL;
}

static gboolean recognise(const guint8 *data, gsize size) {
  return size >= 3 && (data[0] << 8 | data[1]) == MARKER_START && data[2] == 0xff;
}

const EspFormat esp_format_wsq = {
    .name = "WSQ",
    .extensions = {"wsq"},
    .lossy = TRUE,
    .recognise = recognise,
    .decode = decode,
};
