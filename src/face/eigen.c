#include "face/eigen.h"

#include <glib/gi18n-lib.h>
#include <lapacke.h>
#include <math.h>

#include "errors.h"
#include "random.h"

#define LARGEST_DIRECT 512
#define ITERATIONS 12

gboolean esp_lapack_check(int status, const char *routine, GError **error) {
  if (status != 0)
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                _("LAPACK’s %s has failed with status %d; try fewer components"), routine, status);
  return status == 0;
}

static double *widen(const EspImage *matrix) {
  double *wide = g_new(double, esp_image_area(matrix));
  for (gsize i = 0; i < esp_image_area(matrix); i++)
    wide[i] = matrix->pixels[i];
  return wide;
}

/* The steps of dsyevr, which itself takes the far slower bisection when asked for only some values.
 * It stands by for the smallest matrices, and for the rare one that defeats dstemr. */
static gboolean decompose(double *entries, int n, int count, double *rising, double *vectors,
                          GError **error) {
  const int order = LAPACK_COL_MAJOR;
  g_autofree double *original = g_memdup2(entries, (gsize)n * n * sizeof *entries);
  g_autofree double *diagonal = g_new0(double, n);
  g_autofree double *beside = g_new0(double, n);
  g_autofree double *reflectors = g_new0(double, n);
  g_autofree lapack_int *support = g_new(lapack_int, 2 * (gsize)n);
  lapack_int found = 0;
  lapack_logical relative = FALSE;
  int status = LAPACKE_dsytrd(order, 'L', n, entries, n, diagonal, beside, reflectors);
  if (status == 0)
    status = LAPACKE_dstemr(order, 'V', 'I', n, diagonal, beside, 0, 0, n - count + 1, n, &found,
                            rising, vectors, n, count, support, &relative);
  if (status == 0 && n > 2)
    status = LAPACKE_dormtr(order, 'L', 'L', 'N', n, count, entries, n, reflectors, vectors, n);
  else
    status = LAPACKE_dsyevr(order, 'V', 'I', 'L', n, original, n, 0, 0, n - count + 1, n, 0, &found,
                            rising, vectors, n, support);
  return esp_lapack_check(status, "dsyevr", error);
}

static EspImage *solve_directly(EspAlgebra *algebra, const EspStep *step, guint count,
                                double *values, GError **error) {
  g_autoptr(EspImage) matrix = esp_algebra_get(algebra, step, error);
  if (matrix == NULL)
    return NULL;
  const int n = (int)matrix->width;
  g_autofree double *entries = widen(matrix);
  g_autofree double *rising = g_new(double, n);
  g_autofree double *vectors = g_new0(double, (gsize)n *count);
  if (!decompose(entries, n, (int)count, rising, vectors, error))
    return NULL;
  EspImage *rows = esp_image_new(matrix->width, count, 1);
  for (gsize k = 0; k < count; k++) {
    const gsize from = count - 1 - k;
    values[k] = rising[from];
    for (int i = 0; i < n; i++)
      esp_matrix_row(rows, k)[i] = (float)vectors[from * n + i];
  }
  return rows;
}

/* The inverse Cholesky factor of the rows' `products`, which makes the rows orthonormal. They are
 * first scaled to one length, since they differ as the eigenvalues do. Rows that depend on others
 * would break the factorisation; a small shift of the diagonal shrinks them instead. */
static EspImage *find_straightener(const EspImage *products, GError **error) {
  const gsize n = products->width;
  g_autofree double *scales = g_new(double, n);
  for (gsize i = 0; i < n; i++)
    scales[i] = products->pixels[i * n + i] > 0 ? 1 / sqrt((double)products->pixels[i * n + i]) : 0;
  g_autofree double *factor = g_new(double, n *n);
  int status = 1;
  for (guint attempt = 0; status > 0 && attempt < 6; attempt++) {
    const double shift = 1e-7 * (1U << (3 * attempt));
    for (gsize i = 0; i < n; i++)
      for (gsize j = 0; j < n; j++)
        factor[i * n + j] = products->pixels[i * n + j] * scales[i] * scales[j] + (i == j) * shift;
    status = LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'L', (int)n, factor, (int)n);
  }
  if (!esp_lapack_check(status, "dpotrf", error) ||
      !esp_lapack_check(LAPACKE_dtrtri(LAPACK_COL_MAJOR, 'L', 'N', (int)n, factor, (int)n),
                        "dtrtri", error))
    return NULL;
  EspImage *straightener = esp_image_new(n, n, 1);
  for (gsize i = 0; i < n; i++)
    for (gsize j = 0; j <= i; j++)
      straightener->pixels[i * n + j] = (float)(factor[j * n + i] * scales[j]);
  return straightener;
}

static const EspStep *straighten(EspAlgebra *algebra, const EspStep *rows, GError **error) {
  g_autoptr(EspImage) products =
      esp_algebra_get(algebra, esp_algebra_dot(algebra, rows, rows), error);
  g_autoptr(EspImage) straightener = products != NULL ? find_straightener(products, error) : NULL;
  return straightener != NULL
             ? esp_algebra_multiply(algebra, esp_algebra_put(algebra, straightener), rows)
             : NULL;
}

/* Orthonormal rows that nearly span the `size` leading eigenvectors. */
static const EspStep *iterate(EspAlgebra *algebra, const EspStep *matrix, guint size,
                              GError **error) {
  g_autoptr(EspImage) start = esp_image_new(matrix->shape->max_width, size, 1);
  EspRandom random = {1};
  for (gsize i = 0; i < esp_image_area(start); i++)
    start->pixels[i] = (float)(esp_random_unit(&random) - 0.5);
  const EspStep *basis = esp_algebra_put(algebra, start);
  for (guint i = 0; basis != NULL && i < ITERATIONS; i++)
    basis = straighten(algebra, esp_algebra_multiply(algebra, basis, matrix), error);
  return basis != NULL ? straighten(algebra, basis, error) : NULL;
}

static EspImage *solve_reduced(EspAlgebra *algebra, const EspStep *matrix, guint size, guint count,
                               double *values, GError **error) {
  const EspStep *basis = iterate(algebra, matrix, size, error);
  if (basis == NULL)
    return NULL;
  const EspStep *reduced =
      esp_algebra_dot(algebra, esp_algebra_multiply(algebra, basis, matrix), basis);
  g_autoptr(EspImage) turn = solve_directly(algebra, reduced, count, values, error);
  if (turn == NULL)
    return NULL;
  return esp_algebra_get(
      algebra, esp_algebra_multiply(algebra, esp_algebra_put(algebra, turn), basis), error);
}

EspImage *esp_eigen_solve(EspAlgebra *algebra, const EspStep *matrix, guint count, double *values,
                          GError **error) {
  const guint size = count * 3 / 2 + 16;
  memset(values, 0, count * sizeof *values);
  EspImage *vectors = matrix->shape->max_width <= MAX(LARGEST_DIRECT, size * 3 / 2)
                          ? solve_directly(algebra, matrix, count, values, error)
                          : solve_reduced(algebra, matrix, size, count, values, error);
  for (guint k = 0; vectors != NULL && k < count; k++) {
    float *row = esp_matrix_row(vectors, k);
    float peak = 0;
    for (guint i = 0; i < vectors->width; i++)
      peak = fabsf(row[i]) > fabsf(peak) ? row[i] : peak;
    for (guint i = 0; peak < 0 && i < vectors->width; i++)
      row[i] = -row[i];
  }
  return vectors;
}
