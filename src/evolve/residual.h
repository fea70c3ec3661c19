/* What a model still gets wrong on a set, and how much of that a new feature would mend.
 *
 * It holds a sample of pixels, drawn in proportion to their error, with the gradient g and the
 * curvature h of the logistic loss at each. A feature is cut into quantile bins; the best change of
 * the score in a bin is -G / (H + λ), from that bin's sums. */
#pragma once

#include "evolve/model.h"
#include "evolve/set.h"
#include "evolve/team.h"

typedef struct EspResidual EspResidual;

/* Borrows the runner and the set. The model may change afterwards. */
EspResidual *esp_residual_new(EspRunner *runner, const EspModel *model, const EspSet *set,
                              EspRandom *random, GCancellable *cancellable, GError **error);
void esp_residual_free(EspResidual *residual);

/* Sets, for each program, the fall in the loss when each group of the set's images is scored with
 * what the others have fitted, less a margin for how much the groups differ. `team` may be NULL. */
gboolean esp_residual_score(EspResidual *residual, EspTeam *team, const EspProgram *programs,
                            guint count, double *gains, GCancellable *cancellable, GError **error);

/* The curve that the program's stage should add, fitted on the whole set. */
EspCurve *esp_residual_fit(EspResidual *residual, const EspProgram *program,
                           GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspResidual, esp_residual_free)
