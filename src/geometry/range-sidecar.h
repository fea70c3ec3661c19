/* The JSON that may lie beside a range image. */
#pragma once

#include "geometry/range.h"

typedef struct {
  EspRangeOptions stated; /* units, camera and `radial` */
  char *mesh;             /* relative to the sidecar, or NULL */
  gboolean has_pose;
  EspRigid pose;
} EspSidecar;

char *esp_sidecar_locate(const char *image_path);

/* Unknown keys are left alone, since other programs write such files too. Errors give the line. */
gboolean esp_sidecar_parse(const char *text, gsize length, EspSidecar *sidecar, GError **error);

/* An absent file states nothing. */
gboolean esp_sidecar_load(const char *image_path, EspSidecar *sidecar, GError **error);
void esp_sidecar_clear(EspSidecar *sidecar);

/* States the units and camera of `range`, and `pose` and `mesh` unless they are NULL. `more` is
 * further members, each with a comma before it. */
char *esp_sidecar_to_text(const EspRangeImage *range, const char *mesh, const EspRigid *pose,
                          const char *more);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspSidecar, esp_sidecar_clear)
