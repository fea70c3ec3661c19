/* A popover that lists the operators which a search may use, to ban or to favour them. */
#pragma once

#include <gtk/gtk.h>

#include "model/evolution.h"

#define ESP_TYPE_FAVOUR_LIST (esp_favour_list_get_type())
G_DECLARE_FINAL_TYPE(EspFavourList, esp_favour_list, ESP, FAVOUR_LIST, GtkPopover)

/* Call once, before the list is shown. */
void esp_favour_list_set_evolution(EspFavourList *self, EspEvolution *evolution);

/* Lists what this search uses, and whatever else has been banned or favoured. */
void esp_favour_list_set_preset(EspFavourList *self, EspPreset preset);
