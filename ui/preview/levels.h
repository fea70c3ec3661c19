/* The popover that says how values become colours: a histogram with the display range, and the
 * colour map. Emits "changed" when the user alters one of them. */
#pragma once

#include <gtk/gtk.h>

#include "model/previewer.h"

#define ESP_TYPE_LEVELS (esp_levels_get_type())
G_DECLARE_FINAL_TYPE(EspLevels, esp_levels, ESP, LEVELS, GtkPopover)

void esp_levels_show_frame(EspLevels *self, const EspFrame *frame);

/* With its range, stretch, map and overlay set. */
EspDisplay esp_levels_get_display(EspLevels *self);
void esp_levels_toggle_stretch(EspLevels *self);
