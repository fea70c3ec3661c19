#include <glib/gi18n.h>

#include "cli/command.h"
#include "cli/profile.h"
#include "cli/progress.h"
#include "codec/encoder.h"
#include "errors.h"
#include "evolve/anatomy.h"
#include "graph/export.h"
#include "graph/project.h"
#include "image/files.h"
#include "ops/catalog.h"
#include "text.h"

#define MAX_SHARDS 1000000
#define MAX_MEBIBYTES ((guint64)1 << 30)

static char *folder;
static char *depth;
static char *quality;
static char *ratio;
static char *shard;
static char *memory;
static gboolean no_write;
static gboolean probability;
static EspExportOptions wanted;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &folder, N_("Write the results into this folder"),
     N_("DIR")},
    {"format", 0, 0, G_OPTION_ARG_STRING, &wanted.format, N_("Of the images, if not PNG"),
     "png|tiff|jpeg|jp2|j2k|esb|bmp"},
    {"depth", 0, 0, G_OPTION_ARG_STRING, &depth,
     N_("Bits a sample, if not the input's; float is for TIFF"), "8|16|float"},
    {"quality", 0, 0, G_OPTION_ARG_STRING, &quality, N_("Of a JPEG, from 1 to 100"), "N"},
    ESP_CLI_RATIO(ratio),
    {"overlay", 0, 0, G_OPTION_ARG_NONE, &wanted.overlay,
     N_("Write masks as drawn over the input")},
    {"objects", 0, 0, G_OPTION_ARG_NONE, &wanted.objects,
     N_("Also write objects.csv, with a row for each object")},
    {"all-nodes", 0, 0, G_OPTION_ARG_NONE, &wanted.all_nodes,
     N_("Also write every stage of the pipeline")},
    {"probability", 0, 0, G_OPTION_ARG_NONE, &probability,
     N_("Also write the probability of each class")},
    {"resume", 0, 0, G_OPTION_ARG_NONE, &wanted.resume,
     N_("Skip the inputs that an earlier run finished")},
    {"shard", 0, 0, G_OPTION_ARG_STRING, &shard, N_("Do only part I of N, counted from 1"), "I/N"},
    {"no-write", 0, 0, G_OPTION_ARG_NONE, &no_write, N_("Only read, compute and tell the time")},
    {"memory", 0, 0, G_OPTION_ARG_STRING, &memory,
     N_("Keep the images under way within this many MiB"), "MIB"},
    ESP_CLI_PROFILE,
    G_OPTION_ENTRY_NULL,
};

static gboolean parse_shard(GError **error) {
  if (shard == NULL)
    return TRUE;
  g_auto(GStrv) parts = g_strsplit(shard, "/", 2);
  guint64 index = 0;
  guint64 count = 0;
  if (g_strv_length(parts) != 2 ||
      !g_ascii_string_to_unsigned(parts[1], 10, 1, MAX_SHARDS, &count, NULL) ||
      !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &index, NULL))
    return esp_cli_wrong_call(
        error, _("--shard takes I/N with I from 1 to N, such as 1/4, not “%s”"), shard);
  wanted.shard = (guint)index;
  wanted.shards = (guint)count;
  return TRUE;
}

static gboolean parse_options(GError **error) {
  if (folder == NULL && !no_write)
    return esp_cli_wrong_call(error, _("Name a folder for the results with -o"));
  if (no_write && wanted.resume)
    return esp_cli_wrong_call(error, _("With --no-write there is nothing to resume"));
  if (!esp_save_options_parse(&wanted.save, depth, quality, error) ||
      !esp_save_options_parse_ratio(&wanted.save, ratio, error))
    return esp_cli_blame_call(error);
  if (!esp_cli_parse_whole("--memory", memory, 1, MAX_MEBIBYTES, &wanted.memory, error))
    return FALSE;
  wanted.memory <<= 20;
  return parse_shard(error);
}

static EspExport *plan(const char *const *arguments, GError **error) {
  g_autoptr(EspProject) project = esp_project_load(arguments[0], esp_operators(), error);
  g_auto(GStrv) inputs = project != NULL ? esp_files_expand(arguments + 1, error) : NULL;
  if (inputs == NULL || (probability && !esp_anatomy_add_probability(project->graph, error)))
    return NULL;
  EspExport *export = esp_export_new(project->graph, esp_operators(), (const char *const *)inputs,
                                     no_write ? NULL : folder, &wanted, error);
  if (g_error_matches(*error, ESP_ERROR, ESP_ERROR_VALUE))
    esp_cli_blame_call(error);
  return export;
}

static GPtrArray *open_devices(const EspInvocation *invocation, GError **error) {
  g_autoptr(EspDevice) first = esp_cli_open_device(invocation, error);
  if (first == NULL)
    return NULL;
  GPtrArray *devices =
      esp_export_open_devices(first, invocation->device == NULL && !esp_cli_profiling);
  for (guint i = 1; i < devices->len; i++) {
    g_autofree char *description = esp_device_describe(devices->pdata[i]);
    esp_progress_say(_("Further device: %s"), description);
  }
  return devices;
}

typedef struct {
  EspJson *json;   /* with the list of files open; NULL without --json */
  guint *computed; /* by each device */
  guint processed;
  guint resumed;
  guint skipped;
} Tally;

