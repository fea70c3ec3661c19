/* A pipeline's operators and its decision rule, in translated words. */
#pragma once

#include "graph/graph.h"

/* Appends numbered steps under their stages, and then the rule. The graph must be ready to run. */
void esp_recipe_append(GString *text, const EspGraph *graph);
