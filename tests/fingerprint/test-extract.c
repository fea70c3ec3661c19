/* The fingerprint pipeline against patterns whose truth is known, and on real prints. */
#include <math.h>

#include "fingerprint/analysis.h"
#include "fingerprint/extract.h"
#include "fingerprint/match.h"
#include "fingerprint/pipeline.h"
#include "fingerprint/scan.h"
#include "fingerprint/synthetic.h"
#include "fingerprint/trial.h"
#include "graph/chain.h"
#include "ops/catalog.h"
#include "support.h"

#define SIDE 240

static EspRunner *runner;
static EspGraph *pipeline;

static EspAnalysis *analyse(EspImage *image) {
  g_autoptr(GError) error = NULL;
  EspAnalysis *analysis = esp_analysis_new(runner, pipeline, image, NULL, &error);
  g_assert_no_error(error);
  return analysis;
}

static EspImpression *press(guint64 seed, float difficulty) {
  g_autoptr(EspFinger) finger = esp_finger_new(seed, seed % ESP_HENRY_CLASSES);
  const EspPress how = esp_press_random(seed, difficulty);
  return esp_impression_new(finger, &how);
}

/* x, y and the sense of a spiral in the ridges' phase. Each adds one ridge on one of its sides. */
static const int spirals[][3] = {{60, 60, 1},   {170, 55, -1},  {115, 120, 1},
                                 {55, 175, -1}, {180, 130, -1}, {150, 190, 1}};

/* Ridges that run at `degrees`, with the first `count` spirals. */
static EspImage *draw_ridges(double degrees, double period, guint count) {
  EspImage *image = esp_image_new(SIDE, SIDE, 1);
  const double radians = degrees * G_PI / 180;
  for (int y = 0; y < SIDE; y++) {
    for (int x = 0; x < SIDE; x++) {
      double phase = 2 * G_PI * (x * sin(radians) + y * cos(radians)) / period;
      for (guint k = 0; k < count; k++)
        phase += spirals[k][2] * atan2(y - spirals[k][1], x - spirals[k][0]);
      image->pixels[y * SIDE + x] = (float)(0.5 + 0.4 * cos(phase));
    }
  }
  return image;
}

static void test_spirals(void) {
  for (int degrees = 10; degrees < 180; degrees += 50) {
    g_autoptr(EspImage) image = draw_ridges(degrees, 7 + degrees / 40.0, G_N_ELEMENTS(spirals));
    g_autoptr(EspAnalysis) analysis = analyse(image);
    g_assert_cmpuint(analysis->print->count, ==, G_N_ELEMENTS(spirals));
    for (gsize k = 0; k < G_N_ELEMENTS(spirals); k++) {
      guint near = 0;
      for (guint i = 0; i < analysis->print->count; i++) {
        const EspMinutia *found = &analysis->print->minutiae[i];
        /* It points to the side on which the ridges are denser. */
        const double turn =
            remainder(found->angle - degrees - (spirals[k][2] > 0 ? 0.0 : 180), 360);
        near += hypot(found->x - spirals[k][0], found->y - spirals[k][1]) < 8 && fabs(turn) < 15;
      }
      g_assert_cmpuint(near, ==, 1);
    }
  }
}

static void test_period(void) {
  g_autoptr(EspGraph) graph = esp_chain_parse("subtract 0.5 | ridge-period", esp_operators(), NULL);
  for (int period = 5; period < 20; period += 3) {
    g_autoptr(EspImage) image = draw_ridges(period * 9, period, 0);
    g_autoptr(EspResult) result = esp_evaluate_outlet(
        runner, (EspOutlet){esp_graph_find(graph, "ridge-period")}, image, NULL, NULL);
    g_assert_cmpfloat_with_epsilon(result->image->pixels[SIDE * SIDE / 2 + SIDE / 2], period,
                                   0.03 * period);
  }
}

/* `-m thorough` takes 300 fingers. */
static void test_clean_prints(void) {
  const guint fingers = g_test_thorough() ? 300 : 20;
  guint right = 0;
  double error = 0;
  for (guint seed = 2000; seed < 2000 + fingers; seed++) {
    g_autoptr(EspImpression) truth = press(seed, 0);
    g_autoptr(EspAnalysis) analysis = analyse(truth->image);
    const EspImage *angle = esp_analysis_get_picture(analysis, ESP_PRINT_ANGLE);
    double sum = 0;
    double area = 0;
    for (gsize i = 0; i < esp_image_area(angle); i++) {
      sum +=
          truth->mask->pixels[i] * fabs(remainder(angle->pixels[i] - truth->angle->pixels[i], 1));
      area += truth->mask->pixels[i];
    }
    error += 180 * sum / area / fingers;
    right += analysis->classified && analysis->henry == truth->henry;
  }
  g_test_message("%.2f° of error; %u of %u classes", error, right, fingers);
  g_assert_cmpfloat(error, <, 3);
  g_assert_cmpfloat(right, >=, 0.95 * fingers);
}

