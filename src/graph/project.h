/* The pipeline file, `.espalier`: a graph, and the images that the window had open with it.
 * docs/pipeline-files.md describes the format. */
#pragma once

#include "graph/graph.h"

#define ESP_PROJECT_VERSION 1

typedef struct {
  EspGraph *graph;
  GStrv images; /* absolute here and relative in the file, as is `masks`; either may be NULL */
  char *masks;  /* the folder of masks */
} EspProject;

/* The project owns its members. Errors name the file, the line, and the node if there is one. */
EspProject *esp_project_load(const char *path, EspCatalog catalog, GError **error);
void esp_project_free(EspProject *project);

/* Replaces the file atomically. Equal projects give equal bytes. */
gboolean esp_project_save(const EspProject *project, const char *path, GError **error);

/* The same in memory. Paths in the text are relative to `folder`. */
EspProject *esp_project_from_text(const char *text, gssize length, const char *folder,
                                  EspCatalog catalog, GError **error);
char *esp_project_to_text(const EspProject *project, const char *folder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspProject, esp_project_free)
