/* The real program, $ESPALIER_CLI, with the injector, $ESPALIER_INJECTOR, preloaded. */
#include <json-glib/json-glib.h>

#include "evolve/lawn.h"
#include "faults/injector.h"
#include "graph/chain.h"
#include "graph/project.h"
#include "ops/catalog.h"
#include "support.h"

#define LAWNS 4
#define NOTICE ESP_INJECTOR_GPU_NAME " (GPU) failed, so the work goes on with"
#define EVOLVE "evolve images masks --stages 3 --generations 2 -o"

/* It lasts as long as the test case. */
typedef struct {
  JsonObject *json; /* NULL if the command printed none */
  const char *said;
  guint matched;
} Outcome;

static GSubprocess *start(const char *devices, const char *rules, const char *line) {
  g_autofree char *full = g_strdup_printf("program %s --json", line);
  g_auto(GStrv) words = NULL;
  g_assert_true(g_shell_parse_argv(full, NULL, &words, NULL));
  g_free(words[0]);
  words[0] = g_strdup(g_getenv("ESPALIER_CLI"));
  /* ASan wants to be the first library, for the sake of functions that the injector leaves alone.
   */
  g_autofree char *asan =
      g_strjoin(":", "verify_asan_link_order=0", g_getenv("ASAN_OPTIONS"), NULL);
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_subprocess_launcher_set_cwd(launcher, esp_test_path("."));
  g_subprocess_launcher_setenv(launcher, "ASAN_OPTIONS", asan, TRUE);
  g_subprocess_launcher_setenv(launcher, "LD_PRELOAD", g_getenv("ESPALIER_INJECTOR"), TRUE);
  g_subprocess_launcher_setenv(launcher, "POCL_DEVICES", devices, TRUE);
  g_subprocess_launcher_setenv(launcher, "ESPALIER_TEST_FAULTS", rules, TRUE);
  return g_subprocess_launcher_spawnv(launcher, (const char *const *)words, NULL);
}

/* However a command ends, it must have released all that it made. */
static Outcome run_on(const char *devices, const char *rules, const char *line, int status) {
  g_test_message("%s: espalier-cli %s", rules, line);
  g_autoptr(GSubprocess) process = start(devices, rules, line);
  g_autofree char *out = NULL;
  char *said = NULL;
  g_assert_true(g_subprocess_communicate_utf8(process, NULL, NULL, &out, &said, NULL));
  g_test_queue_free(said);
  if (!g_subprocess_get_if_exited(process) || g_subprocess_get_exit_status(process) != status ||
      strstr(said, "Sanitizer") != NULL || strstr(said, "CRITICAL") != NULL)
    g_error("The status should be %d. The program said: %s", status, said);
  esp_assert_contains(said, ", 0 objects leaked");
  const char *counts = strstr(said, "injector: ") + strlen("injector: ");
  Outcome outcome = {NULL, said, (guint)g_ascii_strtoull(counts, NULL, 10)};
  if (*out != '\0') {
    JsonNode *root = json_from_string(out, NULL);
    g_test_queue_destroy((GDestroyNotify)json_node_unref, root);
    outcome.json = json_node_get_object(root);
  }
  return outcome;
}

static Outcome run(const char *rules, const char *line, int status) {
  return run_on("pthread pthread", rules, line, status);
}

static void write_inputs(void) {
  for (guint i = 0; i < LAWNS; i++) {
    g_autoptr(EspImage) image = NULL;
    g_autoptr(EspImage) mask = NULL;
    g_autofree char *image_name = g_strdup_printf("images/%u.png", i);
    g_autofree char *mask_name = g_strdup_printf("masks/%u.png", i);
    esp_lawn_draw(i, 80, 60, &image, &mask);
    esp_test_save(image_name, image);
    esp_test_save(mask_name, mask);
  }
  g_autoptr(EspGraph) graph = esp_chain_parse("negative | threshold 0.6", esp_operators(), NULL);
  g_assert_true(esp_project_save(&(EspProject){.graph = graph}, esp_test_path("p.espalier"), NULL));
}

static void assert_same_file(const char *first, const char *second) {
  gsize sizes[2];
  g_autofree char *a = esp_test_read(esp_test_path(first), &sizes[0]);
  g_autofree char *b = esp_test_read(esp_test_path(second), &sizes[1]);
  g_assert_cmpmem(a, sizes[0], b, sizes[1]);
}

/* Runs `calm` without a fault, and `troubled` on a GPU that dies halfway through its launches. */
static void run_both(const char *calm, const char *troubled, Outcome *outcomes) {
  write_inputs();
  outcomes[0] = run("gpu:clEnqueueNDRangeKernel:0", calm, 0);
  g_assert_cmpstr(json_object_get_string_member(outcomes[0].json, "device"), ==,
                  ESP_INJECTOR_GPU_NAME);
  g_assert_false(json_object_has_member(outcomes[0].json, "hand_over"));

  g_autofree char *rule =
      g_strdup_printf("gpu:clEnqueueNDRangeKernel:%u+", outcomes[0].matched / 2 + 1);
  outcomes[1] = run(rule, troubled, 0);
  g_assert_cmpstr(json_object_get_string_member(outcomes[1].json, "device"), !=,
                  ESP_INJECTOR_GPU_NAME);
  esp_assert_contains(json_object_get_string_member(outcomes[1].json, "hand_over"), NOTICE);
  esp_assert_contains(outcomes[1].said, NOTICE);
  g_assert_true(strstr(outcomes[1].said, NOTICE) == g_strrstr(outcomes[1].said, NOTICE));
}

