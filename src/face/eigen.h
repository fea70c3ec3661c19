/* The largest eigenvalues of a symmetric matrix that has no negative ones. */
#pragma once

#include "face/algebra.h"

/* Sets `count` values, the largest first, and returns a unit row for each, whose entry of the
 * greatest size is positive. A small matrix is solved by LAPACK. A large one is first reduced, on
 * the device, by subspace iteration; the last of its values are then a little low. */
EspImage *esp_eigen_solve(EspAlgebra *algebra, const EspStep *matrix, guint count, double *values,
                          GError **error);

/* Turns the status of a LAPACK routine into an error. */
gboolean esp_lapack_check(int status, const char *routine, GError **error);
