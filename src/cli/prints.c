#include "cli/prints.h"

#include <glib/gi18n.h>

#include "cli/pipelines.h"
#include "cli/progress.h"
#include "errors.h"
#include "fingerprint/extract.h"
#include "fingerprint/match.h"
#include "fingerprint/pipeline.h"
#include "fingerprint/scan.h"
#include "text.h"

gboolean esp_print_job_init(EspPrintJob *job, const EspPrintOptions *given, GError **error) {
  float dpi = 0;
  if (given->dpi != NULL &&
      (!esp_text_to_float(given->dpi, &dpi) || dpi < ESP_LOWEST_DPI || dpi > ESP_HIGHEST_DPI))
    return esp_cli_wrong_call(error, _("--dpi takes a number from %u to %u, not “%s”"),
                              ESP_LOWEST_DPI, ESP_HIGHEST_DPI, given->dpi);
  job->dpi = dpi;
  job->threshold = ESP_MATCH_THRESHOLD;
  if (given->threshold != NULL &&
      (!esp_text_to_float(given->threshold, &job->threshold) || job->threshold <= 0))
    return esp_cli_wrong_call(error, _("--threshold takes a score above 0, not “%s”"),
                              given->threshold);
  job->pipeline =
      given->pipeline != NULL
          ? esp_cli_load_pipeline(given->pipeline, esp_print_pipeline_find_minutiae, error)
          : esp_print_pipeline_new();
  return job->pipeline != NULL;
}

void esp_print_job_clear(EspPrintJob *job) {
  g_clear_pointer(&job->pipeline, esp_graph_free);
  g_clear_pointer(&job->runner, esp_runner_free);
}

EspCollection *esp_print_job_load(const EspPrintJob *job, const char *const *files,
                                  GError **error) {
  g_autoptr(GTimer) timer = g_timer_new();
  const EspLoading loading = {esp_cli_catch_interrupt(), esp_cli_show_loading, timer};
  EspCollection *collection =
      esp_collection_load(job->runner, job->pipeline, files, job->dpi, &loading, error);
  if (collection == NULL)
    return NULL;
  esp_progress_say_all(collection->unreadable);
  for (guint i = 0; i < collection->paths->len; i++) {
    if (collection->templates->pdata[i] != NULL)
      continue;
    g_autofree char *message = esp_extract_describe_failure(collection->paths->pdata[i]);
    esp_progress_say("%s", message);
  }
  return collection;
}

EspTemplate *esp_print_job_load_one(const EspPrintJob *job, const char *path, GError **error) {
  g_autoptr(EspCollection) one = esp_collection_load(
      job->runner, job->pipeline, (const char *[]){path, NULL}, job->dpi, &(EspLoading){0}, error);
  if (one == NULL)
    return NULL;
  if (one->paths->len > 0 && one->templates->pdata[0] != NULL)
    return esp_template_ref(one->templates->pdata[0]);
  g_autofree char *failure = esp_extract_describe_failure(path);
  g_set_error_literal(error, ESP_ERROR, ESP_ERROR_DATA,
                      one->paths->len > 0 ? failure : one->unreadable->pdata[0]);
  return NULL;
}

void esp_cli_add_failures(EspJson *json, const EspCollection *collection) {
  esp_json_begin_list(json, "no_print");
  for (guint i = 0; i < collection->paths->len; i++)
    if (collection->templates->pdata[i] == NULL)
      esp_json_add_path(json, NULL, collection->paths->pdata[i]);
  esp_json_end(json);
  esp_json_add_texts(json, "unreadable", collection->unreadable);
}
