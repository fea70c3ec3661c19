#include <glib/gi18n.h>

#include "cli/faces.h"
#include "cli/pipelines.h"

static EspFaceArguments given;
static char *output;

static const GOptionEntry options[] = {
    ESP_CLI_PIPELINE_OUTPUT(output),
    ESP_CLI_FACE_METHOD(given),
    G_OPTION_ENTRY_NULL,
};

static EspGraph *get_pipeline(const char *path, EspFaceMethod method, GError **error) {
  if (path == NULL)
    return esp_face_method_make_pipeline(method);
  g_autoptr(EspFaceModel) model = esp_face_model_load(path, error);
  return model != NULL ? esp_graph_copy(model->pipeline) : NULL;
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  const char *model = invocation->arguments[0];
  if (!esp_cli_require_pipeline_output(output, error))
    return FALSE;
  if (model != NULL && given.method != NULL)
    return esp_cli_wrong_call(error, _("A model has its own pipeline; leave out --method"));
  g_auto(EspFaceJob) job = {0};
  if (!esp_face_job_init(&job, &given, error))
    return FALSE;
  g_autoptr(EspGraph) graph = get_pipeline(model, job.options.method, error);
  return graph != NULL && esp_cli_write_pipeline(invocation, graph, output, model, error);
}

const EspCommand esp_command_face_pipeline = {
    .name = "face pipeline",
    .usage = N_("[MODEL] -o FILE.espalier"),
    .summary = N_("Write the preprocessing of a method or a model, to change it"),
    .details = N_("Example:\n"
                  "  espalier-cli face pipeline -o mine.espalier\n"
                  "  espalier-cli face evaluate people --pipeline mine.espalier\n"),
    .most_arguments = 1,
    .options = options,
    .run = run,
};
