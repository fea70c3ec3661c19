/* A table of numbers, which a click on a heading sorts. */
#pragma once

#include <adwaita.h>

#include "graph/table.h"

#define ESP_TYPE_TABLE_VIEW (esp_table_view_get_type())
G_DECLARE_FINAL_TYPE(EspTableView, esp_table_view, ESP, TABLE_VIEW, AdwBin)

/* Takes a reference. The view is hidden while `table` is NULL. */
void esp_table_view_set_table(EspTableView *self, EspTable *table);
