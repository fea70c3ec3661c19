/* Templates: .xyt, and the records of ISO and ANSI. What is read can be written and read again. */
#include "fingerprint/template-files.h"
#include "fuzz.h"

gboolean esp_fuzz(const guint8 *data, gsize size) {
  g_autoptr(GError) error = NULL;
  g_autoptr(EspTemplate) first = esp_template_decode(data, size, &error);
  if (!esp_fuzz_check_outcome(first, error))
    return FALSE;
  g_assert_cmpuint(first->count, <=, ESP_TEMPLATE_FILE_MINUTIAE);
  for (guint i = 0; i < first->count; i++) {
    const EspMinutia *minutia = &first->minutiae[i];
    g_assert_true((guint)minutia->x < first->width && (guint)minutia->y < first->height);
    g_assert_true(minutia->angle >= 0 && minutia->angle < 360 && minutia->quality <= 100);
  }
  for (int format = ESP_TEMPLATE_XYT; format <= ESP_TEMPLATE_ISO; format++) {
    g_autoptr(GBytes) bytes = esp_template_encode(first, format, &error);
    g_assert_no_error(error);
    g_autoptr(EspTemplate) second =
        esp_template_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &error);
    g_assert_no_error(error);
    g_assert_cmpuint(second->count, ==, first->count);
    for (guint i = 0; i < first->count; i++) {
      g_assert_cmpint(second->minutiae[i].x, ==, first->minutiae[i].x);
      g_assert_cmpint(second->minutiae[i].y - second->minutiae[0].y, ==,
                      first->minutiae[i].y - first->minutiae[0].y);
    }
  }
  return TRUE;
}
