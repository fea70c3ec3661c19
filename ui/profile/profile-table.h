/* A profile as a sortable table, whose nodes open to show their kernels.
 *
 * Emits "node-chosen" with a node's id when the user selects it or one of its kernels. */
#pragma once

#include <adwaita.h>

#include "graph/profile.h"

#define ESP_TYPE_PROFILE_TABLE (esp_profile_table_get_type())
G_DECLARE_FINAL_TYPE(EspProfileTable, esp_profile_table, ESP, PROFILE_TABLE, AdwBin)

/* Borrows `profile`, which may be NULL, until the next call. */
void esp_profile_table_show(EspProfileTable *self, const EspProfile *profile);
