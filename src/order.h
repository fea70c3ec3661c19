/* Comparisons for qsort() and g_array_sort(), which put the least first. */
#pragma once

static inline int esp_compare_floats(const void *a, const void *b) {
  return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static inline int esp_compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}
