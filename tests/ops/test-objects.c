/* Whole chains on small drawn pictures, with results that can be worked out on paper. */
#include "errors.h"
#include "evolve/score.h"
#include "graph/chain.h"
#include "graph/export.h"
#include "graph/lower.h"
#include "image/io.h"
#include "ops/catalog.h"
#include "support.h"

static EspRunner *runner;

static EspGraph *parse(const char *chain) {
  g_autoptr(GError) error = NULL;
  EspGraph *graph = esp_chain_parse(chain, esp_operators(), &error);
  g_assert_no_error(error);
  return graph;
}

static EspResult *try_chain(const char *chain, EspImage *image, GError **error) {
  g_autoptr(EspGraph) graph = parse(chain);
  const EspOutlet end = {graph->nodes->pdata[graph->nodes->len - 1]};
  return esp_evaluate_outlet(runner, end, image, NULL, error);
}

static EspResult *apply(const char *chain, EspImage *image) {
  g_autoptr(GError) error = NULL;
  EspResult *result = try_chain(chain, image, &error);
  g_assert_no_error(error);
  return result;
}

static float apply_for_number(const char *chain, EspImage *image) {
  g_autoptr(EspResult) result = apply(chain, image);
  return result->number;
}

static void assert_gives(const char *chain, const char *rows, const char *expected_rows) {
  g_autoptr(EspImage) image = esp_test_labels(rows, 0);
  g_autoptr(EspImage) expected = esp_test_labels(expected_rows, 0);
  g_autoptr(EspResult) result = apply(chain, image);
  esp_assert_same_pixels(result->image, expected);
}

static void test_drawn(void) {
  assert_gives("rotate 90", "123/456", "36/25/14");
  assert_gives("rotate -90", "123/456", "41/52/63");
  assert_gives("flip diagonal | crop y=1 width=1", "123/456", "2/3");
  assert_gives("resize 2 method=nearest", "12", "1122/1122");
  assert_gives("convolve 0,0,1", "123", "233");
  assert_gives("components", "10101/10100/11101/00010", "10102/10100/11101/00010");
  assert_gives("components 4", "10101/10100/11101/00010", "10102/10100/11103/00040");
  assert_gives("distance", "011111", "012345");
  assert_gives("fill-holes", "0100/1011/0100", "0100/1111/0100");
  assert_gives("fill-holes connectivity=4", "0100/1011/0100", "0100/1011/0100");
  assert_gives("size-filter 2 3", "1011011101111", "0011011100000");
  assert_gives("components | filter-objects 2", "10110111", "00110222");
  assert_gives("curve 0:0:0,1:1:0,2:0:1 | classify | mask 2", "0122", "0011");
  assert_gives("watershed 2", "0135753232", "1111122222");
  assert_gives("negative | components | watershed image=input markers=components", "0123210",
               "1111222");
}

static EspImage *draw_discs(guint width, guint height, const int (*discs)[3], guint count) {
  EspImage *image = esp_image_new(width, height, 1);
  for (gsize i = 0; i < esp_image_area(image); i++) {
    for (guint d = 0; d < count; d++) {
      const int dx = (int)(i % width) - discs[d][0];
      const int dy = (int)(i / width) - discs[d][1];
      if (dx * dx + dy * dy <= discs[d][2] * discs[d][2])
        image->pixels[i] = 1;
    }
  }
  return image;
}

