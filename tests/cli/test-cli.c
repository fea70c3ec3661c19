/* The real program, $ESPALIER_CLI, run as a user would in the test case's scratch folder. */
#include <json-glib/json-glib.h>
#include <math.h>
#include <signal.h>

#include "config.h"
#include "evolve/lawn.h"
#include "evolve/scenes.h"
#include "image/io.h"
#include "ops/catalog.h"
#include "support.h"

#define PICTURE "P2 4 1 255 0 51 204 255"
#define MASK "P2 4 1 255 0 255 255 255"
#define PIPELINE(op, source)                                                                       \
  "{\"version\": 1, \"nodes\": [{\"id\": \"in\", \"operator\": \"input\"},"                        \
  "{\"id\": \"step\", \"operator\": \"" op "\", \"inputs\": {\"image\": \"" source "\"}},"         \
  "{\"id\": \"out\", \"operator\": \"output\", \"inputs\": {\"result\": \"step\"}}]}"

/* The strings last as long as the test case. */
typedef struct {
  const char *out;
  const char *err;
} Output;

/* `line` is split as a shell would, and may start with NAME=VALUE for the environment. */
static GSubprocess *start(const char *line) {
  g_auto(GStrv) words = NULL;
  g_autofree char *full = g_strconcat("program ", line, NULL);
  g_assert_true(g_shell_parse_argv(full, NULL, &words, NULL));
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_subprocess_launcher_set_cwd(launcher, esp_test_path("."));
  GStrv arguments = words;
  if (words[1] != NULL && g_ascii_isupper(words[1][0])) {
    g_auto(GStrv) setting = g_strsplit(*++arguments, "=", 2);
    g_subprocess_launcher_setenv(launcher, setting[0], setting[1], TRUE);
  }
  g_free(arguments[0]);
  arguments[0] = g_strdup(g_getenv("ESPALIER_CLI"));
  g_autoptr(GError) error = NULL;
  GSubprocess *process =
      g_subprocess_launcher_spawnv(launcher, (const char *const *)arguments, &error);
  g_assert_no_error(error);
  return process;
}

static Output finish(GSubprocess *process, int status) {
  char *out = NULL;
  char *err = NULL;
  g_assert_true(g_subprocess_communicate_utf8(process, NULL, NULL, &out, &err, NULL));
  g_test_queue_free(out);
  g_test_queue_free(err);
  if (!g_subprocess_get_if_exited(process) || g_subprocess_get_exit_status(process) != status)
    g_error("The status is not %d. The program said: %s", status, err);
  g_assert_null(strstr(err, "CRITICAL"));
  g_assert_null(strstr(err, "Sanitizer"));
  g_assert_null(strchr(err, '\r'));
  return (Output){out, err};
}

static Output run(const char *line, int status) {
  g_test_message("espalier-cli %s", line);
  g_autoptr(GSubprocess) process = start(line);
  return finish(process, status);
}

static JsonNode *parse(Output output) {
  g_autoptr(GError) error = NULL;
  JsonNode *root = json_from_string(output.out, &error);
  g_assert_no_error(error);
  g_test_queue_destroy((GDestroyNotify)json_node_unref, root);
  return root;
}

static JsonObject *run_for_object(const char *line) {
  return json_node_get_object(parse(run(line, 0)));
}

static double get_number(JsonObject *object, const char *key) {
  return json_object_get_double_member(object, key);
}

static void assert_levels(const char *relative, const char *expected) {
  g_autoptr(EspImage) image = esp_test_load(esp_test_path(relative));
  g_autoptr(GString) levels = g_string_new(NULL);
  for (gsize i = 0; i < esp_image_area(image); i++)
    g_string_append_printf(levels, "%s%ld", i > 0 ? " " : "", lroundf(image->pixels[i] * 255));
  g_assert_cmpstr(levels->str, ==, expected);
}

static void write_examples(void) {
  esp_test_write("images/a.pgm", PICTURE, -1);
  esp_test_write("masks/a.pgm", MASK, -1);
  esp_test_write("good.espalier", PIPELINE("threshold", "in"), -1);
}

static void write_lawns(void) {
  for (guint i = 0; i < 4; i++) {
    g_autoptr(EspImage) image = NULL;
    g_autoptr(EspImage) mask = NULL;
    esp_lawn_draw(i, 96, 72, &image, &mask);
    g_autofree char *image_name = g_strdup_printf("images/%u.png", i);
    g_autofree char *mask_name = g_strdup_printf("masks/%u_mask.png", i);
    esp_test_save(image_name, image);
    esp_test_save(mask_name, mask);
  }
}

