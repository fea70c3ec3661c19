/* What nodes and values are called in the window. */
#pragma once

#include "graph/graph.h"

/* The translated label of the node's operator. */
const char *esp_node_title(const EspNode *node);

/* The title, and which output is meant where there are several. */
char *esp_outlet_title(EspOutlet outlet);

/* A few characters that stand for the value of a parameter, in the user's locale. */
char *esp_node_value_text(const EspNode *node, guint param);
