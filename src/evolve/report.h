/* All that is known of a pipeline, and its account in plain text for a methods section. */
#pragma once

#include "evolve/anatomy.h"
#include "evolve/rating.h"

/* It owns its members, and all but the graph may be NULL. */
typedef struct {
  EspGraph *graph;
  EspProvenance *provenance; /* of the search that made the graph */
  EspRating *rating;
  GArray *stages;   /* of EspContribution, on the same pixels as the rating */
  EspRating *folds; /* of a cross-validation */
} EspReport;

/* Of a copy of `graph`, which must be ready to run. Nothing is measured yet. */
EspReport *esp_report_new(const EspGraph *graph, EspProvenance *provenance);
void esp_report_free(EspReport *report);

/* These set the rating and the stages. With a provenance they measure what the search held out,
 * and `dataset` is not read. */
gboolean esp_report_judge(EspReport *report, EspRunner *runner, const EspDataset *dataset,
                          EspScoreFunc func, gpointer user_data, GCancellable *cancellable,
                          GError **error);
gboolean esp_report_weigh_stages(EspReport *report, EspRunner *runner, const EspDataset *dataset,
                                 EspScoreFunc func, gpointer user_data, GCancellable *cancellable,
                                 GError **error);

/* Translated. A paragraph is one line, so that it can be pasted. */
char *esp_report_to_text(const EspReport *report);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspReport, esp_report_free)
