/* GIF, through GdkPixbuf. Of an animation, the first frame is read. */
#include <string.h>

#include "image/format.h"
#include "image/pixbuf.h"

enum {
  SCREEN_HEADER = 13,
  FRAME_HEADER = 10,
  EXTENSION = 0x21,
  FRAME = 0x2c,
  TRAILER = 0x3b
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

/* Returns whether the first frame is whole. */
static gboolean find_frame(const guint8 *data, gsize size, gsize *start, gsize *end) {
  if (size < SCREEN_HEADER)
    return FALSE;
  gsize at = SCREEN_HEADER + palette_bytes(data[10]);
  while (at < size && data[at] == EXTENSION)
    at = skip_blocks(data, size, at + 2);
  if (at + FRAME_HEADER > size || data[at] != FRAME)
    return FALSE;
  *start = at;
  at += FRAME_HEADER + palette_bytes(data[at + FRAME_HEADER - 1]);
  *end = skip_blocks(data, size, at + 1);
  return *end <= size;
}

static gboolean check_size(const guint8 *sides, GError **error) {
  return esp_image_check_size(sides[0] | sides[1] << 8, sides[2] | sides[3] << 8, error);
}

static EspRaster *decode(const guint8 *data, gsize size, GError **error) {
  gsize start = 0;
  gsize end = 0;
  if (!find_frame(data, size, &start, &end)) {
    esp_format_set_truncated(error);
    return NULL;
  }
  if (!check_size(data + 6, error) || !check_size(data + start + 5, error))
    return NULL;
  /* GdkPixbuf would read the later frames too, which nothing has checked. */
  g_autoptr(GString) first = g_string_new_len((const char *)data, (gssize)end);
  g_string_append_c(first, TRAILER);
  return esp_pixbuf_decode("gif", (const guint8 *)first->str, first->len, error);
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
