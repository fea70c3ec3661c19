/* Camera files. Form feeds part the cameras.txt, images.txt and points3D.txt of a COLMAP model. */
#include "fuzz.h"
#include "geometry/lens.h"

static void check_shots(const GArray *shots) {
  g_autoptr(EspImage) photo = esp_image_new(8, 6, 1);
  for (guint i = 0; i < shots->len; i++) {
    const EspShot *shot = &g_array_index(shots, EspShot, i);
    g_assert_true(g_utf8_validate(shot->name, -1, NULL));
    g_assert_cmpfloat_with_epsilon(esp_mat_determinant(shot->camera.rotation), 1, 1e-9);
    g_assert_true(isfinite(esp_vec_length(esp_camera_get_centre(&shot->camera))));
    g_assert_true(isfinite(esp_mat_determinant(esp_camera_get_rays(&shot->camera))));
    esp_image_unref(esp_lens_undistort(photo, shot->camera.intrinsics, &shot->distortion));
  }
}

static GBytes *take_part(const guint8 **data, const guint8 *end) {
  const guint8 *start = *data;
  while (*data < end && **data != '\f')
    ++*data;
  GBytes *part = g_bytes_new(start, *data - start);
  *data += *data < end;
  return part;
}

static gboolean check_points(GBytes *text) {
  g_autoptr(GError) error = NULL;
  EspBounds box;
  gboolean found = FALSE;
  const gboolean read = esp_colmap_parse_bounds(text, &box, &found, &error);
  g_assert_true(!found ||
                (box.low.x < box.high.x && box.low.y < box.high.y && box.low.z < box.high.z));
  return esp_fuzz_check_outcome(read ? text : NULL, error);
}

gboolean esp_fuzz(const guint8 *data, gsize size) {
  const guint8 *end = data + size;
  g_autoptr(GBytes) first = take_part(&data, end);
  g_autoptr(GBytes) images = take_part(&data, end);
  g_autoptr(GBytes) points = take_part(&data, end);
  g_autoptr(GError) error = NULL;
  g_autoptr(GArray) shots = NULL;
  if (esp_colmap_recognise(first)) {
    g_autoptr(GHashTable) cameras = esp_colmap_parse_cameras(first, &error);
    shots = cameras != NULL ? esp_colmap_parse_images(images, cameras, &error) : NULL;
  } else {
    shots = esp_middlebury_parse(first, &error);
  }
  if (!esp_fuzz_check_outcome(shots, error) || shots == NULL)
    return FALSE;
  check_shots(shots);
  return check_points(points);
}
