/* Both searches, from nothing to a pipeline. */
#include "errors.h"
#include "evolve/set.h"
#include "scenes.h"
#include "support.h"

static const EspEvolveOptions quick_staged = {ESP_PRESET_STAGED, 1, .stages = 4, .generations = 3};
static const EspEvolveOptions quick_classic = {ESP_PRESET_CLASSIC, 1, .generations = 8};

typedef struct {
  const char *name;
  const EspEvolveOptions *options;
  guint images;
  guint channels;
  guint classes;
  double least_dice; /* on scenes that the search has not seen */
} Case;

static const Case cases[] = {
    {"staged/grey", &quick_staged, 6, 1, 2, 0.93},
    {"staged/three-classes", &quick_staged, 6, 3, 3, 0.9},
    {"staged/four-classes", &quick_staged, 8, 3, 4, 0.85},
    {"staged/five-grey-classes", &quick_staged, 8, 1, 5, 0.75},
    {"staged/one-image", &quick_staged, 1, 3, 2, 0.88},
    {"classic/grey", &quick_classic, 8, 1, 2, 0.9},
    {"classic/three-classes", &quick_classic, 8, 1, 3, 0.7},
    {"classic/one-image", &quick_classic, 1, 3, 2, 0.85},
};

static void test_learns(gconstpointer data) {
  const Case *scene = data;
  g_autoptr(EspDataset) seen = esp_scenes_new(scene->images, scene->channels, scene->classes, 1);
  g_autoptr(EspDataset) unseen = esp_scenes_new(4, scene->channels, scene->classes, 2);
  g_autoptr(EspEvolveState) state = esp_scenes_evolve(seen, scene->options);
  const double dice = esp_scenes_score(state->best, unseen);
  g_test_message("Dice %.3f, held out %.3f", dice, state->validation);
  g_assert_cmpfloat(dice, >=, scene->least_dice);
  g_assert_cmpuint(esp_graph_count_operators(state->best), ==, state->best->nodes->len - 2);
  /* What the device counted from the steps, the host counts from the saved graph. */
  if (scene->options->preset == ESP_PRESET_STAGED)
    g_assert_cmpfloat(esp_scenes_score(state->best, seen), ==, state->training);
}

/* The root fits on every second image, in its own order, and scores on the others. */
static void test_classic_reports_its_rule(void) {
  g_autoptr(EspDataset) twins = esp_dataset_new();
  for (guint i = 0; i < 4; i++)
    esp_scene_add(twins, 90, 70, 3, 2, 5);
  g_autoptr(EspEvolveState) state = esp_scenes_evolve(twins, &quick_classic);
  g_assert_cmpfloat(state->training, ==, state->validation);
  g_assert_cmpfloat_with_epsilon(esp_scenes_score(state->best, twins), state->validation, 0.002);
}

static void test_classic_counts(void) {
  g_autoptr(EspDataset) dataset = esp_dataset_new();
  for (guint i = 0; i < 20; i++)
    esp_scene_add(dataset, 32, 24, 3, 2, i);
  g_autoptr(EspEvolveState) state =
      esp_scenes_evolve(dataset, &(EspEvolveOptions){ESP_PRESET_CLASSIC});
  g_assert_cmpuint(state->evaluations, ==, 7 * 50 * 50);
  g_assert_cmpuint(state->image_runs, ==, 150000);
  g_autoptr(EspEvolveState) flat = esp_scenes_evolve(
      dataset, &(EspEvolveOptions){ESP_PRESET_CLASSIC, .generations = 3, .flat = TRUE});
  g_assert_cmpuint(flat->image_runs, ==, 3 * 50 * 20);
}

static void test_seed_decides(gconstpointer data) {
  EspEvolveOptions options = *(const EspEvolveOptions *)data;
  g_autoptr(EspDataset) dataset = esp_scenes_new(5, 3, 3, 3);
  g_autoptr(EspEvolveState) first = esp_scenes_evolve(dataset, &options);
  g_autofree char *expected = esp_scenes_text(first->best);

  /* The GPU's way of spreading the work, and no cache. */
  g_setenv("ESPALIER_GEOMETRY", "gpu", TRUE);
  g_autoptr(EspDevice) device = esp_device_open(NULL, NULL);
  g_unsetenv("ESPALIER_GEOMETRY");
  g_autoptr(EspRunner) runner = esp_runner_new(device, NULL);
  esp_runner_set_budget(runner, 0);
  g_autoptr(EspEvolveState) second = esp_evolve(runner, dataset, &options, NULL, NULL, NULL, NULL);
  g_autofree char *again = esp_scenes_text(second->best);
  g_assert_cmpstr(again, ==, expected);

  options.seed++;
  g_autoptr(EspEvolveState) third = esp_scenes_evolve(dataset, &options);
  g_autofree char *other = esp_scenes_text(third->best);
  g_assert_cmpstr(other, !=, expected);
}

typedef struct {
  GCancellable *cancellable;
  guint stop_at; /* the report after which to cancel */
  guint reports;
  double fraction;
} Watcher;

static void watch(const EspEvolveState *state, gpointer user_data) {
  Watcher *watcher = user_data;
  g_assert_cmpfloat(state->fraction, >, watcher->fraction);
  g_assert_cmpfloat(state->fraction, <=, 1);
  watcher->fraction = state->fraction;
  if (++watcher->reports == watcher->stop_at)
    g_cancellable_cancel(watcher->cancellable);
}