static void test_split(void) {
  static const int discs[][3] = {{30, 30, 20}, {60, 42, 18}, {58, 72, 16}, {120, 60, 25}};
  g_autoptr(EspImage) image = draw_discs(150, 100, discs, G_N_ELEMENTS(discs));
  g_assert_cmpfloat(apply_for_number("components | count", image), ==, 2);
  g_assert_cmpfloat(apply_for_number("split 20 | count", image), ==, 2);
  g_autoptr(EspResult) result = apply("split | measure", image);
  g_assert_cmpuint(result->table->row_count, ==, 4);
  static const guint from_the_top[] = {0, 1, 3, 2};
  for (guint row = 0; row < 4; row++) {
    const double *cells = esp_table_row(result->table, row);
    const int *disc = discs[from_the_top[row]];
    g_assert_cmpfloat_with_epsilon(cells[1] / (G_PI * disc[2] * disc[2]), 1, 0.07);
    g_assert_cmpfloat_with_epsilon(cells[2], disc[0], 1);
    g_assert_cmpfloat_with_epsilon(cells[3], disc[1], 1);
  }
}

static void test_skeleton_keeps_topology(void) {
  g_autoptr(EspImage) image = esp_test_noise(300, 200, 1, 8, 1);
  static const char *const counts[] = {"components | count",
                                       "negative | size-filter 0 0 drop 4 | components 4 | count"};
  g_autoptr(EspResult) mask = apply("gaussian 2 | threshold", image);
  g_autoptr(EspResult) skeleton = apply("skeleton", mask->image);
  for (gsize i = 0; i < G_N_ELEMENTS(counts); i++) {
    g_assert_cmpfloat(apply_for_number(counts[i], mask->image), >, 5);
    g_assert_cmpfloat(apply_for_number(counts[i], skeleton->image), ==,
                      apply_for_number(counts[i], mask->image));
  }
  g_assert_cmpfloat(apply_for_number("erode 3 | maximum", skeleton->image), ==, 0);
}

/* One path that winds to and fro, with a bright start. */
static EspImage *draw_snake(guint side) {
  EspImage *image = esp_image_new(side, side, 1);
  for (guint y = 0; y < side; y++)
    for (guint x = 0; x < side; x++)
      image->pixels[y * side + x] = y % 2 == 0 || x == (y % 4 == 1 ? side - 1 : 0);
  image->pixels[0] = 2;
  return image;
}

#define FLOOD_SNAKE "classify 1.5 | watershed image=input markers=classify mask=input"

static void test_long_path(void) {
  g_autoptr(EspImage) image = draw_snake(131);
  g_assert_cmpfloat(apply_for_number("components 4 | count", image), ==, 1);
  g_autoptr(EspResult) mask = apply("threshold", image);
  g_autoptr(EspResult) flooded = apply(FLOOD_SNAKE, image);
  esp_assert_same_pixels(flooded->image, mask->image);
}

static gpointer cancel_soon(gpointer cancellable) {
  g_usleep(G_USEC_PER_SEC / 20);
  g_cancellable_cancel(cancellable);
  return NULL;
}

/* The flood needs tens of thousands of rounds, all within one step. */
static void test_cancel(void) {
  g_autoptr(EspImage) small = draw_snake(35);
  g_autoptr(EspResult) before = apply(FLOOD_SNAKE, small);
  g_autoptr(EspImage) image = draw_snake(1501);
  g_autoptr(EspGraph) graph = parse(FLOOD_SNAKE);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  GThread *thread = g_thread_new("cancel", cancel_soon, cancellable);
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_evaluate_graph(runner, graph, image, cancellable, &error));
  g_thread_join(thread);
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  esp_runner_forget(runner, TRUE);
  g_autoptr(EspResult) after = apply(FLOOD_SNAKE, small);
  esp_assert_same_pixels(after->image, before->image);
}

