/* A look at every node of a graph: a thumbnail of its result, the time that it takes, and what is
 * wrong with it. One faulty node hides only what depends on it.
 *
 * A survey has a runner of its own, and is used by one thread at a time. Its calls block. */
#pragma once

#include <gio/gio.h>

#include "device/device.h"
#include "graph/graph.h"
#include "image/image.h"

#define ESP_THUMBNAIL_SIDE 128

typedef struct EspGraphSurvey EspGraphSurvey;

/* What a node's first output holds; for an output node, what flows into it. */
typedef struct {
  EspPortType type;
  EspImage *thumbnail; /* of at most three channels, or of labels; NULL for a number or a table */
  guint width;         /* of the whole result */
  guint height;
  gboolean counted; /* `number` is the count of objects or of rows */
  float number;
  gboolean too_large; /* it would need tiles, so nothing but the type has been found out */
} EspGlance;

EspGraphSurvey *esp_graph_survey_new(EspDevice *device, GError **error);
void esp_graph_survey_free(EspGraphSurvey *survey);

/* Turns to `graph`, with `image` as its input. The calls below take nodes of that graph, which must
 * stay as it is until the last of them. */
void esp_graph_survey_begin(EspGraphSurvey *survey, const EspGraph *graph, EspImage *image);

/* Why the node's operator refuses its inputs, or NULL. Only the node at fault has a problem. */
const char *esp_graph_survey_get_problem(const EspGraphSurvey *survey, const EspNode *node);

/* Whether the node has a result: it and all that feeds it are wired, and have no problem. */
gboolean esp_graph_survey_has_result(const EspGraphSurvey *survey, const EspNode *node);

/* Computes a node that has a result, and times it and all that feeds it. */
gboolean esp_graph_survey_look(EspGraphSurvey *survey, const EspNode *node, EspGlance *glance,
                               GCancellable *cancellable, GError **error);

/* How long the node's own steps took; 0 if it has none, or they have not been timed. */
double esp_graph_survey_get_seconds(const EspGraphSurvey *survey, const EspNode *node);

void esp_glance_clear(EspGlance *glance);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspGraphSurvey, esp_graph_survey_free)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspGlance, esp_glance_clear)
