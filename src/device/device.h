/* Finding OpenCL devices, choosing one, and building its programs.
 *
 * An EspDevice is reference-counted and may be shared by threads; each thread then makes an
 * EspQueue (or an EspRunner, which holds one) of its own. */
#pragma once

#include <CL/cl.h>
#include <glib.h>

typedef enum {
  ESP_DEVICE_GPU,
  ESP_DEVICE_CPU,
  ESP_DEVICE_OTHER,
} EspDeviceType;

typedef struct {
  cl_device_id id;
  guint index; /* the N of `--device N` */
  EspDeviceType type;
  char *name;
  char *vendor;
  char *platform;
  char *driver;
  guint compute_units;
  guint clock_mhz;
  guint64 memory; /* bytes, as are the next two */
  guint64 largest_buffer;
  guint64 local_memory;
  gsize max_work_group_size;
  gsize max_work_item_sizes[3];
  gboolean shares_memory; /* with the host, as CPUs and integrated GPUs do */
  gboolean exact; /* rounds as IEEE 754 says, so it gives the same bits as any such device */
  char *obstacle; /* why it cannot be used, or NULL */
} EspDeviceInfo;

/* How a kernel's work is cut up. It never changes a result; cl/graph/spread.cl says how it is used.
 */
typedef struct {
  guint lanes;        /* pixels in a vector */
  guint group_width;  /* work-items across a work-group */
  guint group_height; /* and down it */
  guint band_height;  /* rows that a filter keeps in local memory at a time */
  guint tile_width;   /* pixels that a work-group covers */
  guint tile_height;
  guint rows_per_group; /* for kernels that give each work-item whole rows */
} EspGeometry;

typedef struct EspDevice EspDevice;

/* "gpu", "cpu" or "other". */
const char *esp_device_type_name(EspDeviceType type);

/* Every device, as EspDeviceInfo. With none it fails, saying what to install. */
GPtrArray *esp_device_list(GError **error);

/* The entry of `devices` that `choice` means: "gpu", "cpu", an index, or NULL for the best GPU and
 * else a CPU. A choice of another form is ESP_ERROR_VALUE. */
const EspDeviceInfo *esp_device_choose(const GPtrArray *devices, const char *choice,
                                       GError **error);

/* Opens the device that `choice` means; NULL defers to $ESPALIER_DEVICE. $ESPALIER_GEOMETRY, "gpu"
 * or "cpu", overrides the device's geometry, so that both can be tested on one device. Loading the
 * drivers takes up to a second: keep it off the main thread. A GPU that fails to open hands over
 * at once, and the result is then its successor. */
EspDevice *esp_device_open(const char *choice, GError **error);
EspDevice *esp_device_ref(EspDevice *device);
void esp_device_unref(EspDevice *device);

const EspDeviceInfo *esp_device_get_info(const EspDevice *device);
const EspGeometry *esp_device_get_geometry(const EspDevice *device);
cl_context esp_device_get_context(const EspDevice *device);

/* For people: "NVIDIA H100 (GPU)". */
char *esp_device_describe(const EspDevice *device);

/* The program made from the embedded file `name` ("ops/point.cl"), which the device owns. The
 * first call builds it, or loads it from the binary cache. */
cl_program esp_device_get_program(EspDevice *device, const char *name, GError **error);

/* Whether the driver has failed, as opposed to the work being wrong, too large or cancelled. */
gboolean esp_error_is_fault(const GError *error);

/* Gives `device`, which has had `fault`, the CPU device as its successor for good. Runners call
 * this by themselves. If it is a CPU, or there is none, the error tells of the fault and what to
 * do. */
gboolean esp_device_hand_over(EspDevice *device, const GError *fault, GError **error);

/* The device's successor, which it keeps, or else the device itself. */
EspDevice *esp_device_get_current(EspDevice *device);

/* For people: which device this one took over from, and why. NULL unless it is a successor. Any
 * lines after the first are the compiler's log. */
const char *esp_device_get_notice(const EspDevice *device);

/* Sets the one function of the process, or NULL, that is told of hand-overs: once for each failed
 * device, on the thread that met the fault. */
typedef void (*EspNoticeFunc)(const char *notice, gpointer user_data);
void esp_device_watch_hand_overs(EspNoticeFunc func, gpointer user_data);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspDevice, esp_device_unref)
