/* Stacks, batches and the cache never change a result: each is compared with one image at a time on
 * a fresh runner, which the operators' own test holds to the references. */
#include "graph/chain.h"
#include "graph/evaluate.h"
#include "graph/lower.h"
#include "ops/catalog.h"
#include "support.h"

static const char *const chains[] = {
    "gaussian 3 | sobel | subtract b=input",
    "gaussian 1 | sobel | subtract b=input",
    "top-hat 7 disc | equalise",
    "deviation | average 5 | threshold level=deviation",
    "hessian.smaller 2 | standardise | median | otsu",
    "kurtosis | coherence 2 | multiply value=kurtosis",
};
#define CHAINS G_N_ELEMENTS(chains)

static EspGraph *parse(const char *chain) {
  g_autoptr(GError) error = NULL;
  EspGraph *graph = esp_chain_parse(chain, esp_operators(), &error);
  g_assert_no_error(error);
  return graph;
}

static EspOutlet end_of(const EspGraph *graph) {
  return (EspOutlet){graph->nodes->pdata[graph->nodes->len - 1]};
}

static EspImage *evaluate(EspRunner *runner, const char *chain, EspImage *image) {
  g_autoptr(EspGraph) graph = parse(chain);
  g_autoptr(GError) error = NULL;
  g_autoptr(EspResult) result = esp_evaluate_outlet(runner, end_of(graph), image, NULL, &error);
  g_assert_no_error(error);
  return esp_image_ref(result->image);
}

static const EspStep *lower(EspPlan *plan, const EspStack *stack, const char *chain) {
  g_autoptr(EspGraph) graph = parse(chain);
  const EspOutlet end = end_of(graph);
  EspSignal signal;
  g_assert_true(esp_lower_outlets(plan, stack, &end, 1, &signal, NULL));
  return signal.steps[0];
}

static EspStack *stack_of(const guint (*sizes)[2], guint count) {
  EspStack *stack = esp_stack_new();
  for (guint i = 0; i < count; i++) {
    g_autoptr(EspImage) image = esp_test_noise(sizes[i][0], sizes[i][1], 1, 8, i);
    esp_stack_append(stack, image);
  }
  return stack;
}

static void assert_as_one_by_one(const EspStack *stack, const char *chain, const float *pixels) {
  g_autoptr(EspRunner) fresh = esp_test_runner();
  for (guint i = 0; i < stack->images->len; i++) {
    g_autoptr(EspImage) alone = evaluate(fresh, chain, stack->images->pdata[i]);
    const gsize bytes = esp_image_area(alone) * sizeof(float);
    g_assert_cmpmem(pixels, bytes, alone->pixels, bytes);
    pixels += esp_image_area(alone);
  }
}

/* Two stacks of different shapes share each launch. */
static void test_batch(gconstpointer budget) {
  g_autoptr(EspStack) mixed =
      stack_of((const guint[][2]){{1, 1}, {256, 70}, {33, 129}, {1300, 5}}, 4);
  g_autoptr(EspStack) single = stack_of((const guint[][2]){{90, 200}}, 1);
  const EspStack *stacks[] = {mixed, single};
  g_autoptr(EspRunner) runner = esp_test_runner();
  esp_runner_set_budget(runner, GPOINTER_TO_UINT(budget));
  g_autoptr(EspPlan) plan = esp_plan_new();
  g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(g_free);
  const EspStep *steps[2 * CHAINS];
  for (gsize i = 0; i < 2 * CHAINS; i++) {
    steps[i] = lower(plan, stacks[i % 2], chains[i / 2]);
    g_ptr_array_add(results, g_new0(float, esp_step_words(steps[i])));
  }
  g_assert_true(esp_runner_compute(runner, steps, CHAINS, NULL, NULL));
  g_assert_true(esp_runner_fetch(runner, steps, 2 * CHAINS, results->pdata, NULL, NULL));
  for (gsize i = 0; i < 2 * CHAINS; i++)
    assert_as_one_by_one(stacks[i % 2], chains[i / 2], results->pdata[i]);
}

static void test_one_launch_for_a_kernel(void) {
  g_autoptr(EspStack) stack = stack_of((const guint[][2]){{40, 30}, {20, 50}}, 2);
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspPlan) plan = esp_plan_new();
  const EspStep *steps[20];
  for (guint i = 0; i < G_N_ELEMENTS(steps); i++) {
    g_autofree char *chain = g_strdup_printf("gaussian %u | sobel", i % 10 + 1);
    steps[i] = lower(plan, stack, chain);
  }
  g_assert_true(esp_runner_compute(runner, steps, G_N_ELEMENTS(steps), NULL, NULL));
  const EspRunnerCounts counts = esp_runner_get_counts(runner);
  g_assert_cmpuint(counts.uploads, ==, 1);
  g_assert_cmpuint(counts.steps, ==, 20); /* ten different chains of two */
  g_assert_cmpuint(counts.launches, ==, 2);
}

