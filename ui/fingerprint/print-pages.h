/* The pages of the Fingerprints view. */
#pragma once

#include "subjects/tool-page.h"

#define ESP_TYPE_PRINT_ANALYSE (esp_print_analyse_get_type())
G_DECLARE_FINAL_TYPE(EspPrintAnalyse, esp_print_analyse, ESP, PRINT_ANALYSE, EspToolPage)

#define ESP_TYPE_PRINT_COMPARE (esp_print_compare_get_type())
G_DECLARE_FINAL_TYPE(EspPrintCompare, esp_print_compare, ESP, PRINT_COMPARE, EspToolPage)

void esp_print_compare_set_paths(EspPrintCompare *self, const char *first, const char *second);

#define ESP_TYPE_PRINT_SEARCH (esp_print_search_get_type())
G_DECLARE_FINAL_TYPE(EspPrintSearch, esp_print_search, ESP, PRINT_SEARCH, EspToolPage)

#define ESP_TYPE_PRINT_EVALUATE (esp_print_evaluate_get_type())
G_DECLARE_FINAL_TYPE(EspPrintEvaluate, esp_print_evaluate, ESP, PRINT_EVALUATE, EspToolPage)
