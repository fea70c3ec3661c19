/* What the staged search does besides breeding: adding curves, varying images, keeping to a size.
 */
#include <math.h>

#include "evolve/anatomy.h"
#include "evolve/augment.h"
#include "evolve/fit.h"
#include "graph/chain.h"
#include "ops/catalog.h"
#include "scenes.h"
#include "support.h"

static EspCurve *parse_curve(const char *text) {
  EspParamValue value = {0};
  g_assert_true(esp_param_from_text(&esp_operator("curve")->params[0], text, &value, NULL));
  return value.curve;
}

static void test_add_curves(void) {
  static const char *const sums[][3] = {
      {"0:0,2:2", "1:1,3:-1", "0:1,1:2,2:2,3:1"},
      {"0:0:1,1:1:0", "0.5:2:3", "0:2:4,1:3:3"},
      {"0:0,1:1,2:0,3:1", "0:0,1:-1,2:0,4:0", "2:0,3:1"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(sums); i++) {
    g_autoptr(EspCurve) a = parse_curve(sums[i][0]);
    g_autoptr(EspCurve) b = parse_curve(sums[i][1]);
    g_autoptr(EspCurve) sum = esp_fit_add_curves(a, b);
    g_autofree char *text =
        esp_param_to_text(&esp_operator("curve")->params[0], &(EspParamValue){.curve = sum});
    g_assert_cmpstr(text, ==, sums[i][2]);
  }
}

/* Images whose left half is class 1 at `level`, beside a background at half that. */
static EspSet *make_halves(const float *levels, guint count, guint side) {
  EspSet *set = esp_set_new(2);
  for (guint i = 0; i < count; i++) {
    g_autoptr(EspImage) image = esp_image_new(side, side, 1);
    g_autoptr(EspImage) mask = esp_image_new(side, side, 1);
    for (gsize at = 0; at < esp_image_area(image); at++) {
      mask->pixels[at] = at % side < side / 2 ? 1 : 0;
      image->pixels[at] = levels[i] * (1 + mask->pixels[at]) / 2;
    }
    esp_set_add(set, image, mask);
  }
  return set;
}

static void test_exposure(void) {
  g_autoptr(EspSet) calibrated = make_halves((float[]){0.5f, 0.5f, 0.5f}, 3, 8);
  g_assert_cmpfloat(esp_augment_measure_exposure(calibrated), ==, 0);
  g_autoptr(EspSet) slight = make_halves((float[]){0.495f, 0.505f}, 2, 8);
  g_assert_cmpfloat_with_epsilon(esp_augment_measure_exposure(slight), 3 * 0.01, 1e-5);
  g_autoptr(EspSet) wild = make_halves((float[]){0.1f, 0.9f}, 2, 8);
  g_assert_cmpfloat(esp_augment_measure_exposure(wild), ==, 0.12);
}

static void test_masks_follow_images(void) {
  EspRandom random = {1};
  guint resized = 0;
  for (guint side = 1; side < 60; side++) {
    g_autoptr(EspSet) set = make_halves((float[]){1}, 1, side);
    g_autoptr(EspSet) varied = esp_augment(set, 0.1, &random);
    const EspImage *image = varied->images->images->pdata[0];
    const EspImage *mask = varied->masks->images->pdata[0];
    const float gain = 2 * image->pixels[image->width - 1];
    g_assert_cmpfloat(fabsf(gain - 1), <=, 0.1f);
    g_assert_cmpfloat(fabs((double)image->width - side), <=, 0.12 * side + 0.5);
    for (gsize at = 0; at < esp_image_area(image); at++)
      g_assert_cmpfloat(fabsf(image->pixels[at] / gain - (1 + mask->pixels[at]) / 2), <, 0.251f);
    resized += image->width != side;
  }
  g_assert_cmpuint(resized, >, 20);
}

static void test_max_operators(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new(4, 3, 3, 1);
  double smallest_dice = 0;
  for (guint limit = ESP_FEWEST_OPERATORS; limit <= 25; limit += 10) {
    g_autoptr(EspEvolveState) state =
        esp_scenes_evolve(dataset, &(EspEvolveOptions){.generations = 3, .max_operators = limit});
    g_assert_cmpuint(esp_graph_count_operators(state->best), <=, limit);
    g_assert_cmpuint(esp_graph_count_operators(state->best), >, limit / 2);
    g_assert_cmpfloat(state->training, >, smallest_dice);
    smallest_dice = limit == ESP_FEWEST_OPERATORS ? state->training : smallest_dice;
  }
}

static void test_max_operators_from_a_pipeline(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new(4, 1, 2, 1);
  g_autoptr(EspGraph) start =
      esp_chain_parse("luma | median | median | median | median | median", esp_operators(), NULL);
  EspEvolveOptions options = {.generations = 2, .max_operators = 5, .start = start};
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_evolve(runner, dataset, &options, NULL, NULL, NULL, &error));
  esp_assert_contains(error->message, "at least 6");
  for (options.max_operators = 6; options.max_operators < 16; options.max_operators += 3) {
    g_autoptr(EspEvolveState) state = esp_scenes_evolve(dataset, &options);
    g_assert_cmpuint(esp_graph_count_operators(state->best), <=, options.max_operators);
  }
}

/* The second series of a long search starts from nothing, so each finds the discs by itself. */
static void test_series(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new(4, 3, 3, 1);
  g_autoptr(EspEvolveState) state =
      esp_scenes_evolve(dataset, &(EspEvolveOptions){.stages = 24, .generations = 1});
  g_assert_cmpfloat(esp_scenes_score(state->best, dataset), ==, state->training);
  g_autoptr(GPtrArray) stages = esp_anatomy_find_stages(state->best);
  for (guint s = 0; s < stages->len; s++) {
    g_autofree char *group = g_strdup_printf("Stage %u", s + 1);
    g_assert_cmpstr(((const EspNode *)stages->pdata[s])->group, ==, group);
  }
  EspNode *blend = esp_graph_find(state->best, "blend");
  g_assert_true(blend->sources[1].node == stages->pdata[stages->len - 1]);
  for (guint series = 0; series < 2; series++) {
    blend->values[0].number = (float)series;
    g_assert_cmpfloat(esp_scenes_score(state->best, dataset), >, 0.9);
  }
}

/* A few stages leave specks of one class in the discs of another. */
static void test_consensus(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new(4, 1, 3, 1);
  g_autoptr(EspDataset) unseen = esp_scenes_new(6, 1, 3, 50);
  g_autoptr(EspEvolveState) state =
      esp_scenes_evolve(dataset, &(EspEvolveOptions){.stages = 2, .generations = 2});
  g_assert_cmpfloat(esp_scenes_score(state->best, dataset), ==, state->training);
  const double with = esp_scenes_score(state->best, unseen);
  EspNode *consensus = esp_graph_find(state->best, "consensus");
  g_assert_nonnull(consensus);
  consensus->bypassed = TRUE;
  g_assert_cmpfloat(with, >, esp_scenes_score(state->best, unseen) + 0.01);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/fit/add-curves", test_add_curves);
  g_test_add_func("/fit/exposure", test_exposure);
  g_test_add_func("/fit/masks-follow-images", test_masks_follow_images);
  g_test_add_func("/fit/max-operators", test_max_operators);
  g_test_add_func("/fit/max-operators-from-a-pipeline", test_max_operators_from_a_pipeline);
  g_test_add_func("/fit/series", test_series);
  g_test_add_func("/fit/consensus", test_consensus);
  return g_test_run();
}
