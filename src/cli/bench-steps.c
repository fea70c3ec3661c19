/* Benchmarks of single operators and transfers. Each time runs from the call to its completion. */
#include <glib/gi18n.h>

#include "cli/bench.h"
#include "evolve/primitives.h"
#include "graph/chain.h"
#include "graph/lower.h"
#include "image/io.h"
#include "ops/catalog.h"
#include "random.h"

#define FLOW_SIZE ((EspBenchSize){3072, 8192})
#define FLOW_PLANES 12 /* room for the image and all results, so that nothing is uploaded again */
#define BANDWIDTH_SIZE ((EspBenchSize){8192, 8192}) /* 256 MiB a plane */
#define BANDWIDTH_PLANES 5 /* two inputs, two results, and the small ones */
#define QUEUED 100

static const EspBenchSize classic_sizes[] = {
    {160, 120}, {320, 240}, {640, 480}, {1280, 960}, {2560, 1920}};

typedef enum {
  COMPUTE,  /* a step whose uploads are on the device */
  DOWNLOAD, /* a step that is there */
  UPLOAD,
} Action;

typedef struct {
  EspRunner *runner;
  const EspStep *const *steps;
  guint count;
  Action action;
  float *pixels;    /* for a download */
  guint64 launches; /* of the last call */
} Trial;

EspImage *esp_bench_noise(EspBenchSize size, guint channels) {
  EspImage *image = esp_image_new(size.width, size.height, channels);
  EspRandom random = {0};
  for (gsize i = 0; i < esp_image_area(image) * channels; i++)
    image->pixels[i] = (float)esp_random_below(&random, 256) / 255;
  return image;
}

static EspStack *stack_of(EspImage *image) {
  EspStack *stack = esp_stack_new();
  esp_stack_append(stack, image);
  return stack;
}

static EspStack *stack_of_noise(EspBenchSize size, guint channels) {
  g_autoptr(EspImage) image = esp_bench_noise(size, channels);
  return stack_of(image);
}

static EspBenchSize choose_size(const EspBench *bench, EspBenchSize usual) {
  return bench->sized ? (EspBenchSize){bench->width, bench->height} : usual;
}

static gboolean prepare(gpointer data, GError **error) {
  const Trial *trial = data;
  esp_runner_forget(trial->runner, trial->action == UPLOAD);
  return trial->action != DOWNLOAD ||
         esp_runner_compute(trial->runner, trial->steps, trial->count, NULL, error);
}

static gboolean act(gpointer data, GError **error) {
  Trial *trial = data;
  const guint64 before = esp_runner_get_counts(trial->runner).launches;
  const gboolean ok =
      trial->action == DOWNLOAD
          ? esp_runner_fetch(trial->runner, trial->steps, 1, (void *[]){trial->pixels}, NULL, error)
          : esp_runner_compute(trial->runner, trial->steps, trial->count, NULL, error);
  trial->launches = esp_runner_get_counts(trial->runner).launches - before;
  return ok;
}

static void report_rate(const EspBench *bench, const char *benchmark, const char *name,
                        EspTiming timing, EspBenchSize size) {
  esp_bench_report_rate(bench, benchmark, name, timing, size);
  if (bench->json != NULL)
    esp_json_end(bench->json);
}

static gboolean time_steps(const EspBench *bench, const char *benchmark, const char *name,
                           const EspStep *const *steps, guint count, Action action,
                           GError **error) {
  g_autofree float *pixels = action == DOWNLOAD ? g_new(float, esp_step_words(steps[0])) : NULL;
  EspTiming timing;
  if (!esp_bench_measure(prepare, act, &(Trial){bench->runner, steps, count, action, pixels},
                         &timing, error))
    return FALSE;
  const EspFrame frame = steps[0]->shape->frames[0];
  report_rate(bench, benchmark, name, timing, (EspBenchSize){frame.width, frame.height});
  return TRUE;
}

static gboolean time_step(const EspBench *bench, const char *benchmark, const char *name,
                          const EspStep *step, Action action, GError **error) {
  return time_steps(bench, benchmark, name, &step, 1, action, error);
}

/* On the stack's first channel, and its last as any second input. */
static const EspStep *lower_primitive(EspPlan *plan, const EspStack *stack, guint index) {
  const EspStep *sources[] = {esp_plan_upload(plan, stack, 0),
                              esp_plan_upload(plan, stack, stack->channels - 1)};
  EspInstruction instruction = esp_primitive_instruction(index);
  for (guint i = 0; i < esp_operator_count_inputs(instruction.op); i++)
    instruction.operands[i] = ESP_SOURCE(i);
  EspProgram program = {0};
  program.result = esp_program_append(&program, instruction);
  return esp_program_lower(&program, plan, sources);
}

