/* The manual, from the pages of docs/ that are built into the program. */
#pragma once

#include <adwaita.h>

#define ESP_TYPE_HELP_WINDOW (esp_help_window_get_type())
G_DECLARE_FINAL_TYPE(EspHelpWindow, esp_help_window, ESP, HELP_WINDOW, AdwWindow)

/* Brings up the application's one help window. */
void esp_help_window_present(GtkApplication *application);

/* Follows a link such as "files.md#masks". Returns FALSE if there is no such page or heading. */
gboolean esp_help_window_go(EspHelpWindow *self, const char *link);
