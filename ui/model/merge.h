/* Copying one graph into another. */
#pragma once

#include "graph/graph.h"

/* Adds copies of the nodes of `source` to `target`, `drop` lower than they were. Ids, names of
 * groups and names of outputs that `target` already uses get a number. Returns the copies, in the
 * order of `source`; `target` keeps them. */
GPtrArray *esp_graph_merge(EspGraph *target, const EspGraph *source, float drop);

/* `wanted`, numbered if a group has that name. */
char *esp_graph_unused_group(const EspGraph *graph, const char *wanted);
