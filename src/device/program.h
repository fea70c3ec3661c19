/* Building an embedded OpenCL file, through the binary cache in the user's cache folder. */
#pragma once

#include "device/device.h"

/* Builds `name` for `device`, from or into the cache if `use_cache`. The caller releases it. */
cl_program esp_program_build(const EspDevice *device, const char *name, gboolean use_cache,
                             GError **error);

/* The steps of that. The source has its includes in place. */
char *esp_program_get_source(const char *name, GError **error);
char *esp_program_get_options(const EspDevice *device);
char *esp_program_get_cache_path(const EspDeviceInfo *info, const char *source,
                                 const char *options);
cl_program esp_program_compile(const EspDevice *device, const char *name, const char *source,
                               const char *options, GError **error);
char *esp_program_get_log(const EspDevice *device, cl_program program);