static void test_help(void) {
  g_assert_cmpstr(run("--version", 0).out, ==, "espalier-cli " ESP_VERSION "\n");
  const char *overview = run("--help", 0).out;
  static const char *const commands[] = {"devices", "operators", "apply", "run",
                                         "evolve",  "score",     "demo"};
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
    esp_assert_contains(overview, commands[i]);
    g_autofree char *line = g_strconcat(commands[i], " --help", NULL);
    const char *help = run(line, 0).out;
    esp_assert_contains(help, "--device");
    esp_assert_contains(help, "--json");
  }
  esp_assert_contains(run("help evolve", 0).out, "--seed");
}

static void test_devices(void) {
  JsonArray *devices = json_node_get_array(parse(run("--json devices", 0)));
  JsonObject *first = json_array_get_object_element(devices, 0);
  g_assert_cmpfloat(get_number(first, "compute_units"), >, 0);
  g_assert_cmpfloat(get_number(first, "memory"), >, 1e6);
  g_assert_true(json_object_has_member(first, "type"));
  esp_assert_contains(run("devices", 0).out, json_object_get_string_member(first, "name"));
}

static void test_no_opencl(void) {
  write_examples();
  esp_test_path("no-drivers/none");
  esp_assert_contains(run("OCL_ICD_VENDORS=no-drivers devices", 1).err, "pocl");
  esp_assert_contains(run("OCL_ICD_VENDORS=no-drivers run good.espalier images -o out", 1).err,
                      "pocl");
  g_assert_false(g_file_test(esp_test_path("out"), G_FILE_TEST_EXISTS));
  esp_assert_contains(run("OCL_ICD_VENDORS=no-drivers operators", 0).out, "gaussian");
}

static void test_operators(void) {
  JsonArray *list = json_node_get_array(parse(run("operators --json", 0)));
  guint count = 0;
  for (EspCatalog op = esp_operators(); *op != NULL; op++, count++) {
    JsonObject *entry = json_array_get_object_element(list, count);
    g_assert_cmpstr(json_object_get_string_member(entry, "id"), ==, (*op)->id);
    g_assert_cmpuint(json_array_get_length(json_object_get_array_member(entry, "parameters")), ==,
                     esp_operator_count_params(*op));
  }
  g_assert_cmpuint(json_array_get_length(list), ==, count);
  esp_assert_contains(run("operators dilate", 0).out, "shape=square  (square, disc)");
}

static void test_operator_page_is_current(void) {
  g_autofree char *page =
      esp_test_read(g_test_get_filename(G_TEST_DIST, "..", "docs", "operators.md", NULL), NULL);
  if (!g_str_equal(run("operators --markdown", 0).out, page))
    g_test_fail_printf("Run: build-aux/run cli operators --markdown >docs/operators.md");
}

static void test_apply(void) {
  write_examples();
  const Output output = run("apply 'negative | multiply 2' images/a.pgm -o 'ö 1.png'", 0);
  g_assert_cmpstr(output.out, ==, "");
  esp_assert_contains(output.err, "Device: ");
  assert_levels("ö 1.png", "255 255 102 0");
  run("apply 'multiply 2' images/a.pgm -o float.tif --depth 32", 0);
  g_assert_cmpstr(run("apply maximum float.tif", 0).out, ==, "2\n");
  g_assert_cmpfloat_with_epsilon(
      get_number(run_for_object("apply mean images/a.pgm --json"), "value"), 0.5, 1e-6);
}

static void test_apply_table(void) {
  esp_test_write("dots.pgm", "P2 4 1 4 3 0 2 4", -1);
  const char *const csv = "object,area,x,y,left,top,width,height,mean\n"
                          "1,1,0,0,0,0,1,1,0.75\n2,2,2.5,0,2,0,2,1,0.75\n";
  g_assert_cmpstr(run("apply 'components | measure image=input' dots.pgm", 0).out, ==, csv);
  run("apply 'components | measure image=input' dots.pgm -o dots.csv", 0);
  g_autofree char *written = esp_test_read(esp_test_path("dots.csv"), NULL);
  g_assert_cmpstr(written, ==, csv);
  esp_assert_contains(run("apply 'components | measure' dots.pgm -o dots.png", 2).err, ".csv");
  JsonArray *rows = json_object_get_array_member(
      run_for_object("apply 'components | measure' dots.pgm --json"), "rows");
  g_assert_cmpfloat(get_number(json_array_get_object_element(rows, 1), "x"), ==, 2.5);
}

