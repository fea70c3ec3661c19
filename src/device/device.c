#include "device/device.h"

#include <glib/gi18n-lib.h>

#include "device/program.h"
#include "device/status.h"
#include "errors.h"

struct EspDevice {
  GPtrArray *devices; /* owns `info` */
  const EspDeviceInfo *info;
  const EspGeometry *geometry;
  cl_context context;
  GMutex lock;          /* guards `programs` */
  GCond built;          /* a build has ended */
  GHashTable *programs; /* name to cl_program, or to NULL while a thread builds it */
  EspDevice *successor; /* owned; set once, when this device has failed */
  char *notice;         /* of a successor: what it took over from, and why */
};

/* Hand-overs happen one at a time, so that a device gets one successor and one notice. */
static struct {
  GMutex lock;
  EspNoticeFunc func;
  gpointer user_data;
} hand_overs;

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

/* It has no context yet. */
static EspDevice *new_device(GPtrArray *devices, const EspDeviceInfo *info) {
  EspDevice *device = g_atomic_rc_box_new0(EspDevice);
  device->devices = g_ptr_array_ref(devices);
  device->info = info;
  device->geometry = choose_geometry(info->type);
  device->programs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, release_program);
  g_mutex_init(&device->lock);
  g_cond_init(&device->built);
  return device;
}

static gboolean create_context(EspDevice *device, GError **error) {
  cl_int status = CL_SUCCESS;
  device->context = clCreateContext(NULL, 1, &device->info->id, NULL, NULL, &status);
  return esp_cl_check(status, "clCreateContext", error);
}

EspDevice *esp_device_open(const char *choice, GError **error) {
  if (choice == NULL && g_strcmp0(g_getenv("ESPALIER_DEVICE"), "") != 0)
    choice = g_getenv("ESPALIER_DEVICE");
  g_autoptr(GPtrArray) devices = esp_device_list(error);
  const EspDeviceInfo *info = devices != NULL ? esp_device_choose(devices, choice, error) : NULL;
  if (info == NULL)
    return NULL;
  g_autoptr(EspDevice) device = new_device(devices, info);
  g_autoptr(GError) fault = NULL;
  if (!create_context(device, &fault) && !esp_device_hand_over(device, fault, error))
    return NULL;
  return esp_device_ref(esp_device_get_current(device));
}

gboolean esp_error_is_fault(const GError *error) {
  return g_error_matches(error, ESP_ERROR, ESP_ERROR_DEVICE) ||
         g_error_matches(error, ESP_ERROR, ESP_ERROR_MEMORY);
}

static gboolean give_up(const EspDevice *device, const GError *fault, GError **error) {
  g_autofree char *name = esp_device_describe(device);
  g_set_error(error, fault->domain, fault->code,
              device->info->type == ESP_DEVICE_CPU
                  ? _("%s failed; try again, or choose another device. %s")
                  : _("%s failed, and there is no CPU device to take over; install PoCL (sudo apt "
                      "install pocl-opencl-icd). %s"),
              name, fault->message);
  return FALSE;
}

static gboolean appoint_successor(EspDevice *device, const GError *fault, GError **error) {
  const EspDeviceInfo *cpu = esp_device_choose(device->devices, "cpu", NULL);
  if (cpu == NULL || device->info->type == ESP_DEVICE_CPU)
    return give_up(device, fault, error);
  g_autoptr(EspDevice) successor = new_device(device->devices, cpu);
  g_autofree char *name = esp_device_describe(device);
  g_autoptr(GError) second_fault = NULL;
  if (!create_context(successor, &second_fault)) {
    give_up(successor, second_fault, error);
    g_prefix_error(error, _("%s failed. %s\n"), name, fault->message);
    return FALSE;
  }
  g_autofree char *successor_name = esp_device_describe(successor);
  successor->notice = g_strdup_printf(_("%s failed, so the work goes on with %s. %s"), name,
                                      successor_name, fault->message);
  g_atomic_pointer_set(&device->successor, esp_device_ref(successor));
  if (hand_overs.func != NULL)
    hand_overs.func(successor->notice, hand_overs.user_data);
  return TRUE;
}

gboolean esp_device_hand_over(EspDevice *device, const GError *fault, GError **error) {
  g_mutex_lock(&hand_overs.lock);
  const gboolean ok = device->successor != NULL || appoint_successor(device, fault, error);
  g_mutex_unlock(&hand_overs.lock);
  return ok;
}

void esp_device_watch_hand_overs(EspNoticeFunc func, gpointer user_data) {
  g_mutex_lock(&hand_overs.lock);
  hand_overs.func = func;
  hand_overs.user_data = user_data;
  g_mutex_unlock(&hand_overs.lock);
}

EspDevice *esp_device_get_current(EspDevice *device) {
  EspDevice *successor = g_atomic_pointer_get(&device->successor);
  return successor != NULL ? successor : device;
}

const char *esp_device_get_notice(const EspDevice *device) {
  return device->notice;
}

EspDevice *esp_device_ref(EspDevice *device) {
  return g_atomic_rc_box_acquire(device);
}

static void clear_device(gpointer data) {
  EspDevice *device = data;
  g_hash_table_unref(device->programs);
  g_clear_pointer(&device->context, clReleaseContext);
  g_clear_pointer(&device->successor, esp_device_unref);
  g_free(device->notice);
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
