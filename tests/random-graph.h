/* Seeded random pipelines, for property tests. */
#pragma once

#include "graph/graph.h"
#include "graph/stack.h"

/* A graph of one input and `operators` nodes from the whole catalogue, with branches, shared and
 * twin nodes, number wires and bypassed nodes. Its nodes come after their sources, and each that
 * nothing else reads feeds an output. It runs on every image of `stack`, alone or together, and no
 * result is much larger than its input. */
EspGraph *esp_test_random_graph(guint64 seed, guint operators, const EspStack *stack);
