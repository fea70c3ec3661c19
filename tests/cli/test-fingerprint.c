/* The fingerprint commands, on synthetic prints. */
#include "cli/shell.h"

static void write_prints(void) {
  esp_shell_run("demo --prints p --fingers 3 --impressions 2", 0);
}

static double get_number(const char *line, const char *key) {
  return json_object_get_double_member(esp_shell_ask(line), key);
}

static void test_names(void) {
  esp_assert_contains(esp_shell_run("fingerprint --help", 0).out, "evaluate");
  esp_assert_contains(esp_shell_run("help fingerprint match", 0).out, "--dpi");
  esp_assert_contains(esp_shell_run("fingerprint", 2).err, "analyse");
  esp_assert_contains(esp_shell_run("fingerprint analyze x", 2).err, "“fingerprint analyse”?");
  esp_assert_contains(esp_shell_run("fingerprints", 2).err, "“fingerprint”?");
}

static void test_analyse(void) {
  write_prints();
  esp_test_write("p/blank.pgm", PICTURE, -1);
  const EspOutput output = esp_shell_run("fingerprint analyse p -o out", 1);
  esp_assert_contains(output.err, "blank.pgm”: no print found");
  esp_assert_contains(output.out, "Left loop");
  const char *const names[] = {"binary", "smoothing", "gradient", "fields", "enhanced", "minutiae"};
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *path = g_strdup_printf("out/103_2/%s.png", names[i]);
    g_autoptr(EspImage) picture = esp_test_load(esp_test_path(path));
    g_assert_cmpuint(picture->width, ==, 320);
  }
  const double score = get_number("fingerprint match p/101_1.png p/101_2.png --json", "score");
  g_assert_cmpfloat(score, >, 40);
  g_assert_cmpfloat(
      get_number("fingerprint match out/101_2/101_2.xyt out/101_1/101_1.xyt --json", "score"), ==,
      score);
  g_assert_cmpfloat_with_epsilon(
      get_number("--json fingerprint match out/101_1/101_1.iso p/101_2.png", "score"), score,
      0.05 * score);
  esp_assert_contains(esp_shell_run("fingerprint analyse p p/101_1.png -o out", 1).err,
                      "would share");
}

static void test_match(void) {
  write_prints();
  esp_test_write("blank.pgm", PICTURE, -1);
  esp_test_write("empty.xyt", "", -1);
  esp_assert_contains(esp_shell_run("fingerprint match p/101_1.png p/102_1.png", 0).out,
                      "No match");
  esp_assert_contains(esp_shell_run("fingerprint match blank.pgm blank.pgm", 1).err,
                      "no print found");
  esp_assert_contains(esp_shell_run("fingerprint match p/101_1.png empty.xyt", 1).err,
                      "no print found. The template has fewer");
  esp_assert_contains(esp_shell_run("fingerprint match p/101_1.png absent.png", 1).err,
                      "absent.png");
  esp_assert_contains(esp_shell_run("fingerprint match a b --dpi 5", 2).err, "--dpi");
  JsonArray *hits = json_object_get_array_member(
      esp_shell_ask("fingerprint search p/102_2.png p --top 3 --json"), "hits");
  g_assert_cmpuint(json_array_get_length(hits), ==, 3);
  g_assert_cmpstr(json_object_get_string_member(json_array_get_object_element(hits, 1), "file"), ==,
                  "p/102_1.png");
  g_assert_false(json_object_get_boolean_member(json_array_get_object_element(hits, 2), "match"));
}

static void test_evaluate(void) {
  write_prints();
  g_assert_cmpfloat(get_number("fingerprint evaluate p --scores s.csv --json", "eer"), ==, 0);
  g_autofree char *csv = esp_test_read(esp_test_path("s.csv"), NULL);
  g_auto(GStrv) rows = g_strsplit(csv, "\n", -1);
  g_assert_cmpuint(g_strv_length(rows), ==, 1 + 15 + 1);
  g_assert_true(g_str_has_prefix(csv, "a,b,score\n101_1.png,101_2.png,"));
  esp_assert_contains(esp_shell_run("fingerprint evaluate p/101_1.png p/102_1.png", 1).err,
                      "FINGER_N");
  esp_assert_contains(esp_shell_run("fingerprint evaluate p/101_1.png p/101_2.png", 1).err,
                      "All prints are of one finger");
  esp_test_write("p/103_3.png", "no picture", -1);
  const EspOutput output = esp_shell_run("fingerprint evaluate p", 1);
  esp_assert_contains(output.err, "103_3.png");
  esp_assert_contains(output.out, "Prints: 6");
}

static void test_analysed_gallery(void) {
  write_prints();
  esp_shell_run("fingerprint analyse p -o out", 0);
  g_assert_cmpfloat(get_number("fingerprint evaluate out --json", "eer_threshold"), ==,
                    get_number("fingerprint evaluate p --json", "eer_threshold"));
  g_assert_cmpfloat(
      get_number("fingerprint evaluate out/101_1/ out/101_2 out/102_1 --json", "prints"), ==, 3);
  esp_assert_contains(esp_shell_run("fingerprint search p/102_1.png out --top 2", 0).out,
                      "out/102_2/102_2.xyt  (match)");
  esp_assert_contains(esp_shell_run("fingerprint evaluate p out", 1).err,
                      "“p/101_1.png” and “out/101_1/101_1.xyt” name the same impression");
}

static void test_nothing_is_overwritten(void) {
  write_prints();
  esp_assert_contains(esp_shell_run("fingerprint evaluate p --scores ./p/101_1.png", 2).err,
                      "is one of the prints");
  esp_assert_contains(esp_shell_run("fingerprint evaluate p --det p/101_1.png", 2).err,
                      "is one of the prints");
  esp_assert_contains(esp_shell_run("fingerprint evaluate p --scores other.png", 2).err,
                      "names an image");
  esp_assert_contains(esp_shell_run("fingerprint evaluate p --scores a.csv --det ./a.csv", 2).err,
                      "a file each");
}

static void test_pipeline(void) {
  write_prints();
  esp_shell_run("fingerprint pipeline -o f.espalier", 0);
  const char *const line = "fingerprint match p/101_1.png p/101_2.png --pipeline f.espalier --json";
  const double count = get_number(line, "minutiae_a");
  g_autofree char *text = esp_test_read(esp_test_path("f.espalier"), NULL);
  g_autoptr(GString) changed = g_string_new(text);
  g_assert_cmpuint(g_string_replace(changed, "\"margin\": 8", "\"margin\": 40", 0), ==, 1);
  esp_test_write("f.espalier", changed->str, -1);
  g_assert_cmpfloat(get_number(line, "minutiae_a"), <, count);
  esp_test_write("f.espalier", PIPELINE("negative", "in"), -1);
  esp_assert_contains(esp_shell_run(line, 1).err, "finds no minutiae");
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/fingerprint/names", test_names);
  g_test_add_func("/fingerprint/analyse", test_analyse);
  g_test_add_func("/fingerprint/match", test_match);
  g_test_add_func("/fingerprint/evaluate", test_evaluate);
  g_test_add_func("/fingerprint/analysed-gallery", test_analysed_gallery);
  g_test_add_func("/fingerprint/nothing-is-overwritten", test_nothing_is_overwritten);
  g_test_add_func("/fingerprint/pipeline", test_pipeline);
  return g_test_run();
}
