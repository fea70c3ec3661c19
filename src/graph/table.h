/* Rows of numbers under named columns, such as the measures of each object in an image.
 *
 * Tables are reference-counted. Whoever makes one fills it; after that nobody writes to it. */
#pragma once

#include <glib.h>

typedef struct {
  const char *id;    /* the heading in a file */
  const char *label; /* marked with N_(); esp_table_get_label() translates it */
  gboolean whole;    /* its values are integers */
} EspColumn;

typedef struct {
  const EspColumn *columns; /* constants */
  guint column_count;
  guint row_count;
  double *cells; /* one row after another */
} EspTable;

/* A table of zeros. `columns` ends with a NULL id, and must outlive the table. */
EspTable *esp_table_new(const EspColumn *columns, guint row_count);
EspTable *esp_table_ref(EspTable *table);
void esp_table_unref(EspTable *table);

static inline double *esp_table_row(const EspTable *table, guint row) {
  return table->cells + (gsize)row * table->column_count;
}

const char *esp_table_get_label(const EspTable *table, guint column);

/* One cell as a file holds it, with a point in every locale. */
char *esp_table_format_cell(const EspTable *table, guint row, guint column);

/* A line of column ids, and a line for each row. */
char *esp_table_to_csv(const EspTable *table);
gboolean esp_table_save(const EspTable *table, const char *path, GError **error);

/* Adds the table's rows to `csv`, after its headings if `csv` is empty. Unless `file` is NULL, it
 * fills a first column, so that the tables of many images can share one file. */
void esp_table_append_csv(const EspTable *table, const char *file, GString *csv);

/* Adds a cell of text, quoted as RFC 4180 says, and never in a form that a spreadsheet would take
 * for a formula. */
void esp_csv_append_text(GString *csv, const char *text);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(EspTable, esp_table_unref)
