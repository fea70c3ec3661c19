/* The reporter's report: scores beside the baseline, the worst images, the stages,
 * cross-validation. Its buttons use the window's actions. Emits "image-chosen" with an image's
 * path. */
#pragma once

#include <adwaita.h>

#include "model/reporter.h"

#define ESP_TYPE_REPORT_PAGE (esp_report_page_get_type())
G_DECLARE_FINAL_TYPE(EspReportPage, esp_report_page, ESP, REPORT_PAGE, AdwBin)

/* Call once, before the page is shown. */
void esp_report_page_set_reporter(EspReportPage *self, EspReporter *reporter);

/* Whether to say that the canvas no longer holds the report's pipeline. */
void esp_report_page_set_outdated(EspReportPage *self, gboolean outdated);
