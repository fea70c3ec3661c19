/* The commands that the README and the manual show, with a scratch folder for each page.
 *
 * A block fenced as "sh" is run if it only calls the command line. In any other, and in one fenced
 * as "sh no-run", each such call must name a command and options that --help knows. */
#include <string.h>

#include "evolve/lawn.h"
#include "shell.h"

#define PROGRAM "espalier-cli"
#define STAND_INS 6

/* A search that is cut short still reads and writes what the page says. */
static const char prelude[] = PROGRAM "() {\n"
                                      "  if [[ $1 == evolve ]]; then set -- \"$@\" --time 1; fi\n"
                                      "  \"$ESPALIER_CLI\" \"$@\"\n"
                                      "}\n";

static char *replace(const char *text, const char *pattern, const char *replacement) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
  return g_regex_replace(regex, text, -1, 0, replacement, 0, NULL);
}

static void save_in_each(const char *const *folders, guint number, const EspImage *image) {
  for (; *folders != NULL; folders++) {
    g_autofree char *name = g_strdup_printf("%s/%u.png", *folders, number);
    esp_test_save(name, image);
  }
}

/* The files that the pages take the reader to have. */
static void write_stand_ins(void) {
  static const char *const images[] = {"images", "photos", "train/images", "test/images", NULL};
  static const char *const masks[] = {
      "masks", "photos/espalier-labels", "train/labels", "test/labels", "test/masks", NULL};
  static const char *const pictures[STAND_INS] = {"in.png",   "photo.png", "scan.tif",
                                                  "left.png", "right.png", "image.png"};
  for (guint i = 0; i < STAND_INS; i++) {
    g_autoptr(EspImage) image = NULL;
    g_autoptr(EspImage) mask = NULL;
    esp_lawn_draw(i, 96, 72, &image, &mask);
    save_in_each(images, i, image);
    save_in_each(masks, i, mask);
    esp_test_save(pictures[i], image);
    if (i == 0)
      esp_test_save("mask.png", mask);
  }
  g_assert_true(
      g_file_set_contents(esp_test_path("weeds.espalier"), PIPELINE("otsu", "in"), -1, NULL));
}

static void run_block(const char *block) {
  g_autofree char *script = g_strconcat(prelude, block, NULL);
  const char *argv[] = {"bash", "-e", "-o", "pipefail", "-c", script, NULL};
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;
  int status = 0;
  g_assert_true(g_spawn_sync(esp_test_path("."), (char **)argv, NULL, G_SPAWN_SEARCH_PATH, NULL,
                             NULL, &out, &err, &status, NULL));
  if (status != 0)
    g_test_fail_printf("%s failed: %s", block, err);
}

/* `call` is what follows the program's name. Returns an option that is unknown, or NULL. */
static char *find_unknown_option(const char *call) {
  g_autofree char *name = replace(call, "^((?:face |fingerprint )?[a-z]*).*", "\\1 --help");
  const char *help = esp_shell_run(name, 0).out;
  g_autoptr(GRegex) options = g_regex_new("(?<=[ [])--?[a-z][a-z0-9-]*", 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(options, call, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *option = g_match_info_fetch(match, 0);
    g_autofree char *listed = g_strdup_printf(" %s[ ,=\n]", option);
    if (!g_regex_match_simple(listed, help, 0, 0))
      return g_steal_pointer(&option);
  }
  return NULL;
}

static void parse_block(const char *block) {
  g_autoptr(GRegex) calls = g_regex_new("(?<![^ \n])" PROGRAM " ([a-z][^&\n]*)", 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  for (g_regex_match(calls, block, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *call = g_match_info_fetch(match, 1);
    g_autofree char *unknown = find_unknown_option(call);
    if (unknown != NULL)
      g_test_fail_printf("There is no %s in: %s", unknown, call);
  }
}

static void expect_mention(const char *file, const char *before, const char *name) {
  g_autofree char *path = g_test_build_filename(G_TEST_DIST, "..", file, NULL);
  g_autofree char *mention = g_strconcat(before, name, NULL);
  g_autofree char *text = NULL;
  g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
  if (strstr(text, mention) == NULL)
    g_test_fail_printf("%s does not list %s", file, name);
}

static void check_listed(const char *path) {
  g_autofree char *name = g_path_get_basename(path);
  if (g_str_equal(name, "README.md") || g_str_equal(name, "index.md"))
    return;
  expect_mention("README.md", "(docs/", name);
  expect_mention("docs/index.md", "(", name);
  expect_mention("ui/help/manual.gresource.xml", "<file>", name);
}

static void test_page(gconstpointer path) {
  check_listed(path);
  g_autofree char *text = NULL;
  g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
  g_autoptr(GRegex) blocks = g_regex_new("(?s)```sh( no-run)?\n(.*?)```", 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  if (g_regex_match(blocks, text, 0, &match))
    write_stand_ins();
  for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
    g_autofree char *mark = g_match_info_fetch(match, 1);
    g_autofree char *shown = g_match_info_fetch(match, 2);
    g_autofree char *joined = replace(shown, "\\\\\n| +# .*", "");
    g_autofree char *block = replace(joined, "build-aux/run cli", PROGRAM);
    const gboolean foreign =
        g_regex_match_simple("^(?! *(\\w+=\\S+ )*" PROGRAM " ) *\\S", block, G_REGEX_MULTILINE, 0);
    if (*mark == '\0' && !foreign)
      run_block(block);
    else
      parse_block(block);
  }
}

static void test_notices(void) {
  g_autofree char *unknown = find_unknown_option("face train FOLDER -o MODEL [--thresh D]");
  g_assert_cmpstr(unknown, ==, "--thresh");
}

static void add_page(const char *folder, const char *name) {
  g_autofree char *test = g_strconcat("/docs/", name, NULL);
  g_test_add_data_func_full(test, g_build_filename(folder, name, NULL), test_page, g_free);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_autofree char *root = g_test_build_filename(G_TEST_DIST, "..", NULL);
  g_autofree char *docs = g_build_filename(root, "docs", NULL);
  g_test_add_func("/docs/notices", test_notices);
  add_page(root, "README.md");
  g_autoptr(GDir) pages = g_dir_open(docs, 0, NULL);
  g_assert_nonnull(pages);
  for (const char *name; (name = g_dir_read_name(pages)) != NULL;)
    if (g_str_has_suffix(name, ".md"))
      add_page(docs, name);
  return g_test_run();
}
