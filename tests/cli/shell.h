/* The real program, $ESPALIER_CLI, run as a user would in the test case's scratch folder. */
#pragma once

#include <json-glib/json-glib.h>

#include "support.h"

#define PICTURE "P2 4 1 255 0 51 204 255"
#define MASK "P2 4 1 255 0 255 255 255"
#define PIPELINE(op, source)                                                                       \
  "{\"version\": 1, \"nodes\": [{\"id\": \"in\", \"operator\": \"input\"},"                        \
  "{\"id\": \"step\", \"operator\": \"" op "\", \"inputs\": {\"image\": \"" source "\"}},"         \
  "{\"id\": \"out\", \"operator\": \"output\", \"inputs\": {\"result\": \"step\"}}]}"

/* The strings last as long as the test case, as does the JSON below. */
typedef struct {
  const char *out;
  const char *err;
} EspOutput;

/* `line` is split as a shell would, and may start with NAME=VALUE for the environment. */
GSubprocess *esp_shell_start(const char *line);

/* These fail the test unless the program ends with `status`. */
EspOutput esp_shell_finish(GSubprocess *process, int status);
EspOutput esp_shell_run(const char *line, int status);

JsonNode *esp_shell_parse(EspOutput output);

/* The object that a command with --json prints. */
JsonObject *esp_shell_ask(const char *line);

/* Four small images in "images", with their masks in "masks". */
void esp_shell_write_lawns(void);
