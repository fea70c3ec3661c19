/* From each view's own depths to those that several agree on, and to one cloud. */
#pragma once

#include "geometry/outlook.h"
#include "geometry/stereo.h"

/* Clears the depths of `stereo` that too few other views confirm, and fills its cloud. */
gboolean esp_fuse(const EspViews *views, const EspOutlook *outlooks,
                  const EspStereoOptions *options, const EspLoading *loading, EspStereo *stereo,
                  GError **error);
