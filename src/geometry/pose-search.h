/* The search for rough poses, on the device.
 *
 * At each place, the readings are seen anew in parallel projection along the line of sight, at the
 * references' scale. That removes distance, perspective and the angle off the axis. This picture
 * gives a probe for each turn about that line, and every reference is compared with every probe. */
#pragma once

#include "geometry/pose-surfaces.h"
#include "graph/runner.h"

/* Returns EspRigid: for each place, its best poses that differ from each other. */
GArray *esp_pose_search(EspRunner *runner, const EspPoseModel *model, const EspSurfaces *surfaces,
                        GCancellable *cancellable, GError **error);

/* The device's part. `pictures` carries `count` squares of ESP_PROBE_SIDE, row by row. Returns a
 * shift for each view, picture and turn, with the last counting fastest. */
EspPoseShift *esp_pose_compare(EspRunner *runner, const EspPoseModel *model,
                               const EspStack *pictures, guint count, GCancellable *cancellable,
                               GError **error);
