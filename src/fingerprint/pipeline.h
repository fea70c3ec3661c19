/* The pipeline that takes a scan to its minutiae. It is an ordinary graph, which a person may
 * change; what its outputs are for is known by their names. */
#pragma once

#include "graph/graph.h"

/* The class needs the angle, and heeds the mask if there is one. The quality needs its map. */
#define ESP_PRINT_ANGLE "angle"
#define ESP_PRINT_MASK "mask"
#define ESP_PRINT_QUALITY "quality"

EspGraph *esp_print_pipeline_new(void);

/* The node that feeds an output a table of minutiae, whatever their names; or NULL, with an error
 * that says what the pipeline lacks. */
EspNode *esp_print_pipeline_find_minutiae(const EspGraph *graph, GError **error);
