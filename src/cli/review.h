/* What `evolve` does to show how far its result can be trusted: the options for that, and the work
 * that follows the search. */
#pragma once

#include "cli/report.h"

typedef struct {
  char *objective;
  char *miss_weight;
  char *folds;
  char *account;
  gboolean probability;
  guint fold_count; /* 0 for none; set by esp_review_read() */
} EspReviewOptions;

/* Checks what was given, and sets the search's objective. `output` is the pipeline's file. */
gboolean esp_review_read(EspReviewOptions *given, const char *output, EspEvolveOptions *search,
                         GError **error);

/* What can only be checked against the data. */
gboolean esp_review_check(const EspReviewOptions *given, const EspDataset *dataset,
                          const EspEvolveOptions *search, GError **error);

/* Adds the outputs that were asked for to the search's result, or says why it cannot. */
void esp_review_add_outputs(const EspReviewOptions *given, EspGraph *graph);

/* Scores the held-out part of a search that has ended, cross-validates unless `interrupt` is
 * cancelled, and writes the account. After a failure the report has what was measured until then.
 */
gboolean esp_review_run(const EspReviewOptions *given, EspReport *report, EspRunner *runner,
                        EspTeam *team, const EspDataset *dataset, GCancellable *interrupt,
                        GError **error);

void esp_review_add_to_json(EspJson *json, const EspReport *report);
void esp_review_print(const EspReport *report);
