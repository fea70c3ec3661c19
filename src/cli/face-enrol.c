/* `face add` and `face remove`, which train a model again on a changed album. */
#include <glib/gi18n.h>

#include "cli/faces.h"
#include "cli/progress.h"
#include "errors.h"
#include "image/files.h"
#include "image/format.h"

static EspFaceArguments given;

typedef gboolean (*Change)(const EspFaceJob *job, const char *person, const char *const *paths,
                           GError **error);

static gboolean change_model(const EspInvocation *invocation, Change change, GError **error) {
  const char *path = invocation->arguments[0];
  g_auto(EspFaceJob) job = {0};
  g_autoptr(EspFaceModel) old =
      esp_face_job_init(&job, &given, error) ? esp_face_model_load(path, error) : NULL;
  if (old == NULL || !esp_files_check_writable(path, error))
    return FALSE;
  job.album = esp_album_copy(old->album);
  g_ptr_array_set_size(job.album->notes, 0);
  g_autofree char *person = g_filename_display_name(invocation->arguments[1]);
  if (!change(&job, person, invocation->arguments + 2, error))
    return FALSE;
  esp_progress_say_all(job.album->notes);
  job.runner = esp_cli_open_runner(invocation, error);
  g_autoptr(GTimer) timer = g_timer_new();
  g_autoptr(EspFaceModel) model =
      job.runner != NULL ? esp_face_retrain(job.runner, old, job.album, &job.loading, error) : NULL;
  g_timer_stop(timer);
  if (model == NULL || !esp_face_model_save(model, path, error))
    return FALSE;
  esp_cli_report_model(invocation, model, path, job.runner, g_timer_elapsed(timer, NULL));
  return TRUE;
}

static gboolean add_person(const EspFaceJob *job, const char *person, const char *const *paths,
                           GError **error) {
  /* Without this, "face add MODEL *.png" would enrol somebody called "1.png". */
  if (esp_format_for_name(person) != NULL)
    return esp_cli_wrong_call(
        error, _("“%s” names an image; put the person's name before the photos"), person);
  return esp_album_add(job->album, person, paths, &job->reading.framing, &job->loading, error);
}

static gboolean remove_person(const EspFaceJob *job, const char *person, const char *const *paths,
                              GError **error) {
  if (!esp_album_remove(job->album, person, error))
    return FALSE;
  if (job->album->people->len == 0)
    g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
                _("“%s” is the model's only person; delete its file instead"), person);
  return job->album->people->len > 0;
}

static gboolean run_add(const EspInvocation *invocation, GError **error) {
  return change_model(invocation, add_person, error);
}

static gboolean run_remove(const EspInvocation *invocation, GError **error) {
  return change_model(invocation, remove_person, error);
}

const EspCommand esp_command_face_add = {
    .name = "face add",
    .usage = N_("MODEL PERSON IMAGE…"),
    .summary = N_("Add a person, or more photos of one, to a model"),
    .details =
        N_("A folder stands for its images. The model is trained again, and its file replaced.\n\n"
           "Example:\n"
           "  espalier-cli face add people.faces visitor visitor/*.jpg\n"),
    .fewest_arguments = 3,
    .most_arguments = G_MAXUINT,
    .options = (const GOptionEntry[]){ESP_CLI_FACE_FRAMING(given), G_OPTION_ENTRY_NULL},
    .run = run_add,
};

const EspCommand esp_command_face_remove = {
    .name = "face remove",
    .usage = N_("MODEL PERSON"),
    .summary = N_("Take a person out of a model"),
    .details =
        N_("The model is trained again without that person's faces, and its file replaced.\n\n"
           "Example:\n"
           "  espalier-cli face remove people.faces visitor\n"),
    .fewest_arguments = 2,
    .most_arguments = 2,
    .run = run_remove,
};
