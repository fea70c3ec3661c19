/* What a batch needs of the profiler. */
#pragma once

#include "graph/batch.h"

typedef struct EspProfiler EspProfiler;

/* The one that records this thread's launches, or NULL. */
EspProfiler *esp_profiler_get_current(void);

/* The size of all that a job could read and write. Its `part` is filled in. */
double esp_profiler_weigh(const EspStep *step, const EspJob *job);

/* Waits for `queue`, and then runs and records the launch. */
gboolean esp_profiler_launch(EspProfiler *profiler, EspQueue *queue, const EspLaunch *launch,
                             GError **error);
