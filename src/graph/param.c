#include "graph/param.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "errors.h"
#include "image/image.h"
#include "text.h"

#define MAX_TEXT_BYTES 100

EspCurve *esp_curve_new(guint points, guint channels) {
  EspCurve *curve =
      g_atomic_rc_box_alloc0(sizeof(EspCurve) + sizeof(float) * points * (channels + 1));
  curve->points = points;
  curve->channels = channels;
  return curve;
}

EspCurve *esp_curve_ref(EspCurve *curve) {
  return g_atomic_rc_box_acquire(curve);
}

void esp_curve_unref(EspCurve *curve) {
  g_atomic_rc_box_release(curve);
}

EspParamValue esp_param_default(const EspParam *param) {
  EspParamValue value = {.number = param->initial};
  if (param->initial_text != NULL && !esp_param_from_text(param, param->initial_text, &value, NULL))
    g_error("The default of “%s” is not legal", param->id);
  return value;
}

EspParamValue esp_param_value_copy(const EspParamValue *value) {
  return (EspParamValue){value->number, value->curve != NULL ? esp_curve_ref(value->curve) : NULL,
                         g_strdup(value->text)};
}

void esp_param_value_clear(EspParamValue *value) {
  g_clear_pointer(&value->curve, esp_curve_unref);
  g_clear_pointer(&value->text, g_free);
}

static gboolean check_number(const EspParam *param, float number, GError **error) {
  const gboolean size = param->type == ESP_PARAM_SIZE;
  if (number >= param->legal.minimum && number <= param->legal.maximum &&
      (!size || number == 0 || fmodf(number, 2) == 1))
    return TRUE;
  g_autofree char *given = esp_text_from_float(number);
  g_autofree char *minimum = esp_text_from_float(MAX(param->legal.minimum, size ? 1 : -G_MAXFLOAT));
  g_autofree char *maximum = esp_text_from_float(param->legal.maximum);
  g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
              size ? _("“%s” must be an odd whole number from %s to %s, not %s")
                   : _("“%s” must be from %s to %s, not %s"),
              param->id, minimum, maximum, given);
  return FALSE;
}

static gboolean check_integer(const EspParam *param, float number, GError **error) {
  if (number >= param->legal.minimum && number <= param->legal.maximum && number == floorf(number))
    return TRUE;
  g_autofree char *given = esp_text_from_float(number);
  g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
              _("“%s” must be a whole number from %d to %d, not %s"), param->id,
              (int)param->legal.minimum, (int)param->legal.maximum, given);
  return FALSE;
}

static gboolean refuse_choice(const EspParam *param, const char *given, GError **error) {
  g_autoptr(GString) list = g_string_new(NULL);
  for (const EspChoice *choice = param->choices; choice->id != NULL; choice++)
    g_string_append_printf(list, "%s%s", list->len > 0 ? ", " : "", choice->id);
  g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE, _("“%s” must be one of %s, not “%s”"), param->id,
              list->str, given);
  return FALSE;
}

static gboolean check_choice(const EspParam *param, float number, GError **error) {
  for (guint i = 0; param->choices[i].id != NULL; i++)
    if (number == (float)i)
      return TRUE;
  g_autofree char *given = esp_text_from_float(number);
  return refuse_choice(param, given, error);
}

static gboolean check_curve(const EspParam *param, const EspCurve *curve, GError **error) {
  if (curve == NULL || curve->points < 1 || curve->points > ESP_MAX_CURVE_POINTS ||
      curve->channels < 1 || curve->channels > ESP_MAX_CHANNELS) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                _("“%s” needs 1 to %d points, each an x and 1 to %d values of y"), param->id,
                ESP_MAX_CURVE_POINTS, ESP_MAX_CHANNELS);
    return FALSE;
  }
  for (guint p = 0; p < curve->points; p++) {
    const float *point = curve->values + esp_curve_index(curve, p);
    gboolean legal = p == 0 || point[0] > curve->values[esp_curve_index(curve, p - 1)];
    for (guint c = 0; c <= curve->channels; c++)
      legal = legal && isfinite(point[c]);
    if (!legal) {
      g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                  _("Point %u of “%s” must be finite, with a larger x than the one before"), p + 1,
                  param->id);
      return FALSE;
    }
  }
  return TRUE;
}

/* A text may become a file's name. */
static gboolean check_text(const EspParam *param, const char *text, GError **error) {
  gboolean legal = text != NULL && text[0] != '\0' && text[0] != '.' &&
                   strlen(text) <= MAX_TEXT_BYTES && g_utf8_validate(text, -1, NULL);
  for (const char *c = text; legal && *c != '\0'; c++)
    legal = *c != '/' && *c != '\\' && !g_ascii_iscntrl(*c);
  if (!legal)
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                _("“%s” must be a short name that has no slash and does not start with a dot"),
                param->id);
  return legal;
}

/* Adds a row to `matrix`, if it can be read and is as long as those before it. */
static gboolean parse_row(char *text, EspMatrix *matrix) {
  g_auto(GStrv) numbers = g_regex_split_simple("\\s*,\\s*|\\s+", g_strstrip(text), 0, 0);
  const guint count = g_strv_length(numbers);
  if (count > ESP_MAX_MATRIX_SIDE || matrix->height == ESP_MAX_MATRIX_SIDE ||
      (matrix->height > 0 && count != matrix->width))
    return FALSE;
  for (guint i = 0; i < count; i++)
    if (!esp_text_to_float(numbers[i], &matrix->values[matrix->height * count + i]))
      return FALSE;
  matrix->width = count;
  matrix->height++;
  return TRUE;
}

