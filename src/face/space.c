#include "face/space.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "errors.h"
#include "face/eigen.h"

/* Variances below these shares, of the largest and of the mean's energy, are rounding errors. */
#define LEAST_OF_LARGEST 1e-6
#define LEAST_OF_MEAN 1e-10
/* Subspace iteration squares the sums of squares, which must stay within a float's range. */
#define MOST_ENERGY 1e17

EspSpace esp_space_copy(const EspSpace *space) {
  return (EspSpace){esp_image_ref(space->mean), esp_image_ref(space->axes),
                    esp_image_ref(space->variances), space->count, space->total};
}

void esp_space_clear(EspSpace *space) {
  g_clear_pointer(&space->mean, esp_image_unref);
  g_clear_pointer(&space->axes, esp_image_unref);
  g_clear_pointer(&space->variances, esp_image_unref);
}

static gboolean measure_total(EspAlgebra *algebra, const EspStep *centred, EspSpace *space,
                              GError **error) {
  g_autoptr(EspImage) energies =
      esp_algebra_get(algebra, esp_algebra_energies(algebra, centred), error);
  if (energies == NULL)
    return FALSE;
  double sum = 0;
  for (guint i = 0; i < energies->height; i++)
    sum += energies->pixels[i];
  space->total = sum / energies->height;
  if (sum > MOST_ENERGY)
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_DATA,
                        _("The preprocessing gives numbers that are too large to compare; end it "
                          "with an operator that normalises them"));
  return sum <= MOST_ENERGY;
}

static guint count_real(const double *values, guint count, const EspImage *mean, guint rows) {
  double energy = 0;
  for (guint i = 0; i < mean->width; i++)
    energy += (double)mean->pixels[i] * mean->pixels[i];
  const double least = MAX(LEAST_OF_LARGEST * values[0], LEAST_OF_MEAN * energy * rows + 1e-20);
  guint real = 0;
  while (real < count && values[real] > least)
    real++;
  return real;
}

/* With A the centred rows, the eigenvectors of AᵀA are the axes. AAᵀ has the same eigenvalues λ,
 * and its eigenvector v gives the axis vᵀA/√λ. The smaller of the two is solved. */
gboolean esp_space_fit(EspAlgebra *algebra, EspImage *rows, guint most, EspSpace *space,
                       GError **error) {
  const EspStep *given = esp_algebra_put(algebra, rows);
  const EspStep *mean = esp_algebra_mean(algebra, given);
  const EspStep *centred = esp_algebra_centre(algebra, given, mean);
  const EspStep *turned = esp_algebra_transpose(algebra, centred);
  const gboolean few = rows->height <= rows->width;
  const EspStep *products =
      esp_algebra_multiply(algebra, few ? centred : turned, few ? turned : centred);
  *space = (EspSpace){.mean = esp_algebra_get(algebra, mean, error)};
  if (space->mean == NULL || !measure_total(algebra, centred, space, error))
    return FALSE;

  const guint wanted = MAX(MIN(most, MIN(rows->height - 1, rows->width)), 1);
  g_autofree double *values = g_new(double, wanted);
  g_autoptr(EspImage) vectors = esp_eigen_solve(algebra, products, wanted, values, error);
  if (vectors == NULL)
    return FALSE;
  space->count = count_real(values, wanted, space->mean, rows->height);
  space->variances = esp_image_new(MAX(space->count, 1), 1, 1);
  g_autoptr(EspImage) kept = esp_image_new(vectors->width, MAX(space->count, 1), 1);
  for (guint k = 0; k < space->count; k++) {
    space->variances->pixels[k] = (float)(values[k] / rows->height);
    const double scale = few ? 1 / sqrt(values[k]) : 1;
    for (guint i = 0; i < kept->width; i++)
      esp_matrix_row(kept, k)[i] = (float)(esp_matrix_row(vectors, k)[i] * scale);
  }
  space->axes =
      few ? esp_algebra_get(algebra,
                            esp_algebra_multiply(algebra, esp_algebra_put(algebra, kept), centred),
                            error)
          : g_steal_pointer(&kept);
  return space->axes != NULL;
}

gboolean esp_space_project(EspAlgebra *algebra, const EspSpace *space, EspImage *rows,
                           EspProjection *projection, GError **error) {
  if (rows->width != space->mean->width) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                g_dngettext(GETTEXT_PACKAGE,
                            "The preprocessing gives %u number for a face, but the model was "
                            "trained on %u; train it again",
                            "The preprocessing gives %u numbers for a face, but the model was "
                            "trained on %u; train it again",
                            rows->width),
                rows->width, space->mean->width);
    return FALSE;
  }
  const EspStep *centred = esp_algebra_centre(algebra, esp_algebra_put(algebra, rows),
                                              esp_algebra_put(algebra, space->mean));
  projection->coordinates = esp_algebra_get(
      algebra, esp_algebra_dot(algebra, centred, esp_algebra_put(algebra, space->axes)), error);
  if (projection->coordinates != NULL)
    projection->energies = esp_algebra_get(algebra, esp_algebra_energies(algebra, centred), error);
  return projection->energies != NULL;
}

void esp_projection_clear(EspProjection *projection) {
  g_clear_pointer(&projection->coordinates, esp_image_unref);
  g_clear_pointer(&projection->energies, esp_image_unref);
}

double esp_projection_get_rest(const EspProjection *projection, guint row, guint components) {
  const float *coordinates = esp_matrix_row(projection->coordinates, row);
  double energy = projection->energies->pixels[row];
  for (guint k = 0; k < components; k++)
    energy -= (double)coordinates[k] * coordinates[k];
  return sqrt(MAX(energy, 0));
}
