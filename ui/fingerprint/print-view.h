/* The Fingerprints view: four pages that share a pipeline and a resolution. */
#pragma once

#include <adwaita.h>

#include "fingerprint/print-work.h"
#include "subjects/subject.h"

extern const EspSubject esp_subject_fingerprints;

#define ESP_TYPE_PRINT_VIEW (esp_print_view_get_type())
G_DECLARE_FINAL_TYPE(EspPrintView, esp_print_view, ESP, PRINT_VIEW, AdwBin)

/* These take one of the view's pages. The caller clears the recipe. */
EspPrintRecipe esp_print_view_copy_recipe(gpointer page);
void esp_print_view_compare(gpointer page, const char *first, const char *second);
