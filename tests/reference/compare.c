#include "reference/compare.h"

#include <float.h>
#include <math.h>

#include "random.h"

static guint64 checksum;

guint64 esp_compare_get_checksum(void) {
  return checksum;
}

GPtrArray *esp_planes_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)esp_plane_free);
}

GPtrArray *esp_result_to_planes(const EspResult *result) {
  const EspImage *image = result->image;
  GPtrArray *planes = esp_planes_new();
  if (result->table != NULL) {
    EspPlane *plane =
        esp_plane_new((int)result->table->column_count, (int)result->table->row_count);
    for (int i = 0; i < esp_plane_area(plane); i++)
      plane->values[i] = result->table->cells[i];
    g_ptr_array_add(planes, plane);
  } else if (image == NULL) {
    g_ptr_array_add(planes, esp_plane_new_number(result->number, 0));
  }
  for (guint c = 0; image != NULL && c < image->channels; c++) {
    EspPlane *plane = esp_plane_new((int)image->width, (int)image->height);
    for (int i = 0; i < esp_plane_area(plane); i++)
      plane->values[i] = esp_image_plane(image, c)[i];
    plane->objects = image->objects;
    plane->count = image->objects ? (int)image->classes - 1 : 0;
    g_ptr_array_add(planes, plane);
  }
  return planes;
}

/* `expected` is NULL if any finite result will do. */
static char *compare(const EspPlane *plane, const EspPlane *expected, double tolerance) {
  if (expected != NULL && (plane->width != expected->width || plane->height != expected->height))
    return g_strdup_printf("%d×%d, not %d×%d", plane->width, plane->height, expected->width,
                           expected->height);
  if (expected != NULL && (plane->objects != expected->objects || plane->count != expected->count))
    return g_strdup_printf("%d objects, not %d", plane->count, expected->count);
  for (int i = 0; i < esp_plane_area(plane); i++) {
    checksum = esp_hash_float(checksum, (float)plane->values[i]);
    const double value = expected != NULL ? expected->values[i] : 0;
    const double allowed =
        expected != NULL ? expected->slack[i] + tolerance * (1 + fabs(value)) : FLT_MAX;
    if (!(fabs(plane->values[i] - value) <= allowed))
      return g_strdup_printf("pixel %d is %.9g, not %.9g ± %.3g", i, plane->values[i], value,
                             allowed);
  }
  return NULL;
}

char *esp_result_find_fault(const EspResult *result, const GPtrArray *expected, double tolerance) {
  g_autoptr(GPtrArray) planes = esp_result_to_planes(result);
  if (expected != NULL && planes->len != expected->len)
    return g_strdup_printf("%u channels, not %u", planes->len, expected->len);
  for (guint c = 0; c < planes->len; c++) {
    g_autofree char *fault =
        compare(planes->pdata[c], expected != NULL ? expected->pdata[c] : NULL, tolerance);
    if (fault != NULL)
      return g_strdup_printf("channel %u: %s", c, fault);
  }
  return NULL;
}
