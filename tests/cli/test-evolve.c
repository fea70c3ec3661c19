/* The command evolve: its results, its reports, and stopping and resuming it. */
#include <math.h>
#include <signal.h>

#include "evolve/scenes.h"
#include "shell.h"

static void test_evolve(void) {
  esp_shell_write_lawns();
  JsonObject *report =
      esp_shell_ask("evolve images masks -o a.espalier --seed 7 --stages 4 --generations 4 --json");
  static const char *const keys[] = {"seconds",   "evaluations", "image_runs",
                                     "operators", "training",    "validation"};
  for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
    g_assert_cmpfloat(json_object_get_double_member(report, keys[i]), >, 0);
  g_assert_cmpfloat(
      json_object_get_double_member(esp_shell_ask("score a.espalier images masks --json"), "dice"),
      >, 0.7);

  esp_shell_run("evolve images masks -o b.espalier --seed 7 --stages 4 --generations 4", 0);
  g_autofree char *first = esp_test_read(esp_test_path("a.espalier"), NULL);
  g_autofree char *second = esp_test_read(esp_test_path("b.espalier"), NULL);
  g_assert_cmpstr(first, ==, second);
  g_assert_null(strstr(first, "images"));

  esp_shell_run("evolve images masks -o classic.espalier --preset classic --generations 1", 0);
  esp_shell_run("run classic.espalier images/0.png -o out", 0);
  g_assert_true(g_file_test(esp_test_path("out/0.png"), G_FILE_TEST_EXISTS));
}

#define TWO_DEVICES "'POCL_DEVICES=pthread pthread' evolve images masks --generations 3 "

static void test_several_devices(void) {
  static const char *const searches[] = {"--stages 3", "--preset classic",
                                         "--from 0.espalier --tune"};
  esp_shell_write_lawns();
  for (gsize i = 0; i < G_N_ELEMENTS(searches); i++) {
    g_autofree char *name = g_strdup_printf("%zu.espalier", i);
    g_autofree char *alone = g_strdup_printf(TWO_DEVICES "%s -o %s --device 0", searches[i], name);
    g_autofree char *shared = g_strdup_printf(TWO_DEVICES "%s -o two.espalier --json --device %s",
                                              searches[i], i == 0 ? "all" : "1,0");
    esp_shell_run(alone, 0);
    JsonObject *result = esp_shell_ask(shared);
    JsonArray *further = json_object_get_array_member(result, "further_devices");
    g_assert_cmpuint(json_array_get_length(further), ==, 1);
    const gint64 scored =
        json_object_get_int_member(json_array_get_object_element(further, 0), "candidates");
    g_assert_cmpint(scored, >, 0);
    g_assert_cmpint(scored, <, json_object_get_int_member(result, "evaluations"));
    g_autofree char *one = esp_test_read(esp_test_path(name), NULL);
    g_autofree char *two = esp_test_read(esp_test_path("two.espalier"), NULL);
    g_assert_cmpstr(two, ==, one);
  }
  esp_assert_contains(esp_shell_run(TWO_DEVICES "-o a.espalier --device 0,0", 2).err, "twice");
  esp_assert_contains(esp_shell_run(TWO_DEVICES "-o a.espalier --device 0,", 2).err,
                      "not a device");
  esp_assert_contains(esp_shell_run(TWO_DEVICES "-o a.espalier --device 0,99", 1).err, "“99”");
}

#define QUICK_SEARCH "evolve images masks --stages 2 --generations 1 --miss-weight 0.7 "

