/* The matcher on templates whose true pairs are known, and the error rates against plain counts. */
#include <math.h>

#include "fingerprint/match.h"
#include "fingerprint/record.h"
#include "fingerprint/template-files.h"
#include "random.h"
#include "rates.h"
#include "support.h"

#define COUNT 40
#define LOST 8 /* minutiae of a second impression that are false ones instead */

static EspRunner *runner;

static EspMinutia draw_minutia(EspRandom *random, guint side) {
  return (EspMinutia){400 + (int)esp_random_below(random, side),
                      400 + (int)esp_random_below(random, side),
                      (float)esp_random_below(random, 360), 40 + esp_random_below(random, 50)};
}

static EspTemplate *draw_template(guint64 seed, guint count) {
  EspRandom random = {seed};
  EspTemplate *print = esp_template_new(1400, 1400, count);
  for (guint i = 0; i < count; i++)
    print->minutiae[i] = draw_minutia(&random, (guint)(45 * sqrt(count)) + 1);
  return print;
}

/* Bent by up to 12 pixels, turned by any angle, shifted, and jittered. */
static EspTemplate *press_again(const EspTemplate *print, guint64 seed) {
  EspRandom random = {~seed};
  const double turn = 360 * esp_random_unit(&random);
  const double c = cos(turn * G_PI / 180);
  const double s = sin(turn * G_PI / 180);
  EspTemplate *again = esp_template_new(print->width, print->height, print->count);
  for (guint i = 0; i < print->count; i++) {
    const EspMinutia own = i < LOST ? draw_minutia(&random, 280) : print->minutiae[i];
    const double x = own.x - 540 + 12 * sin(own.y / 90.0) + 4 * esp_random_unit(&random);
    const double y = own.y - 540 + 12 * sin(own.x / 90.0) + 4 * esp_random_unit(&random);
    again->minutiae[i] = (EspMinutia){(int)(700 + c * x + s * y), (int)(600 - s * x + c * y),
                                      (float)fmod(own.angle + round(turn), 360), own.quality};
  }
  return again;
}

static float match(EspTemplate *probe, EspTemplate *other) {
  float score = -1;
  g_assert_true(esp_match_many(runner, probe, &other, 1, &score, NULL, NULL));
  return score;
}

static void test_true_pairs(void) {
  for (guint seed = 0; seed < 30; seed++) {
    g_autoptr(EspTemplate) first = draw_template(seed, COUNT);
    g_autoptr(EspTemplate) second = press_again(first, seed);
    float score = 0;
    g_autoptr(GArray) pairs = esp_match_explain(runner, first, second, &score, NULL, NULL);
    guint right = 0;
    for (guint k = 0; k < pairs->len; k++)
      right += g_array_index(pairs, EspIndexPair, k).first ==
               g_array_index(pairs, EspIndexPair, k).second;
    g_assert_cmpfloat(score, >, ESP_MATCH_THRESHOLD);
    g_assert_cmpuint(right, >=, COUNT - LOST - 3);
    g_assert_cmpuint(pairs->len, <=, right + 3);
    g_assert_cmpfloat(match(first, second), ==, score);
    g_assert_cmpfloat(match(second, first), ==, score);
  }
}

/* Among more prints than one launch takes, of every size. */
static void test_search(void) {
  g_autoptr(GPtrArray) prints = esp_template_array_new();
  for (guint i = 0; i < 1100; i++)
    g_ptr_array_add(prints, i == 5 ? NULL : draw_template(i, i == 1090 ? COUNT : i < 150 ? i : 30));
  g_autoptr(EspTemplate) probe = press_again(prints->pdata[1090], 1);
  g_autofree float *scores = g_new0(float, prints->len);
  g_assert_true(esp_match_many(runner, probe, (EspTemplate *const *)prints->pdata, prints->len,
                               scores, NULL, NULL));
  for (guint i = 0; i < prints->len; i++)
    g_assert_cmpint(scores[i] >= ESP_MATCH_THRESHOLD, ==, i == 1090);
  g_assert_cmpfloat(scores[0], ==, 0);
  g_assert_cmpfloat(scores[5], ==, 0);
  g_assert_cmpfloat(scores[149], ==, match(probe, prints->pdata[149]));
}

