/* A pipeline that a search has considered. Reference-counted and constant, so threads may share it.
 */
#pragma once

#include "graph/graph.h"

typedef struct {
  guint64 id;      /* equal for equal pipelines of one search */
  EspGraph *graph; /* ready to run; new nodes have no positions */
  char *summary;   /* what sets it apart, translated: "Gaussian Blur 4 → Sobel" */
  guint stage;
  guint operators;
  double training; /* Dice, as in EspEvolveState */
  double validation;
  GBytes *genes; /* what the search needs to breed from it, beside the graph */
} EspCandidate;

/* An empty one, which its maker fills. It owns its members. */
EspCandidate *esp_candidate_new(void);
EspCandidate *esp_candidate_ref(EspCandidate *candidate);
void esp_candidate_unref(EspCandidate *candidate);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspCandidate, esp_candidate_unref)