/* The steps share launches, and settle after different numbers of rounds. */
static void test_batch_of_repeating_steps(void) {
  static const char *const chains[] = {"threshold 0.9 | skeleton", "threshold 0.02 | skeleton",
                                       "threshold 0.5 | skeleton"};
  g_autoptr(EspImage) image = esp_test_noise(90, 70, 1, 8, 2);
  g_autoptr(EspStack) stack = esp_stack_new();
  esp_stack_append(stack, image);
  g_autoptr(EspPlan) plan = esp_plan_new();
  const EspStep *steps[G_N_ELEMENTS(chains)];
  static float pixels[G_N_ELEMENTS(chains)][90 * 70];
  for (gsize i = 0; i < G_N_ELEMENTS(chains); i++) {
    g_autoptr(EspGraph) graph = parse(chains[i]);
    EspSignal signal;
    g_assert_true(esp_lower_outlets(plan, stack, &(EspOutlet){esp_graph_find(graph, "skeleton")}, 1,
                                    &signal, NULL));
    steps[i] = signal.steps[0];
  }
  g_assert_true(esp_runner_fetch(runner, steps, G_N_ELEMENTS(steps),
                                 (void *[]){pixels[0], pixels[1], pixels[2]}, NULL, NULL));
  for (gsize i = 0; i < G_N_ELEMENTS(chains); i++) {
    esp_runner_forget(runner, TRUE);
    g_autoptr(EspResult) alone = apply(chains[i], image);
    g_assert_cmpmem(pixels[i], sizeof pixels[i], alone->image->pixels, sizeof pixels[i]);
  }
}

/* The sums of the coordinates and of the pixels pass 32 bits. */
static void test_large_object(void) {
  g_autoptr(EspImage) image = esp_image_new(4100, 600, 1);
  g_autoptr(EspResult) result =
      apply("subtract value=3.25 | abs | components | measure image=subtract", image);
  g_autofree char *csv = esp_table_to_csv(result->table);
  g_assert_cmpstr(csv, ==,
                  "object,area,x,y,left,top,width,height,mean\n"
                  "1,2460000,2049.5,299.5,0,0,4100,600,-3.25\n");
}

/* More regions than a float can number. A device that needs tiles for them says so. */
static void test_countless_regions(void) {
  g_autoptr(EspImage) board = esp_image_new(5801, 5801, 1);
  for (gsize at = 0; at < esp_image_area(board); at += 2)
    board->pixels[at] = 1;
  g_autoptr(GError) error = NULL;
  g_autoptr(EspResult) result =
      try_chain("size-filter smallest=1 largest=1 connectivity=4", board, &error);
  if (result != NULL)
    esp_assert_same_pixels(result->image, board);
  else
    g_assert_error(error, ESP_ERROR, ESP_ERROR_TOO_LARGE);
  g_clear_error(&error);
  g_assert_null(try_chain("components connectivity=4 | filter-objects 2 | count", board, &error));
  esp_assert_contains(error->message, "too many to number");
  esp_runner_forget(runner, TRUE);
}

static void test_export_table(void) {
  g_autoptr(EspGraph) graph = parse("components | measure");
  const char *inputs[] = {esp_test_write("=a.pgm", "P2 4 2 1 1 1 0 1 0 0 0 1", -1),
                          esp_test_write("empty.pgm", "P2 1 1 1 0", -1),
                          esp_test_write("b.pgm", "P2 2 1 1 0 1", -1), NULL};
  g_autoptr(EspExport) export = esp_export_new(graph, esp_operators(), inputs, esp_test_path("out"),
                                               &(EspExportOptions){0}, NULL);
  g_autoptr(GPtrArray) devices = esp_export_open_devices(esp_runner_get_device(runner), FALSE);
  g_assert_true(esp_export_run(export, devices, NULL, NULL, NULL, NULL));
  g_autofree char *csv = esp_test_read(esp_test_path("out/result.csv"), NULL);
  g_assert_cmpstr(csv, ==,
                  "file,object,area,x,y,left,top,width,height\n"
                  "'=a.pgm,1,2,0.5,0,0,0,2,1\n"
                  "'=a.pgm,2,2,3,0.5,3,0,1,2\n"
                  "b.pgm,1,1,1,0,1,0,1,1\n");
}

