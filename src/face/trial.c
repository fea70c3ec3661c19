#include "face/trial.h"

#include <glib/gi18n-lib.h>
#include <math.h>

#include "errors.h"
#include "face/roster.h"

typedef struct {
  EspRunner *runner;
  const EspAlbum *album;
  const EspFaceOptions *options;
  const EspLoading *loading;
  EspFaceTrial *trial;
  GArray *genuine;
  GArray *impostors;
  guint rounds;
} Run;

void esp_face_trial_free(EspFaceTrial *trial) {
  g_array_unref(trial->outcomes);
  g_array_unref(trial->confusions);
  g_clear_pointer(&trial->rates, esp_rates_free);
  g_ptr_array_unref(trial->notes);
  g_free(trial);
}

static gboolean is_tested(EspSeat seat, const EspFaceProtocol *protocol, guint fold) {
  if (protocol->folds > 0)
    return esp_seat_is_in_fold(seat, fold, protocol->folds);
  return seat.rank >= (protocol->train > 0 ? protocol->train : (seat.count + 1) / 2);
}

/* With folds, each face of a stranger is tried in one of them. */
static EspSplit make_split(const EspAlbum *album, const EspFaceProtocol *protocol, guint fold) {
  g_autofree EspSeat *seats = esp_album_find_seats(album);
  const EspSplit split = esp_split_new();
  for (guint i = 0; i < album->faces->len; i++) {
    if (seats[i].person < album->people->len - protocol->strangers)
      esp_split_add(&split, i, is_tested(seats[i], protocol, fold));
    else if (i % MAX(protocol->folds, 1) == fold)
      esp_split_add(&split, i, TRUE);
  }
  return split;
}

static EspFaceModel *train(const Run *run, const GArray *enrolled, GError **error) {
  g_autoptr(EspAlbum) part = esp_album_pick(run->album, enrolled);
  EspFaceModel *model = esp_face_train(run->runner, part, run->options, run->loading, error);
  if (model == NULL && enrolled->len < 2)
    g_prefix_error(error, "%s ", _("Too little is left to enrol."));
  return model;
}

static guint *list_people(const EspAlbum *album, const GArray *faces) {
  guint *people = g_new(guint, faces->len);
  for (guint i = 0; i < faces->len; i++)
    people[i] = esp_album_face(album, g_array_index(faces, guint, i))->person;
  return people;
}

static EspNearness *compare(const Run *run, const EspFaceModel *model, const EspSplit *split,
                            GError **error) {
  g_autoptr(GPtrArray) images = g_ptr_array_new();
  for (guint i = 0; i < split->tested->len; i++)
    g_ptr_array_add(images,
                    esp_album_face(run->album, g_array_index(split->tested, guint, i))->image);
  g_autoptr(EspImage) points =
      esp_face_locate(run->runner, model, esp_faces_of(images), run->loading, error);
  if (points == NULL)
    return NULL;
  g_autofree guint *tested = list_people(run->album, split->tested);
  g_autofree guint *enrolled = list_people(run->album, split->enrolled);
  g_autoptr(EspAlgebra) algebra = esp_algebra_new(run->runner, run->loading->cancellable);
  return esp_points_compare(algebra, points, tested, model->points, enrolled, error);
}

static void record(const Run *run, guint face, guint nearest, EspNearness found, float threshold) {
  EspFaceTrial *trial = run->trial;
  const float distance = MIN(found.own, found.other);
  const gboolean near = distance <= threshold;
  const EspFaceOutcome outcome = {face, nearest, distance, isinf(found.own),
                                  near ? ESP_VERDICT_KNOWN : ESP_VERDICT_UNKNOWN};
  g_array_append_val(trial->outcomes, outcome);
  const gboolean correct =
      esp_album_face(run->album, face)->person == esp_album_face(run->album, nearest)->person;
  trial->strangers += outcome.stranger;
  trial->rejected += outcome.stranger && !near;
  trial->tested += !outcome.stranger;
  trial->correct += correct;
  trial->accepted += correct && near;
  if (isfinite(found.own))
    g_array_append_vals(run->genuine, &(float){-found.own}, 1);
  if (isfinite(found.other))
    g_array_append_vals(run->impostors, &(float){-found.other}, 1);
}

static gboolean run_split(Run *run, const EspSplit *split, GError **error) {
  g_autoptr(EspFaceModel) model = train(run, split->enrolled, error);
  g_autofree EspNearness *found = model != NULL ? compare(run, model, split, error) : NULL;
  if (found == NULL)
    return FALSE;
  for (guint i = 0; i < split->tested->len; i++)
    record(run, g_array_index(split->tested, guint, i),
           g_array_index(split->enrolled, guint, found[i].nearest), found[i], model->threshold);
  EspFaceTrial *trial = run->trial;
  trial->threshold += (model->threshold - trial->threshold) / (float)++run->rounds;
  trial->components = MIN(trial->components, model->embedding.space.count);
  for (guint i = 0; run->rounds == 1 && i < model->notes->len; i++)
    g_ptr_array_add(trial->notes, g_strdup(model->notes->pdata[i]));
  return TRUE;
}

