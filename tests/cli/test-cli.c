/* The commands other than evolve, and what all commands refuse. */
#include <math.h>

#include "config.h"
#include "image/io.h"
#include "ops/catalog.h"
#include "shell.h"
#include "text.h"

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

static void test_help(void) {
  g_assert_cmpstr(esp_shell_run("--version", 0).out, ==, "espalier-cli " ESP_VERSION "\n");
  const char *overview = esp_shell_run("--help", 0).out;
  static const char *const commands[] = {"devices", "operators", "apply", "run",
                                         "evolve",  "score",     "demo"};
  for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
    esp_assert_contains(overview, commands[i]);
    g_autofree char *line = g_strconcat(commands[i], " --help", NULL);
    const char *help = esp_shell_run(line, 0).out;
    esp_assert_contains(help, "--device");
    esp_assert_contains(help, "--json");
  }
  esp_assert_contains(esp_shell_run("help evolve", 0).out, "--seed");
}

static void test_devices(void) {
  JsonArray *devices = json_node_get_array(esp_shell_parse(esp_shell_run("--json devices", 0)));
  JsonObject *first = json_array_get_object_element(devices, 0);
  g_assert_cmpfloat(json_object_get_double_member(first, "compute_units"), >, 0);
  g_assert_cmpfloat(json_object_get_double_member(first, "memory"), >, 1e6);
  g_assert_true(json_object_has_member(first, "type"));
  esp_assert_contains(esp_shell_run("devices", 0).out,
                      json_object_get_string_member(first, "name"));
}

static void test_no_opencl(void) {
  write_examples();
  esp_test_path("no-drivers/none");
  esp_assert_contains(esp_shell_run("OCL_ICD_VENDORS=no-drivers devices", 1).err, "pocl");
  esp_assert_contains(
      esp_shell_run("OCL_ICD_VENDORS=no-drivers run good.espalier images -o out", 1).err, "pocl");
  g_assert_false(g_file_test(esp_test_path("out"), G_FILE_TEST_EXISTS));
  esp_assert_contains(esp_shell_run("OCL_ICD_VENDORS=no-drivers operators", 0).out, "gaussian");
}

static void test_operators(void) {
  JsonArray *list = json_node_get_array(esp_shell_parse(esp_shell_run("operators --json", 0)));
  guint count = 0;
  for (EspCatalog op = esp_operators(); *op != NULL; op++, count++) {
    JsonObject *entry = json_array_get_object_element(list, count);
    g_assert_cmpstr(json_object_get_string_member(entry, "id"), ==, (*op)->id);
    g_assert_cmpuint(json_array_get_length(json_object_get_array_member(entry, "parameters")), ==,
                     esp_operator_count_params(*op));
  }
  g_assert_cmpuint(json_array_get_length(list), ==, count);
  esp_assert_contains(esp_shell_run("operators dilate", 0).out, "shape=square  (square, disc)");
}

static void test_operator_page_is_current(void) {
  g_autofree char *page =
      esp_test_read(g_test_get_filename(G_TEST_DIST, "..", "docs", "operators.md", NULL), NULL);
  if (!g_str_equal(esp_shell_run("operators --markdown", 0).out, page))
    g_test_fail_printf("Run: build-aux/run cli operators --markdown >docs/operators.md");
}

static void test_apply(void) {
  write_examples();
  const EspOutput output =
      esp_shell_run("apply 'negative | multiply 2' images/a.pgm -o 'ö 1.png'", 0);
  g_assert_cmpstr(output.out, ==, "");
  esp_assert_contains(output.err, "Device: ");
  assert_levels("ö 1.png", "255 255 102 0");
  esp_shell_run("apply 'multiply 2' images/a.pgm -o float.tif --depth 32", 0);
  g_assert_cmpstr(esp_shell_run("apply maximum float.tif", 0).out, ==, "2\n");
  g_assert_cmpfloat_with_epsilon(
      json_object_get_double_member(esp_shell_ask("apply mean images/a.pgm --json"), "value"), 0.5,
      1e-6);
}

