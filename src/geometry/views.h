/* Photos with known cameras. A camera looks along its z, with x to the right and y down, and a
 * pixel's centre has whole coordinates. */
#pragma once

#include "geometry/linear.h"
#include "image/image.h"
#include "image/loading.h"

#define ESP_MAX_VIEWS 4096
#define ESP_DEFAULT_LONGEST_SIDE 1600
#define ESP_LEAST_LONGEST_SIDE 32
#define ESP_CAMERAS_FILE "cameras.txt"
#define ESP_BOX_FILE "box.txt" /* beside a camera file, it gives the box */

/* The point X of the world is at the pixel K (R X + t), divided by its last part, the depth. */
typedef struct {
  EspMat intrinsics; /* K, upper triangular, with a last row of 0, 0, 1 */
  EspMat rotation;
  EspVec translation;
} EspCamera;

static inline EspVec esp_camera_get_centre(const EspCamera *camera) {
  return esp_vec_scale(esp_mat_apply(esp_mat_transpose(camera->rotation), camera->translation), -1);
}

/* K (R X + t): the pixel times the depth as x and y, and the depth as z. */
static inline EspVec esp_camera_apply(const EspCamera *camera, EspVec point) {
  return esp_mat_apply(camera->intrinsics,
                       esp_vec_add(esp_mat_apply(camera->rotation, point), camera->translation));
}

/* The pixel as x and y, and the depth as z. */
static inline EspVec esp_camera_project(const EspCamera *camera, EspVec point) {
  const EspVec seen = esp_camera_apply(camera, point);
  return (EspVec){seen.x / seen.z, seen.y / seen.z, seen.z};
}

/* Takes (x, y, 1) to the way from the centre to the point of depth 1 at that pixel. */
static inline EspMat esp_camera_get_rays(const EspCamera *camera) {
  return esp_mat_multiply(esp_mat_transpose(camera->rotation), esp_mat_invert(camera->intrinsics));
}

typedef struct {
  EspVec low;
  EspVec high;
} EspBounds;

/* Bit 0 of `corner` picks the high x, bit 1 the high y and bit 2 the high z. */
static inline EspVec esp_bounds_get_corner(const EspBounds *box, guint corner) {
  return (EspVec){(corner & 1 ? box->high : box->low).x, (corner & 2 ? box->high : box->low).y,
                  (corner & 4 ? box->high : box->low).z};
}

/* Reads "X0,Y0,Z0,X1,Y1,Z1", two opposite corners in any order. */
gboolean esp_bounds_parse(const char *text, EspBounds *bounds, GError **error);
char *esp_bounds_to_text(const EspBounds *bounds);

typedef struct {
  char *name; /* as the camera file has it, in UTF-8 */
  EspCamera camera;
  EspImage *image; /* free of lens distortion */
} EspView;

typedef struct {
  GArray *views;       /* of EspView */
  gboolean has_bounds; /* the files suggest a box, such as that of a model's sparse points */
  EspBounds bounds;
  GPtrArray *notes; /* for the user */
} EspViews;

EspViews *esp_views_new(void);

/* Threads may share views that no longer change. */
EspViews *esp_views_ref(EspViews *views);
void esp_views_unref(EspViews *views);

/* Takes a reference to `image`. */
void esp_views_add(EspViews *views, const char *name, const EspCamera *camera, EspImage *image);

static inline const EspView *esp_views_get(const EspViews *views, guint index) {
  return &g_array_index(views->views, EspView, index);
}

/* A file name without an extension for each view, all different, though photos of different
 * folders may share a name. The list ends with NULL. */
char **esp_views_make_stems(const EspViews *views);

/* Which way is up, going by how the cameras are held; and a cube around what they look at. Both
 * need a view. */
EspVec esp_views_get_up(const EspViews *views);
EspBounds esp_views_guess_bounds(const EspViews *views);

/* All zeros are the defaults. */
typedef struct {
  const char *images; /* the folder of the photos, if it is not found by itself */
  guint longest_side; /* larger photos are shrunk to this, and their cameras with them */
} EspViewOptions;

/* Reads a Middlebury camera file or a COLMAP text model, or finds one in a folder; and the photos.
 * Errors name the file, the line and the cause. */
EspViews *esp_views_load(const char *path, const EspViewOptions *options, const EspLoading *loading,
                         GError **error);

/* The camera file that goes with a photo: one in its folder, or else in the folder above. NULL if
 * there is none. */
char *esp_views_find_near(const char *photo);

/* Writes a Middlebury file, the box, and the photos in "images", for esp_views_load(). */
gboolean esp_views_save(const EspViews *views, const char *folder, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspViews, esp_views_unref)
