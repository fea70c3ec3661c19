#include "cli/pipelines.h"

#include <glib/gi18n.h>

#include "cli/outputs.h"
#include "graph/project.h"
#include "ops/catalog.h"

gboolean esp_cli_require_pipeline_output(const char *path, GError **error) {
  return path != NULL || esp_cli_wrong_call(error, _("Name a file for the pipeline with -o"));
}

EspGraph *esp_cli_load_pipeline(const char *path, EspNodeFinder find, GError **error) {
  g_autoptr(EspProject) project = esp_project_load(path, esp_operators(), error);
  if (project == NULL)
    return NULL;
  if (find != NULL ? find(project->graph, error) != NULL : esp_graph_check(project->graph, error))
    return esp_graph_copy(project->graph);
  g_autofree char *name = g_filename_display_name(path);
  g_prefix_error(error, _("“%s”: "), name);
  return NULL;
}

gboolean esp_cli_write_pipeline(const EspInvocation *invocation, EspGraph *graph, const char *path,
                                const char *input, GError **error) {
  if (!esp_cli_check_output(path, ESP_WRITES_PIPELINE, input, error) ||
      !esp_project_save(&(EspProject){graph}, path, error))
    return FALSE;
  if (invocation->json) {
    g_autoptr(EspJson) json = esp_json_new();
    esp_json_begin_object(json, NULL);
    esp_json_add_path(json, "file", path);
    esp_json_print(json);
  }
  return TRUE;
}