static void test_review(void) {
  esp_shell_write_lawns();
  esp_assert_contains(esp_shell_run(QUICK_SEARCH "-o plain.espalier", 0).out,
                      "held out from the search");
  JsonObject *result = esp_shell_ask(QUICK_SEARCH "-o a.espalier --folds 2 --account a.txt --json");
  g_autofree char *plain = esp_test_read(esp_test_path("plain.espalier"), NULL);
  g_autofree char *reviewed = esp_test_read(esp_test_path("a.espalier"), NULL);
  g_assert_cmpstr(reviewed, ==, plain);
  g_assert_false(g_file_test(esp_test_path("a.espalier.checkpoint"), G_FILE_TEST_EXISTS));
  JsonObject *held = json_object_get_object_member(result, "held_out");
  JsonObject *folds = json_object_get_object_member(result, "cross_validation");
  g_assert_cmpfloat(json_object_get_double_member(held, "dice"), ==,
                    json_object_get_double_member(result, "validation"));
  g_assert_cmpuint(json_array_get_length(json_object_get_array_member(folds, "images")), ==, 4);
  g_autofree char *account = esp_test_read(esp_test_path("a.txt"), NULL);
  esp_assert_contains(account, "from 4 labelled images");
  esp_assert_contains(account, "weight 0.7 for missed pixels");
  esp_assert_contains(account, "2-fold cross-validation");

  JsonObject *score = esp_shell_ask("score a.espalier images masks --json");
  JsonObject *explained = esp_shell_ask("explain a.espalier images masks --json");
  JsonArray *stages = json_object_get_array_member(explained, "stages");
  JsonObject *last = json_array_get_object_element(stages, json_array_get_length(stages) - 1);
  g_assert_cmpfloat(json_object_get_double_member(last, "dice_so_far"), ==,
                    json_object_get_double_member(score, "dice"));
  g_assert_cmpfloat(
      json_object_get_double_member(json_object_get_object_member(score, "otsu"), "dice"), <,
      json_object_get_double_member(score, "dice"));
  esp_assert_contains(esp_shell_run("explain a.espalier", 0).out, "Stage 1\n");

  esp_shell_run(QUICK_SEARCH "-o soft.espalier --probability", 0);
  esp_shell_run("run soft.espalier images/0.png -o evolved", 0);
  esp_shell_run("run a.espalier images/0.png -o added --probability", 0);
  g_autoptr(EspImage) evolved = esp_test_load(esp_test_path("evolved/0/probability.png"));
  g_autoptr(EspImage) added = esp_test_load(esp_test_path("added/0/probability.png"));
  esp_assert_same_pixels(added, evolved);
}

static void test_objects(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new_touching(4, 1);
  esp_scenes_save_objects(dataset, esp_test_path("images"), esp_test_path("labels"));
  JsonObject *evolved = esp_shell_ask(
      "evolve images labels --objects -o a.espalier --max-operators 25 --generations 2 --json");
  g_assert_cmpfloat(json_object_get_double_member(evolved, "validation_object_f1"), >, 0.8);
  JsonObject *scored = esp_shell_ask("score a.espalier images labels --objects --json");
  g_assert_cmpfloat(json_object_get_double_member(scored, "object_f1"), ==,
                    json_object_get_double_member(evolved, "training_object_f1"));
  g_assert_cmpfloat(json_object_get_double_member(scored, "true_objects"), ==, 4 * 18);

  esp_shell_run("run a.espalier images -o out", 0);
  g_autoptr(EspImage) labels = esp_test_load(esp_test_path("out/0.png"));
  g_assert_cmpuint(labels->depth, ==, 16);
  JsonObject *first =
      json_array_get_object_element(json_object_get_array_member(scored, "images"), 0);
  g_autofree char *row = g_strdup_printf("file,count\n0.png,%.0f\n",
                                         json_object_get_double_member(first, "found_objects"));
  g_autofree char *counts = esp_test_read(esp_test_path("out/numbers.csv"), NULL);
  esp_assert_contains(counts, row);

  /* In a plain mask, each pair of discs is one object. */
  for (guint i = 0; i < dataset->examples->len; i++) {
    const EspExample *example = dataset->examples->pdata[i];
    g_autofree char *path = g_build_filename("masks", example->path, NULL);
    esp_test_save(path, example->mask);
  }
  g_assert_cmpfloat(
      json_object_get_double_member(esp_shell_ask("score a.espalier images masks --json"), "dice"),
      ==, json_object_get_double_member(scored, "dice"));
  const EspOutput plain = esp_shell_run("score a.espalier images masks --objects --json", 0);
  esp_assert_contains(plain.err, "connected part");
  g_assert_cmpfloat(
      json_object_get_double_member(json_node_get_object(esp_shell_parse(plain)), "true_objects"),
      ==, 4 * 9);
  esp_shell_run("score a.espalier images labels --objects --invert-masks", 2);
  esp_shell_run("evolve images labels --objects -o b.espalier --preset classic", 2);
  esp_shell_run("evolve images labels --objects -o b.espalier --max-operators 8", 2);
}

static void test_image_without_extension_is_kept(void) {
  const char *scan = esp_test_write("scan", PICTURE, -1);
  esp_test_write("mask.pgm", MASK, -1);
  esp_assert_contains(esp_shell_run("evolve scan mask.pgm -o scan", 2).err, "not an image");
  esp_assert_contains(esp_shell_run("evolve scan mask.pgm -o a.espalier --account scan", 2).err,
                      "its own");
  g_autofree char *kept = esp_test_read(scan, NULL);
  g_assert_cmpstr(kept, ==, PICTURE);
}

