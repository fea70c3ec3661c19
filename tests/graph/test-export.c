#include <glib/gstdio.h>
#include <math.h>
#include <unistd.h>

#include "errors.h"
#include "graph/chain.h"
#include "graph/export.h"
#include "image/format.h"
#include "ops/catalog.h"
#include "support.h"

#define PICTURE "P2 2 1 255 0 51"
#define DOTS "P2 4 1 4 3 0 4 4"

typedef struct {
  GString *log;
  GCancellable *cancellable; /* cancelled after the first input, if there is one */
} Watcher;

static void on_progress(const EspExportProgress *progress, gpointer user_data) {
  Watcher *watcher = user_data;
  g_string_append_printf(watcher->log, "%u/%u:%u%s ", progress->done, progress->total,
                         g_strv_length((GStrv)progress->written), progress->resumed ? "r" : "");
  g_cancellable_cancel(watcher->cancellable);
}

static EspExport *plan(const EspGraph *graph, const char *const *inputs, EspExportOptions options,
                       GError **error) {
  return esp_export_new(graph, esp_operators(), inputs, esp_test_path("out"), &options, error);
}

/* Exports to "out", checks the reports against `log` if that is given, and returns the error. */
static GError *export_with(const EspGraph *graph, const char *const *inputs,
                           EspExportOptions options, const char *log, GCancellable *cancellable) {
  g_autoptr(GPtrArray) devices = esp_export_open_devices(esp_test_device(), FALSE);
  g_autoptr(GString) seen = g_string_new(NULL);
  GError *error = NULL;
  g_autoptr(EspExport) export = plan(graph, inputs, options, &error);
  const gboolean succeeded =
      export != NULL && esp_export_run(export, devices, on_progress, &(Watcher){seen, cancellable},
                                       cancellable, &error);
  g_assert_true(succeeded == (error == NULL));
  if (log != NULL)
    g_assert_cmpstr(seen->str, ==, log);
  return error;
}

static GError *export_files(const EspGraph *graph, const char *const *inputs, const char *log,
                            GCancellable *cancellable) {
  return export_with(graph, inputs, (EspExportOptions){0}, log, cancellable);
}

static void export_chain(const char *chain, const char *const *inputs, EspExportOptions options,
                         const char *log) {
  g_autoptr(EspGraph) graph = esp_chain_parse(chain, esp_operators(), NULL);
  g_autoptr(GError) error = export_with(graph, inputs, options, log, NULL);
  g_assert_no_error(error);
}

