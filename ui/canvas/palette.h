/* A popover that lists the operators, and narrows the list as the user types.
 *
 * Emits "chosen" (const EspOperator *). */
#pragma once

#include <gtk/gtk.h>

#define ESP_TYPE_PALETTE (esp_palette_get_type())
G_DECLARE_FINAL_TYPE(EspPalette, esp_palette, ESP, PALETTE, GtkPopover)
