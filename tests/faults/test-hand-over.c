/* Runners on a GPU that fails, with the injector linked in. */
#include "errors.h"
#include "faults/injector.h"
#include "fingerprint/collection.h"
#include "fingerprint/pipeline.h"
#include "graph/chain.h"
#include "graph/evaluate.h"
#include "graph/tiler.h"
#include "image/io.h"
#include "ops/catalog.h"
#include "support.h"

#define THREADS 4

/* Its kernels come from two programs and run more than once, and it has a pass that repeats. */
#define CHAIN "negative | multiply 0.9 | negative | threshold 0.4 | skeleton"

static EspGraph *graph;
static EspImage *image;
static EspResult *expected;
static _Atomic guint notices;

static void count_notice(const char *notice, gpointer user_data) {
  esp_assert_contains(notice, ESP_INJECTOR_GPU_NAME " (GPU) failed, so the work goes on with");
  notices++;
}

static EspResult *evaluate(EspRunner *runner, GError **error) {
  EspNode *output = graph->nodes->pdata[graph->nodes->len - 1];
  return esp_evaluate_outlet(runner, (EspOutlet){output}, image, NULL, error);
}

static void assert_right_result(EspRunner *runner) {
  g_autoptr(GError) error = NULL;
  g_autoptr(EspResult) result = evaluate(runner, &error);
  g_assert_no_error(error);
  esp_assert_same_pixels(result->image, expected->image);
}

static EspRunner *open_runner(const char *choice, GError **error) {
  g_autoptr(EspDevice) device = esp_device_open(choice, error);
  return device != NULL ? esp_runner_new(device, error) : NULL;
}

static void arm(const char *rules) {
  g_test_message("%s", rules);
  esp_injector_arm(rules);
  notices = 0;
}

/* Returns the calls that matched before the runner was freed. */
static guint run_with_fault(const char *function, guint nth, gboolean lasting) {
  g_autofree char *rule = g_strdup_printf("gpu:%s:%u%s", function, nth, lasting ? "+" : "");
  arm(rule);
  g_autoptr(GError) error = NULL;
  EspRunner *runner = open_runner("gpu", &error);
  g_assert_no_error(error);
  assert_right_result(runner);
  const EspDevice *device = esp_runner_get_device(runner);
  g_assert_cmpint(esp_device_get_info(device)->type, ==, nth > 0 ? ESP_DEVICE_CPU : ESP_DEVICE_GPU);
  g_assert_cmpuint(notices, ==, nth > 0);
  g_assert_cmpint(esp_device_get_notice(device) != NULL, ==, nth > 0);
  const EspInjectorCounts counts = esp_injector_get_counts();
  g_assert_cmpint(counts.alive, >, 0);
  esp_runner_free(runner);
  g_assert_cmpint(esp_injector_get_counts().alive, ==, 0);
  return counts.matched;
}

/* The first call fails for good, and the last one only once. */
static void test_function(gconstpointer function) {
  const guint calls = run_with_fault(function, 0, FALSE);
  g_assert_cmpuint(calls, >, 0);
  run_with_fault(function, 1, TRUE);
  run_with_fault(function, calls, FALSE);
}

/* With a GPU's geometry the pool starts small, and the CPU that takes over has its own. */
static void test_growing_pool(void) {
  g_unsetenv("ESPALIER_GEOMETRY");
  run_with_fault("clEnqueueCopyBuffer", 1, FALSE);
  g_setenv("ESPALIER_GEOMETRY", "cpu", TRUE);
}

static void test_tiles(void) {
  static const char *const functions[] = {"clEnqueueNDRangeKernel", "clEnqueueReadBuffer",
                                          "clCreateBuffer"};
  esp_tiler_force(esp_image_area(image) * sizeof(float) / 2);
  for (gsize i = 0; i < G_N_ELEMENTS(functions); i++) {
    const guint calls = run_with_fault(functions[i], 0, FALSE);
    run_with_fault(functions[i], (calls + 1) / 2, TRUE);
    run_with_fault(functions[i], calls, FALSE);
  }
  esp_tiler_force(0);
}

static gpointer work(gpointer runner) {
  for (guint round = 0; round < 3; round++) {
    esp_runner_forget(runner, TRUE);
    assert_right_result(runner);
  }
  return runner;
}

static void test_threads(void) {
  arm("gpu:clEnqueueNDRangeKernel:9+");
  EspDevice *device = esp_device_open("gpu", NULL);
  EspRunner *idle = esp_runner_new(device, NULL);
  GThread *threads[THREADS];
  for (guint i = 0; i < THREADS; i++)
    threads[i] = g_thread_new("worker", work, esp_runner_new(device, NULL));
  for (guint i = 0; i < THREADS; i++)
    esp_runner_free(g_thread_join(threads[i]));
  g_assert_cmpuint(notices, ==, 1);

  /* Runners that met no fault, old or new, leave the failed device alone. */
  arm("gpu:clEnqueueNDRangeKernel:0");
  const EspRunner *before = idle;
  g_assert_true(esp_runner_ensure(&idle, device, NULL));
  g_assert_true(idle == before);
  esp_runner_free(work(idle));
  esp_runner_free(work(esp_runner_new(device, NULL)));
  g_assert_cmpuint(esp_injector_get_counts().matched, ==, 0);
  g_assert_cmpuint(notices, ==, 0);
  esp_device_unref(device);
  g_assert_cmpint(esp_injector_get_counts().alive, ==, 0);
}

