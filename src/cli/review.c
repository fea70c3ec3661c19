#include "cli/review.h"

#include <glib/gi18n.h>

#include "cli/command.h"
#include "cli/outputs.h"
#include "cli/progress.h"
#include "evolve/folds.h"
#include "image/files.h"
#include "image/format.h"
#include "text.h"

#define MOST_FOLDS 1000

static gboolean read_objective(const EspReviewOptions *given, EspObjective *objective,
                               GError **error) {
  if (given->objective != NULL && !esp_objective_parse(given->objective, &objective->kind))
    return esp_cli_wrong_call(error, _("--objective takes dice, iou or accuracy, not “%s”"),
                              given->objective);
  const gboolean weighted = objective->kind == ESP_OBJECTIVE_TVERSKY;
  if (given->miss_weight == NULL)
    return !weighted || esp_cli_wrong_call(error, _("The Tversky index needs a --miss-weight"));
  if (given->objective != NULL && !weighted)
    return esp_cli_wrong_call(error, _("--miss-weight is an objective of its own; leave out "
                                       "--objective"));
  objective->kind = ESP_OBJECTIVE_TVERSKY;
  if (esp_text_to_float(given->miss_weight, &objective->miss_weight) &&
      esp_objective_check(*objective, NULL))
    return TRUE;
  return esp_cli_wrong_call(error, _("--miss-weight takes a number from 0.01 to 0.99, not “%s”"),
                            given->miss_weight);
}

static gboolean check_account(const char *account, const char *output, GError **error) {
  if (esp_cli_is_same_file(account, output) || g_str_has_suffix(account, ".espalier") ||
      esp_format_for_name(account) != NULL || esp_format_for_file(account) != NULL)
    return esp_cli_wrong_call(error,
                              _("The account needs a file of its own; end its name with .txt"));
  return esp_cli_check_output(account, ESP_WRITES_REPORT, NULL, error);
}

gboolean esp_review_read(EspReviewOptions *given, const char *output, EspEvolveOptions *search,
                         GError **error) {
  guint64 folds = 0;
  if (!read_objective(given, &search->objective, error) ||
      !esp_cli_parse_whole("--folds", given->folds, 2, MOST_FOLDS, &folds, error))
    return FALSE;
  given->fold_count = (guint)folds;
  return given->account == NULL || check_account(given->account, output, error);
}

gboolean esp_review_check(const EspReviewOptions *given, const EspDataset *dataset,
                          const EspEvolveOptions *search, GError **error) {
  if (given->probability && search->preset == ESP_PRESET_TUNE && search->start != NULL &&
      esp_anatomy_find_scores(search->start, error).node == NULL)
    return FALSE;
  return given->fold_count == 0 || esp_folds_check(dataset, given->fold_count, search->seed, error);
}

void esp_review_add_outputs(const EspReviewOptions *given, EspGraph *graph) {
  g_autoptr(GError) error = NULL;
  if (given->probability && !esp_anatomy_add_probability(graph, &error))
    esp_progress_say(_("Warning: %s."), error->message);
}

typedef struct {
  guint folds;
  GTimer *timer;
} Pace;

static void on_fold_progress(guint fold, double fraction, gpointer user_data) {
  const Pace *pace = user_data;
  const double seconds = g_timer_elapsed(pace->timer, NULL);
  esp_progress_show(fraction, fraction > 0 ? seconds / fraction - seconds : -1, _("Fold %u of %u"),
                    fold, pace->folds);
}

static gboolean cross_validate(EspReport *report, EspRunner *runner, EspTeam *team,
                               const EspDataset *dataset, guint folds, GCancellable *interrupt,
                               GError **error) {
  esp_progress_say(ngettext("The pipeline is saved. Cross-validating with %u more search; Ctrl-C "
                            "keeps the folds that are finished.",
                            "The pipeline is saved. Cross-validating with %u more searches; Ctrl-C "
                            "keeps the folds that are finished.",
                            folds),
                   folds);
  g_autoptr(GTimer) timer = g_timer_new();
  g_autoptr(GError) cause = NULL;
  EspEvolveOptions options = report->provenance->options;
  options.team = team;
  report->folds = esp_cross_validate(runner, dataset, &options, folds, on_fold_progress,
                                     &(Pace){folds, timer}, interrupt, &cause);
  esp_progress_end();
  if (g_error_matches(cause, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
    esp_progress_say(_("Stopped before a fold was finished."));
    return TRUE;
  }
  if (cause != NULL)
    g_propagate_error(error, g_steal_pointer(&cause));
  return report->folds != NULL;
}

gboolean esp_review_run(const EspReviewOptions *given, EspReport *report, EspRunner *runner,
                        EspTeam *team, const EspDataset *dataset, GCancellable *interrupt,
                        GError **error) {
  /* These are short, and wanted after Ctrl-C too; a second one ends the process. */
  if (!esp_report_judge(report, runner, NULL, NULL, NULL, NULL, error) ||
      (given->account != NULL &&
       !esp_report_weigh_stages(report, runner, NULL, NULL, NULL, NULL, error))) {
    g_prefix_error(error, _("The pipeline is saved, but could not be scored: "));
    return FALSE;
  }
  if (given->fold_count > 0 && !g_cancellable_is_cancelled(interrupt) &&
      !cross_validate(report, runner, team, dataset, given->fold_count, interrupt, error))
    return FALSE;
  g_autofree char *text = given->account != NULL ? esp_report_to_text(report) : NULL;
  return text == NULL || esp_files_write(given->account, text, strlen(text), error);
}

void esp_review_add_to_json(EspJson *json, const EspReport *report) {
  const EspObjective *objective = &report->provenance->options.objective;
  esp_json_add_text(json, "objective", esp_objective_name(objective->kind));
  if (objective->kind == ESP_OBJECTIVE_TVERSKY)
    esp_json_add_number(json, "miss_weight", objective->miss_weight);
  esp_cli_add_rating(json, "held_out", report->rating, objective);
  esp_cli_add_stages(json, report);
  esp_cli_add_rating(json, "cross_validation", report->folds, objective);
}

void esp_review_print(const EspReport *report) {
  const EspObjective objective = report->provenance->options.objective;
  if (report->rating == NULL)
    return;
  esp_cli_print_rating(report->rating, ESP_WORST_IMAGES);
  if (objective.kind != ESP_OBJECTIVE_DICE) {
    const EspConfusion *counts = &report->rating->pooled.result;
    const EspMeasures measures = esp_confusion_measure(counts);
    g_autofree char *name = esp_objective_describe(objective);
    g_print(_("\nThe objective was %s.\nIt is %.4f there, with precision %.4f and recall %.4f.\n"),
            name, esp_objective_measure(objective, counts), measures.precision, measures.recall);
  }
  if (report->folds != NULL)
    esp_cli_print_rating(report->folds, G_MAXUINT);
}