static void test_interrupt(void) {
  esp_shell_write_lawns();
  g_autoptr(GSubprocess) process =
      esp_shell_start("evolve images masks -o a.espalier --stages 500 --generations 50 --json");
  g_autoptr(GDataInputStream) log = g_data_input_stream_new(g_subprocess_get_stderr_pipe(process));
  /* Progress shows a Dice once there is a pipeline to save. */
  for (gboolean has_best = FALSE; !has_best;) {
    g_autofree char *line = g_data_input_stream_read_line(log, NULL, NULL, NULL);
    g_assert_nonnull(line);
    has_best = strstr(line, "Dice") != NULL;
  }
  g_subprocess_send_signal(process, SIGINT);
  g_assert_true(json_object_get_boolean_member(
      json_node_get_object(esp_shell_parse(esp_shell_finish(process, 0))), "stopped"));
  g_assert_cmpfloat(
      json_object_get_double_member(esp_shell_ask("score a.espalier images masks --json"), "dice"),
      >, 0);
  g_assert_true(g_file_test(esp_test_path("a.espalier.checkpoint"), G_FILE_TEST_EXISTS));
}

static void kill_at_checkpoint(const char *line) {
  g_autoptr(GSubprocess) process = esp_shell_start(line);
  const char *checkpoint = esp_test_path("a.espalier.checkpoint");
  while (!g_file_test(checkpoint, G_FILE_TEST_EXISTS))
    g_usleep(10000);
  g_subprocess_force_exit(process);
  g_assert_true(g_subprocess_wait(process, NULL, NULL));
}

static void test_resume_from(void) {
  esp_shell_write_lawns();
  esp_shell_run("evolve images masks -o start.espalier --stages 1 --generations 1", 0);
  esp_test_write("other.espalier", PIPELINE("otsu", "in"), -1);
  esp_test_write("a.espalier", PIPELINE("otsu", "in"), -1);
  kill_at_checkpoint("evolve images masks -o a.espalier --from start.espalier --stages 500");
  esp_assert_contains(
      esp_shell_run("evolve images masks -o a.espalier --resume --from other.espalier", 2).err,
      "did not start from");
  /* These get as far as the check of the images. */
  static const char *const taken[] = {"start", "a", "gone"};
  for (gsize i = 0; i < G_N_ELEMENTS(taken); i++) {
    g_autofree char *line = g_strdup_printf(
        "evolve images/0.png masks -o a.espalier --resume --from %s.espalier", taken[i]);
    esp_assert_contains(esp_shell_run(line, 1).err, "not those");
  }
}

/* Killed at any moment, it has lost no more than its last seconds. */
static void test_resume(void) {
  esp_shell_write_lawns();
  esp_shell_run("evolve images masks -o whole.espalier --seed 5 --stages 2 --generations 30", 0);
  kill_at_checkpoint("evolve images masks -o a.espalier --seed 5 --stages 500 --generations 30");
  const char *checkpoint = esp_test_path("a.espalier.checkpoint");
  esp_assert_contains(
      esp_shell_run("evolve images masks -o a.espalier --resume --from whole.espalier", 2).err,
      "did not start from");
  esp_assert_contains(esp_shell_run("evolve images masks -o a.espalier --seed 6 --resume", 2).err,
                      "--seed 5");
  esp_assert_contains(esp_shell_run("evolve images/0.png masks -o a.espalier --resume", 1).err,
                      "not those");

  /* The first stages do not depend on how many follow, which keeps this test short. */
  g_autofree char *saved = esp_test_read(checkpoint, NULL);
  g_autoptr(GString) shorter = g_string_new(saved);
  g_assert_cmpuint(g_string_replace(shorter, "[settings]", "[old]", 0), ==, 1);
  g_string_append(shorter, "[settings]\nseed=5\nstages=2\ngenerations=30\n");
  esp_test_write("a.espalier.checkpoint", shorter->str, -1);
  esp_assert_contains(esp_shell_run("evolve images masks -o a.espalier --resume", 0).err,
                      "Going on");
  g_autofree char *resumed = esp_test_read(esp_test_path("a.espalier"), NULL);
  g_autofree char *whole = esp_test_read(esp_test_path("whole.espalier"), NULL);
  g_assert_cmpstr(resumed, ==, whole);
  g_assert_false(g_file_test(checkpoint, G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/cli/evolve", test_evolve);
  g_test_add_func("/cli/several-devices", test_several_devices);
  g_test_add_func("/cli/review", test_review);
  g_test_add_func("/cli/objects", test_objects);
  g_test_add_func("/cli/image-without-extension-is-kept", test_image_without_extension_is_kept);
  g_test_add_func("/cli/interrupt", test_interrupt);
  g_test_add_func("/cli/resume", test_resume);
  g_test_add_func("/cli/resume-from", test_resume_from);
  return g_test_run();
}
