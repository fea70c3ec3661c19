/* Finding devices and choosing among them. */
#include <glib/gi18n-lib.h>

#include "device/device.h"
#include "errors.h"

#define LEAST_LOCAL_MEMORY (32 * 1024)
#define LEAST_GPU_GROUP 256

const char *esp_device_type_name(EspDeviceType type) {
  static const char *const names[] = {"gpu", "cpu", "other"};
  return names[type];
}

static void free_info(gpointer data) {
  EspDeviceInfo *info = data;
  g_free(info->name);
  g_free(info->vendor);
  g_free(info->platform);
  g_free(info->driver);
  g_free(info->obstacle);
  g_free(info);
}

static char *device_text(cl_device_id id, cl_device_info what) {
  char text[1024] = "";
  clGetDeviceInfo(id, what, sizeof text - 1, text, NULL);
  return g_strstrip(g_utf8_make_valid(text, -1));
}

/* A property that is one unsigned integer, of whatever width; 0 if the driver does not answer. */
static guint64 device_number(cl_device_id id, cl_device_info what) {
  union {
    guint32 narrow;
    guint64 wide;
  } number = {.wide = 0};
  size_t size = 0;
  clGetDeviceInfo(id, what, sizeof number, &number, &size);
  return size == sizeof number.narrow ? number.narrow : number.wide;
}

static char *find_obstacle(const EspDeviceInfo *info) {
  g_autofree char *version = device_text(info->id, CL_DEVICE_VERSION);
  if (!device_number(info->id, CL_DEVICE_AVAILABLE))
    return g_strdup(_("its driver says that it is not available"));
  if (!device_number(info->id, CL_DEVICE_COMPILER_AVAILABLE))
    return g_strdup(_("its driver has no compiler"));
  if (g_str_has_prefix(version, "OpenCL 1.0") || g_str_has_prefix(version, "OpenCL 1.1"))
    return g_strdup(_("it lacks OpenCL 1.2"));
  if (info->local_memory < LEAST_LOCAL_MEMORY)
    return g_strdup(_("it has less than 32 KiB of local memory"));
  if (info->type != ESP_DEVICE_CPU && info->max_work_item_sizes[0] < LEAST_GPU_GROUP)
    return g_strdup(_("its work-groups hold fewer than 256 items"));
  return NULL;
}

static EspDeviceInfo *describe_device(cl_platform_id platform, cl_device_id id, guint index) {
  const guint64 ieee = CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT | CL_FP_DENORM;
  const guint64 type = device_number(id, CL_DEVICE_TYPE);
  char platform_name[1024] = "";
  clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name - 1, platform_name, NULL);

  EspDeviceInfo *info = g_new0(EspDeviceInfo, 1);
  info->id = id;
  info->index = index;
  info->type = ESP_DEVICE_OTHER;
  if (type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU))
    info->type = type & CL_DEVICE_TYPE_GPU ? ESP_DEVICE_GPU : ESP_DEVICE_CPU;
  info->name = device_text(id, CL_DEVICE_NAME);
  info->vendor = device_text(id, CL_DEVICE_VENDOR);
  info->platform = g_utf8_make_valid(platform_name, -1);
  info->driver = device_text(id, CL_DRIVER_VERSION);
  info->compute_units = (guint)device_number(id, CL_DEVICE_MAX_COMPUTE_UNITS);
  info->clock_mhz = (guint)device_number(id, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  info->memory = device_number(id, CL_DEVICE_GLOBAL_MEM_SIZE);
  info->largest_buffer = device_number(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info->local_memory = device_number(id, CL_DEVICE_LOCAL_MEM_SIZE);
  info->max_work_group_size = device_number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof info->max_work_item_sizes,
                  info->max_work_item_sizes, NULL);
  info->shares_memory = device_number(id, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  info->exact = (device_number(id, CL_DEVICE_SINGLE_FP_CONFIG) & ieee) == ieee;
  info->obstacle = find_obstacle(info);
  return info;
}

GPtrArray *esp_device_list(GError **error) {
  /* Some drivers, PoCL among them, crash if two threads start them at once. */
  static GMutex starting;
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&starting);

  g_autoptr(GPtrArray) devices = g_ptr_array_new_with_free_func(free_info);
  cl_platform_id platforms[16];
  cl_uint platform_count = 0;
  if (clGetPlatformIDs(G_N_ELEMENTS(platforms), platforms, &platform_count) != CL_SUCCESS)
    platform_count = 0;
  for (gsize p = 0; p < MIN(platform_count, G_N_ELEMENTS(platforms)); p++) {
    cl_device_id ids[64];
    cl_uint count = 0;
    if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, G_N_ELEMENTS(ids), ids, &count) !=
        CL_SUCCESS)
      continue;
    for (gsize d = 0; d < MIN(count, G_N_ELEMENTS(ids)); d++)
      g_ptr_array_add(devices, describe_device(platforms[p], ids[d], devices->len));
  }
  if (devices->len > 0)
    return g_steal_pointer(&devices);

  g_set_error_literal(
      error, ESP_ERROR, ESP_ERROR_NO_DEVICE,
      platform_count == 0
          ? _("No OpenCL driver is installed. To run on the processor, install PoCL (sudo apt "
              "install pocl-opencl-icd). For a GPU, install nvidia-opencl-icd, intel-opencl-icd "
              "or, for AMD, mesa-opencl-icd.")
          : _("An OpenCL driver is installed but offers no device. To run on the processor, "
              "install PoCL (sudo apt install pocl-opencl-icd). If it is installed, set "
              "POCL_CACHE_DIR to a folder that you can write to."));
  return NULL;
}

