/* COLMAP's text model. Its pixel centres are at halves, and ours at whole numbers. */
#include <glib/gi18n-lib.h>

#include "geometry/calibration.h"
#include "order.h"

#define CAMERA_HEAD 4 /* id, model, width, height */
#define MAX_PARAMETERS 8
#define IMAGE_FIELDS 10 /* id, quaternion, translation, camera, name */
#define POINT_HEAD 8    /* id, position, colour, error */
#define LEAST_POINTS 8
#define STRAY_SHARE 0.02 /* of the points, at each end of an axis */
#define MARGIN 0.1       /* of the box, on each side */

/* The parameters are the focal lengths, the centre, and the start of k1, k2, p1, p2. */
typedef struct {
  const char *name;
  guint focal_lengths;
  guint coefficients;
} Model;

static const Model models[] = {
    {"SIMPLE_PINHOLE", 1, 0}, {"PINHOLE", 2, 0}, {"SIMPLE_RADIAL", 1, 1},
    {"RADIAL", 1, 2},         {"OPENCV", 2, 4},
};

static gboolean is_number(const EspFields *fields, guint index) {
  double value = 0;
  return esp_fields_to_number(esp_fields_get(fields, index), &value);
}

gboolean esp_colmap_recognise(GBytes *text) {
  g_auto(EspFields) fields;
  esp_fields_init(&fields, text);
  return esp_fields_next(&fields) && fields.words->len >= CAMERA_HEAD && is_number(&fields, 0) &&
         strchr(esp_fields_get(&fields, 1), '.') == NULL && !is_number(&fields, 1);
}

static gboolean read_camera(GHashTable *cameras, const EspFields *fields, GError **error) {
  if (fields->words->len < CAMERA_HEAD)
    return esp_fields_fail(fields, error,
                           _("a camera is an id, a model, a width, a height and parameters"));
  const Model *model = NULL;
  for (guint i = 0; i < G_N_ELEMENTS(models); i++)
    if (g_ascii_strcasecmp(models[i].name, esp_fields_get(fields, 1)) == 0)
      model = &models[i];
  if (model == NULL)
    return esp_fields_fail(fields, error,
                           _("the camera model %.40s is not supported. Run “colmap "
                             "image_undistorter”, and then “colmap "
                             "model_converter --output_type TXT” on the model that it writes"),
                           esp_fields_get(fields, 1));
  const guint count = model->focal_lengths + 2 + model->coefficients;
  if (fields->words->len != CAMERA_HEAD + count)
    return esp_fields_fail(fields, error,
                           g_dngettext(GETTEXT_PACKAGE, "%s has %u parameter, not %u",
                                       "%s has %u parameters, not %u", count),
                           model->name, count, fields->words->len - CAMERA_HEAD);
  EspShot shot = {0};
  guint id = 0;
  double v[MAX_PARAMETERS] = {0};
  if (!esp_fields_read_whole(fields, 0, &id, error) ||
      !esp_fields_read_whole(fields, 2, &shot.width, error) ||
      !esp_fields_read_whole(fields, 3, &shot.height, error) ||
      !esp_fields_read_numbers(fields, CAMERA_HEAD, count, v, error))
    return FALSE;
  const double *rest = v + model->focal_lengths;
  if (shot.width == 0 || shot.height == 0 || v[0] <= 0 || rest[-1] <= 0)
    return esp_fields_fail(fields, error, _("the size and the focal length must be positive"));
  if (g_hash_table_contains(cameras, GUINT_TO_POINTER(id)))
    return esp_fields_fail(fields, error, _("there is a camera %u already"), id);
  shot.camera.intrinsics =
      (EspMat){{{v[0], 0, rest[0] - 0.5}, {0, rest[-1], rest[1] - 0.5}, {0, 0, 1}}};
  shot.distortion = (EspDistortion){rest[2], rest[3], rest[4], rest[5]};
  g_hash_table_insert(cameras, GUINT_TO_POINTER(id), g_memdup2(&shot, sizeof shot));
  return TRUE;
}

GHashTable *esp_colmap_parse_cameras(GBytes *text, GError **error) {
  g_auto(EspFields) fields;
  esp_fields_init(&fields, text);
  g_autoptr(GHashTable) cameras = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  while (esp_fields_next(&fields))
    if (!read_camera(cameras, &fields, error))
      return NULL;
  return g_steal_pointer(&cameras);
}

