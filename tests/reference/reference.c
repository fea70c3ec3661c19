#include "reference/reference.h"

#include <float.h>
#include <math.h>

EspPlane *esp_plane_new(int width, int height) {
  EspPlane *plane = g_new(EspPlane, 1);
  const gsize area = (gsize)width * height;
  *plane = (EspPlane){width, height, g_new0(double, area), g_new0(double, area)};
  return plane;
}

EspPlane *esp_plane_new_like(const EspPlane *plane) {
  return esp_plane_new(plane->width, plane->height);
}

EspPlane *esp_plane_new_number(double value, double slack) {
  EspPlane *number = esp_plane_new(1, 1);
  number->values[0] = value;
  number->slack[0] = slack;
  return number;
}

void esp_plane_free(EspPlane *plane) {
  g_free(plane->values);
  g_free(plane->slack);
  g_free(plane);
}

EspPlane *esp_plane_combine(const EspPlane *a, double (*function)(double, double),
                            const EspPlane *b) {
  EspPlane *result = esp_plane_new_like(a);
  for (int i = 0; i < esp_plane_area(a); i++)
    result->values[i] = function(a->values[i], b->values[i]);
  return result;
}

int esp_reference_compare(const void *a, const void *b) {
  const double first = *(const double *)a;
  const double second = *(const double *)b;
  return (first > second) - (first < second);
}

const EspReference *esp_reference_find(const char *id) {
  const EspReference *const families[] = {
      esp_point_references,    esp_filter_references,    esp_global_references,
      esp_geometry_references, esp_disparity_references, esp_colour_references,
      esp_enhance_references,  esp_object_references,    esp_flow_references,
      esp_binarise_references, esp_singular_references,  esp_plane_references,
      esp_ridge_references,    esp_minutiae_references,  esp_face_references,
      esp_wavelet_references,  esp_edge_references};
  for (gsize i = 0; i < G_N_ELEMENTS(families); i++)
    for (const EspReference *reference = families[i]; reference->id != NULL; reference++)
      if (g_str_equal(reference->id, id))
        return reference;
  return NULL;
}

static const EspPlane *get_channel(const GPtrArray *channels, guint channel) {
  return channels->pdata[channels->len > 1 ? channel : 0];
}

/* Rounded as on the device, for the operators that ask which of two pixels is darker. The slack
 * tells the others. */
static EspPlane *make_luma(const GPtrArray *channels) {
  static const double weights[] = {0.299, 0.587, 0.114};
  EspPlane *luma = esp_plane_new_like(channels->pdata[0]);
  for (int i = 0; i < esp_plane_area(luma); i++) {
    for (guint channel = 0; channel < 3; channel++)
      luma->values[i] += weights[channel] * get_channel(channels, channel)->values[i];
    const float red = (float)get_channel(channels, 0)->values[i];
    const float green = (float)get_channel(channels, 1)->values[i];
    const float blue = (float)get_channel(channels, 2)->values[i];
    const float rounded = green + (0.299f * (red - green) + 0.114f * (blue - green));
    if (fabs(rounded - luma->values[i]) < 1e-5 * (fabsf(red) + fabsf(green) + fabsf(blue)))
      luma->values[i] = rounded;
    luma->slack[i] = 2 * FLT_EPSILON;
  }
  return luma;
}

static void run_once(const EspReference *reference, const EspReferenceCall *call) {
  if (reference->compute != NULL) {
    reference->compute(call);
    return;
  }
  EspPlane *result = esp_plane_new_like(call->a);
  for (int i = 0; i < esp_plane_area(result); i++) {
    const double b = call->b != NULL ? call->b->values[i] : call->values[0].number;
    const double value = reference->point(call->a->values[i], b);
    result->values[i] = CLAMP(value, -FLT_MAX, FLT_MAX);
    result->slack[i] = call->a->slack[i];
  }
  esp_reference_give(call, 0, result);
}

void esp_reference_run(const EspOperator *op, const EspParamValue *values,
                       const GPtrArray *const *inputs, GPtrArray *const *outputs) {
  const EspReference *reference = esp_reference_find(op->id);
  const gboolean each = op->channels == ESP_CHANNELS_EACH;
  g_autoptr(GPtrArray) lumas = g_ptr_array_new_with_free_func((GDestroyNotify)esp_plane_free);
  guint runs = 1;
  for (guint i = 0; each && i < ESP_MAX_INPUTS; i++)
    runs = MAX(runs, inputs[i] != NULL ? inputs[i]->len : 1);
  for (guint channel = 0; channel < runs; channel++) {
    const EspPlane *planes[ESP_MAX_INPUTS] = {0};
    for (guint i = 0; i < ESP_MAX_INPUTS; i++) {
      if (inputs[i] != NULL && !each && inputs[i]->len > 1) {
        g_ptr_array_add(lumas, make_luma(inputs[i]));
        planes[i] = lumas->pdata[lumas->len - 1];
      } else if (inputs[i] != NULL) {
        planes[i] = get_channel(inputs[i], channel);
      }
    }
    g_assert(planes[0] != NULL);
    run_once(reference,
             &(EspReferenceCall){inputs[0], planes[0], planes[1], planes[2], values, outputs});
  }
}
