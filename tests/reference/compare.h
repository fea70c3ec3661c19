/* Holding the device's results to the references' planes. */
#pragma once

#include "graph/evaluate.h"
#include "reference/reference.h"

/* An empty array that owns its EspPlanes. */
GPtrArray *esp_planes_new(void);

/* Any result as planes: a number is 1×1, and a table has its columns and rows. */
GPtrArray *esp_result_to_planes(const EspResult *result);

/* Describes the first sample that is wrong, or returns NULL. `expected` is NULL if any finite
 * result will do. */
char *esp_result_find_fault(const EspResult *result, const GPtrArray *expected, double tolerance);

/* Of all results that have been compared. */
guint64 esp_compare_get_checksum(void);