static void test_no_print(void) {
  EspImage *images[] = {esp_image_new(300, 300, 1), esp_image_new(1, 1, 3),
                        esp_test_noise(300, 300, 3, 8, 1), draw_ridges(30, 9, 0)};
  for (gsize i = 0; i < G_N_ELEMENTS(images); i++) {
    g_autoptr(EspAnalysis) analysis = analyse(images[i]);
    g_assert_null(analysis->print);
    esp_image_unref(images[i]);
  }
}

static EspCollection *load_shared(const char *folder) {
  g_auto(GStrv) files = esp_collection_list((const char *[]){folder, NULL}, NULL);
  return esp_collection_load(runner, pipeline, (const char *const *)files, 0, &(EspLoading){0},
                             NULL);
}

static void test_photographs(void) {
  const char *folder = esp_test_shared_data("photos");
  if (folder == NULL)
    return;
  g_autoptr(EspCollection) photos = load_shared(folder);
  g_assert_cmpuint(photos->templates->len, ==, 3);
  for (guint i = 0; i < photos->templates->len; i++)
    g_assert_null(photos->templates->pdata[i]);
}

static void test_real_prints(void) {
  const struct {
    const char *name;
    double limit;
  } sets[] = {{"prints/fvc2002-db1b", 0.02}, {"prints/fvc2004-db2b", 0.07}};
  for (gsize i = 0; i < G_N_ELEMENTS(sets); i++) {
    const char *folder = esp_test_shared_data(sets[i].name);
    if (folder == NULL)
      return;
    g_autoptr(EspCollection) prints = load_shared(folder);
    g_autoptr(EspTrial) trial = esp_trial_new(runner, prints, &(EspLoading){0}, NULL);
    g_assert_cmpuint(trial->rates->genuine + trial->rates->impostors, ==, 3160);
    g_assert_cmpfloat(trial->rates->equal_rate, <=, sets[i].limit);
  }
}

static void test_batch(void) {
  g_autoptr(EspImpression) first = press(1, 0.5f);
  g_autoptr(EspImage) blank = esp_image_new(50, 70, 1);
  g_autoptr(EspImage) ridges = draw_ridges(40, 9, G_N_ELEMENTS(spirals));
  EspImage *const images[] = {first->image, blank, ridges};
  EspTemplate *prints[G_N_ELEMENTS(images)] = {0};
  g_assert_true(
      esp_extract_templates(runner, pipeline, images, G_N_ELEMENTS(images), prints, NULL, NULL));
  g_assert_null(prints[1]);
  for (gsize i = 0; i < G_N_ELEMENTS(images); i += 2) {
    g_autoptr(EspAnalysis) alone = analyse(images[i]);
    g_assert_cmpmem(prints[i], sizeof(EspTemplate) + prints[i]->count * sizeof(EspMinutia),
                    alone->print, sizeof(EspTemplate) + alone->print->count * sizeof(EspMinutia));
    esp_template_unref(prints[i]);
  }
}

static void test_resolution(void) {
  g_autoptr(EspImpression) truth = press(3, 0);
  g_autoptr(EspImage) large = esp_scan_rescale(runner, truth->image, 250, NULL, NULL);
  g_assert_cmpuint(large->width, ==, 2 * truth->image->width);
  large->resolution = (EspResolution){72, 72};
  g_autoptr(EspImage) same = esp_scan_rescale(runner, large, 0, NULL, NULL);
  g_assert_true(same == large);
  large->resolution = (EspResolution){1000, 1000};
  g_autoptr(EspImage) back = esp_scan_rescale(runner, large, 0, NULL, NULL);
  g_autoptr(EspAnalysis) first = analyse(truth->image);
  g_autoptr(EspAnalysis) second = analyse(back);
  float score = 0;
  g_autoptr(GArray) pairs =
      esp_match_explain(runner, first->print, second->print, &score, NULL, NULL);
  g_assert_cmpfloat(pairs->len, >, 0.9 * first->print->count);

  g_autoptr(EspImage) wide = esp_image_new(4000, 1, 1);
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_scan_rescale(runner, wide, 100, NULL, &error));
  esp_assert_contains(error->message, "No print found");
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/extract/spirals", test_spirals);
  g_test_add_func("/extract/period", test_period);
  g_test_add_func("/extract/clean-prints", test_clean_prints);
  g_test_add_func("/extract/no-print", test_no_print);
  g_test_add_func("/extract/photographs", test_photographs);
  g_test_add_func("/extract/real-prints", test_real_prints);
  g_test_add_func("/extract/batch", test_batch);
  g_test_add_func("/extract/resolution", test_resolution);
  runner = esp_test_runner();
  pipeline = esp_print_pipeline_new();
  const int status = g_test_run();
  esp_graph_free(pipeline);
  esp_runner_free(runner);
  return status;
}
