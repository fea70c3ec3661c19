/* An operator, with switches that ban it or favour it. */
#pragma once

#include <gtk/gtk.h>

#include "model/evolution.h"

#define ESP_TYPE_FAVOUR_ROW (esp_favour_row_get_type())
G_DECLARE_FINAL_TYPE(EspFavourRow, esp_favour_row, ESP, FAVOUR_ROW, GtkListBoxRow)

GtkWidget *esp_favour_row_new(EspEvolution *evolution, const EspOperator *op);
const EspOperator *esp_favour_row_get_operator(EspFavourRow *self);
