#include "faults/injector.h"

#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>

#define MAX_RULES 4
#define GPU_MEMORY ((cl_ulong)256 << 20) /* so little that the pool soon has to grow */

/* The OpenCL library's own version of a function. */
#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

typedef struct {
  gboolean gpu;
  char function[32];
  guint nth;
  gboolean lasting;
  guint calls;
} Rule;

static GMutex lock; /* guards the next three */
static Rule rules[MAX_RULES];
static guint rule_count;
static guint failed;
static _Atomic int alive;
static gboolean preloaded;

void esp_injector_arm(const char *text) {
  g_auto(GStrv) parts = g_strsplit(text, ",", MAX_RULES);
  g_mutex_lock(&lock);
  failed = 0;
  rules[0].calls = 0;
  for (rule_count = 0; parts[rule_count] != NULL; rule_count++) {
    g_auto(GStrv) fields = g_strsplit(parts[rule_count], ":", -1);
    g_assert_cmpuint(g_strv_length(fields), ==, 3);
    Rule *rule = &rules[rule_count];
    *rule = (Rule){.gpu = g_str_equal(fields[0], "gpu"),
                   .nth = (guint)g_ascii_strtoull(fields[2], NULL, 10),
                   .lasting = g_str_has_suffix(fields[2], "+")};
    g_strlcpy(rule->function, fields[1], sizeof rule->function);
  }
  g_mutex_unlock(&lock);
}

EspInjectorCounts esp_injector_get_counts(void) {
  g_mutex_lock(&lock);
  const EspInjectorCounts counts = {rules[0].calls, failed, alive};
  g_mutex_unlock(&lock);
  return counts;
}

__attribute__((constructor)) static void read_environment(void) {
  preloaded = g_getenv("ESPALIER_TEST_FAULTS") != NULL;
  if (!preloaded)
    return;
  esp_injector_arm(g_getenv("ESPALIER_TEST_FAULTS"));
  g_unsetenv("LD_PRELOAD"); /* PoCL starts a linker */
}

__attribute__((destructor)) static void print_counts(void) {
  const EspInjectorCounts counts = esp_injector_get_counts();
  if (preloaded)
    fprintf(stderr, "injector: %u calls matched, %u failed, %d objects leaked\n", counts.matched,
            counts.failed, counts.alive);
}

static cl_platform_id find_pocl(void) {
  cl_platform_id platforms[16];
  cl_uint count = 0;
  REAL(clGetPlatformIDs)(G_N_ELEMENTS(platforms), platforms, &count);
  for (gsize i = 0; i < MIN(count, G_N_ELEMENTS(platforms)); i++) {
    char name[256] = "";
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    if (g_str_equal(name, "Portable Computing Language"))
      return platforms[i];
  }
  g_error("Injecting faults needs PoCL");
}

static gboolean is_gpu(cl_device_id device) {
  cl_device_id first = NULL;
  clGetDeviceIDs(find_pocl(), CL_DEVICE_TYPE_ALL, 1, &first, NULL);
  return device == first;
}

static gboolean fails_on_device(cl_device_id device, const char *function) {
  const gboolean gpu = is_gpu(device);
  gboolean fails = FALSE;
  g_mutex_lock(&lock);
  for (Rule *rule = rules; rule < rules + rule_count; rule++) {
    if (rule->gpu != gpu || !g_pattern_match_simple(rule->function, function))
      continue;
    rule->calls++;
    fails |= rule->calls == rule->nth || (rule->lasting && rule->calls > rule->nth);
  }
  failed += fails;
  g_mutex_unlock(&lock);
  return fails;
}

static gboolean fails_in_context(cl_context context, const char *function) {
  cl_device_id device = NULL;
  clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
  return fails_on_device(device, function);
}

static gboolean fails_in_queue(cl_command_queue queue, const char *function) {
  cl_device_id device = NULL;
  clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL);
  return fails_on_device(device, function);
}

static void *refuse(cl_int *status, cl_int reason) {
  if (status != NULL)
    *status = reason;
  return NULL;
}

