/* A folder's framings. Each that is read must give a face or an error for any photo. */
#include "face/framing.h"
#include "fuzz.h"

gboolean esp_fuzz(const guint8 *data, gsize size) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GHashTable) framings = esp_framings_parse((const char *)data, size, &error);
  if (!esp_fuzz_check_outcome(framings, error))
    return FALSE;
  g_autoptr(EspImage) photo = esp_image_new(40, 30, 1);
  g_autoptr(GList) all = g_hash_table_get_values(framings);
  for (const GList *link = all; link != NULL; link = link->next) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(EspImage) face = esp_framing_apply(link->data, photo, 8, 10, &cause);
    esp_fuzz_check_outcome(face, cause);
  }
  return TRUE;
}
