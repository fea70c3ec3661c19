/* Evolution without masks: a person looks at a litter of pipelines and picks the parents of the
 * next. */
#pragma once

#include "evolve/steering.h"
#include "graph/runner.h"

/* Breeds `count` EspCandidate, or as many as can be found, from the `parents`, which are EspGraph
 * that are ready to run; an input wired straight to an output is a fine start. Locked nodes stay.
 * Each child gives a result on `image` that is not flat, differs from its siblings' and parents',
 * and is scaled to be seen from 0 to 1. The candidates have no Dice. `favours` is as in
 * EspEvolveOptions. */
GPtrArray *esp_choose_breed(EspRunner *runner, const GPtrArray *parents, EspImage *image,
                            guint count, const EspFavour *favours, guint64 seed,
                            GCancellable *cancellable, GError **error);
