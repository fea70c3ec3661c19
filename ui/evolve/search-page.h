/* The candidates of a search: a gallery of the leaders, and a plot of accuracy against size.
 *
 * Emits "opened" with an EspCandidate that the user wants on the canvas. */
#pragma once

#include <adwaita.h>

#include "model/evolution.h"

#define ESP_TYPE_SEARCH_PAGE (esp_search_page_get_type())
G_DECLARE_FINAL_TYPE(EspSearchPage, esp_search_page, ESP, SEARCH_PAGE, AdwBin)

/* Call once, before the page is shown. */
void esp_search_page_set_models(EspSearchPage *self, EspEvolution *evolution, EspEngine *engine,
                                EspLibrary *library);
