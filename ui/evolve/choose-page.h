/* Evolution by eye: a generation of a lineage as a grid of pictures, from which the user breeds on.
 *
 * Emits "opened" with an EspCandidate that the user wants on the canvas. */
#pragma once

#include <adwaita.h>

#include "model/evolution-lineage.h"

#define ESP_TYPE_CHOOSE_PAGE (esp_choose_page_get_type())
G_DECLARE_FINAL_TYPE(EspChoosePage, esp_choose_page, ESP, CHOOSE_PAGE, AdwBin)

/* Call once, before the page is shown. */
void esp_choose_page_set_models(EspChoosePage *self, EspLineage *lineage, EspEngine *engine,
                                EspLibrary *library);
