/* JPEG, through GdkPixbuf. */
#include "image/format.h"
#include "image/pixbuf.h"

enum {
  FIRST_SEGMENT = 0xc0,
  FIRST_RESTART = 0xd0,
  END_OF_IMAGE = 0xd9,
  MARKER = 0xff
};

/* Whether the image's end marker is there. Segments are stepped over, since the thumbnail in one
 * has an end marker of its own. */
static gboolean is_whole(const guint8 *data, gsize size) {
  for (gsize at = 2; at + 1 < size; at++) {
    const guint8 code = data[at + 1];
    if (data[at] != MARKER || code == MARKER || code < FIRST_SEGMENT)
      continue;
    if (code == END_OF_IMAGE)
      return TRUE;
    const gboolean has_length = code < FIRST_RESTART || code > END_OF_IMAGE;
    if (has_length && at + 3 < size)
      at += 1 + (data[at + 2] << 8 | data[at + 3]);
  }
  return FALSE;
}

static EspRaster *decode(const guint8 *data, gsize size, GError **error) {
  if (!is_whole(data, size)) {
    esp_format_set_truncated(error);
    return NULL;
  }
  return esp_pixbuf_decode("jpeg", data, size, error);
}

static GBytes *encode(const EspRaster *raster, guint quality, GError **error) {
  g_autofree char *value = g_strdup_printf("%u", quality);
  return esp_pixbuf_encode(raster, "jpeg", "quality", value, error);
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