static void test_run(void) {
  write_examples();
  g_assert_cmpstr(run("run good.espalier images -o new/out", 0).out, ==, "");
  assert_levels("new/out/a.png", "0 0 255 255");

  esp_test_write("images/0-bad.png", "damaged", -1);
  const Output output = run("run good.espalier images -o out --json", 1);
  esp_assert_contains(output.err, "0-bad.png");
  JsonObject *report = json_node_get_object(parse(output));
  g_assert_cmpfloat(get_number(report, "processed"), ==, 1);
  g_assert_cmpfloat(get_number(report, "skipped"), ==, 1);
  assert_levels("out/a.png", "0 0 255 255");
}

static void test_run_without_writing(void) {
  write_examples();
  JsonObject *report = run_for_object(
      "POCL_DEVICES='pthread pthread' run good.espalier images -o out --no-write --json");
  g_assert_cmpfloat(get_number(report, "processed"), ==, 1);
  g_assert_false(g_file_test(esp_test_path("out"), G_FILE_TEST_EXISTS));
  if (g_getenv("ESPALIER_DEVICE") == NULL)
    g_assert_cmpuint(json_array_get_length(json_object_get_array_member(report, "devices")), >, 1);
  report = run_for_object(
      "POCL_DEVICES='pthread pthread' run good.espalier images --device cpu --no-write --json");
  g_assert_cmpuint(json_array_get_length(json_object_get_array_member(report, "devices")), ==, 1);
}

/* The report is long enough to be printed in parts. */
static void test_run_reports_many(void) {
  write_examples();
  for (guint i = 0; i < 999; i++) {
    g_autofree char *name = g_strdup_printf("images/%u.pgm", i);
    esp_test_write(name, PICTURE, -1);
  }
  JsonObject *report = run_for_object("run good.espalier images -o out --json");
  g_assert_cmpuint(json_array_get_length(json_object_get_array_member(report, "files")), ==, 1000);
}

static void test_apply_exports_as_run_does(void) {
  write_examples();
  run("run good.espalier images -o out --overlay --format jpeg --quality 70", 0);
  run("apply threshold images/a.pgm -o a.jpg --overlay --quality 70", 0);
  gsize sizes[2] = {0};
  g_autofree char *one = esp_test_read(esp_test_path("a.jpg"), &sizes[0]);
  g_autofree char *other = esp_test_read(esp_test_path("out/a.jpg"), &sizes[1]);
  g_assert_cmpmem(one, sizes[0], other, sizes[1]);
  esp_assert_contains(run("apply threshold images/a.pgm -o a.jpg", 0).err, "blurs");
}

static void test_score(void) {
  write_examples();
  JsonObject *score = run_for_object("score good.espalier images masks --json");
  g_assert_cmpfloat_with_epsilon(get_number(score, "dice"), 0.8, 1e-6);
  g_assert_cmpfloat_with_epsilon(get_number(score, "iou"), 2.0 / 3, 1e-6);
  g_assert_cmpfloat_with_epsilon(get_number(score, "precision"), 1, 1e-6);
  g_assert_cmpfloat_with_epsilon(get_number(score, "recall"), 2.0 / 3, 1e-6);
  g_assert_cmpuint(json_array_get_length(json_object_get_array_member(score, "images")), ==, 1);
  esp_assert_contains(run("score good.espalier images masks", 0).out, "0.8000");
}

static void test_invert_masks(void) {
  write_examples();
  const Output plain = run("score good.espalier images masks --json", 0);
  esp_assert_contains(plain.err, "class 1 covers 75%");
  esp_assert_contains(plain.err, "add --invert-masks");
  esp_test_write("dark/a.pgm", "P2 4 1 255 255 255 0 0", -1);
  esp_test_write("dark/stray.pgm", MASK, -1);
  const Output inverted = run("score good.espalier images dark --invert-masks --json", 0);
  g_assert_null(strstr(inverted.err, "Warning"));
  JsonObject *score = json_node_get_object(parse(inverted));
  g_assert_cmpfloat(get_number(score, "dice"), ==, 1);
  JsonObject *masks = json_object_get_object_member(score, "masks");
  g_assert_true(json_object_get_boolean_member(masks, "inverted"));
  g_assert_cmpfloat(get_number(masks, "foreground"), ==, 0.5);
  esp_assert_contains(json_object_get_string_member(masks, "reading"), "255 is class 1");
  g_assert_cmpstr(
      json_array_get_string_element(json_object_get_array_member(masks, "unpaired_masks"), 0), ==,
      "dark/stray.pgm");
  esp_test_write("dark/a.pgm", "P2 4 1 255 255 0 0 0", -1);
  run("evolve images masks -o a.espalier --stages 1 --generations 1", 0);
  run("evolve images dark -o b.espalier --stages 1 --generations 1 --invert-masks", 0);
  g_autofree char *first = esp_test_read(esp_test_path("a.espalier"), NULL);
  g_autofree char *second = esp_test_read(esp_test_path("b.espalier"), NULL);
  g_assert_cmpstr(first, ==, second);
}