/* The call fails, and the same runner works again once the device does. */
static void test_failing_cpu(void) {
  static const char *const rules[] = {"cpu:clBuildProgram:1", "cpu:clEnqueueNDRangeKernel:3",
                                      "cpu:clFinish:1", "cpu:clEnqueueReadBuffer:1",
                                      "cpu:clCreateBuffer:1"};
  EspRunner *runner = open_runner("cpu", NULL);
  for (gsize i = 0; i < G_N_ELEMENTS(rules); i++) {
    arm(rules[i]);
    g_autoptr(GError) error = NULL;
    g_assert_null(evaluate(runner, &error));
    g_assert_true(esp_error_is_fault(error));
    esp_assert_contains(error->message, "(CPU) failed; try again");
    esp_runner_forget(runner, TRUE);
  }
  assert_right_result(runner);
  g_assert_cmpuint(notices, ==, 0);
  esp_runner_free(runner);
  g_assert_cmpint(esp_injector_get_counts().alive, ==, 0);
}

static void test_both_fail(void) {
  static const char *const rules[] = {"gpu:*:1+,cpu:*:1+", "gpu:*:2+,cpu:*:1+",
                                      "gpu:*:2+,cpu:*:3+"};
  for (gsize i = 0; i < G_N_ELEMENTS(rules); i++) {
    arm(rules[i]);
    g_autoptr(GError) error = NULL;
    g_assert_null(open_runner("gpu", &error));
    esp_assert_contains(error->message, "(CPU) failed");
    /* Either the notice or the error tells of the GPU. */
    g_assert_cmpuint(notices + (strstr(error->message, "(GPU) failed") != NULL), ==, 1);
    g_assert_cmpint(esp_injector_get_counts().alive, ==, 0);
  }
}

static void test_cancelling_is_no_fault(void) {
  arm("");
  g_autoptr(EspRunner) runner = open_runner("gpu", NULL);
  g_autoptr(GCancellable) cancellable = g_cancellable_new();
  g_autoptr(GError) error = NULL;
  g_cancellable_cancel(cancellable);
  g_assert_null(esp_evaluate_graph(runner, graph, image, cancellable, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_cmpint(esp_device_get_info(esp_runner_get_device(runner))->type, ==, ESP_DEVICE_GPU);
}

static void test_print_is_not_blamed(void) {
  const char *const files[] = {esp_test_path("print.png"), NULL};
  g_assert_true(esp_image_save(image, files[0], NULL));
  g_autoptr(EspGraph) pipeline = esp_print_pipeline_new();
  g_autoptr(EspRunner) runner = open_runner("cpu", NULL);
  arm("cpu:*:1+");
  g_autoptr(GError) error = NULL;
  g_assert_null(esp_collection_load(runner, pipeline, files, 1000, &(EspLoading){0}, &error));
  g_assert_true(esp_error_is_fault(error));
  arm("cpu:*:0");
}

int main(int argc, char **argv) {
  static const char *const functions[] = {"clCreateContext",
                                          "clCreateCommandQueue",
                                          "clCreateBuffer",
                                          "clEnqueueMapBuffer",
                                          "clCreateProgramWithSource",
                                          "clBuildProgram",
                                          "clCreateKernel",
                                          "clSetKernelArg",
                                          "clEnqueueNDRangeKernel",
                                          "clEnqueueWriteBuffer",
                                          "clEnqueueWriteBufferRect",
                                          "clEnqueueReadBuffer",
                                          "clEnqueueReadBufferRect",
                                          "clFinish"};
  esp_test_init(&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS(functions); i++) {
    g_autofree char *path = g_strconcat("/hand-over/", functions[i], NULL);
    g_test_add_data_func(path, functions[i], test_function);
  }
  g_test_add_func("/hand-over/growing-pool", test_growing_pool);
  g_test_add_func("/hand-over/tiles", test_tiles);
  g_test_add_func("/hand-over/threads", test_threads);
  g_test_add_func("/hand-over/failing-cpu", test_failing_cpu);
  g_test_add_func("/hand-over/both-fail", test_both_fail);
  g_test_add_func("/hand-over/cancelling", test_cancelling_is_no_fault);
  g_test_add_func("/hand-over/print-is-not-blamed", test_print_is_not_blamed);

  esp_device_watch_hand_overs(count_notice, NULL);
  graph = esp_chain_parse(CHAIN, esp_operators(), NULL);
  image = esp_test_noise(401, 303, 3, 8, 1);
  EspRunner *runner = open_runner("cpu", NULL);
  expected = evaluate(runner, NULL);
  esp_runner_free(runner);
  const int status = g_test_run();
  esp_result_free(expected);
  esp_image_unref(image);
  esp_graph_free(graph);
  return status;
}
