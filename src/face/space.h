/* Principal component analysis. */
#pragma once

#include "face/algebra.h"

/* The principal components of some rows of numbers. Matrices are one-channel images. */
typedef struct {
  EspImage *mean;      /* one row */
  EspImage *axes;      /* a unit row for each component, or one row of zeros if there is none */
  EspImage *variances; /* one row: along each axis */
  guint count;         /* of components */
  double total;        /* the variance in all directions */
} EspSpace;

/* Finds up to `most` components; fewer if the rows vary in fewer directions. */
gboolean esp_space_fit(EspAlgebra *algebra, EspImage *rows, guint most, EspSpace *space,
                       GError **error);
EspSpace esp_space_copy(const EspSpace *space);
void esp_space_clear(EspSpace *space);

/* Where rows lie in a space. */
typedef struct {
  EspImage *coordinates; /* a row for each, with a column for each axis */
  EspImage *energies;    /* one column: the squared distance from the mean */
} EspProjection;

gboolean esp_space_project(EspAlgebra *algebra, const EspSpace *space, EspImage *rows,
                           EspProjection *projection, GError **error);
void esp_projection_clear(EspProjection *projection);

/* The distance of a row from the span of the first `components`. */
double esp_projection_get_rest(const EspProjection *projection, guint row, guint components);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspSpace, esp_space_clear)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspProjection, esp_projection_clear)