static void test_odd_templates(void) {
  g_autoptr(EspTemplate) crowded = draw_template(1, 250);
  g_assert_cmpfloat(match(crowded, crowded), >, ESP_MATCH_THRESHOLD);
  g_autoptr(EspTemplate) heap = esp_template_new(10, 10, 60);
  g_autoptr(EspTemplate) far = draw_template(2, 20);
  far->minutiae[0].x = far->minutiae[1].y = ESP_TEMPLATE_FILE_REACH;
  g_assert_cmpfloat(match(heap, crowded), <, ESP_MATCH_THRESHOLD);
  g_assert_cmpfloat(match(heap, heap), <, ESP_MATCH_THRESHOLD);
  g_assert_cmpfloat(match(far, crowded), <, ESP_MATCH_THRESHOLD);
  g_assert_true(isfinite(match(far, far)));
}

/* Two minutiae may share a place and a quality. */
static void test_order(void) {
  g_autoptr(EspTemplate) print = esp_template_new(100, 100, 2);
  for (guint first = 0; first < 2; first++) {
    print->minutiae[first] = (EspMinutia){50, 50, 10, 60};
    print->minutiae[1 - first] = (EspMinutia){50, 50, 100, 60};
    guint indices[ESP_MATCH_MINUTIAE];
    g_assert_cmpuint(esp_record_choose(print, indices), ==, 2);
    g_assert_cmpuint(indices[0], ==, first);
  }
}

static void test_through_a_file(void) {
  g_autoptr(EspTemplate) first = draw_template(1, COUNT);
  g_autoptr(EspTemplate) second = press_again(first, 1);
  g_assert_true(esp_template_save(second, esp_test_path("a.xyt"), NULL));
  g_autoptr(EspTemplate) read = esp_template_load(esp_test_path("a.xyt"), NULL);
  g_assert_cmpfloat(match(first, read), ==, match(first, second));
}

static GArray *draw_scores(EspRandom *random, guint least) {
  GArray *scores = g_array_new(FALSE, FALSE, sizeof(float));
  for (guint count = 1 + esp_random_below(random, 40); count > 0; count--)
    g_array_append_vals(scores, &(float){(float)(least + esp_random_below(random, 20))}, 1);
  return scores;
}

static double share_below(const GArray *scores, float threshold) {
  double count = 0;
  for (guint i = 0; i < scores->len; i++)
    count += g_array_index(scores, float, i) < threshold;
  return count / scores->len;
}

static void test_rates(void) {
  for (guint seed = 0; seed < 200; seed++) {
    EspRandom random = {seed};
    g_autoptr(GArray) genuine = draw_scores(&random, seed % 25);
    g_autoptr(GArray) impostors = draw_scores(&random, 0);
    g_autoptr(EspRates) rates = esp_rates_new(genuine, impostors);
    double above = 1;
    double below = 0;
    double at_tenth = 1;
    for (int threshold = 0; threshold < 50; threshold++) {
      const double accepts = 1 - share_below(impostors, (float)threshold);
      const double rejects = share_below(genuine, (float)threshold);
      above = MIN(above, MAX(accepts, rejects));
      below = MAX(below, MIN(accepts, rejects));
      at_tenth = accepts <= 0.1001 ? MIN(at_tenth, rejects) : at_tenth;
    }
    g_assert_cmpfloat(rates->equal_rate, <=, above + 1e-9);
    g_assert_cmpfloat(rates->equal_rate, >=, below - 1e-9);
    g_assert_cmpfloat_with_epsilon(esp_rates_find(rates, 0.1001).false_rejects, at_tenth, 1e-9);
    for (guint i = 0; i < rates->curve->len; i++) {
      const EspRate point = g_array_index(rates->curve, EspRate, i);
      g_assert_cmpfloat_with_epsilon(point.false_accepts,
                                     1 - share_below(impostors, point.threshold), 1e-9);
      g_assert_cmpfloat_with_epsilon(point.false_rejects, share_below(genuine, point.threshold),
                                     1e-9);
    }
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/match/true-pairs", test_true_pairs);
  g_test_add_func("/match/search", test_search);
  g_test_add_func("/match/odd-templates", test_odd_templates);
  g_test_add_func("/match/order", test_order);
  g_test_add_func("/match/through-a-file", test_through_a_file);
  g_test_add_func("/match/rates", test_rates);
  runner = esp_test_runner();
  const int status = g_test_run();
  esp_runner_free(runner);
  return status;
}
