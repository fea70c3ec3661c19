/* Filling a dataset from files, of which there may be more than memory holds. */
#pragma once

#include "evolve/dataset.h"

/* Adds all of the surveyed `source` to the empty `dataset` if it has at most `budget` pixels.
 * Otherwise adds a sample of about that many, and a note. The sample depends only on the masks. It
 * is spread evenly over them, has every class, and has crops in place of large images. */
gboolean esp_sample_take(EspDataset *dataset, const EspSource *source, guint64 budget,
                         const EspLoading *loading, GError **error);

/* Only fills in the dataset's `census` and `classes`, and finds most of the bad files. */
gboolean esp_sample_count(EspDataset *dataset, const EspSource *source, const EspLoading *loading,
                          GError **error);
