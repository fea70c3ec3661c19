/* Pictures by which to check a pose. They have the range image's size. */
#pragma once

#include "geometry/pose.h"

typedef struct {
  /* The input in grey, nearer lighter, and over it the model: green where readings match, and
   * violet elsewhere. */
  EspImage *overlay;
  /* Blue where the reading is nearer than the model and red where it is farther, in full at the
   * tolerance; yellow where the model has no reading. */
  EspImage *residual;
  /* The reading's depth less the model's, as floats; 0 where either is absent. */
  EspImage *differences;
} EspPosePictures;

EspPosePictures esp_pose_draw(const EspMesh *mesh, const EspRangeImage *range,
                              const EspPoseResult *result);
void esp_pose_pictures_clear(EspPosePictures *pictures);

/* A TIFF gets the differences, and any other format the picture. */
gboolean esp_pose_save_residual(const EspPosePictures *pictures, const char *path, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspPosePictures, esp_pose_pictures_clear)
