/* Matrix arithmetic on the device. On the host a matrix is a one-channel image, and on the device a
 * step; nothing is computed until a result is asked for. */
#pragma once

#include "graph/plan.h"
#include "graph/runner.h"

/* Owns the steps that are made with it. */
typedef struct EspAlgebra EspAlgebra;

EspAlgebra *esp_algebra_new(EspRunner *runner, GCancellable *cancellable);
void esp_algebra_free(EspAlgebra *algebra);

const EspStep *esp_algebra_put(EspAlgebra *algebra, EspImage *matrix);
EspImage *esp_algebra_get(EspAlgebra *algebra, const EspStep *matrix, GError **error);

const EspStep *esp_algebra_transpose(EspAlgebra *algebra, const EspStep *matrix);
const EspStep *esp_algebra_multiply(EspAlgebra *algebra, const EspStep *left, const EspStep *right);

/* The product of each row of `left` with each row of `right`; and their squared distances. */
const EspStep *esp_algebra_dot(EspAlgebra *algebra, const EspStep *left, const EspStep *right);
const EspStep *esp_algebra_distances(EspAlgebra *algebra, const EspStep *left,
                                     const EspStep *right);

/* The mean of the rows; and each row less the one row of `mean`. */
const EspStep *esp_algebra_mean(EspAlgebra *algebra, const EspStep *matrix);
const EspStep *esp_algebra_centre(EspAlgebra *algebra, const EspStep *matrix, const EspStep *mean);

/* A column with each row's sum of squares. */
const EspStep *esp_algebra_energies(EspAlgebra *algebra, const EspStep *matrix);

static inline float *esp_matrix_row(const EspImage *matrix, guint row) {
  return matrix->pixels + (gsize)row * matrix->width;
}

/* A matrix of the rows whose indices `rows`, an array of guint that is not empty, lists. */
EspImage *esp_matrix_pick(const EspImage *matrix, const GArray *rows);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspAlgebra, esp_algebra_free)
