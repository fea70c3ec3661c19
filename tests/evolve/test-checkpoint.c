/* A search that goes on from a checkpoint ends as an unbroken one does. */
#include "errors.h"
#include "evolve/checkpoint.h"
#include "graph/chain.h"
#include "ops/catalog.h"
#include "scenes.h"
#include "support.h"

typedef struct {
  const char *name;
  EspEvolveOptions options;
  const char *start; /* a chain, or NULL */
  guint stops[3];    /* the reports after which to stop, counted in each run from its beginning */
} Case;

static const Case cases[] = {
    {"staged", {ESP_PRESET_STAGED, 1, .stages = 4, .generations = 3}, NULL, {1, 5, 12}},
    {"classic", {ESP_PRESET_CLASSIC, 1, .generations = 6}, NULL, {2, 9, 17}},
    {"tune", {ESP_PRESET_TUNE, 1, .generations = 8}, "gaussian | threshold", {1, 3, 6}},
    {"from", {ESP_PRESET_STAGED, 1, .stages = 3, .generations = 3}, "luma | sobel", {2, 3, 7}},
};

typedef struct {
  GCancellable *cancellable;
  guint reports_left;
} Stopper;

static void stop_in_time(const EspEvolveState *state, gpointer user_data) {
  Stopper *stopper = user_data;
  if (--stopper->reports_left == 0)
    g_cancellable_cancel(stopper->cancellable);
}

/* Goes on from the file at `path`, and saves it again. Returns the steps that were computed. */
static guint64 go_on(const char *path, EspEvolveOptions options, const EspDataset *dataset,
                     guint stop_at, EspEvolveState **state) {
  g_autoptr(GError) error = NULL;
  g_autoptr(EspCheckpoint) checkpoint = esp_checkpoint_load(path, &error);
  g_assert_no_error(error);
  g_assert_true(esp_checkpoint_bind(checkpoint, dataset, NULL));
  esp_checkpoint_apply(checkpoint, &options);
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  *state = esp_evolve(runner, dataset, &options, stop_in_time, &(Stopper){cancellable, stop_at},
                      cancellable, &error);
  g_assert_no_error(error);
  esp_checkpoint_advance(checkpoint, *state);
  g_assert_true(esp_checkpoint_save(checkpoint, path, NULL));
  return esp_runner_get_counts(runner).steps;
}

static const char *save_new(const char *name, const EspGraph *start, const EspDataset *dataset) {
  const char *path = esp_test_path(name);
  g_autoptr(EspCheckpoint) checkpoint = esp_checkpoint_new(start);
  g_assert_true(esp_checkpoint_bind(checkpoint, dataset, NULL));
  g_assert_true(esp_checkpoint_save(checkpoint, path, NULL));
  return path;
}

static void assert_same_result(const EspEvolveState *actual, const EspEvolveState *expected) {
  g_autofree char *actual_text = esp_scenes_text(actual->best);
  g_autofree char *expected_text = esp_scenes_text(expected->best);
  g_assert_cmpstr(actual_text, ==, expected_text);
  g_assert_cmpuint(actual->evaluations, ==, expected->evaluations);
  g_assert_cmpfloat(actual->validation, ==, expected->validation);
}

static void test_same_end(gconstpointer data) {
  const Case *search = data;
  g_autoptr(EspDataset) dataset = esp_scenes_new(5, 3, search->start != NULL ? 2 : 3, 3);
  g_autoptr(EspGraph) start =
      search->start != NULL ? esp_chain_parse(search->start, esp_operators(), NULL) : NULL;
  EspEvolveOptions options = search->options;
  options.start = start;
  g_autoptr(EspEvolveState) expected = esp_scenes_evolve(dataset, &options);
  g_autoptr(EspEvolveState) unbroken = NULL;
  const guint64 all_steps = go_on(save_new("a", start, dataset), options, dataset, 0, &unbroken);
  assert_same_result(unbroken, expected);

  const char *path = save_new("b", start, dataset);
  for (guint i = 0; i < G_N_ELEMENTS(search->stops); i++) {
    g_autoptr(EspEvolveState) stopped = NULL;
    go_on(path, options, dataset, search->stops[i], &stopped);
    g_assert_cmpuint(stopped->evaluations, <=, expected->evaluations);
  }
  g_autoptr(EspEvolveState) resumed = NULL;
  g_assert_cmpuint(go_on(path, options, dataset, 0, &resumed), <, all_steps * 2 / 3);
  assert_same_result(resumed, expected);
}

