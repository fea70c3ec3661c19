/* GIF, through GdkPixbuf. Of an animation, the first frame is read. */
#include <string.h>

#include "image/format.h"
#include "image/pixbuf.h"

enum {
  SCREEN_HEADER = 13,
  FRAME_HEADER = 10,
  EXTENSION = 0x21,
  FRAME = 0x2c
};

static gsize palette_bytes(guint8 flags) {
  return flags & 0x80 ? (gsize)6 << (flags & 7) : 0;
}

/* The offset after a run of blocks that each start with their length; past `size` if it is cut. */
static gsize skip_blocks(const guint8 *data, gsize size, gsize at) {
  while (at < size && data[at] != 0)
    at += data[at] + 1;
  return at + 1;
}

static gboolean has_whole_frame(const guint8 *data, gsize size) {
  if (size < SCREEN_HEADER)
    return FALSE;
  gsize at = SCREEN_HEADER + palette_bytes(data[10]);
  while (at < size && data[at] == EXTENSION)
    at = skip_blocks(data, size, at + 2);
  if (at + FRAME_HEADER > size || data[at] != FRAME)
    return FALSE;
  at += FRAME_HEADER + palette_bytes(data[at + FRAME_HEADER - 1]);
  return skip_blocks(data, size, at + 1) <= size;
}

static EspRaster *decode(const guint8 *data, gsize size, GError **error) {
  if (!has_whole_frame(data, size)) {
    esp_format_set_truncated(error);
    return NULL;
  }
  if (!esp_image_check_size(data[6] | data[7] << 8, data[8] | data[9] << 8, error))
    return NULL;
  return esp_pixbuf_decode("gif", data, size, error);
}

static gboolean recognise(const guint8 *data, gsize size) {
  return size >= 6 && (memcmp(data, "GIF87a", 6) == 0 || memcmp(data, "GIF89a", 6) == 0);
}

const EspFormat esp_format_gif = {
    .name = "GIF",
    .extensions = {"gif"},
    .recognise = recognise,
    .decode = decode,
};
