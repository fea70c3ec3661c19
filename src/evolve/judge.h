/* Scoring whole graphs on a set, with the counting done on the device. */
#pragma once

#include "evolve/objective.h"
#include "evolve/set.h"
#include "evolve/team.h"

/* Sets the pooled objective of each graph, or -1 for one that cannot run on the set. `team` may be
 * NULL. */
gboolean esp_judge_graphs(EspRunner *runner, EspTeam *team, EspGraph *const *graphs, guint count,
                          const EspSet *set, EspObjective objective, double *values,
                          GCancellable *cancellable, GError **error);

/* Sets a confusion for each image of the set. A graph that cannot run on it is an error. */
gboolean esp_judge_images(EspRunner *runner, const EspGraph *graph, const EspSet *set,
                          EspConfusion *confusions, GCancellable *cancellable, GError **error);

/* The graph's last node, if that is an unlocked threshold with a level of its own; else NULL. */
EspNode *esp_judge_find_threshold(const EspGraph *graph);

typedef struct {
  float level;
  gboolean inverted; /* it is for the negative of what the threshold reads */
} EspLevel;

/* Finds the best of 63 levels across the range of what `threshold` reads. */
gboolean esp_judge_level(EspRunner *runner, const EspNode *threshold, const EspSet *set,
                         EspObjective objective, gboolean may_invert, EspLevel *found,
                         GCancellable *cancellable, GError **error);
