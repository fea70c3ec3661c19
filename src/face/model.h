/* What is learnt from an album. A model is reference-counted and constant once made, but for its
 * `threshold`, so threads may share it. To add or remove a person, train on a changed copy of its
 * album: esp_face_retrain(). */
#pragma once

#include "face/album.h"
#include "face/embedding.h"

#define ESP_FACE_MODEL_VERSION 1

typedef struct {
  EspFaceMethod method;
  guint components; /* as asked for; 0 for the default */
  EspGraph *pipeline;
  EspAlbum *album;
  GPtrArray *notes; /* for the user: what the album was too small for */

  /* Face space, whose axes are the eigenfaces. It is that of the preprocessed faces, the outputs
   * one below another; with ESP_FACE_TEXTURE, that of the faces as they are. */
  EspSpace looks;
  guint look_width;
  EspEmbedding embedding;
  EspImage *points; /* a row for each face of the album */

  float threshold;  /* a face whose nearest is further than this is unknown */
  float calibrated; /* what training found for it */
  float face_limit; /* further than this from face space, an unknown picture is not a face */
} EspFaceModel;

/* How many of the eigenfaces the distance from face space is measured with. An album spans its own
 * faces exactly, so only a small part of it says what a face is like. */
guint esp_face_model_count_general(const EspFaceModel *model);

/* An empty model, for training and loading to fill. */
EspFaceModel *esp_face_model_new(void);
EspFaceModel *esp_face_model_ref(EspFaceModel *model);
void esp_face_model_unref(EspFaceModel *model);

EspFaceModel *esp_face_train(EspRunner *runner, const EspAlbum *album,
                             const EspFaceOptions *options, const EspLoading *loading,
                             GError **error);

/* What the model was trained with. The model keeps the pipeline. */
EspFaceOptions esp_face_model_get_options(const EspFaceModel *model);

/* Gives a new model's threshold the ratio to the calibrated one that it has in `before`. */
void esp_face_model_inherit_threshold(EspFaceModel *model, const EspFaceModel *before);

/* Trains on `album` as `model` was trained, and inherits its threshold. */
EspFaceModel *esp_face_retrain(EspRunner *runner, const EspFaceModel *model, const EspAlbum *album,
                               const EspLoading *loading, GError **error);

/* Saving is atomic. Errors name the file. */
gboolean esp_face_model_save(const EspFaceModel *model, const char *path, GError **error);
EspFaceModel *esp_face_model_load(const char *path, GError **error);

/* Whether the file begins as a model does, whatever its name. */
gboolean esp_face_model_is_at(const char *path);
GBytes *esp_face_model_encode(const EspFaceModel *model);
EspFaceModel *esp_face_model_decode(GBytes *bytes, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspFaceModel, esp_face_model_unref)
