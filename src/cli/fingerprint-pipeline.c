#include <glib/gi18n.h>

#include "cli/command.h"
#include "fingerprint/pipeline.h"
#include "graph/project.h"

static char *path;

static gboolean run(const EspInvocation *invocation, GError **error) {
  if (path == NULL)
    return esp_cli_wrong_call(error, _("Name a file for the pipeline with -o"));
  g_autoptr(EspGraph) graph = esp_print_pipeline_new();
  if (!esp_cli_check_output(path, ESP_WRITES_PIPELINE, NULL, error) ||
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

const EspCommand esp_command_fingerprint_pipeline = {
    .name = "fingerprint pipeline",
    .usage = N_("-o FILE.espalier"),
    .summary = N_("Write the pipeline that finds minutiae, to change it"),
    .details = N_("Example:\n"
                  "  espalier-cli fingerprint pipeline -o mine.espalier\n"
                  "  espalier-cli fingerprint evaluate prints --pipeline mine.espalier\n"),
    .options = (const GOptionEntry[]){{"output", 'o', 0, G_OPTION_ARG_FILENAME, &path,
                                       N_("Write the pipeline to this file"), N_("FILE.espalier")},
                                      G_OPTION_ENTRY_NULL},
    .run = run,
};
