/* The value of a parameter, its checks, and its form as text. */
#pragma once

#include "graph/operator.h"

#define ESP_MAX_CURVE_POINTS 256
#define ESP_MAX_MATRIX_SIDE 31

/* A piecewise linear function, level beyond its ends, with one y for each channel of the result.
 * Reference-counted, and constant once filled. */
typedef struct {
  guint points;
  guint channels;
  float values[]; /* for each point x, then its y's; x rises from point to point */
} EspCurve;

EspCurve *esp_curve_new(guint points, guint channels);
EspCurve *esp_curve_ref(EspCurve *curve);
void esp_curve_unref(EspCurve *curve);

/* The index in `values` of a point's x. */
static inline gsize esp_curve_index(const EspCurve *curve, guint point) {
  return (gsize)point * (curve->channels + 1);
}

/* Both sides are odd. */
typedef struct {
  guint width;
  guint height;
  float values[ESP_MAX_MATRIX_SIDE * ESP_MAX_MATRIX_SIDE]; /* one row after another */
} EspMatrix;

/* Reads rows that semicolons part, of numbers that commas or spaces part. */
gboolean esp_matrix_parse(const char *text, EspMatrix *matrix, GError **error);

/* Owns its curve and its text. Only the member that suits the parameter's type is set. */
struct EspParamValue {
  float number; /* a float, a size, an integer, or the index of a choice */
  EspCurve *curve;
  char *text; /* also a matrix */
};

EspParamValue esp_param_default(const EspParam *param);
EspParamValue esp_param_value_copy(const EspParamValue *value);
void esp_param_value_clear(EspParamValue *value);

/* Whether `value` is legal. The error names the parameter and what it allows. */
gboolean esp_param_check(const EspParam *param, const EspParamValue *value, GError **error);

/* As typed on the command line: "2.5", "disc", or for a curve "0:0,0.5:0.8,1:1". Parsing also
 * checks, and sets `value` only on success. */
char *esp_param_to_text(const EspParam *param, const EspParamValue *value);
gboolean esp_param_from_text(const EspParam *param, const char *text, EspParamValue *value,
                             GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspCurve, esp_curve_unref)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspParamValue, esp_param_value_clear)
