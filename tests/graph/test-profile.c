/* Profiles of pipelines whose launches and bytes are known. No test depends on how long work takes.
 */
#include <math.h>

#include "graph/chain.h"
#include "graph/evaluate.h"
#include "graph/profile.h"
#include "graph/profile/occupancy.h"
#include "graph/tiler.h"
#include "ops/catalog.h"
#include "support.h"

#define WIDTH 256
#define HEIGHT 96
#define PLANE_BYTES (WIDTH * HEIGHT * 4.0)

static const EspProfileRow *find_row(const GPtrArray *rows, const char *name) {
  for (guint i = 0; i < rows->len; i++)
    if (g_str_equal(((const EspProfileRow *)rows->pdata[i])->name, name))
      return rows->pdata[i];
  g_error("There is no row %s", name);
}

static EspProfile *profile_chain(EspDevice *device, const char *chain, guint channels) {
  g_autoptr(EspImage) image = esp_test_noise(WIDTH, HEIGHT, channels, 8, 1);
  g_autoptr(GError) error = NULL;
  g_autoptr(EspGraph) graph = esp_chain_parse(chain, esp_operators(), &error);
  g_assert_no_error(error);
  EspProfile *profile = esp_profile_graph(device, graph, image, NULL, &error);
  g_assert_no_error(error);
  return profile;
}

static void test_point_operator(void) {
  g_autoptr(EspProfile) profile = profile_chain(esp_test_device(), "negative", 3);
  g_assert_cmpuint(profile->rows->len, ==, 1);
  const double *figures = find_row(profile->rows, "negative")->figures;
  g_assert_cmpfloat(figures[ESP_MEASURE_LAUNCHES], ==, 1);
  g_assert_cmpfloat(figures[ESP_MEASURE_BYTES], ==, 3 * 2 * PLANE_BYTES);
  g_assert_cmpfloat(figures[ESP_MEASURE_LOCAL], ==, 0);
  g_assert_cmpfloat(figures[ESP_MEASURE_BARRIERS], ==, 0);
  g_assert_true(isinf(figures[ESP_MEASURE_AMDAHL]));
  const double seconds = figures[ESP_MEASURE_SECONDS];
  g_assert_cmpfloat_with_epsilon(figures[ESP_MEASURE_BANDWIDTH] * profile->bandwidth * seconds,
                                 3 * 2 * PLANE_BYTES, 1);
  g_assert_cmpfloat_with_epsilon(profile->total->figures[ESP_MEASURE_AMDAHL],
                                 1 + seconds / profile->host_seconds, 1e-6);

  g_autofree char *csv = esp_profile_to_csv(profile);
  g_assert_true(g_str_has_prefix(csv, "kind,node,operator,kernel,seconds,share,launches,bytes,"));
  esp_assert_contains(csv, "\nnode,negative,negative,,");
  esp_assert_contains(csv, ",1,589824,");
  esp_assert_contains(csv, "\nestimated,,,,0,0,0,");
  ((EspProfileRow *)profile->rows->pdata[0])->name[0] = '-';
  g_autofree char *no_formula = esp_profile_to_csv(profile);
  esp_assert_contains(no_formula, "\nnode,'-egative,");
}

/* A table's last step is added after lowering, and still belongs to its node. */
static void test_nodes(void) {
  g_autoptr(EspProfile) profile =
      profile_chain(esp_test_device(), "threshold 0.7 | components | measure", 1);
  g_assert_cmpfloat(find_row(profile->rows, "measure")->figures[ESP_MEASURE_LAUNCHES], >=, 1);
  g_assert_cmpuint(find_row(profile->rows, "components")->kernels->len, >, 1);
  double share = profile->host_seconds / profile->total->figures[ESP_MEASURE_SECONDS];
  for (guint i = 0; i < profile->rows->len; i++)
    share += ((const EspProfileRow *)profile->rows->pdata[i])->figures[ESP_MEASURE_SHARE];
  g_assert_cmpfloat_with_epsilon(share, 1, 1e-9);
}

