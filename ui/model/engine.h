/* The application's OpenCL device, which is opened in the background.
 *
 * Emits "changed" when a device is open, has failed to open, or has handed over to the CPU. The
 * setting "device" chooses another at any time; work that is under way ends on the one that it
 * began on. */
#pragma once

#include <glib-object.h>

#include "device/device.h"

#define ESP_TYPE_ENGINE (esp_engine_get_type())
G_DECLARE_FINAL_TYPE(EspEngine, esp_engine, ESP, ENGINE, GObject)

/* `choice` is as for esp_device_open(). If it is not NULL, it counts until the setting changes. */
EspEngine *esp_engine_new(const char *choice);

/* The engine keeps a device for as long as it lives. NULL while there is none. */
EspDevice *esp_engine_get_device(EspEngine *self);

/* Why there is no device, or why it is not the chosen one; or NULL. */
char *esp_engine_get_trouble(EspEngine *self);

/* Whether nobody has named the device, so that an export may use the others too. */
gboolean esp_engine_is_automatic(EspEngine *self);

/* What the setting may hold: a name for each device that can be used. NULL before they are known.
 */
const char *const *esp_engine_get_names(EspEngine *self);

/* A line that names the device, or says that there is none. */
char *esp_engine_describe(EspEngine *self);
