#include <glib/gi18n.h>

#include "cli/faces.h"
#include "cli/outputs.h"

static EspFaceArguments given;
static char *output;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, N_("Write the model to this file"),
     N_("MODEL")},
    ESP_CLI_FACE_TRAINING(given),
    ESP_CLI_TEXT_OPTION("threshold", given.threshold,
                        N_("A face that is further than this from all is unknown"), N_("DISTANCE")),
    ESP_CLI_FACE_PICTURES(given),
    G_OPTION_ENTRY_NULL,
};

/* In the folder of photos, the pictures could replace some, and would be enrolled the next time. */
static gboolean check_pictures(const char *photos, GError **error) {
  g_autoptr(GFile) folder = given.pictures != NULL ? g_file_new_for_path(given.pictures) : NULL;
  while (folder != NULL) {
    g_autoptr(GFile) current = g_steal_pointer(&folder);
    if (esp_cli_is_same_file(photos, g_file_peek_path(current)))
      return esp_cli_wrong_call(error, _("--pictures needs a folder outside that of the photos"));
    folder = g_file_get_parent(current);
  }
  return TRUE;
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  if (output == NULL)
    return esp_cli_wrong_call(error, _("Name a file for the model with -o"));
  g_auto(EspFaceJob) job = {0};
  if (!esp_face_job_init(&job, &given, error) ||
      !esp_cli_check_output(output, ESP_WRITES_FACE_MODEL, given.pipeline, error) ||
      !check_pictures(invocation->arguments[0], error) ||
      !esp_face_job_open(&job, invocation, error))
    return FALSE;
  g_autoptr(GTimer) timer = g_timer_new();
  g_autoptr(EspFaceModel) model =
      esp_face_train(job.runner, job.album, &job.options, &job.loading, error);
  g_timer_stop(timer);
  if (model == NULL)
    return FALSE;
  if (job.threshold >= 0)
    model->threshold = job.threshold;
  if (!esp_face_model_save(model, output, error) ||
      !esp_cli_write_face_pictures(model, given.pictures, error))
    return FALSE;
  esp_cli_report_model(invocation, model, output, job.runner, g_timer_elapsed(timer, NULL));
  return TRUE;
}

const EspCommand esp_command_face_train = {
    .name = "face train",
    .usage = N_("FOLDER -o MODEL"),
    .summary = N_("Enrol the people in a folder of photos"),
    .details =
        N_("FOLDER has a folder for each person, or files with names such as alice_01.png or\n"
           "subject01.happy. Files that are no use are named and left out. The model holds\n"
           "the faces and their preprocessing, so it works without the folder.\n\n"
           "Example:\n"
           "  espalier-cli demo --faces people\n"
           "  espalier-cli face train people -o people.faces\n"),
    .fewest_arguments = 1,
    .most_arguments = 1,
    .options = options,
    .run = run,
};