/* The clock decided how long each stage was, and the journal remembers what it said. */
static void test_timed(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new(4, 1, 2, 3);
  const EspEvolveOptions options = {ESP_PRESET_STAGED, .stages = 3, .seconds = 0.5};
  const char *path = save_new("a", NULL, dataset);
  g_autoptr(EspEvolveState) first = NULL;
  g_autoptr(EspEvolveState) second = NULL;
  go_on(path, options, dataset, 0, &first);
  /* Stopping cannot cut short what is being retraced. */
  go_on(path, options, dataset, 1, &second);
  assert_same_result(second, first);
}

static void test_other_data(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new(2, 1, 2, 3);
  g_autoptr(EspDataset) other = esp_scenes_new(2, 1, 2, 4);
  g_autoptr(EspCheckpoint) checkpoint = esp_checkpoint_load(save_new("a", NULL, dataset), NULL);
  g_autoptr(GError) error = NULL;
  g_assert_false(esp_checkpoint_bind(checkpoint, other, &error));
  g_assert_error(error, ESP_ERROR, ESP_ERROR_DATA);
}

static char *read_sample(void) {
  g_autofree char *path = g_test_build_filename(G_TEST_DIST, "evolve/version-1.checkpoint", NULL);
  return esp_test_read(path, NULL);
}

/* The sample is of a search that was stopped in its third stage of four. Its journal is of a
 * revision that no version has, so its best pipeline is what goes on. */
static void test_version_1(void) {
  g_autofree char *text = read_sample();
  g_autoptr(EspCheckpoint) checkpoint = esp_checkpoint_from_text(text, strlen(text), NULL);
  g_assert_cmpstr(g_hash_table_lookup(checkpoint->settings, "generations"), ==, "3");
  const guint operators = esp_graph_count_operators(checkpoint->best);
  EspEvolveOptions options = {.generations = 3};
  g_assert_false(esp_checkpoint_apply(checkpoint, &options));
  g_autoptr(EspDataset) dataset = esp_scenes_new(5, 3, 3, 3);
  g_autoptr(EspEvolveState) state = esp_scenes_evolve(dataset, &options);
  g_assert_cmpuint(state->stages, ==, 4);
  g_assert_cmpuint(state->evaluations, ==, 2 * 3 * 32);
  g_assert_cmpuint(esp_graph_count_operators(state->best), >, operators);
}

static void test_damage(void) {
  static const char *const damages[][3] = {
      {"version=1", "version=2", "newer"},
      {"[espalier-checkpoint]", "", "damaged"},
      {"stages-done=2", "stages-done=5", "damaged"},
      {"\n\n[settings]", "A\n\n[settings]", "damaged"},
      {"classify", "classy", "damaged"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(damages); i++) {
    g_autofree char *sample = read_sample();
    g_autoptr(GString) text = g_string_new(sample);
    g_assert_cmpuint(g_string_replace(text, damages[i][0], damages[i][1], 0), >, 0);
    g_autoptr(GError) error = NULL;
    g_assert_null(esp_checkpoint_load(esp_test_write("broken", text->str, -1), &error));
    esp_assert_contains(error->message, "broken");
    esp_assert_contains(error->message, damages[i][2]);
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path = g_strconcat("/checkpoint/same-end/", cases[i].name, NULL);
    g_test_add_data_func(path, &cases[i], test_same_end);
  }
  g_test_add_func("/checkpoint/timed", test_timed);
  g_test_add_func("/checkpoint/other-data", test_other_data);
  g_test_add_func("/checkpoint/version-1", test_version_1);
  g_test_add_func("/checkpoint/damage", test_damage);
  return g_test_run();
}
