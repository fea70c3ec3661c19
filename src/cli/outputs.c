#include "cli/outputs.h"

#include <glib/gi18n.h>

#include "cli/command.h"
#include "errors.h"
#include "face/model.h"
#include "image/files.h"
#include "image/format.h"

static gboolean have_one_identity(const char *path, const char *other) {
  g_autofree char *first = esp_files_identity(path);
  g_autofree char *second = esp_files_identity(other);
  return first != NULL && g_strcmp0(first, second) == 0;
}

gboolean esp_cli_is_same_file(const char *path, const char *other) {
  if (path == NULL || other == NULL)
    return FALSE;
  g_autofree char *name = g_path_get_basename(path);
  g_autofree char *other_name = g_path_get_basename(other);
  g_autofree char *folder = g_path_get_dirname(path);
  g_autofree char *other_folder = g_path_get_dirname(other);
  return have_one_identity(path, other) ||
         (g_str_equal(name, other_name) && have_one_identity(folder, other_folder));
}

gboolean esp_cli_spare_input(const char *output, const char *input, GError **error) {
  if (input == NULL || !have_one_identity(input, output))
    return TRUE;
  g_autofree char *name = g_filename_display_name(input);
  g_set_error(error, ESP_ERROR, ESP_ERROR_DATA,
              _("The result would replace the input “%s”; choose another name"), name);
  return FALSE;
}

gboolean esp_cli_check_output(const char *path, EspWriting kind, const char *input,
                              GError **error) {
  if (path == NULL)
    return TRUE;
  g_autofree char *name = g_filename_display_name(path);
  if (esp_format_for_name(path) != NULL || esp_format_for_file(path) != NULL)
    return esp_cli_wrong_call(
        error, _("“%s” names an image, and the result is not one; choose another name"), name);
  if (!esp_cli_spare_input(path, input, error))
    return FALSE;
  if (kind != ESP_WRITES_FACE_MODEL && esp_face_model_is_at(path))
    return esp_cli_wrong_call(
        error, _("“%s” is a face model, and the result is not one; choose another name"), name);
  if (kind != ESP_WRITES_PIPELINE && g_str_has_suffix(path, ".espalier") &&
      g_file_test(path, G_FILE_TEST_EXISTS))
    return esp_cli_wrong_call(
        error, _("“%s” is a pipeline, and the result is not one; choose another name"), name);
  return esp_files_check_writable(path, error);
}
