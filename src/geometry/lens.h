/* Resampling a photo so that a plain pinhole camera describes it. */
#pragma once

#include "geometry/calibration.h"

/* Changes the camera as scaling its photo about the corner does. */
void esp_camera_scale(EspCamera *camera, double across, double down);

/* Each pixel is the mean of the area that it covers. The size is at most the photo's. */
EspImage *esp_lens_shrink(const EspImage *photo, guint width, guint height);

/* The photo as a camera of the same intrinsics and no distortion would have taken it. What the
 * photo does not show is black. */
EspImage *esp_lens_undistort(const EspImage *photo, EspMat intrinsics,
                             const EspDistortion *distortion);

/* The photo as its file stores it, before the EXIF `orientation` set it upright. */
EspImage *esp_lens_turn_back(const EspImage *photo, guint orientation);
