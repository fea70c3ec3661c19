/* Line segments: the pipeline that finds them, and the files that show them. The tables are those
 * of ops/segments.h. */
#pragma once

#include "graph/evaluate.h"
#include "ops/segments.h"

/* Canny, thinning and segments, with the outputs "edges" and "segments". */
EspGraph *esp_lines_pipeline_new(void);

/* The first Line Segments node that feeds an output; or NULL, with an error. */
EspNode *esp_lines_find_segments(const EspGraph *graph, GError **error);

/* The last Canny node before `segments`, or NULL. */
EspNode *esp_lines_find_canny(EspNode *segments);

typedef struct {
  EspTable *segments;
  /* What they lie on: the image, or where the pipeline changes its size, the mask of edges. */
  EspImage *picture;
} EspLines;

/* Blocks, as esp_evaluate_outlet() does. */
EspLines *esp_lines_find(EspRunner *runner, const EspGraph *pipeline, EspImage *image,
                         GCancellable *cancellable, GError **error);
void esp_lines_free(EspLines *lines);

/* A drawing of the picture's size, with a `line` element for each segment. */
char *esp_lines_to_svg(const EspLines *lines);

/* By the extension, writes the table to .csv, the drawing to .svg, or the segments over a pale copy
 * of the picture to an image. */
gboolean esp_lines_check_destination(const char *path, GError **error);
gboolean esp_lines_save(const EspLines *lines, const char *path, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspLines, esp_lines_free)
