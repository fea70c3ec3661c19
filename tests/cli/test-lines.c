/* `lines`, with its demo and its benchmark. */
#include "cli/shell.h"
#include "geometry/lines.h"
#include "graph/project.h"

#define LINES "lines shapes/polygons-1.png "

static guint count_parts(const char *name, const char *part) {
  g_autofree char *text = esp_test_read(esp_test_path(name), NULL);
  g_auto(GStrv) pieces = g_strsplit(text, part, -1);
  return g_strv_length(pieces) - 1;
}

static gint64 count_segments(const char *line) {
  return json_object_get_int_member(esp_shell_ask(line), "count");
}

static void test_files(void) {
  esp_shell_run("demo --lines shapes", 0);
  JsonObject *answer = esp_shell_ask(LINES "-o a.csv -o a.SVG -o a.png --json");
  const gint64 count = json_object_get_int_member(answer, "count");
  JsonArray *segments = json_object_get_array_member(answer, "segments");
  g_assert_cmpint(json_array_get_length(segments), ==, count);
  g_assert_true(json_object_has_member(json_array_get_object_element(segments, 0), "y2"));
  g_assert_cmpfloat_with_epsilon(count, count_parts("shapes/polygons-1.csv", "\n") - 1.0, 10);
  g_assert_cmpint(count_parts("a.csv", "x1,y1,x2,y2,length,angle\n"), ==, 1);
  g_assert_cmpint(count_parts("a.csv", "\n"), ==, count + 1);
  g_assert_cmpint(count_parts("a.SVG", "<line x1="), ==, count);
  g_autoptr(EspImage) overlay = esp_test_load(esp_test_path("a.png"));
  g_assert_cmpuint(overlay->channels, ==, 3);

  esp_shell_run("ESPALIER_GEOMETRY=gpu " LINES "-o b.csv", 0);
  g_autofree char *first = esp_test_read(esp_test_path("a.csv"), NULL);
  g_autofree char *second = esp_test_read(esp_test_path("b.csv"), NULL);
  g_assert_cmpstr(first, ==, second);

  g_autoptr(EspGraph) graph = esp_lines_pipeline_new();
  g_assert_true(esp_project_save(&(EspProject){graph}, esp_test_path("p.espalier"), NULL));
  g_assert_cmpint(count_segments(LINES "--pipeline p.espalier --json"), ==, count);
  g_assert_cmpint(count_segments(LINES "--shortest 60 --json"), <, count / 2);
  g_assert_cmpint(count_segments(LINES "--units absolute --high 1 --json"), ==, 0);
}

static void test_refusals(void) {
  esp_test_write("a.pgm", PICTURE, -1);
  esp_test_write("p.espalier", PIPELINE("sobel", "in"), -1);
  esp_assert_contains(esp_shell_run("lines a.pgm", 2).err, "-o");
  esp_assert_contains(esp_shell_run("lines a.pgm -o a.csv --tolerance 0", 2).err, "tolerance");
  esp_assert_contains(esp_shell_run("lines a.pgm -o a.dxf", 1).err, ".svg");
  esp_assert_contains(esp_shell_run("lines b.pgm -o a.csv", 1).err, "b.pgm");
  esp_assert_contains(esp_shell_run("lines a.pgm -o a.csv --pipeline p.espalier", 1).err,
                      "finds no segments");
  g_assert_false(g_file_test(esp_test_path("a.csv"), G_FILE_TEST_EXISTS));
  g_assert_cmpstr(esp_shell_run("lines a.pgm -o a.csv", 0).out, ==, "0 segments\n");
}

static void test_bench(void) {
  esp_assert_contains(esp_shell_run("bench lines --size 320x160 --json", 0).out, "\"sides\"");
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/lines/files", test_files);
  g_test_add_func("/lines/refusals", test_refusals);
  g_test_add_func("/lines/bench", test_bench);
  return g_test_run();
}
