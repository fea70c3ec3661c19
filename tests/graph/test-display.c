/* The screen's pixels from the device, against what plain C makes of the whole result. */
#include <math.h>

#include "graph/chain.h"
#include "graph/display.h"
#include "graph/tiler.h"
#include "image/class-map.h"
#include "ops/catalog.h"
#include "support.h"

static EspScene *make_scene(EspRunner *runner, const char *chain, EspImage *image) {
  g_autoptr(GError) error = NULL;
  g_autoptr(EspGraph) graph = esp_chain_parse(chain, esp_operators(), &error);
  g_assert_no_error(error);
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(graph);
  EspScene *scene =
      esp_scene_new(runner, (EspOutlet){outputs->pdata[0]}, image, NULL, NULL, &error);
  g_assert_no_error(error);
  return scene;
}

static guint8 *draw(EspScene *scene, EspCrop crop, EspLook look) {
  g_autoptr(GError) error = NULL;
  GBytes *pixels = esp_scene_draw(scene, crop, &look, &error);
  g_assert_no_error(error);
  gsize size = 0;
  return g_bytes_unref_to_data(pixels, &size);
}

static void test_magnified(void) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspImage) image = esp_test_noise(37, 21, 3, 8, 1);
  g_autoptr(EspScene) scene = make_scene(runner, "negative", image);
  const EspCrop crop = {9, 5, 139, 70, 0.25f};
  g_autofree guint8 *pixels = draw(scene, crop, (EspLook){{0, 1}});
  for (gsize i = 0; i < (gsize)crop.width * crop.height; i++) {
    const gsize at =
        (crop.top + i / crop.width) / 4 * image->width + (crop.left + i % crop.width) / 4;
    for (guint c = 0; c < 3; c++)
      g_assert_cmpint(pixels[4 * i + c], ==, 255 - lroundf(255 * esp_image_plane(image, c)[at]));
    g_assert_cmpint(pixels[4 * i + 3], ==, 255);
  }
}

static void test_reduced_and_mapped(void) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspImage) image = esp_test_labels("004413/004431", 0);
  g_autoptr(EspScene) scene = esp_scene_new(runner, (EspOutlet){0}, image, NULL, NULL, NULL);
  g_autofree guint8 *pixels =
      draw(scene, (EspCrop){0, 0, 3, 1, 2}, (EspLook){{1, 4}, ESP_COLOUR_MAP_MAGMA});
  const guint levels[] = {0, 255, 85};
  for (gsize i = 0; i < G_N_ELEMENTS(levels); i++) {
    guint8 rgb[3];
    esp_colour_map_lookup(ESP_COLOUR_MAP_MAGMA, levels[i], rgb);
    g_assert_cmpmem(pixels + 4 * i, 3, rgb, 3);
  }
}

static void test_measure_and_probe(void) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspImage) image = esp_test_noise(301, 203, 3, 16, 2);
  esp_image_plane(image, 2)[esp_image_area(image) - 1] = 7;
  esp_image_plane(image, 0)[0] = -3;
  g_autoptr(EspScene) scene = esp_scene_new(runner, (EspOutlet){0}, image, NULL, NULL, NULL);
  EspHistogram histogram;
  g_assert_true(esp_scene_measure(scene, &histogram, NULL));
  g_assert_cmpfloat(histogram.range.minimum, ==, -3);
  g_assert_cmpfloat(histogram.range.maximum, ==, 7);
  for (guint bin = 0; bin < ESP_HISTOGRAM_BINS; bin++)
    g_assert_cmpint(histogram.counts[1][bin] > 0, ==, bin >= 19 && bin <= 25);
  float values[ESP_SHOWN_CHANNELS];
  g_assert_true(esp_scene_probe(scene, 300, 202, values, NULL));
  for (guint c = 0; c < 3; c++)
    g_assert_cmpfloat(values[c], ==, esp_image_plane(image, c)[esp_image_area(image) - 1]);
}

static void test_labels_and_errors(void) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspImage) image = esp_test_labels("0110", 0);
  g_autoptr(EspImage) truth = esp_test_labels("10..", 2);
  g_autoptr(EspScene) scene = make_scene(runner, "classify", image);
  const EspCrop crop = {0, 0, 4, 1, 1};
  g_autofree guint8 *labels = draw(scene, crop, (EspLook){0});
  g_assert_cmpint(labels[0], ==, 0);
  g_assert_cmpmem(labels + 4, 3, esp_class_rgb(1), 3);
  g_autofree guint8 *errors = draw(scene, crop, (EspLook){.truth = truth});
  g_assert_cmpmem(errors, 3, esp_verdict_rgb(ESP_VERDICT_MISSED), 3);
  g_assert_cmpmem(errors + 4, 3, esp_verdict_rgb(ESP_VERDICT_FALSE), 3);
  g_assert_cmpint(errors[8], ==, errors[10]); /* unlabelled, so still grey */
}

