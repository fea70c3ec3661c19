/* What `bench` reports, but not how fast anything is. */
#include "cli/shell.h"

static JsonArray *ask(const char *line) {
  JsonArray *rows = json_node_get_array(esp_shell_parse(esp_shell_run(line, 0)));
  for (guint i = 0; i < json_array_get_length(rows); i++) {
    JsonObject *row = json_array_get_object_element(rows, i);
    g_assert_cmpfloat(json_object_get_double_member(row, "seconds"), >, 0);
    g_assert_cmpfloat(json_object_get_double_member(row, "processor_seconds"), >, 0);
  }
  return rows;
}

static gint64 get_count(JsonArray *rows, const char *name, const char *key) {
  for (guint i = 0; i < json_array_get_length(rows); i++) {
    JsonObject *row = json_array_get_object_element(rows, i);
    if (g_str_equal(json_object_get_string_member(row, "name"), name))
      return json_object_get_int_member(row, key);
  }
  g_assert_not_reached();
}

static void test_transfers(void) {
  JsonArray *rows = ask("bench transfers --size 40x30 --device cpu --json");
  g_assert_cmpuint(json_array_get_length(rows), ==, 6);
  g_assert_cmpint(get_count(rows, "allocation", "width"), ==, 40);
  g_assert_cmpint(get_count(rows, "copy", "height"), ==, 30);
  g_assert_cmpint(get_count(rows, "queueing", "width"), ==, 1);
}

static void test_bandwidth(void) {
  JsonArray *rows = ask("bench bandwidth --size 10x10 --device cpu --json");
  g_assert_cmpint(get_count(rows, "copy", "bytes"), ==, 800);
  g_assert_cmpint(get_count(rows, "add", "bytes"), ==, 1200);
  g_assert_cmpint(get_count(rows, "mean", "bytes"), ==, 400);
  g_assert_cmpint(get_count(rows, "threshold-mean", "bytes"), ==, 1200);
}

static void test_pipeline(void) {
  esp_test_write("a.pgm", PICTURE, -1);
  esp_test_write("p.espalier", PIPELINE("sobel", "in"), -1);
  JsonArray *rows = ask("bench pipeline --pipeline p.espalier --picture a.pgm --device cpu --json");
  g_assert_cmpint(get_count(rows, "with the upload", "width"), ==, 4);
  g_assert_cmpint(get_count(rows, "with the upload", "uploads"), ==, 1);
  g_assert_cmpint(get_count(rows, "on the device", "uploads"), ==, 0);
  g_assert_cmpint(get_count(rows, "on the device", "launches"), >, 0);
  esp_assert_contains(esp_shell_run("bench pipeline --pipeline q.espalier", 1).err, "q.espalier");
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/bench/transfers", test_transfers);
  g_test_add_func("/bench/bandwidth", test_bandwidth);
  g_test_add_func("/bench/pipeline", test_pipeline);
  return g_test_run();
}
