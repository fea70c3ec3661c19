/* What is learnt from an album. A model is reference-counted and constant once made, but for its
 * `threshold`, so threads may share it. To add or remove a person, train on a changed copy of its
 * album: esp_face_retrain(). */
#pragma once

#include "face/album.h"
#include "graph/graph.h"
#include "graph/runner.h"

#define ESP_FACE_MODEL_VERSION 1
#define ESP_MAX_COMPONENTS 1000

typedef enum {
  ESP_FACE_TEXTURE, /* LBP histograms, PCA and shrinkage LDA */
  ESP_FACE_EIGENFACES,
  ESP_FACE_FISHERFACES,
  ESP_FACE_METHOD_COUNT,
} EspFaceMethod;

/* Names are for files and options: "lbp", "eigenfaces", "fisherfaces". Labels are translated. */
const char *esp_face_method_name(EspFaceMethod method);
const char *esp_face_method_label(EspFaceMethod method);
gboolean esp_face_method_parse(const char *name, EspFaceMethod *method, GError **error);

/* The preprocessing that a method has by default; for some it is the bare input. */
EspGraph *esp_face_method_make_pipeline(EspFaceMethod method);

/* All zeros are the defaults. */
typedef struct {
  EspFaceMethod method;
  guint components; /* of the PCA; fewer are used if the faces have no more */
  /* The preprocessing: all of its outputs that are images or labels describe a face together. */
  const EspGraph *pipeline;
} EspFaceOptions;

/* The principal components of some rows of numbers. Matrices are one-channel images. */
typedef struct {
  EspImage *mean;      /* one row */
  EspImage *axes;      /* a unit row for each component, or one row of zeros if there is none */
  EspImage *variances; /* one row: along each axis */
  guint count;         /* of components */
  double total;        /* the variance in all directions */
} EspSpace;

/* Turns a row of features into a point, among which distances tell people apart. */
typedef struct {
  EspSpace space;
  EspImage *turn; /* from the space's coordinates to a point's; NULL to keep them */
  float rest;     /* the weight of the distance from the space, as one more coordinate; or 0 */
} EspEmbedding;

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

EspFaceModel *esp_face_model_ref(EspFaceModel *model);
void esp_face_model_unref(EspFaceModel *model);

EspFaceModel *esp_face_train(EspRunner *runner, const EspAlbum *album,
                             const EspFaceOptions *options, const EspLoading *loading,
                             GError **error);

/* Trains on `album` as `model` was trained. An adjusted threshold keeps its ratio to the calibrated
 * one. */
EspFaceModel *esp_face_retrain(EspRunner *runner, const EspFaceModel *model, const EspAlbum *album,
                               const EspLoading *loading, GError **error);

/* Saving is atomic. Errors name the file. */
gboolean esp_face_model_save(const EspFaceModel *model, const char *path, GError **error);
EspFaceModel *esp_face_model_load(const char *path, GError **error);
GBytes *esp_face_model_encode(const EspFaceModel *model);
EspFaceModel *esp_face_model_decode(GBytes *bytes, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspFaceModel, esp_face_model_unref)
