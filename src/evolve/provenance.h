/* How a search came by its pipeline, and what it kept aside. None of this is in the pipeline's
 * file. Reference-counted, and constant once made. */
#pragma once

#include "evolve/evolve.h"

/* What a score was measured on. */
typedef enum {
  ESP_BASIS_IMAGES,   /* whole images that the search never used */
  ESP_BASIS_STRIPES,  /* stripes or crops of the training images, whose labels it never used */
  ESP_BASIS_TRAINING, /* the training images, since nothing could be spared */
  ESP_BASIS_SELECTED, /* the same, after a classic search, which fits or selects on all of them */
  ESP_BASIS_FOLDS,    /* each image, by a search that never used it */
  ESP_BASIS_GIVEN,    /* images whose part in making the pipeline is not known */
} EspBasis;

struct EspProvenance {
  EspEvolveOptions options; /* with its own `start` and `favours`; no steering, journal or team */
  guint images;
  guint64 evaluations;
  gboolean stopped;
  gboolean steered;  /* masks were changed, or candidates starred, while it ran */
  gboolean refitted; /* after `validated`, the result was fitted to the held-out part too */

  EspBasis basis;
  EspGraph *validated; /* the pipeline that the state's `validation` is of */
  EspDataset *kept;    /* what that was fitted to */
  EspDataset *held;    /* the same as `kept`, if nothing was held out */
};

EspProvenance *esp_provenance_ref(EspProvenance *provenance);
void esp_provenance_unref(EspProvenance *provenance);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspProvenance, esp_provenance_unref)
