#include <glib/gi18n.h>

#include "cli/faces.h"
#include "graph/project.h"

static EspFaceArguments given;
static char *output;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_("Write the pipeline to this file"),
     N_("FILE.espalier")},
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
  if (output == NULL)
    return esp_cli_wrong_call(error, _("Name a file for the pipeline with -o"));
  if (model != NULL && given.method != NULL)
    return esp_cli_wrong_call(error, _("A model has its own pipeline; leave out --method"));
  g_auto(EspFaceJob) job = {0};
  if (!esp_face_job_init(&job, &given, error) ||
      !esp_cli_check_output(output, ESP_WRITES_PIPELINE, model, error))
    return FALSE;
  g_autoptr(EspGraph) graph = get_pipeline(model, job.options.method, error);
  if (graph == NULL || !esp_project_save(&(EspProject){graph}, output, error))
    return FALSE;
  if (invocation->json) {
    g_autoptr(EspJson) json = esp_json_new();
    esp_json_begin_object(json, NULL);
    esp_json_add_path(json, "file", output);
    esp_json_print(json);
  }
  return TRUE;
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
