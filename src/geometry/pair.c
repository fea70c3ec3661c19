#include "geometry/pair.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "graph/chain.h"
#include "graph/layout.h"
#include "image/io.h"
#include "ops/catalog.h"

EspImage *esp_pair_load(const char *left, const char *right, GError **error) {
  g_autoptr(EspImage) first = esp_image_load(left, error);
  g_autoptr(EspImage) second = first != NULL ? esp_image_load(right, error) : NULL;
  if (second == NULL)
    return NULL;
  const gsize width = first->width;
  if (second->width != width || second->height != first->height) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                _("The pictures of a rectified pair have one size, but these are %u×%u and %u×%u"),
                first->width, first->height, second->width, second->height);
    return NULL;
  }
  if (!esp_image_check_size(2 * width, first->height, error))
    return NULL;
  EspImage *pair = esp_image_new(2 * width, first->height, MAX(first->channels, second->channels));
  for (guint side = 0; side < 2; side++) {
    const EspImage *own = side == 0 ? first : second;
    for (guint c = 0; c < pair->channels; c++) {
      const float *plane = esp_image_plane(own, MIN(c, own->channels - 1));
      for (gsize y = 0; y < own->height; y++)
        for (gsize x = 0; x < width; x++)
          esp_image_plane(pair, c)[(2 * y + side) * width + x] = plane[y * width + x] / own->white;
    }
  }
  return pair;
}

EspGraph *esp_pair_make_pipeline(int largest, int least, GError **error) {
  g_autofree char *chain =
      g_strdup_printf("halves | disparity right=halves.right largest=%d least=%d", largest, least);
  EspGraph *graph = esp_chain_parse(chain, esp_operators(), error);
  if (graph == NULL)
    return NULL;
  EspNode *outputs[] = {esp_graph_find(graph, "output"),
                        esp_graph_add(graph, &esp_operator_output)};
  EspNode *disparity = esp_graph_find(graph, "disparity");
  for (guint port = 0; port < 2; port++) {
    esp_graph_connect((EspOutlet){disparity, port}, outputs[port], 0, NULL);
    esp_node_set(outputs[port], 0,
                 &(EspParamValue){.text = (char *)disparity->op->outputs[port].id}, NULL);
  }
  esp_layout_graph(graph);
  return graph;
}
