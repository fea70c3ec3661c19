/* Running a graph on an image. These calls block, and the first use of an operator builds its
 * kernels: keep them off the main thread. An image that is too large for the device is tiled. */
#pragma once

#include "graph/graph.h"
#include "graph/runner.h"
#include "graph/table.h"
#include "image/image.h"

typedef struct {
  char *name; /* the output's name, or else the node's id */
  EspPortType type;
  EspImage *image; /* a picture, with the input's depth, or a label image; otherwise NULL */
  float number;    /* for objects or a table, their count */
  EspTable *table; /* NULL unless the type is ESP_PORT_TABLE */
} EspResult;

void esp_result_free(EspResult *result);

/* What flows from `outlet` (or, for an output node, into it) when the input is `image`. Only what
 * feeds it is run, and only that needs to be wired. */
EspResult *esp_evaluate_outlet(EspRunner *runner, EspOutlet outlet, EspImage *image,
                               GCancellable *cancellable, GError **error);

/* An EspResult for each output of the graph, which must pass esp_graph_check(). */
GPtrArray *esp_evaluate_graph(EspRunner *runner, const EspGraph *graph, EspImage *image,
                              GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspResult, esp_result_free)
