#include "geometry/calibration.h"

#include <glib/gi18n-lib.h>

#include "errors.h"

#define MIDDLEBURY_NUMBERS 21
#define ROTATION_TOLERANCE 0.01 /* lets a rotation of three decimals pass */
#define LEAST_FOCAL_LENGTH 2.0  /* in pixels; a lower one is surely in another unit */

static void clear_shot(gpointer data) {
  g_free(((EspShot *)data)->name);
}

GArray *esp_shots_new(void) {
  GArray *shots = g_array_new(FALSE, FALSE, sizeof(EspShot));
  g_array_set_clear_func(shots, clear_shot);
  return shots;
}

static gboolean normalise_intrinsics(EspMat *intrinsics, const EspFields *fields, GError **error) {
  EspVec *k = intrinsics->rows;
  const double scale = 1 / k[2].z;
  for (int i = 0; i < 3; i++)
    k[i] = esp_vec_scale(k[i], scale);
  const double noise = 1e-9;
  if (!(fabs(k[2].x) + fabs(k[2].y) < noise && fabs(k[1].x) <= noise * fabs(k[1].y) &&
        esp_vec_length(k[0]) + esp_vec_length(k[1]) < G_MAXFLOAT))
    return esp_fields_fail(fields, error, _("K is not of the form fx s cx 0 fy cy 0 0 1"));
  if (MIN(k[0].x, k[1].y) < LEAST_FOCAL_LENGTH)
    return esp_fields_fail(fields, error,
                           _("the focal length is %g, but it must be positive and in pixels"),
                           MIN(k[0].x, k[1].y));
  k[1].x = 0;
  k[2] = (EspVec){0, 0, 1};
  return TRUE;
}

static double measure_skewness(EspMat m) {
  const EspMat product = esp_mat_multiply(m, esp_mat_transpose(m));
  double sum = 0;
  for (int i = 0; i < 3; i++)
    sum += esp_vec_distance(product.rows[i], ESP_IDENTITY.rows[i]);
  return sum;
}

static gboolean normalise_rotation(EspMat *rotation, const EspFields *fields, GError **error) {
  if (!(measure_skewness(*rotation) <= ROTATION_TOLERANCE))
    return esp_fields_fail(fields, error,
                           _("R is not a rotation: its rows need length 1 and right angles"));
  if (esp_mat_determinant(*rotation) < 0)
    return esp_fields_fail(fields, error, _("R is a reflection, not a rotation"));
  /* The mean with its inverse transpose converges on the nearest rotation. */
  for (int round = 0; round < 4 && measure_skewness(*rotation) > 1e-12; round++) {
    const EspMat other = esp_mat_transpose(esp_mat_invert(*rotation));
    for (int i = 0; i < 3; i++)
      rotation->rows[i] = esp_vec_scale(esp_vec_add(rotation->rows[i], other.rows[i]), 0.5);
  }
  return TRUE;
}

gboolean esp_shots_add(GArray *shots, EspShot shot, const EspFields *fields, GError **error) {
  g_autofree char *name = g_strdelimit(shot.name, "\\", '/'); /* as written on Windows */
  if (shots->len == ESP_MAX_VIEWS)
    return esp_fields_fail(fields, error,
                           g_dngettext(GETTEXT_PACKAGE, "there is more than %u view",
                                       "there are more than %u views", ESP_MAX_VIEWS),
                           ESP_MAX_VIEWS);
  for (guint i = 0; i < shots->len; i++) {
    const EspShot *other = &g_array_index(shots, EspShot, i);
    if (g_str_equal(other->name, name))
      return esp_fields_fail(fields, error, _("“%s” has a camera already, on line %u"), name,
                             other->line);
  }
  if (!normalise_intrinsics(&shot.camera.intrinsics, fields, error) ||
      !normalise_rotation(&shot.camera.rotation, fields, error))
    return FALSE;
  shot.name = g_steal_pointer(&name);
  shot.line = fields->line;
  g_array_append_val(shots, shot);
  return TRUE;
}

gboolean esp_shots_check_count(const GArray *shots, GError **error) {
  if (shots->len < 2)
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                _("Stereo needs at least two views, and the file has %u"), shots->len);
  return shots->len >= 2;
}

static EspMat read_matrix(const double *v) {
  return (EspMat){{{v[0], v[1], v[2]}, {v[3], v[4], v[5]}, {v[6], v[7], v[8]}}};
}

static gboolean read_middlebury_line(GArray *shots, const EspFields *fields, GError **error) {
  const guint count = fields->words->len;
  double v[MIDDLEBURY_NUMBERS];
  /* A name may have blanks, but if its last word is a number, the line has one too many. */
  if (count <= MIDDLEBURY_NUMBERS ||
      (count > MIDDLEBURY_NUMBERS + 1 &&
       esp_fields_to_number(esp_fields_get(fields, count - MIDDLEBURY_NUMBERS - 1), v)))
    return esp_fields_fail(
        fields, error,
        _("a Middlebury camera is a photo’s name and the 21 numbers of K, R and t "
          "between blanks, 22 fields in all, but this has %u"),
        count);
  if (!esp_fields_read_numbers(fields, count - MIDDLEBURY_NUMBERS, MIDDLEBURY_NUMBERS, v, error))
    return FALSE;
  const EspShot shot = {.name = esp_fields_join(fields, 0, count - MIDDLEBURY_NUMBERS - 1),
                        .camera = {read_matrix(v), read_matrix(v + 9), {v[18], v[19], v[20]}}};
  return esp_shots_add(shots, shot, fields, error);
}

GArray *esp_middlebury_parse(GBytes *text, GError **error) {
  g_auto(EspFields) fields;
  esp_fields_init(&fields, text);
  g_autoptr(GArray) shots = esp_shots_new();
  gboolean more = esp_fields_next(&fields);
  guint promised = 0;
  const gboolean counted =
      fields.words->len == 1 && esp_fields_read_whole(&fields, 0, &promised, NULL);
  if (counted)
    more = esp_fields_next(&fields);
  for (; more; more = esp_fields_next(&fields))
    if (!read_middlebury_line(shots, &fields, error))
      return NULL;
  if (counted && promised != shots->len) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_FORMAT,
                _("The count of views at the top is %u, but the file has %u"), promised,
                shots->len);
    return NULL;
  }
  return esp_shots_check_count(shots, error) ? g_steal_pointer(&shots) : NULL;
}
