#include <glib/gi18n.h>

#include "cli/command.h"
#include "cli/progress.h"
#include "graph/export.h"
#include "graph/project.h"
#include "image/files.h"
#include "ops/catalog.h"
#include "text.h"

static char *folder;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder, N_("Write the results into this folder"),
     N_("DIR")},
    G_OPTION_ENTRY_NULL,
};

typedef struct {
  EspJson *json; /* with the list of files open */
  guint succeeded;
  guint skipped;
} Tally;

static void add_file(EspJson *json, const EspExportProgress *progress) {
  esp_json_begin_object(json, NULL);
  esp_json_add_text(json, "file", progress->input);
  if (progress->error != NULL)
    esp_json_add_text(json, "error", progress->error->message);
  esp_json_begin_list(json, "written");
  for (guint i = 0; i < progress->written->len; i++)
    esp_json_add_text(json, NULL, progress->written->pdata[i]);
  esp_json_end(json);
  esp_json_begin_object(json, "numbers");
  for (guint i = 0; progress->results != NULL && i < progress->results->len; i++) {
    const EspResult *result = progress->results->pdata[i];
    if (result->type == ESP_PORT_NUMBER)
      esp_json_add_number(json, result->name, result->number);
  }
  esp_json_end(json);
  esp_json_end(json);
}

static void on_progress(const EspExportProgress *progress, gpointer user_data) {
  Tally *tally = user_data;
  add_file(tally->json, progress);
  if (progress->error != NULL) {
    esp_progress_say("espalier-cli: %s", progress->error->message);
    tally->skipped++;
  } else {
    tally->succeeded++;
  }
  if (progress->done < progress->total)
    esp_progress_show((double)progress->done / progress->total, progress->seconds_left,
                      _("Image %u of %u"), progress->done, progress->total);
}

static void report(const EspInvocation *invocation, const EspRunner *runner, const Tally *tally,
                   double seconds) {
  esp_progress_end();
  if (invocation->json) {
    esp_json_end(tally->json);
    esp_json_add_count(tally->json, "processed", tally->succeeded);
    esp_json_add_count(tally->json, "skipped", tally->skipped);
    esp_json_add_number(tally->json, "seconds", seconds);
    esp_cli_add_device(tally->json, runner);
    esp_json_print(tally->json);
  } else if (tally->succeeded > 0) {
    g_autofree char *name = g_filename_display_name(folder);
    g_autofree char *duration = esp_text_from_seconds(seconds);
    esp_progress_say(ngettext("Wrote the results of %u image to “%s” in %s.",
                              "Wrote the results of %u images to “%s” in %s.", tally->succeeded),
                     tally->succeeded, name, duration);
  }
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  if (folder == NULL)
    return esp_cli_wrong_call(error, _("Name a folder for the results with -o"));
  g_autoptr(EspProject) project =
      esp_project_load(invocation->arguments[0], esp_operators(), error);
  if (project == NULL)
    return FALSE;
  g_auto(GStrv) files = esp_files_expand(invocation->arguments + 1, error);
  const char *const *inputs = (const char *const *)files;
  if (inputs == NULL || !esp_export_check(project->graph, inputs, folder, error))
    return FALSE;
  g_autoptr(EspRunner) runner = esp_cli_open_runner(invocation, error);
  if (runner == NULL)
    return FALSE;

  g_autoptr(EspJson) json = esp_json_new();
  esp_json_begin_object(json, NULL);
  esp_json_begin_list(json, "files");
  Tally tally = {json};
  g_autoptr(GTimer) timer = g_timer_new();
  const gboolean succeeded = esp_export(runner, project->graph, inputs, folder, on_progress, &tally,
                                        esp_cli_catch_interrupt(), error);
  if (tally.succeeded + tally.skipped > 0)
    report(invocation, runner, &tally, g_timer_elapsed(timer, NULL));
  return succeeded;
}

const EspCommand esp_command_run = {
    .name = "run",
    .usage = N_("PIPELINE INPUT… -o DIR"),
    .summary = N_("Run a pipeline file over images or folders"),
    .details =
        N_("Each result is DIR/<stem>.png, or DIR/<stem>/<output>.png if several outputs are\n"
           "images. Numbers go to DIR/numbers.csv, and a table to DIR/<output>.csv. A file that\n"
           "cannot be read is named and skipped, and the status is then 1.\n\n"
           "Example:\n"
           "  espalier-cli run weeds.espalier lawn/images -o results\n"),
    .fewest_arguments = 2,
    .most_arguments = G_MAXUINT,
    .options = options,
    .run = run,
};
