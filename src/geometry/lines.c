#include "geometry/lines.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "graph/chain.h"
#include "graph/layout.h"
#include "graph/lower.h"
#include "image/files.h"
#include "image/io.h"
#include "image/sketch.h"
#include "ops/catalog.h"

#define PALENESS 0.4f

static void name_output(EspNode *output, const char *name) {
  g_auto(EspParamValue) value = {0};
  if (!esp_param_from_text(&output->op->params[0], name, &value, NULL) ||
      !esp_node_set(output, 0, &value, NULL))
    g_error("An output cannot be named “%s”", name);
}

EspGraph *esp_lines_pipeline_new(void) {
  EspGraph *graph = esp_chain_parse("canny | skeleton | segments", esp_operators(), NULL);
  name_output(graph->nodes->pdata[graph->nodes->len - 1], "segments");
  EspNode *edges = esp_graph_add(graph, &esp_operator_output);
  name_output(edges, "edges");
  esp_graph_connect((EspOutlet){esp_graph_find(graph, "skeleton")}, edges, 0, NULL);
  esp_layout_graph(graph);
  return graph;
}

EspNode *esp_lines_find_segments(const EspGraph *graph, GError **error) {
  g_autoptr(GPtrArray) outputs = esp_graph_get_outputs(graph);
  for (guint i = 0; i < outputs->len; i++) {
    EspNode *source = ((const EspNode *)outputs->pdata[i])->sources[0].node;
    if (source != NULL && source->op == esp_operator("segments"))
      return source;
  }
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_GRAPH,
                      _("The pipeline finds no segments: wire a Line Segments node to an output, "
                        "as in the Lines template"));
  return NULL;
}

EspNode *esp_lines_find_canny(EspNode *segments) {
  g_autoptr(GPtrArray) order = esp_graph_sort(&segments, 1);
  for (guint i = order->len; i-- > 0;)
    if (((const EspNode *)order->pdata[i])->op == esp_operator("canny"))
      return order->pdata[i];
  return NULL;
}

static gboolean keeps_size(EspOutlet outlet, EspImage *image) {
  g_autoptr(EspStack) stack = esp_stack_new();
  esp_stack_append(stack, image);
  g_autoptr(EspPlan) plan = esp_plan_new();
  EspSignal signal;
  return esp_lower_outlets(plan, stack, &outlet, 1, &signal, NULL) &&
         signal.steps[0]->shape->max_width == image->width &&
         signal.steps[0]->shape->max_height == image->height;
}

EspLines *esp_lines_find(EspRunner *runner, const EspGraph *pipeline, EspImage *image,
                         GCancellable *cancellable, GError **error) {
  EspNode *node = esp_lines_find_segments(pipeline, error);
  g_autoptr(EspResult) found =
      node != NULL ? esp_evaluate_outlet(runner, (EspOutlet){node}, image, cancellable, error)
                   : NULL;
  if (found == NULL)
    return NULL;
  g_autoptr(EspResult) edges = NULL;
  if (!keeps_size(node->sources[0], image)) {
    edges = esp_evaluate_outlet(runner, node->sources[0], image, cancellable, error);
    if (edges == NULL)
      return NULL;
  }
  const EspLines lines = {esp_table_ref(found->table),
                          esp_image_ref(edges != NULL ? edges->image : image)};
  return g_memdup2(&lines, sizeof lines);
}

void esp_lines_free(EspLines *lines) {
  esp_table_unref(lines->segments);
  esp_image_unref(lines->picture);
  g_free(lines);
}

/* The view starts half a pixel out, so that the numbers are the table's. */
char *esp_lines_to_svg(const EspLines *lines) {
  const guint width = lines->picture->width;
  const guint height = lines->picture->height;
  GString *svg = g_string_new("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
  g_string_append_printf(svg,
                         "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%u\" height=\"%u\" "
                         "viewBox=\"-0.5 -0.5 %u %u\">\n"
                         "<g stroke=\"#d55e00\" stroke-linecap=\"round\">\n",
                         width, height, width, height);
  for (guint row = 0; row < lines->segments->row_count; row++) {
    g_string_append(svg, "<line");
    for (guint column = ESP_SEGMENT_X1; column <= ESP_SEGMENT_Y2; column++) {
      g_autofree char *cell = esp_table_format_cell(lines->segments, row, column);
      g_string_append_printf(svg, " %s=\"%s\"", esp_segment_columns[column].id, cell);
    }
    g_string_append(svg, "/>\n");
  }
  return g_string_free(g_string_append(svg, "</g>\n</svg>\n"), FALSE);
}

/* Two colours take turns, so that one can see where a segment ends. */
static EspImage *draw_overlay(const EspLines *lines) {
  static const EspPen pens[] = {{{0.84f, 0.22f, 0}, 1.4f}, {{0, 0.32f, 0.78f}, 1.4f}};
  EspImage *sketch = esp_sketch_new(lines->picture, PALENESS);
  for (guint row = 0; row < lines->segments->row_count; row++) {
    const double *cells = esp_table_row(lines->segments, row);
    esp_sketch_line(sketch, &pens[row % 2], (float)cells[ESP_SEGMENT_X1],
                    (float)cells[ESP_SEGMENT_Y1], (float)cells[ESP_SEGMENT_X2],
                    (float)cells[ESP_SEGMENT_Y2]);
  }
  return sketch;
}

static gboolean has_extension(const char *path, const char *extension) {
  const char *dot = strrchr(path, '.');
  return dot != NULL && g_ascii_strcasecmp(dot + 1, extension) == 0;
}

gboolean esp_lines_check_destination(const char *path, GError **error) {
  const char *dot = strrchr(path, '.');
  if (has_extension(path, "csv") || has_extension(path, "svg"))
    return esp_files_check_writable(path, error);
  if (dot != NULL && esp_image_extension_for(dot + 1, NULL) != NULL)
    return esp_image_check_destination(path, error);
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_VALUE,
                      _("its name must end with .csv, with .svg, or as a picture's does"));
  esp_files_prefix_write_error(error, path);
  return FALSE;
}

gboolean esp_lines_save(const EspLines *lines, const char *path, GError **error) {
  if (!esp_lines_check_destination(path, error))
    return FALSE;
  if (has_extension(path, "csv"))
    return esp_table_save(lines->segments, path, error);
  if (has_extension(path, "svg")) {
    g_autofree char *svg = esp_lines_to_svg(lines);
    return esp_files_write(path, svg, strlen(svg), error);
  }
  g_autoptr(EspImage) overlay = draw_overlay(lines);
  return esp_image_save(overlay, path, error);
}
