/* Who a face is. */
#pragma once

#include "face/features.h"
#include "face/model.h"

#define ESP_NEAREST_FACES 5

typedef enum {
  ESP_VERDICT_KNOWN, /* the person of the nearest face */
  ESP_VERDICT_UNKNOWN,
  ESP_VERDICT_NOT_A_FACE,
} EspVerdict;

typedef struct {
  guint face; /* an index into the model's album */
  float distance;
} EspNeighbour;

typedef struct {
  EspNeighbour nearest[ESP_NEAREST_FACES]; /* the nearest first */
  guint count;                             /* of these; at least 1 */
  float space_distance; /* from face space: a root mean square, in levels of 255 */
  gboolean blank;       /* the picture has one shade */
} EspIdentity;

/* Fills an identity for each of the `count` faces, which have the size of the model's album. */
gboolean esp_face_identify(EspRunner *runner, const EspFaceModel *model, EspImage *const *faces,
                           guint count, EspIdentity *identities, GCancellable *cancellable,
                           GError **error);

/* The faces' points, as rows. */
EspImage *esp_face_locate(EspRunner *runner, const EspFaceModel *model, EspFaces faces,
                          const EspLoading *loading, GError **error);

EspVerdict esp_face_judge(const EspFaceModel *model, const EspIdentity *identity, float threshold);

/* For JSON: "known", "unknown" or "not a face". */
const char *esp_verdict_name(EspVerdict verdict);
