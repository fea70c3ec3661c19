/* Face space as pictures and figures. The pictures are stretched to 0..1 where they must be. */
#pragma once

#include "face/features.h"
#include "face/model.h"

EspImage *esp_face_draw_mean(const EspFaceModel *model);

/* `index` is below `model->looks.count`. Zero is mid-grey. */
EspImage *esp_face_draw_eigenface(const EspFaceModel *model, guint index);

/* Of AᵀA/M, for pixels from 0 to 255. */
double esp_face_get_eigenvalue(const EspFaceModel *model, guint index);

/* The share of the variance that the first `components` hold. */
double esp_face_get_explained(const EspFaceModel *model, guint components);

/* `face`, of the album's size, rebuilt from the first `components`. `deviation`, which may be NULL,
 * gets the root mean square of what is lost, in levels of 255. */
EspImage *esp_face_rebuild(EspRunner *runner, const EspFaceModel *model, EspImage *face,
                           guint components, double *deviation, GCancellable *cancellable,
                           GError **error);

/* Where faces lie in face space. */
gboolean esp_face_project(EspRunner *runner, const EspFaceModel *model, EspFaces faces,
                          EspProjection *projection, GCancellable *cancellable, GError **error);

/* A row's distance from the span of the first `components`, as an RMS in levels of 255. */
float esp_face_measure_rest(const EspFaceModel *model, const EspProjection *projection, guint row,
                            guint components);
