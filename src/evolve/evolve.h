/* Evolving a pipeline that turns a dataset's images into its masks. docs/evolution.md describes
 * the two searches. */
#pragma once

#include "evolve/dataset.h"
#include "graph/graph.h"
#include "graph/runner.h"

typedef enum {
  ESP_PRESET_STAGED,
  ESP_PRESET_CLASSIC,
} EspPreset;

/* All zero is the default. Without `seconds`, equal options and data give an equal graph on every
 * exact device. */
typedef struct {
  EspPreset preset;
  guint64 seed;
  guint stages;      /* of the staged search */
  guint generations; /* for each stage, or each learning node */
  double seconds;    /* a time budget, which replaces the default number of generations */
} EspEvolveOptions;

typedef struct {
  guint stage; /* from 1: the stage, or the level of the classic search's tree */
  guint stages;
  guint generation;    /* within the stage, from 1 */
  guint64 evaluations; /* programs scored */
  guint64 image_runs;  /* programs scored, each times its number of images */
  double fraction;     /* of the work that is done, 0..1 */
  double seconds;      /* so far */
  double seconds_left; /* an estimate, or negative before there is one */

  /* The best pipeline so far, which has no positions, or NULL before there is one; with its Dice on
   * the images that it was fitted to, and on those that were held out. The staged search ends by
   * fitting its curves to all images; `validation` stays what it was before that. */
  EspGraph *best;
  gboolean best_changed; /* since the last report */
  double training;
  double validation;
} EspEvolveState;

/* Called on the evolving thread after each generation. Copy what must outlive the call. */
typedef void (*EspEvolveFunc)(const EspEvolveState *state, gpointer user_data);

/* Searches, and returns the final state, which owns its graph. Cancelling means Stop: the call
 * returns the best pipeline so far, and fails with G_IO_ERROR_CANCELLED only if there is none. */
EspEvolveState *esp_evolve(EspRunner *runner, const EspDataset *dataset,
                           const EspEvolveOptions *options, EspEvolveFunc func, gpointer user_data,
                           GCancellable *cancellable, GError **error);

EspEvolveState *esp_evolve_state_copy(const EspEvolveState *state);
void esp_evolve_state_free(EspEvolveState *state);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspEvolveState, esp_evolve_state_free)
