#include "ops/catalog.h"

#include <math.h>

#include "ops/families.h"

static const EspOperator *const families[] = {
    esp_geometry_operators,  esp_disparity_operators,  esp_colour_operators,
    esp_space_operators,     esp_tone_operators,       esp_smooth_operators,
    esp_detail_operators,    esp_wavelet_operators,    esp_line_operators,
    esp_face_operators,      esp_edge_operators,       esp_morphology_operators,
    esp_mask_operators,      esp_arithmetic_operators, esp_decide_operators,
    esp_binarise_operators,  esp_object_operators,     esp_segment_operators,
    esp_statistic_operators, esp_plane_operators,      esp_flow_operators,
    esp_singular_operators,  esp_ridge_operators,      esp_minutiae_operators,
};

static gpointer list_operators(gpointer unused) {
  GPtrArray *operators = g_ptr_array_new();
  g_ptr_array_add(operators, (gpointer)&esp_operator_input);
  g_ptr_array_add(operators, (gpointer)&esp_operator_output);
  for (gsize i = 0; i < G_N_ELEMENTS(families); i++)
    for (const EspOperator *op = families[i]; op->id != NULL; op++)
      g_ptr_array_add(operators, (gpointer)op);
  g_ptr_array_add(operators, NULL);
  return g_ptr_array_free(operators, FALSE);
}

EspCatalog esp_operators(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, list_operators, NULL);
}

const EspOperator *esp_operator(const char *id) {
  const EspOperator *op = esp_catalog_find(esp_operators(), id, NULL);
  if (op == NULL)
    g_error("There is no operator “%s”", id);
  return op;
}

guint esp_halo_global(const EspParamValue *values) {
  return ESP_HALO_GLOBAL;
}

guint esp_halo_one(const EspParamValue *values) {
  return 1;
}

guint esp_halo_of_size(const EspParamValue *values) {
  return (guint)values[0].number / 2;
}

guint esp_halo_of_sigma(const EspParamValue *values) {
  return (guint)ceilf(3 * values[0].number);
}

guint esp_halo_of_sigma_and_stencil(const EspParamValue *values) {
  return esp_halo_of_sigma(values) + 1;
}
