/* What camera files say, before any photo is read. The parsers' errors give the line and the cause,
 * but not the file. */
#pragma once

#include "geometry/fields.h"
#include "geometry/views.h"

/* Brown's model, on coordinates that are divided by the focal length. All zeros bend nothing. */
typedef struct {
  double k1, k2; /* radial */
  double p1, p2; /* tangential */
} EspDistortion;

typedef struct {
  char *name;
  guint line; /* that names the photo */
  EspCamera camera;
  EspDistortion distortion;
  guint width; /* of the photo that the camera is for, or 0 if the file does not say */
  guint height;
} EspShot;

/* An empty array of EspShot, which owns their names. */
GArray *esp_shots_new(void);

/* Checks the camera that the line of `fields` gave, normalises it, and appends the shot, whose name
 * it takes even if it fails. */
gboolean esp_shots_add(GArray *shots, EspShot shot, const EspFields *fields, GError **error);

/* Whether there are enough shots for stereo. */
gboolean esp_shots_check_count(const GArray *shots, GError **error);

/* A count, and then a line for each photo: its name, K, R and t. Returns the shots. */
GArray *esp_middlebury_parse(GBytes *text, GError **error);

/* Whether `text` starts as the cameras.txt of a COLMAP model does. */
gboolean esp_colmap_recognise(GBytes *text);

/* Reads cameras.txt into a table from ids to EspShot, which have no name or pose yet. */
GHashTable *esp_colmap_parse_cameras(GBytes *text, GError **error);

/* Reads images.txt. Returns the shots, sorted by name. */
GArray *esp_colmap_parse_images(GBytes *text, GHashTable *cameras, GError **error);

/* Reads points3D.txt, and gives a box around all but the stray points. `found` is FALSE if they are
 * too few for that. */
gboolean esp_colmap_parse_bounds(GBytes *text, EspBounds *bounds, gboolean *found, GError **error);
