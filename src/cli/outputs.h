/* Checks that keep a command from writing over what it should not. They come before any work. */
#pragma once

#include <glib.h>

/* Whether both paths lead to one file, which need not exist yet. Either may be NULL. */
gboolean esp_cli_is_same_file(const char *path, const char *other);

/* Fails if both paths, of which `input` may be NULL, lead to one file. */
gboolean esp_cli_spare_input(const char *output, const char *input, GError **error);

typedef enum {
  ESP_WRITES_REPORT, /* CSV or JSON */
  ESP_WRITES_PIPELINE,
  ESP_WRITES_FACE_MODEL,
} EspWriting;

/* Whether such a file may be written at `path`: not over `input`, nor over an image, a pipeline or
 * a face model, unless it is one itself. Either path may be NULL. */
gboolean esp_cli_check_output(const char *path, EspWriting kind, const char *input, GError **error);
