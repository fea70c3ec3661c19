/* Writes results to files on a worker thread, one export at a time.
 *
 * Signals: "changed" as it gets on; and "finished" with a GError, which is NULL after success. An
 * export that would replace files without leave writes nothing and fails with G_IO_ERROR_EXISTS. */
#pragma once

#include "graph/export.h"
#include "model/document.h"
#include "model/engine.h"

typedef struct {
  char *target; /* the file or the folder */
  guint done;   /* images */
  guint total;
  double seconds_left; /* negative while unknown */
  guint resumed;       /* of those done, the ones that were finished already */
  GStrv skipped;       /* and the reason for each that failed; NULL until the end */
  gboolean blurred;    /* labels went into a lossy format */
  guint conflicts;     /* files that are in the way */
} EspExportStatus;

#define ESP_TYPE_EXPORTER (esp_exporter_get_type())
G_DECLARE_FINAL_TYPE(EspExporter, esp_exporter, ESP, EXPORTER, GObject)

EspExporter *esp_exporter_new(EspDocument *document);

/* Writes what the document shows, for its current image, to `path`, replacing any file there. */
void esp_exporter_write_shown(EspExporter *self, EspDevice *device, const char *path);

/* Writes the outputs for every image into `folder`; see esp_export_new(). */
void esp_exporter_write_all(EspExporter *self, EspEngine *engine, const char *folder,
                            const EspExportOptions *options, gboolean replace);

void esp_exporter_cancel(EspExporter *self);
gboolean esp_exporter_is_running(EspExporter *self);

/* Of the running export, or else of the last. The exporter keeps it. */
const EspExportStatus *esp_exporter_get_status(EspExporter *self);
