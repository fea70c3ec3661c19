/* The inverse undoes the transform. test-operators.c holds each of them to its reference. */
#include "graph/chain.h"
#include "graph/evaluate.h"
#include "graph/tiler.h"
#include "ops/catalog.h"
#include "support.h"

static void assert_round_trip(EspRunner *runner, guint width, guint height, guint levels,
                              const char *wavelet) {
  g_autofree char *chain =
      g_strdup_printf("wavelet %u %s | inverse-wavelet %u %s", levels, wavelet, levels, wavelet);
  g_autoptr(GError) error = NULL;
  g_autoptr(EspGraph) graph = esp_chain_parse(chain, esp_operators(), &error);
  g_assert_no_error(error);
  g_autoptr(EspImage) image = esp_test_noise(width, height, 1, 16, width + height);
  g_autoptr(GPtrArray) results = esp_evaluate_graph(runner, graph, image, NULL, &error);
  g_assert_no_error(error);
  const EspImage *back = ((const EspResult *)results->pdata[0])->image;
  /* Less than half a step of 16 bits, so that a file comes back exactly. */
  for (gsize i = 0; i < esp_image_area(image); i++)
    g_assert_cmpfloat_with_epsilon(back->pixels[i], image->pixels[i], 0.5 / 65535);
}

static void test_round_trip(void) {
  static const guint sides[] = {1, 2, 3, 5, 8, 33, 64, 131};
  g_autoptr(EspRunner) runner = esp_test_runner();
  for (gsize w = 0; w < G_N_ELEMENTS(sides); w++) {
    for (gsize h = 0; h < G_N_ELEMENTS(sides); h++) {
      assert_round_trip(runner, sides[w], sides[h], 1 + (w + h) % 10, "9/7");
      assert_round_trip(runner, sides[w], sides[h], 1 + (w + h) % 10, "5/3");
    }
  }
}

/* A band of coefficients draws on rows from all over the image, which do not fit at once. */
static void test_tiled(void) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  esp_tiler_force(301 * 403 * sizeof(float) / 2);
  assert_round_trip(runner, 301, 403, 4, "9/7");
  esp_tiler_force(0);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/wavelet/round-trip", test_round_trip);
  g_test_add_func("/wavelet/tiled", test_tiled);
  return g_test_run();
}
