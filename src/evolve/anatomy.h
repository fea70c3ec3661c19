/* The stages and the class scores of a finished pipeline, found from its wires alone, so that a
 * hand-made or edited one has them too. */
#pragma once

#include "evolve/score.h"

/* The last Classify on the way to the scored output, or NULL. */
EspNode *esp_anatomy_find_classify(const EspGraph *graph);

/* The nodes that add up the scores, in order: a Curve, if they begin with one, and each Vote that
 * is not bypassed; of both series, where a Blend joins two. Perhaps none. The graph keeps the
 * nodes. */
GPtrArray *esp_anatomy_find_stages(const EspGraph *graph);

/* What that Classify reads; or no node, with an error. */
EspOutlet esp_anatomy_find_scores(const EspGraph *graph, GError **error);

/* Adds an output "probability", or for several classes "probability-1" and so on, unless the graph
 * has one of that name. */
gboolean esp_anatomy_add_probability(EspGraph *graph, GError **error);

/* The output of `other` that computes the same as the scored output of `graph`, or as its first if
 * none can be scored; or NULL. `graph` must be ready to run. */
EspNode *esp_anatomy_find_twin(const EspGraph *graph, const EspGraph *other);

typedef struct {
  char *node;     /* the id of its Vote or Curve */
  char *summary;  /* its own operators, translated */
  double so_far;  /* Dice without the later stages */
  double without; /* Dice with all stages but this one */
} EspContribution;

/* An EspContribution for each stage. Nothing is fitted again, not even the threshold. */
GArray *esp_anatomy_measure(EspRunner *runner, const EspGraph *graph, const EspDataset *dataset,
                            EspScoreFunc func, gpointer user_data, GCancellable *cancellable,
                            GError **error);
