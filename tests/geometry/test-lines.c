/* Segments against shapes whose sides are known. tests/ops holds each operator to its reference. */
#include <math.h>

#include "geometry/polygons.h"
#include "graph/chain.h"
#include "graph/lower.h"
#include "graph/tiler.h"
#include "image/sketch.h"
#include "ops/catalog.h"
#include "support.h"

static EspRunner *runner;

static EspLines *find(const char *chain, EspImage *image) {
  g_autoptr(GError) error = NULL;
  g_autoptr(EspGraph) graph =
      chain != NULL ? esp_chain_parse(chain, esp_operators(), &error) : esp_lines_pipeline_new();
  g_assert_no_error(error);
  EspLines *lines = esp_lines_find(runner, graph, image, NULL, &error);
  g_assert_no_error(error);
  return lines;
}

static void assert_same_table(const EspTable *a, const EspTable *b) {
  const gsize row = a->column_count * sizeof(double);
  g_assert_cmpmem(a->cells, a->row_count * row, b->cells, b->row_count * row);
}

static void test_polygons(void) {
  for (guint seed = 100; seed < 103; seed++) {
    g_autoptr(EspLines) scene = esp_polygons_new(1280, 960, ESP_POLYGON_NOISE, seed);
    g_autoptr(EspLines) lines = find(NULL, scene->picture);
    const guint sides = scene->segments->row_count;
    const guint found = esp_polygons_count_found(scene->segments, lines->segments, 2);
    g_test_message("%u of %u sides, in %u segments", found, sides, lines->segments->row_count);
    g_assert_cmpuint(sides, >, 200);
    g_assert_cmpfloat(found, >=, 0.95 * sides);
    g_assert_cmpfloat(lines->segments->row_count, <=, 1.1 * sides);
  }
}

/* The thresholds follow the image's contrast. */
static void test_contrast(void) {
  g_autoptr(EspLines) scene = esp_polygons_new(480, 320, ESP_POLYGON_NOISE, 5);
  g_autoptr(EspLines) bright = find(NULL, scene->picture);
  g_autoptr(EspLines) dim = find("multiply 0.0625 | canny | skeleton | segments", scene->picture);
  g_assert_cmpuint(bright->segments->row_count, >=, 18);
  assert_same_table(dim->segments, bright->segments);
}

/* Draws the strokes, and expects just these back. */
static void check_strokes(const double (*ends)[4], guint count) {
  g_autoptr(EspImage) image = esp_image_new(200, 200, 3);
  g_autoptr(EspTable) truth = esp_table_new(esp_segment_columns, count);
  for (guint i = 0; i < count; i++) {
    esp_segments_set_row(truth, i, ends[i]);
    esp_sketch_line(image, &(EspPen){{1, 1, 1}, 1.6f}, (float)ends[i][0], (float)ends[i][1],
                    (float)ends[i][2], (float)ends[i][3]);
  }
  g_autoptr(EspLines) lines = find("skeleton | segments", image);
  g_autofree char *csv = esp_table_to_csv(lines->segments);
  g_test_message("%s", csv);
  g_assert_cmpuint(lines->segments->row_count, ==, count);
  g_assert_cmpuint(esp_polygons_count_found(truth, lines->segments, 2), ==, count);
}

#define CHECK_STROKES(...)                                                                         \
  check_strokes((const double[][4]){__VA_ARGS__},                                                  \
                sizeof((const double[][4]){__VA_ARGS__}) / sizeof(double[4]))

static void test_loops(void) {
  CHECK_STROKES({20, 20, 180, 20}, {180, 20, 180, 90}, {180, 90, 20, 90}, {20, 90, 20, 20});
  /* The first pixel is in the middle of the top side, and thinning leaves spurs. */
  CHECK_STROKES({20, 21, 180, 20}, {180, 20, 150, 170}, {150, 170, 20, 21});
  /* A loop on a stalk begins and ends in one junction. */
  CHECK_STROKES({100, 190, 100, 120}, {100, 120, 40, 40}, {40, 40, 160, 40}, {160, 40, 100, 120});
}

static void test_spur(void) {
  g_autoptr(EspImage) image = esp_image_new(60, 9, 1);
  for (guint x = 0; x < image->width; x++)
    image->pixels[4 * image->width + x] = 1;
  image->pixels[5 * image->width + 30] = 1;
  g_autoptr(EspLines) lines = find("segments", image);
  g_autofree char *csv = esp_table_to_csv(lines->segments);
  g_assert_cmpstr(csv, ==, "x1,y1,x2,y2,length,angle\n0,4,59,4,59,0\n");
}

