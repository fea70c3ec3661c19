/* The learning nodes of a search, each filled as far as it has got: a tree with its root at the
 * bottom, or a chain of stages that reads like lines of text. */
#pragma once

#include <gtk/gtk.h>

#include "evolve/evolve.h"

#define ESP_TYPE_LEARNING_TREE (esp_learning_tree_get_type())
G_DECLARE_FINAL_TYPE(EspLearningTree, esp_learning_tree, ESP, LEARNING_TREE, GtkWidget)

/* Copies the array of EspLearningNode, which lists them level by level. It may be NULL. */
void esp_learning_tree_set_nodes(EspLearningTree *self, const GArray *nodes);
