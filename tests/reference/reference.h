/* Every operator once more, in plain C and double precision, written from its help text. Slow and
 * obvious on purpose: tests/ops/test-operators.c holds the kernels to these. */
#pragma once

#include "graph/param.h"

/* One channel, a number as 1×1, or a table. Where the operator's definition, or the rounding of
 * floats, leaves a result open, `slack` says by how much it may differ from the value. */
typedef struct {
  int width;
  int height;
  double *values;
  double *slack;
  gboolean objects; /* the values number objects */
  int count;        /* of those */
} EspPlane;

/* NOLINTBEGIN(bugprone-macro-parentheses): `x` and `y` are names to declare. */
#define ESP_FOR_EACH_PIXEL(plane, x, y)                                                            \
  for (int y = 0; (y) < (plane)->height; (y)++)                                                    \
    for (int x = 0; (x) < (plane)->width; (x)++)
/* NOLINTEND(bugprone-macro-parentheses) */

EspPlane *esp_plane_new(int width, int height);
EspPlane *esp_plane_new_like(const EspPlane *plane);
EspPlane *esp_plane_new_number(double value, double slack);
void esp_plane_free(EspPlane *plane);

static inline int esp_plane_area(const EspPlane *plane) {
  return plane->width * plane->height;
}

/* Beyond the borders, the edge pixels repeat. */
static inline double esp_plane_get(const EspPlane *plane, int x, int y) {
  return plane
      ->values[CLAMP(y, 0, plane->height - 1) * plane->width + CLAMP(x, 0, plane->width - 1)];
}

/* Building blocks that several families use. */
EspPlane *esp_plane_combine(const EspPlane *a, double (*function)(double, double),
                            const EspPlane *b);
EspPlane *esp_plane_smooth(const EspPlane *plane, int radius, double sigma);
double esp_reference_subtract(double a, double b);
double esp_reference_multiply(double a, double b);
int esp_reference_compare(const void *a, const void *b);

/* What divisors, deviations and logarithms treat as zero. */
#define ESP_NEGLIGIBLE 1e-6

typedef struct {
  const GPtrArray *channels; /* of EspPlane: all of the first input */
  const EspPlane *a;         /* the channel to work on, or the luma */
  const EspPlane *b;         /* of the second input, or NULL */
  const EspPlane *c;         /* of the third */
  const EspParamValue *values;
  GPtrArray *const *outputs; /* of EspPlane, for each port; the reference adds its channels, or none
                                to refuse the input */
} EspReferenceCall;

static inline void esp_reference_give(const EspReferenceCall *call, guint port, EspPlane *plane) {
  g_ptr_array_add(call->outputs[port], plane);
}

typedef struct {
  const char *id;
  double tolerance; /* for rounding: this times 1 + |value|, beside the slack; 0 for exact */
  void (*compute)(const EspReferenceCall *call);
  /* Or, for one pixel at a time: `b` is the second input, or else the first parameter. */
  double (*point)(double a, double b);
} EspReference;

/* Each ends with a NULL id. */
extern const EspReference esp_point_references[];
extern const EspReference esp_filter_references[];
extern const EspReference esp_global_references[];
extern const EspReference esp_geometry_references[];
extern const EspReference esp_disparity_references[];
extern const EspReference esp_colour_references[];
extern const EspReference esp_enhance_references[];
extern const EspReference esp_object_references[];
extern const EspReference esp_flow_references[];
extern const EspReference esp_binarise_references[];
extern const EspReference esp_singular_references[];
extern const EspReference esp_ridge_references[];
extern const EspReference esp_minutiae_references[];
extern const EspReference esp_edge_references[];
extern const EspReference esp_face_references[];
extern const EspReference esp_wavelet_references[];
extern const EspReference esp_plane_references[];

const EspReference *esp_reference_find(const char *id);

/* Adds the channels of each of the operator's outputs to `outputs`. Unwired inputs are NULL. */
void esp_reference_run(const EspOperator *op, const EspParamValue *values,
                       const GPtrArray *const *inputs, GPtrArray *const *outputs);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspPlane, esp_plane_free)