static void test_apply_table(void) {
  esp_test_write("dots.pgm", "P2 4 1 4 3 0 2 4", -1);
  const char *const csv = "object,area,x,y,left,top,width,height,mean\n"
                          "1,1,0,0,0,0,1,1,0.75\n2,2,2.5,0,2,0,2,1,0.75\n";
  g_assert_cmpstr(esp_shell_run("apply 'components | measure image=input' dots.pgm", 0).out, ==,
                  csv);
  esp_shell_run("apply 'components | measure image=input' dots.pgm -o dots.csv", 0);
  g_autofree char *written = esp_test_read(esp_test_path("dots.csv"), NULL);
  g_assert_cmpstr(written, ==, csv);
  esp_assert_contains(esp_shell_run("apply 'components | measure' dots.pgm -o dots.png", 2).err,
                      ".csv");
  JsonArray *rows = json_object_get_array_member(
      esp_shell_ask("apply 'components | measure' dots.pgm --json"), "rows");
  g_assert_cmpfloat(json_object_get_double_member(json_array_get_object_element(rows, 1), "x"), ==,
                    2.5);
}

/* The angles around a delta turn against the way round it. */
static void test_negative_cell(void) {
  g_autoptr(EspImage) field = esp_image_new(64, 64, 1);
  for (int y = 0; y < 64; y++)
    for (int x = 0; x < 64; x++)
      field->pixels[y * 64 + x] = (float)(atan2(y - 30, x - 30) / (2 * G_PI) + 0.5);
  esp_test_save("field.png", field);
  esp_assert_contains(esp_shell_run("apply singular-points field.png --json", 0).out,
                      "\"kind\": -1,");
}

static void test_run(void) {
  write_examples();
  g_assert_cmpstr(esp_shell_run("run good.espalier images -o new/out", 0).out, ==, "");
  assert_levels("new/out/a.png", "0 0 255 255");

  esp_test_write("images/0-bad.png", "damaged", -1);
  const EspOutput output = esp_shell_run("run good.espalier images -o out --json", 1);
  esp_assert_contains(output.err, "0-bad.png");
  JsonObject *report = json_node_get_object(esp_shell_parse(output));
  g_assert_cmpfloat(json_object_get_double_member(report, "processed"), ==, 1);
  g_assert_cmpfloat(json_object_get_double_member(report, "skipped"), ==, 1);
  assert_levels("out/a.png", "0 0 255 255");
}

