/* What nodes and values are called in the window. */
#pragma once

#include "graph/graph.h"

/* The translated label of the node's operator. */
const char *esp_node_title(const EspNode *node);

/* The title, and which output is meant where there are several. */
char *esp_outlet_title(EspOutlet outlet);

/* A few characters that stand for the value of a parameter, in the user's locale. */
char *esp_node_value_text(const EspNode *node, guint param);

/* Such as "an image", translated. */
const char *esp_port_type_phrase(EspPortType type);

/* Why `from` may not feed a socket of `to`, in the words that the nodes show; NULL if it may. */
char *esp_wire_refusal(EspOutlet from, const EspNode *to, guint socket);

/* The translated label of the first input that the node needs and lacks, or NULL. */
const char *esp_node_missing_input(const EspNode *node);

/* The nodes of a group, each after its sources. The graph keeps them. */
GPtrArray *esp_group_list(const EspGraph *graph, const char *group);

/* The titles of those nodes, in a line. */
char *esp_group_summary(const GPtrArray *members);
