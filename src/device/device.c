#include "device/device.h"

#include <glib/gi18n-lib.h>

#include "device/program.h"
#include "device/status.h"

struct EspDevice {
  GPtrArray *devices; /* owns `info` */
  const EspDeviceInfo *info;
  const EspGeometry *geometry;
  cl_context context;
  GMutex lock;          /* guards `programs` */
  GCond built;          /* a build has ended */
  GHashTable *programs; /* name to cl_program, or to NULL while a thread builds it */
};

/* A CPU runs one work-item a group, which walks long rows in wide vectors. */
static const EspGeometry cpu_geometry = {
    .lanes = 16,
    .group_width = 1,
    .group_height = 1,
    .band_height = 4,
    .tile_width = 1280,
    .tile_height = 64,
    .rows_per_group = 32,
};

/* On a GPU, 32 neighbouring work-items read 512 consecutive bytes. */
static const EspGeometry gpu_geometry = {
    .lanes = 4,
    .group_width = 32,
    .group_height = 8,
    .band_height = 8,
    .tile_width = 128,
    .tile_height = 32,
    .rows_per_group = 32,
};

static const EspGeometry *choose_geometry(EspDeviceType type) {
  const char *forced = g_getenv("ESPALIER_GEOMETRY");
  if (forced != NULL && *forced != '\0')
    return g_str_equal(forced, "cpu") ? &cpu_geometry : &gpu_geometry;
  return type == ESP_DEVICE_CPU ? &cpu_geometry : &gpu_geometry;
}

static void release_program(gpointer program) {
  if (program != NULL)
    clReleaseProgram(program);
}

EspDevice *esp_device_open(const char *choice, GError **error) {
  if (choice == NULL && g_strcmp0(g_getenv("ESPALIER_DEVICE"), "") != 0)
    choice = g_getenv("ESPALIER_DEVICE");
  g_autoptr(GPtrArray) devices = esp_device_list(error);
  const EspDeviceInfo *info = devices != NULL ? esp_device_choose(devices, choice, error) : NULL;
  if (info == NULL)
    return NULL;
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(NULL, 1, &info->id, NULL, NULL, &status);
  if (!esp_cl_check(status, "clCreateContext", error)) {
    g_prefix_error(error, "%s: ", info->name);
    return NULL;
  }

  EspDevice *device = g_atomic_rc_box_new0(EspDevice);
  device->devices = g_steal_pointer(&devices);
  device->info = info;
  device->geometry = choose_geometry(info->type);
  device->context = context;
  device->programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_program);
  g_mutex_init(&device->lock);
  g_cond_init(&device->built);
  return device;
}

EspDevice *esp_device_ref(EspDevice *device) {
  return g_atomic_rc_box_acquire(device);
}

static void clear_device(gpointer data) {
  EspDevice *device = data;
  g_hash_table_unref(device->programs);
  clReleaseContext(device->context);
  g_ptr_array_unref(device->devices);
  g_mutex_clear(&device->lock);
  g_cond_clear(&device->built);
}

void esp_device_unref(EspDevice *device) {
  g_atomic_rc_box_release_full(device, clear_device);
}

const EspDeviceInfo *esp_device_get_info(const EspDevice *device) {
  return device->info;
}

const EspGeometry *esp_device_get_geometry(const EspDevice *device) {
  return device->geometry;
}

cl_context esp_device_get_context(const EspDevice *device) {
  return device->context;
}

char *esp_device_describe(const EspDevice *device) {
  const EspDeviceInfo *info = device->info;
  if (info->type == ESP_DEVICE_OTHER)
    return g_strdup(info->name);
  return g_strdup_printf(info->type == ESP_DEVICE_GPU ? _("%s (GPU)") : _("%s (CPU)"), info->name);
}

/* PoCL keeps binaries by itself. Asked for one, it compiles every kernel a second time, which makes
 * a first start four times as long. */
static gboolean caches_binaries(const EspDeviceInfo *info) {
  return g_str_equal(info->platform, "Portable Computing Language");
}

cl_program esp_device_get_program(EspDevice *device, const char *name, GError **error) {
  gpointer program = NULL;
  g_mutex_lock(&device->lock);
  while (g_hash_table_lookup_extended(device->programs, name, NULL, &program) && program == NULL)
    g_cond_wait(&device->built, &device->lock);

  if (program == NULL) {
    /* The lock is given up meanwhile, so that a preview need not wait for evolution's kernels. */
    g_hash_table_insert(device->programs, g_strdup(name), NULL);
    g_mutex_unlock(&device->lock);
    program = esp_program_build(device, name, !caches_binaries(device->info), error);
    g_mutex_lock(&device->lock);
    if (program != NULL)
      g_hash_table_insert(device->programs, g_strdup(name), program);
    else
      g_hash_table_remove(device->programs, name);
    g_cond_broadcast(&device->built);
  }
  g_mutex_unlock(&device->lock);
  return program;
}
