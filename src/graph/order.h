/* Looking over steps before they run. */
#pragma once

#include "graph/plan.h"

/* The steps and all that they read, once each, in the runner's order: depth first. With
 * `stand_ins`, a step that has one is replaced by it. */
GPtrArray *esp_steps_order(const EspStep *const *steps, guint count, gboolean stand_ins);

/* The most words that a runner must hold at once to compute them. */
guint64 esp_steps_measure_peak(const EspStep *const *steps, guint count);
