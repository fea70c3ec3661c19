/* How many work-groups of a kernel a compute unit can hold at a time. */
#pragma once

#include "device/device.h"

/* What a compute unit has, or what a work-group needs of it. */
typedef struct {
  guint groups;
  guint items;
  guint registers; /* 0 if unknown */
  guint64 local_memory;
} EspResources;

/* A CPU's core runs one group at a time, whatever its size: its `items` are 0. */
EspResources esp_resources_of_unit(const EspDeviceInfo *info);

/* `log` is that of a build with -cl-nv-verbose, or NULL. */
EspResources esp_resources_of_group(const EspDeviceInfo *info, cl_kernel kernel, const char *name,
                                    guint items, const char *log);

guint esp_resources_count_groups(EspResources unit, EspResources group);

gboolean esp_device_is_nvidia(const EspDeviceInfo *info);
