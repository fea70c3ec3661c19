/* Range images: a depth for each pixel, with the camera that measured it.
 *
 * Units and camera come from the options, else from a sidecar, STEM.json beside the image, and else
 * from the defaults. Every length here is in the mesh's unit. */
#pragma once

#include "geometry/rigid.h"
#include "image/image.h"

#define ESP_RANGE_FIELD_OF_VIEW 60 /* degrees across, where no camera is stated */

/* All zeros leave everything unstated. */
typedef struct {
  double depth_unit;    /* metres for a sample of 1; by default mm, or m for floats */
  double mesh_unit;     /* metres; by default 1 */
  EspPinhole camera;    /* stated if fx is not 0; a cx that is NaN puts both in the middle */
  double field_of_view; /* in place of the camera */
  gboolean radial;      /* samples are distances along the rays, not along the axis */
  double nearest;       /* the object lies between these depths */
  double farthest;
  const char *mask; /* an image that is not black where the object is */
} EspRangeOptions;

typedef struct {
  EspImage *depths; /* along the axis; 0 is no reading */
  guint8 *excluded; /* NULL, or for each pixel whether its reading is known not to be the object */
  EspPinhole camera;
  double depth_unit;
  double mesh_unit;
  gboolean camera_assumed;
  gboolean has_truth; /* the sidecar gives the object's pose */
  EspRigid truth;
} EspRangeImage;

/* Without readings, in millimetres and metres. */
EspRangeImage *esp_range_image_new(guint width, guint height, EspPinhole camera);
void esp_range_image_free(EspRangeImage *range);

/* Fails unless there is a reading that could be the object. Errors name the file. */
EspRangeImage *esp_range_image_load(const char *path, const EspRangeOptions *options,
                                    GError **error);

/* Writes a 16-bit PNG and its sidecar, which names `mesh`. */
gboolean esp_range_image_save(const EspRangeImage *range, const char *path, const char *mesh,
                              GError **error);

/* The path of the mesh that the image's sidecar names, or NULL. */
char *esp_range_image_find_mesh(const char *path);

/* "mm", "cm", "m" and the like, or a number of metres; and back. */
gboolean esp_unit_parse(const char *text, double *metres, GError **error);
char *esp_unit_to_text(double metres);

/* "FX,FY,CX,CY", a focal length, or a field of view such as "58deg"; and back. */
gboolean esp_camera_text_parse(const char *text, EspRangeOptions *options, GError **error);
char *esp_pinhole_to_text(const EspPinhole *camera);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspRangeImage, esp_range_image_free)
