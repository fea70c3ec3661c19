/* Finding the distance beyond which a face is a stranger's. */
#pragma once

#include "face/model.h"
#include "face/roster.h"

/* Sets the model's `calibrated`, and adds to its notes. It has its album, embedding and points, and
 * `roster` the features that they were made from. */
gboolean esp_face_calibrate(EspRunner *runner, EspFaceModel *model, const EspRoster *roster,
                            const EspLoading *loading, GError **error);
