/* The classic search's tree of learning nodes against one flat population on all images, at equal
 * numbers of runs of a program on an image. */
#include <math.h>

#include "study.h"

#define LEVELS 3 /* of the tree; the flat search gets as many times its generations */

static int seeds = 20;

static const GOptionEntry options[] = {
    {"seeds", 0, 0, G_OPTION_ARG_INT, &seeds, "Seeds, from 0; 20 by default", "N"},
    G_OPTION_ENTRY_NULL,
};

typedef struct {
  double sum;
  double squares;
} Sample;

static void add(Sample *sample, double value) {
  sample->sum += value;
  sample->squares += value * value;
}

/* The mean and its standard error. */
static void print_sample(Sample sample) {
  const double mean = sample.sum / seeds;
  g_print("  %.3f +- %.3f", mean, sqrt(MAX(sample.squares / seeds - mean * mean, 0) / (seeds - 1)));
}

static void study(EspRunner *runner, const EspDataset *training, const EspDataset *test,
                  EspEvolveOptions search) {
  Sample fitness = {0};
  Sample unseen = {0};
  guint64 runs = 0;
  for (search.seed = 0; search.seed < (guint64)seeds; search.seed++) {
    g_autoptr(EspEvolveState) state = esp_study_evolve(runner, training, &search);
    EspConfusion confusion = {0};
    esp_study_score(runner, state->best, test, &confusion);
    add(&fitness, state->validation);
    add(&unseen, esp_confusion_measure(&confusion).dice);
    runs = state->image_runs;
  }
  g_print("%-6s  %7" G_GUINT64_FORMAT, search.flat ? "flat" : "tree", runs);
  print_sample(fitness);
  print_sample(unseen);
  g_print("\n");
}

int main(int argc, char **argv) {
  g_autoptr(EspRunner) runner = esp_study_begin(
      &argc, &argv, "SET: a folder with train and test, each with images and masks", options);
  seeds = MAX(seeds, 2);
  g_autoptr(EspDataset) training = esp_study_load(argv[1], "train");
  g_autoptr(EspDataset) test = esp_study_load(argv[1], "test");
  g_print("search     runs  fitness        test Dice\n");
  static const guint generations[] = {2, 5, 15, 35, 50};
  for (gsize i = 0; i < G_N_ELEMENTS(generations); i++) {
    study(runner, training, test,
          (EspEvolveOptions){ESP_PRESET_CLASSIC, .generations = generations[i]});
    study(runner, training, test,
          (EspEvolveOptions){ESP_PRESET_CLASSIC, .generations = LEVELS * generations[i],
                             .flat = TRUE});
  }
  return 0;
}
