/* A model's Dice and objective on a set at every threshold, counted on the device. */
#pragma once

#include "cl/evolve/sizes.h"
#include "evolve/model.h"
#include "evolve/set.h"
#include "graph/runner.h"

typedef struct {
  double dice[ESP_THRESHOLDS];
  double objective[ESP_THRESHOLDS];
} EspTally;

gboolean esp_tally_model(EspTally *tally, EspRunner *runner, const EspModel *model,
                         const EspSet *set, GCancellable *cancellable, GError **error);

/* Gives the model the threshold with the best objective; of equals, the one nearest to 0. A locked
 * one stays. Returns the index of the tally's threshold that is nearest to the model's. */
guint esp_tally_tune(const EspTally *tally, EspModel *model);
