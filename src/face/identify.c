#include "face/identify.h"

#include <math.h>

#include "face/looks.h"
#include "face/roster.h"

#define BLANK_RANGE (2.5f / 255)

EspImage *esp_face_locate(EspRunner *runner, const EspFaceModel *model, EspFaces faces,
                          const EspLoading *loading, GError **error) {
  g_autoptr(EspImage) features =
      esp_faces_get_features(runner, faces, model->pipeline, model->method, loading, error);
  g_autoptr(EspAlgebra) algebra = esp_algebra_new(runner, loading->cancellable);
  return features != NULL ? esp_embedding_apply(algebra, &model->embedding, features, error) : NULL;
}

static gboolean is_blank(const EspImage *face) {
  float low = face->pixels[0];
  float high = low;
  for (gsize i = 0; i < esp_image_area(face); i++) {
    low = MIN(low, face->pixels[i]);
    high = MAX(high, face->pixels[i]);
  }
  return high - low < BLANK_RANGE;
}

static void find_nearest(const float *squares, guint faces, EspIdentity *identity) {
  EspNeighbour *nearest = identity->nearest;
  for (guint face = 0; face < faces; face++) {
    const float distance = sqrtf(squares[face]);
    if (identity->count == ESP_NEAREST_FACES && distance >= nearest[identity->count - 1].distance)
      continue;
    identity->count = MIN(identity->count + 1, ESP_NEAREST_FACES);
    guint place = identity->count - 1;
    for (; place > 0 && distance < nearest[place - 1].distance; place--)
      nearest[place] = nearest[place - 1];
    nearest[place] = (EspNeighbour){face, distance};
  }
}

static gboolean identify_part(EspRunner *runner, const EspFaceModel *model, EspFaces faces,
                              EspIdentity *identities, GCancellable *cancellable, GError **error) {
  g_autoptr(EspImage) points =
      esp_face_locate(runner, model, faces, &(EspLoading){cancellable}, error);
  g_auto(EspProjection) projection = {0};
  if (points == NULL || !esp_face_project(runner, model, faces, &projection, cancellable, error))
    return FALSE;
  g_autoptr(EspAlgebra) algebra = esp_algebra_new(runner, cancellable);
  g_autoptr(EspImage) squares =
      esp_algebra_get(algebra,
                      esp_algebra_distances(algebra, esp_algebra_put(algebra, points),
                                            esp_algebra_put(algebra, model->points)),
                      error);
  for (guint i = 0; squares != NULL && i < faces.count; i++) {
    identities[i] = (EspIdentity){
        .space_distance =
            esp_face_measure_rest(model, &projection, i, esp_face_model_count_general(model)),
        .blank = is_blank(faces.images[i]),
    };
    find_nearest(esp_matrix_row(squares, i), squares->width, &identities[i]);
  }
  return squares != NULL;
}

gboolean esp_face_identify(EspRunner *runner, const EspFaceModel *model, EspImage *const *faces,
                           guint count, EspIdentity *identities, GCancellable *cancellable,
                           GError **error) {
  for (guint done = 0; done < count; done += ESP_PROBES_AT_ONCE) {
    const EspFaces part = {faces + done, MIN(count - done, ESP_PROBES_AT_ONCE)};
    if (!identify_part(runner, model, part, identities + done, cancellable, error))
      return FALSE;
  }
  return TRUE;
}

/* Patterns recognise a face in light that face space has never seen, so their match stands. The
 * other methods see only what lies in face space, where any picture may fall near somebody. */
EspVerdict esp_face_judge(const EspFaceModel *model, const EspIdentity *identity, float threshold) {
  const gboolean near = identity->nearest[0].distance <= threshold;
  const gboolean trusted = near && model->method == ESP_FACE_TEXTURE;
  const gboolean enrolled = identity->nearest[0].distance == 0;
  if (identity->blank || (identity->space_distance > model->face_limit && !trusted && !enrolled))
    return ESP_VERDICT_NOT_A_FACE;
  return near ? ESP_VERDICT_KNOWN : ESP_VERDICT_UNKNOWN;
}

const char *esp_verdict_name(EspVerdict verdict) {
  static const char *const names[] = {"known", "unknown", "not a face"};
  return names[verdict];
}
