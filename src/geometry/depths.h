/* Each view's own depth map, on the device: a sweep through the box, and then finer ones along the
 * surface that it found. */
#pragma once

#include "geometry/outlook.h"
#include "geometry/stereo.h"

/* Adds a depth map and a map of scores for each view to `stereo`, before any are confirmed, and
 * sets its `depth_seconds`. */
gboolean esp_depths_find(EspRunner *runner, const EspViews *views, const EspOutlook *outlooks,
                         const EspStereoOptions *options, const EspLoading *loading,
                         EspStereo *stereo, GError **error);