gboolean esp_matrix_parse(const char *text, EspMatrix *matrix, GError **error) {
  g_autofree char *valid = g_utf8_make_valid(text != NULL ? text : "", -1);
  g_auto(GStrv) rows = g_strsplit(valid, ";", ESP_MAX_MATRIX_SIDE + 1);
  matrix->width = 0;
  matrix->height = 0;
  for (guint r = 0; rows[r] != NULL; r++) {
    if (!parse_row(rows[r], matrix)) {
      g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                  _("Row %u of the matrix cannot be read: write up to %d rows of up to %d numbers, "
                    "as many in each, like 1,2,1;0,0,0;-1,-2,-1"),
                  r + 1, ESP_MAX_MATRIX_SIDE, ESP_MAX_MATRIX_SIDE);
      return FALSE;
    }
  }
  if (matrix->width % 2 == 1 && matrix->height % 2 == 1)
    return TRUE;
  g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
              _("The matrix is %u×%u; to have a centre, it needs an odd width and height"),
              matrix->width, matrix->height);
  return FALSE;
}

gboolean esp_param_check(const EspParam *param, const EspParamValue *value, GError **error) {
  switch (param->type) {
  case ESP_PARAM_CHOICE:
    return check_choice(param, value->number, error);
  case ESP_PARAM_CURVE:
    return check_curve(param, value->curve, error);
  case ESP_PARAM_TEXT:
    return check_text(param, value->text, error);
  case ESP_PARAM_INTEGER:
    return check_integer(param, value->number, error);
  case ESP_PARAM_MATRIX:
    return esp_matrix_parse(value->text, &(EspMatrix){0}, error);
  default:
    return check_number(param, value->number, error);
  }
}

static char *curve_to_text(const EspCurve *curve) {
  GString *text = g_string_new(NULL);
  for (gsize i = 0; i < esp_curve_index(curve, curve->points); i++) {
    g_autofree char *number = esp_text_from_float(curve->values[i]);
    if (i > 0)
      g_string_append_c(text, i % (curve->channels + 1) == 0 ? ',' : ':');
    g_string_append(text, number);
  }
  return g_string_free(text, FALSE);
}

char *esp_param_to_text(const EspParam *param, const EspParamValue *value) {
  switch (param->type) {
  case ESP_PARAM_CHOICE:
    return g_strdup(param->choices[(guint)value->number].id);
  case ESP_PARAM_CURVE:
    return curve_to_text(value->curve);
  case ESP_PARAM_TEXT:
  case ESP_PARAM_MATRIX:
    return g_strdup(value->text);
  default:
    return esp_text_from_float(value->number);
  }
}

static gboolean parse_curve(const EspParam *param, const char *text, EspParamValue *value,
                            GError **error) {
  g_auto(GStrv) points = g_strsplit(text, ",", ESP_MAX_CURVE_POINTS + 1);
  for (guint p = 0; points[p] != NULL; p++) {
    g_auto(GStrv) numbers = g_strsplit(points[p], ":", ESP_MAX_CHANNELS + 2);
    const guint count = g_strv_length(numbers);
    if (p == 0)
      value->curve = esp_curve_new(g_strv_length(points), MAX(count, 2) - 1);
    float *point = value->curve->values + esp_curve_index(value->curve, p);
    gboolean legal = count == value->curve->channels + 1;
    for (guint i = 0; legal && i < count; i++)
      legal = esp_text_to_float(g_strstrip(numbers[i]), &point[i]);
    if (!legal) {
      g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                  _("Point %u of “%s” cannot be read: write points as x:y, with commas between "
                    "them and as many values of y in each"),
                  p + 1, param->id);
      return FALSE;
    }
  }
  return TRUE;
}

static gboolean parse(const EspParam *param, const char *text, EspParamValue *value,
                      GError **error) {
  switch (param->type) {
  case ESP_PARAM_CHOICE:
    for (guint i = 0; param->choices[i].id != NULL; i++) {
      value->number = (float)i;
      if (g_ascii_strcasecmp(param->choices[i].id, text) == 0)
        return TRUE;
    }
    return refuse_choice(param, text, error);
  case ESP_PARAM_CURVE:
    return parse_curve(param, text, value, error);
  case ESP_PARAM_TEXT:
  case ESP_PARAM_MATRIX:
    value->text = g_strdup(text);
    return TRUE;
  default:
    if (esp_text_to_float(text, &value->number))
      return TRUE;
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                _("“%s” must be a number, written with a decimal point, not “%s”"), param->id,
                text);
    return FALSE;
  }
}

gboolean esp_param_from_text(const EspParam *param, const char *text, EspParamValue *value,
                             GError **error) {
  g_auto(EspParamValue) parsed = {0};
  if (!parse(param, text, &parsed, error) || !esp_param_check(param, &parsed, error))
    return FALSE;
  *value = esp_param_value_copy(&parsed);
  return TRUE;
}
