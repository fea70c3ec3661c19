/* One thread's way to a device: an in-order command queue, kernel objects of its own (their
 * arguments are not thread-safe), and transfers through pinned memory. Sizes and offsets count
 * words of four bytes. */
#pragma once

#include "device/device.h"

typedef struct EspQueue EspQueue;

/* Rows in a buffer. On the host the same rows follow each other without padding. */
typedef struct {
  cl_mem buffer;
  gsize offset;
  gsize width;
  gsize height;
  gsize pitch;
} EspRows;

EspQueue *esp_queue_new(EspDevice *device, GError **error);
void esp_queue_free(EspQueue *queue);

EspDevice *esp_queue_get_device(const EspQueue *queue);
cl_command_queue esp_queue_get_handle(const EspQueue *queue);

/* The kernel `name` of an embedded program, which the queue owns. Both strings are constants. */
cl_kernel esp_queue_get_kernel(EspQueue *queue, const char *program, const char *name,
                               GError **error);

/* Both are done with the host's memory when they return. A write may still be under way. */
gboolean esp_queue_write(EspQueue *queue, EspRows rows, const void *source, GError **error);
gboolean esp_queue_read(EspQueue *queue, EspRows rows, void *destination, GError **error);

gboolean esp_queue_finish(EspQueue *queue, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspQueue, esp_queue_free)
