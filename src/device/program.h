/* Building an embedded OpenCL file, through the binary cache in the user's cache folder. */
#pragma once

#include "device/device.h"

/* Builds `name` for `device`. The caller releases the program. */
cl_program esp_program_build(const EspDevice *device, const char *name, GError **error);