static EspImage *read_page(guint index, gpointer pages, GError **error) {
  return esp_test_load(esp_test_write("page", ((const char *const *)pages)[index], -1));
}

static void write_stack(const char *name, const char *const *pages) {
  g_assert_true(esp_image_save_stack(g_strv_length((GStrv)pages), read_page, (gpointer)pages,
                                     esp_test_path(name), NULL, NULL));
}

static void test_stacks(void) {
  write_examples();
  write_stack("cells.tif", (const char *[]){"P2 2 1 255 9 200", "P2 3 1 255 200 9 9", NULL});
  write_stack("drawn.tif", (const char *[]){"P2 2 1 255 0 1", "P2 3 1 255 1 0 0", NULL});
  JsonObject *score = run_for_object("score good.espalier cells.tif drawn.tif --json");
  g_assert_cmpfloat(get_number(score, "dice"), ==, 1);
  g_assert_cmpuint(json_array_get_length(json_object_get_array_member(score, "images")), ==, 2);
  run("score good.espalier 'cells.tif#2' 'drawn.tif#2'", 0);
  esp_assert_contains(run("score good.espalier images/a.pgm drawn.tif", 1).err, "2 pages");

  run("convert cells.tif cells.png", 0);
  assert_levels("cells-p002.png", "200 9 9");
  run("convert cells.tif copy.tif --depth 16", 0);
  assert_levels("copy.tif#2", "200 9 9");
  run("convert 'cells.tif#2' one.bmp", 0);
  assert_levels("one.bmp", "200 9 9");
  esp_assert_contains(run("convert 'cells.tif#2' cells.tif", 1).err, "replace the input");
}

static void test_convert(void) {
  g_autoptr(EspImage) image = esp_test_noise(9, 7, 3, 16, 1);
  image->resolution = (EspResolution){500, 250};
  esp_test_save("in.png", image);
  JsonObject *result = run_for_object("OCL_ICD_VENDORS=. convert in.png out.tif --json --device 9");
  JsonObject *entry =
      json_array_get_object_element(json_object_get_array_member(result, "images"), 0);
  g_assert_cmpfloat(get_number(entry, "depth"), ==, 16);
  g_autoptr(EspImage) again = esp_test_load(esp_test_path("out.tif"));
  esp_assert_same_pixels(again, image);
  g_assert_cmpfloat(again->resolution.y, ==, 250);
  esp_assert_contains(run("convert in.png out.jpg --quality 80", 0).err, "holds 8 bits");
  run("apply 'multiply 4' in.png -o wide.tif --depth float", 0);
  esp_assert_contains(run("convert wide.tif out.png", 0).err, "above 1 white");
  g_assert_cmpstr(run("convert wide.tif out.tif", 0).err, ==, "");
  g_assert_cmpstr(run("convert in.png out.tif --depth 8", 0).err, ==, "");
  esp_assert_contains(run("convert in.png ./in.png", 1).err, "replace the input");
  esp_assert_contains(run("convert absent.png no.png", 1).err, "absent.png");
  run("convert in.png no.png --depth float", 2);
  run("convert in.png no.xyz", 2);
  run("convert . no.png", 2);
  g_assert_false(g_file_test(esp_test_path("no.png"), G_FILE_TEST_EXISTS));
}

/* Makes a pipeline and tables in `folder`, under the locale `name`, and returns them as one text.
 */
static char *work_in_locale(const char *name, const char *folder) {
  g_autofree char *evolve = g_strdup_printf(
      "LC_ALL=%s evolve images masks -o %s.espalier --stages 2 --generations 1", name, folder);
  const gboolean comma = strstr(run(evolve, 0).out, "Dice:    0,") != NULL;
  g_assert_cmpint(comma, ==, g_str_has_prefix(name, "de"));
  static const char *const lines[] = {
      "score point.espalier images masks --json",
      "apply 'gaussian 1.5 | curve 0:0.1,0.7:1 | otsu | components | measure image=input' "
      "images/0.png",
      "convert images/0.png a.tif --json"};
  g_autofree char *pipeline = g_strconcat(folder, ".espalier", NULL);
  g_autofree char *text = esp_test_read(esp_test_path(pipeline), NULL);
  GString *all = g_string_new(text);
  for (gsize i = 0; i < G_N_ELEMENTS(lines); i++) {
    g_autofree char *line = g_strdup_printf("LC_ALL=%s %s", name, lines[i]);
    g_string_append(all, run(line, 0).out);
  }
  g_autofree char *batch =
      g_strdup_printf("LC_ALL=%s run mean.espalier images -o %s", name, folder);
  run(batch, 0);
  g_autofree char *table = g_strconcat(folder, "/numbers.csv", NULL);
  g_autofree char *csv = esp_test_read(esp_test_path(table), NULL);
  return g_string_free(g_string_append(all, csv), FALSE);
}

