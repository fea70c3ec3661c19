#include "face/looks.h"

#include <math.h>

#define LEVELS 255.0

static EspImage *make_picture(const EspFaceModel *model, const float *row) {
  const guint length = model->looks.mean->width;
  EspImage *picture = esp_image_new(model->look_width, length / model->look_width, 1);
  memcpy(picture->pixels, row, length * sizeof(float));
  return picture;
}

/* The same stretch serves the mean and every rebuilt face, so that they can be compared. */
static EspImage *fit_to_range(const EspFaceModel *model, EspImage *picture) {
  const EspImage *mean = model->looks.mean;
  float low = 0;
  float high = 1;
  for (guint i = 0; i < mean->width; i++) {
    low = MIN(low, mean->pixels[i]);
    high = MAX(high, mean->pixels[i]);
  }
  for (guint i = 0; i < mean->width; i++)
    picture->pixels[i] = CLAMP((picture->pixels[i] - low) / (high - low), 0, 1);
  return picture;
}

EspImage *esp_face_draw_mean(const EspFaceModel *model) {
  return fit_to_range(model, make_picture(model, model->looks.mean->pixels));
}

EspImage *esp_face_draw_eigenface(const EspFaceModel *model, guint index) {
  EspImage *picture = make_picture(model, esp_matrix_row(model->looks.axes, index));
  float peak = G_MINFLOAT;
  for (gsize i = 0; i < esp_image_area(picture); i++)
    peak = MAX(peak, fabsf(picture->pixels[i]));
  for (gsize i = 0; i < esp_image_area(picture); i++)
    picture->pixels[i] = 0.5f + 0.5f * picture->pixels[i] / peak;
  return picture;
}

double esp_face_get_eigenvalue(const EspFaceModel *model, guint index) {
  return model->looks.variances->pixels[index] * LEVELS * LEVELS;
}

double esp_face_get_explained(const EspFaceModel *model, guint components) {
  double sum = 0;
  for (guint k = 0; k < MIN(components, model->looks.count); k++)
    sum += model->looks.variances->pixels[k];
  return model->looks.total > 0 ? MIN(sum / model->looks.total, 1) : 1;
}

gboolean esp_face_project(EspRunner *runner, const EspFaceModel *model, EspFaces faces,
                          EspProjection *projection, GCancellable *cancellable, GError **error) {
  g_autoptr(EspImage) pixels = esp_faces_get_pixels(
      runner, faces, model->method == ESP_FACE_TEXTURE ? NULL : model->pipeline, NULL,
      &(EspLoading){cancellable}, error);
  g_autoptr(EspAlgebra) algebra = esp_algebra_new(runner, cancellable);
  return pixels != NULL && esp_space_project(algebra, &model->looks, pixels, projection, error);
}

float esp_face_measure_rest(const EspFaceModel *model, const EspProjection *projection, guint row,
                            guint components) {
  return (float)(LEVELS * esp_projection_get_rest(projection, row, components) /
                 sqrt(model->looks.mean->width));
}

EspImage *esp_face_rebuild(EspRunner *runner, const EspFaceModel *model, EspImage *face,
                           guint components, double *deviation, GCancellable *cancellable,
                           GError **error) {
  g_auto(EspProjection) projection = {0};
  if (!esp_face_project(runner, model, (EspFaces){&face, 1}, &projection, cancellable, error))
    return NULL;
  components = MIN(components, model->looks.count);
  if (deviation != NULL)
    *deviation = esp_face_measure_rest(model, &projection, 0, components);
  g_autoptr(EspImage) weights = esp_image_new(projection.coordinates->width, 1, 1);
  memcpy(weights->pixels, projection.coordinates->pixels, components * sizeof(float));
  g_autoptr(EspAlgebra) algebra = esp_algebra_new(runner, cancellable);
  g_autoptr(EspImage) change =
      esp_algebra_get(algebra,
                      esp_algebra_multiply(algebra, esp_algebra_put(algebra, weights),
                                           esp_algebra_put(algebra, model->looks.axes)),
                      error);
  if (change == NULL)
    return NULL;
  EspImage *picture = make_picture(model, model->looks.mean->pixels);
  for (guint i = 0; i < change->width; i++)
    picture->pixels[i] += change->pixels[i];
  return fit_to_range(model, picture);
}
