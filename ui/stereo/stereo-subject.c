/* The canvas gets the pipeline for a rectified pair, and the view works on many photos. */
#include <glib/gi18n.h>

#include "geometry/diorama.h"
#include "geometry/pair.h"
#include "graph/layout.h"
#include "image/io.h"
#include "ops/catalog.h"
#include "stereo/stereo-view.h"

#define PAIR_WIDTH 384
#define LARGEST_DISPARITY 64 /* a sixth of that */

/* Disparities are in pixels, and would show as white; so a third output has them from 0 to 1. */
static EspGraph *make_pipeline(void) {
  EspGraph *graph = esp_pair_make_pipeline(LARGEST_DISPARITY, 0, NULL);
  EspNode *levels = esp_graph_add(graph, esp_operator("levels"));
  EspNode *output = esp_graph_add(graph, &esp_operator_output);
  esp_graph_connect((EspOutlet){esp_graph_find(graph, "disparity")}, levels, 0, NULL);
  esp_graph_connect((EspOutlet){levels}, output, 0, NULL);
  esp_node_set(levels, 1, &(EspParamValue){.number = LARGEST_DISPARITY}, NULL);
  esp_node_set(output, 0, &(EspParamValue){.text = (char *)"picture"}, NULL);
  esp_layout_graph(graph);
  return graph;
}

/* Only the pair opens as an image. The view finds the cameras beside it. */
static gboolean write_demo(const char *folder, const EspLoading *loading, GError **error) {
  if (!esp_diorama_write_demo(folder, loading, error))
    return FALSE;
  g_autoptr(EspImage) pair = esp_diorama_render_pair(PAIR_WIDTH);
  g_autofree char *path = g_build_filename(folder, "synthetic-pair.png", NULL);
  return esp_image_save(pair, path, error);
}

static gboolean suits(const EspGraph *graph) {
  return esp_subject_has_output(graph, "disparity");
}

const EspSubject esp_subject_stereo = {
    .id = "stereo",
    .template_name = N_("Stereo"),
    .summary = N_("From Calibrated Photos to Depth Maps and a Point Cloud"),
    .view_name = N_("Stereo"),
    .demo_notice = N_("Demo: this scene is synthetic, drawn by Espalier"),
    .make_pipeline = make_pipeline,
    .first_node = "levels",
    .opens_view = TRUE,
    .write_demo = write_demo,
    .suits = suits,
    .make_view = esp_stereo_view_new,
};