static void test_decimal_comma(void) {
  const char *command[] = {
      "localedef", "-i", "de_DE", "-f", "UTF-8", esp_test_path("locales/de_DE.UTF-8"), NULL};
  int status = 0;
  if (!g_spawn_sync(NULL, (GStrv)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL,
                    &status, NULL) ||
      status != 0) {
    g_test_skip("A German locale cannot be made; install the package “locales”");
    return;
  }
  write_lawns();
  esp_test_write("mean.espalier", PIPELINE("mean", "in"), -1);
  g_autoptr(EspImage) image = esp_test_noise(4, 4, 1, 8, 1);
  esp_test_save("images/=草, \"<b>\" \xe9.png", image);
  g_autofree char *point = work_in_locale("C.UTF-8", "point");
  g_setenv("LOCPATH", esp_test_path("locales"), TRUE);
  g_autofree char *comma = work_in_locale("de_DE.UTF-8", "comma");
  g_unsetenv("LOCPATH");
  g_assert_cmpstr(comma, ==, point);
  esp_assert_contains(comma, "\"'=草, \"\"<b>\"\" \xef\xbf\xbd.png\",0.");
}

static void test_demo(void) {
  g_assert_cmpstr(json_object_get_string_member(run_for_object("demo lawn --json"), "masks"), ==,
                  "lawn/masks");
  g_autoptr(EspImage) image = esp_test_load(esp_test_path("lawn/images/synthetic-lawn-12.png"));
  g_assert_cmpuint(image->width, ==, 320);
}

static void test_evolve(void) {
  write_lawns();
  JsonObject *report = run_for_object(
      "evolve images masks -o a.espalier --seed 7 --stages 4 --generations 4 --json");
  static const char *const keys[] = {"seconds",   "evaluations", "image_runs",
                                     "operators", "training",    "validation"};
  for (gsize i = 0; i < G_N_ELEMENTS(keys); i++)
    g_assert_cmpfloat(get_number(report, keys[i]), >, 0);
  g_assert_cmpfloat(get_number(run_for_object("score a.espalier images masks --json"), "dice"), >,
                    0.7);

  run("evolve images masks -o b.espalier --seed 7 --stages 4 --generations 4", 0);
  g_autofree char *first = esp_test_read(esp_test_path("a.espalier"), NULL);
  g_autofree char *second = esp_test_read(esp_test_path("b.espalier"), NULL);
  g_assert_cmpstr(first, ==, second);
  g_assert_null(strstr(first, "images"));

  run("evolve images masks -o classic.espalier --preset classic --generations 1", 0);
  run("run classic.espalier images/0.png -o out", 0);
  g_assert_true(g_file_test(esp_test_path("out/0.png"), G_FILE_TEST_EXISTS));
}

#define QUICK_SEARCH "evolve images masks --stages 2 --generations 1 --miss-weight 0.7 "

static void test_review(void) {
  write_lawns();
  esp_assert_contains(run(QUICK_SEARCH "-o plain.espalier", 0).out, "held out from the search");
  JsonObject *result =
      run_for_object(QUICK_SEARCH "-o a.espalier --folds 2 --account a.txt --json");
  g_autofree char *plain = esp_test_read(esp_test_path("plain.espalier"), NULL);
  g_autofree char *reviewed = esp_test_read(esp_test_path("a.espalier"), NULL);
  g_assert_cmpstr(reviewed, ==, plain);
  g_assert_false(g_file_test(esp_test_path("a.espalier.checkpoint"), G_FILE_TEST_EXISTS));
  JsonObject *held = json_object_get_object_member(result, "held_out");
  JsonObject *folds = json_object_get_object_member(result, "cross_validation");
  g_assert_cmpfloat(get_number(held, "dice"), ==, get_number(result, "validation"));
  g_assert_cmpuint(json_array_get_length(json_object_get_array_member(folds, "images")), ==, 4);
  g_autofree char *account = esp_test_read(esp_test_path("a.txt"), NULL);
  esp_assert_contains(account, "from 4 labelled images");
  esp_assert_contains(account, "weight 0.7 for missed pixels");
  esp_assert_contains(account, "2-fold cross-validation");

  JsonObject *score = run_for_object("score a.espalier images masks --json");
  JsonObject *explained = run_for_object("explain a.espalier images masks --json");
  JsonArray *stages = json_object_get_array_member(explained, "stages");
  JsonObject *last = json_array_get_object_element(stages, json_array_get_length(stages) - 1);
  g_assert_cmpfloat(get_number(last, "dice_so_far"), ==, get_number(score, "dice"));
  g_assert_cmpfloat(get_number(json_object_get_object_member(score, "otsu"), "dice"), <,
                    get_number(score, "dice"));
  esp_assert_contains(run("explain a.espalier", 0).out, "Stage 1\n");

  run(QUICK_SEARCH "-o soft.espalier --probability", 0);
  run("run soft.espalier images/0.png -o evolved", 0);
  run("run a.espalier images/0.png -o added --probability", 0);
  g_autoptr(EspImage) evolved = esp_test_load(esp_test_path("evolved/0/probability.png"));
  g_autoptr(EspImage) added = esp_test_load(esp_test_path("added/0/probability.png"));
  esp_assert_same_pixels(added, evolved);
}

