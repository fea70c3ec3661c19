#include "device/queue.h"

#include "device/copy.h"
#include "device/status.h"

#define WORD sizeof(guint32)
#define STAGING_WORDS ((gsize)2 << 20)

struct EspQueue {
  EspDevice *device;
  cl_command_queue handle;
  GHashTable *kernels; /* name to cl_kernel; names are unique across programs */
  cl_mem pinned;
  guint32 *staging; /* `pinned`, mapped. The device reads it at several times the usual speed. */
  gsize staged;     /* words of it that queued writes still need */
};

static void release_kernel(gpointer kernel) {
  clReleaseKernel(kernel);
}

EspQueue *esp_queue_new(EspDevice *device, GError **error) {
  cl_context context = esp_device_get_context(device);
  cl_int status = CL_SUCCESS;
  g_autoptr(EspQueue) queue = g_new0(EspQueue, 1);
  queue->device = esp_device_ref(device);
  queue->kernels = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, release_kernel);
  queue->handle = clCreateCommandQueue(context, esp_device_get_info(device)->id, 0, &status);
  if (!esp_cl_check(status, "clCreateCommandQueue", error))
    return NULL;
  queue->pinned =
      clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, STAGING_WORDS * WORD, NULL, &status);
  if (!esp_cl_check(status, "clCreateBuffer", error))
    return NULL;
  queue->staging =
      clEnqueueMapBuffer(queue->handle, queue->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                         STAGING_WORDS * WORD, 0, NULL, NULL, &status);
  return esp_cl_check(status, "clEnqueueMapBuffer", error) ? g_steal_pointer(&queue) : NULL;
}

void esp_queue_free(EspQueue *queue) {
  if (queue->staging != NULL)
    clEnqueueUnmapMemObject(queue->handle, queue->pinned, queue->staging, 0, NULL, NULL);
  if (queue->handle != NULL)
    clFinish(queue->handle);
  g_clear_pointer(&queue->pinned, clReleaseMemObject);
  g_hash_table_unref(queue->kernels);
  g_clear_pointer(&queue->handle, clReleaseCommandQueue);
  esp_device_unref(queue->device);
  g_free(queue);
}

EspDevice *esp_queue_get_device(const EspQueue *queue) {
  return queue->device;
}

cl_command_queue esp_queue_get_handle(const EspQueue *queue) {
  return queue->handle;
}

cl_kernel esp_queue_get_kernel(EspQueue *queue, const char *program, const char *name,
                               GError **error) {
  cl_kernel kernel = g_hash_table_lookup(queue->kernels, name);
  if (kernel != NULL)
    return kernel;
  cl_program built = esp_device_get_program(queue->device, program, error);
  if (built == NULL)
    return NULL;
  cl_int status = CL_SUCCESS;
  kernel = clCreateKernel(built, name, &status);
  if (!esp_cl_check(status, "clCreateKernel", error))
    return NULL;
  g_hash_table_insert(queue->kernels, (gpointer)name, kernel);
  return kernel;
}

gboolean esp_queue_finish(EspQueue *queue, GError **error) {
  queue->staged = 0;
  return esp_cl_check(clFinish(queue->handle), "clFinish", error);
}

/* The words from the first row's start to the last row's end. */
static gsize span(EspRows rows) {
  return (rows.height - 1) * rows.pitch + rows.width;
}

/* For a CPU, staging would only add a copy. Small transfers are staged all the same, since a staged
 * write need not wait. A CPU that poses as a GPU stages everything, so that tests reach that path.
 */
static gboolean is_direct(const EspQueue *queue, EspRows rows) {
  const gboolean cpu = esp_device_get_geometry(queue->device)->group_width == 1;
  return rows.pitch > STAGING_WORDS || (cpu && span(rows) > STAGING_WORDS / 64);
}

static gboolean transfer_directly(EspQueue *queue, EspRows rows, const void *source,
                                  void *destination, GError **error) {
  const size_t origin[] = {rows.offset * WORD, 0, 0};
  const size_t host_origin[] = {0, 0, 0};
  const size_t region[] = {rows.width * WORD, rows.height, 1};
  const cl_int status =
      source != NULL
          ? clEnqueueWriteBufferRect(queue->handle, rows.buffer, CL_TRUE, origin, host_origin,
                                     region, rows.pitch * WORD, 0, 0, 0, source, 0, NULL, NULL)
          : clEnqueueReadBufferRect(queue->handle, rows.buffer, CL_TRUE, origin, host_origin,
                                    region, rows.pitch * WORD, 0, 0, 0, destination, 0, NULL, NULL);
  return esp_cl_check(status, "clEnqueueBufferRect", error);
}

/* The rows from `first` on that fit into the staging memory. */
static EspRows next_part(EspRows rows, gsize first) {
  rows.offset += first * rows.pitch;
  rows.height = MIN(rows.height - first, STAGING_WORDS / rows.pitch);
  return rows;
}

static guint32 *stage(EspQueue *queue, gsize words, GError **error) {
  if (queue->staged + words > STAGING_WORDS && !esp_queue_finish(queue, error))
    return NULL;
  queue->staged += words;
  return queue->staging + queue->staged - words;
}

gboolean esp_queue_write(EspQueue *queue, EspRows rows, const void *source, GError **error) {
  if (is_direct(queue, rows))
    return transfer_directly(queue, rows, source, NULL, error);
  for (gsize first = 0; first < rows.height;) {
    const EspRows part = next_part(rows, first);
    guint32 *staged = stage(queue, span(part), error);
    if (staged == NULL)
      return FALSE;
    esp_copy_rows((EspCopy){staged, rows.pitch, (const guint32 *)source + first * rows.width,
                            rows.width, rows.width, part.height});
    first += part.height;
    if (!esp_cl_check(clEnqueueWriteBuffer(queue->handle, rows.buffer, CL_FALSE, part.offset * WORD,
                                           span(part) * WORD, staged, 0, NULL, NULL),
                      "clEnqueueWriteBuffer", error))
      return FALSE;
  }
  return TRUE;
}

gboolean esp_queue_read(EspQueue *queue, EspRows rows, void *destination, GError **error) {
  if (is_direct(queue, rows))
    return transfer_directly(queue, rows, NULL, destination, error);
  for (gsize first = 0; first < rows.height;) {
    const EspRows part = next_part(rows, first);
    guint32 *staged = stage(queue, span(part), error);
    if (staged == NULL ||
        !esp_cl_check(clEnqueueReadBuffer(queue->handle, rows.buffer, CL_TRUE, part.offset * WORD,
                                          span(part) * WORD, staged, 0, NULL, NULL),
                      "clEnqueueReadBuffer", error))
      return FALSE;
    queue->staged = 0; /* the read has waited for all before it */
    esp_copy_rows((EspCopy){(guint32 *)destination + first * rows.width, rows.width, staged,
                            rows.pitch, rows.width, part.height});
    first += part.height;
  }
  return TRUE;
}
