#include "graph/profile/probe.h"

#include <math.h>

#include "device/program.h"
#include "device/status.h"
#include "graph/profile/occupancy.h"

#define MOST_ITEMS ((gsize)1 << 24)         /* of a launch that is counted */
#define CPU_COPY_BYTES ((guint64)128 << 20) /* more than a cache holds */
#define GPU_COPY_BYTES ((guint64)512 << 20)
#define COPY_ROWS 16 /* of a tile's width, for each row of work-items in a group */
#define COPIES 3

/* Any of these may be NULL. */
typedef struct {
  EspTwin *twin;
  cl_program built;
  char *log; /* NVIDIA's account of the original's registers */
} Program;

struct EspProbe {
  EspDevice *device;
  cl_command_queue queue;
  GHashTable *programs; /* by name */
  cl_mem shadow;        /* the twins' pool */
  size_t shadow_bytes;
};

static void free_program(gpointer data) {
  Program *program = data;
  g_clear_pointer(&program->twin, esp_twin_free);
  g_clear_pointer(&program->built, clReleaseProgram);
  g_free(program->log);
  g_free(program);
}

EspProbe *esp_probe_new(EspDevice *device, GError **error) {
  cl_int status = CL_SUCCESS;
  cl_command_queue queue =
      clCreateCommandQueue(esp_device_get_context(device), esp_device_get_info(device)->id,
                           CL_QUEUE_PROFILING_ENABLE, &status);
  if (!esp_cl_check(status, "clCreateCommandQueue", error))
    return NULL;
  EspProbe *probe = g_new(EspProbe, 1);
  *probe = (EspProbe){esp_device_ref(device), queue,
                      g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_program)};
  return probe;
}

void esp_probe_free(EspProbe *probe) {
  clFinish(probe->queue);
  g_clear_pointer(&probe->shadow, clReleaseMemObject);
  g_hash_table_unref(probe->programs);
  clReleaseCommandQueue(probe->queue);
  esp_device_unref(probe->device);
  g_free(probe);
}

EspDevice *esp_probe_get_device(const EspProbe *probe) {
  return probe->device;
}

/* The driver tells registers only while it compiles, so the source is made new to its cache, and
 * the answer is kept in ours. */
static char *ask_for_registers(const EspDevice *device, const char *name, const char *source,
                               const char *options) {
  g_autofree char *fresh = g_strdup_printf("%s\nkernel void fresh_%" G_GINT64_FORMAT "(void) {}\n",
                                           source, g_get_real_time());
  g_autofree char *verbose = g_strconcat(options, " -cl-nv-verbose", NULL);
  g_autofree char *path = esp_program_get_cache_path(esp_device_get_info(device), source, verbose);
  char *log = NULL;
  if (g_file_get_contents(path, &log, NULL, NULL))
    return log;
  cl_program built = esp_program_compile(device, name, fresh, verbose, NULL);
  log = built != NULL ? esp_program_get_log(device, built) : NULL;
  g_clear_pointer(&built, clReleaseProgram);
  if (log != NULL)
    g_file_set_contents(path, log, -1, NULL);
  return log;
}

static const Program *find_program(EspProbe *probe, const char *name) {
  Program *program = g_hash_table_lookup(probe->programs, name);
  if (program != NULL)
    return program;
  program = g_new0(Program, 1);
  g_hash_table_insert(probe->programs, (gpointer)name, program);
  g_autofree char *source = esp_program_get_source(name, NULL);
  g_autofree char *options = esp_program_get_options(probe->device);
  if (source == NULL)
    return program;
  if (esp_device_is_nvidia(esp_device_get_info(probe->device)))
    program->log = ask_for_registers(probe->device, name, source, options);
  g_autoptr(GError) error = NULL;
  program->twin = esp_twin_new(source, options);
  if (program->twin != NULL)
    program->built =
        esp_program_compile(probe->device, name, program->twin->source, options, &error);
  if (program->built == NULL)
    g_debug("%s has no twin. %s", name, error != NULL ? error->message : "");
  return program;
}

