#include "face/roster.h"

#include <lapacke.h>
#include <math.h>

#define MOST_CONDENSED 1000 /* rows */

EspRoster esp_roster_of_album(const EspAlbum *album, EspImage *features) {
  const EspRoster roster = {features, g_new(guint, album->faces->len)};
  for (guint i = 0; i < album->faces->len; i++)
    roster.people[i] = esp_album_face(album, i)->person;
  return roster;
}

static EspRoster pick_rows(const EspRoster *roster, const GArray *rows) {
  const EspRoster picked = {esp_matrix_pick(roster->features, rows), g_new0(guint, rows->len)};
  for (guint i = 0; i < rows->len; i++)
    picked.people[i] = roster->people[g_array_index(rows, guint, i)];
  return picked;
}

void esp_roster_clear(EspRoster *roster) {
  g_clear_pointer(&roster->features, esp_image_unref);
  g_clear_pointer(&roster->people, g_free);
}

/* The rows of a Cholesky factor have the products that it was made from. Pivoting stops at their
 * rank. */
static EspImage *factorise(const EspImage *products) {
  const gsize n = products->width;
  g_autofree double *factor = g_new0(double, n *n);
  double largest = 0;
  for (gsize i = 0; i < n * n; i++) {
    factor[i] = products->pixels[i];
    largest = MAX(largest, factor[i]);
  }
  g_autofree lapack_int *order = g_new(lapack_int, n);
  lapack_int rank = 0;
  if (LAPACKE_dpstrf(LAPACK_COL_MAJOR, 'L', (int)n, factor, (int)n, order, &rank, 1e-6 * largest) <
          0 ||
      rank == 0)
    return NULL;
  EspImage *rows = esp_image_new(rank, n, 1);
  for (gsize i = 0; i < n; i++)
    for (gsize k = 0; k < MIN(i + 1, (gsize)rank); k++)
      esp_matrix_row(rows, order[i] - 1)[k] = (float)factor[k * n + i];
  return rows;
}

gboolean esp_roster_condense(EspRunner *runner, const EspRoster *roster, EspRoster *condensed,
                             GCancellable *cancellable, GError **error) {
  EspImage *features = roster->features;
  *condensed = (EspRoster){NULL, g_memdup2(roster->people, features->height * sizeof(guint))};
  if (features->height <= MIN(features->width, MOST_CONDENSED)) {
    g_autoptr(EspAlgebra) algebra = esp_algebra_new(runner, cancellable);
    const EspStep *given = esp_algebra_put(algebra, features);
    const EspStep *centred = esp_algebra_centre(algebra, given, esp_algebra_mean(algebra, given));
    g_autoptr(EspImage) products =
        esp_algebra_get(algebra, esp_algebra_dot(algebra, centred, centred), error);
    if (products == NULL)
      return FALSE;
    condensed->features = factorise(products);
  }
  if (condensed->features == NULL)
    condensed->features = esp_image_ref(features);
  return TRUE;
}

EspSeat *esp_album_find_seats(const EspAlbum *album) {
  const guint count = album->faces->len;
  EspSeat *seats = g_new(EspSeat, count);
  for (guint first = 0, end = 0; first < count; first = end) {
    const guint person = esp_album_face(album, first)->person;
    while (end < count && esp_album_face(album, end)->person == person)
      end++;
    for (guint i = first; i < end; i++)
      seats[i] = (EspSeat){person, i - first, end - first};
  }
  return seats;
}

static EspNearness scan(const float *squares, const guint *people, guint count, guint person) {
  EspNearness found = {INFINITY, INFINITY};
  for (guint j = 0; j < count; j++) {
    float *least = people[j] == person ? &found.own : &found.other;
    if (squares[j] >= *least)
      continue;
    if (squares[j] < MIN(found.own, found.other))
      found.nearest = j;
    *least = squares[j];
  }
  return (EspNearness){sqrtf(found.own), sqrtf(found.other), found.nearest};
}

EspNearness *esp_points_compare(EspAlgebra *algebra, EspImage *points, const guint *people,
                                EspImage *enrolled, const guint *enrolled_people, GError **error) {
  g_autofree EspNearness *found = g_new(EspNearness, points->height);
  const EspStep *gallery = esp_algebra_put(algebra, enrolled);
  for (guint first = 0; first < points->height; first += ESP_PROBES_AT_ONCE) {
    g_autoptr(EspImage) part =
        esp_image_new(points->width, MIN(ESP_PROBES_AT_ONCE, points->height - first), 1);
    memcpy(part->pixels, esp_matrix_row(points, first), esp_image_area(part) * sizeof(float));
    g_autoptr(EspImage) squares = esp_algebra_get(
        algebra, esp_algebra_distances(algebra, esp_algebra_put(algebra, part), gallery), error);
    if (squares == NULL)
      return NULL;
    for (guint i = first; i < first + part->height; i++)
      found[i] =
          scan(esp_matrix_row(squares, i - first), enrolled_people, enrolled->height, people[i]);
  }
  return g_steal_pointer(&found);
}

EspNearness *esp_roster_hold_out(EspRunner *runner, const EspRoster *roster, const EspSplit *split,
                                 const EspFaceOptions *options, GCancellable *cancellable,
                                 GError **error) {
  g_autoptr(EspAlgebra) algebra = esp_algebra_new(runner, cancellable);
  g_auto(EspRoster) enrolled = pick_rows(roster, split->enrolled);
  g_auto(EspRoster) tested = pick_rows(roster, split->tested);
  g_auto(EspEmbedding) embedding = {0};
  if (!esp_embedding_fit(algebra, enrolled.features, enrolled.people, options, &embedding, error))
    return NULL;
  g_autoptr(EspImage) gallery = esp_embedding_apply(algebra, &embedding, enrolled.features, error);
  g_autoptr(EspImage) probes =
      gallery != NULL ? esp_embedding_apply(algebra, &embedding, tested.features, error) : NULL;
  return probes != NULL
             ? esp_points_compare(algebra, probes, tested.people, gallery, enrolled.people, error)
             : NULL;
}

EspSplit esp_split_new(void) {
  return (EspSplit){g_array_new(FALSE, FALSE, sizeof(guint)),
                    g_array_new(FALSE, FALSE, sizeof(guint))};
}

void esp_split_add(const EspSplit *split, guint face, gboolean tested) {
  g_array_append_val(tested ? split->tested : split->enrolled, face);
}

void esp_split_clear(EspSplit *split) {
  g_clear_pointer(&split->enrolled, g_array_unref);
  g_clear_pointer(&split->tested, g_array_unref);
}

gboolean esp_seat_is_in_fold(EspSeat seat, guint fold, guint folds) {
  return seat.count > 1 && (seat.rank + seat.person) % folds == fold;
}
