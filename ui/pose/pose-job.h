/* What the Pose view asks of its worker, and the answer. */
#pragma once

#include <gdk/gdk.h>

#include "geometry/pose-pictures.h"

typedef struct {
  char *image;
  char *mesh; /* NULL for the one that the image's sidecar names */
  char *mask;
  EspRangeOptions options;
  gboolean keep_planes;

  /* The last answer's, if any. They are kept unless the mesh's file is another or has changed. */
  EspPoseModel *model;
  char *stamp;

  EspRangeImage *range;
  EspPoseResult result;
  EspPosePictures pictures;
  GdkTexture *overlay;
  GdkTexture *residual;
} EspPoseJob;

gboolean esp_pose_job_run(gpointer data, EspRunner *runner, const EspLoading *loading,
                          GError **error);
void esp_pose_job_clear(gpointer data);

/* Each is an EspAnswerWriter. */
char *esp_pose_job_write_pose(gconstpointer data, const char *path, GError **error);
char *esp_pose_job_write_overlay(gconstpointer data, const char *path, GError **error);
char *esp_pose_job_write_residual(gconstpointer data, const char *path, GError **error);
