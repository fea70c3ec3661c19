/* Sets that exceed a small budget. Each pixel of an image tells its file and place, so that what
 * was taken can be held to the truth. */
#include "errors.h"
#include "evolve/folds.h"
#include "evolve/score.h"
#include "evolve/set.h"
#include "graph/chain.h"
#include "ops/catalog.h"
#include "scenes.h"
#include "support.h"

typedef guint (*Truth)(guint file, guint x, guint y);

static void write_set(guint count, guint side, Truth truth) {
  for (guint file = 0; file < count; file++) {
    g_autoptr(GString) image = g_string_new(NULL);
    g_string_printf(image, "P6 %u %u 255\n", side, side);
    g_autoptr(GString) mask = g_string_new(NULL);
    g_string_printf(mask, "P5 %u %u 255\n", side, side);
    for (guint at = 0; at < side * side; at++) {
      g_string_append_len(image, (char[]){(char)(at % side), (char)(at / side), (char)file}, 3);
      g_string_append_c(mask, (char)truth(file, at % side, at / side));
    }
    g_autofree char *image_name = g_strdup_printf("i/%03u.ppm", file);
    g_autofree char *mask_name = g_strdup_printf("m/%03u.pgm", file);
    esp_test_write(image_name, image->str, (gssize)image->len);
    esp_test_write(mask_name, mask->str, (gssize)mask->len);
  }
}

static EspDataset *try_open(EspDatasetOptions options, GError **error) {
  return esp_dataset_open((const char *[]){esp_test_path("i"), NULL}, esp_test_path("m"), &options,
                          error);
}

static EspDataset *open_set(EspDatasetOptions options) {
  g_autoptr(GError) error = NULL;
  EspDataset *dataset = try_open(options, &error);
  g_assert_no_error(error);
  return dataset;
}

static const EspExample *get(const EspDataset *dataset, guint index) {
  return dataset->examples->pdata[index];
}

static guint decode(const EspImage *image, guint channel, gsize at) {
  return (guint)(esp_image_plane(image, channel)[at] * 255 + 0.5f);
}

static guint get_file(const EspImage *image) {
  return decode(image, 2, 0);
}

static void assert_true_sample(const EspDataset *dataset, Truth truth, guint64 budget) {
  guint64 pixels = 0;
  for (guint i = 0; i < dataset->examples->len; i++) {
    const EspImage *image = get(dataset, i)->image;
    pixels += esp_image_area(image);
    for (gsize at = 0; at < esp_image_area(image); at++) {
      const guint label = truth(get_file(image), decode(image, 0, at), decode(image, 1, at));
      g_assert_cmpfloat(get(dataset, i)->mask->pixels[at], ==,
                        label == 255 ? ESP_UNLABELLED : (float)label);
    }
  }
  g_assert_cmpuint(pixels, <=, budget);
  g_assert_cmpuint(dataset->sample.pixels, ==, pixels);
}

static guint halves(guint file, guint x, guint y) {
  return x % 8 >= 6;
}

static guint one_rare_pixel(guint file, guint x, guint y) {
  return file == 137 && x == 3 && y == 5 ? 2 : halves(file, x, y);
}

static void test_many_files(void) {
  write_set(250, 8, one_rare_pixel);
  const guint64 budget = (guint64)30 * 64;
  g_autoptr(EspDataset) dataset = open_set((EspDatasetOptions){.budget = budget});
  g_autoptr(EspDataset) again = open_set((EspDatasetOptions){.budget = budget});
  assert_true_sample(dataset, one_rare_pixel, budget);
  g_assert_cmpuint(dataset->examples->len, ==, 30);
  guint fifths[5] = {0};
  guint odd = 0;
  for (guint i = 0; i < 30; i++) {
    esp_assert_same_pixels(get(dataset, i)->image, get(again, i)->image);
    fifths[get_file(get(dataset, i)->image) / 50]++;
    odd += get_file(get(dataset, i)->image) % 2;
  }
  for (guint i = 0; i < 5; i++)
    g_assert_cmpuint(fifths[i], >=, 4);
  g_assert_true(odd >= 10 && odd <= 20);
  g_autoptr(EspSet) set = esp_set_from_dataset(dataset);
  g_assert_cmpuint(set->pixels[2], ==, 1);
  g_assert_false(set->cropped);
  esp_assert_contains(dataset->notes->pdata[1], "30 of 250 images");
  esp_dataset_note_foreground(dataset, NULL);
  g_assert_cmpfloat_with_epsilon(dataset->foreground, 0.25 + 1.0 / (250 * 64), 1e-12);
}

