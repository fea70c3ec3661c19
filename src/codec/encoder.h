/* The encoder that saving needs for the formats that are coded on a device; see image/io.h. */
#pragma once

#include "device/device.h"
#include "image/io.h"

/* It touches the device only once it is used. Threads may share it. */
EspEncoder *esp_encoder_new(EspDevice *device);
void esp_encoder_free(EspEncoder *encoder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspEncoder, esp_encoder_free)
