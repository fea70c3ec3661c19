/* A mesh with its reference range images: views in parallel projection from all round it. A model
 * never changes, so threads may share it. */
#pragma once

#include "cl/geometry/pose.h"
#include "geometry/mesh.h"
#include "graph/stack.h"
#include "image/loading.h"

#define ESP_POSE_VIEWS 1024
#define ESP_POSE_FEWEST_VIEWS 16
#define ESP_POSE_MOST_VIEWS 16384

/* A reference looks along the z of rotation × (X − centre). */
typedef struct {
  EspMat rotation;
  double mean_depth; /* which was taken from its samples */
} EspViewpoint;

typedef struct {
  EspMesh *mesh;
  EspMesh *draft; /* with few enough triangles to be drawn often; may be `mesh` */
  double cell;    /* the side of a reference's pixel */
  guint view_count;
  EspViewpoint *views;
  EspStack *references; /* one image that carries an EspPoseReference for each view */
  double mean_area;     /* of the outlines */
  double largest_area;
} EspPoseModel;

/* Takes `mesh`. Fails only if cancelled. `loading` may be NULL. */
EspPoseModel *esp_pose_model_new(EspMesh *mesh, guint views, const EspLoading *loading,
                                 GError **error);
EspPoseModel *esp_pose_model_ref(EspPoseModel *model);
void esp_pose_model_unref(EspPoseModel *model);

const EspPoseReference *esp_pose_model_get_reference(const EspPoseModel *model, guint view);

/* A stack whose one image carries `bytes` to the device. Fill `data` before it is used. */
EspStack *esp_pose_carrier_new(gsize bytes, gpointer *data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspPoseModel, esp_pose_model_unref)
