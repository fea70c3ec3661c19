#include <glib/gi18n.h>
#include <math.h>

#include "cli/prints.h"
#include "cli/progress.h"
#include "errors.h"
#include "fingerprint/analysis.h"
#include "fingerprint/extract.h"
#include "fingerprint/scan.h"
#include "image/files.h"
#include "ops/singular.h"

static EspPrintOptions given;
static char *folder;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder, N_("Write the results into this folder"),
     N_("DIR")},
    ESP_CLI_PRINT_OPTIONS(given),
    G_OPTION_ENTRY_NULL,
};

static gboolean check_stems(const char *const *files, GError **error) {
  const guint count = g_strv_length((GStrv)files);
  guint earlier = 0;
  const guint later = esp_files_find_repeated_stem(files, count, &earlier);
  if (later == count)
    return TRUE;
  g_autofree char *first = g_filename_display_name(files[earlier]);
  g_autofree char *second = g_filename_display_name(files[later]);
  g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
              _("“%s” and “%s” would share one folder of results; rename one, or analyse them "
                "apart"),
              first, second);
  return FALSE;
}

static guint count_points(const EspAnalysis *analysis, int kind) {
  guint count = 0;
  for (guint row = 0; analysis->points != NULL && row < analysis->points->row_count; row++)
    count += esp_table_row(analysis->points, row)[ESP_SINGULAR_KIND] == kind;
  return count;
}

static void print_summary(const char *path, const EspAnalysis *analysis) {
  g_autofree char *name = g_filename_display_name(path);
  const guint count = analysis->print->count;
  esp_progress_end();
  g_print(ngettext("%s: %u minutia", "%s: %u minutiae", count), name, count);
  if (!isnan(analysis->quality))
    g_print(_(", quality %.0f"), analysis->quality);
  g_print(", %s\n", analysis->classified ? esp_henry_label(analysis->henry) : _("class unknown"));
}

static void add_summary(EspJson *json, const EspAnalysis *analysis) {
  esp_json_add_count(json, "minutiae", analysis->print->count);
  esp_json_add_number(json, "quality", analysis->quality);
  esp_json_add_text(json, "class", analysis->classified ? esp_henry_id(analysis->henry) : NULL);
  esp_json_add_count(json, "cores", count_points(analysis, ESP_CORE));
  esp_json_add_count(json, "deltas", count_points(analysis, ESP_DELTA));
}

/* A file that cannot be read or shows no print is named and counted in `failures`. */
static gboolean analyse(const EspPrintJob *job, const char *path, EspJson *json, guint *failures,
                        GError **error) {
  g_autoptr(GError) failure = NULL;
  g_autoptr(EspImage) image = esp_scan_load(job->runner, path, job->dpi, NULL, &failure);
  if (esp_error_is_fault(failure)) {
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
  }
  g_autoptr(EspAnalysis) analysis =
      image != NULL ? esp_analysis_new(job->runner, job->pipeline, image, NULL, error) : NULL;
  if (image != NULL && analysis == NULL)
    return FALSE;
  const gboolean found = analysis != NULL && analysis->print != NULL;
  g_autofree char *stem = esp_files_stem(path);
  g_autofree char *own = g_build_filename(folder, stem, NULL);
  if (found && !esp_analysis_save(analysis, own, stem, error))
    return FALSE;
  g_autofree char *message =
      failure != NULL ? g_strdup(failure->message) : esp_extract_describe_failure(path);
  *failures += !found;
  if (!found)
    esp_progress_say("%s", message);
  else if (json == NULL)
    print_summary(path, analysis);
  if (json == NULL)
    return TRUE;
  esp_json_begin_object(json, NULL);
  esp_json_add_path(json, "file", path);
  esp_json_add_text(json, "error", found ? NULL : message);
  if (found) {
    esp_json_add_path(json, "folder", own);
    add_summary(json, analysis);
  }
  esp_json_end(json);
  return TRUE;
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  if (folder == NULL)
    return esp_cli_wrong_call(error, _("Name a folder for the results with -o"));
  g_auto(EspPrintJob) job = {0};
  g_auto(GStrv) files = esp_print_job_init(&job, &given, error)
                            ? esp_files_expand(invocation->arguments, error)
                            : NULL;
  if (files == NULL || !check_stems((const char *const *)files, error) ||
      !esp_files_check_folder(folder, error))
    return FALSE;
  job.runner = esp_cli_open_runner(invocation, error);
  if (job.runner == NULL)
    return FALSE;
  g_autoptr(EspJson) json = invocation->json ? esp_json_new() : NULL;
  if (json != NULL) {
    esp_json_begin_object(json, NULL);
    esp_json_begin_list(json, "prints");
  }
  g_autoptr(GTimer) timer = g_timer_new();
  const EspLoading loading = {esp_cli_catch_interrupt(), esp_cli_show_loading, timer};
  const guint count = g_strv_length(files);
  guint failures = 0;
  for (guint i = 0; i < count; i++)
    if (!esp_loading_step(&loading, _("Analysing"), i, count, error) ||
        !analyse(&job, files[i], json, &failures, error))
      return FALSE;
  if (json != NULL) {
    esp_json_end(json);
    esp_cli_add_device(json, job.runner);
    esp_json_print(json);
  }
  return esp_cli_check_unreadable(failures, error);
}

const EspCommand esp_command_fingerprint_analyse = {
    .name = "fingerprint analyse",
    .usage = N_("IMAGE… -o DIR"),
    .summary = N_("Write every stage of a print, and its template"),
    .details =
        N_("Each image gets a folder DIR/<stem>, with a picture of each stage, the minutiae,\n"
           "and the template as <stem>.iso and <stem>.xyt. A file that cannot be read or\n"
           "shows no print is named and skipped, and the status is then 1.\n\n"
           "Example:\n"
           "  espalier-cli demo --prints prints\n"
           "  espalier-cli fingerprint analyse prints/101_1.png -o stages\n"),
    .fewest_arguments = 1,
    .most_arguments = G_MAXUINT,
    .options = options,
    .run = run,
};
