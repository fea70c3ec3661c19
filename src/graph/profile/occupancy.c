#include "graph/profile/occupancy.h"

#include <CL/cl_ext.h>
#include <string.h>

#define WARP 32
#define REGISTER_GRAIN 8 /* a work-item's registers are handed out in these */

/* No query gives these limits of a multiprocessor. Each row holds from its compute capability on.
 */
static const struct {
  guint capability, groups, items, local_kibibytes;
} generations[] = {
    {0, 16, 2048, 48},   {50, 32, 2048, 64},  {52, 32, 2048, 96},   {60, 32, 2048, 64},
    {61, 32, 2048, 96},  {75, 16, 1024, 64},  {80, 32, 2048, 164},  {86, 16, 1536, 100},
    {89, 24, 1536, 100}, {90, 32, 2048, 228}, {120, 24, 1536, 100},
};

/* 0 where the driver does not know the attribute. */
static cl_uint ask(const EspDeviceInfo *info, cl_device_info what) {
  cl_uint value = 0;
  return clGetDeviceInfo(info->id, what, sizeof value, &value, NULL) == CL_SUCCESS ? value : 0;
}

gboolean esp_device_is_nvidia(const EspDeviceInfo *info) {
  return ask(info, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) > 0;
}

EspResources esp_resources_of_unit(const EspDeviceInfo *info) {
  if (info->type == ESP_DEVICE_CPU)
    return (EspResources){.groups = 1};
  if (!esp_device_is_nvidia(info))
    return (EspResources){G_MAXUINT, (guint)info->max_work_group_size, 0, info->local_memory};
  const guint capability = 10 * ask(info, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                           ask(info, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  gsize row = G_N_ELEMENTS(generations) - 1;
  while (generations[row].capability > capability)
    row--;
  return (EspResources){generations[row].groups, generations[row].items,
                        ask(info, CL_DEVICE_REGISTERS_PER_BLOCK_NV),
                        (guint64)generations[row].local_kibibytes << 10};
}

static guint round_up(guint number, guint grain) {
  return (number + grain - 1) / grain * grain;
}

static guint find_registers(const char *log, const char *name) {
  g_autofree char *entry = g_strdup_printf("entry function '%s'", name);
  const char *part = log != NULL ? strstr(log, entry) : NULL;
  const char *used = part != NULL ? strstr(part, "Used ") : NULL;
  return used != NULL ? (guint)g_ascii_strtoull(used + strlen("Used "), NULL, 10) : 0;
}

EspResources esp_resources_of_group(const EspDeviceInfo *info, cl_kernel kernel, const char *name,
                                    guint items, const char *log) {
  cl_ulong local_memory = 0;
  clGetKernelWorkGroupInfo(kernel, info->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_memory,
                           &local_memory, NULL);
  const guint registers = round_up(find_registers(log, name), REGISTER_GRAIN);
  return (EspResources){1, items, registers * round_up(items, WARP), local_memory};
}

guint esp_resources_count_groups(EspResources unit, EspResources group) {
  guint64 groups = unit.groups;
  if (unit.items > 0)
    groups = MIN(groups, unit.items / round_up(group.items, WARP));
  if (unit.registers > 0 && group.registers > 0)
    groups = MIN(groups, unit.registers / group.registers);
  if (unit.local_memory > 0 && group.local_memory > 0)
    groups = MIN(groups, unit.local_memory / group.local_memory);
  return (guint)MAX(groups, 1);
}
