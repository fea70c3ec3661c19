/* The colours of classes and of errors, as eyes that lack one kind of cone see them. */
#include <math.h>

#include "graph/display.h"
#include "image/class-map.h"
#include "support.h"

/* In CIELAB, where about 2.3 can just be noticed. */
#define LEAST_DISTANCE 15
#define CLASSES 8 /* with the background; further ones repeat the colours */

typedef double Matrix[3][3];

/* On linear RGB, from Machado, Oliveira and Fernandes (2009), at full severity. */
static const Matrix protanopia = {{0.152286, 1.052583, -0.204868},
                                  {0.114503, 0.786281, 0.099216},
                                  {-0.003882, -0.048116, 1.051998}};
static const Matrix deuteranopia = {{0.367322, 0.860646, -0.227968},
                                    {0.280085, 0.672501, 0.047413},
                                    {-0.011820, 0.042940, 0.968881}};
static const Matrix tritanopia = {{1.255528, -0.076749, -0.178779},
                                  {-0.078411, 0.930809, 0.147602},
                                  {0.004733, 0.691367, 0.303900}};

static void transform(const Matrix matrix, double *colour) {
  const double given[3] = {colour[0], colour[1], colour[2]};
  for (int i = 0; i < 3; i++)
    colour[i] = fmin(
        fmax(matrix[i][0] * given[0] + matrix[i][1] * given[1] + matrix[i][2] * given[2], 0), 1);
}

static void see(const Matrix eye, const guint8 *rgb, double *lab) {
  /* To XYZ, as shares of the white's. */
  static const Matrix to_xyz = {
      {0.4339, 0.3762, 0.1899}, {0.2126, 0.7152, 0.0722}, {0.0177, 0.1095, 0.8728}};
  double c[3];
  for (int i = 0; i < 3; i++)
    c[i] = rgb[i] <= 10 ? rgb[i] / 255.0 / 12.92 : pow((rgb[i] / 255.0 + 0.055) / 1.055, 2.4);
  transform(eye, c);
  transform(to_xyz, c);
  for (int i = 0; i < 3; i++)
    c[i] = c[i] > 0.008856 ? cbrt(c[i]) : 7.787 * c[i] + 16.0 / 116;
  lab[0] = 116 * c[1] - 16;
  lab[1] = 500 * (c[0] - c[1]);
  lab[2] = 200 * (c[1] - c[2]);
}

static double distance(const Matrix eye, const guint8 *first, const guint8 *second) {
  double a[3];
  double b[3];
  see(eye, first, a);
  see(eye, second, b);
  return hypot(hypot(a[0] - b[0], a[1] - b[1]), a[2] - b[2]);
}

static void test_apart(gconstpointer eye) {
  for (guint i = 0; i < CLASSES; i++)
    for (guint j = 0; j < i; j++)
      g_assert_cmpfloat(distance(eye, esp_class_rgb(i), esp_class_rgb(j)), >, LEAST_DISTANCE);
  for (guint i = 0; i < ESP_VERDICT_COUNT; i++)
    for (guint j = 0; j < i; j++)
      g_assert_cmpfloat(distance(eye, esp_verdict_rgb(i), esp_verdict_rgb(j)), >, LEAST_DISTANCE);
}

static void test_red_and_green_merge(void) {
  const guint8 red[] = {214, 39, 40};
  const guint8 green[] = {44, 160, 44};
  g_assert_cmpfloat(distance(deuteranopia, red, green), <, LEAST_DISTANCE);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_data_func("/colours/protanopia", protanopia, test_apart);
  g_test_add_data_func("/colours/deuteranopia", deuteranopia, test_apart);
  g_test_add_data_func("/colours/tritanopia", tritanopia, test_apart);
  g_test_add_func("/colours/red-and-green-merge", test_red_and_green_merge);
  return g_test_run();
}
