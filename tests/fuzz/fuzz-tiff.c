/* TIFF: the chain of pages, and each page's samples. */
#include "fuzz.h"
#include "image/format.h"
#include "image/tiff.h"

#define MOST_PAGES 4

gboolean esp_fuzz(const guint8 *data, gsize size) {
  if (esp_format_for_content(data, size) != &esp_format_tiff)
    return FALSE;
  g_autoptr(GArray) offsets = esp_tiff_find_pages(data, size);
  g_assert_cmpuint(offsets->len, >, 0);
  gboolean accepted = TRUE;
  for (guint i = 0; i < MIN(offsets->len, MOST_PAGES); i++) {
    g_autoptr(GError) error = NULL;
    g_autoptr(EspRaster) raster =
        esp_tiff_decode_page(data, size, g_array_index(offsets, guint64, i), &error);
    if (esp_fuzz_check_outcome(raster, error))
      esp_fuzz_check_raster(raster);
    else
      accepted = FALSE;
  }
  return accepted;
}
