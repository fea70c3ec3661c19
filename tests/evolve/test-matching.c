/* Reading instance labels, and matching objects against a brute-force reference. */
#include "evolve/matching.h"
#include "evolve/objects.h"
#include "image/instances.h"
#include "png-writer.h"
#include "support.h"

static void assert_labels(const EspImage *actual, const char *rows) {
  g_autoptr(EspImage) expected = esp_test_labels(rows, 10);
  esp_assert_same_pixels(actual, expected);
}

static void test_known_cases(void) {
  static const struct {
    const char *truth;
    const char *found;
    const char *scope;
    EspMatches expected;
    double f1;
  } cases[] = {
      {"1122", "7733", NULL, {2, 2, 2}, 1},
      {"0000", "0000", NULL, {0, 0, 0}, 1},
      {"1100", "0000", NULL, {1, 0, 0}, 0},
      {"0000", "0110", NULL, {0, 1, 0}, 0},
      {"1122", "1111", NULL, {2, 1, 0}, 0}, /* exactly 0.5 is not enough */
      {"1112", "1111", NULL, {2, 1, 1}, 2.0 / 3},
      {"1111", "1122", NULL, {1, 2, 0}, 0},
      {"11111", "21112", NULL, {1, 2, 1}, 2.0 / 3},
      {"1...0..", "1111022", NULL, {1, 1, 1}, 1},
      {"1110222000", "1110222033", "00...00...", {2, 2, 2}, 1},
      {"1110222000", "1110222033", "0.....0.00", {0, 1, 0}, 0},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(EspImage) truth = esp_test_labels(cases[i].truth, 10);
    g_autoptr(EspImage) found = esp_test_labels(cases[i].found, 10);
    g_autoptr(EspImage) scope = cases[i].scope != NULL ? esp_test_labels(cases[i].scope, 2) : NULL;
    EspMatches matches = {0};
    esp_matches_count(&matches, found->pixels, truth, scope);
    g_assert_cmpuint(matches.actual, ==, cases[i].expected.actual);
    g_assert_cmpuint(matches.found, ==, cases[i].expected.found);
    g_assert_cmpuint(matches.matched, ==, cases[i].expected.matched);
    g_assert_cmpfloat_with_epsilon(esp_matches_measure(&matches).f1, cases[i].f1, 1e-12);
  }
}

#define SIDE 24
#define BOXES 12

/* Equal seeds give equal boxes, whose edges `jitter` then moves. */
static EspImage *draw_boxes(guint64 seed, guint jitter) {
  EspRandom random = {seed};
  EspRandom shake = {~seed};
  EspImage *labels = esp_image_new(SIDE, SIDE, 1);
  labels->classes = BOXES + 1;
  for (guint box = 1; box <= BOXES; box++) {
    guint sizes[4];
    for (guint i = 0; i < 4; i++)
      sizes[i] = esp_random_below(&random, i < 2 ? SIDE : 9) + esp_random_below(&shake, jitter + 1);
    for (guint y = sizes[1]; y < MIN(sizes[1] + sizes[3], SIDE); y++)
      for (guint x = sizes[0]; x < MIN(sizes[0] + sizes[2], SIDE); x++)
        labels->pixels[y * SIDE + x] = (float)(jitter > 0 ? BOXES + 1 - box : box);
  }
  return labels;
}

static EspMatches match_every_pair(const EspImage *found, const EspImage *truth) {
  EspMatches matches = {0};
  for (guint a = 1; a <= BOXES; a++) {
    for (guint b = 1; b <= BOXES; b++) {
      guint counts[2][2] = {0};
      for (gsize i = 0; i < esp_image_area(truth); i++)
        counts[truth->pixels[i] == (float)a][found->pixels[i] == (float)b]++;
      const double iou = counts[1][1] / (double)MAX(counts[1][1] + counts[0][1] + counts[1][0], 1);
      matches.actual += b == 1 && counts[1][0] + counts[1][1] > 0;
      matches.found += a == 1 && counts[0][1] + counts[1][1] > 0;
      matches.matched += iou > 0.5;
      matches.overlap += iou > 0.5 ? iou : 0;
    }
  }
  return matches;
}

static void test_brute_force(void) {
  EspMatches total = {0};
  for (guint seed = 0; seed < 200; seed++) {
    g_autoptr(EspImage) truth = draw_boxes(seed, 0);
    g_autoptr(EspImage) found = draw_boxes(seed, 1 + seed % 2);
    const EspMatches expected = match_every_pair(found, truth);
    EspMatches matches = {0};
    esp_matches_count(&matches, found->pixels, truth, NULL);
    g_assert_cmpuint(matches.actual, ==, expected.actual);
    g_assert_cmpuint(matches.found, ==, expected.found);
    g_assert_cmpuint(matches.matched, ==, expected.matched);
    g_assert_cmpfloat_with_epsilon(matches.overlap, expected.overlap, 1e-9);
    esp_matches_merge(&total, &matches);
  }
  g_assert_cmpuint(total.matched, >, total.actual / 10);
  g_assert_cmpuint(total.matched, <, total.actual * 9 / 10);
}

