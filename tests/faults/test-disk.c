/* The real program, $ESPALIER_CLI, on a disk that fills up and with kills in the middle of a write.
 * $ESPALIER_BAD_DISK is the library that brings these about. */
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>

#include "evolve/lawn.h"
#include "graph/chain.h"
#include "graph/project.h"
#include "image/files.h"
#include "ops/catalog.h"
#include "support.h"

#define IMAGES 6
#define KILLED (-SIGKILL)
#define BATCH "run new.espalier images --objects -o "
#define OLD_BATCH "run old.espalier images --objects -o "
/* For each input an image, a line in the ledger and its rows; and last the CSV file. */
#define WRITES (3 * IMAGES + 1)

/* Returns what the program said. */
static const char *run(const char *disk, const char *line, int status) {
  g_test_message("%s: espalier-cli %s", disk, line);
  g_autofree char *program = g_shell_quote(g_getenv("ESPALIER_CLI"));
  g_autofree char *full = g_strjoin(" ", program, line, NULL);
  g_auto(GStrv) words = NULL;
  g_assert_true(g_shell_parse_argv(full, NULL, &words, NULL));
  g_autofree char *asan =
      g_strjoin(":", "verify_asan_link_order=0", g_getenv("ASAN_OPTIONS"), NULL);
  g_auto(GStrv) settings = g_environ_setenv(g_get_environ(), "ASAN_OPTIONS", asan, TRUE);
  settings = g_environ_setenv(settings, "LD_PRELOAD", g_getenv("ESPALIER_BAD_DISK"), TRUE);
  settings = g_environ_setenv(settings, "ESPALIER_TEST_DISK", disk, TRUE);
  char *said = NULL;
  int outcome = 0;
  g_assert_true(g_spawn_sync(esp_test_path("."), words, settings, G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                             NULL, NULL, &said, &outcome, NULL));
  g_test_queue_free(said);
  if ((WIFEXITED(outcome) ? WEXITSTATUS(outcome) : -WTERMSIG(outcome)) != status ||
      strstr(said, "Sanitizer") != NULL || strstr(said, "CRITICAL") != NULL)
    g_error("The status should be %d. The program said: %s", status, said);
  return said;
}

static void write_pipeline(const char *name, const char *chain) {
  g_autoptr(EspGraph) graph = esp_chain_parse(chain, esp_operators(), NULL);
  g_assert_true(esp_project_save(&(EspProject){graph}, esp_test_path(name), NULL));
}

static void write_inputs(guint count) {
  for (guint i = 0; i < count; i++) {
    g_autoptr(EspImage) image = NULL;
    g_autoptr(EspImage) mask = NULL;
    esp_lawn_draw(i, 64, 48, &image, &mask);
    g_autofree char *name = g_strdup_printf("images/%u.png", i);
    esp_test_save(name, image);
    g_autofree char *mask_name = g_strdup_printf("masks/%u.png", i);
    esp_test_save(mask_name, mask);
  }
  write_pipeline("old.espalier", "threshold 0.3");
  write_pipeline("new.espalier", "threshold 0.4");
}

static GBytes *read_file(const char *folder, const char *name) {
  g_autofree char *relative = g_build_filename(folder, name, NULL);
  gsize size = 0;
  char *data = esp_test_read(esp_test_path(relative), &size);
  return g_bytes_new_take(data, size);
}

