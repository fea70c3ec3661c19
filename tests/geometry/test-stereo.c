/* Multi-view stereo against a rendered scene, whose surface is known exactly. */
#include "geometry/diorama.h"
#include "geometry/stereo.h"
#include "support.h"

static EspRunner *runner;
static EspViews *scene;

static EspStereo *run(const EspViews *views, EspBounds bounds, GError **error) {
  EspStereoOptions options = ESP_STEREO_DEFAULTS;
  options.bounds = bounds;
  return esp_stereo_run(runner, views, &options, NULL, error);
}

static EspVec get_point(const EspStereo *stereo, guint index) {
  const EspCloudPoint *point = &g_array_index(stereo->cloud, EspCloudPoint, index);
  return (EspVec){point->x, point->y, point->z};
}

/* The width of a pixel at the point, in the nearest view. */
static double get_footprint(const EspViews *views, EspVec point) {
  double least = INFINITY;
  for (guint i = 0; i < views->views->len; i++) {
    const EspCamera *camera = &esp_views_get(views, i)->camera;
    least = fmin(least, esp_camera_project(camera, point).z / camera->intrinsics.rows[0].x);
  }
  return least;
}

static double measure_accuracy(const EspViews *views, const EspStereo *stereo) {
  guint near = 0;
  for (guint i = 0; i < stereo->cloud->len; i++)
    near += esp_diorama_get_distance(get_point(stereo, i)) <=
            get_footprint(views, get_point(stereo, i));
  return (double)near / stereo->cloud->len;
}

/* The share of the surface's pixels, in all views, that have a point within their footprint. */
static double measure_coverage(const EspViews *views, const EspStereo *stereo) {
  guint seen = 0;
  guint covered = 0;
  for (guint v = 0; v < views->views->len; v++) {
    const EspCamera *camera = &esp_views_get(views, v)->camera;
    const EspImage *photo = esp_views_get(views, v)->image;
    const EspMat rays = esp_camera_get_rays(camera);
    g_autofree double *depths = g_new(double, esp_image_area(photo));
    for (guint y = 0; y < photo->height; y++)
      for (guint x = 0; x < photo->width; x++)
        seen += (depths[y * photo->width + x] = esp_diorama_get_depth(camera, x, y)) > 0;
    for (guint i = 0; i < 9 * stereo->cloud->len; i++) {
      const EspVec point = get_point(stereo, i / 9);
      const EspVec pixel = esp_camera_project(camera, point);
      const guint x = (guint)lround(pixel.x) + i % 3 - 1;
      const guint y = (guint)lround(pixel.y) + i / 3 % 3 - 1;
      if (x >= photo->width || y >= photo->height || depths[y * photo->width + x] == 0)
        continue;
      double *depth = &depths[y * photo->width + x];
      const EspVec truth =
          esp_vec_add(esp_camera_get_centre(camera),
                      esp_vec_scale(esp_mat_apply(rays, (EspVec){x, y, 1}), *depth));
      if (esp_vec_length(esp_vec_sub(truth, point)) <= *depth / camera->intrinsics.rows[0].x) {
        covered++;
        *depth = 0;
      }
    }
  }
  return (double)covered / seen;
}

static void test_scene(void) {
  g_autoptr(EspStereo) stereo = run(scene, scene->bounds, NULL);
  const double accuracy = measure_accuracy(scene, stereo);
  const double coverage = measure_coverage(scene, stereo);
  g_test_message("%u points, %.4f near, %.4f covered", stereo->cloud->len, accuracy, coverage);
  g_assert_cmpfloat(accuracy, >=, 0.9);
  g_assert_cmpfloat(coverage, >=, 0.9);

  g_assert_true(esp_stereo_save_maps(stereo, scene, esp_test_path("maps"), NULL));
  g_autoptr(EspImage) depths = esp_test_load(esp_test_path("maps/synthetic-05-depth.tif"));
  g_autoptr(EspImage) scores = esp_test_load(esp_test_path("maps/synthetic-05-confidence.tif"));
  guint found = 0;
  guint right = 0;
  for (guint i = 0; i < esp_image_area(depths); i++) {
    const guint row = i / depths->width;
    const double truth =
        esp_diorama_get_depth(&esp_views_get(scene, 4)->camera, i % depths->width, row);
    g_assert_true(depths->pixels[i] > 0 ? scores->pixels[i] >= 0.6f : scores->pixels[i] == 0);
    found += depths->pixels[i] > 0;
    right += truth > 0 && fabs(depths->pixels[i] / truth - 1) < 0.01;
  }
  g_assert_cmpuint(found, >, esp_image_area(depths) / 4);
  g_assert_cmpuint(right, >, found * 9 / 10);
}

