/* How well results agree with masks, counted on the host. Unlabelled pixels do not count. */
#pragma once

#include "evolve/dataset.h"
#include "evolve/matching.h"
#include "graph/evaluate.h"

/* Pixels by class. Start from zero; adding several images pools their pixels. */
typedef struct {
  guint classes;
  guint64 actual[ESP_MAX_CLASSES];    /* in the mask */
  guint64 predicted[ESP_MAX_CLASSES]; /* in the result */
  guint64 agreed[ESP_MAX_CLASSES];    /* in both */
  guint64 marked[ESP_MAX_CLASSES];    /* in the mask, where the result has any class but 0 */
} EspConfusion;

typedef struct {
  double dice;
  double iou;
  double precision;
  double recall;
} EspMeasures;

/* Counts a result against its mask, of the same size. A result that is a picture, not labels, is
 * class 1 where its first channel is 0.5 or more. */
void esp_confusion_count(EspConfusion *confusion, const EspImage *result, const EspImage *mask);
void esp_confusion_merge(EspConfusion *total, const EspConfusion *part);

/* Whether the mask or the result has any pixel of the class. */
gboolean esp_confusion_has_class(const EspConfusion *confusion, guint label);

/* A class that neither side has scores 1 throughout; otherwise a ratio of 0 to 0 is 0. */
EspMeasures esp_confusion_measure_class(const EspConfusion *confusion, guint label);

/* The mean over the classes other than 0 that either side has; 1 if there is none. */
EspMeasures esp_confusion_measure(const EspConfusion *confusion);

static inline double esp_confusion_dice(const EspConfusion *confusion) {
  return esp_confusion_measure(confusion).dice;
}

/* The share of the pixels that have the right class, the background included; 1 without any. */
double esp_confusion_accuracy(const EspConfusion *confusion);

typedef struct {
  EspConfusion pooled;
  GArray *examples; /* an EspConfusion for each of the dataset's examples */
  EspMatches pooled_objects;
  GArray *objects; /* an EspMatches for each example that has `objects` */
} EspScore;

/* The output that is scored: the first that gives labels, or else the first that gives a picture.
 * Fails if there is none, or if the graph is not ready to run. */
EspNode *esp_score_find_output(const EspGraph *graph, GError **error);

/* Called on the scoring thread after each example. */
typedef void (*EspScoreFunc)(guint done, guint total, gpointer user_data);

EspScore *esp_score_graph(EspRunner *runner, const EspGraph *graph, const EspDataset *dataset,
                          EspScoreFunc func, gpointer user_data, GCancellable *cancellable,
                          GError **error);

/* An EspScore for each of the `count` graphs. Each image is visited once, so the device computes
 * what the graphs have in common once. */
GPtrArray *esp_score_graphs(EspRunner *runner, const EspGraph *const *graphs, guint count,
                            const EspDataset *dataset, EspScoreFunc func, gpointer user_data,
                            GCancellable *cancellable, GError **error);
void esp_score_free(EspScore *score);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspScore, esp_score_free)
