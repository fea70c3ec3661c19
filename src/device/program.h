/* Building an embedded OpenCL file, through the binary cache in the user's cache folder. */
#pragma once

#include "device/device.h"

/* Builds `name` for `device`, from or into the cache if `use_cache`. The caller releases it. */
cl_program esp_program_build(const EspDevice *device, const char *name, gboolean use_cache,
                             GError **error);
