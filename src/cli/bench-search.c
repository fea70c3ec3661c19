/* Benchmarks of whole searches, from images in the host's memory to the finished graph. */
#include <glib/gi18n.h>
#include <sys/resource.h>

#include "cli/bench.h"
#include "cli/progress.h"
#include "evolve/evolve.h"
#include "graph/project.h"

static void on_progress(const EspEvolveState *state, gpointer user_data) {
  esp_progress_show(state->fraction, state->seconds_left, "%s", (const char *)user_data);
}

/* The process's, so far. A CPU device's memory is part of it. */
static guint64 peak_memory(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_SELF, &usage);
  return (guint64)usage.ru_maxrss * 1024;
}

static void report(const EspBench *bench, const char *name, EspTiming timing,
                   const EspEvolveState *state) {
  g_autofree char *text = esp_project_to_text(&(EspProject){.graph = state->best}, NULL);
  g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
  g_autofree char *memory = g_format_size_full(peak_memory(), G_FORMAT_SIZE_IEC_UNITS);
  g_autofree char *remark = g_strdup_printf(_("held-out Dice %.3f, peak memory %s, file %.12s"),
                                            state->validation, memory, digest);
  esp_bench_report_timing(bench, name, name, timing, remark);
  if (bench->json == NULL)
    return;
  esp_json_add_count(bench->json, "evaluations", state->evaluations);
  esp_json_add_count(bench->json, "image_runs", state->image_runs);
  esp_json_add_count(bench->json, "operators", esp_graph_count_operators(state->best));
  esp_json_add_number(bench->json, "validation", state->validation);
  esp_json_add_count(bench->json, "peak_memory", peak_memory());
  esp_json_add_text(bench->json, "sha256", digest);
  esp_json_end(bench->json);
}

static gboolean time_search(const EspBench *bench, const char *name, EspPreset preset,
                            GError **error) {
  /* A short search first builds the kernels: its 200 or so random programs use every operator. */
  const EspEvolveOptions warm_up = {preset, bench->seed, .stages = 8, .generations = 1};
  g_autoptr(EspEvolveState) state = esp_evolve(bench->runner, bench->dataset, &warm_up, on_progress,
                                               _("Building kernels"), NULL, error);
  g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(double));
  const EspTiming start = esp_timing_now();
  for (guint i = 0; state != NULL && i < bench->repeats; i++) {
    esp_evolve_state_free(state);
    esp_runner_forget(bench->runner, TRUE);
    state = esp_evolve(bench->runner, bench->dataset, &(EspEvolveOptions){preset, bench->seed},
                       on_progress, _("Searching"), NULL, error);
    if (state != NULL)
      g_array_append_val(samples, state->seconds);
  }
  if (state != NULL)
    report(
        bench, name,
        (EspTiming){esp_bench_median(samples), esp_timing_since(start).processor / bench->repeats},
        state);
  return state != NULL;
}

gboolean esp_bench_classic(const EspBench *bench, GError **error) {
  return time_search(bench, "classic", ESP_PRESET_CLASSIC, error);
}

gboolean esp_bench_staged(const EspBench *bench, GError **error) {
  return time_search(bench, "staged", ESP_PRESET_STAGED, error);
}