static void test_objects(void) {
  g_autoptr(EspDataset) dataset = esp_scenes_new_touching(4, 1);
  esp_scenes_save_objects(dataset, esp_test_path("images"), esp_test_path("labels"));
  JsonObject *evolved = run_for_object(
      "evolve images labels --objects -o a.espalier --max-operators 25 --generations 2 --json");
  g_assert_cmpfloat(get_number(evolved, "validation_object_f1"), >, 0.8);
  JsonObject *scored = run_for_object("score a.espalier images labels --objects --json");
  g_assert_cmpfloat(get_number(scored, "object_f1"), ==, get_number(evolved, "training_object_f1"));
  g_assert_cmpfloat(get_number(scored, "true_objects"), ==, 4 * 18);

  run("run a.espalier images -o out", 0);
  g_autoptr(EspImage) labels = esp_test_load(esp_test_path("out/0.png"));
  g_assert_cmpuint(labels->depth, ==, 16);
  JsonObject *first =
      json_array_get_object_element(json_object_get_array_member(scored, "images"), 0);
  g_autofree char *row =
      g_strdup_printf("file,count\n0.png,%.0f\n", get_number(first, "found_objects"));
  g_autofree char *counts = esp_test_read(esp_test_path("out/numbers.csv"), NULL);
  esp_assert_contains(counts, row);

  /* In a plain mask, each pair of discs is one object. */
  for (guint i = 0; i < dataset->examples->len; i++) {
    const EspExample *example = dataset->examples->pdata[i];
    g_autofree char *path = g_build_filename("masks", example->path, NULL);
    esp_test_save(path, example->mask);
  }
  g_assert_cmpfloat(get_number(run_for_object("score a.espalier images masks --json"), "dice"), ==,
                    get_number(scored, "dice"));
  const Output plain = run("score a.espalier images masks --objects --json", 0);
  esp_assert_contains(plain.err, "connected part");
  g_assert_cmpfloat(get_number(json_node_get_object(parse(plain)), "true_objects"), ==, 4 * 9);
  run("score a.espalier images labels --objects --invert-masks", 2);
  run("evolve images labels --objects -o b.espalier --preset classic", 2);
  run("evolve images labels --objects -o b.espalier --max-operators 8", 2);
}

static void test_image_without_extension_is_kept(void) {
  const char *scan = esp_test_write("scan", PICTURE, -1);
  esp_test_write("mask.pgm", MASK, -1);
  esp_assert_contains(run("evolve scan mask.pgm -o scan", 2).err, "not an image");
  esp_assert_contains(run("evolve scan mask.pgm -o a.espalier --account scan", 2).err, "its own");
  g_autofree char *kept = esp_test_read(scan, NULL);
  g_assert_cmpstr(kept, ==, PICTURE);
}

static void test_interrupt(void) {
  write_lawns();
  g_autoptr(GSubprocess) process =
      start("evolve images masks -o a.espalier --stages 500 --generations 50 --json");
  g_autoptr(GDataInputStream) log = g_data_input_stream_new(g_subprocess_get_stderr_pipe(process));
  /* Progress shows a Dice once there is a pipeline to save. */
  for (gboolean has_best = FALSE; !has_best;) {
    g_autofree char *line = g_data_input_stream_read_line(log, NULL, NULL, NULL);
    g_assert_nonnull(line);
    has_best = strstr(line, "Dice") != NULL;
  }
  g_subprocess_send_signal(process, SIGINT);
  g_assert_true(
      json_object_get_boolean_member(json_node_get_object(parse(finish(process, 0))), "stopped"));
  g_assert_cmpfloat(get_number(run_for_object("score a.espalier images masks --json"), "dice"), >,
                    0);
  g_assert_true(g_file_test(esp_test_path("a.espalier.checkpoint"), G_FILE_TEST_EXISTS));
}