static void test_apply(void) {
  Outcome outcomes[2];
  run_both("apply 'negative | multiply 0.7' images/0.png -o a.png",
           "apply 'negative | multiply 0.7' images/0.png -o b.png", outcomes);
  assert_same_file("a.png", "b.png");
}

static void test_run(void) {
  Outcome outcomes[2];
  run_both("run p.espalier images -o a --device gpu", "run p.espalier images -o b --device gpu",
           outcomes);
  for (guint i = 0; i < LAWNS; i++) {
    g_autofree char *a = g_strdup_printf("a/%u.png", i);
    g_autofree char *b = g_strdup_printf("b/%u.png", i);
    assert_same_file(a, b);
  }
}

static void test_score(void) {
  Outcome outcomes[2];
  run_both("score p.espalier images masks", "score p.espalier images masks", outcomes);
  const double dice = json_object_get_double_member(outcomes[0].json, "dice");
  g_assert_cmpfloat(dice, >, 0);
  g_assert_cmpfloat(json_object_get_double_member(outcomes[1].json, "dice"), ==, dice);
}

static void test_evolve(void) {
  Outcome outcomes[2];
  run_both(EVOLVE " a.espalier", EVOLVE " b.espalier", outcomes);
  assert_same_file("a.espalier", "b.espalier");
}

/* The GPU leads, and the CPU beside it fails for good. */
static void test_team_loses_a_member(void) {
  write_inputs();
  run("", EVOLVE " a.espalier", 0);
  const Outcome outcome = run("cpu:clFinish:3+", EVOLVE " b.espalier --device all", 0);
  esp_assert_contains(outcome.said, "went on without");
  assert_same_file("a.espalier", "b.espalier");
}

static void test_no_cpu_device(void) {
  static const char *const rules[] = {"gpu:clCreateContext:1", "gpu:clBuildProgram:1"};
  write_inputs();
  for (gsize i = 0; i < G_N_ELEMENTS(rules); i++) {
    const Outcome outcome = run_on("pthread", rules[i], "apply negative images/0.png -o a.png", 1);
    esp_assert_contains(outcome.said, "no CPU device to take over");
    esp_assert_contains(outcome.said, "pocl-opencl-icd");
    g_assert_false(g_file_test(esp_test_path("a.png"), G_FILE_TEST_EXISTS));
  }
}

/* What was finished is whole, and what was there before is untouched. */
static void test_failing_cpu(void) {
  write_inputs();
  esp_test_write("old.png", "old", -1);
  const Outcome applied =
      run("cpu:clEnqueueReadBuffer:1+", "apply negative images/0.png -o old.png --device cpu", 1);
  esp_assert_contains(applied.said, "(CPU) failed");
  g_autofree char *old = esp_test_read(esp_test_path("old.png"), NULL);
  g_assert_cmpstr(old, ==, "old");

  const guint reads =
      run("cpu:clEnqueueReadBuffer:0", "run p.espalier images -o a --device cpu", 0).matched;
  g_autofree char *rule = g_strdup_printf("cpu:clEnqueueReadBuffer:%u+", reads);
  esp_assert_contains(run(rule, "run p.espalier images -o b --device cpu", 1).said, "(CPU) failed");
  g_autoptr(GDir) folder = g_dir_open(esp_test_path("b"), 0, NULL);
  guint whole = 0;
  for (const char *name; (name = g_dir_read_name(folder)) != NULL;) {
    g_autofree char *a = g_build_filename("a", name, NULL);
    g_autofree char *b = g_build_filename("b", name, NULL);
    if (g_str_has_suffix(name, ".png")) {
      assert_same_file(a, b);
      whole++;
    }
  }
  g_assert_cmpuint(whole, >, 0);
  g_assert_cmpuint(whole, <, LAWNS);
}

static void test_evolve_keeps_its_best(void) {
  write_inputs();
  const guint waits = run("cpu:clFinish:0", EVOLVE " a.espalier --device cpu", 0).matched;
  g_autofree char *rule = g_strdup_printf("cpu:clFinish:%u+", waits * 3 / 4);
  const Outcome outcome = run(rule, EVOLVE " b.espalier --device cpu", 1);
  esp_assert_contains(outcome.said, "(CPU) failed");
  esp_assert_contains(outcome.said, "best pipeline so far");
  const Outcome scored = run("", "score b.espalier images masks", 0);
  g_assert_cmpfloat(json_object_get_double_member(scored.json, "dice"), >, 0.2);

  run("", EVOLVE " b.espalier --resume", 0);
  assert_same_file("a.espalier", "b.espalier");
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/commands/apply", test_apply);
  g_test_add_func("/commands/run", test_run);
  g_test_add_func("/commands/score", test_score);
  g_test_add_func("/commands/evolve", test_evolve);
  g_test_add_func("/commands/team-loses-a-member", test_team_loses_a_member);
  g_test_add_func("/commands/no-cpu-device", test_no_cpu_device);
  g_test_add_func("/commands/failing-cpu", test_failing_cpu);
  g_test_add_func("/commands/evolve-keeps-its-best", test_evolve_keeps_its_best);
  return g_test_run();
}
