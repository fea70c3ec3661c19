/* What the driver takes to allocate and to copy a buffer, with none of our kernels involved. */
#include "cli/bench.h"
#include "device/queue.h"
#include "device/status.h"

typedef struct {
  EspQueue *queue;
  gsize size;
  cl_mem buffers[2];
} Buffers;

static void buffers_clear(Buffers *self) {
  for (gsize i = 0; i < G_N_ELEMENTS(self->buffers); i++)
    g_clear_pointer(&self->buffers[i], clReleaseMemObject);
  g_clear_pointer(&self->queue, esp_queue_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Buffers, buffers_clear)

/* Drivers find the memory only when it is first used, so it is filled too. */
static gboolean allocate(const Buffers *self, cl_mem *buffer, GError **error) {
  cl_int status = CL_SUCCESS;
  *buffer = clCreateBuffer(esp_device_get_context(esp_queue_get_device(self->queue)),
                           CL_MEM_READ_WRITE, self->size, NULL, &status);
  return esp_cl_check(status, "clCreateBuffer", error) &&
         esp_cl_check(clEnqueueFillBuffer(esp_queue_get_handle(self->queue), *buffer, &(float){1},
                                          sizeof(float), 0, self->size, 0, NULL, NULL),
                      "clEnqueueFillBuffer", error) &&
         esp_queue_finish(self->queue, error);
}

static gboolean allocate_and_release(gpointer data, GError **error) {
  Buffers *self = data;
  const gboolean ok = allocate(self, &self->buffers[0], error);
  g_clear_pointer(&self->buffers[0], clReleaseMemObject);
  return ok;
}

static gboolean copy(gpointer data, GError **error) {
  const Buffers *self = data;
  return esp_cl_check(clEnqueueCopyBuffer(esp_queue_get_handle(self->queue), self->buffers[0],
                                          self->buffers[1], 0, 0, self->size, 0, NULL, NULL),
                      "clEnqueueCopyBuffer", error) &&
         esp_queue_finish(self->queue, error);
}

gboolean esp_bench_time_allocation(EspDevice *device, gsize size, EspTiming *timing,
                                   GError **error) {
  g_auto(Buffers) self = {esp_queue_new(device, error), size};
  return self.queue != NULL && esp_bench_measure(NULL, allocate_and_release, &self, timing, error);
}

gboolean esp_bench_time_copy(EspDevice *device, gsize size, EspTiming *timing, GError **error) {
  g_auto(Buffers) self = {esp_queue_new(device, error), size};
  return self.queue != NULL && allocate(&self, &self.buffers[0], error) &&
         allocate(&self, &self.buffers[1], error) &&
         esp_bench_measure(NULL, copy, &self, timing, error);
}