static void test_stop(gconstpointer options) {
  g_autoptr(EspDataset) dataset = esp_scenes_new(5, 1, 2, 4);
  g_autoptr(EspRunner) runner = esp_test_runner();
  for (guint stop_at = 0; stop_at <= 7; stop_at++) {
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    Watcher watcher = {cancellable, stop_at};
    if (stop_at == 0)
      g_cancellable_cancel(cancellable);
    g_autoptr(GError) error = NULL;
    g_autoptr(EspEvolveState) state =
        esp_evolve(runner, dataset, options, watch, &watcher, cancellable, &error);
    g_assert_cmpuint(watcher.reports, ==, stop_at);
    if (stop_at == 0) {
      g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
    } else {
      g_assert_no_error(error);
      g_assert_cmpfloat(esp_scenes_score(state->best, dataset), >, 0.7);
    }
  }
}

static void test_any_time_gives_a_result(gconstpointer data) {
  const EspEvolveOptions options = {((const EspEvolveOptions *)data)->preset, .seconds = 1e-6};
  g_autoptr(EspDataset) dataset = esp_scenes_new(5, 1, 2, 4);
  g_autoptr(EspEvolveState) state = esp_scenes_evolve(dataset, &options);
  g_assert_cmpuint(state->generation, ==, 1);
  g_assert_cmpfloat(esp_scenes_score(state->best, dataset), >, 0.7);
}

/* Tiny, flat and mixed images give a pipeline that runs, however poor. */
static void test_awkward_sets(gconstpointer options) {
  static const char *const masks[] = {"01", "0/1", "0000/0100/0000", "..1/0.."};
  for (gsize i = 0; i < G_N_ELEMENTS(masks); i++) {
    g_autoptr(EspDataset) dataset = esp_dataset_new();
    g_autoptr(EspImage) mask = esp_test_labels(masks[i], 2);
    g_autoptr(EspImage) flat = esp_image_new(mask->width, mask->height, 1);
    g_assert_true(esp_dataset_add(dataset, "flat", flat, mask, NULL));
    if (i % 2 == 1)
      esp_scene_add(dataset, 40, 30, 3, 2, i);
    g_autoptr(EspEvolveState) state = esp_scenes_evolve(dataset, options);
    g_assert_cmpfloat(esp_scenes_score(state->best, dataset), >=, i % 2 == 1 ? 0.5 : 0);
  }
}

static void test_one_class_is_refused(void) {
  g_autoptr(EspDataset) dataset = esp_dataset_new();
  g_autoptr(EspImage) mask = esp_test_labels("00/00", 2);
  g_autoptr(EspImage) image = esp_test_noise(2, 2, 1, 8, 1);
  g_assert_true(esp_dataset_add(dataset, "blank", image, mask, NULL));
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_evolve(runner, dataset, &quick_staged, NULL, NULL, NULL, &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_DATA);
}

static void test_hold_out(void) {
  for (guint count = 1; count <= 11; count += 2) {
    g_autoptr(EspDataset) dataset = esp_scenes_new(count, 1, 3, count);
    g_autoptr(EspSet) all = esp_set_from_dataset(dataset);
    g_autoptr(EspSet) training = NULL;
    g_autoptr(EspSet) validation = NULL;
    esp_set_hold_out(all, &(EspRandom){count}, &training, &validation);
    for (guint k = 0; k < 3; k++) {
      g_assert_cmpuint(training->pixels[k] + validation->pixels[k], ==, all->pixels[k]);
      g_assert_cmpuint(training->pixels[k], >=, validation->pixels[k]);
    }
    g_assert_cmpuint(validation->images->shape.images, ==, count < 4 ? count : count / 5);
  }
}

/* Beyond what is fitted on at once, so the search works on crops. */
static void test_large_image(void) {
  g_autoptr(EspDataset) dataset = esp_dataset_new();
  esp_scene_add(dataset, 3300, 2600, 1, 2, 1);
  g_autoptr(EspDataset) unseen = esp_scenes_new(4, 1, 2, 2);
  g_autoptr(EspEvolveState) state =
      esp_scenes_evolve(dataset, &(EspEvolveOptions){.stages = 2, .generations = 2});
  g_assert_cmpfloat(esp_scenes_score(state->best, unseen), >, 0.9);
}

static void add_for_both(const char *name, GTestDataFunc test) {
  g_autofree char *staged = g_strconcat("/search/staged/", name, NULL);
  g_autofree char *classic = g_strconcat("/search/classic/", name, NULL);
  g_test_add_data_func(staged, &quick_staged, test);
  g_test_add_data_func(classic, &quick_classic, test);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path = g_strconcat("/search/", cases[i].name, NULL);
    g_test_add_data_func(path, &cases[i], test_learns);
  }
  add_for_both("seed-decides", test_seed_decides);
  add_for_both("stop", test_stop);
  add_for_both("any-time-gives-a-result", test_any_time_gives_a_result);
  add_for_both("awkward-sets", test_awkward_sets);
  g_test_add_func("/search/classic/reports-its-rule", test_classic_reports_its_rule);
  g_test_add_func("/search/classic/counts", test_classic_counts);
  g_test_add_func("/search/staged/large-image", test_large_image);
  g_test_add_func("/search/one-class-is-refused", test_one_class_is_refused);
  g_test_add_func("/search/hold-out", test_hold_out);
  return g_test_run();
}
