/* Finding out what a list of paths holds, and preparing the demo. The calls that return an
 * EspOpening block: keep them off the main thread. */
#pragma once

#include "graph/project.h"

#define ESP_PIPELINE_SUFFIX ".espalier"

/* Owns its members. Each may be NULL. */
typedef struct {
  EspProject *project;
  char *project_path;
  GStrv images;
  char *view_file; /* for a subject's view to open, such as a face model */
  char *masks;     /* a folder "masks" that lies beside the images' folder "images" */
  char *recent;    /* the pipeline, or else a folder: what is worth opening again */
  char *problems;  /* a line for each path that could not be opened */

  const char *first_node; /* the id of the node to select; a constant */
  const char *first_view; /* the id of the subject whose view to show; a constant */
} EspOpening;

/* `paths` is NULL-terminated, and names images, folders and at most one pipeline file. */
EspOpening *esp_opening_read(const char *const *paths);

/* Draws the demo's pictures into the user's cache folder. */
EspOpening *esp_opening_make_demo(void);

void esp_opening_free(EspOpening *opening);

/* Whether `path` is one of the demo's pictures. */
gboolean esp_is_demo_image(const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspOpening, esp_opening_free)