static void test_reruns_only_changes(void) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspImage) image = esp_test_noise(64, 48, 1, 8, 3);
  const char *chains[] = {"gaussian 2 | sobel | threshold 0.1",
                          "gaussian 2 | sobel | threshold 0.2"};
  guint64 before = 0;
  for (gsize i = 0; i < G_N_ELEMENTS(chains); i++) {
    before = esp_runner_get_counts(runner).steps;
    g_autoptr(EspScene) scene = make_scene(runner, chains[i], image);
    g_free(draw(scene, (EspCrop){0, 0, 32, 24, 2}, (EspLook){.overlay = TRUE}));
  }
  g_assert_cmpuint(esp_runner_get_counts(runner).steps - before, ==, 2);
}

/* Magnified, the screen's pixels are the nearest ones in either case. */
static void test_too_large(void) {
  static const char *const chains[] = {"gaussian 1", "otsu | components", "classify 0.6"};
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspImage) image = esp_test_noise(37, 21, 3, 8, 1);
  const EspCrop crop = {0, 0, 37 * 4, 21 * 4, 0.25f};
  const gsize size = (gsize)crop.width * crop.height * 4;
  for (gsize i = 0; i < G_N_ELEMENTS(chains); i++) {
    guint8 *pixels[2];
    EspHistogram histograms[2];
    float values[2][ESP_SHOWN_CHANNELS] = {0};
    for (guint tiled = 0; tiled < 2; tiled++) {
      esp_tiler_force(tiled ? 1 << 16 : 0);
      g_autoptr(EspScene) scene = make_scene(runner, chains[i], image);
      pixels[tiled] = draw(scene, crop, (EspLook){{0, 1}, .overlay = TRUE});
      g_assert_true(esp_scene_measure(scene, &histograms[tiled], NULL));
      g_assert_true(esp_scene_probe(scene, 30, 17, values[tiled], NULL));
    }
    g_assert_cmpmem(pixels[1], size, pixels[0], size);
    g_assert_cmpmem(&histograms[1], sizeof *histograms, &histograms[0], sizeof *histograms);
    g_assert_cmpmem(values[1], sizeof *values, values[0], sizeof *values);
    g_free(pixels[0]);
    g_free(pixels[1]);
  }
  esp_tiler_force(0);
}

static void test_memory(void) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspImage) image = esp_test_noise(37, 21, 1, 8, 1);
  g_autoptr(EspGraph) graph = esp_chain_parse("negative | sobel | maximum", esp_operators(), NULL);
  static const char *const shown[] = {"sobel", "sobel", "negative"};
  guint64 serials[G_N_ELEMENTS(shown)];
  EspSceneMemory memory = {0};
  esp_tiler_force(1 << 16);
  for (gsize i = 0; i < G_N_ELEMENTS(shown); i++) {
    const EspOutlet outlet = {esp_graph_find(graph, shown[i])};
    esp_scene_free(esp_scene_new(runner, outlet, image, &memory, NULL, NULL));
    serials[i] = memory.result != NULL ? memory.result->image->serial : 0;
  }
  const EspOutlet number = {esp_graph_find(graph, "maximum")};
  g_autoptr(GError) error = NULL;
  memory.hurried = TRUE;
  g_assert_null(esp_scene_evaluate(runner, number, image, &memory, NULL, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_WOULD_BLOCK);
  memory.hurried = FALSE;
  esp_result_free(esp_scene_evaluate(runner, number, image, &memory, NULL, NULL));
  memory.hurried = TRUE;
  g_autoptr(EspResult) recalled = esp_scene_evaluate(runner, number, image, &memory, NULL, NULL);
  esp_tiler_force(0);
  g_autoptr(EspResult) whole = esp_evaluate_outlet(runner, number, image, NULL, NULL);
  g_assert_cmpfloat(recalled->number, ==, whole->number);
  esp_scene_memory_clear(&memory);
  g_assert_cmpuint(serials[1], ==, serials[0]);
  g_assert_cmpuint(serials[2], !=, serials[0]);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/display/magnified", test_magnified);
  g_test_add_func("/display/reduced-and-mapped", test_reduced_and_mapped);
  g_test_add_func("/display/measure-and-probe", test_measure_and_probe);
  g_test_add_func("/display/labels-and-errors", test_labels_and_errors);
  g_test_add_func("/display/reruns-only-changes", test_reruns_only_changes);
  g_test_add_func("/display/too-large", test_too_large);
  g_test_add_func("/display/memory", test_memory);
  return g_test_run();
}
