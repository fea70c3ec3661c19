/* Pipeline files, as commands read and write them. */
#pragma once

#include "cli/command.h"
#include "graph/graph.h"

/* The entry for an -o that names a pipeline, which sets the string `path`. */
#define ESP_CLI_PIPELINE_OUTPUT(path)                                                              \
  {                                                                                                \
    "output", 'o', 0, G_OPTION_ARG_FILENAME, &(path), N_("Write the pipeline to this file"),       \
        N_("FILE.espalier")                                                                        \
  }

/* Fails if that option is missing. */
gboolean esp_cli_require_pipeline_output(const char *path, GError **error);

/* Finds the node that a command needs, or says what the pipeline lacks. */
typedef EspNode *(*EspNodeFinder)(const EspGraph *graph, GError **error);

/* The file's graph, in which `find` succeeds; or, if that is NULL, which is ready to run. Errors
 * name the file. */
EspGraph *esp_cli_load_pipeline(const char *path, EspNodeFinder find, GError **error);

/* All the work of a command that only writes `graph`: the checks, the file and the JSON. `input` is
 * a file to spare, or NULL. */
gboolean esp_cli_write_pipeline(const EspInvocation *invocation, EspGraph *graph, const char *path,
                                const char *input, GError **error);