static void test_within_budget(void) {
  write_set(3, 8, halves);
  g_autoptr(EspDataset) dataset = open_set((EspDatasetOptions){.budget = (guint64)3 * 64});
  g_assert_cmpuint(dataset->examples->len, ==, 3);
  g_assert_cmpuint(dataset->notes->len, ==, 1);
  g_assert_cmpuint(dataset->sample.images, ==, 0);
  for (guint i = 0; i < 3; i++) {
    g_autoptr(EspImage) image = esp_test_load(get(dataset, i)->path);
    esp_assert_same_pixels(get(dataset, i)->image, image);
  }
}

static guint corner_strokes(guint file, guint x, guint y) {
  return x >= 235 && y >= 245 ? x % 3 : 255;
}

static void test_strokes_in_a_corner(void) {
  write_set(1, 250, corner_strokes);
  g_autoptr(EspDataset) dataset = open_set((EspDatasetOptions){.budget = 6400});
  assert_true_sample(dataset, corner_strokes, 6400);
  g_autoptr(EspSet) set = esp_set_from_dataset(dataset);
  for (guint label = 0; label < 3; label++)
    g_assert_cmpuint(set->pixels[label], ==, 25);
  g_assert_true(set->cropped);
  g_assert_cmpuint(esp_dataset_count_images(dataset), ==, 1);
}

static guint collect_files(const EspSet *set) {
  guint files = 0;
  for (guint i = 0; i < set->images->shape.images; i++)
    files |= 1U << get_file(set->images->images->pdata[i]);
  return files;
}

static void test_crops_stay_together(void) {
  write_set(6, 100, halves);
  g_autoptr(EspDataset) dataset = open_set((EspDatasetOptions){.budget = 6400});
  assert_true_sample(dataset, halves, 6400);
  g_assert_cmpuint(dataset->sample.crops, ==, 64);
  g_assert_cmpuint(esp_dataset_count_images(dataset), ==, 6);
  g_assert_false(esp_folds_check(dataset, 7, 0, NULL));
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspGraph) graph = esp_chain_parse("threshold", esp_operators(), NULL);
  g_autoptr(EspRating) rating = esp_rating_new(ESP_BASIS_GIVEN);
  g_assert_true(esp_rating_try(rating, runner, graph, dataset, dataset, NULL, NULL, NULL, NULL));
  g_assert_cmpuint(rating->images->len, ==, 6);
  g_autoptr(EspSet) all = esp_set_from_dataset(dataset);
  for (guint64 seed = 0; seed < 8; seed++) {
    g_autoptr(EspSet) training = NULL;
    g_autoptr(EspSet) validation = NULL;
    esp_set_hold_out(all, &(EspRandom){seed}, &training, &validation);
    g_assert_true(training->cropped && validation->cropped);
    g_assert_cmpuint(collect_files(validation), !=, 0);
    g_assert_cmpuint(collect_files(training) ^ collect_files(validation), ==, 0x3f);
  }
}

static void test_crops_are_not_new_images(void) {
  write_set(1, 100, halves);
  g_autoptr(EspDataset) dataset = open_set((EspDatasetOptions){.budget = 6400});
  g_autoptr(EspEvolveState) state =
      esp_scenes_evolve(dataset, &(EspEvolveOptions){.stages = 1, .generations = 1});
  g_assert_cmpint(state->provenance->basis, ==, ESP_BASIS_STRIPES);
  g_assert_cmpuint(state->provenance->images, ==, 1);
}

static guint numbered_squares(guint file, guint x, guint y) {
  return x % 5 < 4 && y % 5 < 4 ? 1 + x / 5 + 10 * (y / 5) : 0;
}

