/* Depth maps from calibrated views, and the cloud of the points that they agree on. */
#pragma once

#include "geometry/cloud.h"
#include "geometry/views.h"
#include "graph/runner.h"

#define ESP_MAX_NEIGHBOURS 8

typedef struct {
  EspBounds bounds;
  guint neighbours;  /* the views that each is compared with, from 1 to ESP_MAX_NEIGHBOURS */
  guint agreeing;    /* other views that must confirm a depth; fewer if there are not so many */
  float least_score; /* of the normalised cross-correlation, from 0 to 1 */
} EspStereoOptions;

#define ESP_STEREO_DEFAULTS                                                                        \
  { .neighbours = 4, .agreeing = 2, .least_score = 0.6f }

typedef struct {
  /* A float image for each view, of its size. Depths are along the camera's axis, in the cameras'
   * unit, and 0 where none is confirmed. Confidence is the correlation there, from 0 to 1. */
  GPtrArray *depths;
  GPtrArray *confidences;
  GArray *cloud;        /* of EspCloudPoint; not empty */
  GPtrArray *notes;     /* for the user, such as which views do not see the box */
  double depth_seconds; /* from photos on the host to depth maps on the device */
  double fusion_seconds;
} EspStereo;

EspStereo *esp_stereo_run(EspRunner *runner, const EspViews *views, const EspStereoOptions *options,
                          const EspLoading *loading, GError **error);
void esp_stereo_free(EspStereo *stereo);

/* Writes "STEM-depth.tif" and "STEM-confidence.tif", of floats, for each view into `folder`. */
gboolean esp_stereo_save_maps(const EspStereo *stereo, const EspViews *views, const char *folder,
                              GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspStereo, esp_stereo_free)
