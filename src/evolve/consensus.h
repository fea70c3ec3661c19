/* The Consensus that a model of several classes may get after its last stage. No stage finds its
 * like, since it pays mostly on images that the curves were not fitted to. */
#pragma once

#include "evolve/model.h"
#include "evolve/search.h"

/* How many of `limit` operators the stages should leave for it. */
guint esp_consensus_count_reserve(const EspSearch *search, guint limit);

/* Sets the model's `consensus` to the scale that suits `set`, which may be 0. Its threshold
 * then needs tuning. */
gboolean esp_consensus_choose(const EspSearch *search, EspModel *model, const EspSet *set,
                              GError **error);
