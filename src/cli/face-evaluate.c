#include <glib/gi18n.h>
#include <math.h>

#include "cli/faces.h"
#include "cli/layout.h"
#include "cli/outputs.h"
#include "cli/progress.h"
#include "face/trial.h"
#include "image/files.h"

#define MOST_FACES 1000000
#define MOST_FOLDS 100
#define SHOWN_CONFUSIONS 10

static EspFaceArguments given;
static char *train;
static char *folds;
static char *strangers;
static char *curve;

static const GOptionEntry options[] = {
    ESP_CLI_TEXT_OPTION("train", train,
                        N_("Enrol the first N faces of each person; half by default"), "N"),
    ESP_CLI_TEXT_OPTION("folds", folds, N_("Cross-validate instead, testing every face once"), "K"),
    ESP_CLI_TEXT_OPTION("strangers", strangers,
                        N_("Leave out the last N people, who should be unknown"), "N"),
    ESP_CLI_FILE_OPTION("curve", curve, N_("Write the false accepts and rejects at each threshold"),
                        N_("FILE.csv")),
    ESP_CLI_FACE_TRAINING(given),
    G_OPTION_ENTRY_NULL,
};

static gboolean read_protocol(EspFaceProtocol *protocol, GError **error) {
  if (train != NULL && folds != NULL)
    return esp_cli_wrong_call(error, _("Choose one of --train and --folds"));
  guint64 counts[3] = {0};
  if (!esp_cli_parse_whole("--train", train, 1, MOST_FACES, &counts[0], error) ||
      !esp_cli_parse_whole("--folds", folds, 2, MOST_FOLDS, &counts[1], error) ||
      !esp_cli_parse_whole("--strangers", strangers, 0, MOST_FACES, &counts[2], error))
    return FALSE;
  *protocol = (EspFaceProtocol){.train = counts[0], .folds = counts[1], .strangers = counts[2]};
  return TRUE;
}

static gboolean save_curve(const EspRates *rates, GError **error) {
  if (rates == NULL) {
    esp_progress_say(_("No curve was written: false accepts need at least two people"));
    return TRUE;
  }
  g_autoptr(GArray) points = g_array_copy(rates->curve);
  for (guint i = 0; i < points->len; i++) /* from scores to distances */
    g_array_index(points, EspRate, i).threshold =
        fabsf(g_array_index(points, EspRate, i).threshold);
  g_autofree char *csv = esp_rates_to_csv(&(EspRates){.curve = points}, "threshold,far,frr");
  return esp_files_write(curve, csv, strlen(csv), error);
}

static void add_outcomes(EspJson *json, const EspAlbum *album, const EspFaceTrial *trial) {
  esp_json_begin_list(json, "confusions");
  for (guint i = 0; i < trial->confusions->len; i++) {
    const EspFaceConfusion *confusion = &g_array_index(trial->confusions, EspFaceConfusion, i);
    esp_json_begin_object(json, NULL);
    esp_json_add_text(json, "person", album->people->pdata[confusion->truth]);
    esp_json_add_text(json, "taken_for", album->people->pdata[confusion->taken_for]);
    esp_json_add_count(json, "count", confusion->count);
    esp_json_end(json);
  }
  esp_json_end(json);
  esp_json_begin_list(json, "faces");
  for (guint i = 0; i < trial->outcomes->len; i++) {
    const EspFaceOutcome *outcome = &g_array_index(trial->outcomes, EspFaceOutcome, i);
    const EspFace *face = esp_album_face(album, outcome->face);
    esp_json_begin_object(json, NULL);
    esp_json_add_text(json, "file", face->file);
    esp_json_add_text(json, "truth", album->people->pdata[face->person]);
    esp_json_add_flag(json, "stranger", outcome->stranger);
    esp_json_add_text(json, "nearest",
                      album->people->pdata[esp_album_face(album, outcome->nearest)->person]);
    esp_json_add_number(json, "distance", outcome->distance);
    esp_json_add_text(json, "verdict", esp_verdict_name(outcome->verdict));
    esp_json_end(json);
  }
  esp_json_end(json);
}

