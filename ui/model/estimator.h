/* Works out what an export would make of one image in each of several formats, by encoding it on a
 * worker thread. It waits until the requests pause, and begins with the chosen format.
 *
 * Emits "changed" after a request, and whenever it has found something out. */
#pragma once

#include <gdk/gdk.h>

#include "graph/export.h"

typedef enum {
  ESP_ESTIMATE_AWAITED,
  ESP_ESTIMATE_READY,
  ESP_ESTIMATE_FAILED,
  ESP_ESTIMATE_IMAGELESS, /* the pipeline gives only tables and numbers */
  ESP_ESTIMATE_SKIPPED,   /* the image is so large that only the chosen format is tried */
} EspEstimateState;

typedef struct {
  EspEstimateState state;
  guint64 bytes; /* of all image files that the input gives */
  char *failure;
} EspEstimate;

/* The first of those files in the chosen format. Of a large one, the textures hold the middle. */
typedef struct {
  GdkTexture *original;
  GdkTexture *decoded; /* NULL if the format loses nothing */
  double psnr;
  gboolean clamped; /* values beyond 0 to 1 were lost before encoding, in any of the files */
} EspFidelity;

#define ESP_TYPE_ESTIMATOR (esp_estimator_get_type())
G_DECLARE_FINAL_TYPE(EspEstimator, esp_estimator, ESP, ESTIMATOR, GObject)

/* For `count` formats, the image at `path`, and a copy of `graph`. */
EspEstimator *esp_estimator_new(EspDevice *device, const EspGraph *graph, const char *path,
                                guint count);

/* `options` has an entry for each format, and their names are constants. */
void esp_estimator_request(EspEstimator *self, const EspExportOptions *options, guint chosen);

/* Ends its work for good. */
void esp_estimator_stop(EspEstimator *self);

/* The estimator keeps these. The fidelity holds while the chosen format is ready. */
const EspEstimate *esp_estimator_get(EspEstimator *self, guint format);
const EspFidelity *esp_estimator_get_fidelity(EspEstimator *self);
