#include <glib/gi18n.h>

#include "cli/command.h"
#include "cli/pipelines.h"
#include "cli/progress.h"
#include "cli/report.h"

static gboolean invert;

static const GOptionEntry options[] = {ESP_CLI_INVERT_MASKS(invert), G_OPTION_ENTRY_NULL};

static gboolean measure(const EspInvocation *invocation, EspReport *report, EspJson *json,
                        GError **error) {
  g_autoptr(EspDataset) dataset = esp_cli_load_dataset(
      invocation->arguments + 1, invert, (EspDatasetOptions){.streamed = TRUE}, error);
  g_autoptr(EspRunner) runner = dataset != NULL ? esp_cli_open_runner(invocation, error) : NULL;
  g_autoptr(GTimer) timer = g_timer_new();
  if (runner == NULL ||
      !esp_report_judge(report, runner, dataset, esp_cli_show_images, timer, NULL, error))
    return FALSE;
  g_timer_start(timer);
  if (!esp_report_weigh_stages(report, runner, dataset, esp_cli_show_images, timer, NULL, error))
    return FALSE;
  esp_progress_end();
  esp_cli_add_rating(json, "score", report->rating, NULL);
  esp_cli_add_stages(json, report);
  esp_cli_add_masks(json, dataset);
  esp_cli_add_device(json, runner);
  return TRUE;
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  if (invocation->count == 2)
    return esp_cli_wrong_call(error, _("Give both IMAGES and MASKS, or neither"));
  const gboolean scored = invocation->count > 1;
  g_autoptr(EspGraph) graph =
      esp_cli_load_pipeline(invocation->arguments[0], scored ? esp_score_find_output : NULL, error);
  if (graph == NULL)
    return FALSE;
  g_autoptr(EspReport) report = esp_report_new(graph, NULL);
  g_autoptr(EspJson) json = esp_json_new();
  esp_json_begin_object(json, NULL);
  if (scored && !measure(invocation, report, json, error))
    return FALSE;
  g_autofree char *text = esp_report_to_text(report);
  esp_json_add_count(json, "operators", esp_graph_count_operators(report->graph));
  esp_json_add_text(json, "account", text);
  if (invocation->json)
    esp_json_print(json);
  else
    g_print("%s", text);
  return TRUE;
}

const EspCommand esp_command_explain = {
    .name = "explain",
    .usage = N_("PIPELINE [IMAGES MASKS]"),
    .summary = N_("Describe a pipeline in words, for a methods section"),
    .details =
        N_("With images and masks, the account also has the scores beside an Otsu baseline,\n"
           "and what each stage contributes. A file does not record how it was obtained;\n"
           "“evolve --account” tells that too.\n\n"
           "Example:\n"
           "  espalier-cli explain weeds.espalier test/images test/masks > methods.txt\n"),
    .fewest_arguments = 1,
    .most_arguments = G_MAXUINT,
    .options = options,
    .run = run,
};