static void add_file(EspJson *json, const EspExportProgress *progress) {
  esp_json_begin_object(json, NULL);
  esp_json_add_text(json, "file", progress->input);
  if (progress->error != NULL)
    esp_json_add_text(json, "error", progress->error->message);
  if (progress->resumed)
    esp_json_add_flag(json, "resumed", TRUE);
  esp_json_begin_list(json, "written");
  for (guint i = 0; progress->written[i] != NULL; i++)
    esp_json_add_text(json, NULL, progress->written[i]);
  esp_json_end(json);
  esp_json_begin_object(json, "numbers");
  for (guint i = 0; progress->number_names[i] != NULL; i++)
    esp_json_add_number(json, progress->number_names[i], progress->numbers[i]);
  esp_json_end(json);
  esp_json_end(json);
  esp_json_spill(json);
}

static void on_progress(const EspExportProgress *progress, gpointer user_data) {
  Tally *tally = user_data;
  if (tally->json != NULL)
    add_file(tally->json, progress);
  if (progress->error != NULL) {
    esp_progress_say("espalier-cli: %s", progress->error->message);
    tally->skipped++;
  } else if (progress->resumed) {
    tally->resumed++;
  } else {
    tally->processed++;
    tally->computed[progress->device]++;
  }
  if (progress->done < progress->total)
    esp_progress_show((double)progress->done / progress->total, progress->seconds_left,
                      _("Image %u of %u"), progress->done, progress->total);
}

static void print_json(const Tally *tally, const GPtrArray *devices, double seconds) {
  EspJson *json = tally->json;
  esp_json_end(json);
  esp_json_add_count(json, "processed", tally->processed);
  esp_json_add_count(json, "resumed", tally->resumed);
  esp_json_add_count(json, "skipped", tally->skipped);
  esp_json_add_number(json, "seconds", seconds);
  esp_cli_name_device(json, devices->pdata[0]);
  esp_cli_add_profile(json);
  esp_json_begin_list(json, "devices");
  for (guint i = 0; i < devices->len; i++) {
    esp_json_begin_object(json, NULL);
    esp_json_add_text(json, "name", esp_device_get_info(devices->pdata[i])->name);
    esp_json_add_count(json, "processed", tally->computed[i]);
    esp_json_end(json);
  }
  esp_json_print(json);
}

static void print_summary(const Tally *tally, double seconds) {
  g_autofree char *duration = esp_text_from_seconds(seconds);
  if (tally->resumed > 0)
    esp_progress_say(ngettext("%u image was finished already.", "%u images were finished already.",
                              tally->resumed),
                     tally->resumed);
  if (tally->processed > 0 && no_write) {
    esp_progress_say(ngettext("Computed %u image in %s, %.1f a second, and wrote nothing.",
                              "Computed %u images in %s, %.1f a second, and wrote nothing.",
                              tally->processed),
                     tally->processed, duration, tally->processed / seconds);
  } else if (tally->processed > 0) {
    g_autofree char *name = g_filename_display_name(folder);
    esp_progress_say(ngettext("Wrote the results of %u image to “%s” in %s.",
                              "Wrote the results of %u images to “%s” in %s.", tally->processed),
                     tally->processed, name, duration);
  }
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  g_autoptr(EspExport) export = parse_options(error) ? plan(invocation->arguments, error) : NULL;
  g_autoptr(GPtrArray) devices = export != NULL ? open_devices(invocation, error) : NULL;
  if (devices == NULL)
    return FALSE;
  g_autoptr(EspEncoder) encoder = esp_encoder_new(devices->pdata[0]);
  esp_export_set_encoder(export, encoder);

  g_autoptr(EspJson) json = esp_json_new();
  esp_json_begin_object(json, NULL);
  esp_json_begin_list(json, "files");
  g_autofree guint *computed = g_new0(guint, devices->len);
  Tally tally = {invocation->json ? json : NULL, computed};
  g_autoptr(GTimer) timer = g_timer_new();
  esp_cli_begin_profile();
  const gboolean succeeded =
      esp_export_run(export, devices, on_progress, &tally, esp_cli_catch_interrupt(), error);
  g_timer_stop(timer);
  esp_progress_end();
  esp_cli_end_profile(devices->pdata[0]);
  if (invocation->json)
    print_json(&tally, devices, g_timer_elapsed(timer, NULL));
  else
    print_summary(&tally, g_timer_elapsed(timer, NULL));

  if (tally.processed + tally.resumed + tally.skipped == 0 && succeeded)
    esp_progress_say(_("There are fewer images than shards, and this one has none."));
  else if (!succeeded && !g_error_matches(*error, ESP_ERROR, ESP_ERROR_FORMAT) && !no_write &&
           tally.processed + tally.resumed > 0)
    esp_progress_say(_("To go on from here, run the command again with --resume."));
  return succeeded;
}

const EspCommand esp_command_run = {
    .name = "run",
    .usage = N_("PIPELINE INPUT… -o DIR"),
    .summary = N_("Run a pipeline file over images or folders"),
    .details = N_(
        "Each result is DIR/<stem>.png, or DIR/<stem>/<output>.png if several outputs are\n"
        "images. Numbers go to DIR/numbers.csv, and a table to DIR/<output>.csv. A file that\n"
        "cannot be read is named and skipped, and the status is then 1. All devices are used\n"
        "unless --device names one. After shards, --resume without --shard joins their tables.\n\n"
        "Examples:\n"
        "  espalier-cli run weeds.espalier lawn/images -o results --objects\n"
        "  espalier-cli run weeds.espalier lawn/images -o review --overlay --format jpeg\n"),
    .fewest_arguments = 2,
    .most_arguments = G_MAXUINT,
    .options = options,
    .run = run,
};
