#include "codec/markers.h"

#include <math.h>

#include "image/metadata.h"

enum {
  START_OF_CODESTREAM = 0xff4f,
  IMAGE_AND_TILE_SIZE = 0xff51,
  CODING_STYLE = 0xff52,
  QUANTISATION = 0xff5c,
  START_OF_TILE = 0xff90,
  START_OF_DATA = 0xff93,
  END_OF_CODESTREAM = 0xffd9,
};

#define BOX_HEAD 8
#define SPACE_SRGB 16
#define SPACE_GREY 17

static void put(GString *file, guint32 value, guint bytes) {
  while (bytes-- > 0)
    g_string_append_c(file, (char)(value >> 8 * bytes));
}

static gsize begin_box(GString *file, const char *type) {
  put(file, 0, 4);
  g_string_append(file, type);
  return file->len - BOX_HEAD;
}

/* A length of 0 means up to the end of the file, which serves a box of more than 4 GiB. */
static void end_box(GString *file, gsize start) {
  const gsize length = file->len - start;
  const guint32 stored = GUINT32_TO_BE(length <= G_MAXUINT32 ? (guint32)length : 0);
  memcpy(file->str + start, &stored, sizeof stored);
}

static void put_alpha(GString *file, guint channels) {
  const gsize box = begin_box(file, "cdef");
  put(file, channels, 2);
  for (guint c = 0; c < channels; c++) {
    const gboolean alpha = c == channels - 1;
    put(file, c, 2);
    put(file, alpha, 2);
    put(file, alpha ? 0 : c + 1, 2);
  }
  end_box(file, box);
}

/* Pixels to the metre, as a fraction times a power of ten. Whole dots per inch come out exactly. */
static void put_resolution(GString *file, EspResolution resolution) {
  const gsize outer = begin_box(file, "res ");
  const gsize inner = begin_box(file, "resc");
  int powers[2];
  for (guint axis = 0; axis < 2; axis++) {
    double dots = axis == 0 ? resolution.y : resolution.x;
    for (powers[axis] = 4; dots * 10 <= G_MAXUINT16 && powers[axis] > -100; powers[axis]--)
      dots *= 10;
    for (; dots > G_MAXUINT16 && powers[axis] < 100; powers[axis]++)
      dots /= 10;
    put(file, (guint32)CLAMP(lround(dots), 1, G_MAXUINT16), 2);
    put(file, (guint32)lround(ESP_METRES_IN_AN_INCH * 1e4), 2);
  }
  put(file, (guint8)powers[0], 1);
  put(file, (guint8)powers[1], 1);
  end_box(file, inner);
  end_box(file, outer);
}

void esp_markers_put_boxes(const EspCoding *coding, GString *file) {
  const EspRaster *raster = coding->raster;
  gsize box = begin_box(file, "jP  ");
  put(file, 0x0d0a870a, 4);
  end_box(file, box);
  box = begin_box(file, "ftyp");
  g_string_append_len(file, "jp2 \0\0\0\0jp2 ", 12);
  end_box(file, box);

  const gsize header = begin_box(file, "jp2h");
  box = begin_box(file, "ihdr");
  put(file, raster->height, 4);
  put(file, raster->width, 4);
  put(file, raster->channels, 2);
  put(file, coding->precision - 1, 1);
  put(file, 0x070000, 3); /* this compression, a known colour space, and no rights */
  end_box(file, box);
  box = begin_box(file, "colr");
  put(file, 0x010000, 3); /* a space by its number */
  put(file, raster->channels >= 3 ? SPACE_SRGB : SPACE_GREY, 4);
  end_box(file, box);
  if (esp_raster_has_alpha(raster))
    put_alpha(file, raster->channels);
  if (raster->resolution.x > 0 && raster->resolution.y > 0)
    put_resolution(file, raster->resolution);
  end_box(file, header);
  begin_box(file, "jp2c");
}

static void put_sizes(const EspCoding *coding, GString *file) {
  const EspRaster *raster = coding->raster;
  put(file, IMAGE_AND_TILE_SIZE, 2);
  put(file, 38 + 3 * raster->channels, 2);
  put(file, 0, 2); /* no profile */
  const guint32 sizes[] = {raster->width,      raster->height,      0, 0,
                           coding->tile_width, coding->tile_height, 0, 0};
  for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++)
    put(file, sizes[i], 4);
  put(file, raster->channels, 2);
  for (guint c = 0; c < raster->channels; c++)
    put(file, (coding->precision - 1) << 16 | 0x0101, 3); /* unsigned, and at every pixel */
}

void esp_markers_put_main(const EspCoding *coding, GString *file) {
  put(file, START_OF_CODESTREAM, 2);
  put_sizes(coding, file);

  put(file, CODING_STYLE, 2);
  put(file, 12, 2);
  put(file, 1, 4); /* the largest precincts, by layer and then resolution, and one layer */
  put(file, coding->raster->channels >= 3, 1);
  put(file, coding->levels, 1);
  for (guint side = 0; side < 2; side++)
    put(file, g_bit_storage(ESP_BLOCK_SIDE) - 3, 1);
  put(file, coding->reversible, 2); /* after the plain style of block */

  const guint bands = 1 + 3 * coding->levels;
  put(file, QUANTISATION, 2);
  put(file, 3 + bands * (coding->reversible ? 1 : 2), 2);
  put(file, ESP_GUARD_BITS << 5 | (coding->reversible ? 0 : 2), 1);
  for (guint i = 0; i < bands; i++) {
    const EspQuantiser *quantiser = &coding->quantisers[i];
    if (coding->reversible)
      put(file, quantiser->exponent << 3, 1);
    else
      put(file, quantiser->exponent << 11 | quantiser->mantissa, 2);
  }
}

void esp_markers_put_tile(guint index, gsize packets_size, GString *file) {
  put(file, START_OF_TILE, 2);
  put(file, 10, 2);
  put(file, index, 2);
  put(file, (guint32)(ESP_TILE_HEADER_SIZE + packets_size), 4);
  put(file, 1, 2); /* the first part of one */
  put(file, START_OF_DATA, 2);
}

void esp_markers_end(gsize start, GString *file) {
  put(file, END_OF_CODESTREAM, 2);
  if (start > 0)
    end_box(file, start - BOX_HEAD);
}