static gboolean read_image(GArray *shots, GHashTable *cameras, const EspFields *fields,
                           GError **error) {
  if (fields->words->len < IMAGE_FIELDS)
    return esp_fields_fail(
        fields, error,
        _("an image is an id, QW QX QY QZ, TX TY TZ, a camera’s id and a name, 10 "
          "fields in all, but this has %u"),
        fields->words->len);
  guint id = 0;
  double v[7];
  if (!esp_fields_read_whole(fields, 0, &id, error) ||
      !esp_fields_read_numbers(fields, 1, G_N_ELEMENTS(v), v, error) ||
      !esp_fields_read_whole(fields, IMAGE_FIELDS - 2, &id, error))
    return FALSE;
  const EspShot *camera = g_hash_table_lookup(cameras, GUINT_TO_POINTER(id));
  if (camera == NULL)
    return esp_fields_fail(fields, error, _("there is no camera %u in cameras.txt"), id);
  const EspVec axis = {v[1], v[2], v[3]};
  const double length = hypot(v[0], esp_vec_length(axis));
  if (fabs(length - 1) > 0.1)
    return esp_fields_fail(fields, error, _("the quaternion has length %g, not 1"), length);
  EspShot shot = *camera;
  shot.name = esp_fields_join(fields, IMAGE_FIELDS - 1, fields->words->len - 1);
  shot.camera.rotation = esp_mat_of_quaternion(v[0], axis);
  shot.camera.translation = (EspVec){v[4], v[5], v[6]};
  return esp_shots_add(shots, shot, fields, error);
}

static int compare_shots(gconstpointer a, gconstpointer b) {
  return strcmp(((const EspShot *)a)->name, ((const EspShot *)b)->name);
}

GArray *esp_colmap_parse_images(GBytes *text, GHashTable *cameras, GError **error) {
  g_auto(EspFields) fields;
  esp_fields_init(&fields, text);
  g_autoptr(GArray) shots = esp_shots_new();
  guint image_line = 0;
  while (esp_fields_next(&fields)) {
    /* An image is followed by a line of its keypoints, triples of numbers. That may be empty, and
     * scripts leave it out. */
    const guint count = fields.words->len;
    const gboolean keypoints = shots->len > 0 && fields.line == image_line + 1 && count % 3 == 0 &&
                               is_number(&fields, count - 1);
    if (!keypoints && !read_image(shots, cameras, &fields, error))
      return NULL;
    image_line = keypoints ? image_line : fields.line;
  }
  g_array_sort(shots, compare_shots);
  return esp_shots_check_count(shots, error) ? g_steal_pointer(&shots) : NULL;
}

/* The range of one coordinate of `points`, without the strays. */
static void find_range(const GArray *points, guint axis, double *low, double *high) {
  g_autofree double *values = g_new(double, points->len);
  for (gsize i = 0; i < points->len; i++)
    values[i] = ((const double *)(gconstpointer)points->data)[3 * i + axis];
  qsort(values, points->len, sizeof *values, esp_compare_doubles);
  const guint strays = (guint)(STRAY_SHARE * points->len);
  *low = values[strays];
  *high = values[points->len - 1 - strays];
}

/* Adds the margins, which also give a flat scene some depth, and rounds to numbers that a person
 * can edit. */
static void widen(double *low, double *high, double diagonal) {
  const double margin = MARGIN * MAX(*high - *low, diagonal / 4);
  const double scale = pow(10, 2 - floor(log10(diagonal)));
  *low = floor((*low - margin) * scale) / scale;
  *high = ceil((*high + margin) * scale) / scale;
}

gboolean esp_colmap_parse_bounds(GBytes *text, EspBounds *bounds, gboolean *found, GError **error) {
  g_auto(EspFields) fields;
  esp_fields_init(&fields, text);
  g_autoptr(GArray) points = g_array_new(FALSE, FALSE, 3 * sizeof(double));
  *found = FALSE;
  while (esp_fields_next(&fields)) {
    double position[3];
    if (fields.words->len < POINT_HEAD)
      return esp_fields_fail(&fields, error,
                             _("a point is an id, X Y Z, R G B, an error and a track"));
    if (!esp_fields_read_numbers(&fields, 1, 3, position, error))
      return FALSE;
    g_array_append_vals(points, position, 1);
  }
  if (points->len < LEAST_POINTS)
    return TRUE;
  EspBounds box;
  find_range(points, 0, &box.low.x, &box.high.x);
  find_range(points, 1, &box.low.y, &box.high.y);
  find_range(points, 2, &box.low.z, &box.high.z);
  const double diagonal = esp_vec_distance(box.high, box.low);
  if (diagonal <= G_MINFLOAT + 1e-9 * esp_vec_length(box.high))
    return TRUE;
  widen(&box.low.x, &box.high.x, diagonal);
  widen(&box.low.y, &box.high.y, diagonal);
  widen(&box.low.z, &box.high.z, diagonal);
  *bounds = box;
  *found = TRUE;
  return TRUE;
}
