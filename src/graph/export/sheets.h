/* The CSV files of an export. Their rows wait in nameless files in the export's folder, so that
 * they take no memory and a kill leaves nothing behind. */
#pragma once

#include "graph/export/private.h"

typedef struct EspSheets EspSheets;

EspSheets *esp_sheets_new(const EspExport *export);
void esp_sheets_free(EspSheets *sheets);

/* Adds an input's rows. The folder must exist. */
gboolean esp_sheets_append(EspSheets *sheets, const EspRecord *record, GError **error);

/* Writes each file, if any input was added; without `replace`, only those that are not there. */
gboolean esp_sheets_write(EspSheets *sheets, gboolean replace, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspSheets, esp_sheets_free)
