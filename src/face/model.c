#include "face/model.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "face/calibrate.h"
#include "face/looks.h"

#define SHOWN_COMPONENTS 100 /* of a face space that recognition does not use */
#define FACES_FOR_A_COMPONENT 8
#define MOST_GENERAL 50
#define FEW_PEOPLE 5 /* fewer than this do not show what faces in general are like */
/* New faces lie further from face space than those that it was fitted to, the more so the fewer
 * people those were. */
#define LIMIT_MARGIN(people) (1.7 + 4.0 / (people))

EspFaceModel *esp_face_model_new(void) {
  EspFaceModel *model = g_atomic_rc_box_new0(EspFaceModel);
  model->notes = g_ptr_array_new_with_free_func(g_free);
  return model;
}

EspFaceModel *esp_face_model_ref(EspFaceModel *model) {
  return g_atomic_rc_box_acquire(model);
}

static void clear_model(gpointer data) {
  EspFaceModel *model = data;
  g_clear_pointer(&model->pipeline, esp_graph_free);
  g_clear_pointer(&model->album, esp_album_free);
  g_ptr_array_unref(model->notes);
  esp_space_clear(&model->looks);
  esp_embedding_clear(&model->embedding);
  g_clear_pointer(&model->points, esp_image_unref);
}

void esp_face_model_unref(EspFaceModel *model) {
  g_atomic_rc_box_release_full(model, clear_model);
}

guint esp_face_model_count_general(const EspFaceModel *model) {
  return MIN(model->looks.count,
             MIN(model->album->faces->len / FACES_FOR_A_COMPONENT, MOST_GENERAL));
}

static gboolean check_album(const EspAlbum *album, GError **error) {
  if (album->faces->len == 0)
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_DATA,
                        _("There are no faces to learn from; add a person"));
  else if (album->faces->len == 1)
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                _("There is only one photo, of “%s”, and it cannot show how faces vary; add "
                  "another photo or another person"),
                (const char *)album->people->pdata[0]);
  return album->faces->len > 1;
}

static gboolean check_variety(EspFaceModel *model, GError **error) {
  const guint count = model->embedding.space.count;
  if (count == 0)
    g_set_error_literal(error, ESP_ERROR, ESP_ERROR_DATA,
                        _("All the faces are the same after preprocessing, so there is nothing to "
                          "tell them apart by"));
  else if (count < model->components)
    g_ptr_array_add(
        model->notes,
        g_strdup_printf(g_dngettext(GETTEXT_PACKAGE, "These faces have only %u component.",
                                    "These faces have only %u components.", count),
                        count));
  return count > 0;
}

/* `pixels` are the rows that face space was fitted to. */
static gboolean find_face_limit(EspAlgebra *algebra, EspFaceModel *model, EspImage *pixels,
                                GError **error) {
  model->face_limit = G_MAXFLOAT;
  if (model->album->people->len < FEW_PEOPLE)
    return TRUE;
  g_auto(EspProjection) projection = {0};
  if (!esp_space_project(algebra, &model->looks, pixels, &projection, error))
    return FALSE;
  double sum = 0;
  for (guint i = 0; i < pixels->height; i++)
    sum += esp_face_measure_rest(model, &projection, i, esp_face_model_count_general(model));
  model->face_limit = (float)(LIMIT_MARGIN(model->album->people->len) * sum / pixels->height);
  return TRUE;
}

static gboolean fit_own_looks(EspRunner *runner, EspAlgebra *algebra, EspFaceModel *model,
                              EspFaces faces, const EspLoading *loading, GError **error) {
  g_autoptr(EspImage) pixels =
      esp_faces_get_pixels(runner, faces, NULL, &model->look_width, loading, error);
  return pixels != NULL && esp_loading_step(loading, _("Finding eigenfaces"), 0, 1, error) &&
         esp_space_fit(algebra, pixels, SHOWN_COMPONENTS, &model->looks, error) &&
         find_face_limit(algebra, model, pixels, error);
}

static gboolean fit(EspRunner *runner, EspFaceModel *model, EspFaces faces, const EspRoster *roster,
                    const EspLoading *loading, GError **error) {
  g_autoptr(EspAlgebra) algebra = esp_algebra_new(runner, loading->cancellable);
  const EspFaceOptions options = {model->method, model->components};
  if (!esp_loading_step(loading, _("Finding components"), 0, 1, error) ||
      !esp_embedding_fit(algebra, roster->features, roster->people, &options, &model->embedding,
                         error) ||
      !check_variety(model, error))
    return FALSE;
  model->points = esp_embedding_apply(algebra, &model->embedding, roster->features, error);
  if (model->points == NULL)
    return FALSE;
  if (model->method == ESP_FACE_TEXTURE)
    return fit_own_looks(runner, algebra, model, faces, loading, error);
  model->looks = esp_space_copy(&model->embedding.space);
  return find_face_limit(algebra, model, roster->features, error);
}

EspFaceModel *esp_face_train(EspRunner *runner, const EspAlbum *album,
                             const EspFaceOptions *options, const EspLoading *loading,
                             GError **error) {
  if (!check_album(album, error))
    return NULL;
  loading = esp_loading_or_none(loading);
  g_autoptr(EspFaceModel) model = esp_face_model_new();
  model->method = options->method;
  model->components = MIN(options->components, ESP_MAX_COMPONENTS);
  model->pipeline = esp_face_options_copy_pipeline(options);
  model->album = esp_album_copy(album);
  g_autoptr(GPtrArray) images = esp_album_list_images(album);
  const EspFaces faces = esp_faces_of(images);
  g_auto(EspRoster) roster =
      esp_roster_of_album(album, model->method == ESP_FACE_TEXTURE
                                     ? esp_faces_get_features(runner, faces, model->pipeline,
                                                              model->method, loading, error)
                                     : esp_faces_get_pixels(runner, faces, model->pipeline,
                                                            &model->look_width, loading, error));
  if (roster.features == NULL || !fit(runner, model, faces, &roster, loading, error) ||
      !esp_face_calibrate(runner, model, &roster, loading, error))
    return NULL;
  model->threshold = model->calibrated;
  return g_steal_pointer(&model);
}

EspFaceOptions esp_face_model_get_options(const EspFaceModel *model) {
  return (EspFaceOptions){model->method, model->components, model->pipeline};
}

void esp_face_model_inherit_threshold(EspFaceModel *model, const EspFaceModel *before) {
  if (before->calibrated > 0)
    model->threshold =
        MIN(model->calibrated * (before->threshold / before->calibrated), G_MAXFLOAT);
}

EspFaceModel *esp_face_retrain(EspRunner *runner, const EspFaceModel *model, const EspAlbum *album,
                               const EspLoading *loading, GError **error) {
  const EspFaceOptions options = esp_face_model_get_options(model);
  EspFaceModel *next = esp_face_train(runner, album, &options, loading, error);
  if (next != NULL)
    esp_face_model_inherit_threshold(next, model);
  return next;
}
