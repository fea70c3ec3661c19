/* What the two searches share while they run. */
#pragma once

#include "evolve/evolve.h"
#include "evolve/model.h"
#include "evolve/set.h"

typedef struct {
  EspRunner *runner;
  EspEvolveOptions options;
  const EspSet *all;
  EspRandom random;
  GCancellable *cancellable;
  EspEvolveState *state;

  EspEvolveFunc func;
  gpointer user_data;
  gint64 start;      /* monotonic */
  double paced_from; /* the seconds and the fraction from which the time left is estimated */
  double paced_fraction;
} EspSearch;

/* Each leaves its result in the state. Cancelling makes them fail with G_IO_ERROR_CANCELLED. */
gboolean esp_search_staged(EspSearch *search, GError **error);
gboolean esp_search_classic(EspSearch *search, GError **error);

/* Seconds since the search began. */
double esp_search_elapsed(const EspSearch *search);

/* Starts the stage or level `stage`, from 1, of `stages`, and returns the time by which it should
 * end: its share of what is left of the first `portion` of the time budget, or infinity. */
double esp_search_begin_stage(EspSearch *search, guint stage, guint stages, double portion);

/* Counts a generation of `programs`, each run on `images`. */
void esp_search_count(EspSearch *search, guint programs, guint images);

/* Reports a generation, and says whether its stage has another. `generations` is the search's own
 * default, which holds if the options set neither generations nor a time. */
gboolean esp_search_end_generation(EspSearch *search, guint generations, double deadline);

void esp_search_set_best(EspSearch *search, const EspModel *model, double training,
                         double validation);

/* The winner among `size` random entrants from a population of `count`, whose fittest come first.
 */
guint esp_tournament(guint count, guint size, EspRandom *random);