guint esp_probe_get_length(const EspProbe *probe, const EspKernel *kernel) {
  const Program *program = g_hash_table_lookup(probe->programs, kernel->program);
  return program != NULL && program->twin != NULL
             ? GPOINTER_TO_UINT(g_hash_table_lookup(program->twin->lengths, kernel->name))
             : 0;
}

/* Waits for the event, and releases it. */
static cl_int time_event(cl_event event, double *seconds) {
  cl_ulong start = 0;
  cl_ulong end = 0;
  cl_int status = clWaitForEvents(1, &event);
  if (status == CL_SUCCESS)
    status = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
  if (status == CL_SUCCESS)
    status = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
  clReleaseEvent(event);
  *seconds = (double)MAX(end - start, 1) * 1e-9;
  return status;
}

static cl_mem make_buffer(const EspProbe *probe, size_t bytes) {
  return clCreateBuffer(esp_device_get_context(probe->device), CL_MEM_READ_WRITE, bytes, NULL,
                        NULL);
}

static gboolean copy_pool(EspProbe *probe, cl_mem pool) {
  size_t bytes = 0;
  clGetMemObjectInfo(pool, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
  if (bytes > esp_device_get_info(probe->device)->memory / 4)
    return FALSE;
  if (probe->shadow == NULL || bytes > probe->shadow_bytes) {
    g_clear_pointer(&probe->shadow, clReleaseMemObject);
    probe->shadow = make_buffer(probe, bytes);
    probe->shadow_bytes = bytes;
  }
  return probe->shadow != NULL &&
         clEnqueueCopyBuffer(probe->queue, pool, probe->shadow, 0, 0, bytes, 0, NULL, NULL) ==
             CL_SUCCESS &&
         clFinish(probe->queue) == CL_SUCCESS;
}

double esp_sums_add_tallies(EspSums *sums, const EspTally *tallies, gsize count) {
  double bytes = 0;
  for (gsize first = 0; first < count; first += ESP_NEIGHBOURS) {
    const gsize end = MIN(first + ESP_NEIGHBOURS, count);
    double most = 0;
    for (gsize i = first; i < end; i++) {
      const double work = (double)tallies[i].arithmetic + tallies[i].global + tallies[i].local;
      most = MAX(most, work);
      sums->work += work;
      sums->arithmetic += tallies[i].arithmetic;
      sums->global += tallies[i].global;
      sums->local += tallies[i].local;
      sums->barriers += tallies[i].barriers;
      bytes += tallies[i].bytes;
    }
    sums->lockstep += most * (double)(end - first);
  }
  sums->items += (double)count;
  return bytes;
}

static void run_twin(EspProbe *probe, const Program *program, EspLaunch launch, gsize items,
                     EspSums *sums) {
  const gsize size = items * sizeof(EspTally);
  g_autofree EspTally *tallies = g_try_malloc(size);
  cl_kernel kernel = clCreateKernel(program->built, launch.kernel->name, NULL);
  cl_mem buffer = make_buffer(probe, size);
  cl_uint arguments = 0;
  launch.pool = probe->shadow;
  if (tallies != NULL && kernel != NULL && buffer != NULL &&
      clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof arguments, &arguments, NULL) ==
          CL_SUCCESS &&
      clSetKernelArg(kernel, arguments - 1, sizeof(cl_mem), &buffer) == CL_SUCCESS &&
      esp_launch_enqueue(&launch, kernel, probe->queue, NULL) == CL_SUCCESS &&
      clEnqueueReadBuffer(probe->queue, buffer, CL_TRUE, 0, size, tallies, 0, NULL, NULL) ==
          CL_SUCCESS)
    sums->bytes = fmin(sums->bytes, esp_sums_add_tallies(sums, tallies, items));
  g_clear_pointer(&buffer, clReleaseMemObject);
  g_clear_pointer(&kernel, clReleaseKernel);
}