static void test_junctions(void) {
  CHECK_STROKES({20, 50, 100, 50}, {100, 50, 180, 50}, {100, 50, 100, 150});
  CHECK_STROKES({100, 100, 30, 30}, {100, 100, 170, 30}, {100, 100, 30, 170}, {100, 100, 170, 170});
  CHECK_STROKES({100, 100, 100, 10}, {100, 100, 20, 150}, {100, 100, 190, 140});
}

/* A chord of a circle of radius r that is t from its arc spans 2 acos(1 - t / r). */
static void test_tolerance(void) {
  g_autoptr(EspImage) image = esp_image_new(420, 420, 3);
  esp_sketch_ring(image, &(EspPen){{1, 1, 1}, 1.6f}, 210, 210, 200);
  for (guint tolerance = 2; tolerance <= 8; tolerance *= 2) {
    g_autofree char *chain = g_strdup_printf("skeleton | segments %u", tolerance);
    g_autoptr(EspLines) lines = find(chain, image);
    g_assert_cmpfloat(lines->segments->row_count, <=, 2.5 * G_PI / acos(1 - tolerance / 200.0));
    double length = 0;
    for (guint row = 0; row < lines->segments->row_count; row++) {
      const double *cells = esp_table_row(lines->segments, row);
      const double middle = hypot((cells[0] + cells[2]) / 2 - 210, (cells[1] + cells[3]) / 2 - 210);
      g_assert_cmpfloat_with_epsilon(middle, 200, tolerance);
      length += cells[ESP_SEGMENT_LENGTH];
    }
    g_assert_cmpfloat_with_epsilon(length, 2 * G_PI * 200, 25);
  }
}

/* The words are compared, since a table's rounding would hide most differences in the last bit. */
static void test_tiled(void) {
  enum {
    ROWS = 8192
  };
  g_autoptr(EspLines) scene = esp_polygons_new(330, 650, 2 * ESP_POLYGON_NOISE, 9);
  g_autoptr(EspGraph) graph =
      esp_chain_parse("canny high=2 | skeleton | segments shortest=3", esp_operators(), NULL);
  g_autoptr(EspStack) stack = esp_stack_new();
  esp_stack_append(stack, scene->picture);
  g_autoptr(EspPlan) plan = esp_plan_new();
  EspSignal signal;
  g_assert_true(esp_lower_outlets(plan, stack, &(EspOutlet){esp_graph_find(graph, "segments")}, 1,
                                  &signal, NULL));
  const EspStep *steps[] = {signal.table->gather(plan, &signal, ROWS), signal.count};
  const gsize bytes = esp_step_words(steps[0]) * sizeof(guint32);
  g_autofree void *whole = g_malloc(bytes);
  g_autofree void *tiled = g_malloc(bytes);
  float count = 0;
  g_assert_true(esp_runner_fetch(runner, steps, 2, (void *[]){whole, &count}, NULL, NULL));
  g_assert_cmpfloat(count, >, 500);
  esp_tiler_force(esp_image_area(scene->picture) * 2);
  g_autoptr(EspTiler) tiler = esp_tiler_new(esp_test_device(), NULL);
  g_autoptr(GError) error = NULL;
  esp_tiler_fetch(tiler, steps, 1, &tiled, NULL, &error);
  g_assert_no_error(error);
  esp_tiler_force(0);
  g_assert_cmpmem(tiled, bytes, whole, bytes);
}

static void test_other_size(void) {
  g_autoptr(EspLines) scene = esp_polygons_new(320, 160, 0.01f, 2);
  g_autoptr(EspLines) lines = find("resize 0.5 | canny | skeleton | segments", scene->picture);
  g_autofree char *svg = esp_lines_to_svg(lines);
  esp_assert_contains(svg, "viewBox=\"-0.5 -0.5 160 80\"");
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/lines/polygons", test_polygons);
  g_test_add_func("/lines/contrast", test_contrast);
  g_test_add_func("/lines/loops", test_loops);
  g_test_add_func("/lines/spur", test_spur);
  g_test_add_func("/lines/junctions", test_junctions);
  g_test_add_func("/lines/tolerance", test_tolerance);
  g_test_add_func("/lines/tiled", test_tiled);
  g_test_add_func("/lines/other-size", test_other_size);
  runner = esp_test_runner();
  const int status = g_test_run();
  esp_runner_free(runner);
  return status;
}