static void test_file(void) {
  g_autoptr(GArray) points = g_array_new(FALSE, FALSE, sizeof(EspCloudPoint));
  g_array_append_vals(points, &(EspCloudPoint){1, -2, 0.5f, {10, 20, 30}}, 1);
  g_assert_true(esp_cloud_save(points, esp_test_path("cloud.ply"), NULL));
  gsize size = 0;
  g_autofree char *text = esp_test_read(esp_test_path("cloud.ply"), &size);
  esp_assert_contains(text, "format binary_little_endian 1.0\nelement vertex 1\n");
  const char body[] = "end_header\n\0\0\x80\x3f\0\0\0\xc0\0\0\0\x3f\x0a\x14\x1e";
  g_assert_cmpmem(text + size - (sizeof body - 1), sizeof body - 1, body, sizeof body - 1);
}

/* The first `count` views, in another unit and far from the origin. */
static EspViews *take_views(guint count, double unit, EspVec shift) {
  EspViews *views = esp_views_new();
  for (guint i = 0; i < count; i++) {
    const EspView *view = esp_views_get(scene, i);
    EspCamera camera = view->camera;
    camera.translation =
        esp_vec_sub(esp_vec_scale(camera.translation, unit), esp_mat_apply(camera.rotation, shift));
    esp_views_add(views, view->name, &camera, view->image);
  }
  views->bounds = (EspBounds){esp_vec_add(esp_vec_scale(scene->bounds.low, unit), shift),
                              esp_vec_add(esp_vec_scale(scene->bounds.high, unit), shift)};
  return views;
}

static void test_pair(void) {
  g_autoptr(EspViews) pair = take_views(2, 1, (EspVec){0});
  g_autoptr(EspStereo) stereo = run(pair, pair->bounds, NULL);
  g_assert_cmpfloat(measure_accuracy(pair, stereo), >, 0.85);
  g_autoptr(EspViews) moved = take_views(2, 1000, (EspVec){5e5, -3e4, 100});
  g_autoptr(EspStereo) again = run(moved, moved->bounds, NULL);
  g_assert_cmpfloat_with_epsilon((double)again->cloud->len / stereo->cloud->len, 1, 0.01);
  /* A box that holds the cameras takes more planes, and finds the same surface. */
  g_autoptr(EspViews) few = take_views(3, 1, (EspVec){0});
  g_autoptr(EspStereo) room = run(few, (EspBounds){{-6, -6, -6}, {6, 6, 6}}, NULL);
  g_test_message("%u and %u points", stereo->cloud->len, room->cloud->len);
  g_assert_cmpuint(room->cloud->len, >, stereo->cloud->len / 2);
  g_assert_cmpfloat(measure_accuracy(few, room), >, 0.85);
}

static void assert_refused(const EspViews *views, EspBounds bounds, const char *part) {
  g_autoptr(GError) error = NULL;
  g_assert_null(run(views, bounds, &error));
  esp_assert_contains(error->message, part);
}

static void test_refusals(void) {
  g_autoptr(EspViews) views = take_views(1, 1, (EspVec){0});
  assert_refused(views, views->bounds, "at least two views");
  const EspView first = *esp_views_get(views, 0);
  esp_views_add(views, "twin", &first.camera, first.image);
  assert_refused(views, views->bounds, "from different places");
  assert_refused(scene, (EspBounds){{0, 50, 0}, {1, 51, 1}}, "No view sees the box");
  assert_refused(scene, (EspBounds){{0, 0, 0}, {1, 0, 1}}, "flat");
  g_autoptr(EspViews) blank = esp_views_new();
  g_autoptr(EspImage) black = esp_image_new(first.image->width, first.image->height, 1);
  for (guint i = 0; i < 3; i++)
    esp_views_add(blank, "black", &esp_views_get(scene, i)->camera, black);
  assert_refused(blank, scene->bounds, "agree on no point");
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  runner = esp_test_runner();
  scene = esp_diorama_render(12, 280, NULL, NULL);
  g_test_add_func("/stereo/scene", test_scene);
  g_test_add_func("/stereo/file", test_file);
  g_test_add_func("/stereo/pair", test_pair);
  g_test_add_func("/stereo/refusals", test_refusals);
  const int status = g_test_run();
  esp_views_unref(scene);
  esp_runner_free(runner);
  return status;
}
