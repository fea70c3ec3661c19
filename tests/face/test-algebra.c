/* Matrices against plain loops, and principal components against data whose axes are known. */
#include <math.h>

#include "face/features.h"
#include "face/space.h"
#include "graph/chain.h"
#include "ops/catalog.h"
#include "random.h"
#include "support.h"

static EspRunner *runner;

static EspImage *get(EspAlgebra *algebra, const EspStep *step) {
  g_autoptr(GError) error = NULL;
  EspImage *matrix = esp_algebra_get(algebra, step, &error);
  g_assert_no_error(error);
  return matrix;
}

static void check_pairs(guint rows, guint others, guint length) {
  g_autoptr(EspImage) a = esp_test_noise(length, rows, 1, 16, rows);
  g_autoptr(EspImage) b = esp_test_noise(length, others, 1, 16, ~others);
  g_autoptr(EspAlgebra) algebra = esp_algebra_new(runner, NULL);
  const EspStep *left = esp_algebra_put(algebra, a);
  const EspStep *right = esp_algebra_put(algebra, b);
  g_autoptr(EspImage) dots = get(algebra, esp_algebra_dot(algebra, left, right));
  g_autoptr(EspImage) squares = get(algebra, esp_algebra_distances(algebra, left, right));
  g_assert_cmpuint(dots->width, ==, others);
  g_assert_cmpuint(dots->height, ==, rows);
  /* Of a large result, a sample is enough. */
  for (gsize at = 0; at < esp_image_area(dots); at += 1 + esp_image_area(dots) / 9973) {
    double dot = 0;
    double square = 0;
    for (guint k = 0; k < length; k++) {
      const double x = esp_matrix_row(a, at / others)[k];
      const double y = esp_matrix_row(b, at % others)[k];
      dot += x * y;
      square += (x - y) * (x - y);
    }
    g_assert_cmpfloat(fabs(dots->pixels[at] - dot), <=, 2e-6 * dot);
    g_assert_cmpfloat(fabs(squares->pixels[at] - square), <=, 2e-6 * square);
  }
}

static void test_products(void) {
  check_pairs(1, 1, 1);
  check_pairs(3, 17, 129);
  check_pairs(67, 1283, 31);
  check_pairs(130, 5, 1000);
  check_pairs(2050, 2050, 1100); /* more than one launch on a CPU */
}

static void test_centring(void) {
  g_autoptr(EspImage) rows = esp_test_noise(1301, 259, 1, 16, 1);
  g_autoptr(EspAlgebra) algebra = esp_algebra_new(runner, NULL);
  const EspStep *given = esp_algebra_put(algebra, rows);
  const EspStep *centred = esp_algebra_centre(algebra, given, esp_algebra_mean(algebra, given));
  const EspStep *turned = esp_algebra_transpose(algebra, centred);
  g_autoptr(EspImage) columns = get(algebra, turned);
  g_autoptr(EspImage) energies = get(algebra, esp_algebra_energies(algebra, turned));
  for (guint x = 0; x < rows->width; x++) {
    double mean = 0;
    for (guint y = 0; y < rows->height; y++)
      mean += (double)esp_matrix_row(rows, y)[x] / rows->height;
    double energy = 0;
    for (guint y = 0; y < rows->height; y++) {
      const double expected = esp_matrix_row(rows, y)[x] - mean;
      g_assert_cmpfloat_with_epsilon(esp_matrix_row(columns, x)[y], expected, 1e-6);
      energy += expected * expected;
    }
    g_assert_cmpfloat_with_epsilon(energies->pixels[x], energy, 1e-4);
  }
}

/* Orthonormal for k from 1 to `length` - 1, and each sums to zero. */
static double wave(guint k, guint i, guint length) {
  return sqrt(2.0 / length) * cos(G_PI * k * (i + 0.5) / length);
}

