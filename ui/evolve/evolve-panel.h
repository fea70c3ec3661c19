/* The settings of a search, its progress, its fitness chart and its learning nodes. */
#pragma once

#include <adwaita.h>

#include "evolve/rating.h"
#include "model/evolution.h"

#define ESP_TYPE_EVOLVE_PANEL (esp_evolve_panel_get_type())
G_DECLARE_FINAL_TYPE(EspEvolvePanel, esp_evolve_panel, ESP, EVOLVE_PANEL, AdwBin)

/* Call once, before the panel is shown. */
void esp_evolve_panel_set_models(EspEvolvePanel *self, EspEvolution *evolution,
                                 EspLibrary *library);

EspEvolveOptions esp_evolve_panel_get_options(EspEvolvePanel *self);

/* Shows the score of the search that has ended, as a way to its report; NULL hides it. */
void esp_evolve_panel_show_rating(EspEvolvePanel *self, const EspRating *rating);