static void kill_at_checkpoint(const char *line) {
  g_autoptr(GSubprocess) process = start(line);
  const char *checkpoint = esp_test_path("a.espalier.checkpoint");
  while (!g_file_test(checkpoint, G_FILE_TEST_EXISTS))
    g_usleep(10000);
  g_subprocess_force_exit(process);
  g_assert_true(g_subprocess_wait(process, NULL, NULL));
}

static void test_resume_from(void) {
  write_lawns();
  run("evolve images masks -o start.espalier --stages 1 --generations 1", 0);
  esp_test_write("other.espalier", PIPELINE("otsu", "in"), -1);
  esp_test_write("a.espalier", PIPELINE("otsu", "in"), -1);
  kill_at_checkpoint("evolve images masks -o a.espalier --from start.espalier --stages 500");
  esp_assert_contains(
      run("evolve images masks -o a.espalier --resume --from other.espalier", 2).err,
      "did not start from");
  /* These get as far as the check of the images. */
  static const char *const taken[] = {"start", "a", "gone"};
  for (gsize i = 0; i < G_N_ELEMENTS(taken); i++) {
    g_autofree char *line = g_strdup_printf(
        "evolve images/0.png masks -o a.espalier --resume --from %s.espalier", taken[i]);
    esp_assert_contains(run(line, 1).err, "not those");
  }
}

/* Killed at any moment, it has lost no more than its last seconds. */
static void test_resume(void) {
  write_lawns();
  run("evolve images masks -o whole.espalier --seed 5 --stages 2 --generations 30", 0);
  kill_at_checkpoint("evolve images masks -o a.espalier --seed 5 --stages 500 --generations 30");
  const char *checkpoint = esp_test_path("a.espalier.checkpoint");
  esp_assert_contains(
      run("evolve images masks -o a.espalier --resume --from whole.espalier", 2).err,
      "did not start from");
  esp_assert_contains(run("evolve images masks -o a.espalier --seed 6 --resume", 2).err,
                      "--seed 5");
  esp_assert_contains(run("evolve images/0.png masks -o a.espalier --resume", 1).err, "not those");

  /* The first stages do not depend on how many follow, which keeps this test short. */
  g_autofree char *saved = esp_test_read(checkpoint, NULL);
  g_autoptr(GString) shorter = g_string_new(saved);
  g_assert_cmpuint(g_string_replace(shorter, "[settings]", "[old]", 0), ==, 1);
  g_string_append(shorter, "[settings]\nseed=5\nstages=2\ngenerations=30\n");
  esp_test_write("a.espalier.checkpoint", shorter->str, -1);
  esp_assert_contains(run("evolve images masks -o a.espalier --resume", 0).err, "Going on");
  g_autofree char *resumed = esp_test_read(esp_test_path("a.espalier"), NULL);
  g_autofree char *whole = esp_test_read(esp_test_path("whole.espalier"), NULL);
  g_assert_cmpstr(resumed, ==, whole);
  g_assert_false(g_file_test(checkpoint, G_FILE_TEST_EXISTS));
}

typedef struct {
  const char *line;
  int status;
  const char *named;
} Refusal;

