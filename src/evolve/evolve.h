/* Evolving a pipeline that turns a dataset's images into its masks. docs/evolution.md describes
 * the two searches. */
#pragma once

#include "evolve/candidate.h"
#include "evolve/dataset.h"
#include "evolve/journal.h"
#include "evolve/objective.h"
#include "evolve/steering.h"
#include "evolve/team.h"
#include "graph/graph.h"
#include "graph/runner.h"

typedef enum {
  ESP_PRESET_STAGED,
  ESP_PRESET_CLASSIC,
  ESP_PRESET_TUNE, /* changes only the parameters of the unlocked nodes of `start` */
} EspPreset;

#define ESP_FEWEST_OPERATORS 5
#define ESP_DEFAULT_OPERATORS 150 /* the limit, where neither `stages` nor `start` is given */

/* All zero is the default. Without `seconds`, equal options and data give an equal graph on every
 * exact device. */
typedef struct {
  EspPreset preset;
  guint64 seed;
  guint stages;        /* of the staged search */
  guint generations;   /* for each stage, or each learning node */
  double seconds;      /* a time budget, which replaces the default number of generations */
  guint max_operators; /* of the staged search's pipeline; 0, or ESP_FEWEST_OPERATORS or more */
  gboolean flat; /* the classic search has only its root, which is what the tree is compared with */

  /* A pipeline to go on from, which must be ready to run; not for the classic search. The staged
   * search first changes its unlocked nodes, as its stage 1, and then adds stages to it. Nodes that
   * stay keep their ids and positions. */
  const EspGraph *start;
  /* To resume: `start` is the best of a search that had finished this many of its stages. */
  guint stages_done;

  const EspFavour *favours; /* ends with a NULL operator; may be NULL */
  EspSteering *steering;    /* may be NULL. With one, the state also has its lists. */
  EspTeam *team;            /* further devices to score candidates on; may be NULL */

  /* May be NULL. The search adds to it, after retracing what it holds, which cannot be cancelled.
   * That takes the same data and options, and no steering. */
  EspJournal *journal;

  EspObjective objective; /* the state's `training` and `validation` stay Dice */

  /* The pipeline separates objects, and gives them and their count. The dataset must have been
   * through esp_dataset_use_objects(). Only for the staged search; a `start` only to resume. */
  gboolean objects;
} EspEvolveOptions;

typedef struct EspProvenance EspProvenance;

/* A learning node of the classic search, or a stage of another. */
typedef struct {
  int parent;      /* the index of the node that starts from this one's result, or -1 */
  guint level;     /* from 1, as EspEvolveState's `stage` */
  guint images;    /* that it learns from; 0 before it has begun */
  double fraction; /* of its work, 0..1 */
  double dice;     /* of its best so far, or negative */
} EspLearningNode;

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

  /* With `objects`, the stages are followed by `splitting`, which chooses the steps that split. The
   * Dice is that of interior and boundary before, and of the foreground once there is an F1. */
  gboolean splitting;
  double training_object_f1; /* NAN until then, as is the next */
  double validation_object_f1;

  /* These are kept only for a search that is steered; otherwise they are NULL. A list is never
   * changed, only replaced, so a different pointer means news. */
  GArray *nodes;      /* of EspLearningNode */
  GPtrArray *leaders; /* of EspCandidate: up to ESP_LEADERS of the present stage, the best first */
  GPtrArray *history; /* of EspCandidate: leaders so far, for a plot of accuracy against size */
  GHashTable *image_dice; /* an example's path to a double: the Dice of `best` on it */
  guint datasets;         /* taken over from the steering so far */

  EspProvenance *provenance; /* only in the final state */
} EspEvolveState;

#define ESP_LEADERS 6

/* Called on the evolving thread after each generation. Copy what must outlive the call. */
typedef void (*EspEvolveFunc)(const EspEvolveState *state, gpointer user_data);

/* Searches, and returns the final state, which owns its graph. Cancelling means Stop: the call
 * returns the best pipeline so far, and fails with G_IO_ERROR_CANCELLED only if there is none. */
EspEvolveState *esp_evolve(EspRunner *runner, const EspDataset *dataset,
                           const EspEvolveOptions *options, EspEvolveFunc func, gpointer user_data,
                           GCancellable *cancellable, GError **error);

/* The lowest `max_operators` that the other options allow. */
guint esp_evolve_count_fewest_operators(const EspEvolveOptions *options);

/* "staged", "classic" or "tune". */
const char *esp_preset_name(EspPreset preset);

/* Whether the search of `preset` can use the operator, so that banning or favouring it matters. */
gboolean esp_preset_uses(EspPreset preset, const EspOperator *op);

EspEvolveState *esp_evolve_state_copy(const EspEvolveState *state);
void esp_evolve_state_free(EspEvolveState *state);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspEvolveState, esp_evolve_state_free)
