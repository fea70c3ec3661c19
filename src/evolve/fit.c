#include "evolve/fit.h"

#include <math.h>

#include "evolve/residual.h"

/* The first stages have far to go, and one damped step does not take them there. */
#define EARLY_STAGES 3
#define EARLY_PASSES 3

#define MOST_POINTS 16
#define NEGLIGIBLE_BEND 0.005 /* of a score */

static float *get_point(const EspCurve *curve, guint point) {
  return (float *)curve->values + esp_curve_index(curve, point);
}

/* The y of `column` on the line from one point to another. */
static double interpolate(const float *from, const float *to, double x, guint column) {
  return from[column] + (to[column] - from[column]) * (x - from[0]) / ((double)to[0] - from[0]);
}

static double follow(const EspCurve *curve, double x, guint column) {
  guint point = 0;
  while (point + 1 < curve->points && get_point(curve, point + 1)[0] <= x)
    point++;
  const float *from = get_point(curve, point);
  if (point + 1 == curve->points || x <= from[0])
    return from[column];
  return interpolate(from, get_point(curve, point + 1), x, column);
}

/* How far the curve would move at a point without it. */
static double measure_bend(const EspCurve *curve, guint point) {
  const float *own = get_point(curve, point);
  double bend = 0;
  for (guint column = 1; column <= curve->channels; column++) {
    const double without =
        point == 0 || point + 1 == curve->points
            ? get_point(curve, point == 0 ? 1 : point - 1)[column]
            : interpolate(get_point(curve, point - 1), get_point(curve, point + 1), own[0], column);
    bend += fabs(own[column] - without);
  }
  return bend;
}

static void simplify(EspCurve *curve) {
  while (curve->points > 2) {
    guint least = 0;
    for (guint point = 1; point < curve->points; point++)
      if (measure_bend(curve, point) < measure_bend(curve, least))
        least = point;
    if (curve->points <= MOST_POINTS && measure_bend(curve, least) > NEGLIGIBLE_BEND)
      return;
    curve->points--;
    memmove(get_point(curve, least), get_point(curve, least + 1),
            esp_curve_index(curve, curve->points - least) * sizeof(float));
  }
}

EspCurve *esp_fit_add_curves(const EspCurve *a, const EspCurve *b) {
  EspCurve *sum = esp_curve_new(a->points + b->points, a->channels);
  sum->points = 0;
  for (guint i = 0, j = 0; i < a->points || j < b->points;) {
    const float of_a = i < a->points ? get_point(a, i)[0] : INFINITY;
    const float of_b = j < b->points ? get_point(b, j)[0] : INFINITY;
    float *point = get_point(sum, sum->points++);
    point[0] = MIN(of_a, of_b);
    i += of_a == point[0];
    j += of_b == point[0];
    for (guint column = 1; column <= sum->channels; column++)
      point[column] =
          (float)(round((follow(a, point[0], column) + follow(b, point[0], column)) * 1000) / 1000);
  }
  simplify(sum);
  return sum;
}

static EspCurve *fit_curve(EspRunner *runner, const EspModel *model, const EspSet *set,
                           const EspProgram *program, EspRandom *random, GCancellable *cancellable,
                           GError **error) {
  g_autoptr(EspResidual) residual =
      esp_residual_new(runner, model, set, random, cancellable, error);
  return residual != NULL ? esp_residual_fit(residual, program, cancellable, error) : NULL;
}

gboolean esp_fit_stage(EspRunner *runner, EspModel *model, const EspSet *set,
                       const EspProgram *program, EspRandom *random, GCancellable *cancellable,
                       GError **error) {
  EspCurve *curve = fit_curve(runner, model, set, program, random, cancellable, error);
  if (curve == NULL)
    return FALSE;
  const guint last = model->stages->len;
  esp_model_add_stage(model, program, curve);
  const gboolean early = last < EARLY_STAGES && !esp_model_has_base_scores(model);
  for (guint pass = 0; pass < (early ? EARLY_PASSES : 1); pass++) {
    for (guint s = last - last % model->round; s <= last; s++) {
      const EspProgram feature = esp_model_read_feature(model, s);
      g_autoptr(EspCurve) change =
          fit_curve(runner, model, set, &feature, random, cancellable, error);
      if (change == NULL)
        return FALSE;
      EspStage *stage = &g_array_index(model->stages, EspStage, s);
      g_autoptr(EspCurve) before = stage->curve;
      stage->curve = esp_fit_add_curves(before, change);
    }
  }
  return TRUE;
}
