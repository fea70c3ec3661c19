#include "errors.h"

G_DEFINE_QUARK(esp - error - quark, esp_error)

void esp_error_set_errno(GError **error, int code) {
  g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(code), g_strerror(code));
}