gboolean esp_probe_launch(EspProbe *probe, const EspLaunch *launch, cl_kernel kernel,
                          gboolean counting, EspSums *sums, GError **error) {
  const EspDeviceInfo *info = esp_device_get_info(probe->device);
  const Program *program = find_program(probe, launch->kernel->program);
  const gsize groups = launch->groups[0] * launch->groups[1] * launch->groups[2];
  const gsize items = groups * launch->items;
  counting =
      counting && program->built != NULL && items <= MOST_ITEMS && copy_pool(probe, launch->pool);

  *sums = (EspSums){.launches = 1, .bytes = launch->bytes};
  cl_event event = NULL;
  cl_int status = esp_launch_enqueue(launch, kernel, probe->queue, &event);
  if (status == CL_SUCCESS)
    status = time_event(event, &sums->seconds);
  if (!esp_cl_check(status, launch->kernel->name, error))
    return FALSE;
  if (counting)
    run_twin(probe, program, *launch, items, sums);

  const EspResources unit = esp_resources_of_unit(info);
  const double resident =
      esp_resources_count_groups(unit, esp_resources_of_group(info, kernel, launch->kernel->name,
                                                              (guint)launch->items, program->log));
  const double occupancy = unit.items > 0 ? resident * (double)launch->items / unit.items : 1;
  sums->occupied_seconds = sums->seconds * fmin(occupancy, 1);
  sums->filled_seconds = sums->seconds * fmin((double)groups / (resident * info->compute_units), 1);
  if (items == 1 || launch->kernel->spread == ESP_SPREAD_IMAGES)
    sums->serial_seconds = sums->seconds;
  return TRUE;
}

/* The driver's own copy has one thread on a CPU, and is hard to beat on a GPU: both are tried. */
static double time_copies(EspProbe *probe, cl_kernel kernel, const cl_mem *buffers, size_t bytes) {
  const EspGeometry *geometry = esp_device_get_geometry(probe->device);
  const size_t local = (size_t)geometry->group_width * geometry->group_height;
  const cl_uint vectors =
      geometry->tile_width / geometry->lanes * geometry->group_height * COPY_ROWS;
  const size_t groups = bytes / (sizeof(float) * geometry->lanes * vectors);
  const size_t global = groups * local;
  bytes = groups * vectors * geometry->lanes * sizeof(float);
  cl_int status = clSetKernelArg(kernel, 2, sizeof vectors, &vectors);
  for (cl_uint i = 0; i < 2 && status == CL_SUCCESS; i++)
    status = clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]);
  if (status == CL_SUCCESS)
    status = clEnqueueFillBuffer(probe->queue, buffers[0], &(cl_float16){{1}}, sizeof(cl_float16),
                                 0, bytes, 0, NULL, NULL);
  double best = NAN;
  for (guint i = 0; i < 2 * COPIES && status == CL_SUCCESS; i++) {
    cl_event event = NULL;
    double seconds = 0;
    status = i % 2 == 0 ? clEnqueueCopyBuffer(probe->queue, buffers[0], buffers[1], 0, 0, bytes, 0,
                                              NULL, &event)
                        : clEnqueueNDRangeKernel(probe->queue, kernel, 1, NULL, &global, &local, 0,
                                                 NULL, &event);
    if (status == CL_SUCCESS && time_event(event, &seconds) == CL_SUCCESS)
      best = fmax(best, 2 * (double)bytes / seconds);
  }
  return best;
}

double esp_probe_measure_bandwidth(EspProbe *probe) {
  const EspDeviceInfo *info = esp_device_get_info(probe->device);
  const guint64 wanted = info->type == ESP_DEVICE_CPU ? CPU_COPY_BYTES : GPU_COPY_BYTES;
  const size_t bytes = MIN(wanted, MIN(info->largest_buffer, info->memory / 8));
  g_clear_pointer(&probe->shadow, clReleaseMemObject);
  cl_program program = esp_device_get_program(probe->device, "graph/profile.cl", NULL);
  cl_kernel kernel = program != NULL ? clCreateKernel(program, "copy_vectors", NULL) : NULL;
  cl_mem buffers[] = {make_buffer(probe, bytes), make_buffer(probe, bytes)};
  const double bandwidth = kernel != NULL && buffers[0] != NULL && buffers[1] != NULL
                               ? time_copies(probe, kernel, buffers, bytes)
                               : NAN;
  g_clear_pointer(&buffers[0], clReleaseMemObject);
  g_clear_pointer(&buffers[1], clReleaseMemObject);
  g_clear_pointer(&kernel, clReleaseKernel);
  return bandwidth;
}