/* A GPU beats any other device, and one with its own memory beats an integrated one. */
static gboolean is_better(const EspDeviceInfo *a, const EspDeviceInfo *b) {
  if (a->type != b->type)
    return a->type < b->type;
  if (a->shares_memory != b->shares_memory)
    return b->shares_memory;
  return (guint64)a->compute_units * a->clock_mhz > (guint64)b->compute_units * b->clock_mhz;
}

static gboolean matches(const EspDeviceInfo *info, const char *choice) {
  guint64 index = 0;
  if (choice == NULL || g_str_equal(choice, esp_device_type_name(info->type)))
    return TRUE;
  return g_ascii_string_to_unsigned(choice, 10, 0, G_MAXUINT, &index, NULL) && index == info->index;
}

static char *list_devices(const GPtrArray *devices) {
  GString *list = g_string_new(NULL);
  for (guint i = 0; i < devices->len; i++) {
    const EspDeviceInfo *info = devices->pdata[i];
    g_string_append_printf(list, "%s%u: %s (%s)", i > 0 ? "; " : "", info->index, info->name,
                           esp_device_type_name(info->type));
  }
  return g_string_free(list, FALSE);
}

const EspDeviceInfo *esp_device_choose(const GPtrArray *devices, const char *choice,
                                       GError **error) {
  if (choice != NULL && !g_str_equal(choice, "gpu") && !g_str_equal(choice, "cpu") &&
      !g_ascii_string_to_unsigned(choice, 10, 0, G_MAXUINT, NULL, NULL)) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_VALUE,
                _("“%s” is not a device: give gpu, cpu or a device's number"), choice);
    return NULL;
  }
  const EspDeviceInfo *best = NULL;
  const EspDeviceInfo *unusable = NULL;
  for (guint i = 0; i < devices->len; i++) {
    const EspDeviceInfo *info = devices->pdata[i];
    if (!matches(info, choice))
      continue;
    if (info->obstacle != NULL)
      unusable = info;
    else if (best == NULL || is_better(info, best))
      best = info;
  }
  if (best == NULL && unusable != NULL) {
    g_set_error(error, ESP_ERROR, ESP_ERROR_NO_DEVICE,
                _("%s cannot be used: %s. PoCL (pocl-opencl-icd) runs on any processor."),
                unusable->name, unusable->obstacle);
  } else if (best == NULL) {
    g_autofree char *list = list_devices(devices);
    g_set_error(error, ESP_ERROR, ESP_ERROR_NO_DEVICE,
                _("There is no OpenCL device “%s”; is its driver installed? The devices are %s"),
                choice != NULL ? choice : "", list);
  }
  return best;
}