static void test_save_objects(void) {
  g_autoptr(EspImage) image = esp_test_labels("010", 0);
  g_autoptr(EspResult) one = apply("components", image);
  g_autoptr(EspImage) saved = esp_test_load(esp_test_save("one.png", one->image));
  g_assert_cmpuint(saved->depth, ==, 16);
  g_assert_cmpfloat_with_epsilon(saved->pixels[1] * 65535, 1, 1e-3);
  g_assert_false(esp_image_save(one->image, esp_test_path("one.jpg"), NULL));

  g_autoptr(EspImage) dots = esp_image_new(2 * 65536, 1, 1);
  for (guint x = 0; x < dots->width; x += 2)
    dots->pixels[x] = 1;
  g_autoptr(EspResult) many = apply("components", dots);
  g_autoptr(GError) error = NULL;
  g_assert_false(esp_image_save(many->image, esp_test_path("many.png"), &error));
  esp_assert_contains(error->message, "65536 objects");
}

static void test_wrong_sizes(void) {
  static const char *const cases[][2] = {
      {"crop width=2 | add b=input", "“add”: Its inputs differ in size, 2×2 and 3×2"},
      {"components | rotate image=input | measure objects=components image=rotate", "3×2 and 2×3"},
      {"crop 3", "“crop”: The crop starts at 3, 0"},
      {"resize width=1000000 height=1000000", "“resize”: The image is 1000000×1000000"},
  };
  g_autoptr(EspImage) image = esp_test_labels("101/010", 0);
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(try_chain(cases[i][0], image, &error));
    esp_assert_contains(error->message, cases[i][1]);
  }
}

static void test_score(void) {
  g_autoptr(EspImage) image = esp_test_labels("101", 0);
  g_autoptr(EspImage) mask = esp_test_labels("101", 2);
  g_autoptr(EspDataset) dataset = esp_dataset_new();
  g_assert_true(esp_dataset_add(dataset, "a.png", image, mask, NULL));
  g_autoptr(EspGraph) objects = parse("components");
  g_autoptr(EspScore) score = esp_score_graph(runner, objects, dataset, NULL, NULL, NULL, NULL);
  g_assert_cmpfloat(esp_confusion_measure(&score->pooled).dice, ==, 1);

  g_autoptr(EspGraph) turned = parse("rotate");
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_score_graph(runner, turned, dataset, NULL, NULL, NULL, &error));
  esp_assert_contains(error->message, "“a.png”: The result is 1×3 and its mask is 3×1");
}

static void test_bad_values(void) {
  static const char *const cases[][2] = {
      {"convolve 1,2", "2×1"},
      {"convolve 1,2,3;4,5;6,7,8", "Row 2"},
      {"convolve 1,,3", "Row 1"},
      {"convolve 1,nan,3", "Row 1"},
      {"convolve matrix=", "0×0"},
      {"crop 1.5", "whole"},
      {"mean | rotate angle=mean", "must be a number"},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++)
    esp_assert_bad_chain(cases[i][0], cases[i][1]);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/objects/drawn", test_drawn);
  g_test_add_func("/objects/split", test_split);
  g_test_add_func("/objects/skeleton-keeps-topology", test_skeleton_keeps_topology);
  g_test_add_func("/objects/long-path", test_long_path);
  g_test_add_func("/objects/cancel", test_cancel);
  g_test_add_func("/objects/batch-of-repeating-steps", test_batch_of_repeating_steps);
  g_test_add_func("/objects/large-object", test_large_object);
  g_test_add_func("/objects/countless-regions", test_countless_regions);
  g_test_add_func("/objects/export-table", test_export_table);
  g_test_add_func("/objects/save", test_save_objects);
  g_test_add_func("/objects/wrong-sizes", test_wrong_sizes);
  g_test_add_func("/objects/score", test_score);
  g_test_add_func("/objects/bad-values", test_bad_values);
  runner = esp_test_runner();
  const int status = g_test_run();
  esp_runner_free(runner);
  return status;
}
