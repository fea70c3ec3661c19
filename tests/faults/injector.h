/* A library that stands between a program and OpenCL, either linked before it or preloaded. It
 * hides every platform but PoCL, shows PoCL's first device as a small GPU, fails chosen calls and
 * counts objects. POCL_DEVICES="pthread pthread" thus gives a GPU and a CPU, and "pthread" a GPU
 * alone.
 *
 * Rules are parted by commas. "gpu:clFinish:3" fails the GPU's third call of clFinish, "cpu:*:5+"
 * every call on the CPU from its fifth on, and a count of 0 none. A preloaded library reads its
 * rules from $ESPALIER_TEST_FAULTS, and ends the standard error with "injector: N calls matched, N
 * failed, N objects leaked". */
#pragma once

#include <glib.h>

#define ESP_INJECTOR_GPU_NAME "Pretend GPU"

typedef struct {
  guint matched; /* calls of the first rule's device and function */
  guint failed;
  int alive; /* contexts, queues, buffers, programs and kernels not yet released */
} EspInjectorCounts;

/* Replaces the rules, and starts counting calls anew. */
void esp_injector_arm(const char *text);

EspInjectorCounts esp_injector_get_counts(void);
