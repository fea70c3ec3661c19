/* A whole pipeline, from an image in memory to its results in the host's memory. */
#include "cli/bench.h"
#include "cli/pipelines.h"
#include "graph/chain.h"
#include "graph/evaluate.h"
#include "image/io.h"
#include "ops/catalog.h"

#define CHAIN "luma | gaussian 2 | sobel | gamma | threshold 0.2"

typedef struct {
  EspRunner *runner;
  const EspGraph *graph;
  EspImage *image;
  gboolean upload;
  EspRunnerCounts before; /* the last run */
} Trial;

static gboolean forget(gpointer data, GError **error) {
  Trial *trial = data;
  esp_runner_forget(trial->runner, trial->upload);
  trial->before = esp_runner_get_counts(trial->runner);
  return TRUE;
}

static gboolean evaluate(gpointer data, GError **error) {
  const Trial *trial = data;
  g_autoptr(GPtrArray) results =
      esp_evaluate_graph(trial->runner, trial->graph, trial->image, NULL, error);
  return results != NULL;
}

static gboolean time_pipeline(const EspBench *bench, const EspGraph *graph, EspImage *image,
                              gboolean upload, GError **error) {
  Trial trial = {bench->runner, graph, image, upload};
  EspTiming timing;
  if (!esp_bench_measure(forget, evaluate, &trial, &timing, error))
    return FALSE;
  const EspRunnerCounts counts = esp_runner_get_counts(bench->runner);
  esp_bench_report_rate(bench, "pipeline", upload ? "with the upload" : "on the device", timing,
                        (EspBenchSize){image->width, image->height});
  if (bench->json != NULL) {
    esp_json_add_count(bench->json, "operators", esp_graph_count_operators(graph));
    esp_json_add_count(bench->json, "launches", counts.launches - trial.before.launches);
    esp_json_add_count(bench->json, "uploads", counts.uploads - trial.before.uploads);
    esp_json_end(bench->json);
  }
  return TRUE;
}

gboolean esp_bench_pipeline(const EspBench *bench, GError **error) {
  g_autoptr(EspGraph) graph = bench->pipeline != NULL
                                  ? esp_cli_load_pipeline(bench->pipeline, NULL, error)
                                  : esp_chain_parse(CHAIN, esp_operators(), error);
  if (graph == NULL)
    return FALSE;
  g_autoptr(EspImage) image = bench->picture != NULL
                                  ? esp_image_load(bench->picture, error)
                                  : esp_bench_noise((EspBenchSize){bench->width, bench->height}, 3);
  return image != NULL && time_pipeline(bench, graph, image, TRUE, error) &&
         time_pipeline(bench, graph, image, FALSE, error);
}
