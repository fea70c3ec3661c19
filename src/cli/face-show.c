#include <glib/gi18n.h>

#include "cli/faces.h"

static EspFaceArguments given;
static char *threshold;

static const GOptionEntry options[] = {
    ESP_CLI_TEXT_OPTION("set-threshold", threshold,
                        N_("Save this threshold in the model; “auto” is the calibrated one"),
                        N_("DISTANCE")),
    ESP_CLI_FACE_PICTURES(given),
    G_OPTION_ENTRY_NULL,
};

static gboolean run(const EspInvocation *invocation, GError **error) {
  const char *path = invocation->arguments[0];
  given.threshold = g_strcmp0(threshold, "auto") != 0 ? threshold : NULL;
  g_auto(EspFaceJob) job = {0};
  g_autoptr(EspFaceModel) model =
      esp_face_job_init(&job, &given, error) ? esp_face_model_load(path, error) : NULL;
  if (model == NULL)
    return FALSE;
  if (threshold != NULL) {
    model->threshold = job.threshold >= 0 ? job.threshold : model->calibrated;
    if (!esp_face_model_save(model, path, error))
      return FALSE;
  }
  if (!esp_cli_write_face_pictures(model, given.pictures, error))
    return FALSE;
  esp_cli_report_model(invocation, model, path, NULL, 0);
  return TRUE;
}

const EspCommand esp_command_face_show = {
    .name = "face show",
    .usage = N_("MODEL"),
    .summary = N_("Describe a model, or set its threshold"),
    .details = N_("Example:\n"
                  "  espalier-cli face show people.faces --pictures eigenfaces\n"),
    .fewest_arguments = 1,
    .most_arguments = 1,
    .options = options,
    .run = run,
};
