#include "face/algebra.h"

#include "cl/face/sizes.h"

#define PROGRAM "face/algebra.cl"

/* Multiplications in a launch, which should take tens of milliseconds. */
#define CPU_LAUNCH 4000000000U
#define GPU_LAUNCH G_GUINT64_CONSTANT(60000000000)

struct EspAlgebra {
  EspRunner *runner;
  GCancellable *cancellable;
  EspPlan *plan;
  GPtrArray *stacks;
};

EspAlgebra *esp_algebra_new(EspRunner *runner, GCancellable *cancellable) {
  EspAlgebra *algebra = g_new(EspAlgebra, 1);
  *algebra = (EspAlgebra){runner, cancellable, esp_plan_new(),
                          g_ptr_array_new_with_free_func((GDestroyNotify)esp_stack_free)};
  return algebra;
}

void esp_algebra_free(EspAlgebra *algebra) {
  esp_plan_free(algebra->plan);
  g_ptr_array_unref(algebra->stacks);
  g_free(algebra);
}

static guint count_rows(const EspStep *matrix) {
  return matrix->shape->max_height;
}

static guint count_columns(const EspStep *matrix) {
  return matrix->shape->max_width;
}

static const EspShape *make_shape(EspAlgebra *algebra, guint rows, guint columns) {
  return esp_plan_make_shape(algebra->plan, 1, columns, rows);
}

const EspStep *esp_algebra_put(EspAlgebra *algebra, EspImage *matrix) {
  EspStack *stack = esp_stack_new();
  esp_stack_append(stack, matrix);
  g_ptr_array_add(algebra->stacks, stack);
  return esp_plan_upload(algebra->plan, stack, 0);
}

EspImage *esp_algebra_get(EspAlgebra *algebra, const EspStep *matrix, GError **error) {
  if (!esp_image_check_size(count_columns(matrix), count_rows(matrix), error))
    return NULL;
  g_autoptr(EspImage) result = esp_image_new(count_columns(matrix), count_rows(matrix), 1);
  return esp_runner_fetch(algebra->runner, &matrix, 1, (void *[]){result->pixels},
                          algebra->cancellable, error)
             ? g_steal_pointer(&result)
             : NULL;
}

const EspStep *esp_algebra_transpose(EspAlgebra *algebra, const EspStep *matrix) {
  static const EspKernel kernel = {PROGRAM, "matrix_transpose"};
  return ESP_STEP(algebra->plan, &kernel, .inputs = {matrix},
                  .shape = make_shape(algebra, count_columns(matrix), count_rows(matrix)));
}

/* Long sums are cut between blocks of terms, so the cuts change no bit. */
static const EspStep *combine(EspAlgebra *algebra, const EspKernel *kernel, const EspStep *left,
                              const EspStep *right) {
  const guint terms = count_columns(left);
  g_assert(terms == count_rows(right));
  const EspShape *shape = make_shape(algebra, count_rows(left), count_columns(right));
  const gboolean on_cpu = esp_runner_is_on_cpu(algebra->runner);
  const guint64 launch = on_cpu ? CPU_LAUNCH : GPU_LAUNCH;
  const guint64 length = (launch / shape->words / ESP_TERM_BLOCK + 1) * ESP_TERM_BLOCK;
  const EspStep *sums = NULL;
  for (guint64 first = 0; first < terms; first += length)
    sums = ESP_STEP(algebra->plan, kernel, .inputs = {left, right, sums},
                    .arguments = {{(float)first}, {(float)MIN(first + length, terms)}},
                    .shape = shape, .transient = first + length < terms);
  return sums;
}

const EspStep *esp_algebra_multiply(EspAlgebra *algebra, const EspStep *left,
                                    const EspStep *right) {
  static const EspKernel kernel = {PROGRAM, "matrix_product"};
  return combine(algebra, &kernel, left, right);
}

const EspStep *esp_algebra_dot(EspAlgebra *algebra, const EspStep *left, const EspStep *right) {
  return esp_algebra_multiply(algebra, left, esp_algebra_transpose(algebra, right));
}

const EspStep *esp_algebra_distances(EspAlgebra *algebra, const EspStep *left,
                                     const EspStep *right) {
  static const EspKernel kernel = {PROGRAM, "matrix_distances"};
  return combine(algebra, &kernel, left, esp_algebra_transpose(algebra, right));
}

const EspStep *esp_algebra_mean(EspAlgebra *algebra, const EspStep *matrix) {
  static const EspKernel kernel = {PROGRAM, "matrix_mean"};
  return ESP_STEP(algebra->plan, &kernel, .inputs = {matrix},
                  .shape = make_shape(algebra, 1, count_columns(matrix)));
}

const EspStep *esp_algebra_centre(EspAlgebra *algebra, const EspStep *matrix, const EspStep *mean) {
  static const EspKernel kernel = {PROGRAM, "matrix_centre"};
  g_assert(count_columns(matrix) == count_columns(mean));
  return ESP_STEP(algebra->plan, &kernel, .inputs = {matrix, mean});
}

const EspStep *esp_algebra_energies(EspAlgebra *algebra, const EspStep *matrix) {
  static const EspKernel kernel = {PROGRAM, "matrix_energies", ESP_SPREAD_ROWS};
  return ESP_STEP(algebra->plan, &kernel, .inputs = {matrix},
                  .shape = make_shape(algebra, count_rows(matrix), 1));
}

EspImage *esp_matrix_pick(const EspImage *matrix, const GArray *rows) {
  EspImage *picked = esp_image_new(matrix->width, rows->len, 1);
  for (guint i = 0; i < rows->len; i++)
    memcpy(esp_matrix_row(picked, i), esp_matrix_row(matrix, g_array_index(rows, guint, i)),
           matrix->width * sizeof(float));
  return picked;
}
