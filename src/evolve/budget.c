#include "evolve/budget.h"

#include "evolve/base.h"
#include "evolve/consensus.h"
#include "evolve/objects.h"

#define DEFAULT_STAGES 24
#define DEFAULT_FURTHER_STAGES 8 /* from a pipeline that has scores already */
#define SHORTEST_SERIES 12
#define MOST_SERIES 4
#define LONG_ROUND 4
#define SHORT_ROUND 2

/* A stage takes about 4.5 operators. */
static guint count_stages_for(guint operators) {
  return (operators + 5) * 2 / 9;
}

guint esp_budget_count_stages(const EspSearch *search) {
  const EspEvolveOptions *options = &search->options;
  if (options->stages > 0)
    return MAX(options->stages, options->stages_done);
  if (options->max_operators > 0) {
    const guint used = options->start != NULL ? esp_graph_count_operators(options->start) : 0;
    const guint left = options->max_operators - used;
    return options->stages_done +
           count_stages_for(left -
                            MIN(left, esp_objects_count_reserve(options, options->max_operators)));
  }
  g_autoptr(EspBase) base =
      options->start != NULL ? esp_base_new(options->start, search->all, NULL) : NULL;
  if (base != NULL && base->classify != NULL)
    return options->stages_done + DEFAULT_FURTHER_STAGES;
  return options->stages_done + (base == NULL && options->seconds > 0
                                     ? count_stages_for(ESP_DEFAULT_OPERATORS)
                                     : DEFAULT_STAGES);
}

guint esp_budget_get_operators(const EspEvolveOptions *options) {
  if (options->max_operators > 0)
    return options->max_operators;
  return options->stages == 0 && options->start == NULL ? ESP_DEFAULT_OPERATORS : ESP_MAX_NODES - 2;
}

guint esp_budget_count_reserve(const EspSearch *search, guint limit) {
  const guint for_steps = esp_objects_count_reserve(&search->options, limit);
  return for_steps > 0 ? for_steps : esp_consensus_count_reserve(search, limit);
}

static guint count_series(const EspEvolveOptions *options, guint stages) {
  return options->start == NULL ? CLAMP(stages / SHORTEST_SERIES, 1, MOST_SERIES) : 1;
}

gboolean esp_budget_begins_series(const EspEvolveOptions *options, guint stage, guint stages) {
  const guint series = count_series(options, stages);
  return stage > 1 && (stage - 1) * series / stages != (stage - 2) * series / stages;
}

guint esp_budget_get_round(const EspEvolveOptions *options, guint stages) {
  return stages / count_series(options, stages) >= 4 * LONG_ROUND ? LONG_ROUND : SHORT_ROUND;
}

guint esp_budget_get_variation(guint stages) {
  return stages >= SHORTEST_SERIES ? LONG_ROUND : SHORT_ROUND;
}
