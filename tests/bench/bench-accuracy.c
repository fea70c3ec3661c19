/* The staged search's Dice on several sets over several seeds: on their test images, or, to choose
 * defaults without looking at those, by cross-validation on their training images. */
#include <stdlib.h>

#include "order.h"
#include "random.h"
#include "study.h"

#define STROKE_LENGTH 40
#define BRUSH_RADIUS 1

static struct {
  int seeds;
  int folds;
  int images;
  int generations;
  int max_operators;
  double seconds;
  double strokes;
} given = {.seeds = 3};

static const GOptionEntry options[] = {
    {"seeds", 0, 0, G_OPTION_ARG_INT, &given.seeds, "Seeds, from 0; 3 by default", "N"},
    {"folds", 0, 0, G_OPTION_ARG_INT, &given.folds,
     "Leave the test images alone; seed s is scored on every Nth training image from the sth", "N"},
    {"images", 0, 0, G_OPTION_ARG_INT, &given.images, "Learn from N images, spread evenly", "N"},
    {"strokes", 0, 0, G_OPTION_ARG_DOUBLE, &given.strokes,
     "Learn from random strokes that cover this share of the pixels", "SHARE"},
    {"generations", 0, 0, G_OPTION_ARG_INT, &given.generations, "As for evolve", "N"},
    {"max-operators", 0, 0, G_OPTION_ARG_INT, &given.max_operators, "As for evolve", "N"},
    {"time", 0, 0, G_OPTION_ARG_DOUBLE, &given.seconds, "As for evolve", "SECONDS"},
    G_OPTION_ENTRY_NULL,
};

static float get_label(const EspImage *mask, int x, int y) {
  const gboolean inside = x >= 0 && y >= 0 && x < (int)mask->width && y < (int)mask->height;
  return inside ? mask->pixels[(gsize)y * mask->width + x] : ESP_UNLABELLED;
}

/* Paints the pixels of `label` under the brush, and returns how many were new. */
static guint dab(EspImage *painted, const EspImage *mask, int x, int y, float label) {
  guint count = 0;
  for (int v = y - BRUSH_RADIUS; v <= y + BRUSH_RADIUS; v++) {
    for (int u = x - BRUSH_RADIUS; u <= x + BRUSH_RADIUS; u++) {
      if (get_label(mask, u, v) == label && get_label(painted, u, v) != label) {
        painted->pixels[(gsize)v * mask->width + u] = label;
        count++;
      }
    }
  }
  return count;
}

/* Straight strokes, each of which ends where it would leave its class. The classes take turns. */
static EspImage *paint_strokes(const EspImage *mask, guint classes, EspRandom *random) {
  EspImage *painted = esp_image_new(mask->width, mask->height, 1);
  painted->classes = classes;
  for (gsize i = 0; i < esp_image_area(mask); i++)
    painted->pixels[i] = ESP_UNLABELLED;
  double left = given.strokes * (double)esp_image_area(mask);
  for (guint turn = 0; left > 0; turn++) {
    const float label = (float)(turn % classes);
    double x = -1;
    double y = -1;
    for (guint tries = 0; tries < 1000 && get_label(mask, (int)x, (int)y) != label; tries++) {
      x = esp_random_below(random, mask->width);
      y = esp_random_below(random, mask->height);
    }
    const double dx = 2 * esp_random_unit(random) - 1;
    const double dy = (1 - ABS(dx)) * (esp_random_chance(random, 0.5) ? 1 : -1);
    for (guint step = 0;
         step < STROKE_LENGTH && left > 0 && get_label(mask, (int)x, (int)y) == label; step++) {
      left -= dab(painted, mask, (int)x, (int)y, label);
      x += dx;
      y += dy;
    }
  }
  return painted;
}

/* Deals the training images out to `learnt` and, with --folds, to `held`. */
static void divide(const EspDataset *all, guint seed, EspDataset *learnt, EspDataset *held) {
  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  for (guint i = 0; i < all->examples->len; i++) {
    EspExample *example = all->examples->pdata[i];
    if (given.folds > 0 && i % given.folds == seed % given.folds)
      esp_dataset_add(held, example->path, example->image, example->mask, NULL);
    else
      g_ptr_array_add(kept, example);
  }
  EspRandom random = {seed};
  const guint count = given.images > 0 ? MIN((guint)given.images, kept->len) : kept->len;
  for (guint i = 0; i < count; i++) {
    const guint shift = count < kept->len ? seed : 0;
    const EspExample *example = kept->pdata[(i * kept->len / count + shift) % kept->len];
    g_autoptr(EspImage) mask = given.strokes > 0
                                   ? paint_strokes(example->mask, all->classes, &random)
                                   : esp_image_ref(example->mask);
    esp_dataset_add(learnt, example->path, example->image, mask, NULL);
  }
}

static void study_set(EspRunner *runner, const char *folder) {
  g_autoptr(EspDataset) training = esp_study_load(folder, "train");
  g_autoptr(EspDataset) test = given.folds > 0 ? NULL : esp_study_load(folder, "test");
  g_autofree char *name = g_path_get_basename(folder);
  g_autofree double *dice = g_new0(double, given.seeds);
  EspConfusion pooled = {0};
  g_print("%-10s", name);
  for (int seed = 0; seed < given.seeds; seed++) {
    g_autoptr(EspDataset) learnt = esp_dataset_new();
    g_autoptr(EspDataset) held = esp_dataset_new();
    divide(training, seed, learnt, held);
    g_autoptr(EspEvolveState) state =
        esp_study_evolve(runner, learnt,
                         &(EspEvolveOptions){.seed = seed,
                                             .generations = given.generations,
                                             .max_operators = given.max_operators,
                                             .seconds = given.seconds});
    EspConfusion confusion = {0};
    esp_study_score(runner, state->best, test != NULL ? test : held, &confusion);
    esp_confusion_merge(&pooled, &confusion);
    dice[seed] = esp_confusion_measure(&confusion).dice;
    g_print(" %.4f (%3u operators, %5.1f s) ", dice[seed], esp_graph_count_operators(state->best),
            state->seconds);
  }
  qsort(dice, given.seeds, sizeof *dice, esp_compare_doubles);
  g_print(" median %.4f, pooled %.4f\n", (dice[(given.seeds - 1) / 2] + dice[given.seeds / 2]) / 2,
          esp_confusion_measure(&pooled).dice);
}

int main(int argc, char **argv) {
  g_autoptr(EspRunner) runner = esp_study_begin(
      &argc, &argv, "SET…: folders with train and test, each with images and masks", options);
  given.seeds = MAX(given.seeds, 1);
  given.strokes = MIN(given.strokes, 0.5);
  /* So that no timed search pays for building kernels. */
  if (given.seconds > 0) {
    g_autoptr(EspDataset) dataset = esp_study_load(argv[1], "train");
    esp_evolve_state_free(
        esp_study_evolve(runner, dataset, &(EspEvolveOptions){.stages = 3, .generations = 4}));
  }
  for (int i = 1; i < argc; i++)
    study_set(runner, argv[i]);
  return 0;
}
