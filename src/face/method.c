#include "face/method.h"

#include <glib/gi18n-lib.h>

#include "errors.h"
#include "graph/layout.h"
#include "ops/catalog.h"

static const struct {
  const char *name;
  const char *label;
  guint components;
} methods[ESP_FACE_METHOD_COUNT] = {
    [ESP_FACE_TEXTURE] = {"lbp", N_("Local Binary Patterns"), 300},
    [ESP_FACE_EIGENFACES] = {"eigenfaces", N_("Eigenfaces"), 80},
    [ESP_FACE_FISHERFACES] = {"fisherfaces", N_("Fisherfaces"), 300},
};

const char *esp_face_method_name(EspFaceMethod method) {
  return methods[method].name;
}

const char *esp_face_method_label(EspFaceMethod method) {
  return _(methods[method].label);
}

gboolean esp_face_method_parse(const char *name, EspFaceMethod *method, GError **error) {
  for (EspFaceMethod known = 0; known < ESP_FACE_METHOD_COUNT; known++) {
    if (g_ascii_strcasecmp(name, methods[known].name) == 0) {
      *method = known;
      return TRUE;
    }
  }
  g_autofree char *shown = g_utf8_make_valid(name, -1);
  g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
              _("There is no method “%s”; choose lbp, eigenfaces or fisherfaces"), shown);
  return FALSE;
}

static EspNode *add_after(EspGraph *graph, EspNode *source, const char *op) {
  EspNode *node = esp_graph_add(graph, esp_operator(op));
  esp_graph_connect((EspOutlet){source}, node, 0, NULL);
  return node;
}

static void add_output(EspGraph *graph, EspNode *source, const char *name) {
  esp_node_set(add_after(graph, source, "output"), 0, &(EspParamValue){.text = (char *)name}, NULL);
}

/* The smooth face does best in even light, and the normalised one in uneven light. */
EspGraph *esp_face_method_make_pipeline(EspFaceMethod method) {
  EspGraph *graph = esp_graph_new();
  EspNode *input = esp_graph_add(graph, &esp_operator_input);
  if (method == ESP_FACE_TEXTURE) {
    EspNode *smooth = add_after(graph, input, "gaussian");
    esp_node_set(smooth, 0, &(EspParamValue){.number = 1}, NULL);
    add_output(graph, smooth, "smooth");
    add_output(graph, add_after(graph, input, "tan-triggs"), "normalised");
  } else {
    add_output(graph, input, "face");
  }
  esp_layout_graph(graph);
  return graph;
}

guint esp_face_options_get_components(const EspFaceOptions *options) {
  return options->components > 0 ? MIN(options->components, ESP_MAX_COMPONENTS)
                                 : methods[options->method].components;
}

EspGraph *esp_face_options_copy_pipeline(const EspFaceOptions *options) {
  return options->pipeline != NULL ? esp_graph_copy(options->pipeline)
                                   : esp_face_method_make_pipeline(options->method);
}
