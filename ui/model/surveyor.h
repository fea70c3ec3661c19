/* Keeps a thumbnail, a time and any problem for the nodes that are in view.
 *
 * It works on a worker thread, a few nodes at a time, and only once the preview is idle and the
 * edits have paused. Emits "changed" when it has news. */
#pragma once

#include "model/previewer.h"

/* What is shown of one node. Each member may be NULL or 0. */
typedef struct {
  GdkTexture *texture;
  char *caption; /* the size, the number or the count */
  double seconds;
  char *problem;
} EspSighting;

#define ESP_TYPE_SURVEYOR (esp_surveyor_get_type())
G_DECLARE_FINAL_TYPE(EspSurveyor, esp_surveyor, ESP, SURVEYOR, GObject)

EspSurveyor *esp_surveyor_new(EspDocument *document, EspEngine *engine, EspPreviewer *previewer);

/* Names the nodes in view, in place of those named before. Takes the array of ids. */
void esp_surveyor_watch(EspSurveyor *self, GPtrArray *ids);

/* The latest for a node, which the surveyor keeps; never NULL. */
const EspSighting *esp_surveyor_get(EspSurveyor *self, const char *id);
