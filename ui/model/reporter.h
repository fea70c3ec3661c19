/* Keeps the report on one pipeline, and measures its parts one after another on a worker thread.
 *
 * Emits "changed" when the report, the work or the problem has, and "progressed" a few times a
 * second while there is work. */
#pragma once

#include "evolve/report.h"
#include "model/engine.h"
#include "model/library.h"

/* In the order in which they are done. */
typedef enum {
  ESP_REPORT_WORK_RATING,
  ESP_REPORT_WORK_STAGES,
  ESP_REPORT_WORK_FOLDS,
  ESP_REPORT_WORK_NONE,
} EspReportWork;

#define ESP_TYPE_REPORTER (esp_reporter_get_type())
G_DECLARE_FINAL_TYPE(EspReporter, esp_reporter, ESP, REPORTER, GObject)

EspReporter *esp_reporter_new(EspEngine *engine, EspLibrary *library);

/* Starts a report on a copy of `graph`, which must be ready to run. Without a provenance it is
 * scored on all images that have masks, if there are any. */
void esp_reporter_begin(EspReporter *self, const EspGraph *graph, EspProvenance *provenance);
void esp_reporter_clear(EspReporter *self);

/* The stages take longer, so they are measured only once somebody asks. */
void esp_reporter_want_stages(EspReporter *self);

/* Repeats the report's search on folds of the images that have masks now. Stopping keeps the folds
 * that are finished. */
void esp_reporter_cross_validate(EspReporter *self, guint folds);
void esp_reporter_stop_folds(EspReporter *self);

/* Whether the work is under way or waits for its turn. */
gboolean esp_reporter_is_pending(EspReporter *self, EspReportWork part);
double esp_reporter_get_fraction(EspReporter *self, EspReportWork part);

/* The reporter keeps these until it next emits "changed". Each may be NULL. */
const EspReport *esp_reporter_get_report(EspReporter *self);
const char *esp_reporter_get_problem(EspReporter *self, EspReportWork part);