static void assert_text(const char *relative, const char *expected) {
  g_autofree char *text = esp_test_read(esp_test_path(relative), NULL);
  g_assert_cmpstr(text, ==, expected);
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

static void test_broken_link_is_skipped(void) {
  g_autoptr(EspGraph) graph = esp_chain_parse("negative", esp_operators(), NULL);
  const char *inputs[] = {esp_test_path("link.png"), esp_test_write("good.pgm", PICTURE, -1), NULL};
  g_assert_no_errno(symlink("absent.png", inputs[0]));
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

static const char *const *write_many(guint count) {
  const char **inputs = g_new0(const char *, count + 1);
  g_test_queue_free((gpointer)inputs);
  for (guint i = 0; i < count; i++) {
    g_autofree char *name = g_strdup_printf("%u.pgm", i);
    g_autofree char *text = g_strdup_printf("P2 2 1 4 0 %u", i % 5);
    inputs[i] = esp_test_write(name, text, -1);
  }
  return inputs;
}

static void test_cancel(void) {
  g_autoptr(EspGraph) graph = esp_chain_parse("maximum", esp_operators(), NULL);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  const char *const *inputs = write_many(300);
  g_autoptr(GError) error = export_files(graph, inputs, NULL, cancellable);
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_autofree char *part = esp_test_read(esp_test_path("out/numbers.csv"), NULL);
  g_assert_true(g_str_has_prefix(part, "file,result\n0.pgm,0\n"));
  g_assert_null(strstr(part, "299.pgm"));

  export_chain("maximum", inputs, (EspExportOptions){.resume = TRUE}, NULL);
  g_autoptr(GString) whole = g_string_new("file,result\n");
  for (guint i = 0; i < 300; i++)
    g_string_append_printf(whole, "%u.pgm,%s\n", i,
                           (const char *[]){"0", "0.25", "0.5", "0.75", "1"}[i % 5]);
  assert_text("out/numbers.csv", whole->str);

  g_cancellable_reset(cancellable);
  g_autoptr(GError) again = export_files(graph, inputs, NULL, cancellable);
  g_assert_error(again, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  assert_text("out/numbers.csv", whole->str);
}

static void test_resume(void) {
  const char *const *inputs = write_many(3);
  EspExportOptions options = {.resume = TRUE, .objects = TRUE};
  export_chain("threshold 0.1", inputs, options, "1/3:1 2/3:1 3/3:1 ");
  g_autofree char *rows = esp_test_read(esp_test_path("out/objects.csv"), NULL);
  g_assert_no_errno(g_unlink(esp_test_path("out/objects.csv")));
  export_chain("threshold 0.1", inputs, options, "1/3:1r 2/3:1r 3/3:1r ");
  assert_text("out/objects.csv", rows);

  g_assert_no_errno(g_unlink(esp_test_path("out/0.png")));
  esp_test_write("out/2.png", "damaged", -1);
  export_chain("threshold 0.1", inputs, options, "1/3:1 2/3:1r 3/3:1 ");
  esp_test_write("1.pgm", "P2 2 1 4 1 0", -1);
  export_chain("threshold 0.1", inputs, options, "1/3:1r 2/3:1 3/3:1r ");
  assert_levels("out/1.png", 255, 0);

  export_chain("threshold 0.3", inputs, options, "1/3:1 2/3:1 3/3:1 ");
  options.save.depth = 16;
  export_chain("threshold 0.3", inputs, options, "1/3:1 2/3:1 3/3:1 ");
  options.overlay = TRUE;
  export_chain("threshold 0.3", inputs, options, "1/3:1 2/3:1 3/3:1 ");
  options.resume = FALSE;
  export_chain("threshold 0.3", inputs, options, "1/3:1 2/3:1 3/3:1 ");
}

static void test_moved_nodes_resume(void) {
  const char *const *inputs = write_many(1);
  const EspExportOptions options = {.resume = TRUE};
  export_chain("negative", inputs, options, "1/1:1 ");
  g_autoptr(EspGraph) graph = esp_chain_parse("negative", esp_operators(), NULL);
  esp_graph_find(graph, "negative")->placed = TRUE;
  esp_graph_add(graph, esp_catalog_find(esp_operators(), "sobel", NULL));
  g_autoptr(EspExport) resuming = plan(graph, inputs, options, NULL);
  g_assert_cmpuint(esp_export_count_replaced(resuming, NULL), ==, 0);
  g_autoptr(EspExport) afresh = plan(graph, inputs, (EspExportOptions){0}, NULL);
  g_assert_cmpuint(esp_export_count_replaced(afresh, NULL), ==, 1);
  g_assert_null(export_with(graph, inputs, options, "1/1:1r ", NULL));
}

/* Wherever the ledger is damaged or cut off, the rows come out right. */
static void test_damaged_ledger(void) {
  const char *const *inputs = write_many(2);
  const EspExportOptions options = {.resume = TRUE};
  export_chain("maximum", inputs, options, NULL);
  gsize size = 0;
  g_autofree char *ledger = esp_test_read(esp_test_path("out/.espalier-ledger"), &size);
  for (gsize i = 0; i < size; i += 23) {
    const gboolean cut = i % 2 == 0;
    ledger[i] ^= 1;
    esp_test_write("out/.espalier-ledger", ledger, (gssize)(cut ? i : size));
    ledger[i] ^= 1;
    export_chain("maximum", inputs, options, NULL);
    assert_text("out/numbers.csv", "file,result\n0.pgm,0\n1.pgm,0.25\n");
    export_chain("maximum", inputs, options, "1/2:0r 2/2:0r ");
  }
}

static void test_shards(void) {
  const char *const *inputs = write_many(5);
  export_chain("maximum", inputs, (EspExportOptions){.shard = 3, .shards = 3}, "1/2:0 2/2:0 ");
  export_chain("maximum", inputs, (EspExportOptions){.shard = 1, .shards = 3}, "1/1:0 ");
  export_chain("maximum", inputs, (EspExportOptions){.shard = 1, .shards = 10}, "");
  assert_text("out/numbers.1-of-3.csv", "file,result\n0.pgm,0\n");
  assert_text("out/numbers.3-of-3.csv", "file,result\n3.pgm,0.75\n4.pgm,1\n");
  export_chain("maximum", inputs, (EspExportOptions){.resume = TRUE},
               "1/5:0r 2/5:0 3/5:0 4/5:0r 5/5:0r ");
  assert_text("out/numbers.csv",
              "file,result\n0.pgm,0\n1.pgm,0.25\n2.pgm,0.5\n3.pgm,0.75\n4.pgm,1\n");

  g_autoptr(EspGraph) graph = esp_chain_parse("negative", esp_operators(), NULL);
  const char *twins[] = {inputs[0], esp_test_write("other/0.pnm", PICTURE, -1), NULL};
  g_autoptr(GError) error =
      export_with(graph, twins, (EspExportOptions){.shard = 1, .shards = 2}, "", NULL);
  esp_assert_contains(error->message, "same name");
}

static void test_all_nodes(void) {
  const char *inputs[] = {esp_test_write("a.pgm", PICTURE, -1), NULL};
  export_chain("negative | mean | threshold level=mean", inputs,
               (EspExportOptions){.all_nodes = TRUE}, "1/1:3 ");
  assert_levels("out/a/01-negative.png", 255, 204);
  assert_text("out/numbers.csv", "file,02-mean\na.pgm,0.9\n");
  assert_levels("out/a/03-threshold.png", 255, 0);
  assert_levels("out/a/result.png", 255, 0);
}

static void test_objects(void) {
  const char *inputs[] = {esp_test_write("a.pgm", DOTS, -1), NULL};
  const EspExportOptions options = {.objects = TRUE};
  static const char *const chains[] = {"threshold 0.6", "components", "multiply 1"};
  for (gsize i = 0; i < G_N_ELEMENTS(chains); i++) {
    export_chain(chains[i], inputs, options, "1/1:1 ");
    assert_text("out/objects.csv", "file,object,area,x,y,left,top,width,height,mean\n"
                                   "a.pgm,1,1,0,0,0,0,1,1,0.75\na.pgm,2,2,2.5,0,2,0,2,1,1\n");
  }
  /* The input no longer lies under these objects, so they get no mean. */
  export_chain("flip | threshold 0.6", inputs, options, "1/1:1 ");
  g_autofree char *rows = esp_test_read(esp_test_path("out/objects.csv"), NULL);
  esp_assert_contains(rows, ",height\n");
}

/* A search for objects names its output so. */
static void test_output_named_objects(void) {
  const char *inputs[] = {esp_test_write("a.pgm", DOTS, -1), NULL};
  const EspExportOptions options = {.objects = TRUE};
  g_autoptr(EspGraph) graph = esp_chain_parse("components | count", esp_operators(), NULL);
  add_output(graph, "components", "objects");
  g_assert_null(export_with(graph, inputs, options, "1/1:1 ", NULL));
  assert_text("out/objects.csv", "file,object,area,x,y,left,top,width,height,mean\n"
                                 "a.pgm,1,1,0,0,0,0,1,1,0.75\na.pgm,2,2,2.5,0,2,0,2,1,1\n");

  g_autoptr(EspGraph) tabled = esp_chain_parse("components | measure", esp_operators(), NULL);
  add_output(tabled, "components", "labels");
  add_output(tabled, "measure", "objects");
  g_autoptr(GError) error = export_with(tabled, inputs, options, "", NULL);
  esp_assert_contains(error->message, "same file");
}

static void test_probability_is_no_mask(void) {
  const char *inputs[] = {esp_test_write("a.pgm", DOTS, -1), NULL};
  g_autoptr(EspGraph) graph =
      esp_chain_parse("classify | probability scores=input", esp_operators(), NULL);
  add_output(graph, "classify", "mask");
  const EspExportOptions options = {.objects = TRUE, .overlay = TRUE};
  g_assert_null(export_with(graph, inputs, options, "1/1:2 ", NULL));
  g_assert_true(g_file_test(esp_test_path("out/objects.csv"), G_FILE_TEST_EXISTS));
  g_autoptr(EspImage) map = esp_test_load(esp_test_path("out/a/result.png"));
  g_assert_cmpuint(map->channels, ==, 1);
  g_assert_cmpfloat_with_epsilon(map->pixels[3], 1 / (1 + expf(-1)), 1 / 255.0);
  g_assert_false(esp_outlet_gives_mask((EspOutlet){esp_graph_add(graph, esp_operator("vote"))}));
}

static void test_formats(void) {
  static const struct {
    EspExportOptions options;
    const char *path;
    const EspFormat *format;
    guint depth;
  } cases[] = {
      {{"png", {16}}, "out/a.png", &esp_format_png, 16},
      {{"tiff", {32}}, "out/a.tif", &esp_format_tiff, 32},
      {{"jpeg", {0, 100}}, "out/a.jpg", &esp_format_jpeg, 8},
      {{"bmp"}, "out/a.bmp", &esp_format_bmp, 8},
  };
  const char *inputs[] = {esp_test_write("a.pgm", "P2 2 1 255 153 153", -1), NULL};
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    export_chain("multiply 2", inputs, cases[i].options, "1/1:1 ");
    g_assert_true(esp_format_for_file(esp_test_path(cases[i].path)) == cases[i].format);
    g_autoptr(EspImage) image = esp_test_load(esp_test_path(cases[i].path));
    g_assert_cmpuint(image->depth, ==, cases[i].depth);
    g_assert_cmpfloat(image->pixels[0], ==, cases[i].depth == 32 ? 1.2f : 1.0f);
  }
}

static void test_masks_stay_exact(void) {
  static const char *const refused[][2] = {
      {"otsu | open", "jpeg"}, {"classify", "jpeg"}, {"components", "jpeg"}, {"components", "bmp"}};
  const char *inputs[] = {esp_test_write("a.pgm", DOTS, -1), NULL};
  for (gsize i = 0; i < G_N_ELEMENTS(refused); i++) {
    g_autoptr(EspGraph) graph = esp_chain_parse(refused[i][0], esp_operators(), NULL);
    g_autoptr(GError) error =
        export_with(graph, inputs, (EspExportOptions){refused[i][1]}, "", NULL);
    g_assert_error(error, ESP_ERROR, ESP_ERROR_VALUE);
    g_autoptr(EspExport) drawn =
        plan(graph, inputs, (EspExportOptions){refused[i][1], .overlay = TRUE}, NULL);
    g_assert_nonnull(drawn);
  }
  export_chain("components", inputs, (EspExportOptions){.save.depth = 8}, "1/1:1 ");
  g_autoptr(EspImage) objects = esp_test_load(esp_test_path("out/a.png"));
  g_assert_cmpint(lroundf(objects->pixels[3] * 65535), ==, 2);
}

/* The second input is the first as 12 bits in 16. Class 1 is #56b4e9. */
static void test_overlay(void) {
  const char *inputs[] = {esp_test_write("a.pgm", "P2 4 1 255 0 255 255 255", -1),
                          esp_test_write("b.pgm", "P2 4 1 65535 0 4095 4095 4095", -1), NULL};
  export_chain("otsu", inputs, (EspExportOptions){.overlay = TRUE}, "1/2:1 2/2:1 ");
  g_autoptr(EspImage) drawn = esp_test_load(esp_test_path("out/a.png"));
  static const float levels[] = {0, 86, 170.5f, 170.5f, 0, 180, 217.5f, 217.5f, 0, 233, 244, 244};
  for (gsize i = 0; i < G_N_ELEMENTS(levels); i++)
    g_assert_cmpfloat_with_epsilon(drawn->pixels[i] * 255, levels[i], 0.51);
  g_autoptr(EspImage) deep = esp_test_load(esp_test_path("out/b.png"));
  esp_assert_same_pixels(deep, drawn);

  g_autoptr(EspGraph) graph = esp_chain_parse("rotate | otsu", esp_operators(), NULL);
  g_autoptr(GError) error =
      export_with(graph, inputs, (EspExportOptions){.overlay = TRUE}, "1/2:0 2/2:0 ", NULL);
  g_assert_error(error, ESP_ERROR, ESP_ERROR_FORMAT);
}

static void test_sizes_are_known_early(void) {
  static const char *const names[] = {"a.png", "a.tif", "a.jpg", "a.bmp", "a.ppm"};
  g_autoptr(EspImage) image = esp_test_noise(37, 11, 3, 8, 1);
  for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
    g_assert_cmpuint(esp_image_count_pixels(esp_test_save(names[i], image)), ==, 37 * 11);
  g_assert_cmpuint(esp_image_count_pixels(esp_test_write("bad.png", "damaged", -1)), ==, 0);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/export/one-output", test_one_output);
  g_test_add_func("/export/several-outputs", test_several_outputs);
  g_test_add_func("/export/bad-input-is-skipped", test_bad_input_is_skipped);
  g_test_add_func("/export/refusals", test_refusals);
  g_test_add_func("/export/cancel", test_cancel);
  g_test_add_func("/export/broken-link-is-skipped", test_broken_link_is_skipped);
  g_test_add_func("/export/output-named-objects", test_output_named_objects);
  g_test_add_func("/export/probability-is-no-mask", test_probability_is_no_mask);
  g_test_add_func("/export/resume", test_resume);
  g_test_add_func("/export/moved-nodes-resume", test_moved_nodes_resume);
  g_test_add_func("/export/damaged-ledger", test_damaged_ledger);
  g_test_add_func("/export/shards", test_shards);
  g_test_add_func("/export/all-nodes", test_all_nodes);
  g_test_add_func("/export/objects", test_objects);
  g_test_add_func("/export/formats", test_formats);
  g_test_add_func("/export/masks-stay-exact", test_masks_stay_exact);
  g_test_add_func("/export/overlay", test_overlay);
  g_test_add_func("/export/sizes-are-known-early", test_sizes_are_known_early);
  return g_test_run();
}
