/* WSQ. Nearly every mutation of a size spoils the count of coefficients, so an input that is not
 * WSQ goes straight to the wavelets, as a size and the lengths of two filters. */
#include "fuzz.h"
#include "image/format.h"
#include "image/wsq-wavelet.h"

static void synthesise(const guint8 *bytes) {
  const guint width = 1 + bytes[0] % 40;
  const guint height = 1 + bytes[1] % 40;
  const guint odd = bytes[2] % 2;
  const EspWsqFilter filters[2] = {{ESP_WSQ_MOST_TAPS - odd - (bytes[2] & 30), {1}},
                                   {ESP_WSQ_MOST_TAPS - odd - (bytes[3] & 30), {1}}};
  const gsize area = (gsize)width * height;
  g_autofree float *plane = g_new0(float, area);
  esp_wsq_synthesise(plane, width, height, filters);
}

gboolean esp_fuzz(const guint8 *data, gsize size) {
  if (!esp_format_wsq.recognise(data, size)) {
    if (size >= 4)
      synthesise(data);
    return FALSE;
  }
  g_autoptr(GError) error = NULL;
  g_autoptr(EspRaster) raster = esp_format_wsq.decode(data, size, &error);
  if (!esp_fuzz_check_outcome(raster, error))
    return FALSE;
  esp_fuzz_check_raster(raster);
  return TRUE;
}
