/* A pipeline that the staged search adds stages to, and what of it those stages may use. */
#pragma once

#include "evolve/set.h"
#include "graph/graph.h"

typedef struct {
  EspGraph *graph;
  EspNode *output; /* the one that is scored */

  /* If the output comes from a Classify with a score for each class, new stages add to those
   * scores. Otherwise this is NULL, and they start anew, with the last of the features as their
   * first. */
  EspNode *classify;

  GArray *features; /* of EspOutlet: grey images of the size of the input */
  guint stages;     /* the highest N among its groups named "Stage N" */
} EspBase;

/* Copies `graph`, which must be able to run on `set`. */
EspBase *esp_base_new(const EspGraph *graph, const EspSet *set, GError **error);
void esp_base_free(EspBase *base);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspBase, esp_base_free)
