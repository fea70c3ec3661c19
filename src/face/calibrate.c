/* A model is fitted to its enrolled faces, so their distances say little about new ones: LDA pulls
 * a person's together, and PCA keeps more of them than of a stranger. The distances therefore come
 * from folds, each of which hides some faces, and some people as strangers. */
#include "face/calibrate.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "order.h"

#define FOLDS 5
#define ENOUGH_DISTANCES 400 /* of each kind: a large album needs only one fold */
#define TAIL 0.05            /* of each kind of distance, that lies on the far side of its mark */
/* With one kind alone, the threshold is this many times its mark. */
#define BEYOND_OWN 1.15f
#define SHORT_OF_OTHERS 0.85f
/* Among points of length 1, √2 is no likeness at all; one misfiled photo must not lead there. */
#define MOST_UNIT_GUESS 1.1f

typedef struct {
  GArray *own;
  GArray *others;
} Distances;

static void add(GArray *distances, float distance) {
  if (isfinite(distance))
    g_array_append_val(distances, distance);
}

static gboolean can_spare_people(const EspAlbum *album) {
  return album->people->len > 2;
}

/* Two people with a face each leave nothing to hide. */
static float measure_gap(const EspImage *points) {
  double sum = 0;
  for (guint k = 0; k < points->width; k++)
    sum += pow(esp_matrix_row(points, 0)[k] - esp_matrix_row(points, 1)[k], 2);
  return (float)sqrt(sum);
}

static gboolean measure_fold(EspRunner *runner, const EspFaceModel *model, const EspRoster *roster,
                             guint fold, const Distances *distances, GCancellable *cancellable,
                             GError **error) {
  g_autofree EspSeat *seats = esp_album_find_seats(model->album);
  const gboolean can_spare = can_spare_people(model->album);
  g_auto(EspSplit) split = esp_split_new();
  for (guint i = 0; i < model->album->faces->len; i++)
    esp_split_add(&split, i,
                  (can_spare && seats[i].person % FOLDS == fold) ||
                      esp_seat_is_in_fold(seats[i], fold, FOLDS));
  if (split.tested->len == 0)
    return TRUE;
  EspFaceOptions options = {model->method, model->components};
  /* A fold must not gain a complete space where the model has none: its distances would differ. */
  if (model->embedding.rest == 0)
    options.components = MIN(model->embedding.space.count, MAX(split.enrolled->len, 3) - 2);
  g_autofree EspNearness *found =
      esp_roster_hold_out(runner, roster, &split, &options, cancellable, error);
  for (guint i = 0; found != NULL && i < split.tested->len; i++) {
    add(distances->own, found[i].own);
    if (isinf(found[i].own))
      add(distances->others, found[i].other);
  }
  return found != NULL;
}

static float find_quantile(GArray *distances, double share) {
  g_array_sort(distances, esp_compare_floats);
  return g_array_index(distances, float, lround(share * (distances->len - 1)));
}

/* Between the two sorted distances where the errors of both kinds become equally frequent. */
static float find_balance(const Distances *distances) {
  const float *own = &g_array_index(distances->own, float, 0);
  const float *others = &g_array_index(distances->others, float, 0);
  const guint64 count = distances->own->len;
  guint64 rejected = 0;
  guint64 accepted = 0;
  while (rejected + 1 < count && own[count - 1 - rejected] > others[accepted])
    accepted = ++rejected * distances->others->len / count;
  return (own[count - 1 - rejected] + others[accepted]) / 2;
}

static float choose(const Distances *distances, GPtrArray *notes) {
  if (distances->own->len == 0) {
    g_ptr_array_add(notes, g_strdup(_("Nobody has two photos, so the threshold is a guess from the "
                                      "distances between people. Add photos to calibrate it.")));
    return SHORT_OF_OTHERS * find_quantile(distances->others, TAIL);
  }
  const float own = find_quantile(distances->own, 1 - TAIL);
  if (distances->others->len == 0) {
    g_ptr_array_add(notes, g_strdup(_("There are too few people to try some as strangers, so the "
                                      "threshold is a guess from each person’s own photos.")));
    return BEYOND_OWN * own;
  }
  const float other = find_quantile(distances->others, TAIL);
  return own <= other ? (own + other) / 2 : find_balance(distances);
}

gboolean esp_face_calibrate(EspRunner *runner, EspFaceModel *model, const EspRoster *roster,
                            const EspLoading *loading, GError **error) {
  g_autoptr(GArray) own = g_array_new(FALSE, FALSE, sizeof(float));
  g_autoptr(GArray) others = g_array_new(FALSE, FALSE, sizeof(float));
  const Distances distances = {own, others};
  g_auto(EspRoster) condensed = {0};
  if (!esp_roster_condense(runner, roster, &condensed, loading->cancellable, error))
    return FALSE;
  for (guint fold = 0; fold < FOLDS && MIN(own->len, others->len) < ENOUGH_DISTANCES; fold++)
    if (!esp_loading_step(loading, _("Calibrating the threshold"), fold, FOLDS, error) ||
        !measure_fold(runner, model, &condensed, fold, &distances, loading->cancellable, error))
      return FALSE;
  if (own->len + others->len == 0)
    add(others, measure_gap(model->points));
  model->calibrated = choose(&distances, model->notes);
  if (model->embedding.turn != NULL && others->len == 0)
    model->calibrated = MIN(model->calibrated, MOST_UNIT_GUESS);
  return TRUE;
}
