/* Linear discriminant analysis after PCA. With fewer faces than features, the scatter within people
 * is singular, and plain LDA fits its noise; so the scatter is shrunk towards a sphere. */
#include "face/embedding.h"

#include <lapacke.h>
#include <math.h>

#include "face/eigen.h"

#define SHRINKAGE 0.2        /* as a share of the mean variance within people */
#define LEAST_SHRINKAGE 1e-4 /* as a share of the mean variance; for one face a person */
/* What the space cannot explain sets a stranger apart from everybody. */
#define REST_WEIGHT 0.3

void esp_embedding_clear(EspEmbedding *embedding) {
  esp_space_clear(&embedding->space);
  g_clear_pointer(&embedding->turn, esp_image_unref);
}

guint esp_embedding_count_coordinates(const EspEmbedding *embedding) {
  return (embedding->turn != NULL ? embedding->turn : embedding->space.axes)->height + 1;
}

/* Returns each person's mean, and takes it from the person's rows. */
static GArray *subtract_means(EspImage *rows, const guint *people) {
  GArray *means = g_array_new(FALSE, FALSE, sizeof(double));
  for (guint first = 0, end = 0; first < rows->height; first = end) {
    while (end < rows->height && people[end] == people[first])
      end++;
    for (guint k = 0; k < rows->width; k++) {
      double mean = 0;
      for (guint i = first; i < end; i++)
        mean += esp_matrix_row(rows, i)[k];
      mean /= end - first;
      for (guint i = first; i < end; i++)
        esp_matrix_row(rows, i)[k] -= (float)mean;
      g_array_append_val(means, mean);
    }
  }
  return means;
}

/* With the `scatter` LLᵀ, the discriminant directions are L⁻ᵀQ, where Q spans the whitened means.
 * All of them are kept, so any orthonormal Q gives the distances that the eigenvectors would. The
 * directions replace the first `count` means. */
static gboolean solve(double *scatter, int size, double *means, int count, GError **error) {
  const int order = LAPACK_COL_MAJOR;
  g_autofree double *reflectors = g_new(double, count);
  if (!esp_lapack_check(LAPACKE_dpotrf(order, 'L', size, scatter, size), "dpotrf", error))
    return FALSE;
  int status = LAPACKE_dtrtrs(order, 'L', 'N', 'N', size, count, scatter, size, means, size);
  if (status == 0)
    status = LAPACKE_dgeqrf(order, size, count, means, size, reflectors);
  if (status == 0)
    status = LAPACKE_dorgqr(order, size, count, count, means, size, reflectors);
  if (status == 0)
    status = LAPACKE_dtrtrs(order, 'L', 'T', 'N', size, count, scatter, size, means, size);
  return esp_lapack_check(status, "QR", error);
}

static gboolean fit_turn(EspAlgebra *algebra, EspImage *coordinates, const guint *people,
                         EspEmbedding *embedding, GError **error) {
  const gsize size = coordinates->width;
  g_assert(size > 0);
  g_autoptr(GArray) means = subtract_means(coordinates, people);
  const EspStep *deviations = esp_algebra_put(algebra, coordinates);
  g_autoptr(EspImage) products = esp_algebra_get(
      algebra,
      esp_algebra_multiply(algebra, esp_algebra_transpose(algebra, deviations), deviations), error);
  if (products == NULL)
    return FALSE;
  g_autofree double *scatter = g_new0(double, size *size);
  for (gsize i = 0; i < size * size; i++)
    scatter[i] = (double)products->pixels[i] / coordinates->height;
  double within = 0;
  for (gsize k = 0; k < size; k++)
    within += scatter[k * size + k];
  const double shrinkage =
      MAX(SHRINKAGE * within, LEAST_SHRINKAGE * embedding->space.total) / (double)size;
  for (gsize k = 0; k < size; k++)
    scatter[k * size + k] += shrinkage;

  const guint count = (guint)MIN(means->len / size - 1, size);
  double *directions = &g_array_index(means, double, 0);
  if (!solve(scatter, (int)size, directions, (int)count, error))
    return FALSE;
  embedding->turn = esp_image_new(size, count, 1);
  for (gsize i = 0; i < size * count; i++)
    embedding->turn->pixels[i] = (float)directions[i];
  embedding->rest = (float)(REST_WEIGHT / sqrt(shrinkage));
  return TRUE;
}

gboolean esp_embedding_fit(EspAlgebra *algebra, EspImage *features, const guint *people,
                           const EspFaceOptions *options, EspEmbedding *embedding, GError **error) {
  *embedding = (EspEmbedding){0};
  if (!esp_space_fit(algebra, features, esp_face_options_get_components(options), &embedding->space,
                     error))
    return FALSE;
  /* One person's faces span no direction in which others differ, so the rest counts in full. */
  if (people[0] == people[features->height - 1] || embedding->space.count == 0) {
    embedding->rest = 1;
    return TRUE;
  }
  /* If the space holds every enrolled face, the rest changes no order but sets strangers apart. */
  if (options->method == ESP_FACE_EIGENFACES) {
    embedding->rest = embedding->space.count == features->height - 1 ? 1 : 0;
    return TRUE;
  }
  g_auto(EspProjection) projection = {0};
  return esp_space_project(algebra, &embedding->space, features, &projection, error) &&
         fit_turn(algebra, projection.coordinates, people, embedding, error);
}

static void normalise(float *point, guint length) {
  double energy = 0;
  for (guint k = 0; k < length; k++)
    energy += (double)point[k] * point[k];
  for (guint k = 0; energy > 0 && k < length; k++)
    point[k] = (float)(point[k] / sqrt(energy));
}

EspImage *esp_embedding_apply(EspAlgebra *algebra, const EspEmbedding *embedding,
                              EspImage *features, GError **error) {
  g_auto(EspProjection) projection = {0};
  if (!esp_space_project(algebra, &embedding->space, features, &projection, error))
    return NULL;
  g_autoptr(EspImage) turned =
      embedding->turn == NULL
          ? esp_image_ref(projection.coordinates)
          : esp_algebra_get(algebra,
                            esp_algebra_dot(algebra,
                                            esp_algebra_put(algebra, projection.coordinates),
                                            esp_algebra_put(algebra, embedding->turn)),
                            error);
  if (turned == NULL)
    return NULL;
  EspImage *points = esp_image_new(turned->width + 1, turned->height, 1);
  for (guint i = 0; i < points->height; i++) {
    float *point = esp_matrix_row(points, i);
    memcpy(point, esp_matrix_row(turned, i), turned->width * sizeof(float));
    const double rest = esp_projection_get_rest(&projection, i, embedding->space.count);
    point[turned->width] = (float)MIN(embedding->rest * rest, G_MAXFLOAT);
    if (embedding->turn != NULL)
      normalise(point, points->width);
  }
  return points;
}
