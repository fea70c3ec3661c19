/* What a search builds: features, each with a curve from its value to a score for each class. The
 * scores add up, and a pixel gets the class whose sum is highest and above the threshold.
 *
 * The sources of a stage's program are the channels, the features before it, and the scores of the
 * last whole round of stages, which let it judge a pixel by what its neighbours seem to be. Since
 * no stage reads the scores of its own round, the curves of a round can be fitted together.
 *
 * The channels are red, green and blue for colour; then the luma, and the standardised luma. */
#pragma once

#include "evolve/base.h"
#include "evolve/objective.h"
#include "evolve/program.h"

typedef struct {
  EspProgram program;
  EspCurve *curve; /* owned; a channel for each class from 1 */
} EspStage;

typedef struct EspModel EspModel;

struct EspModel {
  gboolean colour;
  guint classes;
  const EspBase *base; /* borrowed; its features and scores come before the stages'. May be NULL. */
  GArray *stages;      /* of EspStage */
  guint round;         /* its length in stages; at first 1 */
  float consensus;     /* the scale of that operator after the last stage; 0 for none */
  float threshold;
  EspObjective objective; /* that the threshold is tuned for */

  /* Owned, or NULL: an earlier series of stages, which this one knows nothing of. The scores of the
   * two are averaged in the end, each by its number of stages. Neither then has a base. */
  EspModel *elder;
};

/* A model without stages, for images like those of `set`. */
EspModel *esp_model_new(const EspSet *set, const EspBase *base);
void esp_model_free(EspModel *model);

/* Takes the reference to `curve`. */
void esp_model_add_stage(EspModel *model, const EspProgram *program, EspCurve *curve);
void esp_model_remove_last_stage(EspModel *model);

gboolean esp_model_has_base_scores(const EspModel *model);
gboolean esp_model_has_scores(const EspModel *model);

/* The sources of the next stage, by kind. */
guint esp_model_count_channels(const EspModel *model);
guint esp_model_count_features(const EspModel *model);
guint esp_model_count_scores(const EspModel *model);

/* The program that reads the feature of a stage, as it is, once the model has that stage. */
EspProgram esp_model_read_feature(const EspModel *model, guint stage);

/* Returns a step for each source of the next stage, on `stack`, and sets the summed scores of this
 * series, which have no channels if there are none yet. Only a base can make it fail. */
GPtrArray *esp_model_lower(const EspModel *model, EspPlan *plan, const EspStack *stack,
                           EspSignal *scores, GError **error);

/* Sets the scores that decide: those of all series together. */
gboolean esp_model_lower_scores(const EspModel *model, EspPlan *plan, const EspStack *stack,
                                EspSignal *scores, GError **error);

/* The same as an ordinary pipeline, whose result is exactly that of the steps. It must have scores.
 */
EspGraph *esp_model_to_graph(const EspModel *model);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspModel, esp_model_free)
