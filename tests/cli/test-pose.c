#include "cli/shell.h"
#include "geometry/range.h"
#include "image/io.h"

#define POSE "pose s/part.obj "

static double get_number(JsonObject *object, const char *key, guint index) {
  return json_array_get_double_element(json_object_get_array_member(object, key), index);
}

static EspRangeImage *write_demo(void) {
  esp_shell_run("demo --pose s", 0);
  EspRangeImage *range =
      esp_range_image_load(esp_test_path("s/scan-1.png"), &(EspRangeOptions){0}, NULL);
  g_assert_true(range != NULL && range->has_truth);
  return range;
}

static void assert_true_pose(JsonObject *answer, const EspRangeImage *range) {
  JsonArray *row =
      json_array_get_array_element(json_object_get_array_member(answer, "rotation"), 0);
  g_assert_cmpfloat_with_epsilon(json_array_get_double_element(row, 1),
                                 range->truth.rotation.rows[0].y, 0.01);
  g_assert_cmpfloat_with_epsilon(get_number(answer, "translation", 0), range->truth.translation.x,
                                 0.001);
  g_assert_cmpfloat_with_epsilon(get_number(answer, "translation", 2), range->truth.translation.z,
                                 0.001);
  g_assert_cmpfloat(json_object_get_double_member(answer, "error"), <, 0.2);
}

static void test_demo(void) {
  g_autoptr(EspRangeImage) range = write_demo();
  JsonObject *answer =
      esp_shell_ask(POSE "s/scan-1.png --json -o p.json --overlay o.png --residual r.tif");
  assert_true_pose(answer, range);
  g_assert_cmpint(json_object_get_int_member(answer, "planes"), ==, 2);
  g_assert_cmpfloat_with_epsilon(json_object_get_double_member(answer, "hidden"), 0.2, 0.02);
  g_autoptr(EspImage) overlay = esp_test_load(esp_test_path("o.png"));
  g_autoptr(EspImage) residual = esp_test_load(esp_test_path("r.tif"));
  g_assert_true(overlay->channels == 3 && residual->depth == 32);
  g_autofree char *saved = esp_test_read(esp_test_path("p.json"), NULL);
  esp_assert_contains(saved, "\"rotation\"");
}

/* Floats in centimetres along the rays, with NaN for the far wall, and no sidecar. */
static void test_stated(void) {
  g_autoptr(EspRangeImage) range = write_demo();
  g_autoptr(EspImage) image = esp_image_new(640, 480, 1);
  image->depth = 32;
  for (int y = 0; y < 480; y++) {
    for (int x = 0; x < 640; x++) {
      const double depth = range->depths->pixels[y * 640 + x];
      const double length = hypot(hypot(x - 319.5, y - 239.5) / 570, 1);
      image->pixels[y * 640 + x] = y > 50 ? (float)(100 * depth * length) : NAN;
    }
  }
  esp_test_save("own.tif", image);
  assert_true_pose(esp_shell_ask(POSE "own.tif --json --depth-unit cm --radial --camera 58.62deg "
                                      "--near 0.3 --far 0.7"),
                   range);
  esp_assert_contains(esp_shell_run(POSE "own.tif --views 16", 1).err, "check the units");
}

static void test_refusals(void) {
  esp_shell_run("demo --pose s", 0);
  g_autoptr(EspImage) black = esp_image_new(640, 480, 1);
  esp_test_save("black.png", black);
  esp_test_save("black.jpg", black);
  esp_test_write("small.pgm", MASK, -1);
  esp_test_write("colour.ppm", "P3 1 1 255 9 8 7", -1);
  esp_test_write("broken.obj", "v 0 0 0\nf 1 2 3\n", -1);
  esp_test_write("s/scan-2.json", "{\n\"camera\": 500}", -1);
  static const struct {
    const char *line;
    int status;
    const char *part;
  } cases[] = {
      {POSE "black.png", 1, "“black.png”: It is empty"},
      {POSE "black.jpg", 1, "compressed photo"},
      {POSE "s/scan-1.png -o black.png", 2, "names an image"},
      {POSE "s/scan-1.png --overlay a.png --residual ./a.png", 2, "different names"},
      {POSE "colour.ppm", 1, "colour picture"},
      {"pose broken.obj s/scan-1.png", 1, "“broken.obj”: Line 2: Face 1 uses vertex 2"},
      {POSE "s/scan-2.png", 1, "scan-2.json”: Line 2: “camera” must be"},
      {POSE "s/scan-1.png --far 0.1", 1, "No reading lies between"},
      {POSE "s/scan-1.png --mask black.png", 1, "no reading where the mask is white"},
      {POSE "s/scan-1.png --mask small.pgm", 1, "its mask is 4×1"},
      {POSE "s/scan-1.png --views 16 --mesh-unit mm", 1, "too small to be seen"},
      {POSE "s/scan-1.png --depth-unit furlong", 2, "is not a unit"},
      {POSE "s/scan-1.png --camera 1,2", 2, "is not a camera"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
    esp_assert_contains(esp_shell_run(cases[i].line, cases[i].status).err, cases[i].part);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/pose/demo", test_demo);
  g_test_add_func("/pose/stated", test_stated);
  g_test_add_func("/pose/refusals", test_refusals);
  return g_test_run();
}
