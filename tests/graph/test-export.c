#include <math.h>

#include "errors.h"
#include "graph/chain.h"
#include "graph/export.h"
#include "ops/catalog.h"
#include "support.h"

#define PICTURE "P2 2 1 255 0 51"

typedef struct {
  GString *log;
  GCancellable *cancellable; /* cancelled after the first input, if there is one */
} Watcher;

static void on_progress(const EspExportProgress *progress, gpointer user_data) {
  Watcher *watcher = user_data;
  g_assert_true((progress->error == NULL) != (progress->results == NULL));
  g_string_append_printf(watcher->log, "%u/%u:%u ", progress->done, progress->total,
                         progress->written->len);
  g_cancellable_cancel(watcher->cancellable);
}

/* Exports to "out", checks the reports against `log`, and returns the error. */
static GError *export_files(const EspGraph *graph, const char *const *inputs, const char *log,
                            GCancellable *cancellable) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(GString) seen = g_string_new(NULL);
  GError *error = NULL;
  const gboolean succeeded = esp_export(runner, graph, inputs, esp_test_path("out"), on_progress,
                                        &(Watcher){seen, cancellable}, cancellable, &error);
  g_assert_true(succeeded == (error == NULL));
  g_assert_cmpstr(seen->str, ==, log);
  return error;
}

static void add_output(EspGraph *graph, const char *source, const char *name) {
  EspNode *output = esp_graph_add(graph, &esp_operator_output);
  g_assert_true(esp_node_set(output, 0, &(EspParamValue){.text = (char *)name}, NULL));
  g_assert_true(esp_graph_connect((EspOutlet){esp_graph_find(graph, source)}, output, 0, NULL));
}

static void assert_levels(const char *relative, long first, long second) {
  g_autoptr(EspImage) image = esp_test_load(esp_test_path(relative));
  g_assert_cmpint(lroundf(image->pixels[0] * 255), ==, first);
  g_assert_cmpint(lroundf(image->pixels[1] * 255), ==, second);
}

static void test_one_output(void) {
  g_autoptr(EspGraph) graph = esp_chain_parse("negative", esp_operators(), NULL);
  const char *inputs[] = {esp_test_write("a.1.pgm", PICTURE, -1),
                          esp_test_write("b.pgm", "P2 2 1 65535 257 65535", -1), NULL};
  g_autoptr(GError) error = export_files(graph, inputs, "1/2:1 2/2:1 ", NULL);
  g_assert_no_error(error);
  assert_levels("out/a.1.png", 255, 204);
  assert_levels("out/b.png", 254, 0);
  g_autoptr(EspImage) deep = esp_test_load(esp_test_path("out/b.png"));
  g_assert_cmpuint(deep->depth, ==, 16);
  g_assert_false(g_file_test(esp_test_path("out/numbers.csv"), G_FILE_TEST_EXISTS));
}

static void test_several_outputs(void) {
  g_autoptr(EspGraph) graph = esp_chain_parse("maximum | negative", esp_operators(), NULL);
  add_output(graph, "input", "as it was");
  add_output(graph, "maximum", "peak");
  const char *inputs[] = {esp_test_write("=a,\"b\".pgm", PICTURE, -1), NULL};
  g_autoptr(GError) error = export_files(graph, inputs, "1/1:2 ", NULL);
  g_assert_no_error(error);
  assert_levels("out/=a,\"b\"/result.png", 255, 204);
  assert_levels("out/=a,\"b\"/as it was.png", 0, 51);
  g_autofree char *table = esp_test_read(esp_test_path("out/numbers.csv"), NULL);
  g_assert_cmpstr(table, ==, "file,peak\n\"'=a,\"\"b\"\".pgm\",0.2\n");
}

static void test_bad_input_is_skipped(void) {
  g_autoptr(EspGraph) graph = esp_chain_parse("negative", esp_operators(), NULL);
  const char *bad = esp_test_write("bad.png", "damaged", -1);
  g_autoptr(GError) alone = export_files(graph, (const char *[]){bad, NULL}, "1/1:0 ", NULL);
  g_assert_error(alone, ESP_ERROR, ESP_ERROR_FORMAT);
  g_assert_false(g_file_test(esp_test_path("out"), G_FILE_TEST_EXISTS));

  const char *inputs[] = {bad, esp_test_write("good.pgm", PICTURE, -1), NULL};
  g_autoptr(GError) error = export_files(graph, inputs, "1/2:0 2/2:1 ", NULL);
  esp_assert_contains(error->message, "1 file of 2");
  assert_levels("out/good.png", 255, 204);
}

static void test_refusals(void) {
  g_autoptr(EspGraph) graph = esp_chain_parse("negative", esp_operators(), NULL);
  const char *good = esp_test_write("a.pgm", PICTURE, -1);
  const char *culprits[] = {esp_test_path("absent.png"), esp_test_write("other/a.pnm", PICTURE, -1),
                            esp_test_write("out/input.png", PICTURE, -1)};
  for (gsize i = 0; i < G_N_ELEMENTS(culprits); i++) {
    g_autoptr(GError) error =
        export_files(graph, (const char *[]){good, culprits[i], NULL}, "", NULL);
    esp_assert_contains(error->message, culprits[i]);
  }
  esp_graph_disconnect(esp_graph_find(graph, "negative"), 0);
  g_autoptr(GError) error = export_files(graph, (const char *[]){good, NULL}, "", NULL);
  g_assert_error(error, ESP_ERROR, ESP_ERROR_GRAPH);
  g_assert_false(g_file_test(esp_test_path("out/a.png"), G_FILE_TEST_EXISTS));
}

static void test_cancel(void) {
  g_autoptr(EspGraph) graph = esp_chain_parse("maximum", esp_operators(), NULL);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  const char *inputs[] = {esp_test_write("a.pgm", PICTURE, -1),
                          esp_test_write("b.pgm", PICTURE, -1), NULL};
  g_autoptr(GError) error = export_files(graph, inputs, "1/2:0 ", cancellable);
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_autofree char *table = esp_test_read(esp_test_path("out/numbers.csv"), NULL);
  g_assert_cmpstr(table, ==, "file,result\na.pgm,0.2\n");
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/export/one-output", test_one_output);
  g_test_add_func("/export/several-outputs", test_several_outputs);
  g_test_add_func("/export/bad-input-is-skipped", test_bad_input_is_skipped);
  g_test_add_func("/export/refusals", test_refusals);
  g_test_add_func("/export/cancel", test_cancel);
  return g_test_run();
}
