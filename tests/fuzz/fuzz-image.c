/* PNG, JPEG, JPEG 2000, BMP, GIF and PNM, and the EXIF blocks in them. */
#include <string.h>
#include <zlib.h>

#include "fuzz.h"
#include "image/format.h"
#include "image/metadata.h"

/* Otherwise libpng would refuse nearly every mutation. */
static void mend_checksums(guint8 *png, gsize size) {
  for (gsize at = 8; at + 12 <= size;) {
    guint32 word = 0;
    memcpy(&word, png + at, sizeof word);
    const guint32 length = GUINT32_FROM_BE(word);
    if (length > size - at - 12)
      return;
    word = GUINT32_TO_BE(crc32(0, png + at + 4, length + 4));
    memcpy(png + at + 8 + length, &word, sizeof word);
    at += (gsize)length + 12;
  }
}

gboolean esp_fuzz(const guint8 *data, gsize size) {
  g_assert_cmpuint(esp_exif_parse(data, size).orientation - 1, <, 8);
  const EspFormat *format = esp_format_for_content(data, size);
  if (format == NULL || format == &esp_format_tiff)
    return FALSE;
  g_autofree guint8 *file = g_memdup2(data, size);
  if (format == &esp_format_png)
    mend_checksums(file, size);
  g_autoptr(GError) error = NULL;
  g_autoptr(EspRaster) raster = format->decode(file, size, &error);
  if (!esp_fuzz_check_outcome(raster, error))
    return FALSE;
  esp_fuzz_check_raster(raster);
  return TRUE;
}
