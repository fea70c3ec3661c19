/* The application's OpenCL device, which is opened in the background.
 *
 * Emits "changed" once, when the device is open or has failed to open. */
#pragma once

#include <glib-object.h>

#include "device/device.h"

#define ESP_TYPE_ENGINE (esp_engine_get_type())
G_DECLARE_FINAL_TYPE(EspEngine, esp_engine, ESP, ENGINE, GObject)

/* `choice` is as for esp_device_open(). */
EspEngine *esp_engine_new(const char *choice);

/* The engine keeps both. Both are NULL while the device is being opened. */
EspDevice *esp_engine_get_device(EspEngine *self);
const GError *esp_engine_get_error(EspEngine *self);

/* A line that names the device, or says that there is none. */
char *esp_engine_describe(EspEngine *self);
