/* The ways of telling faces apart. */
#pragma once

#include "graph/graph.h"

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

/* What the options mean, with the defaults filled in. The caller frees the pipeline. */
guint esp_face_options_get_components(const EspFaceOptions *options);
EspGraph *esp_face_options_copy_pipeline(const EspFaceOptions *options);
