/* Fitting a model's curves to a set. */
#pragma once

#include "evolve/model.h"
#include "graph/runner.h"

/* Adds `program` as a stage, and adjusts the curves of its round to each other. After a failure the
 * model is as it was, or has the stage with some of those adjustments. */
gboolean esp_fit_stage(EspRunner *runner, EspModel *model, const EspSet *set,
                       const EspProgram *program, EspRandom *random, GCancellable *cancellable,
                       GError **error);

/* The sum of two curves of as many channels, with few points: those go whose absence changes it
 * least. */
EspCurve *esp_fit_add_curves(const EspCurve *a, const EspCurve *b);
