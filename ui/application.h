/* The application: its command line, its shortcuts, and the device that its windows share. */
#pragma once

#include <adwaita.h>

#define ESP_TYPE_APPLICATION (esp_application_get_type())
G_DECLARE_FINAL_TYPE(EspApplication, esp_application, ESP, APPLICATION, AdwApplication)

EspApplication *esp_application_new(void);
