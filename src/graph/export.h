/* Running a pipeline over many files and writing its results: the window's Export and `run`.
 * docs/batch.md says what is promised. */
#pragma once

#include "graph/evaluate.h"
#include "image/io.h"

/* All zeros are the defaults. */
typedef struct {
  const char *format; /* as esp_image_extension_for() takes it; NULL for PNG */
  EspSaveOptions save;
  gboolean overlay;   /* write labels as drawn over their input */
  gboolean all_nodes; /* also write each stage on the way to the outputs */
  gboolean objects;   /* also write a table of the objects in each output of labels */
  gboolean resume;    /* skip the inputs whose results are there */
  guint shard;        /* which of `shards` parts of the inputs to do, from 1 */
  guint shards;       /* 0 for no parts */
  guint64 memory;     /* bytes for the images under way, though one always goes; 0 to choose */
} EspExportOptions;

typedef struct {
  const char *input;
  guint done; /* inputs so far, this one included */
  guint total;
  double seconds_left;        /* negative while unknown */
  const GError *error;        /* why it was skipped, or NULL; the rest holds only without one */
  gboolean resumed;           /* an earlier export had finished it */
  guint device;               /* otherwise, the index of the one that computed it */
  const char *const *written; /* the paths of its images; NULL-terminated, as is the next */
  const char *const *number_names; /* of the outputs that are numbers */
  const float *numbers;
} EspExportProgress;

/* Called for each input, in their order, on the thread that runs the export. */
typedef void (*EspExportFunc)(const EspExportProgress *progress, gpointer user_data);

typedef struct EspExport EspExport;

/* Whether labels flow from `outlet` (or, for an output node, into it), or a picture that is known
 * to hold only 0 and 1. All that feeds it must be wired. */
gboolean esp_outlet_gives_mask(EspOutlet outlet);

/* Plans to write `folder`/<stem>.png for each of the NULL-terminated `inputs`, or
 * <stem>/<output>.png if several outputs are images. Numbers go to numbers.csv, and the rows of a
 * table to <output>.csv. Without a folder, everything is computed and nothing is written.
 *
 * This needs no device and writes nothing. It refuses an incomplete graph, a missing input, results
 * with one name or in place of an input, and, as ESP_ERROR_VALUE, options that do not fit. All
 * arguments are copied. */
EspExport *esp_export_new(const EspGraph *graph, EspCatalog catalog, const char *const *inputs,
                          const char *folder, const EspExportOptions *options, GError **error);
void esp_export_free(EspExport *export);

/* For a format that is coded on a device. Call it before running; the caller keeps `encoder`. */
void esp_export_set_encoder(EspExport *export, EspEncoder *encoder);

/* How many of the files that are there now the export would replace with something else. */
guint esp_export_count_replaced(const EspExport *export, GCancellable *cancellable);

/* An EspImage for each image file that the export would write for `input`, in their order. */
GPtrArray *esp_export_make_pictures(const EspExport *export, EspRunner *runner, EspImage *input,
                                    GCancellable *cancellable, GError **error);

/* A list of EspDevice: `first`, and with `others` each further one that opens and that gives the
 * same bits. */
GPtrArray *esp_export_open_devices(EspDevice *first, gboolean others);

/* Does the work on `devices`, of which the first is the best. An input that cannot be read or
 * processed is reported and skipped, and the call then ends with ESP_ERROR_FORMAT. Any other error
 * has stopped the export, and what was finished by then can be resumed. */
gboolean esp_export_run(const EspExport *export, const GPtrArray *devices, EspExportFunc func,
                        gpointer user_data, GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspExport, esp_export_free)
