/* What the cameras' poses say about the scene. */
#include "geometry/views.h"

#define FAR_BASELINES 5.0 /* the distance that is assumed before cameras that do not converge */
#define LEAST_CONVERGENCE 1e-3

static EspVec find_mean_axis(const EspViews *views, guint row) {
  EspVec sum = {0};
  for (guint i = 0; i < views->views->len; i++)
    sum = esp_vec_add(sum, esp_views_get(views, i)->camera.rotation.rows[row]);
  return esp_vec_scale(sum, 1.0 / views->views->len);
}

/* Those of cameras that are upside down are turned over first. */
static EspVec find_common_axis(const EspViews *views, guint row) {
  const EspVec first = esp_views_get(views, 0)->camera.rotation.rows[row];
  EspVec sum = {0};
  for (guint i = 0; i < views->views->len; i++) {
    const EspVec axis = esp_views_get(views, i)->camera.rotation.rows[row];
    sum = esp_vec_add(sum, esp_vec_scale(axis, esp_vec_dot(axis, first) < 0 ? -1 : 1));
  }
  return esp_vec_scale(sum, 1.0 / views->views->len);
}

EspVec esp_views_get_up(const EspViews *views) {
  const EspVec down = find_mean_axis(views, 1);
  const EspVec across = find_common_axis(views, 0);
  if (esp_vec_length(down) < 0.5 && esp_vec_length(across) > 0.9) {
    /* The cameras lie on their sides and go around the subject, more likely above it than below. */
    const gboolean rising = esp_vec_dot(across, find_mean_axis(views, 2)) > 0;
    return esp_vec_unit(esp_vec_scale(across, rising ? -1 : 1));
  }
  return esp_vec_unit(esp_vec_scale(
      esp_vec_length(down) > 0.1 ? down : esp_views_get(views, 0)->camera.rotation.rows[1], -1));
}

/* The point that is nearest to all cameras' axes, by least squares; FALSE if they do not meet. */
static gboolean find_target(const EspViews *views, EspVec *target) {
  const double share = 1.0 / views->views->len;
  EspMat sum = {0};
  EspVec right = {0};
  for (guint i = 0; i < views->views->len; i++) {
    const EspCamera *camera = &esp_views_get(views, i)->camera;
    const EspVec centre = esp_camera_get_centre(camera);
    for (int row = 0; row < 2; row++) {
      const EspVec normal = camera->rotation.rows[row];
      sum.rows[0] = esp_vec_add(sum.rows[0], esp_vec_scale(normal, share * normal.x));
      sum.rows[1] = esp_vec_add(sum.rows[1], esp_vec_scale(normal, share * normal.y));
      sum.rows[2] = esp_vec_add(sum.rows[2], esp_vec_scale(normal, share * normal.z));
      right = esp_vec_add(right, esp_vec_scale(normal, share * esp_vec_dot(normal, centre)));
    }
  }
  if (esp_mat_determinant(sum) < LEAST_CONVERGENCE)
    return FALSE;
  *target = esp_mat_apply(esp_mat_invert(sum), right);
  return esp_camera_project(&esp_views_get(views, 0)->camera, *target).z > 0;
}

static EspVec find_point_ahead(const EspViews *views) {
  const EspCamera *first = &esp_views_get(views, 0)->camera;
  const EspVec centre = esp_camera_get_centre(first);
  double baseline = 0;
  for (guint i = 1; i < views->views->len; i++)
    baseline =
        fmax(baseline,
             esp_vec_distance(esp_camera_get_centre(&esp_views_get(views, i)->camera), centre));
  return esp_vec_add(
      centre, esp_vec_scale(first->rotation.rows[2], baseline > 0 ? FAR_BASELINES * baseline : 1));
}

static EspVec round_to(EspVec v, double scale) {
  return (EspVec){round(v.x * scale) / scale + 0.0, round(v.y * scale) / scale + 0.0,
                  round(v.z * scale) / scale + 0.0};
}

EspBounds esp_views_guess_bounds(const EspViews *views) {
  EspVec target;
  if (!find_target(views, &target))
    target = find_point_ahead(views);
  const EspView *first = esp_views_get(views, 0);
  const double half = esp_camera_project(&first->camera, target).z *
                      fmin(0.5, 0.5 * MAX(first->image->width, first->image->height) /
                                    first->camera.intrinsics.rows[0].x);
  const double scale = pow(10, 2 - floor(log10(half)));
  const EspVec reach = {half, half, half};
  return (EspBounds){round_to(esp_vec_sub(target, reach), scale),
                     round_to(esp_vec_add(target, reach), scale)};
}
