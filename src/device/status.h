/* Turning OpenCL's status codes into errors. */
#pragma once

#include <CL/cl.h>
#include <glib.h>

/* Whether `status`, which the OpenCL function `call` returned, is a success. */
gboolean esp_cl_check(cl_int status, const char *call, GError **error);
