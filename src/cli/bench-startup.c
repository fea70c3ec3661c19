/* Start-up and compilation. Drivers load once in a process and keep caches of their own, so these
 * are timed in two new processes that share a new cache folder: the first cold, the second not. */
#include <glib/gi18n.h>
#include <glib/gstdio.h>

#include "cli/bench.h"
#include "graph/chain.h"
#include "graph/evaluate.h"
#include "ops/catalog.h"

#define CHAIN "gaussian | sobel | threshold-mean"

enum {
  DRIVERS,
  DEVICE,
  KERNELS,
  PHASES
};

static gboolean run_chain(EspRunner *runner, GError **error) {
  g_autoptr(EspGraph) graph = esp_chain_parse(CHAIN, esp_operators(), error);
  g_autoptr(EspImage) image = esp_bench_noise((EspBenchSize){16, 16}, 1);
  g_autoptr(GPtrArray) results =
      graph != NULL ? esp_evaluate_graph(runner, graph, image, NULL, error) : NULL;
  return results != NULL;
}

static void print_phase(EspTiming *start) {
  const EspTiming timing = esp_timing_since(*start);
  g_print("%.0f %.0f\n", timing.wall * 1e6, timing.processor * 1e6);
  *start = esp_timing_now();
}

gboolean esp_bench_start_afresh(const char *choice, GError **error) {
  EspTiming start = esp_timing_now();
  g_autoptr(GPtrArray) devices = esp_device_list(error);
  if (devices == NULL)
    return FALSE;
  print_phase(&start);
  g_autoptr(EspDevice) device = esp_device_open(choice, error);
  g_autoptr(EspRunner) runner = device != NULL ? esp_runner_new(device, error) : NULL;
  if (runner == NULL)
    return FALSE;
  print_phase(&start);
  if (!run_chain(runner, error))
    return FALSE;
  print_phase(&start);
  return TRUE;
}

static gboolean time_process(const EspBench *bench, const char *cache, EspTiming phases[PHASES],
                             GError **error) {
  static const char *const variables[] = {"XDG_CACHE_HOME", "POCL_CACHE_DIR", "CUDA_CACHE_PATH"};
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE);
  for (gsize i = 0; i < G_N_ELEMENTS(variables); i++)
    g_subprocess_launcher_setenv(launcher, variables[i], cache, TRUE);
  g_autofree char *program = g_file_read_link("/proc/self/exe", error);
  g_autofree char *device = g_strdup_printf(
      "--device=%u", esp_device_get_info(esp_runner_get_device(bench->runner))->index);
  g_autoptr(GSubprocess) process =
      program != NULL
          ? g_subprocess_launcher_spawn(launcher, error, program, "bench", "--afresh", device, NULL)
          : NULL;
  g_autofree char *output = NULL;
  if (process == NULL ||
      !g_subprocess_communicate_utf8(process, NULL, NULL, &output, NULL, error) ||
      !g_subprocess_wait_check(process, NULL, error))
    return FALSE;
  char *next = output;
  for (guint i = 0; i < PHASES; i++) {
    phases[i].wall = g_ascii_strtod(next, &next) / 1e6;
    phases[i].processor = g_ascii_strtod(next, &next) / 1e6;
  }
  return TRUE;
}

static void remove_tree(const char *path) {
  g_autoptr(GDir) folder =
      g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(path, 0, NULL);
  for (const char *name; folder != NULL && (name = g_dir_read_name(folder)) != NULL;) {
    g_autofree char *child = g_build_filename(path, name, NULL);
    remove_tree(child);
  }
  g_remove(path);
}

static void report(const EspBench *bench, const char *name, EspTiming timing, const char *remark) {
  esp_bench_report_timing(bench, "startup", name, timing, remark);
  if (bench->json != NULL)
    esp_json_end(bench->json);
}

gboolean esp_bench_startup(const EspBench *bench, GError **error) {
  g_autofree char *cache = g_dir_make_tmp("espalier-bench-XXXXXX", error);
  if (cache == NULL)
    return FALSE;
  EspTiming cold[PHASES];
  EspTiming warm[PHASES];
  const gboolean ok =
      time_process(bench, cache, cold, error) && time_process(bench, cache, warm, error);
  remove_tree(cache);
  if (!ok)
    return FALSE;
  report(bench, "drivers", warm[DRIVERS], _("to load them and list the devices"));
  report(bench, "device", warm[DEVICE], _("to make a context, a queue and a pool"));
  report(bench, "compilation, cold", cold[KERNELS], CHAIN);
  report(bench, "compilation, cached", warm[KERNELS], CHAIN);
  return TRUE;
}