/* One launch among many that each need the last one's result, with one wait for them all. */
static gboolean time_queueing(const EspBench *bench, EspPlan *plan, const EspStack *pixel,
                              GError **error) {
  EspInstruction instruction = esp_instruction_new(esp_operator("high-pass"));
  instruction.operands[0] = ESP_SOURCE(0);
  EspProgram program = {0};
  program.result = esp_program_append(&program, instruction);
  const EspStep *step = esp_plan_upload(plan, pixel, 0);
  for (guint i = 0; i < QUEUED; i++)
    step = esp_program_lower(&program, plan, &step);
  Trial trial = {bench->runner, &step, 1, COMPUTE};
  EspTiming timing;
  if (!esp_bench_measure(prepare, act, &trial, &timing, error))
    return FALSE;
  const double launches = (double)trial.launches;
  report_rate(bench, "transfers", "queueing",
              (EspTiming){timing.wall / launches, timing.processor / launches},
              (EspBenchSize){1, 1});
  return TRUE;
}

static gboolean time_transfers(const EspBench *bench, EspBenchSize size, GError **error) {
  g_autoptr(EspStack) stack = stack_of_noise(size, 1);
  g_autoptr(EspPlan) plan = esp_plan_new();
  const EspStep *upload = esp_plan_upload(plan, stack, 0);
  const gsize bytes = (gsize)size.width * size.height * sizeof(float);
  EspTiming allocation;
  EspTiming copy;
  if (!time_step(bench, "transfers", "upload", upload, UPLOAD, error) ||
      !time_step(bench, "transfers", "download", upload, DOWNLOAD, error) ||
      !esp_bench_time_allocation(esp_runner_get_device(bench->runner), bytes, &allocation, error) ||
      !esp_bench_time_copy(esp_runner_get_device(bench->runner), bytes, &copy, error))
    return FALSE;
  report_rate(bench, "transfers", "allocation", allocation, size);
  report_rate(bench, "transfers", "copy", copy, size);
  return TRUE;
}

static gboolean for_each_size(const EspBench *bench,
                              gboolean (*time_size)(const EspBench *, EspBenchSize, GError **),
                              GError **error) {
  for (gsize i = 0; i < (bench->sized ? 1 : G_N_ELEMENTS(classic_sizes)); i++)
    if (!time_size(bench, choose_size(bench, classic_sizes[i]), error))
      return FALSE;
  return TRUE;
}

gboolean esp_bench_transfers(const EspBench *bench, GError **error) {
  g_autoptr(EspStack) pixel = stack_of_noise((EspBenchSize){1, 1}, 1);
  g_autoptr(EspPlan) plan = esp_plan_new();
  return for_each_size(bench, time_transfers, error) &&
         time_step(bench, "transfers", "launch", lower_primitive(plan, pixel, 0), COMPUTE, error) &&
         time_queueing(bench, plan, pixel, error);
}