/* Loops count as often as they run, and barriers exist only where a group has several items. */
static void test_gpu_geometry(void) {
  g_setenv("ESPALIER_GEOMETRY", "gpu", TRUE);
  g_autoptr(EspDevice) device = esp_device_open(NULL, NULL);
  g_unsetenv("ESPALIER_GEOMETRY");
  g_autoptr(EspProfile) narrow = profile_chain(device, "gaussian 1", 1);
  g_autoptr(EspProfile) wide = profile_chain(device, "gaussian 6", 1);
  const double *few = find_row(narrow->rows, "gaussian")->figures;
  const double *many = find_row(wide->rows, "gaussian")->figures;
  g_assert_cmpfloat(few[ESP_MEASURE_BARRIERS], >, 0);
  g_assert_cmpfloat(few[ESP_MEASURE_LOCAL], >, 0);
  g_assert_cmpfloat(many[ESP_MEASURE_ARITHMETIC], !=, few[ESP_MEASURE_ARITHMETIC]);
  g_assert_cmpfloat(many[ESP_MEASURE_LENGTH], >, 0);
}

/* These kernels accumulate, repeat and work in place, so a twin on the real pool would show. */
static void test_same_result(void) {
  g_autoptr(EspImage) image = esp_test_noise(70, 50, 1, 8, 2);
  g_autoptr(EspGraph) graph =
      esp_chain_parse("otsu | skeleton | components", esp_operators(), NULL);
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(GPtrArray) plain = esp_evaluate_graph(runner, graph, image, NULL, NULL);
  const guint64 launches = esp_runner_get_counts(runner).launches;
  esp_runner_forget(runner, TRUE);
  EspProfiler *profiler = esp_profiler_start(TRUE);
  g_autoptr(GPtrArray) profiled = esp_evaluate_graph(runner, graph, image, NULL, NULL);
  g_autoptr(EspProfile) profile = esp_profiler_finish(profiler, esp_test_device());
  esp_assert_same_pixels(((EspResult *)profiled->pdata[0])->image,
                         ((EspResult *)plain->pdata[0])->image);
  g_assert_cmpfloat(profile->total->figures[ESP_MEASURE_LAUNCHES], ==, launches);
}

/* A tiler's launches have their bands' bytes, and not each those of the whole image. */
static void test_bands(void) {
  esp_tiler_force((guint64)PLANE_BYTES);
  g_autoptr(EspProfile) profile = profile_chain(esp_test_device(), "gaussian 2", 1);
  esp_tiler_force(0);
  const double *figures = find_row(profile->rows, "gaussian")->figures;
  g_assert_cmpfloat(figures[ESP_MEASURE_LAUNCHES], >, 1);
  g_assert_cmpfloat_with_epsilon(figures[ESP_MEASURE_BYTES], 2 * PLANE_BYTES, PLANE_BYTES / 50);
}

static void test_no_launch(void) {
  g_autoptr(EspProfile) profile = esp_profiler_finish(esp_profiler_start(FALSE), esp_test_device());
  g_assert_cmpuint(profile->rows->len, ==, 0);
  g_assert_cmpfloat(profile->serial_share, ==, 1);
  g_autofree char *text = esp_profile_to_text(profile);
  g_assert_null(strstr(text, "nan"));
}

static void test_occupancy(void) {
  const EspResources unit = {32, 2048, 65536, 228 << 10};
  g_assert_cmpuint(esp_resources_count_groups(unit, (EspResources){1, 256}), ==, 8);
  g_assert_cmpuint(esp_resources_count_groups(unit, (EspResources){1, 32}), ==, 32);
  g_assert_cmpuint(esp_resources_count_groups(unit, (EspResources){1, 256, 256 * 80}), ==, 3);
  g_assert_cmpuint(esp_resources_count_groups(unit, (EspResources){1, 256, 0, 48 << 10}), ==, 4);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/profile/point-operator", test_point_operator);
  g_test_add_func("/profile/nodes", test_nodes);
  g_test_add_func("/profile/same-result", test_same_result);
  g_test_add_func("/profile/bands", test_bands);
  g_test_add_func("/profile/no-launch", test_no_launch);
  g_test_add_func("/profile/occupancy", test_occupancy);
  g_test_add_func("/profile/gpu-geometry", test_gpu_geometry);
  return g_test_run();
}
