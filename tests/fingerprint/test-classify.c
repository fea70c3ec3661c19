/* The flow field, the singular points and the class, against the truth of synthetic prints.
 * `-m thorough` takes 300 fingers. */
#include <math.h>

#include "fingerprint/classify.h"
#include "fingerprint/synthetic.h"
#include "graph/chain.h"
#include "graph/evaluate.h"
#include "ops/catalog.h"
#include "ops/singular.h"
#include "support.h"

#define FIRST_SEED 1000 /* the classifier's limits were chosen on seeds below this */
#define NEAR 12         /* pixels: a little more than from one ridge to the next */

static EspRunner *runner;

typedef struct {
  EspImpression *truth;
  EspResult *angle;
  EspResult *points;
} Analysis;

static void analysis_clear(Analysis *analysis) {
  esp_impression_free(analysis->truth);
  esp_result_free(analysis->angle);
  esp_result_free(analysis->points);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Analysis, analysis_clear)

static EspResult *evaluate(const EspGraph *graph, const char *id, EspImage *image) {
  g_autoptr(GError) error = NULL;
  EspResult *result =
      esp_evaluate_outlet(runner, (EspOutlet){esp_graph_find(graph, id)}, image, NULL, &error);
  g_assert_no_error(error);
  return result;
}

/* Takes `truth`. The print goes in as red, and its mask as green. */
static Analysis analyse(EspImpression *truth) {
  g_autoptr(EspGraph) graph = esp_chain_parse(
      "channel green | channel red image=input | gradient | flow-field 31 smooth y=gradient.y | "
      "singular-points mask=channel",
      esp_operators(), NULL);
  g_autoptr(EspImage) image = esp_image_new(truth->image->width, truth->image->height, 3);
  for (guint c = 0; c < 3; c++)
    memcpy(esp_image_plane(image, c), (c == 0 ? truth->image : truth->mask)->pixels,
           esp_image_area(image) * sizeof(float));
  return (Analysis){truth, evaluate(graph, "flow-field", image),
                    evaluate(graph, "singular-points", image)};
}

static EspImpression *press(guint64 seed, EspHenryClass henry, EspPress how) {
  g_autoptr(EspFinger) finger = esp_finger_new(seed, henry);
  return esp_impression_new(finger, &how);
}

/* Or -1 if it is unknown. */
static int classify(const Analysis *analysis) {
  EspHenryClass henry = ESP_HENRY_ARCH;
  return esp_henry_classify(analysis->points->table, analysis->angle->image, analysis->truth->mask,
                            &henry)
             ? (int)henry
             : -1;
}

/* The mean over the print, in degrees. */
static double measure_error(const Analysis *analysis) {
  const EspImpression *truth = analysis->truth;
  double sum = 0;
  double area = 0;
  for (gsize i = 0; i < esp_image_area(truth->mask); i++) {
    const double gap = remainder(analysis->angle->image->pixels[i] - truth->angle->pixels[i], 1);
    sum += truth->mask->pixels[i] * 180 * fabs(gap);
    area += truth->mask->pixels[i];
  }
  return sum / area;
}

static guint count_found(const EspTable *table, int kind, const EspPrintPoint *points,
                         guint count) {
  guint found = 0;
  for (guint i = 0; i < count; i++) {
    gboolean near = FALSE;
    for (guint row = 0; row < table->row_count; row++) {
      const double *cells = esp_table_row(table, row);
      near |= cells[ESP_SINGULAR_KIND] == kind && hypot(cells[ESP_SINGULAR_X] - points[i].x,
                                                        cells[ESP_SINGULAR_Y] - points[i].y) < NEAR;
    }
    found += near ? 1 : 0;
  }
  return found;
}

static void test_clean_prints(void) {
  const guint fingers = g_test_thorough() ? 300 : 40;
  double error = 0;
  guint right = 0;
  guint points = 0;
  guint listed = 0;
  guint found = 0;
  for (guint seed = FIRST_SEED; seed < FIRST_SEED + fingers; seed++) {
    g_auto(Analysis) analysis =
        analyse(press(seed, seed % ESP_HENRY_CLASSES, esp_press_random(seed, 0)));
    const EspImpression *truth = analysis.truth;
    const EspTable *table = analysis.points->table;
    error += measure_error(&analysis) / fingers;
    right += classify(&analysis) == (int)truth->henry;
    points += truth->core_count + truth->delta_count;
    listed += table->row_count;
    found += count_found(table, ESP_CORE, truth->cores, truth->core_count) +
             count_found(table, ESP_DELTA, truth->deltas, truth->delta_count);
  }
  g_test_message("%.2f° of error; %u of %u classes; %u of %u points, among %u listed", error, right,
                 fingers, found, points, listed);
  g_assert_cmpfloat(error, <, 3);
  g_assert_cmpfloat(right, >=, 0.95 * fingers);
  g_assert_cmpfloat(found, >=, 0.9 * MAX(points, listed));
}

/* Keeps the mask's rows from `top` up to `bottom`. */
static EspImpression *keep_rows(EspImpression *truth, float top, float bottom) {
  const EspImage *mask = truth->mask;
  for (guint y = 0; y < mask->height; y++)
    if ((float)y < top || (float)y >= bottom)
      memset(mask->pixels + (gsize)y * mask->width, 0, mask->width * sizeof(float));
  return truth;
}

static void test_without_deltas(void) {
  for (EspHenryClass henry = ESP_HENRY_LEFT_LOOP; henry <= ESP_HENRY_WHORL; henry++) {
    EspImpression *truth = press(FIRST_SEED, henry, (EspPress){0});
    g_auto(Analysis) analysis = analyse(keep_rows(truth, 0, truth->deltas[0].y - 15));
    g_assert_cmpuint(analysis.points->table->row_count, ==, truth->core_count);
    g_assert_cmpint(classify(&analysis), ==, henry);
  }
}

static void test_turned(void) {
  for (EspHenryClass henry = ESP_HENRY_TENTED_ARCH; henry <= ESP_HENRY_WHORL; henry++) {
    g_auto(Analysis) analysis =
        analyse(press(FIRST_SEED, henry, (EspPress){.width = 440, .height = 440, .rotation = 130}));
    g_assert_cmpint(classify(&analysis), ==, henry);
  }
}

/* Neither the part above a loop's core, nor that below its delta, nor nothing, is an arch. */
static void test_too_little(void) {
  for (guint part = 0; part < 3; part++) {
    EspImpression *truth = press(FIRST_SEED, ESP_HENRY_LEFT_LOOP, (EspPress){0});
    const float rows[][2] = {{0, truth->cores[0].y - 15}, {truth->deltas[0].y + 15, 1000}, {0, 0}};
    g_auto(Analysis) analysis = analyse(keep_rows(truth, rows[part][0], rows[part][1]));
    g_assert_cmpint(classify(&analysis), ==, -1);
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/classify/clean-prints", test_clean_prints);
  g_test_add_func("/classify/without-deltas", test_without_deltas);
  g_test_add_func("/classify/turned", test_turned);
  g_test_add_func("/classify/too-little", test_too_little);
  runner = esp_test_runner();
  const int status = g_test_run();
  esp_runner_free(runner);
  return status;
}
