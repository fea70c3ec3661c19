#include "geometry/pose-search.h"
#include "geometry/pose-synthetic.h"
#include "geometry/pose.h"
#include "support.h"

static EspPoseResult find(const EspPoseModel *model, const EspRangeImage *range) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(GError) error = NULL;
  EspPoseResult result;
  esp_pose_find(runner, model, range, FALSE, &result, NULL, &error);
  g_assert_no_error(error);
  return result;
}

static void assert_found(const EspPoseModel *model, const EspRangeImage *range) {
  const EspPoseResult result = find(model, range);
  double degrees = 0;
  double distance = 0;
  esp_pose_measure(model->mesh, &result.pose, &range->truth, &degrees, &distance);
  g_assert_cmpfloat(degrees, <, 1);
  g_assert_cmpfloat(distance, <, 0.01 * model->mesh->radius);
  g_autoptr(GPtrArray) doubts = esp_pose_list_doubts(&result, range);
  g_assert_cmpuint(doubts->len, ==, 0);
}

/* A reference that is shifted and given a quarter turn is found there, without any error. */
static void test_kernel(void) {
  enum {
    VIEWS = 16,
    VIEW = 5,
    TURN = 3,
    DEPTH = -37,
    SIDE = ESP_PROBE_SIDE
  };
  g_autoptr(EspPoseModel) model = esp_pose_model_new(esp_synthetic_part(), VIEWS, NULL, NULL);
  const EspPoseReference *reference = esp_pose_model_get_reference(model, VIEW);
  const int left = reference->start_x + 5;
  const int top = reference->start_y - 3;
  gpointer data = NULL;
  g_autoptr(EspStack) pictures = esp_pose_carrier_new(sizeof(short) * SIDE * SIDE, &data);
  short *picture = data;
  for (int i = 0; i < SIDE * SIDE; i++)
    picture[i] = ESP_PROBE_BEHIND;
  int area = 0;
  for (int i = 0; i < ESP_POSE_SIDE * ESP_POSE_SIDE; i++) {
    if (reference->samples[i] == ESP_POSE_EMPTY)
      continue;
    picture[(left + i % ESP_POSE_SIDE) * SIDE + SIDE - 1 - top - i / ESP_POSE_SIDE] =
        (short)(reference->samples[i] + DEPTH);
    area++;
  }
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autofree EspPoseShift *shifts = esp_pose_compare(runner, model, pictures, 1, NULL, NULL);
  const EspPoseShift *best = &shifts[VIEW * ESP_POSE_TURNS + TURN];
  g_assert_cmpint(best->x, ==, left);
  g_assert_cmpint(best->y, ==, top);
  g_assert_cmpint(best->depth, ==, DEPTH);
  g_assert_cmpint(best->gain, ==, (gint64)area * ESP_POSE_TOLERANCE);
  for (int i = 0; i < VIEWS * ESP_POSE_TURNS; i++)
    g_assert_true(&shifts[i] == best || shifts[i].gain < best->gain);
}

static void test_scenes(void) {
  g_autoptr(EspPoseModel) model =
      esp_pose_model_new(esp_synthetic_part(), ESP_POSE_VIEWS, NULL, NULL);
  for (guint i = 0; i < 2 * ESP_SCAN_KINDS; i++) {
    g_autoptr(EspRangeImage) range =
        esp_synthetic_scan(model->mesh, ESP_SCAN_RECIPE(i % ESP_SCAN_KINDS), i);
    assert_found(model, range);
  }
}

/* Möller–Trumbore, which shares nothing with the depth buffer. */
static double cast_ray(const EspMesh *mesh, const EspVec *vertices, EspVec ray) {
  double nearest = INFINITY;
  for (guint i = 0; i < mesh->triangle_count; i++) {
    const guint32 *corners = mesh->triangles[i].corners;
    const EspVec back = esp_vec_scale(vertices[corners[0]], -1);
    const EspVec first = esp_vec_add(vertices[corners[1]], back);
    const EspVec second = esp_vec_add(vertices[corners[2]], back);
    const EspVec p = esp_vec_cross(ray, second);
    const EspVec q = esp_vec_cross(back, first);
    const double u = esp_vec_dot(back, p) / esp_vec_dot(first, p);
    const double v = esp_vec_dot(ray, q) / esp_vec_dot(first, p);
    if (u >= 0 && v >= 0 && u + v <= 1)
      nearest = MIN(nearest, esp_vec_dot(second, q) / esp_vec_dot(first, p));
  }
  return isfinite(nearest) ? nearest : 0;
}

/* Close to a wide lens with oblong pixels, 35° off its axis. */
static void test_perspective(void) {
  g_autoptr(EspPoseModel) model =
      esp_pose_model_new(esp_synthetic_part(), ESP_POSE_VIEWS, NULL, NULL);
  const EspMesh *mesh = model->mesh;
  g_autoptr(EspRangeImage) range = esp_range_image_new(200, 150, (EspPinhole){90, 75, 80, 90});
  range->truth = esp_rigid_between(esp_mat_of_quaternion(0.3, (EspVec){0.8, -0.4, 0.5}),
                                   mesh->centre, (EspVec){0.11, -0.07, 0.19});
  g_autofree EspVec *vertices = g_new(EspVec, mesh->vertex_count);
  for (guint i = 0; i < mesh->vertex_count; i++)
    vertices[i] = esp_rigid_apply(&range->truth, mesh->vertices[i]);
  for (int y = 0; y < 150; y++)
    for (int x = 0; x < 200; x++)
      range->depths->pixels[y * 200 + x] =
          (float)cast_ray(mesh, vertices, (EspVec){(x - 80) / 90.0, (y - 90) / 75.0, 1});
  assert_found(model, range);
}

static void assert_doubt(const EspPoseModel *model, const EspMesh *seen, const char *part) {
  g_autoptr(EspRangeImage) range = esp_synthetic_scan(seen, (EspScanRecipe){.noise = 0.002}, 1);
  const EspPoseResult result = find(model, range);
  g_autoptr(GPtrArray) doubts = esp_pose_list_doubts(&result, range);
  g_assert_cmpuint(doubts->len, ==, 1);
  esp_assert_contains(doubts->pdata[0], part);
}

static void test_doubts(void) {
  static const char text[] =
      "v .07 0 0\nv -.07 0 0\nv 0 .06 0\nv 0 -.06 0\nv 0 0 .04\nv 0 0 -.04\n"
      "f 1 3 5\nf 1 3 6\nf 1 4 5\nf 1 4 6\nf 2 3 5\nf 2 3 6\nf 2 4 5\nf 2 4 6";
  g_autoptr(EspPoseModel) octahedron = esp_pose_model_new(
      esp_mesh_decode((const guint8 *)text, strlen(text), NULL), ESP_POSE_VIEWS, NULL, NULL);
  g_autoptr(EspMesh) part = esp_synthetic_part();
  assert_doubt(octahedron, octahedron->mesh, "symmetric");
  assert_doubt(octahedron, part, "fits poorly");
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/pose/kernel", test_kernel);
  g_test_add_func("/pose/scenes", test_scenes);
  g_test_add_func("/pose/perspective", test_perspective);
  g_test_add_func("/pose/doubts", test_doubts);
  return g_test_run();
}
