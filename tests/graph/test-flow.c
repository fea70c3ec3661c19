/* How an export spreads its work. Its two devices are two contexts on the default one, and this
 * program stands between them and clFinish(), to stall or fail one. */
#include <dlfcn.h>
#include <math.h>
#include <sched.h>
#include <stdatomic.h>

#include "graph/chain.h"
#include "graph/export.h"
#include "graph/export/pace.h"
#include "ops/catalog.h"
#include "support.h"
#include "threads.h"

#define IMAGES 24
#define CHAIN "gaussian 1 | mean | threshold level=mean"

typedef enum {
  SECOND_WORKS,
  FIRST_STALLS, /* until the last input has been reported, as does the next */
  SECOND_STALLS,
  SECOND_FAILS,
} Behaviour;

static _Atomic(cl_context) second_context;
static _Atomic Behaviour behaviour;
static atomic_bool second_began;
static atomic_bool all_reported;

/* The first device waits for the second to begin, so that both certainly get work. */
cl_int clFinish(cl_command_queue command_queue) {
  cl_context context = NULL;
  clGetCommandQueueInfo(command_queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
  const gboolean second = context == second_context;
  if (second)
    second_began = TRUE;
  const Behaviour stall = second ? SECOND_STALLS : FIRST_STALLS;
  while (second_context != NULL && (!second_began || (behaviour == stall && !all_reported)))
    g_usleep(1000);
  cl_int (*real)(cl_command_queue) = dlsym(RTLD_NEXT, "clFinish");
  const cl_int status = real(command_queue);
  return second && behaviour == SECOND_FAILS ? CL_INVALID_COMMAND_QUEUE : status;
}

static const char *const *write_inputs(void) {
  static const char *inputs[IMAGES + 1];
  for (guint i = 0; i < IMAGES; i++) {
    /* Large ones among small ones finish out of order. */
    const guint side = i % 5 == 0 ? 160 : 8 + i;
    g_autoptr(EspImage) image = esp_test_noise(side, side, 1, 8, i);
    g_autofree char *name = g_strdup_printf("in/%u.png", i);
    inputs[i] = esp_test_save(name, image);
  }
  return inputs;
}

static void export_to(const char *folder, const char *const *inputs, const GPtrArray *devices,
                      guint64 memory, EspExportFunc func, gpointer user_data) {
  g_autoptr(EspGraph) graph = esp_chain_parse(CHAIN, esp_operators(), NULL);
  const EspExportOptions options = {.objects = TRUE, .all_nodes = TRUE, .memory = memory};
  g_autoptr(GError) error = NULL;
  g_autoptr(EspExport) export =
      esp_export_new(graph, esp_operators(), inputs, esp_test_path(folder), &options, &error);
  g_assert_no_error(error);
  esp_export_run(export, devices, func, user_data, NULL, &error);
  g_assert_no_error(error);
}

static GPtrArray *open_first(void) {
  return esp_export_open_devices(esp_test_device(), FALSE);
}

static void count_by_device(const EspExportProgress *progress, gpointer counts) {
  ((guint *)counts)[progress->device]++;
  all_reported = progress->done == progress->total;
}

static void test_two_devices(gconstpointer data) {
  const char *const *inputs = write_inputs();
  g_autoptr(GPtrArray) devices = open_first();
  export_to("alone", inputs, devices, 1, NULL, NULL);

  g_ptr_array_add(devices, esp_device_open(NULL, NULL));
  behaviour = GPOINTER_TO_INT(data);
  second_began = all_reported = FALSE;
  second_context = esp_device_get_context(devices->pdata[1]);
  guint counts[2] = {0};
  export_to("both", inputs, devices, 0, count_by_device, counts);
  second_context = NULL;

  esp_assert_same_folder(esp_test_path("both"), esp_test_path("alone"));
  if (behaviour == FIRST_STALLS)
    g_assert_cmpuint(counts[1], ==, IMAGES);
  else if (behaviour == SECOND_STALLS)
    g_assert_cmpuint(counts[0], ==, IMAGES);
}

/* While an input is being reported, only the next may be under way. */
static void assert_no_lead(const EspExportProgress *progress, gpointer user_data) {
  g_usleep(10000);
  g_autofree char *name = g_strdup_printf("out/%u", progress->done + 1);
  g_assert_false(g_file_test(esp_test_path(name), G_FILE_TEST_EXISTS));
}

static void test_large_images_go_alone(void) {
  g_autoptr(GPtrArray) devices = open_first();
  export_to("out", write_inputs(), devices, 1000, assert_no_lead, NULL);
}

/* The last inputs are written although nobody has collected the first. */
static void await_last(const EspExportProgress *progress, gpointer path) {
  while (!g_file_test(path, G_FILE_TEST_EXISTS))
    g_usleep(1000);
}

static void test_small_images_run_ahead(void) {
  g_autoptr(GPtrArray) devices = open_first();
  const char *last = esp_test_path("out/23/result.png");
  export_to("out", write_inputs(), devices, 0, await_last, (gpointer)last);
  g_assert_true(g_file_test(esp_test_path("out/objects.csv"), G_FILE_TEST_EXISTS));
}

static void test_slow_device_yields(void) {
  EspPace paces[] = {{.idle = TRUE, 2, 1e-9}, {.idle = TRUE, 2, 1e-7}};
  g_assert_true(esp_pace_should_take(paces, 2, 0, (EspBacklog){1}));
  g_assert_false(esp_pace_should_take(paces, 2, 1, (EspBacklog){1}));
  g_assert_true(esp_pace_should_take(paces, 2, 1, (EspBacklog){2}));
  paces[0].idle = FALSE;
  g_assert_true(esp_pace_should_take(paces, 2, 1, (EspBacklog){1}));
  g_assert_cmpfloat_with_epsilon(esp_pace_get_patience(&paces[0], &paces[1], 100000000), 0.2, 1e-9);
}

static void test_lesser_device_helps_long_jobs(void) {
  const EspPace paces[] = {{.samples = 2, 1e-9}, {.lesser = TRUE, .idle = TRUE}};
  g_assert_true(esp_pace_should_take(paces, 2, 1, (EspBacklog){3, 0, 60}));
  g_assert_false(esp_pace_should_take(paces, 2, 1, (EspBacklog){3, 0, 5}));
  g_assert_false(esp_pace_should_take(paces, 2, 1, (EspBacklog){3, 1, 60}));
  g_assert_false(esp_pace_should_take(paces, 2, 1, (EspBacklog){1, 0, 60}));
  g_assert_true(isinf(esp_pace_get_patience(&paces[1], &paces[0], 1)));
}

static gboolean note_thread(guint index, gpointer threads) {
  ((GThread **)threads)[index] = g_thread_self();
  g_usleep(10000);
  return TRUE;
}

/* The codecs share out their tiles inside an export's readers and writers. */
static void test_one_granted_processor(void) {
  cpu_set_t all;
  cpu_set_t one = {0};
  CPU_SET(sched_getcpu(), &one);
  g_assert_cmpint(sched_getaffinity(0, sizeof all, &all), ==, 0);
  g_assert_cmpint(sched_setaffinity(0, sizeof one, &one), ==, 0);
  GThread *threads[2] = {0};
  g_assert_true(esp_share_out(note_thread, G_N_ELEMENTS(threads), threads));
  g_assert_true(threads[0] == threads[1]);
  g_assert_cmpint(sched_setaffinity(0, sizeof all, &all), ==, 0);
}

int main(int argc, char **argv) {
  esp_test_init(&argc, &argv);
  g_test_add_data_func("/flow/two-devices", GINT_TO_POINTER(SECOND_WORKS), test_two_devices);
  g_test_add_data_func("/flow/stalled-first", GINT_TO_POINTER(FIRST_STALLS), test_two_devices);
  g_test_add_data_func("/flow/stalled-second", GINT_TO_POINTER(SECOND_STALLS), test_two_devices);
  g_test_add_data_func("/flow/failing-device", GINT_TO_POINTER(SECOND_FAILS), test_two_devices);
  g_test_add_func("/flow/large-images-go-alone", test_large_images_go_alone);
  g_test_add_func("/flow/small-images-run-ahead", test_small_images_run_ahead);
  g_test_add_func("/flow/slow-device-yields", test_slow_device_yields);
  g_test_add_func("/flow/lesser-device-helps-long-jobs", test_lesser_device_helps_long_jobs);
  g_test_add_func("/flow/one-granted-processor", test_one_granted_processor);
  return g_test_run();
}
