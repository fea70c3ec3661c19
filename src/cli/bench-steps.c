/* Benchmarks of single operators and transfers. Each time runs from the call to its completion. */
#include <glib/gi18n.h>

#include "cli/bench.h"
#include "evolve/primitives.h"
#include "graph/chain.h"
#include "graph/lower.h"
#include "ops/catalog.h"
#include "random.h"

#define FEWEST_SAMPLES 9
#define MOST_SAMPLES 500
#define SECONDS_EACH 0.2
#define FLOW_WIDTH 3072
#define FLOW_HEIGHT 8192
#define FLOW_PLANES 12 /* room for the image and all results, so that nothing is uploaded again */

typedef enum {
  COMPUTE,  /* a step whose uploads are on the device */
  DOWNLOAD, /* a step that is there */
  UPLOAD,
} Action;

static EspStack *stack_of_noise(guint width, guint height, guint channels) {
  g_autoptr(EspImage) image = esp_image_new(width, height, channels);
  EspRandom random = {0};
  for (gsize i = 0; i < esp_image_area(image) * channels; i++)
    image->pixels[i] = (float)esp_random_below(&random, 256) / 255;
  EspStack *stack = esp_stack_new();
  esp_stack_append(stack, image);
  return stack;
}

/* The median. The first call builds kernels and uploads, and does not count. */
static gboolean measure(const EspBench *bench, const EspStep *const *steps, guint count,
                        Action action, double *seconds, GError **error) {
  g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(double));
  g_autofree float *pixels = action == DOWNLOAD ? g_new(float, esp_step_words(steps[0])) : NULL;
  g_autoptr(GTimer) timer = g_timer_new();
  double total = 0;
  for (guint i = 0; i <= FEWEST_SAMPLES || (i < MOST_SAMPLES && total < SECONDS_EACH); i++) {
    esp_runner_forget(bench->runner, action == UPLOAD);
    if (action == DOWNLOAD && !esp_runner_compute(bench->runner, steps, count, NULL, error))
      return FALSE;
    g_timer_start(timer);
    if (action == DOWNLOAD
            ? !esp_runner_fetch(bench->runner, steps, 1, (void *[]){pixels}, NULL, error)
            : !esp_runner_compute(bench->runner, steps, count, NULL, error))
      return FALSE;
    const double elapsed = g_timer_elapsed(timer, NULL);
    if (i > 0) {
      g_array_append_val(samples, elapsed);
      total += elapsed;
    }
  }
  *seconds = esp_bench_median(samples);
  return TRUE;
}

static gboolean time_steps(const EspBench *bench, const char *benchmark, const char *name,
                           const EspStep *const *steps, guint count, Action action,
                           GError **error) {
  double seconds = 0;
  if (!measure(bench, steps, count, action, &seconds, error))
    return FALSE;
  const EspFrame frame = steps[0]->shape->frames[0];
  const double rate = (double)frame.width * frame.height / seconds;
  g_autofree char *remark =
      g_strdup_printf(_("%8.2f Gpx/s at %u×%u"), rate / 1e9, frame.width, frame.height);
  esp_bench_report(bench, benchmark, name, seconds, remark);
  if (bench->json != NULL) {
    esp_json_add_count(bench->json, "width", frame.width);
    esp_json_add_count(bench->json, "height", frame.height);
    esp_json_add_number(bench->json, "pixels_per_second", rate);
    esp_json_end(bench->json);
  }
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

gboolean esp_bench_transfers(const EspBench *bench, GError **error) {
  g_autoptr(EspStack) stack = stack_of_noise(bench->width, bench->height, 1);
  g_autoptr(EspStack) pixel = stack_of_noise(1, 1, 1);
  g_autoptr(EspPlan) plan = esp_plan_new();
  const EspStep *upload = esp_plan_upload(plan, stack, 0);
  return time_step(bench, "transfers", "upload", upload, UPLOAD, error) &&
         time_step(bench, "transfers", "download", upload, DOWNLOAD, error) &&
         time_step(bench, "transfers", "launch", lower_primitive(plan, pixel, 0), COMPUTE, error);
}

gboolean esp_bench_primitives(const EspBench *bench, GError **error) {
  g_autoptr(EspStack) stack = stack_of_noise(bench->width, bench->height, 2);
  g_autoptr(EspPlan) plan = esp_plan_new();
  for (guint i = 0; i < ESP_PRIMITIVES; i++) {
    g_autofree char *name = esp_primitive_to_text(i);
    if (!time_step(bench, "primitives", name, lower_primitive(plan, stack, i), COMPUTE, error))
      return FALSE;
  }
  return TRUE;
}

gboolean esp_bench_flow(const EspBench *bench, GError **error) {
  g_autoptr(EspStack) stack = stack_of_noise(bench->sized ? bench->width : FLOW_WIDTH,
                                             bench->sized ? bench->height : FLOW_HEIGHT, 3);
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