static guint64 count_steps(EspRunner *runner, const char *chain, EspImage *image) {
  const guint64 before = esp_runner_get_counts(runner).steps;
  esp_image_unref(evaluate(runner, chain, image));
  return esp_runner_get_counts(runner).steps - before;
}

static void test_only_changes_rerun(void) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspImage) image = esp_test_noise(50, 40, 1, 8, 1);
  g_autoptr(EspImage) other = esp_test_noise(50, 40, 1, 8, 2);
  g_assert_cmpuint(count_steps(runner, "gaussian 2 | sobel | threshold 0.2", image), ==, 3);
  g_assert_cmpuint(count_steps(runner, "gaussian 2 | sobel | threshold 0.2", image), ==, 0);
  g_assert_cmpuint(count_steps(runner, "gaussian 2 | sobel | threshold 0.3", image), ==, 1);
  g_assert_cmpuint(count_steps(runner, "gaussian 3 | sobel | threshold 0.3", image), ==, 3);
  g_assert_cmpuint(count_steps(runner, "gaussian 2 | sobel | threshold 0.2", other), ==, 3);
  /* Nothing reads the mean. */
  g_assert_cmpuint(count_steps(runner, "mean | negative", image), ==, 1);
  esp_runner_forget(runner, FALSE);
  g_assert_cmpuint(count_steps(runner, "gaussian 2 | sobel | threshold 0.2", image), ==, 3);
  g_assert_cmpuint(esp_runner_get_counts(runner).uploads, ==, 2);
}

static void test_budget_drops_the_oldest(void) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspImage) image = esp_test_noise(160, 100, 1, 8, 1);
  esp_runner_set_budget(runner, 3 * esp_image_area(image) * sizeof(float));
  g_assert_cmpuint(count_steps(runner, "add 1", image), ==, 1);
  g_assert_cmpuint(count_steps(runner, "add 2", image), ==, 1);
  g_assert_cmpuint(count_steps(runner, "add 1", image), ==, 0);
  g_assert_cmpuint(count_steps(runner, "add 3", image), ==, 1);
  g_assert_cmpuint(count_steps(runner, "add 1", image), ==, 0);
  g_assert_cmpuint(count_steps(runner, "add 2", image), ==, 1);
}

static void test_cancelled_work_is_not_cached(void) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  g_autoptr(EspStack) stack = stack_of((const guint[][2]){{60, 45}}, 1);
  g_autoptr(EspPlan) plan = esp_plan_new();
  const EspStep *step = lower(plan, stack, chains[0]);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_cancellable_cancel(cancellable);
  g_autoptr(GError) error = NULL;
  g_assert_false(esp_runner_compute(runner, &step, 1, cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  g_autofree float *pixels = g_new(float, esp_step_words(step));
  g_assert_true(esp_runner_fetch(runner, &step, 1, (void *[]){pixels}, NULL, NULL));
  assert_as_one_by_one(stack, chains[0], pixels);
}

static gpointer evaluate_all(gpointer image) {
  g_autoptr(EspRunner) runner = esp_test_runner();
  GPtrArray *results = g_ptr_array_new_with_free_func((GDestroyNotify)esp_image_unref);
  for (gsize i = 0; i < 5 * CHAINS; i++) {
    esp_runner_forget(runner, TRUE);
    g_ptr_array_add(results, evaluate(runner, chains[i % CHAINS], image));
  }
  return results;
}

static void test_threads_share_a_device(void) {
  g_autoptr(EspImage) image = esp_test_noise(120, 90, 3, 8, 5);
  g_autoptr(GPtrArray) expected = evaluate_all(image);
  GThread *threads[3];
  for (gsize t = 0; t < G_N_ELEMENTS(threads); t++)
    threads[t] = g_thread_new("runner", evaluate_all, image);
  for (gsize t = 0; t < G_N_ELEMENTS(threads); t++) {
    g_autoptr(GPtrArray) results = g_thread_join(threads[t]);
    for (guint i = 0; i < results->len; i++)
      esp_assert_same_pixels(results->pdata[i], expected->pdata[i]);
  }
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_data_func("/runner/batch/cached", GUINT_TO_POINTER(100000000), test_batch);
  g_test_add_data_func("/runner/batch/no-budget", GUINT_TO_POINTER(0), test_batch);
  g_test_add_func("/runner/one-launch-for-a-kernel", test_one_launch_for_a_kernel);
  g_test_add_func("/runner/only-changes-rerun", test_only_changes_rerun);
  g_test_add_func("/runner/budget-drops-the-oldest", test_budget_drops_the_oldest);
  g_test_add_func("/runner/cancelled-work-is-not-cached", test_cancelled_work_is_not_cached);
  g_test_add_func("/runner/threads-share-a-device", test_threads_share_a_device);
  return g_test_run();
}
