/* The wavelets as convolutions with their published filters, where the kernels use lifting. */
#include <math.h>

#include "reference/reference.h"

#define REACH 4

/* From the middle outwards, for the 9/7 and the 5/3: the low pass, and the high pass. */
static const double filters[2][2][REACH + 1] = {
    {{0.6029490182363579, 0.2668641184428723, -0.07822326652898785, -0.01686411844287495,
      0.02674875741080976},
     {1.115087052456994, -0.5912717631142470, -0.05754352622849957, 0.09127176311424948}},
    {{0.75, 0.25, -0.125}, {1, -0.5}},
};

static int mirror(int index, int length) {
  while (index < 0 || index >= length)
    index = index < 0 ? -index : 2 * (length - 1) - index;
  return index;
}

static int place_of(int sample, int length) {
  return sample % 2 == 0 ? sample / 2 : (length + 1) / 2 + sample / 2;
}

/* A filter for synthesis is the other band's for analysis, with every second sign changed. */
static void filter_line(double *line, gsize stride, int length, int wavelet, gboolean inverse) {
  if (length == 1)
    return;
  g_autofree double *result = g_new0(double, length);
  for (int i = 0; i < length; i++) {
    for (int d = -REACH; d <= REACH; d++) {
      const int j = mirror(i + d, length);
      if (inverse)
        result[i] += (d % 2 == 0 ? 1 : -1) * filters[wavelet][1 - j % 2][abs(d)] *
                     line[place_of(j, length) * stride];
      else
        result[place_of(i, length)] += filters[wavelet][i % 2][abs(d)] * line[j * stride];
    }
  }
  for (int i = 0; i < length; i++)
    line[i * stride] = result[i];
}

static int halve(int length, int times) {
  return times == 0 ? length : (halve(length, times - 1) + 1) / 2;
}

static EspPlane *transform(const EspReferenceCall *call, gboolean inverse) {
  const int levels = (int)call->values[0].number;
  const int wavelet = (int)call->values[1].number;
  EspPlane *plane = esp_plane_new_like(call->a);
  double peak = 0;
  for (int i = 0; i < esp_plane_area(plane); i++) {
    plane->values[i] = call->a->values[i];
    peak = fmax(peak, fabs(plane->values[i]));
  }
  for (int turn = 0; turn < levels; turn++) {
    const int level = inverse ? levels - 1 - turn : turn;
    const int width = halve(plane->width, level);
    const int height = halve(plane->height, level);
    for (gsize y = 0; y < (gsize)height; y++)
      filter_line(plane->values + y * plane->width, 1, width, wavelet, inverse);
    for (int x = 0; x < width; x++)
      filter_line(plane->values + x, plane->width, height, wavelet, inverse);
  }
  /* Lifting passes through values several times the largest sample. */
  for (int i = 0; i < esp_plane_area(plane); i++)
    plane->slack[i] = 4e-6 * peak;
  return plane;
}

static void wavelet(const EspReferenceCall *call) {
  EspPlane *bands = transform(call, FALSE);
  EspPlane *view = esp_plane_new_like(bands);
  const double gain = call->values[2].number;
  ESP_FOR_EACH_PIXEL (bands, x, y) {
    const int i = y * bands->width + x;
    view->values[i] = bands->values[i];
    view->slack[i] = bands->slack[i] * fmax(gain, 1);
    for (int level = 1; level <= (int)call->values[0].number; level++) {
      const int beside = x - halve(bands->width, level);
      const int below = y - halve(bands->height, level);
      if (beside < 0 && below < 0)
        continue;
      const double detail = gain * bands->values[i] / (beside >= 0 && below >= 0 ? 2 : 1);
      view->values[i] = beside == 0 || below == 0 ? 1 : 0.5 + 0.5 * detail / (1 + fabs(detail));
      break;
    }
  }
  esp_reference_give(call, 0, bands);
  esp_reference_give(call, 1, view);
}

static void inverse_wavelet(const EspReferenceCall *call) {
  esp_reference_give(call, 0, transform(call, TRUE));
}

const EspReference esp_wavelet_references[] = {
    {"wavelet", 1e-6, wavelet},
    {"inverse-wavelet", 1e-6, inverse_wavelet},
    {NULL},
};
