#include <glib/gi18n.h>

#include "cli/pipelines.h"
#include "fingerprint/pipeline.h"

static char *path;

static gboolean run(const EspInvocation *invocation, GError **error) {
  if (!esp_cli_require_pipeline_output(path, error))
    return FALSE;
  g_autoptr(EspGraph) graph = esp_print_pipeline_new();
  return esp_cli_write_pipeline(invocation, graph, path, NULL, error);
}

const EspCommand esp_command_fingerprint_pipeline = {
    .name = "fingerprint pipeline",
    .usage = N_("-o FILE.espalier"),
    .summary = N_("Write the pipeline that finds minutiae, to change it"),
    .details = N_("Example:\n"
                  "  espalier-cli fingerprint pipeline -o mine.espalier\n"
                  "  espalier-cli fingerprint evaluate prints --pipeline mine.espalier\n"),
    .options = (const GOptionEntry[]){ESP_CLI_PIPELINE_OUTPUT(path), G_OPTION_ENTRY_NULL},
    .run = run,
};
