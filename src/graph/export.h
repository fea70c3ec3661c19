/* Running a pipeline over files and writing its results: the window's Export and `run`. */
#pragma once

#include "graph/evaluate.h"

typedef struct {
  const char *input;
  guint done; /* inputs so far, this one included */
  guint total;
  double seconds_left;
  const GPtrArray *results; /* of EspResult; NULL if the input failed */
  const GPtrArray *written; /* the paths of the files made from it */
  const GError *error;      /* why it failed, or NULL */
} EspExportProgress;

/* Called on the exporting thread after each input. */
typedef void (*EspExportFunc)(const EspExportProgress *progress, gpointer user_data);

/* Writes `folder`/<stem>.png for each of the NULL-terminated `inputs`, or <stem>/<output>.png if
 * several outputs are images. Numbers go to `folder`/numbers.csv, and the rows of a table, for all
 * inputs, to `folder`/<output>.csv.
 *
 * An incomplete graph, a missing input, two inputs with one stem and an output that would replace
 * an input are refused before anything is written. An input that cannot be read is reported to
 * `func` and skipped, and the call fails at the end. */
gboolean esp_export(EspRunner *runner, const EspGraph *graph, const char *const *inputs,
                    const char *folder, EspExportFunc func, gpointer user_data,
                    GCancellable *cancellable, GError **error);

/* The files that esp_export() would write. */
GStrv esp_export_list_paths(const EspGraph *graph, const char *const *inputs, const char *folder);

/* Makes the refusals of esp_export() alone, which need no device. */
gboolean esp_export_check(const EspGraph *graph, const char *const *inputs, const char *folder,
                          GError **error);
