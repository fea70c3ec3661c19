/* Bit planes and their transition counts, as steps. A `depth` is 8 or 16. */
#pragma once

#include "cl/ops/planes.h"
#include "graph/plan.h"

/* The planes of `image` times `scale`, rounded and clamped, with 32 pixels to a word. */
const EspStep *esp_step_pack_planes(EspPlan *plan, const EspStep *image, float scale, guint depth,
                                    gboolean gray);

/* From the packed planes of up to ESP_JOB_INPUTS channels: an EspTransitions for each image,
 * channel and plane, in that order. */
const EspStep *esp_step_transitions(EspPlan *plan, const EspStep *const *packed, guint channels);
