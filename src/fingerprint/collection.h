/* The templates of many files, which may be images or templates. */
#pragma once

#include "fingerprint/template.h"
#include "graph/graph.h"
#include "graph/runner.h"
#include "image/loading.h"

typedef struct {
  GPtrArray *paths;      /* of the files that could be read */
  GPtrArray *templates;  /* an EspTemplate for each, or NULL where no print was found */
  GPtrArray *unreadable; /* a message for each other file */
} EspCollection;

/* The files that the NULL-terminated `paths` mean. A folder stands for the images directly inside
 * it, or, if it has none, for its templates, each stem once. A folder of one print's stages counts
 * as its template. */
GStrv esp_collection_list(const char *const *paths, GError **error);

/* `dpi` is as for esp_scan_load(). Fails only if the pipeline or the device does, or if it is
 * cancelled. */
EspCollection *esp_collection_load(EspRunner *runner, const EspGraph *pipeline,
                                   const char *const *files, double dpi, const EspLoading *loading,
                                   GError **error);
void esp_collection_free(EspCollection *collection);

typedef struct {
  guint index; /* in the collection */
  float score;
} EspHit;

/* An EspHit for each print, the best first. */
GArray *esp_collection_search(EspRunner *runner, const EspCollection *collection,
                              EspTemplate *probe, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspCollection, esp_collection_free)
