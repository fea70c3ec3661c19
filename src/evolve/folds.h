/* Cross-validation: a search for each fold on all the others, scored on that fold. */
#pragma once

#include "evolve/rating.h"

/* Whether the dataset can be cut into so many folds, each leaving something to learn. */
gboolean esp_folds_check(const EspDataset *dataset, guint folds, guint64 seed, GError **error);

/* Called on the working thread after each generation. `fold` counts from 1, and `fraction` is of
 * all folds. */
typedef void (*EspFoldFunc)(guint fold, double fraction, gpointer user_data);

/* Each search has the `options`, without their steering and journal. Cancelling gives a rating on
 * the folds that are finished, and fails with G_IO_ERROR_CANCELLED only if there is none. */
EspRating *esp_cross_validate(EspRunner *runner, const EspDataset *dataset,
                              const EspEvolveOptions *options, guint folds, EspFoldFunc func,
                              gpointer user_data, GCancellable *cancellable, GError **error);
