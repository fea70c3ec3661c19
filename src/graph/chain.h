/* A pipeline typed on one line: `gaussian sigma=2 | sobel | threshold 0.2`.
 *
 * A step is an operator's id, with `.port` to pass on another output than the first, and then
 * `name=value` pairs; values without a name fill the parameters in order. Each step reads the last
 * image before it. The value for an input or a numeric parameter may name an earlier step, or
 * `input`: `gaussian 8 | subtract b=input`, `mean | threshold level=mean`. A repeated operator is
 * named `gaussian2`, `gaussian3`. The last step feeds the one output. */
#pragma once

#include "graph/graph.h"

EspGraph *esp_chain_parse(const char *text, EspCatalog catalog, GError **error);
