#include "geometry/pose-pictures.h"

#include "geometry/depth-buffer.h"
#include "image/format.h"
#include "image/io.h"

static const EspVec white = {1, 1, 1};
static const EspVec green = {0.1, 0.9, 0.55};
static const EspVec violet = {0.8, 0.4, 0.95};
static const EspVec blue = {0.1, 0.35, 0.85};
static const EspVec red = {0.85, 0.15, 0.1};
static const EspVec yellow = {0.85, 0.7, 0.2};

static void paint(EspImage *picture, gsize at, EspVec colour) {
  esp_image_plane(picture, 0)[at] = (float)colour.x;
  esp_image_plane(picture, 1)[at] = (float)colour.y;
  esp_image_plane(picture, 2)[at] = (float)colour.z;
}

/* Most of the greys go to the depths about the object. */
static EspVec shade_reading(double depth, double middle, double radius) {
  const double offset = (depth - middle) / radius;
  return esp_vec_scale(white, depth > 0 ? 0.55 - 0.42 * offset / (1 + fabs(offset)) : 0);
}

EspPosePictures esp_pose_draw(const EspMesh *mesh, const EspRangeImage *range,
                              const EspPoseResult *result) {
  const int width = (int)range->depths->width;
  const int height = (int)range->depths->height;
  const EspPosePictures pictures = {esp_image_new(width, height, 3),
                                    esp_image_new(width, height, 3),
                                    esp_image_new(width, height, 1)};
  pictures.differences->depth = 32;
  g_autoptr(EspDepthBuffer) model =
      esp_depth_buffer_view(mesh, &result->pose, &range->camera, width, height);
  const double middle = esp_rigid_apply(&result->pose, mesh->centre).z;
  for (int y = 0; y < height; y++) {
    for (int x = 0; x < width; x++) {
      const gsize at = (gsize)y * width + x;
      const double depth = range->depths->pixels[at];
      const EspVec grey = shade_reading(depth, middle, mesh->radius);
      if (model->nearness[at] == 0) {
        paint(pictures.overlay, at, grey);
        paint(pictures.residual, at, esp_vec_scale(grey, 0.5));
        continue;
      }
      const double difference = depth > 0 ? depth - 1.0 / model->nearness[at] : 0;
      const double miss = MIN(fabs(difference) / result->tolerance, 1);
      const EspVec normal =
          esp_mat_apply(result->pose.rotation, esp_mesh_get_normal(mesh, model->triangles[at]));
      const double light =
          fabs(esp_vec_dot(normal, esp_vec_unit(esp_pinhole_lift(&range->camera, x, y, 1))));
      const EspVec tint = depth > 0 && miss < 1 ? green : violet;
      paint(pictures.overlay, at,
            esp_depth_buffer_is_outline(model, x, y)
                ? tint
                : esp_vec_mix(grey, esp_vec_scale(tint, 0.2 + 0.8 * light), 0.65));
      paint(pictures.residual, at,
            depth > 0 ? esp_vec_mix(white, difference < 0 ? blue : red, miss) : yellow);
      pictures.differences->pixels[at] = (float)difference;
    }
  }
  return pictures;
}

void esp_pose_pictures_clear(EspPosePictures *pictures) {
  g_clear_pointer(&pictures->overlay, esp_image_unref);
  g_clear_pointer(&pictures->residual, esp_image_unref);
  g_clear_pointer(&pictures->differences, esp_image_unref);
}

gboolean esp_pose_save_residual(const EspPosePictures *pictures, const char *path, GError **error) {
  const gboolean floats = esp_format_for_name(path) == &esp_format_tiff;
  return esp_image_save(floats ? pictures->differences : pictures->residual, path, error);
}
