/* A pipeline as a person sees it: nodes, their parameters and the wires between them.
 *
 * A graph owns its nodes. Its functions keep it free of cycles, of wires between ports that do not
 * fit and of illegal values; inputs may be unwired while it is being edited. A graph belongs to
 * one thread: hand another a copy. */
#pragma once

#include "graph/operator.h"
#include "graph/param.h"

#define ESP_MAX_NODES 10000

typedef struct EspNode EspNode;

/* One output of one node. */
typedef struct {
  EspNode *node; /* NULL for none */
  guint port;
} EspOutlet;

struct EspNode {
  char *id; /* unique in its graph, and the same in a copy */
  const EspOperator *op;
  EspParamValue values[ESP_MAX_PARAMS];
  EspOutlet sources[ESP_MAX_SOCKETS]; /* what feeds each socket */
  char *group;                        /* such as an evolved stage's name, or NULL */
  gboolean collapsed; /* its group shows as one box; the members of a group agree on this */
  gboolean bypassed;  /* it hands on its first input; see esp_operator_can_bypass() */
  gboolean locked;    /* evolution leaves it as it is */
  gboolean placed;    /* whether x and y, its place on the canvas, are set */
  float x;
  float y;
};

typedef struct {
  GPtrArray *nodes;  /* of EspNode, in the order of the file */
  GHashTable *index; /* id to node */
} EspGraph;

EspGraph *esp_graph_new(void);
EspGraph *esp_graph_copy(const EspGraph *graph);
void esp_graph_free(EspGraph *graph);

/* Adds a node with default values. Its id is the operator's, numbered if that is taken; a second
 * output node gets a numbered name in the same way. */
EspNode *esp_graph_add(EspGraph *graph, const EspOperator *op);

/* Adds a node with an id of letters, digits, "_" and "-" that no other node has. */
EspNode *esp_graph_add_named(EspGraph *graph, const EspOperator *op, const char *id,
                             GError **error);

/* Gives `node` a legal id that no other node has. */
void esp_graph_rename(EspGraph *graph, EspNode *node, const char *id);

/* Refuses a pipeline of more than ESP_MAX_NODES. Whatever adds nodes at a user's wish asks first.
 */
gboolean esp_graph_check_size(guint64 nodes, GError **error);

/* Frees `node` and removes its wires. */
void esp_graph_remove(EspGraph *graph, EspNode *node);

EspNode *esp_graph_find(const EspGraph *graph, const char *id);

/* Whether `from` may feed a socket of `to`. The error says why not: the types, or the cycle. */
gboolean esp_graph_can_connect(EspOutlet from, const EspNode *to, guint socket, GError **error);

/* Wires `from` to a socket of `to`, in place of what fed it. */
gboolean esp_graph_connect(EspOutlet from, EspNode *to, guint socket, GError **error);
void esp_graph_disconnect(EspNode *node, guint socket);

/* Each esp_graph_connect() walks all that feeds `from`. To wire a whole graph, leave that out, and
 * then ask once for a cycle: the result is the index of a node on it, with an error, or -1. A graph
 * that has one is fit only to be freed. */
gboolean esp_graph_connect_in_bulk(EspOutlet from, EspNode *to, guint socket, GError **error);
int esp_graph_find_cycle(const EspGraph *graph, GError **error);

/* Checks and copies `value`. */
gboolean esp_node_set(EspNode *node, guint param, const EspParamValue *value, GError **error);

/* Whether every input that the node needs is wired. */
gboolean esp_node_check_wired(const EspNode *node, GError **error);

/* The type of what flows from `outlet`. */
EspPortType esp_outlet_type(EspOutlet outlet);

/* "node" for a first output and "node.port" for another, as files and chains write it. */
char *esp_outlet_to_text(EspOutlet outlet);
gboolean esp_graph_find_outlet(const EspGraph *graph, const char *text, EspOutlet *outlet,
                               GError **error);

/* The `count` nodes and all that feeds them, each after its sources. The graph keeps the nodes. */
GPtrArray *esp_graph_sort(EspNode *const *nodes, guint count);

/* Likewise all nodes; and the live ones, which are the outputs and all that feeds them. */
GPtrArray *esp_graph_sort_all(const EspGraph *graph);
GPtrArray *esp_graph_sort_live(const EspGraph *graph);

/* The output nodes, in order. The graph keeps the nodes. */
GPtrArray *esp_graph_get_outputs(const EspGraph *graph);
const char *esp_output_name(const EspNode *output);

/* The nodes that reach an output, other than inputs and outputs. */
guint esp_graph_count_operators(const EspGraph *graph);

/* Whether the graph is ready to run: it has outputs, their names differ, and every input on the way
 * to them is wired. */
gboolean esp_graph_check(const EspGraph *graph, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspGraph, esp_graph_free)