static int compare_outcomes(gconstpointer a, gconstpointer b) {
  return (int)((const EspFaceOutcome *)a)->face - (int)((const EspFaceOutcome *)b)->face;
}

static int compare_confusions(gconstpointer a, gconstpointer b) {
  return (int)((const EspFaceConfusion *)b)->count - (int)((const EspFaceConfusion *)a)->count;
}

static void list_confusions(EspFaceTrial *trial, const EspAlbum *album) {
  GArray *list = trial->confusions;
  for (guint i = 0; i < trial->outcomes->len; i++) {
    const EspFaceOutcome *outcome = &g_array_index(trial->outcomes, EspFaceOutcome, i);
    const EspFaceConfusion confusion = {esp_album_face(album, outcome->face)->person,
                                        esp_album_face(album, outcome->nearest)->person, 1};
    if (outcome->stranger || confusion.truth == confusion.taken_for)
      continue;
    /* Outcomes come by person, so this one's confusions are the last. */
    EspFaceConfusion *same = NULL;
    for (guint k = list->len;
         k-- > 0 && g_array_index(list, EspFaceConfusion, k).truth == confusion.truth;)
      if (g_array_index(list, EspFaceConfusion, k).taken_for == confusion.taken_for)
        same = &g_array_index(list, EspFaceConfusion, k);
    if (same != NULL)
      same->count++;
    else
      g_array_append_val(list, confusion);
  }
  g_array_sort(list, compare_confusions);
}

static gboolean check_protocol(const EspAlbum *album, const EspFaceProtocol *protocol,
                               GError **error) {
  if (protocol->folds == 1) {
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                        _("Cross-validation needs at least 2 folds"));
    return FALSE;
  }
  if (protocol->strangers >= album->people->len) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                g_dngettext(GETTEXT_PACKAGE,
                            "Nobody is left to enrol with %u of %u left out as a stranger",
                            "Nobody is left to enrol with %u of %u left out as strangers",
                            protocol->strangers),
                protocol->strangers, album->people->len);
    return FALSE;
  }
  g_autofree EspSeat *seats = esp_album_find_seats(album);
  guint most = 0;
  for (guint i = 0; i < album->faces->len; i++)
    if (seats[i].person < album->people->len - protocol->strangers)
      most = MAX(most, seats[i].count);
  if (most > (protocol->folds > 0 ? 1 : MAX(protocol->train, 1)))
    return TRUE;
  g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
              g_dngettext(GETTEXT_PACKAGE,
                          "No photo is left to test, since nobody has more than %u; add photos",
                          "No photo is left to test, since nobody has more than %u; enrol fewer",
                          most),
              most);
  return FALSE;
}

EspFaceTrial *esp_face_trial_run(EspRunner *runner, const EspAlbum *album,
                                 const EspFaceOptions *options, const EspFaceProtocol *protocol,
                                 const EspLoading *loading, GError **error) {
  if (!check_protocol(album, protocol, error))
    return NULL;
  g_autoptr(EspFaceTrial) trial = g_new(EspFaceTrial, 1);
  *trial = (EspFaceTrial){g_array_new(FALSE, FALSE, sizeof(EspFaceOutcome)),
                          g_array_new(FALSE, FALSE, sizeof(EspFaceConfusion)),
                          .components = G_MAXUINT, .notes = g_ptr_array_new_with_free_func(g_free)};
  g_autoptr(GArray) genuine = g_array_new(FALSE, FALSE, sizeof(float));
  g_autoptr(GArray) impostors = g_array_new(FALSE, FALSE, sizeof(float));
  Run run = {runner, album, options, esp_loading_or_none(loading), trial, genuine, impostors};
  for (guint fold = 0; fold < MAX(protocol->folds, 1); fold++) {
    g_auto(EspSplit) split = make_split(album, protocol, fold);
    if (split.tested->len > 0 && !run_split(&run, &split, error))
      return NULL;
  }
  g_array_sort(trial->outcomes, compare_outcomes);
  list_confusions(trial, album);
  if (album->people->len - protocol->strangers == 1)
    g_ptr_array_add(trial->notes, g_strdup(_("With one person enrolled, the nearest face is always "
                                             "theirs; only the threshold is tested.")));
  if (impostors->len > 0)
    trial->rates = esp_rates_new_in_full(genuine, impostors);
  return g_steal_pointer(&trial);
}