static void *count_new(void *object) {
  alive += object != NULL;
  return object;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the names in OpenCL's headers
 * differ from version to version. */

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count) {
  if (room > 0)
    platforms[0] = find_pocl();
  if (count != NULL)
    *count = 1;
  return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void *value,
                       size_t *size) {
  const cl_int status = REAL(clGetDeviceInfo)(device, what, room, value, size);
  if (status != CL_SUCCESS || value == NULL || !is_gpu(device))
    return status;
  if (what == CL_DEVICE_TYPE)
    *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
  else if (what == CL_DEVICE_GLOBAL_MEM_SIZE)
    *(cl_ulong *)value = GPU_MEMORY;
  else if (what == CL_DEVICE_NAME)
    g_strlcpy(value, ESP_INJECTOR_GPU_NAME, room);
  return status;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *data,
                           cl_int *status) {
  if (fails_on_device(devices[0], __func__))
    return refuse(status, CL_DEVICE_NOT_AVAILABLE);
  return count_new(REAL(clCreateContext)(properties, count, devices, notify, data, status));
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *status) {
  if (fails_on_device(device, __func__))
    return refuse(status, CL_OUT_OF_RESOURCES);
  return count_new(REAL(clCreateCommandQueue)(context, device, properties, status));
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *status) {
  if (fails_in_context(context, __func__))
    return refuse(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  return count_new(REAL(clCreateBuffer)(context, flags, size, host, status));
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *status) {
  if (fails_in_context(context, __func__))
    return refuse(status, CL_OUT_OF_HOST_MEMORY);
  return count_new(REAL(clCreateProgramWithSource)(context, count, texts, lengths, status));
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *statuses, cl_int *status) {
  if (fails_in_context(context, __func__))
    return refuse(status, CL_INVALID_BINARY);
  return count_new(REAL(clCreateProgramWithBinary)(context, count, devices, lengths, binaries,
                                                   statuses, status));
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void (*notify)(cl_program, void *), void *data) {
  if (fails_on_device(devices[0], __func__))
    return CL_BUILD_PROGRAM_FAILURE;
  return REAL(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *status) {
  cl_context context = NULL;
  clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof context, &context, NULL);
  if (fails_in_context(context, __func__))
    return refuse(status, CL_OUT_OF_RESOURCES);
  return count_new(REAL(clCreateKernel)(program, name, status));
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
  cl_context context = NULL;
  clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof context, &context, NULL);
  if (fails_in_context(context, __func__))
    return CL_OUT_OF_RESOURCES;
  return REAL(clSetKernelArg)(kernel, index, size, value);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, cl_uint waits,
                         const cl_event *events, cl_event *event, cl_int *status) {
  if (fails_in_queue(queue, __func__))
    return refuse(status, CL_MAP_FAILURE);
  return REAL(clEnqueueMapBuffer)(queue, buffer, blocking, flags, offset, size, waits, events,
                                  event, status);
}

/* The work is waited for all the same: PoCL would go on with memory that has been freed. */
cl_int clFinish(cl_command_queue queue) {
  const cl_int status = REAL(clFinish)(queue);
  return fails_in_queue(queue, __func__) ? CL_INVALID_COMMAND_QUEUE : status;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration. */
#define LIST(...) __VA_ARGS__
#define ENQUEUE(function, parameters, arguments)                                                   \
  cl_int function(cl_command_queue queue, LIST parameters, cl_uint waits, const cl_event *events,  \
                  cl_event *event) {                                                               \
    if (fails_in_queue(queue, __func__))                                                           \
      return CL_OUT_OF_RESOURCES;                                                                  \
    return REAL(function)(queue, LIST arguments, waits, events, event);                            \
  }

#define RELEASE(function, Type)                                                                    \
  cl_int function(Type object) {                                                                   \
    alive--;                                                                                       \
    return REAL(function)(object);                                                                 \
  }
/* NOLINTEND(bugprone-macro-parentheses) */

ENQUEUE(clEnqueueNDRangeKernel,
        (cl_kernel kernel, cl_uint dimensions, const size_t *offset, const size_t *global,
         const size_t *local),
        (kernel, dimensions, offset, global, local))
ENQUEUE(clEnqueueCopyBuffer, (cl_mem from, cl_mem to, size_t start, size_t place, size_t size),
        (from, to, start, place, size))
ENQUEUE(clEnqueueReadBuffer, (cl_mem buffer, cl_bool wait, size_t offset, size_t size, void *host),
        (buffer, wait, offset, size, host))
ENQUEUE(clEnqueueWriteBuffer,
        (cl_mem buffer, cl_bool wait, size_t offset, size_t size, const void *host),
        (buffer, wait, offset, size, host))

#define RECT_PARAMETERS                                                                            \
  cl_mem buffer, cl_bool wait, const size_t *origin, const size_t *host_origin,                    \
      const size_t *region, size_t row, size_t slice, size_t host_row, size_t host_slice
#define RECT_ARGUMENTS                                                                             \
  (buffer, wait, origin, host_origin, region, row, slice, host_row, host_slice, host)
ENQUEUE(clEnqueueReadBufferRect, (RECT_PARAMETERS, void *host), RECT_ARGUMENTS)
ENQUEUE(clEnqueueWriteBufferRect, (RECT_PARAMETERS, const void *host), RECT_ARGUMENTS)

RELEASE(clReleaseContext, cl_context)
RELEASE(clReleaseCommandQueue, cl_command_queue)
RELEASE(clReleaseMemObject, cl_mem)
RELEASE(clReleaseProgram, cl_program)
RELEASE(clReleaseKernel, cl_kernel)

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