static void check_space(guint count, guint length, guint rank, guint most) {
  g_autoptr(EspImage) rows = esp_image_new(length, count, 1);
  for (guint k = 1; k <= rank; k++) {
    g_autofree double *axis = g_new(double, length);
    for (guint x = 0; x < length; x++)
      axis[x] = wave(k, x, length);
    for (guint y = 0; y < count; y++) {
      const double weight = sqrt(count) / k * wave(k, y, count);
      for (guint x = 0; x < length; x++)
        esp_matrix_row(rows, y)[x] += (float)(0.5 / rank + weight * axis[x]);
    }
  }
  g_autoptr(EspAlgebra) algebra = esp_algebra_new(runner, NULL);
  g_auto(EspSpace) space = {0};
  g_assert_true(esp_space_fit(algebra, rows, most, &space, NULL));
  g_assert_cmpuint(space.count, ==, MIN(rank, most));
  for (guint k = 1; k <= space.count; k++) {
    g_assert_cmpfloat_with_epsilon(space.variances->pixels[k - 1] * k * k, 1, 1e-3);
    double along = 0;
    for (guint x = 0; x < length; x++)
      along += esp_matrix_row(space.axes, k - 1)[x] * wave(k, x, length);
    g_assert_cmpfloat_with_epsilon(fabs(along), 1, 1e-3);
  }
  g_auto(EspProjection) projection = {0};
  g_assert_true(esp_space_project(algebra, &space, rows, &projection, NULL));
  double rest = 0;
  for (guint k = space.count + 1; k <= rank; k++)
    rest += count * pow(wave(k, 0, count) / k, 2);
  g_assert_cmpfloat_with_epsilon(esp_projection_get_rest(&projection, 0, space.count), sqrt(rest),
                                 5e-3);
}

static void test_space(void) {
  check_space(30, 500, 29, 10);
  check_space(500, 30, 12, 20);  /* more rows than columns, and fewer directions than asked for */
  check_space(600, 700, 90, 20); /* by subspace iteration */
  check_space(700, 600, 5, 20);
  check_space(5, 40, 0, 3);
  check_space(2, 40, 1, 3);
  check_space(3, 40, 2, 1);
}

static EspImage *describe(EspImage *face) {
  g_autoptr(EspGraph) pipeline = esp_chain_parse("multiply value=1", esp_operators(), NULL);
  return esp_faces_get_features(runner, (EspFaces){&face, 1}, pipeline, ESP_FACE_TEXTURE,
                                &(EspLoading){0}, NULL);
}

/* Each cell's shares sum to 1 where the halves agree, and mirroring changes nothing. */
static void test_patterns(void) {
  g_autoptr(EspImage) face = esp_test_noise(45, 51, 1, 16, 3);
  g_autoptr(EspImage) mirrored = esp_image_new(45, 51, 1);
  g_autoptr(EspImage) symmetric = esp_image_new(45, 51, 1);
  for (guint i = 0; i < 45 * 51; i++) {
    mirrored->pixels[i] = face->pixels[i / 45 * 45 + 44 - i % 45];
    symmetric->pixels[i] = i % 45 < 22 ? face->pixels[i] : mirrored->pixels[i];
  }
  g_autoptr(EspImage) features = describe(face);
  g_autoptr(EspImage) again = describe(mirrored);
  esp_assert_same_pixels(again, features);
  g_autoptr(EspImage) even = describe(symmetric);
  g_assert_cmpuint(even->width, ==, (guint64)2 * 14 * 59);
  for (guint cell = 0; cell < 2 * 14; cell++) {
    double sum = 0;
    for (guint bin = 0; bin < 59; bin++)
      sum += pow(even->pixels[cell * 59 + bin], 2);
    g_assert_cmpfloat_with_epsilon(sum, 1, 1e-5);
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  runner = esp_test_runner();
  g_test_add_func("/algebra/products", test_products);
  g_test_add_func("/algebra/centring", test_centring);
  g_test_add_func("/algebra/space", test_space);
  g_test_add_func("/algebra/patterns", test_patterns);
  const int status = g_test_run();
  esp_runner_free(runner);
  return status;
}
