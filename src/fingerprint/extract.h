/* From images at 500 dpi to templates, many at a time. */
#pragma once

#include "fingerprint/template.h"
#include "graph/graph.h"
#include "graph/runner.h"
#include "graph/table.h"
#include "image/image.h"

#define ESP_FEWEST_MINUTIAE 5 /* with fewer, no print is found */

/* From the table of `minutiae` on an image of that size. NULL if no print is found. */
EspTemplate *esp_extract_from_table(const EspTable *table, guint width, guint height);

/* How many pixels to give esp_extract_templates() at once, on the runner's device. */
guint64 esp_extract_get_batch(const EspRunner *runner);

/* Sets a template for each image, or NULL where no print is found. */
gboolean esp_extract_templates(EspRunner *runner, const EspGraph *pipeline, EspImage *const *images,
                               guint count, EspTemplate **templates, GCancellable *cancellable,
                               GError **error);

/* The translated message that no print was found in a file. */
char *esp_extract_describe_failure(const char *path);