static void print_json(const EspFaceJob *job, const EspFaceTrial *trial) {
  const EspRates *rates = trial->rates;
  g_autoptr(EspJson) json = esp_json_new();
  esp_json_begin_object(json, NULL);
  esp_json_add_number(json, "accuracy", (double)trial->correct / trial->tested);
  esp_json_add_count(json, "correct", trial->correct);
  esp_json_add_count(json, "tested", trial->tested);
  esp_json_add_count(json, "accepted", trial->accepted);
  esp_json_add_count(json, "strangers", trial->strangers);
  esp_json_add_count(json, "rejected", trial->rejected);
  esp_json_add_number(json, "threshold", trial->threshold);
  esp_json_add_number(json, "eer", rates != NULL ? rates->equal_rate : NAN);
  esp_json_add_number(json, "eer_threshold", rates != NULL ? fabsf(rates->equal_threshold) : NAN);
  esp_json_add_text(json, "method", esp_face_method_name(job->options.method));
  esp_json_add_count(json, "components", trial->components);
  esp_cli_add_album(json, job->album, trial->notes);
  add_outcomes(json, job->album, trial);
  esp_cli_add_device(json, job->runner);
  esp_json_print(json);
}

static void append_share(GString *fields, const char *label, guint part, guint whole) {
  if (whole > 0)
    g_string_append_printf(fields, _("%s %u of %u, %.1f%%\n"), label, part, whole,
                           100.0 * part / whole);
}

static void print_text(const EspFaceJob *job, const EspFaceTrial *trial) {
  const GPtrArray *people = job->album->people;
  g_print(_("People: %u. Faces: %u. Method: %s. Components: %u. Threshold: %.4g.\n"), people->len,
          job->album->faces->len, esp_face_method_label(job->options.method), trial->components,
          trial->threshold);
  g_autoptr(GString) fields = g_string_new(NULL);
  append_share(fields, _("Nearest to the right person:"), trial->correct, trial->tested);
  append_share(fields, _("And within the threshold:   "), trial->accepted, trial->tested);
  append_share(fields, _("Strangers' faces rejected:  "), trial->rejected, trial->strangers);
  esp_layout_print_fields(fields->str);
  if (trial->rates != NULL)
    g_print(_("Equal error rate: %.2f%%, at a distance of %.4g\n"), 100 * trial->rates->equal_rate,
            fabsf(trial->rates->equal_threshold));
  for (guint i = 0; i < MIN(trial->confusions->len, SHOWN_CONFUSIONS); i++) {
    const EspFaceConfusion *confusion = &g_array_index(trial->confusions, EspFaceConfusion, i);
    g_print(ngettext("  %s was taken for %s %u time\n", "  %s was taken for %s %u times\n",
                     confusion->count),
            (const char *)people->pdata[confusion->truth],
            (const char *)people->pdata[confusion->taken_for], confusion->count);
  }
  if (trial->confusions->len > SHOWN_CONFUSIONS)
    g_print(ngettext("  --json lists %u confusion\n", "  --json lists all %u confusions\n",
                     trial->confusions->len),
            trial->confusions->len);
}

static gboolean run(const EspInvocation *invocation, GError **error) {
  EspFaceProtocol protocol = {0};
  g_auto(EspFaceJob) job = {0};
  if (!read_protocol(&protocol, error) || !esp_face_job_init(&job, &given, error) ||
      !esp_cli_check_output(curve, ESP_WRITES_REPORT, given.pipeline, error) ||
      !esp_face_job_open(&job, invocation, error))
    return FALSE;
  g_autoptr(EspFaceTrial) trial =
      esp_face_trial_run(job.runner, job.album, &job.options, &protocol, &job.loading, error);
  if (trial == NULL || (curve != NULL && !save_curve(trial->rates, error)))
    return FALSE;
  esp_progress_end();
  esp_progress_say_all(trial->notes);
  if (invocation->json)
    print_json(&job, trial);
  else
    print_text(&job, trial);
  return TRUE;
}

const EspCommand esp_command_face_evaluate = {
    .name = "face evaluate",
    .usage = N_("FOLDER"),
    .summary = N_("Train on some faces of each person, and test on the rest"),
    .details =
        N_("FOLDER is as for “face train”. People and files are in natural order: 2 before 10.\n\n"
           "Example:\n"
           "  espalier-cli demo --faces people\n"
           "  espalier-cli face evaluate people --strangers 3 --curve errors.csv\n"),
    .fewest_arguments = 1,
    .most_arguments = 1,
    .options = options,
    .run = run,
};
