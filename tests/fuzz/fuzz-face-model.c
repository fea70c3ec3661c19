/* A face model, as given and under the right check sum, which a fuzzer would never find. */
#include <zlib.h>

#include "face/looks.h"
#include "fuzz.h"

#define HEADER 16

static gboolean read_model(const guint8 *data, gsize size) {
  g_autoptr(GBytes) bytes = g_bytes_new(data, size);
  g_autoptr(GError) error = NULL;
  g_autoptr(EspFaceModel) model = esp_face_model_decode(bytes, &error);
  if (!esp_fuzz_check_outcome(model, error))
    return FALSE;
  esp_image_unref(esp_face_draw_mean(model));
  if (model->looks.count > 0)
    esp_image_unref(esp_face_draw_eigenface(model, model->looks.count - 1));
  g_autoptr(GBytes) saved = esp_face_model_encode(model);
  g_autoptr(EspFaceModel) again = esp_face_model_decode(saved, &error);
  g_assert_no_error(error);
  g_assert_cmpuint(again->points->height, ==, model->album->faces->len);
  return TRUE;
}

gboolean esp_fuzz(const guint8 *data, gsize size) {
  if (size > HEADER) {
    g_autofree guint8 *mended = g_memdup2(data, size);
    const guint32 checksum = GUINT32_TO_LE((guint32)crc32_z(0, data + HEADER, size - HEADER));
    memcpy(mended + HEADER - sizeof checksum, &checksum, sizeof checksum);
    read_model(mended, size);
  }
  return read_model(data, size);
}