/* Puts the results of the old pipeline into "out". */
static void restore_old(void) {
  g_autoptr(GDir) folder = g_dir_open(esp_test_path("old"), 0, NULL);
  for (const char *name = NULL; (name = g_dir_read_name(folder)) != NULL;) {
    g_autoptr(GBytes) bytes = read_file("old", name);
    g_autofree char *relative = g_build_filename("out", name, NULL);
    esp_test_write(relative, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
  }
}

static void assert_old_or_new(gboolean drafts_allowed) {
  g_autoptr(GDir) folder = g_dir_open(esp_test_path("out"), 0, NULL);
  guint results = 0;
  for (const char *name = NULL; (name = g_dir_read_name(folder)) != NULL;) {
    if (g_str_equal(name, ".espalier-ledger") || (drafts_allowed && name[0] == '.'))
      continue;
    g_autoptr(GBytes) found = read_file("out", name);
    g_autoptr(GBytes) old = read_file("old", name);
    g_autoptr(GBytes) new = read_file("new", name);
    g_assert_true(g_bytes_equal(found, old) ||
                  (g_bytes_equal(found, new) && g_str_has_suffix(name, ".png")));
    results++;
  }
  g_assert_cmpuint(results, ==, IMAGES + 1);
}

static void test_batch(gconstpointer mode) {
  const gboolean kills = g_str_equal(mode, "kill");
  write_inputs(IMAGES);
  run("", OLD_BATCH "old", 0);
  run("", BATCH "new", 0);
  static const guint moments[] = {1, 5, 9, WRITES - 2, WRITES - 1, WRITES};
  for (gsize i = 0; i < G_N_ELEMENTS(moments); i++) {
    restore_old();
    g_autofree char *disk = g_strdup_printf("%s:%u", (const char *)mode, moments[i]);
    const char *said = run(disk, BATCH "out", kills ? KILLED : 1);
    if (!kills)
      esp_assert_contains(said, "No space left");
    assert_old_or_new(kills);
    said = run("", BATCH "out --resume", 0);
    if (moments[i] == WRITES)
      esp_assert_contains(said, "6 images were finished already");
    esp_assert_same_folder(esp_test_path("out"), esp_test_path("new"));
  }
}

static void test_interrupt(void) {
  write_inputs(100);
  run("", BATCH "new", 0);
  esp_assert_contains(run("stop:150", BATCH "out", 1), "--resume");
  esp_assert_contains(run("", BATCH "out --resume", 0), "finished already");
  g_autoptr(GBytes) resumed = read_file("out", "objects.csv");
  g_autoptr(GBytes) unbroken = read_file("new", "objects.csv");
  g_assert_true(g_bytes_equal(resumed, unbroken));
}

static guint count_entries(const char *relative) {
  g_autoptr(GDir) folder = g_dir_open(esp_test_path(relative), 0, NULL);
  guint count = 0;
  while (g_dir_read_name(folder) != NULL)
    count++;
  return count;
}

/* The line ends with the path that it writes. */
static void test_one_file(gconstpointer line) {
  write_inputs(2);
  const char *path = esp_test_write(strrchr(line, ' ') + 1, "precious", -1);
  g_assert_no_errno(g_chmod(path, 0640));
  esp_assert_contains(run("full:1", line, 1), "No space left");
  g_assert_cmpuint(count_entries("out"), ==, 1);
  for (guint i = 0; i < 3; i++)
    run("kill:1", line, KILLED);
  /* One draft; but a slow search is killed in writing its checkpoint, which has its own. */
  g_assert_cmpuint(count_entries("out"), <=, g_str_has_prefix(line, "evolve") ? 3 : 2);
  g_autofree char *old = esp_test_read(path, NULL);
  g_assert_cmpstr(old, ==, "precious");

  run("", line, 0);
  g_assert_cmpuint(count_entries("out"), ==, 1);
  GStatBuf status;
  g_assert_no_errno(g_stat(path, &status));
  g_assert_cmpint(status.st_size, >, strlen("precious"));
  g_assert_cmpuint(status.st_mode & ACCESSPERMS, ==, 0640);
}

static void test_letter_case(void) {
  write_inputs(0);
  esp_test_write("images/Ä.pgm", "P2 1 1 1 0", -1);
  esp_test_write("images/ä.pgm", "P2 1 1 1 1", -1);
  const guint before = count_entries(".");
  esp_assert_contains(run("caseless", BATCH "out", 1), "same name");
  g_assert_cmpuint(count_entries("."), ==, before);
  run("", BATCH "out", 0);
}

#define RIVAL_BYTES 100000

static gpointer write_often(gpointer path) {
  for (guint round = 0; round < 20; round++) {
    g_autofree char *text = g_strnfill(RIVAL_BYTES, (char)('a' + round));
    g_assert_true(esp_files_write(path, text, RIVAL_BYTES, NULL));
    g_autofree char *found = esp_test_read(path, NULL);
    g_assert_cmpuint(strspn(found, (char[]){found[0], '\0'}), ==, RIVAL_BYTES);
  }
  return NULL;
}

/* The name is as long as names can be, so its draft cannot be named by adding to it. */
static void test_rival_writers(void) {
  g_autofree char *name = g_strnfill(NAME_MAX, 'n');
  const char *path = esp_test_path(name);
  GThread *threads[4];
  for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
    threads[i] = g_thread_new("writer", write_often, (gpointer)path);
  for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
    g_thread_join(threads[i]);
  g_assert_cmpuint(count_entries("."), ==, 1);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_data_func("/disk/batch-killed", "kill", test_batch);
  g_test_add_data_func("/disk/batch-full", "full", test_batch);
  g_test_add_func("/disk/batch-interrupted", test_interrupt);
  g_test_add_data_func("/disk/image", "apply negative images/0.png -o out/a.png", test_one_file);
  g_test_add_data_func("/disk/table", "apply 'components | measure' masks/0.png -o out/a.csv",
                       test_one_file);
  g_test_add_data_func("/disk/pipeline",
                       "evolve images masks --stages 1 --generations 1 -o out/a.espalier",
                       test_one_file);
  g_test_add_func("/disk/letter-case", test_letter_case);
  g_test_add_func("/disk/rival-writers", test_rival_writers);
  return g_test_run();
}