static void test_classes(void) {
  g_autoptr(EspImage) objects = esp_test_labels("0111112222.0/0111112222.0/011111222200", 3);
  g_autoptr(EspImage) classes = esp_objects_derive_classes(objects);
  assert_labels(classes, "0211222211.0/0211222212.0/021122221200");
}

static void test_paint(void) {
  g_autoptr(EspImage) objects = esp_test_labels("1111220000", 3);
  g_autoptr(EspImage) strokes = esp_test_labels(".0...111..", 2);
  g_autoptr(EspImage) painted = esp_instances_paint(objects, strokes);
  assert_labels(painted, "1022334400");
}

static EspImage *load(const char *path, const char *said) {
  g_autoptr(GError) error = NULL;
  g_autofree char *reading = NULL;
  g_autoptr(GPtrArray) files = esp_instances_load((const char *[]){path, NULL}, &reading, &error);
  g_assert_no_error(error);
  esp_assert_contains(reading, said);
  return esp_image_ref(files->pdata[0]);
}

/* Two objects touch, and the third has the value of the first. */
static void test_formats(void) {
  static const guint places[] = {1, 1, 1, 2, 2, 2, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1};
  static const png_color palette[] = {{9, 0, 0}, {0, 0, 0}, {9, 0, 0}};
  static const struct {
    int colour_type;
    int bits;
    guint channels;
    guint values[3][4];
  } cases[] = {
      {PNG_COLOR_TYPE_GRAY, 8, 1, {{0}, {1}, {255}}},
      {PNG_COLOR_TYPE_GRAY, 16, 1, {{0}, {65534}, {65535}}},
      {PNG_COLOR_TYPE_PALETTE, 8, 1, {{1}, {0}, {2}}},
      {PNG_COLOR_TYPE_RGB, 8, 3, {{0}, {255, 255, 254}, {255, 255, 255}}},
      {PNG_COLOR_TYPE_RGB, 8, 3, {{255, 255, 255}, {200, 0, 0}, {0, 200, 0}}},
      {PNG_COLOR_TYPE_RGB, 16, 3, {{0}, {0, 0, 1}, {0, 0, 2}}},
      {PNG_COLOR_TYPE_RGB_ALPHA, 8, 4, {{7, 7, 7, 0}, {9, 0, 0, 255}, {0, 9, 0, 255}}},
  };
  for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
    guint samples[G_N_ELEMENTS(places) * 4];
    for (gsize k = 0; k < G_N_ELEMENTS(places) * cases[i].channels; k++)
      samples[k] = cases[i].values[places[k / cases[i].channels]][k % cases[i].channels];
    const gboolean indexed = cases[i].colour_type == PNG_COLOR_TYPE_PALETTE;
    const EspTestPng png = {G_N_ELEMENTS(places), 1,       cases[i].colour_type,
                            cases[i].bits,        samples, indexed ? palette : NULL,
                            indexed ? 3 : 0};
    g_autoptr(EspImage) labels = load(esp_test_write_png("a.png", &png), "1 patch shares");
    g_assert_true(labels->objects);
    assert_labels(labels, "1112220000000333");
  }
}

static void test_many(void) {
  enum {
    WIDTH = 3 * 300,
    HEIGHT = 250
  };
  g_autofree guint *samples = g_new(guint, (gsize)WIDTH * HEIGHT);
  for (guint i = 0; i < WIDTH * HEIGHT; i++)
    samples[i] = i / 3 % 65535 + 1;
  const EspTestPng png = {WIDTH, HEIGHT, PNG_COLOR_TYPE_GRAY, 16, samples};
  g_autoptr(EspImage) labels = load(esp_test_write_png("a.png", &png), "its own number");
  EspMatches matches = {0};
  esp_matches_count(&matches, labels->pixels, labels, NULL);
  g_assert_cmpuint(matches.matched, ==, 75000);
}

static void test_plain_masks(void) {
  g_autoptr(EspImage) binary =
      load(esp_test_write("a.pgm", "P2 7 1 255 255 255 255 0 255 255 255", -1), "class 1");
  g_assert_false(binary->objects);
  g_autoptr(EspImage) empty = load(esp_test_write("b.pgm", "P2 2 1 255 0 0", -1), "class");
  assert_labels(empty, "00");
  g_autoptr(EspImage) soft = load(
      esp_test_write("c.pgm", "P2 14 1 255 0 0 0 0 40 200 255 255 255 255 210 30 0 0", -1), "soft");
  assert_labels(soft, "00000111111000");

  g_autoptr(EspImage) noise = esp_test_noise(64, 64, 1, 8, 1);
  g_autoptr(GError) error = NULL;
  g_assert_null(
      esp_instances_load((const char *[]){esp_test_save("d.png", noise), NULL}, NULL, &error));
  esp_assert_contains(error->message, "photograph");
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/matching/known-cases", test_known_cases);
  g_test_add_func("/matching/brute-force", test_brute_force);
  g_test_add_func("/instances/classes", test_classes);
  g_test_add_func("/instances/paint", test_paint);
  g_test_add_func("/instances/formats", test_formats);
  g_test_add_func("/instances/many", test_many);
  g_test_add_func("/instances/plain-masks", test_plain_masks);
  return g_test_run();
}
