/* The popover that shows which mask goes with which image, what is left over on either side, and
 * the switch that inverts the masks. */
#pragma once

#include "model/library.h"

#define ESP_TYPE_PAIRS (esp_pairs_get_type())
G_DECLARE_FINAL_TYPE(EspPairs, esp_pairs, ESP, PAIRS, GtkPopover)

/* Call once, before the popover is shown. */
void esp_pairs_set_library(EspPairs *self, EspLibrary *library);
