/* The preferences: the device, and light or dark. They take effect at once. */
#pragma once

#include <adwaita.h>

#include "model/engine.h"

#define ESP_TYPE_PREFERENCES (esp_preferences_get_type())
G_DECLARE_FINAL_TYPE(EspPreferences, esp_preferences, ESP, PREFERENCES, AdwPreferencesWindow)

EspPreferences *esp_preferences_new(GtkWindow *parent, EspEngine *engine);
