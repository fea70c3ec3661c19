/* Finds where a known mesh is in a range image. The result is the same on every device. */
#pragma once

#include "geometry/pose-refine.h"
#include "graph/runner.h"

typedef struct {
  EspRigid pose; /* takes a point of the mesh to the camera's frame, in the mesh's unit */
  EspPoseFit fit;
  double tolerance;     /* see esp_pose_get_tolerance() */
  double noise;         /* the deviation of the depths */
  double rival_error;   /* of the best pose that is turned well away from this one, or 1 */
  double rival_degrees; /* how far */
  guint planes;         /* set aside */
  guint places;         /* searched */
  struct {
    double sorting, search, refinement;
  } seconds;
} EspPoseResult;

/* With `keep_planes`, a plane that is larger than the mesh is not taken for the background. */
gboolean esp_pose_find(EspRunner *runner, const EspPoseModel *model, const EspRangeImage *range,
                       gboolean keep_planes, EspPoseResult *result, GCancellable *cancellable,
                       GError **error);

/* Sentences about what makes the result doubtful; perhaps none. */
GPtrArray *esp_pose_list_doubts(const EspPoseResult *result, const EspRangeImage *range);

/* How far `pose` is from `truth`: the angle, and the distance at the mesh's centre. */
void esp_pose_measure(const EspMesh *mesh, const EspRigid *pose, const EspRigid *truth,
                      double *degrees, double *distance);

/* For people: the pose, the fit and, if it is known, the true error. Lines end with newlines. */
char *esp_pose_describe_motion(const EspPoseResult *result, const EspRangeImage *range);
char *esp_pose_describe_fit(const EspPoseResult *result, const EspMesh *mesh,
                            const EspRangeImage *range);

/* Writes the pose as JSON, with the keys of a sidecar and `error`. */
gboolean esp_pose_save(const EspPoseResult *result, const EspRangeImage *range, const char *path,
                       GError **error);