static void test_run_without_writing(void) {
  write_examples();
  JsonObject *report = esp_shell_ask(
      "POCL_DEVICES='pthread pthread' run good.espalier images -o out --no-write --json");
  g_assert_cmpfloat(json_object_get_double_member(report, "processed"), ==, 1);
  g_assert_false(g_file_test(esp_test_path("out"), G_FILE_TEST_EXISTS));
  if (g_getenv("ESPALIER_DEVICE") == NULL)
    g_assert_cmpuint(json_array_get_length(json_object_get_array_member(report, "devices")), >, 1);
  report = esp_shell_ask(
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
  JsonObject *report = esp_shell_ask("run good.espalier images -o out --json");
  g_assert_cmpuint(json_array_get_length(json_object_get_array_member(report, "files")), ==, 1000);
}

static void test_apply_exports_as_run_does(void) {
  write_examples();
  esp_shell_run("run good.espalier images -o out --overlay --format jpeg --quality 70", 0);
  esp_shell_run("apply threshold images/a.pgm -o a.jpg --overlay --quality 70", 0);
  gsize sizes[2] = {0};
  g_autofree char *one = esp_test_read(esp_test_path("a.jpg"), &sizes[0]);
  g_autofree char *other = esp_test_read(esp_test_path("out/a.jpg"), &sizes[1]);
  g_assert_cmpmem(one, sizes[0], other, sizes[1]);
  esp_assert_contains(esp_shell_run("apply threshold images/a.pgm -o a.jpg", 0).err, "blurs");
}

static void test_score(void) {
  write_examples();
  JsonObject *score = esp_shell_ask("score good.espalier images masks --json");
  g_assert_cmpfloat_with_epsilon(json_object_get_double_member(score, "dice"), 0.8, 1e-6);
  g_assert_cmpfloat_with_epsilon(json_object_get_double_member(score, "iou"), 2.0 / 3, 1e-6);
  g_assert_cmpfloat_with_epsilon(json_object_get_double_member(score, "precision"), 1, 1e-6);
  g_assert_cmpfloat_with_epsilon(json_object_get_double_member(score, "recall"), 2.0 / 3, 1e-6);
  g_assert_cmpuint(json_array_get_length(json_object_get_array_member(score, "images")), ==, 1);
  esp_assert_contains(esp_shell_run("score good.espalier images masks", 0).out, "0.8000");
}

static void test_translated_table(void) {
  g_assert_cmpint(esp_text_width("재현율"), ==, 6);
  g_assert_cmpint(esp_text_width("ขั้น"), ==, 2);
  write_examples();
  static const char *const languages[] = {"ko", "th", "tr"};
  for (gsize i = 0; i < G_N_ELEMENTS(languages); i++) {
    g_autofree char *line =
        g_strdup_printf("LANGUAGE=%s score good.espalier images masks", languages[i]);
    g_auto(GStrv) rows = g_strsplit(esp_shell_run(line, 0).out, "\n", -1);
    if (strstr(rows[0], "Recall") != NULL) {
      g_test_skip("The translations are not built, or this C library ignores them in C.UTF-8");
      return;
    }
    g_assert_cmpint(esp_text_width(rows[0]), ==, strstr(rows[1], "  a.") - rows[1]);
  }
}

static void test_invert_masks(void) {
  write_examples();
  const EspOutput plain = esp_shell_run("score good.espalier images masks --json", 0);
  esp_assert_contains(plain.err, "class 1 covers 75%");
  esp_assert_contains(plain.err, "add --invert-masks");
  esp_test_write("dark/a.pgm", "P2 4 1 255 255 255 0 0", -1);
  esp_test_write("dark/stray.pgm", MASK, -1);
  const EspOutput inverted =
      esp_shell_run("score good.espalier images dark --invert-masks --json", 0);
  g_assert_null(strstr(inverted.err, "Warning"));
  JsonObject *score = json_node_get_object(esp_shell_parse(inverted));
  g_assert_cmpfloat(json_object_get_double_member(score, "dice"), ==, 1);
  JsonObject *masks = json_object_get_object_member(score, "masks");
  g_assert_true(json_object_get_boolean_member(masks, "inverted"));
  g_assert_cmpfloat(json_object_get_double_member(masks, "foreground"), ==, 0.5);
  esp_assert_contains(json_object_get_string_member(masks, "reading"), "255 is class 1");
  g_assert_cmpstr(
      json_array_get_string_element(json_object_get_array_member(masks, "unpaired_masks"), 0), ==,
      "dark/stray.pgm");
  esp_test_write("dark/a.pgm", "P2 4 1 255 255 0 0 0", -1);
  esp_shell_run("evolve images masks -o a.espalier --stages 1 --generations 1", 0);
  esp_shell_run("evolve images dark -o b.espalier --stages 1 --generations 1 --invert-masks", 0);
  g_autofree char *first = esp_test_read(esp_test_path("a.espalier"), NULL);
  g_autofree char *second = esp_test_read(esp_test_path("b.espalier"), NULL);
  g_assert_cmpstr(first, ==, second);
}

static EspImage *read_page(guint index, gpointer pages, GError **error) {
  return esp_test_load(esp_test_write("page", ((const char *const *)pages)[index], -1));
}

static void write_stack(const char *name, const char *const *pages) {
  esp_test_save_stack(g_strv_length((GStrv)pages), read_page, (gpointer)pages, esp_test_path(name));
}

static void test_stacks(void) {
  write_examples();
  write_stack("cells.tif", (const char *[]){"P2 2 1 255 9 200", "P2 3 1 255 200 9 9", NULL});
  write_stack("drawn.tif", (const char *[]){"P2 2 1 255 0 1", "P2 3 1 255 1 0 0", NULL});
  JsonObject *score = esp_shell_ask("score good.espalier cells.tif drawn.tif --json");
  g_assert_cmpfloat(json_object_get_double_member(score, "dice"), ==, 1);
  g_assert_cmpuint(json_array_get_length(json_object_get_array_member(score, "images")), ==, 2);
  esp_shell_run("score good.espalier 'cells.tif#2' 'drawn.tif#2'", 0);
  esp_assert_contains(esp_shell_run("score good.espalier images/a.pgm drawn.tif", 1).err,
                      "2 pages");

  esp_shell_run("convert cells.tif cells.png", 0);
  assert_levels("cells-p002.png", "200 9 9");
  esp_shell_run("convert cells.tif copy.tif --depth 16", 0);
  assert_levels("copy.tif#2", "200 9 9");
  esp_shell_run("convert 'cells.tif#2' one.bmp", 0);
  assert_levels("one.bmp", "200 9 9");
  esp_assert_contains(esp_shell_run("convert 'cells.tif#2' cells.tif", 1).err, "replace the input");
}

static void test_convert(void) {
  g_autoptr(EspImage) image = esp_test_noise(9, 7, 3, 16, 1);
  image->resolution = (EspResolution){500, 250};
  esp_test_save("in.png", image);
  JsonObject *result = esp_shell_ask("OCL_ICD_VENDORS=. convert in.png out.tif --json --device 9");
  JsonObject *entry =
      json_array_get_object_element(json_object_get_array_member(result, "images"), 0);
  g_assert_cmpfloat(json_object_get_double_member(entry, "depth"), ==, 16);
  g_autoptr(EspImage) again = esp_test_load(esp_test_path("out.tif"));
  esp_assert_same_pixels(again, image);
  g_assert_cmpfloat(again->resolution.y, ==, 250);
  esp_assert_contains(esp_shell_run("convert in.png out.jpg --quality 80", 0).err, "holds 8 bits");
  esp_shell_run("apply 'multiply 4' in.png -o wide.tif --depth float", 0);
  esp_assert_contains(esp_shell_run("convert wide.tif out.png", 0).err, "above 1 white");
  g_assert_cmpstr(esp_shell_run("convert wide.tif out.tif", 0).err, ==, "");
  g_assert_cmpstr(esp_shell_run("convert in.png out.tif --depth 8", 0).err, ==, "");
  esp_assert_contains(esp_shell_run("convert in.png ./in.png", 1).err, "replace the input");
  esp_assert_contains(esp_shell_run("convert absent.png no.png", 1).err, "absent.png");
  esp_shell_run("convert in.png no.png --depth float", 2);
  esp_shell_run("convert in.png no.xyz", 2);
  esp_shell_run("convert . no.png", 2);
  g_assert_false(g_file_test(esp_test_path("no.png"), G_FILE_TEST_EXISTS));
}

/* Makes a pipeline and tables in `folder`, under the locale `name`, and returns them as one text.
 */
static char *work_in_locale(const char *name, const char *folder) {
  g_autofree char *evolve = g_strdup_printf(
      "LC_ALL=%s evolve images masks -o %s.espalier --stages 2 --generations 1", name, folder);
  const gboolean comma = strstr(esp_shell_run(evolve, 0).out, "Dice:    0,") != NULL;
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
    g_string_append(all, esp_shell_run(line, 0).out);
  }
  g_autofree char *batch =
      g_strdup_printf("LC_ALL=%s run mean.espalier images -o %s", name, folder);
  esp_shell_run(batch, 0);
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
  esp_shell_write_lawns();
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
  g_assert_cmpstr(json_object_get_string_member(esp_shell_ask("demo lawn --json"), "masks"), ==,
                  "lawn/masks");
  g_autoptr(EspImage) image = esp_test_load(esp_test_path("lawn/images/synthetic-lawn-12.png"));
  g_assert_cmpuint(image->width, ==, 320);

  JsonObject *answer = esp_shell_ask("demo --prints --fingers 1 --impressions 2 prints --json");
  g_assert_cmpstr(json_object_get_string_member(answer, "prints"), ==, "prints");
  g_assert_true(g_file_test(esp_test_path("prints/101_2.png"), G_FILE_TEST_EXISTS));
  g_assert_false(g_file_test(esp_test_path("prints/102_1.png"), G_FILE_TEST_EXISTS));
  esp_assert_contains(esp_shell_run("demo --fingers 2 prints", 2).err, "--prints");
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
    const EspOutput output = esp_shell_run(refusals[i].line, refusals[i].status);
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
  g_test_add_func("/cli/negative-cell", test_negative_cell);
  g_test_add_func("/cli/run", test_run);
  g_test_add_func("/cli/run-without-writing", test_run_without_writing);
  g_test_add_func("/cli/run-reports-many", test_run_reports_many);
  g_test_add_func("/cli/apply-exports-as-run-does", test_apply_exports_as_run_does);
  g_test_add_func("/cli/score", test_score);
  g_test_add_func("/cli/translated-table", test_translated_table);
  g_test_add_func("/cli/invert-masks", test_invert_masks);
  g_test_add_func("/cli/stacks", test_stacks);
  g_test_add_func("/cli/convert", test_convert);
  g_test_add_func("/cli/decimal-comma", test_decimal_comma);
  g_test_add_func("/cli/demo", test_demo);
  g_test_add_func("/cli/refusals", test_refusals);
  return g_test_run();
}
