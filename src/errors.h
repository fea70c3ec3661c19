/* The engine's error domain. Messages are translated and ready to show: they name the file or
 * node, the cause and, where there is one, the remedy. */
#pragma once

#include <glib.h>

#define ESP_ERROR (esp_error_quark())

typedef enum {
  ESP_ERROR_NO_DEVICE, /* no OpenCL driver, or no device of the kind asked for */
  ESP_ERROR_DEVICE,    /* the driver failed to build or to run something */
  ESP_ERROR_TOO_LARGE, /* beyond a stated limit, or beyond the device's memory */
  ESP_ERROR_FORMAT,    /* a file is damaged or of an unknown kind */
  ESP_ERROR_GRAPH,     /* an unknown operator, a wrong wire or a cycle */
  ESP_ERROR_VALUE,     /* a parameter or an option is out of its range */
  ESP_ERROR_DATA,      /* images and masks that do not fit together */
  ESP_ERROR_MEMORY,    /* the driver could not allocate what the device should be able to hold */
} EspError;

GQuark esp_error_quark(void);

/* Sets the G_FILE_ERROR for an errno. It gives the cause alone. */
void esp_error_set_errno(GError **error, int code);
