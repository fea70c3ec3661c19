/* What the parts of an export share. outputs.c works out what is written and check.c where;
 * flow.c takes each item through the stages of item.c; export.c collects the items in order. */
#pragma once

#include "graph/export.h"

#define ESP_NUMBERS_SHEET "numbers" /* the CSV file that the number outputs share */

/* Constant while it runs, so every thread may read it. */
struct EspExport {
  EspGraph *graph;          /* with the outputs that the options add */
  EspExportOptions options; /* without `format` */
  const char *extension;
  char *folder; /* NULL to write nothing */
  GStrv inputs; /* of all shards */
  guint first;  /* this shard's inputs */
  guint count;
  char *shard_suffix; /* ".2-of-4", or empty */
  char *recipe;       /* a digest of all that decides a result, other than its input */

  /* Names, which the graph keeps. The lists end with NULL. */
  GPtrArray *images;
  GPtrArray *numbers;
  GPtrArray *sheets;    /* the tables, and last ESP_NUMBERS_SHEET if there are numbers */
  GHashTable *overlaid; /* the set of images that are drawn over the input */
};

/* All that is kept of a finished input. */
typedef struct {
  GStrv digests; /* of the file of each image */
  GStrv rows;    /* for each sheet, a line of headings and the input's lines */
  GStrv numbers; /* as the sheet has them */
} EspRecord;

static inline void esp_record_clear(EspRecord *record) {
  g_clear_pointer(&record->digests, g_strfreev);
  g_clear_pointer(&record->rows, g_strfreev);
  g_clear_pointer(&record->numbers, g_strfreev);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EspRecord, esp_record_clear)

/* outputs.c: completes `graph`, and sets the names and the recipe. */
gboolean esp_export_plan_outputs(EspExport *export, EspCatalog catalog, GError **error);

/* check.c */
gboolean esp_export_check_files(const EspExport *export, GError **error);
GStrv esp_export_get_image_paths(const EspExport *export, const char *input);
char *esp_export_get_sheet_path(const EspExport *export, guint sheet);