static void test_objects(void) {
  write_set(5, 50, numbered_squares);
  g_autoptr(EspDataset) dataset = open_set((EspDatasetOptions){.objects = TRUE, .budget = 6400});
  g_assert_cmpuint(dataset->examples->len, ==, 64);
  for (guint i = 0; i < dataset->examples->len; i++)
    g_assert_cmpuint(get(dataset, i)->objects->classes, ==, 1 + 4);
  g_autoptr(EspDataset) stream = open_set((EspDatasetOptions){.objects = TRUE, .streamed = TRUE});
  g_autoptr(EspExample) example = esp_dataset_fetch(stream, 4, NULL);
  g_assert_cmpuint(example->objects->classes, ==, 1 + 100);
}

static guint first_columns(guint file, guint x, guint y) {
  return x <= file;
}

static void test_streamed_score(void) {
  write_set(7, 8, first_columns);
  g_autoptr(EspDataset) dataset = open_set((EspDatasetOptions){.streamed = TRUE, .budget = 64});
  esp_dataset_invert(dataset);
  esp_dataset_note_foreground(dataset, NULL);
  g_assert_cmpfloat(dataset->foreground, ==, 0.5);
  g_autoptr(EspRunner) runner = esp_test_runner();
  /* The last four columns. */
  g_autoptr(EspGraph) graph =
      esp_chain_parse("channel channel=red | threshold level=0.014", esp_operators(), NULL);
  g_autoptr(EspScore) score = esp_score_graph(runner, graph, dataset, NULL, NULL, NULL, NULL);
  g_assert_cmpuint(score->examples->len, ==, 7);
  for (guint file = 0; file < 7; file++) {
    g_assert_null(get(dataset, file)->image);
    const EspConfusion *counts = &g_array_index(score->examples, EspConfusion, file);
    g_assert_cmpuint(counts->actual[1] / 8, ==, 7 - file);
    g_assert_cmpuint(counts->agreed[1] / 8, ==, MIN(7 - file, 4));
  }

  esp_test_write("m/003.pgm", "P2 2 1 255 0 40", -1);
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_score_graph(runner, graph, dataset, NULL, NULL, NULL, &error));
  esp_assert_contains(error->message, "003.pgm” has changed");
}

static void test_bad_image_outside_the_sample(void) {
  write_set(100, 8, halves);
  esp_test_write("i/001.ppm", "P2 1 1 255 0", -1);
  g_autoptr(GError) error = NULL;
  g_assert_null(try_open((EspDatasetOptions){.budget = (guint64)24 * 64}, &error));
  esp_assert_contains(error->message, "001.ppm” is 1×1");
}

typedef struct {
  GCancellable *cancellable;
  guint steps_left;
} Countdown;

static void count_down(const char *task, guint done, guint total, gpointer user_data) {
  Countdown *countdown = user_data;
  g_assert_cmpuint(done, <, total);
  g_assert_cmpuint(countdown->steps_left, >, 0);
  if (--countdown->steps_left == 0)
    g_cancellable_cancel(countdown->cancellable);
}

/* In the survey, in the census and in the sample. */
static void test_cancel(void) {
  write_set(30, 8, halves);
  for (guint steps = 10; steps < 80; steps += 30) {
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    Countdown countdown = {cancellable, steps};
    g_autoptr(GError) error = NULL;
    g_assert_null(try_open((EspDatasetOptions){.budget = (guint64)24 * 64,
                                               .loading = {cancellable, count_down, &countdown}},
                           &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_func("/sample/many-files", test_many_files);
  g_test_add_func("/sample/within-budget", test_within_budget);
  g_test_add_func("/sample/strokes-in-a-corner", test_strokes_in_a_corner);
  g_test_add_func("/sample/crops-stay-together", test_crops_stay_together);
  g_test_add_func("/sample/crops-are-not-new-images", test_crops_are_not_new_images);
  g_test_add_func("/sample/objects", test_objects);
  g_test_add_func("/sample/streamed-score", test_streamed_score);
  g_test_add_func("/sample/bad-image-outside-the-sample", test_bad_image_outside_the_sample);
  g_test_add_func("/sample/cancel", test_cancel);
  return g_test_run();
}
