/* The steps from the scores of interior and boundary to numbered objects, as a few genes. Each gene
 * is an index into its own list of values. docs/objects.md shows the steps. */
#pragma once

#include "graph/graph.h"

/* The operators that the steps add to a pipeline that ends in Classify. */
#define ESP_SPLITTER_FEWEST_OPERATORS 4 /* esp_splitter_new(ESP_SPLIT_NECKS) needs these */
#define ESP_SPLITTER_MOST_OPERATORS 18

typedef enum {
  ESP_SPLIT_NECKS,   /* at necks that are narrower than their parts by some pixels */
  ESP_SPLIT_SHAPE,   /* a watershed of the mask's shape */
  ESP_SPLIT_BASINS,  /* a watershed of the shape and the interior's score together */
  ESP_SPLIT_MARKERS, /* a watershed from the patches of interior */
  ESP_SPLIT_NONE,    /* the mask's connected parts */
  ESP_SPLIT_METHODS,
} EspSplitMethod;

typedef enum {
  ESP_SPLIT_GENE_NECK_DEPTH,
  ESP_SPLIT_GENE_SHAPE_DEPTH,
  ESP_SPLIT_GENE_BASIN_DEPTH,
  ESP_SPLIT_GENE_MARKER_DEPTH,
  ESP_SPLIT_GENE_SMALLEST,
  ESP_SPLIT_GENE_CORE_WEIGHT,
  ESP_SPLIT_GENE_CORE_CAP,
  ESP_SPLIT_GENE_MARKER_LEVEL,
  ESP_SPLIT_GENE_BLUR,
  ESP_SPLIT_GENE_MARKER_BLUR,
  ESP_SPLIT_GENE_THRESHOLD,
  ESP_SPLIT_GENE_SMALLEST_MARKER,
  ESP_SPLIT_GENE_MASK_BLUR,
  ESP_SPLIT_GENE_HOLES,
  ESP_SPLIT_GENES,
} EspSplitGene;

typedef struct {
  EspSplitMethod method;
  guint8 genes[ESP_SPLIT_GENES];
} EspSplitter;

/* With values that suit most objects. */
EspSplitter esp_splitter_new(EspSplitMethod method);

/* Moves a gene along its list. FALSE if that ends, or if the method does not use the gene. */
gboolean esp_splitter_move(EspSplitter *splitter, EspSplitGene gene, int steps);

float esp_splitter_get(const EspSplitter *splitter, EspSplitGene gene);

/* Makes a graph whose one output reads a Classify give objects and their count. */
void esp_splitter_attach(const EspSplitter *splitter, EspGraph *graph);

/* The Classify of a graph that has been through esp_splitter_attach(), or NULL for another. */
EspNode *esp_splitter_find_classify(const EspGraph *graph);

/* Undoes esp_splitter_attach(), and returns the scores. */
EspOutlet esp_splitter_detach(EspGraph *graph);