/* Each is refused before the device opens, and leaves nothing behind. */
static void test_refusals(void) {
  static const Refusal refusals[] = {
      {"", 2, "Usage"},
      {"evolv", 2, "“evolve”"},
      {"devices --frob", 2, "--frob"},
      {"devices extra", 2, "extra"},
      {"operators sobl", 2, "“sobel”"},
      {"apply sobel", 2, "missing"},
      {"apply sobel images/a.pgm", 2, "-o"},
      {"apply frobnicate images/a.pgm -o out.png", 2, "frobnicate"},
      {"apply sobel images/a.pgm -o out.png --device toaster", 2, "toaster"},
      {"apply sobel images/a.pgm -o out.png --device 99", 1, "99"},
      {"apply sobel absent.png -o out.png --json", 1, "absent.png"},
      {"apply sobel images/a.pgm -o out.xyz", 1, "out.xyz"},
      {"apply sobel images/a.pgm -o ./images/a.pgm", 1, "replace"},
      {"apply sobel images/a.pgm -o out.png --depth float", 2, "TIFF"},
      {"apply mean images/a.pgm --overlay", 2, "mask"},
      {"run good.espalier images", 2, "-o"},
      {"run good.espalier images -o out --probability", 1, "Classify"},
      {"explain good.espalier images", 2, "MASKS"},
      {"evolve images masks -o out.espalier --objective f2", 2, "f2"},
      {"evolve images masks -o out.espalier --miss-weight 1", 2, "0.99"},
      {"evolve images masks -o out.espalier --cross-validate 2", 1, "two images"},
      {"evolve images masks -o out.espalier --account out.espalier", 2, ".txt"},
      {"run good.espalier images -o out --shard 0/4", 2, "0/4"},
      {"run good.espalier images -o out --shard 5/4", 2, "5/4"},
      {"run good.espalier images -o out --shard 2", 2, "I/N"},
      {"run good.espalier images -o out --format gif", 2, "tiff"},
      {"run good.espalier images -o out --format jpeg", 2, "overlay"},
      {"run good.espalier images -o out --format bmp --depth 16", 2, "16 bits"},
      {"run good.espalier images -o out --quality 80", 2, "JPEG"},
      {"run good.espalier images --no-write --resume", 2, "resume"},
      {"run absent.espalier images -o out", 1, "absent.espalier"},
      {"run good.espalier images absent.png -o out", 1, "absent.png"},
      {"run good.espalier images masks -o out", 1, "same name"},
      {"run unknown.espalier images -o out", 1, "frobnicate"},
      {"run cycle.espalier images -o out", 1, "cycle"},
      {"score good.espalier images small", 1, "small/a.pgm"},
      {"evolve images masks", 2, "-o"},
      {"evolve images masks -o out --seed -1", 2, "--seed"},
      {"evolve images masks -o out --generations 0", 2, "--generations"},
      {"evolve images masks -o out --time soon", 2, "soon"},
      {"evolve images masks -o out --preset best", 2, "best"},
      {"evolve images masks -o out/a.espalier", 1, "out/a.espalier"},
      {"evolve images absent -o out", 1, "absent"},
      {"evolve images small -o out", 1, "2×1"},
      {"evolve images blank -o out", 1, "one class"},
      {"demo good.espalier", 1, "good.espalier"},
  };
  write_examples();
  esp_test_write("small/a.pgm", "P2 2 1 255 0 255", -1);
  esp_test_write("blank/a.pgm", "P2 4 1 255 0 0 0 0", -1);
  esp_test_write("unknown.espalier", PIPELINE("frobnicate", "in"), -1);
  esp_test_write("cycle.espalier", PIPELINE("sobel", "step"), -1);
  for (gsize i = 0; i < G_N_ELEMENTS(refusals); i++) {
    const Output output = run(refusals[i].line, refusals[i].status);
    esp_assert_contains(output.err, refusals[i].named);
    g_assert_null(strstr(output.err, "Device: "));
    g_assert_cmpstr(output.out, ==, "");
    g_autoptr(GDir) folder = g_dir_open(esp_test_path("."), 0, NULL);
    for (const char *name = g_dir_read_name(folder); name != NULL; name = g_dir_read_name(folder))
      g_assert_false(g_str_has_prefix(name, "out"));
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_assert_nonnull(g_getenv("ESPALIER_CLI"));
  g_test_add_func("/cli/help", test_help);
  g_test_add_func("/cli/devices", test_devices);
  g_test_add_func("/cli/no-opencl", test_no_opencl);
  g_test_add_func("/cli/operators", test_operators);
  g_test_add_func("/cli/operator-page-is-current", test_operator_page_is_current);
  g_test_add_func("/cli/apply", test_apply);
  g_test_add_func("/cli/apply-table", test_apply_table);
  g_test_add_func("/cli/run", test_run);
  g_test_add_func("/cli/run-without-writing", test_run_without_writing);
  g_test_add_func("/cli/run-reports-many", test_run_reports_many);
  g_test_add_func("/cli/apply-exports-as-run-does", test_apply_exports_as_run_does);
  g_test_add_func("/cli/score", test_score);
  g_test_add_func("/cli/invert-masks", test_invert_masks);
  g_test_add_func("/cli/stacks", test_stacks);
  g_test_add_func("/cli/convert", test_convert);
  g_test_add_func("/cli/decimal-comma", test_decimal_comma);
  g_test_add_func("/cli/demo", test_demo);
  g_test_add_func("/cli/refusals", test_refusals);
  g_test_add_func("/cli/evolve", test_evolve);
  g_test_add_func("/cli/review", test_review);
  g_test_add_func("/cli/objects", test_objects);
  g_test_add_func("/cli/image-without-extension-is-kept", test_image_without_extension_is_kept);
  g_test_add_func("/cli/interrupt", test_interrupt);
  g_test_add_func("/cli/resume", test_resume);
  g_test_add_func("/cli/resume-from", test_resume_from);
  return g_test_run();
}
