#include "device/status.h"

#include <glib/gi18n-lib.h>

#include "errors.h"

gboolean esp_cl_check(cl_int status, const char *call, GError **error) {
  switch (status) {
  case CL_SUCCESS:
    return TRUE;
  case CL_MEM_OBJECT_ALLOCATION_FAILURE:
  case CL_OUT_OF_HOST_MEMORY:
  case CL_INVALID_BUFFER_SIZE:
    g_set_error(error, ESP_ERROR, ESP_ERROR_MEMORY,
                _("The device ran out of memory (%s, OpenCL error %d). Close other programs, or "
                  "use fewer or smaller images."),
                call, status);
    return FALSE;
  default:
    g_set_error(error, ESP_ERROR, ESP_ERROR_DEVICE,
                _("The driver reports OpenCL error %d in “%s”."), status, call);
    return FALSE;
  }
}
