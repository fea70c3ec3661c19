/* The previewer's side on the worker thread: one request, and what lasts between requests. */
#pragma once

#include "model/previewer.h"

/* Only the running request touches it. Starts as zeros. */
typedef struct {
  EspRunner *runner;
  char *path;
  EspImage *image; /* read from `path` */
  EspSceneMemory memory;
  EspImage *truth;
  guint64 truth_key[3]; /* what that was made from */
} EspWorkbench;

typedef struct {
  EspWorkbench *bench;
  EspDevice *device; /* NULL while there is none */
  char *path;
  EspGraph *graph;
  EspOutlet outlet; /* in `graph`; without a node for the image itself */
  EspDisplay display;
  EspSight sight;
  EspClassMap *mask; /* these two are for the errors, and may be NULL */
  EspClassMap *strokes;
  gboolean inverted;
  gboolean patient; /* a result that needs tiles may be computed */
  gboolean
      deferred; /* set if one was not, and the frame says so: a patient request should follow */

  EspFrame *frame; /* to fill in; NULL if only the probe is wanted */
  EspProbe probe;  /* has its place, and gets its values */
} EspPreviewRequest;

void esp_workbench_clear(EspWorkbench *bench);
void esp_frame_free(EspFrame *frame);
void esp_preview_request_free(EspPreviewRequest *request);

/* Blocks. What goes wrong becomes the frame's problem. */
void esp_preview_request_run(EspPreviewRequest *request, GCancellable *cancellable);
