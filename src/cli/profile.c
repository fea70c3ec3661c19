#include "cli/profile.h"

#include <math.h>

#include "cli/progress.h"
#include "graph/profile.h"

gboolean esp_cli_profiling;

static EspProfiler *profiler;
static EspProfile *profile;

void esp_cli_begin_profile(void) {
  if (esp_cli_profiling && profiler == NULL)
    profiler = esp_profiler_start(TRUE);
}

void esp_cli_end_profile(EspDevice *device) {
  if (profiler == NULL)
    return;
  profile = esp_profiler_finish(g_steal_pointer(&profiler), device);
  g_autofree char *text = esp_profile_to_text(profile);
  esp_progress_end();
  g_printerr("%s", text);
}

static void add_figures(EspJson *json, const EspProfileRow *row) {
  for (EspMeasure measure = 0; measure < ESP_MEASURES; measure++) {
    const double figure = row->figures[measure];
    if (isfinite(figure) && figure == round(figure))
      esp_json_add_count(json, esp_measures[measure].id, (guint64)figure);
    else
      esp_json_add_number(json, esp_measures[measure].id, figure);
  }
}

/* Those of `rows` that are nodes, or else those that are kernels. */
static void add_rows(EspJson *json, const GPtrArray *rows, gboolean nodes) {
  esp_json_begin_list(json, nodes ? "nodes" : "kernels");
  for (guint i = 0; i < rows->len; i++) {
    const EspProfileRow *row = rows->pdata[i];
    if ((row->op != NULL) != nodes)
      continue;
    esp_json_begin_object(json, NULL);
    esp_json_add_text(json, nodes ? "node" : "kernel", row->name);
    if (nodes)
      esp_json_add_text(json, "operator", row->op);
    add_figures(json, row);
    if (nodes)
      add_rows(json, row->kernels, FALSE);
    esp_json_end(json);
  }
  esp_json_end(json);
}

void esp_cli_add_profile(EspJson *json) {
  if (profile == NULL)
    return;
  esp_json_begin_object(json, "profile");
  esp_json_add_number(json, "copy_bandwidth", profile->bandwidth);
  esp_json_add_number(json, "host_seconds", profile->host_seconds);
  esp_json_add_number(json, "serial_share", profile->serial_share);
  esp_json_begin_object(json, "total");
  add_figures(json, profile->total);
  esp_json_end(json);
  add_rows(json, profile->rows, TRUE);
  add_rows(json, profile->rows, FALSE);
  esp_json_begin_object(json, "basis");
  for (EspMeasure measure = 0; measure < ESP_MEASURES; measure++)
    esp_json_add_text(json, esp_measures[measure].id,
                      esp_measures[measure].estimated ? "estimated" : "measured");
  esp_json_end(json);
  esp_json_end(json);
}