static gboolean time_primitives_on(const EspBench *bench, EspImage *image, GError **error) {
  g_autoptr(EspStack) stack = stack_of(image);
  g_autoptr(EspPlan) plan = esp_plan_new();
  for (guint i = 0; i < ESP_PRIMITIVES; i++) {
    g_autofree char *name = esp_primitive_to_text(i);
    if (!time_step(bench, "primitives", name, lower_primitive(plan, stack, i), COMPUTE, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean time_primitives(const EspBench *bench, EspBenchSize size, GError **error) {
  g_autoptr(EspImage) image = esp_bench_noise(size, 2);
  return time_primitives_on(bench, image, error);
}

gboolean esp_bench_primitives(const EspBench *bench, GError **error) {
  if (bench->picture == NULL)
    return for_each_size(bench, time_primitives, error);
  g_autoptr(EspImage) image = esp_image_load(bench->picture, error);
  return image != NULL && time_primitives_on(bench, image, error);
}

/* The planes of pixels that `step` and all before it read and write, each once for each step. */
static guint count_planes(const EspStep *step, GHashTable *seen) {
  if (step == NULL || step->kernel == NULL || !g_hash_table_add(seen, (gpointer)&step->hash))
    return 0;
  guint planes = esp_step_has_pixels(step) ? 1 : 0;
  for (guint i = 0; i < ESP_STEP_SOURCES; i++) {
    const EspStep *source = esp_step_source(step, i);
    planes += (source != NULL && esp_step_has_pixels(source) ? 1 : 0) + count_planes(source, seen);
  }
  return planes;
}

/* What a row of `bandwidth` says. The least is what one pass would move, if one could do it all. */
typedef struct {
  EspTiming timing;
  guint planes;
  guint least_planes;
} Traffic;

static gboolean time_traffic(EspRunner *runner, const EspStack *stack, guint index,
                             Traffic *traffic, GError **error) {
  g_autoptr(EspPlan) plan = esp_plan_new();
  g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
  const EspStep *step = lower_primitive(plan, stack, index);
  traffic->planes = count_planes(step, seen);
  traffic->least_planes = esp_operator_count_inputs(esp_primitive_instruction(index).op) +
                          (esp_step_has_pixels(step) ? 1 : 0);
  return esp_bench_measure(prepare, act, &(Trial){runner, &step, 1, COMPUTE}, &traffic->timing,
                           error);
}

static void report_traffic(const EspBench *bench, const char *name, EspBenchSize size,
                           Traffic traffic, double copy_seconds) {
  const guint64 plane = (guint64)size.width * size.height * sizeof(float);
  const double rate = (double)(traffic.planes * plane) / traffic.timing.wall;
  const double plane_share = copy_seconds / 2 / traffic.timing.wall;
  g_autofree char *remark =
      g_strdup_printf(_("%7.1f GB/s, %3.0f%% of a copy's; %3.0f%% as one pass"), rate / 1e9,
                      100 * plane_share * traffic.planes, 100 * plane_share * traffic.least_planes);
  esp_bench_report_timing(bench, "bandwidth", name, traffic.timing, remark);
  if (bench->json == NULL)
    return;
  esp_json_add_count(bench->json, "width", size.width);
  esp_json_add_count(bench->json, "height", size.height);
  esp_json_add_count(bench->json, "bytes", traffic.planes * plane);
  esp_json_add_number(bench->json, "bytes_per_second", rate);
  esp_json_add_number(bench->json, "share", plane_share * traffic.planes);
  esp_json_add_number(bench->json, "one_pass_share", plane_share * traffic.least_planes);
  esp_json_end(bench->json);
}

/* A runner keeps at most half of the largest buffer. */
static EspBenchSize fit_planes(const EspDevice *device, EspBenchSize size) {
  const guint64 row = (guint64)size.width * sizeof(float) * BANDWIDTH_PLANES;
  size.height = (guint)CLAMP(esp_device_get_info(device)->largest_buffer / 2 / row, 1, size.height);
  return size;
}

gboolean esp_bench_bandwidth(const EspBench *bench, GError **error) {
  EspDevice *device = esp_runner_get_device(bench->runner);
  const EspBenchSize size = choose_size(bench, fit_planes(device, BANDWIDTH_SIZE));
  Traffic copy = {.planes = 2, .least_planes = 2};
  if (!esp_bench_time_copy(device, (gsize)size.width * size.height * sizeof(float), &copy.timing,
                           error))
    return FALSE;
  g_autoptr(EspRunner) runner = esp_runner_new(device, error);
  if (runner == NULL)
    return FALSE;
  g_autoptr(EspStack) stack = stack_of_noise(size, 2);
  esp_runner_set_budget(runner, BANDWIDTH_PLANES * stack->shape.words * sizeof(float));
  Traffic traffic[ESP_PRIMITIVES];
  for (guint i = 0; i < ESP_PRIMITIVES; i++)
    if (!time_traffic(runner, stack, i, &traffic[i], error))
      return FALSE;

  /* The first primitive, `negative`, is as plain as a copy, and may beat the driver's. */
  const double copy_seconds = MIN(copy.timing.wall, traffic[0].timing.wall);
  report_traffic(bench, "copy", size, copy, copy_seconds);
  for (guint i = 0; i < ESP_PRIMITIVES; i++) {
    g_autofree char *name = esp_primitive_to_text(i);
    report_traffic(bench, name, size, traffic[i], copy_seconds);
  }
  return TRUE;
}

gboolean esp_bench_flow(const EspBench *bench, GError **error) {
  g_autoptr(EspStack) stack = stack_of_noise(choose_size(bench, FLOW_SIZE), 3);
  g_autoptr(EspGraph) graph =
      esp_chain_parse("luma | gaussian sigma=1 size=5 | gradient | flow-field y=gradient.y",
                      esp_operators(), error);
  if (graph == NULL)
    return FALSE;
  EspNode *field = esp_graph_find(graph, "flow-field");
  g_autoptr(EspPlan) plan = esp_plan_new();
  EspSignal signals[2];
  if (!esp_lower_outlets(plan, stack, (EspOutlet[]){{field, 0}, {field, 1}}, 2, signals, error))
    return FALSE;
  g_autoptr(EspRunner) runner = esp_runner_new(esp_runner_get_device(bench->runner), error);
  if (runner == NULL)
    return FALSE;
  esp_runner_set_budget(runner, FLOW_PLANES * stack->shape.words * sizeof(float));
  EspBench own = *bench;
  own.runner = runner;
  return time_steps(&own, "flow", "four stages",
                    (const EspStep *[]){signals[0].steps[0], signals[1].steps[0]}, 2, COMPUTE,
                    error);
}
