/* A file or a folder that the user may choose in place of a default. Emits "changed". */
#pragma once

#include <gtk/gtk.h>

#define ESP_TYPE_PATH_BUTTON (esp_path_button_get_type())
G_DECLARE_FINAL_TYPE(EspPathButton, esp_path_button, ESP, PATH_BUTTON, GtkBox)

/* `title` names the button and its dialog, and `fallback` the default. Both must stay. */
void esp_path_button_set_up(EspPathButton *self, GtkFileChooserAction action, const char *title,
                            const char *fallback);

/* NULL stands for the default. */
const char *esp_path_button_get_path(EspPathButton *self);
void esp_path_button_set_path(EspPathButton *self, const char *path);

/* The path, or else that of the selected image if the button is in a tool page; or NULL. */
const char *esp_path_button_get_path_or_selected(EspPathButton *self);
