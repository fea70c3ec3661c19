#include <glib/gi18n.h>

#include "cli/outputs.h"
#include "cli/prints.h"
#include "cli/progress.h"
#include "fingerprint/trial.h"

static EspPrintOptions given;
static char *scores;
static char *curve;

static const GOptionEntry options[] = {
    {"scores", 0, 0, G_OPTION_ARG_FILENAME, &scores, N_("Write the score of every pair"),
     N_("FILE.csv")},
    {"det", 0, 0, G_OPTION_ARG_FILENAME, &curve, N_("Write the points of the DET curve"),
     N_("FILE.csv")},
    ESP_CLI_PRINT_OPTIONS(given),
    G_OPTION_ENTRY_NULL,
};

static const struct {
  const char *key;
  double limit;
} marks[] = {{"fmr100", 0.01}, {"fmr1000", 0.001}, {"zero_fmr", 0}};

static void print_json(const EspPrintJob *job, const EspCollection *collection,
                       const EspTrial *trial) {
  g_autoptr(EspJson) json = esp_json_new();
  esp_json_begin_object(json, NULL);
  esp_json_add_number(json, "eer", trial->rates->equal_rate);
  esp_json_add_number(json, "eer_threshold", trial->rates->equal_threshold);
  for (gsize i = 0; i < G_N_ELEMENTS(marks); i++)
    esp_json_add_number(json, marks[i].key,
                        esp_rates_find(trial->rates, marks[i].limit).false_rejects);
  esp_json_add_count(json, "prints", collection->paths->len);
  esp_json_add_count(json, "fingers", trial->fingers);
  esp_json_add_count(json, "genuine_pairs", trial->rates->genuine);
  esp_json_add_count(json, "impostor_pairs", trial->rates->impostors);
  esp_cli_add_failures(json, collection);
  esp_cli_add_device(json, job->runner);
  esp_json_print(json);
}

static void print_text(const EspCollection *collection, const EspTrial *trial) {
  const EspRates *rates = trial->rates;
  g_print(_("Prints: %u. Fingers: %u. Pairs of one finger: %zu; of two: %zu.\n"),
          collection->paths->len, trial->fingers, rates->genuine, rates->impostors);
  g_print(_("Equal error rate: %.2f%%, at a score of %.1f\n"), 100 * rates->equal_rate,
          rates->equal_threshold);
  for (gsize i = 0; i < G_N_ELEMENTS(marks); i++)
    g_print(_("Missed with at most %g%% false matches: %.2f%%\n"), 100 * marks[i].limit,
            100 * esp_rates_find(rates, marks[i].limit).false_rejects);
}

static gboolean check_output(const char *path, const char *const *files, GError **error) {
  for (; *files != NULL; files++) {
    if (esp_cli_is_same_file(path, *files)) {
      g_autofree char *name = g_filename_display_name(path);
      return esp_cli_wrong_call(
          error, _("“%s” is one of the prints; name another file for the CSV"), name);
    }
  }
  return esp_cli_check_output(path, ESP_WRITES_REPORT, NULL, error);
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  if (esp_cli_is_same_file(scores, curve))
    return esp_cli_wrong_call(error, _("--scores and --det need a file each"));
  g_auto(EspPrintJob) job = {0};
  g_auto(GStrv) files = esp_print_job_init(&job, &given, error)
                            ? esp_collection_list(invocation->arguments, error)
                            : NULL;
  if (files == NULL ||
      !esp_trial_check_names((const char *const *)files, g_strv_length(files), error) ||
      !check_output(scores, (const char *const *)files, error) ||
      !check_output(curve, (const char *const *)files, error))
    return FALSE;
  job.runner = esp_cli_open_runner(invocation, error);
  g_autoptr(EspCollection) collection =
      job.runner != NULL ? esp_print_job_load(&job, (const char *const *)files, error) : NULL;
  g_autoptr(GTimer) timer = g_timer_new();
  const EspLoading loading = {esp_cli_catch_interrupt(), esp_cli_show_loading, timer};
  g_autoptr(EspTrial) trial =
      collection != NULL ? esp_trial_new(job.runner, collection, &loading, error) : NULL;
  if (trial == NULL ||
      (scores != NULL && !esp_trial_save_scores(trial, collection, scores, error)) ||
      (curve != NULL && !esp_trial_save_curve(trial, curve, error)))
    return FALSE;
  esp_progress_end();
  if (invocation->json)
    print_json(&job, collection, trial);
  else
    print_text(collection, trial);
  return esp_cli_check_unreadable(collection->unreadable->len, error);
}

const EspCommand esp_command_fingerprint_evaluate = {
    .name = "fingerprint evaluate",
    .usage = N_("FOLDER…"),
    .summary = N_("Compare all pairs of prints, and give the error rates"),
    .details =
        N_("The prints are images or templates named FINGER_N, such as 101_1.png. One in which\n"
           "no print is found scores 0 against all.\n\n"
           "Example:\n"
           "  espalier-cli demo --prints prints\n"
           "  espalier-cli fingerprint evaluate prints --scores scores.csv\n"),
    .fewest_arguments = 1,
    .most_arguments = G_MAXUINT,
    .options = options,
    .run = run,
};
