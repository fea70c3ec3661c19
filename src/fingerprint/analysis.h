/* Every stage of one print. */
#pragma once

#include "fingerprint/henry.h"
#include "fingerprint/template.h"
#include "graph/evaluate.h"

typedef struct {
  EspImage *image;    /* at 500 dpi */
  GPtrArray *results; /* an EspResult for each output of the pipeline */
  EspTemplate *print; /* NULL if no print was found */

  /* These need the outputs that pipeline.h names. */
  const EspTable *points; /* of `singular-points`, within `results`; or NULL */
  gboolean classified;
  EspHenryClass henry;
  double quality; /* the mean over the print, from 0 to 100; or NAN */
} EspAnalysis;

EspAnalysis *esp_analysis_new(EspRunner *runner, const EspGraph *pipeline, EspImage *image,
                              GCancellable *cancellable, GError **error);
void esp_analysis_free(EspAnalysis *analysis);

/* The picture of the output `name`, or NULL. The analysis keeps it. */
EspImage *esp_analysis_get_picture(const EspAnalysis *analysis, const char *name);

/* Writes into `folder`, which is made: OUTPUT.png or OUTPUT.csv for each output that is a picture
 * or a table, minutiae.png, and the template as `stem`.iso and `stem`.xyt. */
gboolean esp_analysis_save(const EspAnalysis *analysis, const char *folder, const char *stem,
                           GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspAnalysis, esp_analysis_free)
