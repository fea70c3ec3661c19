/* A popover that lists the operators, and narrows the list as the user types.
 *
 * Emits "chosen" (const EspOperator *). */
#pragma once

#include <gtk/gtk.h>

#include "graph/operator.h"

#define ESP_TYPE_PALETTE (esp_palette_get_type())
G_DECLARE_FINAL_TYPE(EspPalette, esp_palette, ESP, PALETTE, GtkPopover)

/* Decides which operators are on offer. Call once, before the palette is shown. */
typedef gboolean (*EspPaletteFilter)(const EspOperator *op, gpointer data);
void esp_palette_set_filter(EspPalette *self, EspPaletteFilter filter, gpointer data);
