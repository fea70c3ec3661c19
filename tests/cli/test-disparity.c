/* The disparity command, on a pair with a known shift and on Middlebury's cones. */
#include <math.h>

#include "cli/shell.h"
#include "support.h"

static void test_shift(void) {
  g_autoptr(EspImage) scene = esp_test_noise(90, 20, 1, 8, 1);
  g_autoptr(EspImage) right = esp_image_new(90, 20, 1);
  for (guint i = 0; i + 7 < 90 * 20; i++)
    right->pixels[i] = scene->pixels[i + 7];
  esp_test_save("left.png", scene);
  esp_test_save("right.png", right);
  JsonObject *answer = esp_shell_ask("disparity left.png right.png -o map.tif --largest 20 --json");
  g_assert_cmpfloat(json_object_get_double_member(answer, "confirmed"), >, 0.85);
  esp_shell_run("disparity left.png right.png -o map.png --largest 20", 0);
  g_autoptr(EspImage) pixels = esp_test_load(esp_test_path("map.tif"));
  g_autoptr(EspImage) shares = esp_test_load(esp_test_path("map.png"));
  for (guint x = 15; x < 80; x++) {
    g_assert_cmpfloat_with_epsilon(pixels->pixels[10 * 90 + x], 7, 0.2);
    g_assert_cmpfloat_with_epsilon(shares->pixels[10 * 90 + x], 7.0 / 20, 0.01);
  }
  esp_test_write("small.pgm", PICTURE, -1);
  esp_assert_contains(esp_shell_run("disparity left.png small.pgm -o x.tif", 1).err,
                      "90×20 and 4×1");
  esp_assert_contains(esp_shell_run("disparity left.png right.png -o left.png", 2).err, "replace");
  esp_assert_contains(esp_shell_run("disparity left.png right.png -o x.tif --largest 5000", 2).err,
                      "1024");
}

static void test_cones(void) {
  const char *folder = esp_test_shared_data("views/cones");
  if (folder == NULL)
    return;
  g_autofree char *line =
      g_strdup_printf("disparity '%s/left.png' '%s/right.png' -o map.tif", folder, folder);
  esp_shell_run(line, 0);
  g_autoptr(EspImage) map = esp_test_load(esp_test_path("map.tif"));
  g_autoptr(EspImage) truth = esp_test_load(esp_test_shared_data("views/cones/disp_left.tif"));
  g_autoptr(EspImage) seen = esp_test_load(esp_test_shared_data("views/cones/occlusion.png"));
  guint known = 0;
  guint wrong = 0;
  for (gsize i = 0; i < esp_image_area(map); i++) {
    const gboolean counts = seen->pixels[i] > 0.5f && truth->pixels[i] > 0;
    known += counts;
    wrong += counts && fabsf(map->pixels[i] - truth->pixels[i]) > 1;
  }
  g_test_message("%u of %u are wrong", wrong, known);
  g_assert_cmpuint(known, >, 100000);
  g_assert_cmpfloat(wrong, <=, 0.054 * known);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/disparity/shift", test_shift);
  g_test_add_func("/disparity/cones", test_cones);
  return g_test_run();
}
